//! Warns of the paths that a move breaks and cannot repair, because only a command's cook knows them.

use std::collections::BTreeSet;

use super::patch::Patch;
use super::planner::Planner;
use super::relocation::Relocation;
use super::select::{Selected, assets_of};
use crate::import::Findings;
use crate::model::record::Record;
use crate::model::{AssetPath, Direction, PathHint, Problem, ProblemCode, Result};

/// One warning for each such path to one of `sources`. A source among `patches` is taken to be where its
/// program got the path, so that its next cook lists the new one.
pub(super) fn listed_paths_broken(
    planner: &Planner,
    sources: &[Selected],
    relocation: &Relocation,
    patches: &[Patch],
) -> Result<Vec<Problem>> {
    let mut users = BTreeSet::new();
    for asset in assets_of(sources) {
        users.extend(planner.catalog.neighbors(asset.id, Direction::Users)?);
    }
    let mut warnings = BTreeSet::new();
    for id in users {
        if !planner.catalog.has_findings(id)? {
            continue;
        }
        let Some(user) = planner.catalog.record(id)? else { continue };
        let path = relocation.new_path(user.path.as_str());
        // A program usually finds files from where its source is, so those that move together stay linked.
        if path != user.path || patches.iter().any(|patch| patch.path == path) {
            continue;
        }
        for (_, findings) in planner.catalog.findings(id)? {
            for reference in Findings::decode(&findings).into_references() {
                let Some(old) = target(planner, &user, &reference.paths)? else { continue };
                let new = relocation.new_path(old.as_str());
                if !candidates(planner, &user, &reference.paths).contains(&new.to_string()) && new != old {
                    let message = format!(
                        "its command `{}` names {old}, and that path is not repaired\nMake it name {new}.",
                        user.handler
                    );
                    warnings.insert(Problem::new(ProblemCode::MissingReference, &path, message));
                }
            }
        }
    }
    Ok(warnings.into_iter().collect())
}

fn candidates(planner: &Planner, user: &Record, hints: &[PathHint]) -> Vec<String> {
    PathHint::candidates(hints, user.path.folder(), &planner.setup.layout.sources)
}

fn target(planner: &Planner, user: &Record, hints: &[PathHint]) -> Result<Option<AssetPath>> {
    for candidate in candidates(planner, user, hints) {
        if let Some(found) = planner.catalog.locate(&candidate)? {
            return Ok(Some(found.path));
        }
    }
    Ok(None)
}
