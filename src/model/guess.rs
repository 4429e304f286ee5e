//! What a pass guessed about identity. It may have seen half of an action, so a later pass can take a guess back.

use super::record::SidecarText;
use super::{AssetId, AssetPath, Guid, Hash};

/// For how many seconds a guess may be taken back without asking.
pub(crate) const REVISABLE_SECONDS: i64 = 60 * 60;
/// For how many seconds a guess is remembered, and so can be reported as doubtful.
pub(crate) const REMEMBERED_SECONDS: i64 = 7 * 24 * 60 * 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Guess {
    pub guid: Guid,
    /// The asset that was given the GUID.
    pub path: AssetPath,
    pub kind: GuessKind,
    /// Of the sidecar as it was written; `None` while that waits for a pass that may write.
    pub sidecar_hash: Option<Hash>,
    /// Whether it is younger than [`REVISABLE_SECONDS`].
    pub is_recent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum GuessKind {
    /// The sidecar lay beside no file at `from`, and was moved to this one.
    Moved { from: AssetPath },
    /// The sidecar was missing, and was written again.
    Restored,
    /// The file was taken for a copy, and its sidecar was given this GUID.
    Renumbered,
    /// The file was taken for a new one. Assets with ids up to `last_id` were there before it.
    Minted { gave_up: Option<Guid>, last_id: AssetId },
    /// No guess, but the end of guessing: a command removed the asset.
    Removed,
    /// The file may deserve another GUID, and only a person can say.
    Doubt(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The file is where the asset with this GUID was until its sidecar was moved.
    Successor(Guid),
    /// The file is a copy of the asset with this GUID, which has vanished since.
    Copy(Guid),
}

impl Guess {
    /// One that is being made now.
    pub fn new(guid: Guid, path: &AssetPath, kind: GuessKind, written: Option<&SidecarText>) -> Self {
        Self {
            guid,
            path: path.clone(),
            kind,
            sidecar_hash: written.map(|text| Hash::of(&text.bytes)),
            is_recent: true,
        }
    }

    /// Whether it is recent, and nobody has edited the sidecar, which now holds `current`.
    pub fn is_revisable(&self, current: Option<&SidecarText>) -> bool {
        self.is_recent && self.sidecar_hash == current.map(|text| Hash::of(&text.bytes))
    }
}
