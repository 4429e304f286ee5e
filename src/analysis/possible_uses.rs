//! Widens what is in use by all that might be: by custom, by a string in code, or by an importer's search.

use std::collections::{HashMap, HashSet, VecDeque};

use rayon::prelude::*;

use super::code_names::Names;
use crate::catalog::analysis::Node;
use crate::catalog::{AssetSet, ProjectGraph};
use crate::documents::code::MAX_SOURCE;
use crate::engines::Engine;
use crate::model::{AssetId, AssetType, Direction, Problem, ProblemCode, Reason, Result, text};
use crate::snapshot::Snapshot;
use crate::tree::Files;

#[derive(Clone, Copy)]
pub(super) struct PossibleUse {
    pub id: AssetId,
    pub reason: Reason,
    pub by: Option<AssetId>,
    pub line: Option<u32>,
}

pub(super) struct PossibleUses<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub graph: &'a ProjectGraph,
    pub kept: AssetSet,
    pub found: Vec<PossibleUse>,
    /// The kept assets whose strings are still to be read.
    pub unexamined: Vec<AssetId>,
}

impl PossibleUses<'_> {
    /// Returns a problem for each file whose strings could not be read.
    pub fn gather(&mut self) -> Result<Vec<Problem>> {
        let Self { snapshot, graph, .. } = *self;
        let Snapshot { catalog, engine, .. } = *snapshot;
        let files = &*snapshot.files;
        let scripts =
            graph.files().filter(|node| node.asset_type == AssetType::Script).map(|node| (node.id, Reason::Script));
        let notices = graph
            .files()
            .filter(|node| is_notice(&node.path.file_name().to_ascii_lowercase()))
            .map(|node| (node.id, Reason::Tooling));
        let by_convention = scripts.chain(notices).chain(engine.used_by_convention(graph, files));
        self.keep(by_convention.map(|(id, reason)| PossibleUse { id, reason, by: None, line: None }).collect())?;

        let candidates = graph.files().filter(|node| !self.kept.contains(node.id));
        let names = Names::new(candidates, catalog.aliases()?.into_iter().collect(), &snapshot.setup()?.layout.roots);
        let mut rivals_of: HashMap<_, Vec<_>> = HashMap::new();
        for (path, _, keeper) in catalog.duplicate_guids()? {
            rivals_of.entry(keeper).or_default().extend(graph.at(path.as_str()));
        }
        // Many models share one folder of materials.
        let mut accompanying = HashSet::new();
        let mut problems = Vec::new();
        while !self.unexamined.is_empty() && graph.files().any(|node| !self.kept.contains(node.id)) {
            let mut batch: Vec<_> = self.unexamined.drain(..).map(|id| graph.node(id)).collect();
            batch.sort_unstable_by_key(|node| &node.path);
            let named: Vec<_> = batch.par_iter().map(|node| strings_of(node, engine, files, &names)).collect();
            let mut uses = Vec::new();
            for (node, named) in batch.into_iter().zip(named) {
                let possible = |id, reason, line| PossibleUse { id, reason, by: Some(node.id), line };
                match named {
                    Ok(named) => {
                        uses.extend(named.into_iter().map(|(id, n)| possible(id, Reason::NamedInCode, Some(n))))
                    }
                    Err(error) => {
                        let message =
                            format!("it cannot be read: {error}\nAssets that it names may be listed as unused.");
                        problems.push(Problem::new(ProblemCode::Unreadable, &node.path, message));
                    }
                }
                if node.asset_type == AssetType::Model
                    && let Some(model) = catalog.record(node.id)?
                {
                    let companions = engine
                        .found_by_importer(catalog, graph, &model)?
                        .into_iter()
                        .filter(|&id| accompanying.insert(id));
                    uses.extend(companions.map(|id| possible(id, Reason::FoundByImporter, None)));
                }
                // References to a GUID that two files claim may mean either.
                let rivals = rivals_of.get(&node.path).into_iter().flatten();
                uses.extend(rivals.map(|rival| possible(rival.id, Reason::NeededBySetApart, None)));
            }
            self.keep(uses)?;
        }
        Ok(problems)
    }

    /// Sets apart those of `uses` that are not kept yet, then all that they need.
    fn keep(&mut self, uses: Vec<PossibleUse>) -> Result<()> {
        let graph = self.graph;
        let mut open = VecDeque::from(uses);
        while let Some(possible) = open.pop_front() {
            if !self.kept.insert(possible.id) {
                continue;
            }
            self.found.push(possible);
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
                open.push_back(PossibleUse {
                    id,
                    reason,
                    by: Some(possible.id),
                    line: written.and_then(|edge| edge.line),
                });
            }
        }
        Ok(())
    }
}

/// The assets that the strings in one file may name, each with the line.
fn strings_of(
    node: &Node,
    engine: &dyn Engine,
    files: &dyn Files,
    names: &Names,
) -> std::io::Result<Vec<(AssetId, u32)>> {
    let extension = node.path.extension();
    let holds_strings = match node.asset_type {
        AssetType::Script => !matches!(extension.as_str(), "dll" | "asmdef" | "asmref"),
        AssetType::Texture | AssetType::Model | AssetType::Audio | AssetType::Folder => false,
        _ => engine.is_game_data(&extension),
    };
    if !holds_strings || node.size > MAX_SOURCE && node.asset_type != AssetType::Script {
        return Ok(Vec::new());
    }
    let bytes = files.read(node.path.as_str(), MAX_SOURCE)?;
    let source = text::decode(&bytes);
    Ok(match node.asset_type {
        AssetType::Script => names.in_code(&source, &extension),
        _ if source.contains('\0') => Vec::new(),
        _ => names.in_data(&source),
    })
}

/// Parts of the names of files that are there for people, or for the law.
const NOTICES: [&str; 11] = [
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "changelog",
    "credits",
    "attribution",
    "third party",
    "version",
    "ofl.",
];

fn is_notice(name: &str) -> bool {
    match name.rsplit_once('.') {
        Some((_, "md" | "pdf")) => true,
        None | Some((_, "txt" | "rtf" | "html")) => NOTICES.iter().any(|part| name.contains(part)),
        Some(_) => false,
    }
}
