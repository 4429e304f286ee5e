//! What keeps an asset out of a pack, and which references a game could not follow.

use rustc_hash::{FxHashMap, FxHashSet};

use super::item::{Item, is_current};
use crate::catalog::{Outcome, Reader};
use crate::config::{Config, Pattern};
use crate::model::{AssetId, Error, MissingReference, Problem, ProblemCode, Result, Severity, join};
use crate::snapshot::blind_spots::{blind_spots, lacking_handler};
use crate::snapshot::{Snapshot, problems};

/// The assets that are to be left out.
pub(super) struct Exclusions(Vec<Pattern>);

impl Exclusions {
    pub fn new(globs: &[String], config: &Config) -> Result<Self> {
        globs
            .iter()
            .map(|glob| Pattern::new(glob, &config.source_directories).map_err(Error::Invalid))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn cover(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(path))
    }
}

pub(super) struct Obstacles {
    /// By the path of the asset or folder that has them.
    faults: FxHashMap<String, Vec<Problem>>,
    /// By the id of the asset that makes them.
    missing: FxHashMap<AssetId, Vec<Problem>>,
    /// By the id of the asset whose references they may hide.
    blind_spots: FxHashMap<AssetId, Vec<Problem>>,
}

impl Obstacles {
    pub fn read(snapshot: &Snapshot, exclusions: &Exclusions) -> Result<Self> {
        let reader = snapshot.catalog;
        let mut faults = FxHashMap::<_, Vec<_>>::default();
        let lacking_handler = FxHashSet::from_iter(lacking_handler(snapshot)?);
        for (owner, problem) in reader.problems_with_owners()? {
            // With any of these, what the catalog holds of the asset may not be what its author meant.
            let is_fault = problem.severity == Severity::Error
                || problem.code == ProblemCode::LfsPointer
                || problem.code == ProblemCode::Unsupported && lacking_handler.contains(owner.as_str());
            if is_fault && !exclusions.cover(&problem.path) && !exclusions.cover(&owner) {
                faults.entry(owner).or_default().push(problem);
            }
        }
        // Either file may be the one that other assets mean, so neither is shipped on a guess.
        for problem in problems::duplicate_guids(snapshot)? {
            faults.entry(problem.path.clone()).or_default().push(problem);
        }

        let mut missing = FxHashMap::<_, Vec<_>>::default();
        for reference in
            problems::missing_references(snapshot, None)?.iter().filter(|reference| !is_excused(reference, exclusions))
        {
            if let Some(id) = reader.id_at(reference.from.as_str())? {
                missing.entry(id).or_default().push(problems::missing_problem(reader, reference)?);
            }
        }

        let mut unread = FxHashMap::<_, Vec<_>>::default();
        for spot in blind_spots(snapshot)? {
            if let Some(id) = reader.id_at(spot.user.as_str())? {
                let message = format!("the pack may lack what this file needs: {}", spot.problem.message);
                unread.entry(id).or_default().push(Problem { message, severity: Severity::Warning, ..spot.problem });
            }
        }
        Ok(Self { faults, missing, blind_spots: unread })
    }

    /// The files and folders that are `wanted`, but could not be read and so are no assets.
    pub fn outside_catalog(&self, reader: &Reader, wanted: impl Fn(&str) -> bool) -> Result<Vec<Problem>> {
        let mut found = Vec::new();
        for (owner, problems) in &self.faults {
            if reader.id_at(owner)?.is_none() {
                let unread = problems.iter().filter(|problem| problem.code == ProblemCode::Unreadable);
                found.extend(unread.filter(|problem| wanted(&problem.path)).cloned());
            }
        }
        Ok(found)
    }

    /// The references of an asset that lead nowhere.
    pub fn missing_references(&self, id: AssetId) -> impl Iterator<Item = Problem> {
        self.missing.get(&id).into_iter().flatten().cloned()
    }

    /// A warning for each place in an asset that may hide references.
    pub fn blind_spots(&self, id: AssetId) -> impl Iterator<Item = Problem> {
        self.blind_spots.get(&id).into_iter().flatten().cloned()
    }

    /// Why `item` cannot be shipped in `variants`; nothing if it can.
    pub fn against(&self, item: &Item, variants: &[String]) -> Vec<Problem> {
        if let Some(faults) = self.faults.get(item.entry.path.as_str()) {
            return faults.clone();
        }
        if !item.entry.is_cooked {
            return Vec::new();
        }
        let Some(variant) = variants.iter().find(|variant| !item.import(variant).is_some_and(is_current)) else {
            return Vec::new();
        };
        let attempt = item.import(variant).filter(|import| !import.is_stale() || import.outcome == Outcome::Retry);
        let outcome = attempt.map_or(Outcome::Failed, |import| import.outcome);
        let cause = attempt
            .and_then(|import| import.message.as_deref())
            .unwrap_or("it changed while it was being cooked\nPack again.");
        vec![problems::import_problem(&item.entry.path, variant, outcome, cause)]
    }
}

/// Whether what a reference names would not have been shipped even if it were there.
fn is_excused(reference: &MissingReference, exclusions: &Exclusions) -> bool {
    let written = reference.written.replace('\\', "/");
    let named = join(reference.from.folder(), &written).unwrap_or(written);
    exclusions.cover(&named) || reference.was.as_ref().is_some_and(|path| exclusions.cover(path.as_str()))
}
