//! Widens what is in use by all that might be: by custom, by a string in code, or by an importer's search.

use std::collections::{HashMap, HashSet, VecDeque};

use rayon::prelude::*;

use crate::catalog::analysis::Node;
use crate::catalog::{AssetSet, ProjectGraph};
use crate::config::Pattern;
use crate::documents::is_notice;
use crate::engines::Engine;
use crate::model::{AssetId, AssetPath, AssetType, Direction, Problem, ProblemCode, Reason, Result, join, text};
use crate::snapshot::Snapshot;
use crate::snapshot::names::{Match, Names};
use crate::snapshot::problems::{missing_references, suggested_repair};
use crate::tree::Files;

/// The largest file whose strings are read.
const MAX_SIZE: u64 = 256 << 20;

#[derive(Clone)]
pub(super) struct PossibleUse {
    pub id: AssetId,
    pub reason: Reason,
    pub by: Option<AssetId>,
    pub line: Option<u32>,
    /// The string that matched.
    pub text: Option<String>,
}

impl PossibleUse {
    fn new(id: AssetId, reason: Reason, by: Option<AssetId>) -> Self {
        Self { id, reason, by, line: None, text: None }
    }
}

pub(super) struct PossibleUses<'a> {
    snapshot: &'a Snapshot<'a>,
    graph: &'a ProjectGraph,
    pub kept: AssetSet,
    found: Vec<PossibleUse>,
    weak: Vec<PossibleUse>,
    /// The kept assets whose strings are still to be read.
    unexamined: Vec<AssetId>,
    /// One for each file whose strings could not be read.
    pub problems: Vec<Problem>,
}

impl<'a> PossibleUses<'a> {
    /// `used` lists the assets in `kept`.
    pub fn new(snapshot: &'a Snapshot, graph: &'a ProjectGraph, kept: AssetSet, used: Vec<AssetId>) -> Self {
        Self { snapshot, graph, kept, found: Vec::new(), weak: Vec::new(), unexamined: used, problems: Vec::new() }
    }

    /// Keeps, and returns, all that may well be needed.
    pub fn gather(&mut self, keep: &[Pattern], own_packages: &[Pattern]) -> Result<Vec<PossibleUse>> {
        let Self { snapshot, graph, .. } = *self;
        let matches = |globs: &[Pattern], path: &AssetPath| globs.iter().any(|glob| glob.matches(path.as_str()));
        let mut by_custom = Vec::new();
        for node in graph.files() {
            if matches(keep, &node.path) {
                by_custom.push((node.id, Reason::Kept));
            } else if node.asset_type == AssetType::Script {
                by_custom.push((node.id, Reason::Script));
            } else if is_notice(node.path.file_name()) {
                by_custom.push((node.id, Reason::Tooling));
            }
        }
        by_custom
            .extend(snapshot.engine.used_by_convention(graph, &*snapshot.files, &|path| matches(own_packages, path)));
        self.keep(by_custom.into_iter().map(|(id, reason)| PossibleUse::new(id, reason, None)).collect())?;

        let mut repairs = Vec::new();
        for missing in missing_references(snapshot, None)?.iter().filter(|missing| !missing.external) {
            if let Some(repair) = suggested_repair(snapshot.catalog, missing)?.and_then(|path| graph.at(path.as_str()))
            {
                let by = graph.at(missing.from.as_str()).map(|user| user.id);
                let (line, text) = (missing.line, Some(missing.written.clone()));
                repairs.push(PossibleUse { line, text, ..PossibleUse::new(repair.id, Reason::SuggestedRepair, by) });
            }
        }
        self.examine()?;
        self.keep(repairs)?;
        self.examine()?;
        Ok(std::mem::take(&mut self.found))
    }

    /// After [`gather`](Self::gather): keeps, and returns, what only a weak match names, and all that it needs.
    pub fn gather_weak(&mut self) -> Result<Vec<PossibleUse>> {
        let weak = std::mem::take(&mut self.weak);
        self.keep(weak)?;
        Ok(std::mem::take(&mut self.found))
    }

    /// Reads the strings of the kept assets, and of those that this keeps in turn.
    fn examine(&mut self) -> Result<()> {
        let Self { snapshot, graph, .. } = *self;
        let Snapshot { catalog, engine, .. } = *snapshot;
        if self.unexamined.is_empty() {
            return Ok(());
        }
        let files = &*snapshot.files;
        let layout = &snapshot.setup()?.layout;
        let names = Names::new(snapshot, graph.files().filter(|node| !self.kept.contains(node.id)))?;
        let mut rivals_of: HashMap<_, Vec<_>> = HashMap::new();
        for (path, _, keeper) in catalog.duplicate_guids()? {
            rivals_of.entry(keeper).or_default().extend(graph.at(path.as_str()));
        }
        // Many models share one folder of materials.
        let mut accompanying = HashSet::new();
        while !self.unexamined.is_empty() && graph.files().any(|node| !self.kept.contains(node.id)) {
            let mut batch: Vec<_> = self.unexamined.drain(..).map(|id| graph.node(id)).collect();
            batch.sort_unstable_by_key(|node| &node.path);
            // Among code, other files configure tools. Their globs say what to compile, not what to load.
            batch.retain(|node| node.asset_type == AssetType::Script || !layout.is_code(node.path.as_str()));
            let named: Vec<_> = batch.par_iter().map(|node| strings_of(node, engine, files, &names)).collect();
            let mut uses = Vec::new();
            for (node, named) in batch.into_iter().zip(named) {
                let possible = |id, reason| PossibleUse::new(id, reason, Some(node.id));
                let named = named.unwrap_or_else(|error| {
                    let message = format!("it cannot be read: {error}\nAssets that it names may be listed as unused.");
                    self.problems.push(Problem::new(ProblemCode::Unreadable, &node.path, message));
                    Vec::new()
                });
                for Match { id, line, text, is_strong } in named {
                    // Data that names a file beside it does not mean a namesake elsewhere.
                    let beside = join(node.path.folder(), &text).and_then(|path| graph.at(&path));
                    let is_other_file = |file: &Node| file.id != id && file.asset_type != AssetType::Folder;
                    if node.asset_type != AssetType::Script && beside.is_some_and(is_other_file) {
                        continue;
                    }
                    let (list, reason) =
                        if is_strong { (&mut uses, Reason::NamedInCode) } else { (&mut self.weak, Reason::WeakMatch) };
                    list.push(PossibleUse { line: Some(line), text: Some(text), ..possible(id, reason) });
                }
                if engine.loads_by_bare_name() {
                    for namesake in namesakes(graph, node) {
                        let text = Some(node.path.file_name().to_owned());
                        self.weak.push(PossibleUse { text, ..possible(namesake.id, Reason::WeakMatch) });
                    }
                }
                if node.asset_type == AssetType::Model
                    && let Some(model) = catalog.record(node.id)?
                {
                    let mut companions = engine.found_by_importer(catalog, graph, &model)?;
                    companions.retain(|&id| accompanying.insert(id));
                    uses.extend(companions.into_iter().map(|id| possible(id, Reason::FoundByImporter)));
                }
                // References to a GUID that two files claim may mean either.
                let rivals = rivals_of.get(&node.path).into_iter().flatten();
                uses.extend(rivals.map(|rival| possible(rival.id, Reason::NeededBySetApart)));
            }
            self.keep(uses)?;
        }
        Ok(())
    }

    /// Sets apart those of `uses` that are not kept yet, then all that they need.
    fn keep(&mut self, uses: Vec<PossibleUse>) -> Result<()> {
        let graph = self.graph;
        let mut open = VecDeque::from(uses);
        while let Some(possible) = open.pop_front() {
            if !self.kept.insert(possible.id) {
                continue;
            }
            self.found.push(possible.clone());
            self.unexamined.push(possible.id);
            let node = graph.node(possible.id);
            let is_needed = |&id: &AssetId| {
                possible.reason != Reason::Tooling || self.snapshot.engine.convention_needs(node, graph.node(id))
            };
            let mut needed: Vec<_> =
                graph.deps(possible.id).filter(|&id| !self.kept.contains(id)).filter(is_needed).collect();
            needed.sort_unstable_by_key(|&id| &graph.node(id).path);

            let is_code = node.asset_type == AssetType::Script && !needed.is_empty();
            let edges =
                if is_code { self.snapshot.catalog.edges(Some((possible.id, Direction::Deps)))? } else { Vec::new() };
            // Backwards, so that the first line to name an asset is the one that stays.
            let in_code = edges.iter().rev().filter(|edge| edge.file == edge.from);
            let first_edges: HashMap<_, _> = in_code.map(|edge| (&edge.to, edge)).collect();
            for id in needed {
                let written = first_edges.get(&graph.node(id).path);
                let reason = if written.is_some() { Reason::NamedInCode } else { Reason::NeededBySetApart };
                let line = written.and_then(|edge| edge.line);
                open.push_back(PossibleUse { line, ..PossibleUse::new(id, reason, Some(possible.id)) });
            }
        }
        Ok(())
    }
}

/// The images named like a data file, or the reverse: a loader given `font.xml` may add `font.png` by itself.
fn namesakes<'a>(graph: &'a ProjectGraph, node: &Node) -> Vec<&'a Node> {
    let wanted = match node.asset_type {
        AssetType::Data => AssetType::Texture,
        AssetType::Texture => AssetType::Data,
        _ => return Vec::new(),
    };
    let Some((stem, _)) = node.path.as_str().rsplit_once('.') else { return Vec::new() };
    graph.starting_with(&format!("{stem}.")).iter().filter(|other| other.asset_type == wanted).collect()
}

/// The assets that the strings in one file may name, each once.
fn strings_of(node: &Node, engine: &dyn Engine, files: &dyn Files, names: &Names) -> std::io::Result<Vec<Match>> {
    let extension = node.path.extension();
    let holds_strings = match node.asset_type {
        AssetType::Script => !matches!(extension.as_str(), "dll" | "asmdef" | "asmref"),
        AssetType::Texture | AssetType::Model | AssetType::Audio | AssetType::Folder => false,
        _ if is_notice(node.path.file_name()) || engine.is_build_setting(&node.path) => false,
        AssetType::Scene | AssetType::Prefab => true,
        _ => engine.is_game_data(&extension) || matches!(extension.as_str(), "asset" | "tres" | "godot"),
    };
    if !holds_strings {
        return Ok(Vec::new());
    }
    let bytes = match files.read(node.path.as_str(), MAX_SIZE) {
        Ok(bytes) if !text::is_binary(&bytes) => bytes,
        // A video or a bank, more likely than text. If it is text, its paths are edges all the same.
        Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge && node.asset_type != AssetType::Script => {
            Vec::new()
        }
        outcome => outcome.map(|_| Vec::new())?,
    };
    let source = text::decode(&bytes);
    let mut found = match node.asset_type {
        AssetType::Script => names.in_code(&source, &extension),
        _ if engine.is_game_data(&extension) => names.in_data(&source, &extension),
        _ => names.in_scene(&source),
    };
    let mut seen = HashSet::new();
    found.retain(|each| seen.insert((each.id, each.is_strong)));
    Ok(found)
}
