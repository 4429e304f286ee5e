//! The `[[policies]]` of `Assets.toml`: forbidden searches, and budgets for what an asset pulls in.

use super::search::{Doubt, Search, SearchResults};
use super::size::Scale;
use crate::config::Policy;
use crate::model::listing::CONFIG_FILE;
use crate::model::units::bytes;
use crate::model::{Asset, AssetType, Error, Problem, ProblemCode, Result};
use crate::snapshot::Snapshot;

/// A problem for each asset that breaks a policy. A policy that cannot be run fails too, so that a
/// slip in it never lets everything through.
pub(super) fn problems(snapshot: &Snapshot) -> Result<Vec<Problem>> {
    let setup = snapshot.setup()?;
    let mut scale = None;
    let mut problems = Vec::new();
    for policy in &setup.config.policies {
        let name = &policy.name;
        let in_config = |code, message: String| Problem::new(code, CONFIG_FILE, message).at(Some(policy.line));
        let cannot_run = |cause: &str| {
            in_config(ProblemCode::Policy, format!("the policy `{name}` cannot be checked: {cause}")).about(name)
        };
        let SearchResults { assets, warnings } = match search(snapshot, policy) {
            Ok(matches) => matches,
            Err(error @ (Error::Invalid(_) | Error::NotFound { .. } | Error::Config { .. })) => {
                problems.push(cannot_run(&error.to_string()));
                continue;
            }
            Err(error) => return Err(error),
        };
        if let Some(mistake) = warnings.iter().find(|warning| warning.doubt == Doubt::Mistake) {
            problems.push(cannot_run(&mistake.message));
            continue;
        }
        // That nothing has a forbidden label is just what its policy asks.
        for warning in warnings.iter().filter(|warning| warning.doubt == Doubt::Other || policy.max_total.is_some()) {
            problems.push(in_config(ProblemCode::Unsupported, format!("in the policy `{name}`: {}", warning.message)));
        }
        let Some(max_total) = policy.max_total else {
            problems.extend(assets.iter().map(|asset| forbidden(policy, asset)));
            continue;
        };
        let scale = match &scale {
            Some(scale) => scale,
            None => scale.insert(Scale::load(snapshot)?),
        };
        for asset in assets.iter().filter(|asset| asset.asset_type != AssetType::Folder) {
            let total = scale.graph.bytes(scale.needed(snapshot.resolve(asset.guid.into())?));
            if total > max_total {
                problems.push(over_budget(policy, asset, total, max_total));
            }
        }
    }
    Ok(problems)
}

fn search(snapshot: &Snapshot, policy: &Policy) -> Result<SearchResults> {
    let search = Search::parse(&policy.search)?;
    if search.asks_for_status() {
        return Err(Error::invalid("`check` cooks nothing, so it knows no asset's status; leave that filter out"));
    }
    search.page(snapshot, 0, usize::MAX)
}

fn forbidden(policy: &Policy, asset: &Asset) -> Problem {
    let Policy { name, search, .. } = policy;
    let message = format!("it breaks the policy `{name}`\nChange it so that the search `{search}` does not find it.");
    Problem::new(ProblemCode::Policy, &asset.path, message).about(name)
}

fn over_budget(policy: &Policy, asset: &Asset, total: u64, max_total: u64) -> Problem {
    let message = format!(
        "it pulls in {}, which is {} more than the {} that the policy `{}` allows\n\
         `assetdb size` on it shows its heaviest branches.",
        bytes(total),
        bytes(total - max_total),
        bytes(max_total),
        policy.name
    );
    Problem::new(ProblemCode::Policy, &asset.path, message).about(&policy.name)
}
