//! What no root reaches. People delete from this list, so whatever is in doubt is set apart.

use super::possible_uses::{PossibleUse, PossibleUses};
use crate::model::{Asset, AssetPath, AssetRef, AssetType, Problem, ProblemCode, Reason, Result};
use crate::snapshot::Snapshot;
use crate::snapshot::blind_spots::blind_spots;
use crate::snapshot::roots::roots;

/// The assets that no root reaches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unused {
    /// Those for which no use could be found, by path. Empty if there are no roots.
    pub unused: Vec<Asset>,
    /// Those that may be needed all the same, by path.
    pub set_apart: Vec<SetApart>,
    /// Where the search began, by path.
    pub roots: Vec<AssetPath>,
    /// Why `unused` may list assets that are in use.
    pub incomplete: Vec<Problem>,
    /// Whether no root that could start a game is known. The first of `incomplete` then says so.
    pub lacks_roots: bool,
}

/// An asset that no root reaches, but that may be needed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SetApart {
    /// The asset.
    pub asset: Asset,
    /// Why it may be needed.
    pub reason: Reason,
    /// The asset that names or needs it, where the reason has one.
    pub by: Option<AssetPath>,
    /// The line of the string in `by`, from 1.
    pub line: Option<u32>,
}

impl SetApart {
    /// The reason in words, such as "named in Assets/Game.cs:12".
    pub fn detail(&self) -> String {
        let by = self.by.as_ref().map_or("", AssetPath::as_str);
        match self.reason {
            Reason::Script => "a script".to_owned(),
            Reason::EditorOnly => "for the editor or tests only".to_owned(),
            Reason::Package => "part of a package or add-on".to_owned(),
            Reason::Tooling => "read by the build, a tool or people".to_owned(),
            Reason::NamedInCode => format!("named in {by}{}", self.line.map_or_else(String::new, |n| format!(":{n}"))),
            Reason::FoundByImporter => format!("may be imported with {by}"),
            Reason::NeededBySetApart => format!("needed by {by}"),
        }
    }
}

/// With no roots `given`, the search starts from the project's own.
pub(crate) fn unused(snapshot: &Snapshot, given: &[AssetRef]) -> Result<Unused> {
    let graph = snapshot.graph()?;
    let starts = if given.is_empty() {
        roots(snapshot)?.ids()?
    } else {
        given.iter().map(|&root| snapshot.resolve(root)).collect::<Result<_>>()?
    };
    let mut answer = Unused::default();
    answer.incomplete.extend(blind_spots(snapshot)?.into_iter().map(|spot| spot.problem));
    answer.roots.extend(starts.iter().map(|&id| graph.node(id).path.clone()));
    answer.roots.sort_unstable();
    answer.roots.dedup();

    let mut kept = graph.empty_set();
    let used = graph.walk(starts, |id| kept.insert(id));
    let has_scene = used.iter().any(|&id| graph.node(id).asset_type == AssetType::Scene);
    if given.is_empty() && snapshot.setup()?.config.roots.is_empty() && !has_scene {
        let (path, cause) = snapshot.engine.no_roots_message();
        let message = format!("{cause}\nName the assets that the game starts from as `roots` in Assets.toml.");
        answer.incomplete.insert(0, Problem::new(ProblemCode::Unsupported, path, message));
        answer.lacks_roots = true;
    }
    if used.is_empty() {
        return Ok(answer);
    }

    let mut search = PossibleUses { snapshot, graph: &graph, kept, found: Vec::new(), unexamined: used };
    answer.incomplete.extend(search.gather()?);
    answer.unused =
        snapshot.catalog.assets(graph.files().map(|node| node.id).filter(|&id| !search.kept.contains(id)))?;
    for PossibleUse { id, reason, by, line } in search.found {
        if let Some(asset) = snapshot.catalog.asset(id)?
            && asset.asset_type != AssetType::Folder
        {
            answer.set_apart.push(SetApart { asset, reason, by: by.map(|id| graph.node(id).path.clone()), line });
        }
    }
    answer.set_apart.sort_unstable_by(|a, b| a.asset.path.cmp(&b.asset.path));
    Ok(answer)
}
