//! Turns the material slots that use an image into the roles that its references carry.
//!
//! Which slot is which is each format's own knowledge. The rule that combines them is here.

use rustc_hash::FxHashSet;

use crate::model::{Reference, Scan, TextureRole};

/// What a material slot reads from its image.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Color,
    Data,
    Normal,
    /// The alpha channel, or a grey mask. Alpha is linear in any image, so this never conflicts
    /// with another usage. It means data where the model has no other use for the file.
    Mask,
}

/// A set of usages.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Usages(u8);

impl Usages {
    /// The usage of one slot; empty for a slot that cannot tell.
    pub fn of(usage: Option<Usage>) -> Self {
        Self(usage.map_or(0, |usage| 1 << usage as u8))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn contains(self, usage: Usage) -> bool {
        self.union(Self::of(Some(usage))) == self
    }

    fn roles(self) -> Vec<TextureRole> {
        [(Usage::Color, TextureRole::Color), (Usage::Data, TextureRole::Data), (Usage::Normal, TextureRole::Normal)]
            .into_iter()
            .filter(|(usage, _)| self.contains(*usage))
            .map(|(_, role)| role)
            .collect()
    }
}

/// Adds each reference to `scan`: once for each of its roles, or once without any.
pub(super) fn add_references(references: Vec<(Reference, Usages)>, scan: &mut Scan) {
    let files_with_a_role: FxHashSet<_> = references
        .iter()
        .filter(|(_, usages)| !usages.roles().is_empty())
        .filter_map(|(reference, _)| reference.paths.first().cloned())
        .collect();
    for (reference, usages) in references {
        let mut roles = usages.roles();
        let has_a_role = reference.paths.first().is_some_and(|path| files_with_a_role.contains(path));
        if usages.contains(Usage::Mask) && !has_a_role {
            roles.push(TextureRole::Data);
        }
        for &role in &roles {
            scan.refer(reference.clone().used_as(role));
        }
        if roles.is_empty() {
            scan.refer(reference);
        }
    }
}
