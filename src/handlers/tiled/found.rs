//! Turns the paths that a parser finds into references.

use std::ops::Range;

use crate::model::window::Window;
use crate::model::{Escaping, PathHint, Reference, Scan};

/// Why a file names a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A tile set, image, template or map.
    Part,
    /// The value of a custom property, which may also name a folder.
    Property,
}

pub(super) struct Found<'a> {
    pub scan: &'a mut Scan,
    pub lines: Window<'a>,
    /// Where the text starts in the file; `None` if it was transcoded, so that no span holds.
    pub offset: Option<usize>,
}

impl Found<'_> {
    /// Adds `path`, which `raw`, a slice of the text, spells.
    pub fn add(&mut self, path: &str, raw: &str, escaping: Escaping, role: Role) {
        // `:/` and `qrc:` name files built into Tiled, and `ext:` those of its extensions.
        let is_url = path.contains("://") || [":/", "qrc:", "ext:", "data:"].iter().any(|s| path.starts_with(s));
        let Some(Range { start, end }) = self.range_of(raw).filter(|_| !path.is_empty() && !is_url) else { return };
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        let hints = if is_absolute { PathHint::authored(path) } else { vec![PathHint::Beside(path.to_owned())] };
        let mut reference = Reference::to_path(path, hints).on_line(self.lines.line_at(start));
        reference.required = role == Role::Part || std::path::Path::new(path).extension().is_some();
        self.scan.refer(match self.offset {
            Some(offset) => reference.spanning(offset + start..offset + end, escaping),
            None => reference,
        });
    }

    fn range_of(&self, raw: &str) -> Option<Range<usize>> {
        let start = raw.as_ptr().addr().checked_sub(self.lines.bytes.as_ptr().addr())?;
        (start + raw.len() <= self.lines.bytes.len()).then(|| start..start + raw.len())
    }
}
