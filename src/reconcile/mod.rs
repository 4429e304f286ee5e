//! Decides what happened to each file since the last pass.
//!
//! Pure: no disk, clock or database. Start-up, the watcher, dry runs and `check` all call
//! [`triage`], [`revise`] and [`plan`]; what they need to know of the past comes through [`History`].

mod claims;
mod lost;
mod mint;
mod revise;
#[cfg(test)]
mod tests;
mod triage;

use std::collections::HashSet;

pub(crate) use mint::candidates;
pub(crate) use revise::{Revisions, revise};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use triage::{ChangedPath, triage};

use crate::config::Mint;
use crate::model::guess::Guess;
use crate::model::record::{FormerAsset, Identity, Orphan, Record, SidecarText};
use crate::model::{AssetPath, Fingerprint, Guid, IdFormat, Result, SidecarFormat};

/// What a file's sidecar, or its own header, says of its identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// It has no sidecar.
    Nothing,
    Guid(Guid),
    /// Its sidecar cannot be used, though a GUID may still be legible in it.
    Damaged(Option<Guid>),
}

/// A live file that changed, or whose sidecar did.
#[derive(Clone, Debug)]
pub(crate) struct LiveFile {
    pub path: AssetPath,
    pub content: Fingerprint,
    pub is_lfs_pointer: bool,
    /// Set in a code directory, where no file has a GUID of its own.
    pub is_code: bool,
    pub claim: Claim,
    /// The sidecar, if it could be understood.
    pub sidecar: Option<SidecarText>,
    /// What the catalog has at this path.
    pub known: Option<Box<Record>>,
}

impl LiveFile {
    /// The record at this path, if its GUID is one to keep.
    fn real(&self) -> Option<&Record> {
        self.known.as_deref().filter(|known| known.identity.is_real())
    }
}

/// What must happen to a sidecar for a decision to be on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Write {
    /// Write the inherited sidecar, or else a new one.
    Create,
    /// Move this orphan beside the file.
    Follow(Box<Orphan>),
    /// Move this sidecar, which an earlier pass gave to another live file, back beside the file.
    TakeBack(Box<Orphan>),
    /// Change the GUID in the file's sidecar.
    Rewrite,
}

/// The identity of one [`LiveFile`] file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Decision {
    pub guid: Guid,
    /// `Unsaved` exactly when there is a `write`.
    pub identity: Identity,
    pub claimed: Option<Guid>,
    pub copied_from: Option<Guid>,
    pub write: Option<Write>,
    /// The sidecar that stands in for one that is missing or damaged.
    pub inherited: Option<Box<SidecarText>>,
    /// The orphan sidecar that holds back minting.
    pub held_by: Option<Box<AssetPath>>,
    /// The sidecar that an earlier pass minted for the file, which must go before the `write`.
    pub withdrawn: Option<Box<SidecarText>>,
    /// Whether the file is taken for a new one.
    pub is_minted: bool,
    /// Whether this takes back an earlier guess.
    pub is_revised: bool,
}

impl Decision {
    fn new(guid: Guid, identity: Identity) -> Self {
        Self {
            guid,
            identity,
            claimed: None,
            copied_from: None,
            write: None,
            inherited: None,
            held_by: None,
            withdrawn: None,
            is_minted: false,
            is_revised: false,
        }
    }

    fn writing(guid: Guid, write: Write) -> Self {
        Self { write: Some(write), ..Self::new(guid, Identity::Unsaved) }
    }

    fn inheriting(self, sidecar: Option<SidecarText>) -> Self {
        Self { inherited: sidecar.map(Box::new), ..self }
    }
}

/// The past, asked for only as it is needed: most passes need none of it.
pub(crate) trait History {
    /// The path of the catalogued asset with this GUID.
    fn holder(&self, guid: Guid) -> Result<Option<AssetPath>>;
    /// Whether any catalogued asset has this content.
    fn has_content(&self, content: Fingerprint) -> Result<bool>;
    /// Whether any asset refers to this GUID.
    fn is_named(&self, guid: Guid) -> Result<bool>;
    /// Where the tombstones or the registry last saw this GUID.
    fn last_path(&self, guid: Guid) -> Result<Option<AssetPath>>;
    /// The tombstones and registry entries with this content, the latest first.
    fn former_assets_with(&self, content: Fingerprint) -> Result<Vec<FormerAsset>>;
    /// The latest tombstone at this path.
    fn tombstone_at(&self, path: &AssetPath) -> Result<Option<FormerAsset>>;
    /// The tombstone with this GUID.
    fn tombstone(&self, guid: Guid) -> Result<Option<FormerAsset>>;
    /// The asset that was at this path until lately, unless a command removed it.
    fn just_vanished_from(&self, path: &AssetPath) -> Result<Option<FormerAsset>>;
    /// The latest first.
    fn guesses_about(&self, guid: Guid) -> Result<Vec<Guess>>;
    /// The guess that took a sidecar away from this path.
    fn move_from(&self, path: &AssetPath) -> Result<Option<Guess>>;
    /// Whether a pass wrote this orphan in place of a sidecar that had left, so that it is nobody's work.
    fn is_leftover(&self, orphan: &Orphan) -> bool;
    /// The asset with this GUID, if before this pass its file had gone and its sidecar had not.
    fn orphaned(&self, guid: Guid) -> Result<Option<FormerAsset>>;
    /// Whether there is a file at this path, catalogued or not.
    fn is_on_disk(&self, path: &AssetPath) -> bool;
    /// Whether links make two paths share one sidecar.
    fn is_same_file(&self, one: &AssetPath, other: &AssetPath) -> bool;
    /// The GUID that the registry lists at this path.
    fn registered_at(&self, path: &AssetPath) -> Option<Guid>;
    /// Every orphan sidecar in the tree, as of this pass.
    fn orphans(&self) -> Result<Vec<Orphan>>;
    /// Those of these sidecars that git tracks.
    fn tracked(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath>;
    /// Those of these sidecars that a change of branch, or a sparse checkout, took away.
    fn left_behind(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath>;
}

/// The project's choices that bear on identity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// Whether GUIDs are ours to mint and restore. If not, a file without one gets a stand-in.
    pub writes_sidecars: bool,
    pub id_format: IdFormat,
    pub mint: Mint,
    pub namespace: Option<Guid>,
    pub new_format: SidecarFormat,
    /// Whether a copy may be given a new GUID, rather than be reported.
    pub settles_duplicates: bool,
}

struct Planner<'a> {
    files: &'a [LiveFile],
    /// The records of files that are no longer there.
    gone: FxHashMap<Guid, &'a Record>,
    /// The GUIDs of all records that this pass looks at, which are free until it gives them out.
    released: FxHashSet<Guid>,
    given: FxHashSet<Guid>,
    decisions: Vec<Option<Decision>>,
    orphans: Option<lost::Orphans>,
    /// By folded file name, the orphan that holds back minting.
    obstacles: FxHashMap<String, Option<AssetPath>>,
    history: &'a dyn History,
    rules: Rules,
}

/// Gives each of `files`, which is in path order, its identity.
pub(crate) fn plan(files: &[LiveFile], gone: &[Record], history: &dyn History, rules: Rules) -> Result<Vec<Decision>> {
    let known = files.iter().filter_map(|file| file.known.as_deref());
    let mut planner = Planner {
        files,
        gone: gone.iter().map(|record| (record.guid, record)).collect(),
        released: known.chain(gone).map(|record| record.guid).collect(),
        given: FxHashSet::default(),
        decisions: vec![None; files.len()],
        orphans: None,
        obstacles: FxHashMap::default(),
        history,
        rules,
    };
    let copies = planner.assign_claimed_guids()?;
    planner.undo_copies_that_were_moves()?;
    if rules.writes_sidecars {
        planner.restore_by_path()?;
        planner.recognise_moves()?;
        planner.restore_replaced()?;
    }
    planner.settle_copies(copies)?;
    planner.mint_the_rest()?;
    planner.withhold_what_a_branch_took();
    // Unlike `flatten`, this collects into the same allocation.
    Ok(planner.decisions.into_iter().map_while(|decision| decision).collect())
}

impl<'a> Planner<'a> {
    fn decide(&mut self, index: usize, decision: Decision) {
        self.given.insert(decision.guid);
        self.decisions[index] = Some(decision);
    }

    /// The files that have no decision yet and no sidecar at all.
    fn without_sidecar(&self) -> Vec<(usize, &'a LiveFile)> {
        let is_open = |(index, file): &(usize, &LiveFile)| {
            file.claim == Claim::Nothing && !file.is_code && self.decisions[*index].is_none()
        };
        self.files.iter().enumerate().filter(is_open).collect()
    }

    /// The asset outside this pass that has `guid`.
    fn holder(&self, guid: Guid) -> Result<Option<AssetPath>> {
        if self.released.contains(&guid) { Ok(None) } else { self.history.holder(guid) }
    }

    /// Whether no live file has `guid`.
    fn is_free(&self, guid: Guid) -> Result<bool> {
        Ok(!self.given.contains(&guid) && self.holder(guid)?.is_none())
    }
}
