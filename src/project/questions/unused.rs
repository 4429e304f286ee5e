//! What no root reaches. People delete from this list, so whatever is in doubt is set apart.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::code_names::Names;
use super::conventions::Conventions;
use super::survey::{Survey, mark};
use crate::catalog::questions::Node;
use crate::engines::code::MAX_SOURCE;
use crate::model::{
    Asset, AssetPath, AssetType, Direction, Guid, Problem, ProblemCode, ProjectKind, Result, named_enum, text,
};
use crate::project::AssetDb;
use crate::project::setup::CONFIG_FILE;
use crate::tree::Files;

/// The data files that an engine project's own code reads. Its scenes have been scanned in full.
const DATA_FILES: [&str; 12] =
    ["json", "xml", "yaml", "yml", "toml", "csv", "tsv", "ini", "cfg", "txt", "fnt", "atlas"];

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
}

named_enum! {
    /// Why an asset that no root reaches is not called unused.
    pub enum Reason {
        /// Code uses other code without any reference between the files.
        Script = "script",
        /// Only the editor or the tests load it.
        EditorOnly = "editor-only",
        /// It belongs to an embedded package or an add-on.
        Package = "package",
        /// The build, a tool or a person reads it, as with `link.xml`, a native plug-in or a licence.
        Tooling = "tooling",
        /// A string in a script or a data file may name it.
        NamedInCode = "named-in-code",
        /// The engine's importer may find it by name for a model.
        FoundByImporter = "found-by-importer",
        /// An asset that is set apart needs it, or it shares a GUID with one that is needed.
        NeededBySetApart = "needed-by-set-apart",
    }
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

impl AssetDb {
    /// What none of `roots` reaches. With none given, the roots are those of `Assets.toml` and of
    /// the engine. It reads the project's scripts, to see which assets their strings may name.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed), or
    /// [`Config`](crate::Error::Config) if a root in `Assets.toml` matches no asset.
    pub fn unused(&self, roots: &[Guid]) -> Result<Unused> {
        let (files, setup) = (self.files(), self.setup()?);
        self.with_survey(|survey| {
            let given = roots.iter().map(|&guid| survey.reader.resolve(guid.into())).collect::<Result<Vec<_>>>()?;
            let starts = if given.is_empty() { self.roots(survey)? } else { given };
            let mut answer = Unused { incomplete: blind_spots(survey)?, ..Unused::default() };
            answer.roots.extend(starts.iter().map(|&id| survey.node(id).path.clone()));
            answer.roots.sort_unstable();
            answer.roots.dedup();

            let mut is_kept = survey.table(false);
            let used = survey.walk(starts, |id| mark(&mut is_kept, id));
            let has_scene = used.iter().any(|&id| survey.node(id).asset_type == AssetType::Scene);
            if roots.is_empty() && setup.config.roots.is_empty() && !has_scene {
                answer.incomplete.insert(0, no_roots(self.kind()));
            }
            if used.is_empty() {
                return Ok(answer);
            }

            let mut doubts = Doubts { survey, kind: self.kind(), is_kept, found: Vec::new(), unexamined: used };
            answer.incomplete.extend(doubts.gather(&*files, &setup.layout.roots)?);
            let is_file = |node: &&Node| node.asset_type != AssetType::Folder;
            let rest = survey.nodes.iter().filter(is_file).filter(|node| !doubts.is_kept[node.id as usize]);
            answer.unused = survey.reader.assets(rest.map(|node| node.id))?;
            for doubt in doubts.found.into_iter().filter(|doubt| is_file(&survey.node(doubt.id))) {
                let Doubt { id, reason, by, line } = doubt;
                let by = by.map(|id| survey.node(id).path.clone());
                answer.set_apart.extend(survey.reader.asset(id)?.map(|asset| SetApart { asset, reason, by, line }));
            }
            answer.set_apart.sort_unstable_by(|a, b| a.asset.path.cmp(&b.asset.path));
            Ok(answer)
        })
    }
}

#[derive(Clone, Copy)]
struct Doubt {
    id: i64,
    reason: Reason,
    by: Option<i64>,
    line: Option<u32>,
}

/// Widens what is in use by all that might be.
struct Doubts<'a> {
    survey: &'a Survey<'a>,
    kind: ProjectKind,
    is_kept: Vec<bool>,
    found: Vec<Doubt>,
    /// The kept assets whose strings are still to be read.
    unexamined: Vec<i64>,
}

impl Doubts<'_> {
    /// Returns a problem for each file whose strings could not be read.
    fn gather(&mut self, files: &dyn Files, sources: &[String]) -> Result<Vec<Problem>> {
        let survey = self.survey;
        let conventions = Conventions::new(self.kind, survey, files);
        let customary =
            |node: &Node| Some(Doubt { id: node.id, reason: conventions.reason(node)?, by: None, line: None });
        let assets = || survey.nodes.iter().filter(|node| node.asset_type != AssetType::Folder);
        self.keep(assets().filter_map(customary).collect())?;

        let candidates = assets().filter(|node| !self.is_kept[node.id as usize]);
        let names = Names::new(candidates, survey.reader.aliases()?.into_iter().collect(), sources);
        let contests = survey.reader.contests()?;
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
                    doubts.extend(
                        conventions.companions(node)?.into_iter().map(|id| doubt(id, Reason::FoundByImporter, None)),
                    );
                }
                // References to a GUID that two files claim may mean either.
                let rivals = contests.iter().filter(|(.., keeper)| *keeper == node.path);
                let rivals = rivals.filter_map(|(path, ..)| survey.at(path.as_str()));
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
            for id in needed {
                let written = edges.iter().find(|edge| edge.to == survey.node(id).path && edge.file == edge.from);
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

/// The problems that may hide references.
fn blind_spots(survey: &Survey) -> Result<Vec<Problem>> {
    let holds_none = |path: &str| {
        survey.at(path).is_some_and(|node| matches!(node.asset_type, AssetType::Texture | AssetType::Audio))
    };
    let mut problems = survey.reader.stored_problems()?;
    problems.retain(|problem| match problem.code {
        ProblemCode::Unreadable | ProblemCode::LfsPointer | ProblemCode::BadSidecar => true,
        ProblemCode::Unsupported | ProblemCode::ImportFailed => !holds_none(&problem.path),
        _ => false,
    });
    problems.sort_unstable();
    Ok(problems)
}

fn no_roots(kind: ProjectKind) -> Problem {
    let (path, cause) = match kind {
        ProjectKind::Native => (CONFIG_FILE, "there are no roots, so nothing can be called unused"),
        ProjectKind::Unity => {
            ("ProjectSettings/EditorBuildSettings.asset", "no scene is in the build, so nearly everything looks unused")
        }
        ProjectKind::Godot => ("project.godot", "there is no main scene, so nearly everything looks unused"),
    };
    let remedy = "Name the assets that the game starts from with `--root`, or as `roots` in Assets.toml.";
    Problem::new(ProblemCode::Unsupported, path, format!("{cause}\n{remedy}"))
}
