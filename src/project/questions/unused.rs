//! What no root reaches. People delete from this list, so whatever is in doubt is set apart.

use super::doubts::{Doubt, Doubts};
use super::survey::mark;
use crate::catalog::questions::Node;
use crate::model::{Asset, AssetPath, AssetRef, AssetType, Problem, ProblemCode, ProjectKind, Result, named_enum};
use crate::project::AssetDb;
use crate::project::setup::CONFIG_FILE;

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
    pub fn unused(&self, roots: &[AssetRef]) -> Result<Unused> {
        let (files, setup) = (self.files(), self.setup()?);
        self.with_survey(|survey| {
            let given = roots.iter().map(|&root| survey.reader.resolve(root)).collect::<Result<Vec<_>>>()?;
            let starts = if given.is_empty() { self.roots(survey.reader)?.ids()? } else { given };
            let incomplete = self.blind_spots(survey.reader)?.into_iter().map(|spot| spot.problem).collect();
            let mut answer = Unused { incomplete, ..Unused::default() };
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
