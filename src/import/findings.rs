//! What only a cook can learn of a source: the files that a program read or named, and the parts of its output.
//!
//! Findings travel in the artifact, so that one restored from a cache gives the same edges as a cook.
//! That makes their encoding a stored format, which a [`Scan`]'s is not.

use serde::{Deserialize, Serialize};

use super::key::{decode, encode};
use crate::model::{EdgeKind, Guid, PathHint, Reference, Scan, TextureRole};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Findings {
    references: Vec<FoundReference>,
    /// Kind and name. If there are any, they stand in place of those that the source's scan found.
    pub sub_assets: Vec<(String, String)>,
    /// What the handler that took the output could not keep of it.
    pub warnings: Vec<String>,
}

/// A [`Reference`] that has no place in the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FoundReference {
    guid: Option<Guid>,
    paths: Vec<PathHint>,
    written: String,
    kind: EdgeKind,
    required: bool,
    role: Option<TextureRole>,
}

impl Findings {
    pub fn refer(&mut self, reference: Reference) {
        let Reference { guid, paths, written, kind, required, role, .. } = reference;
        self.references.push(FoundReference { guid, paths, written, kind, required, role });
    }

    /// Adds what a handler found in a program's output.
    pub fn add_scan(&mut self, scan: Scan) {
        for reference in scan.references {
            self.refer(reference);
        }
        self.sub_assets.extend(scan.sub_assets);
        self.warnings.extend(scan.problems.into_iter().map(|(.., message)| message));
        self.warnings.extend(scan.cook_warnings.into_iter().map(|(_, message)| message));
    }

    pub fn into_references(self) -> impl Iterator<Item = Reference> {
        self.references.into_iter().map(|FoundReference { guid, paths, written, kind, required, role }| Reference {
            guid,
            kind,
            required,
            role,
            ..Reference::to_path(written, paths)
        })
    }

    /// No bytes if nothing was found.
    pub fn encode(&self) -> Vec<u8> {
        if *self == Self::default() { Vec::new() } else { encode(self) }
    }

    pub fn decode(bytes: &[u8]) -> Self {
        decode(bytes).unwrap_or_default()
    }
}
