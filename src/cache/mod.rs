//! Places that keep cooked work by key: the local store and the team cache.
//!
//! Both are plain byte stores. They know nothing of assets, and a miss is never an error: whatever
//! they lack is cooked again.

mod envelope;
mod folder;
#[cfg(feature = "team-cache")]
mod http;
mod local;
mod remote;
#[cfg(feature = "team-cache")]
mod s3;
mod shelves;
mod team;

pub(crate) use local::LocalStore;
pub(crate) use team::TeamCache;

/// What kind of thing a key names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shelf {
    /// Artifact files, by full import key.
    Artifacts,
    /// The lists of inputs that cooks asked for, by base key.
    Inputs,
}

impl Shelf {
    const ALL: [Self; 2] = [Self::Artifacts, Self::Inputs];

    fn name(self) -> &'static str {
        match self {
            Self::Artifacts => "artifacts",
            Self::Inputs => "inputs",
        }
    }
}
