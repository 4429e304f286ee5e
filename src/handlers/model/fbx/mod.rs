//! FBX, binary and text, from version 6100 on.
//!
//! The cook goes through ufbx. The scan does not, because ufbx builds the whole scene in memory:
//! it streams the file, and steps over everything but names, paths and polygon indices.

mod animation;
mod binary;
mod geometry;
mod materials;
mod outline;
mod read;
mod text;

pub(super) use read::read;

use crate::import::{ImportError, ScanContext};
use crate::model::text::decode_fragment;
use crate::model::{PathHint, Reference, Scan};

pub(super) fn scan(source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
    let size = source.size();
    let mut reader = source.reader()?;
    let mut outline = outline::Outline::default();
    if reader.fill_buf()?.starts_with(binary::MAGIC) {
        binary::walk(&mut *reader, size, &mut outline)?;
    } else {
        text::walk(&mut *reader, &mut outline)?;
    }
    outline.into_scan()
}

/// The two paths that FBX keeps for one file. Either may be empty, and either may be absolute.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct FileName {
    relative: String,
    absolute: String,
}

impl FileName {
    fn new(relative: &[u8], absolute: &[u8]) -> Self {
        Self { relative: decode_fragment(relative).into_owned(), absolute: decode_fragment(absolute).into_owned() }
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        // Blender writes a folder, or just `.`, for an image that was never saved.
        let names_a_file = |path: &&str| !path.is_empty() && !path.ends_with(['/', '\\', '.']);
        [&*self.relative, &*self.absolute].into_iter().filter(names_a_file)
    }

    /// The name without its folders, which names an embedded image.
    fn bare(&self) -> &str {
        self.paths().next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default()
    }

    fn reference(&self) -> Option<Reference> {
        let mut hints = Vec::new();
        for hint in self.paths().flat_map(PathHint::authored) {
            if !hints.contains(&hint) {
                hints.push(hint);
            }
        }
        Some(Reference::to_path(self.paths().next()?, hints))
    }
}
