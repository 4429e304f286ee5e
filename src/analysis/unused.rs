//! What no root reaches. People delete from this list, so whatever is in doubt is set apart.

use std::collections::{BTreeMap, BTreeSet};

use super::possible_uses::{PossibleUse, PossibleUses};
use crate::catalog::analysis::Node;
use crate::catalog::{AssetSet, ProjectGraph};
use crate::config::Pattern;
use crate::model::listing::is_within;
use crate::model::{Asset, AssetPath, AssetRef, AssetType, Error, Problem, ProblemCode, Reason, Result, join};
use crate::snapshot::blind_spots::{blind_spots, unread_code};
use crate::snapshot::roots::roots;
use crate::snapshot::sizes::true_size;
use crate::snapshot::{Snapshot, computed_uses};

/// A warning names this many of the assets that it puts in doubt.
const NAMED_IN_WARNING: usize = 5;

/// What [`AssetDb::unused_with`](crate::AssetDb::unused_with) looks at, besides what `Assets.toml` says.
#[derive(Clone, Debug, Default)]
pub struct UnusedOptions {
    folders: Vec<String>,
    keep: Vec<String>,
    own_packages: Vec<String>,
}

impl UnusedOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists only what lies in this folder, or in another that is given. Uses anywhere still count.
    pub fn folder(mut self, folder: &str) -> Self {
        self.folders.push(folder.to_owned());
        self
    }

    /// Sets apart the assets that a glob matches, and all that they need.
    pub fn keep(mut self, glob: &str) -> Self {
        self.keep.push(glob.to_owned());
        self
    }

    /// Looks for unused assets in the package or add-on that a glob matches, as in the rest of the project.
    pub fn own_package(mut self, glob: &str) -> Self {
        self.own_packages.push(glob.to_owned());
        self
    }
}

/// The assets that no root reaches.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Unused {
    /// Those for which no use could be found, by path. Empty if there are no roots. A Git LFS
    /// pointer has the size of its file.
    pub unused: Vec<Asset>,
    /// Those that a string resembles, with no sign that it loads them; and what they need. By path.
    pub probably_unused: Vec<SetApart>,
    /// Those of `unused` that one of `incomplete` may use, by path.
    pub in_doubt: Vec<AssetPath>,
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
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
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
    /// The string that matched, where it is no plain path.
    pub text: Option<String>,
}

impl SetApart {
    /// The reason in words, such as "named in Assets/Game.cs:12".
    pub fn detail(&self) -> String {
        let by = self.by.as_ref().map_or("", AssetPath::as_str);
        let place = self.line.map_or_else(|| by.to_owned(), |line| format!("{by}:{line}"));
        let text = self.text.as_deref().unwrap_or_default();
        match self.reason {
            Reason::Script => "a script".to_owned(),
            Reason::EditorOnly => "for the editor or tests only".to_owned(),
            Reason::Package => "part of a package or add-on".to_owned(),
            Reason::Tooling => "read by the build, a tool or people".to_owned(),
            Reason::NamedInCode => format!("named in {place}"),
            Reason::Kept => "on the keep list".to_owned(),
            Reason::SuggestedRepair => format!("may be what the broken reference `{text}` in {place} means"),
            Reason::WeakMatch => format!("only resembles `{text}` in {place}"),
            Reason::FoundByImporter => format!("may be imported with {by}"),
            Reason::NeededBySetApart => format!("needed by {by}"),
        }
    }
}

/// With no roots `given`, the search starts from the project's own.
pub(crate) fn unused(snapshot: &Snapshot, given: &[AssetRef], options: &UnusedOptions) -> Result<Unused> {
    let graph = snapshot.graph()?;
    let starts = if given.is_empty() {
        roots(snapshot)?.ids()?
    } else {
        given.iter().map(|&root| snapshot.resolve(root)).collect::<Result<_>>()?
    };
    let mut answer = Unused::default();
    answer.roots.extend(starts.iter().map(|&id| graph.node(id).path.clone()));
    answer.roots.sort_unstable();
    answer.roots.dedup();

    let mut kept = graph.empty_set();
    let used = graph.walk(starts, |id| kept.insert(id));
    let setup = snapshot.setup()?;
    let starts_a_game = |node: &Node| node.asset_type == AssetType::Scene || setup.layout.is_code(node.path.as_str());
    if given.is_empty() && setup.config.roots.is_empty() && !used.iter().any(|&id| starts_a_game(graph.node(id))) {
        let (path, cause) = snapshot.engine.no_roots_message();
        let message = format!("{cause}\nName the assets that the game starts from as `roots` in Assets.toml.");
        answer.incomplete.insert(0, Problem::new(ProblemCode::Unsupported, path, message));
        answer.lacks_roots = true;
    }
    if used.is_empty() {
        answer
            .incomplete
            .extend(blind_spots(snapshot)?.into_iter().filter(|spot| !spot.is_opaque).map(|spot| spot.problem));
        return Ok(answer);
    }

    let globs = |configured: &[Pattern], given: &[String]| {
        let given = given.iter().map(|glob| Pattern::new(glob, &setup.layout.sources).map_err(Error::Invalid));
        configured.iter().cloned().map(Ok).chain(given).collect::<Result<Vec<_>>>()
    };
    let keep = globs(&setup.config.keep, &options.keep)?;
    let own_packages = globs(&setup.config.own_packages, &options.own_packages)?;
    let mut search = PossibleUses::new(snapshot, &graph, kept, used);
    let set_apart = search.gather(&keep, &own_packages)?;
    let needed = search.kept.clone();
    let probably_unused = search.gather_weak()?;

    let folders = options.folders.iter().map(|folder| existing_folder(&graph, folder)).collect::<Result<Vec<_>>>()?;
    let is_asked_for =
        |path: &AssetPath| folders.is_empty() || folders.iter().any(|folder| is_within(path.as_str(), folder));
    let listed: Vec<_> =
        graph.files().filter(|node| !search.kept.contains(node.id) && is_asked_for(&node.path)).cloned().collect();
    answer.unused = snapshot.catalog.assets(listed.iter().map(|node| node.id))?;
    answer.set_apart = describe(snapshot, &graph, set_apart, &is_asked_for)?;
    answer.probably_unused = describe(snapshot, &graph, probably_unused, &is_asked_for)?;
    add_doubts(snapshot, &graph, &needed, &listed, &mut answer)?;
    answer.incomplete.append(&mut search.problems);

    let pointers: BTreeSet<_> =
        snapshot.catalog.problem_files(ProblemCode::LfsPointer)?.into_iter().map(|(_, path)| path).collect();
    let less_certain = answer.probably_unused.iter_mut().chain(&mut answer.set_apart).map(|entry| &mut entry.asset);
    for asset in answer.unused.iter_mut().chain(less_certain).filter(|asset| pointers.contains(asset.path.as_str())) {
        asset.size = true_size(&*snapshot.files, &asset.path, asset.size);
    }
    Ok(answer)
}

fn existing_folder(graph: &ProjectGraph, written: &str) -> Result<String> {
    let holds_assets = |folder: &String| folder.is_empty() || !graph.starting_with(&format!("{folder}/")).is_empty();
    join("", written)
        .filter(holds_assets)
        .ok_or_else(|| Error::NotFound { asset: written.to_owned(), suggestions: Vec::new() })
}

fn describe(
    snapshot: &Snapshot,
    graph: &ProjectGraph,
    uses: Vec<PossibleUse>,
    is_asked_for: &dyn Fn(&AssetPath) -> bool,
) -> Result<Vec<SetApart>> {
    let mut entries = Vec::new();
    for PossibleUse { id, reason, by, line, text } in uses {
        if let Some(asset) = snapshot.catalog.asset(id)?
            && asset.asset_type != AssetType::Folder
            && is_asked_for(&asset.path)
        {
            entries.push(SetApart { asset, reason, by: by.map(|id| graph.node(id).path.clone()), line, text });
        }
    }
    entries.sort_unstable_by(|a, b| a.asset.path.cmp(&b.asset.path));
    Ok(entries)
}

/// Says what could not be seen, and which of the `listed` assets that may touch.
fn add_doubts(
    snapshot: &Snapshot,
    graph: &ProjectGraph,
    needed: &AssetSet,
    listed: &[Node],
    answer: &mut Unused,
) -> Result<()> {
    let mut in_doubt = BTreeSet::new();
    let mut touched_by_scope = BTreeMap::new();
    for mut spot in blind_spots(snapshot)? {
        let touched = touched_by_scope.entry(spot.scope).or_insert_with(|| {
            Vec::from_iter(
                listed
                    .iter()
                    .filter(|node| spot.scope.includes(node.asset_type, &node.path.extension()))
                    .map(|node| &node.path),
            )
        });
        if spot.is_opaque {
            let is_needed = graph.at(spot.user.as_str()).is_some_and(|node| needed.contains(node.id));
            if !is_needed || touched.is_empty() {
                continue;
            }
            spot.problem.message += &may_use(touched);
        }
        in_doubt.insert(spot.scope);
        answer.incomplete.push(spot.problem);
    }
    let mut in_doubt: BTreeSet<_> =
        in_doubt.iter().flat_map(|scope| &touched_by_scope[scope]).map(|&path| path.clone()).collect();

    // One warning for each top folder of unread code, and one for the files in the root.
    let top = |path: &AssetPath| path.folder().split('/').next().unwrap_or_default().to_owned();
    let code = unread_code(snapshot)?;
    let mut by_folder = BTreeMap::new();
    // Once a team has said where its code is, other code is worth a word only if it names something.
    if snapshot.setup()?.config.code_directories.is_none() {
        code.iter()
            .for_each(|script| _ = by_folder.entry(top(script)).or_insert_with(|| (script.clone(), BTreeSet::new())));
    }
    for (script, found) in
        computed_uses::in_scripts(snapshot, &code, listed)?.into_iter().filter(|(_, found)| found.is_strong)
    {
        by_folder.entry(top(&script)).or_insert_with(|| (script, BTreeSet::new())).1.insert(&graph.node(found.id).path);
    }
    for (folder, (script, touched)) in by_folder {
        let folder = if folder.is_empty() { "." } else { &folder };
        let message = format!(
            "this code was not read\nAdd \"{folder}\" to `code_directories` in Assets.toml, or list it in .ghostignore.{}",
            may_use(&Vec::from_iter(touched.iter().copied()))
        );
        answer.incomplete.push(Problem::new(ProblemCode::Unsupported, script, message));
        in_doubt.extend(touched.into_iter().cloned());
    }
    answer.in_doubt = in_doubt.into_iter().collect();
    Ok(())
}

/// A last line for a warning; nothing if there are no `paths`.
fn may_use(paths: &[&AssetPath]) -> String {
    let named = Vec::from_iter(paths.iter().take(NAMED_IN_WARNING).map(|path| path.as_str())).join(", ");
    match paths.len() {
        0 => String::new(),
        count if count > NAMED_IN_WARNING => format!("\nIt may use {named} and {} more.", count - NAMED_IN_WARNING),
        _ => format!("\nIt may use {named}."),
    }
}
