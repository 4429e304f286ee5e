//! The guesses about identity that look wrong, and that it was too late to take back.
//!
//! They are history, so no rebuilt catalog has them, and `check` does not report them.

use super::view::Snapshot;
use crate::catalog::Reader;
use crate::model::guess::{Doubt, GuessKind};
use crate::model::record::Record;
use crate::model::{AssetPath, Guid, Problem, ProblemCode, Result};

/// An asset that may deserve another GUID than it has.
pub(crate) struct Doubtful {
    pub asset: Record,
    /// The GUID that it may deserve.
    pub other: Guid,
    pub rival: Rival,
}

/// What has that GUID now.
pub(crate) enum Rival {
    Asset(Box<Record>),
    /// Only the sidecar that was left beside this path.
    Orphan(AssetPath),
    /// Nothing, since the asset at this path vanished. Something still refers to it.
    Vanished(AssetPath),
}

/// The doubts that still matter, by path.
pub(crate) fn doubts(catalog: &Reader) -> Result<Vec<Doubtful>> {
    let mut found = Vec::new();
    for guess in catalog.doubts()? {
        let GuessKind::Doubt(doubt) = guess.kind else { continue };
        let Some(asset) = catalog.record_with(guess.guid)? else { continue };
        let (Doubt::Successor(other) | Doubt::Copy(other)) = doubt;
        let rival = match (catalog.record_with(other)?, doubt) {
            (Some(holder), Doubt::Successor(_)) if holder.id != asset.id => Some(Rival::Asset(Box::new(holder))),
            (Some(_), _) => None,
            (None, _) => former_holder(catalog, other)?,
        };
        found.extend(rival.map(|rival| Doubtful { asset, other, rival }));
    }
    found.sort_unstable_by(|a, b| a.asset.path.cmp(&b.asset.path));
    Ok(found)
}

fn former_holder(catalog: &Reader, guid: Guid) -> Result<Option<Rival>> {
    if let Some(path) = catalog.orphan_with(guid)? {
        return Ok(Some(Rival::Orphan(path)));
    }
    if !catalog.is_guid_named(guid)? {
        return Ok(None);
    }
    Ok(catalog.tombstone(guid)?.map(|(old, _)| Rival::Vanished(old.path)))
}

pub(crate) fn problems(snapshot: &Snapshot) -> Result<Vec<Problem>> {
    Ok(doubts(snapshot.catalog)?.iter().map(Doubtful::problem).collect())
}

impl Doubtful {
    pub fn problem(&self) -> Problem {
        let Self { asset: Record { path, .. }, other, rival } = self;
        let take = format!("`assetdb fix --keep {path}` gives it that GUID, with its labels and settings.");
        let message = match rival {
            Rival::Asset(holder) => format!(
                "it may be a new version of the asset that was here, whose GUID {other} went with {0}\n\
                 {take} `assetdb fix --keep {0}` leaves both as they are.",
                holder.path
            ),
            Rival::Orphan(old) => format!(
                "it may be {old}, moved, whose sidecar still holds GUID {other}\n\
                 {take} If it is another asset, delete that sidecar."
            ),
            Rival::Vanished(old) => format!(
                "it may be {old}, moved, whose GUID {other} is still in use\n\
                 {take} If it is another asset, correct the references."
            ),
        };
        Problem::new(ProblemCode::UncertainIdentity, path, message).about(other.to_string())
    }
}
