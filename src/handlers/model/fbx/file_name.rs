//! How FBX names an image file. The scan and the cook share this, and so agree on which file is meant.

use crate::model::text::decode_fragment;
use crate::model::{PathHint, Reference};

/// The two paths that FBX keeps for one file. Either may be empty, and either may be absolute.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct FileName {
    pub relative: String,
    pub absolute: String,
}

impl FileName {
    pub fn new(relative: &[u8], absolute: &[u8]) -> Self {
        Self { relative: decode_fragment(relative).into_owned(), absolute: decode_fragment(absolute).into_owned() }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        // Blender writes a folder, or just `.`, for an image that was never saved.
        let names_a_file = |path: &&str| !path.is_empty() && !path.ends_with(['/', '\\', '.']);
        [&*self.relative, &*self.absolute].into_iter().filter(names_a_file)
    }

    /// The name without its folders, which names an embedded image.
    pub fn bare(&self) -> &str {
        self.paths().next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default()
    }

    pub fn reference(&self) -> Option<Reference> {
        let mut hints = Vec::new();
        for hint in self.paths().flat_map(PathHint::authored) {
            if !hints.contains(&hint) {
                hints.push(hint);
            }
        }
        Some(Reference::to_path(self.paths().next()?, hints))
    }
}
