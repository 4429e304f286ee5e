//! Widens what is in use by all that might be: by custom, by a string in code, or by an importer's search.

use std::collections::{HashMap, HashSet, VecDeque};

use rayon::prelude::*;

use super::Reason;
use super::code_names::Names;
use super::conventions::Conventions;
use super::survey::{Survey, mark};
use crate::catalog::questions::Node;
use crate::engines::code::MAX_SOURCE;
use crate::model::{AssetType, Direction, Problem, ProblemCode, ProjectKind, Result, text};
use crate::tree::Files;

/// The data files that an engine project's own code reads. Its scenes have been scanned in full.
const DATA_FILES: [&str; 12] =
    ["json", "xml", "yaml", "yml", "toml", "csv", "tsv", "ini", "cfg", "txt", "fnt", "atlas"];

#[derive(Clone, Copy)]
pub(super) struct Doubt {
    pub id: i64,
    pub reason: Reason,
    pub by: Option<i64>,
    pub line: Option<u32>,
}

pub(super) struct Doubts<'a> {
    pub survey: &'a Survey<'a>,
    pub kind: ProjectKind,
    pub is_kept: Vec<bool>,
    pub found: Vec<Doubt>,
    /// The kept assets whose strings are still to be read.
    pub unexamined: Vec<i64>,
}

impl Doubts<'_> {
    /// Returns a problem for each file whose strings could not be read.
    pub fn gather(&mut self, files: &dyn Files, sources: &[String]) -> Result<Vec<Problem>> {
        let survey = self.survey;
        let conventions = Conventions::new(self.kind, survey, files);
        let customary =
            |node: &Node| Some(Doubt { id: node.id, reason: conventions.reason(node)?, by: None, line: None });
        let assets = || survey.nodes.iter().filter(|node| node.asset_type != AssetType::Folder);
        self.keep(assets().filter_map(customary).collect())?;

        let candidates = assets().filter(|node| !self.is_kept[node.id as usize]);
        let names = Names::new(candidates, survey.reader.aliases()?.into_iter().collect(), sources);
        let mut rivals_of: HashMap<_, Vec<_>> = HashMap::new();
        for (path, _, keeper) in survey.reader.contests()? {
            rivals_of.entry(keeper).or_default().extend(survey.at(path.as_str()));
        }
        // Many models share one folder of materials.
        let mut accompanying = HashSet::new();
        let mut problems = Vec::new();
        while !self.unexamined.is_empty() && assets().any(|node| !self.is_kept[node.id as usize]) {
            let mut batch: Vec<_> = self.unexamined.drain(..).map(|id| survey.node(id)).collect();
            batch.sort_unstable_by_key(|node| &node.path);
            let kind = self.kind;
            let named: Vec<_> = batch.par_iter().map(|node| strings_of(node, kind, files, &names)).collect();
            let mut doubts = Vec::new();
            for (node, named) in batch.into_iter().zip(named) {
                let doubt = |id, reason, line| Doubt { id, reason, by: Some(node.id), line };
                match named {
                    Ok(named) => {
                        doubts.extend(named.into_iter().map(|(id, n)| doubt(id, Reason::NamedInCode, Some(n))))
                    }
                    Err(error) => {
                        let message =
                            format!("it cannot be read: {error}\nAssets that it names may be listed as unused.");
                        problems.push(Problem::new(ProblemCode::Unreadable, &node.path, message));
                    }
                }
                if node.asset_type == AssetType::Model {
                    let companions = conventions.companions(node)?.into_iter().filter(|&id| accompanying.insert(id));
                    doubts.extend(companions.map(|id| doubt(id, Reason::FoundByImporter, None)));
                }
                // References to a GUID that two files claim may mean either.
                let rivals = rivals_of.get(&node.path).into_iter().flatten();
                doubts.extend(rivals.map(|rival| doubt(rival.id, Reason::NeededBySetApart, None)));
            }
            self.keep(doubts)?;
        }
        Ok(problems)
    }

    /// Sets apart those of `doubts` that are not kept yet, then all that they need.
    fn keep(&mut self, doubts: Vec<Doubt>) -> Result<()> {
        let survey = self.survey;
        let mut open = VecDeque::from(doubts);
        while let Some(doubt) = open.pop_front() {
            if !mark(&mut self.is_kept, doubt.id) {
                continue;
            }
            self.found.push(doubt);
            self.unexamined.push(doubt.id);
            let node = survey.node(doubt.id);
            // An atlas that nothing refers to is still built, but serves only the sprites that are in use.
            let is_idle_atlas = doubt.reason == Reason::Tooling && node.path.extension().starts_with("spriteatlas");
            let is_needed = |&id: &i64| !(is_idle_atlas && survey.node(id).asset_type == AssetType::Folder);
            let mut needed: Vec<_> =
                survey.deps(doubt.id).filter(|&id| !self.is_kept[id as usize]).filter(is_needed).collect();
            needed.sort_unstable_by_key(|&id| &survey.node(id).path);

            let is_code = node.asset_type == AssetType::Script && !needed.is_empty();
            let edges = if is_code { survey.reader.edges(Some((doubt.id, Direction::Deps)))? } else { Vec::new() };
            // Backwards, so that the first line to name an asset is the one that stays.
            let in_code = edges.iter().rev().filter(|edge| edge.file == edge.from);
            let first_edges: HashMap<_, _> = in_code.map(|edge| (&edge.to, edge)).collect();
            for id in needed {
                let written = first_edges.get(&survey.node(id).path);
                let reason = if written.is_some() { Reason::NamedInCode } else { Reason::NeededBySetApart };
                open.push_back(Doubt { id, reason, by: Some(doubt.id), line: written.and_then(|edge| edge.line) });
            }
        }
        Ok(())
    }
}

/// The assets that the strings in one file may name, each with the line.
fn strings_of(node: &Node, kind: ProjectKind, files: &dyn Files, names: &Names) -> std::io::Result<Vec<(i64, u32)>> {
    let extension = node.path.extension();
    let holds_strings = match node.asset_type {
        AssetType::Script => !matches!(extension.as_str(), "dll" | "asmdef" | "asmref"),
        AssetType::Texture | AssetType::Model | AssetType::Audio | AssetType::Folder => false,
        _ => kind == ProjectKind::Native || DATA_FILES.contains(&extension.as_str()),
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
