//! `rm`: deletes assets with their sidecars, unless something still uses them.
//!
//! A file goes before its sidecar, so an interruption leaves an orphan, never a file without a GUID.

use std::collections::HashSet;
use std::fs;

use super::select::{Contents, Selected, select};
use super::{EditOptions, Edited, Editing, Step, StepKind, refused};
use crate::catalog::Reader;
use crate::model::graph::Direction;
use crate::model::{AssetPath, AssetRef, Error, Guid, Problem, ProblemCode, Result, join};
use crate::project::AssetDb;
use crate::project::setup::CONFIG_FILE;
use crate::tree::write;

/// A refusal lists at most this many uses.
const USES_SHOWN: usize = 50;

/// One place that needs an asset which is to go.
struct Use {
    file: String,
    line: Option<u32>,
    asset: AssetPath,
}

impl AssetDb {
    /// Deletes one asset or folder that nothing else uses. See [`rm_with`](Self::rm_with).
    ///
    /// # Errors
    /// As [`rm_with`](Self::rm_with).
    pub fn rm<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Edited> {
        self.rm_with(&[asset.into()], &EditOptions::new())
    }

    /// Deletes assets and folders, with their sidecars. Files that are not assets stay, and so do
    /// the folders that hold them.
    ///
    /// # Errors
    /// [`Error::Refused`], naming the users, while anything that stays uses one of them, unless
    /// [`EditOptions::force`] is set; and in a Unity or Godot project.
    pub fn rm_with(&self, assets: &[AssetRef], options: &EditOptions) -> Result<Edited> {
        let editing = self.begin_edit(options.dry_run, None)?;
        let (selected, uses) = self.read(|reader| {
            let selected = select(reader, assets)?;
            editing.require_movable(&selected)?;
            let uses = editing.uses_from_outside(reader, &selected)?;
            Ok((selected, uses))
        })?;
        if !uses.is_empty() && !options.force {
            return refused(refusal(&uses));
        }
        let broken = uses.into_iter().map(|Use { file, line, asset }| {
            let message = format!("it uses {asset}, which is removed\nTake the reference out, or point it elsewhere.");
            Problem::new(ProblemCode::MissingReference, file, message).at(line)
        });
        let mut edited = Edited { problems: broken.collect(), ..Edited::default() };
        selected.iter().try_for_each(|each| editing.remove(each, &mut edited))?;
        editing.finish(edited, [])
    }
}

impl Editing<'_> {
    fn uses_from_outside(&self, reader: &Reader, selected: &[Selected]) -> Result<Vec<Use>> {
        let assets = || selected.iter().flat_map(|each| &each.assets);
        let leaving: HashSet<_> = assets().map(|asset| &asset.path).collect();
        let roots = &self.setup.config.roots;
        let root_paths: HashSet<_> = roots.iter().filter_map(|root| join("", root)).collect();
        let root_guids: HashSet<Guid> = roots.iter().filter_map(|root| root.parse().ok()).collect();
        let mut uses = Vec::new();
        for asset in assets() {
            let mut edges = reader.edges(Some((asset.id, Direction::Users)))?;
            edges.retain(|edge| !leaving.contains(&edge.from));
            edges.dedup_by(|a, b| a.file == b.file);
            uses.extend(edges.into_iter().map(|edge| Use {
                file: edge.file.to_string(),
                line: edge.line,
                asset: edge.to,
            }));
            if root_paths.contains(asset.path.as_str()) || root_guids.contains(&asset.guid) {
                uses.push(Use { file: CONFIG_FILE.to_owned(), line: None, asset: asset.path.clone() });
            }
        }
        Ok(uses)
    }

    fn remove(&self, selected: &Selected, edited: &mut Edited) -> Result<()> {
        let inside = selected.is_folder.then(|| self.contents(&selected.path)).transpose()?.unwrap_or_default();
        let Contents { folders, mut files, others } = inside;
        let mut gone = HashSet::new();
        let mut remove = |path: AssetPath| {
            gone.insert(path.to_string());
            let path = self.on_disk(path);
            if self.is_dry_run { Ok(()) } else { write::remove(&path).map_err(Error::io("remove", &path)) }
        };
        for path in selected.assets.iter().map(|asset| &asset.path) {
            remove(path.clone())?;
            self.sidecars_beside(path).into_iter().try_for_each(|format| remove(format.path_for(path)))?;
            edited.steps.push(Step::new(StepKind::Removed, path));
        }
        // Orphans go too, but an ignored file keeps its sidecar.
        let has_file = |sidecar: &AssetPath| {
            self.setup.layout.owner_of(sidecar.as_str()).is_some_and(|owner| self.on_disk(owner).is_file())
        };
        files.iter().filter(|file| self.is_sidecar(file) && !has_file(file)).cloned().try_for_each(&mut remove)?;
        files.retain(|file| !gone.contains(file.as_str()));

        if !self.is_dry_run {
            // Only empty ones can go, which is what is meant.
            folders.iter().rev().for_each(|folder| drop(fs::remove_dir(self.on_disk(folder))));
        }
        let kept = files
            .iter()
            .map(AssetPath::as_str)
            .chain(others.iter().map(String::as_str).filter(|path| !gone.contains(*path)));
        let kept: Vec<_> = kept.collect();
        if let Some(first) = kept.first() {
            let message = format!(
                "the folder stays, since it holds files that are not assets, such as {first}\nDelete them by hand."
            );
            edited.problems.push(Problem::new(ProblemCode::Unsupported, &selected.path, message));
        } else if selected.is_folder {
            for sidecar in self.sidecars_beside(&selected.path).into_iter().filter(|_| !self.is_dry_run) {
                let path = self.on_disk(sidecar.path_for(&selected.path));
                write::remove(&path).map_err(Error::io("remove", &path))?;
            }
            edited.steps.push(Step::new(StepKind::Removed, &selected.path));
        }
        Ok(())
    }
}

fn refusal(uses: &[Use]) -> String {
    let mut lines = vec!["still in use, so nothing is removed".to_owned()];
    for Use { file, line, asset } in uses.iter().take(USES_SHOWN) {
        lines.push(format!("{asset} is used by {file}{}", line.map(|line| format!(":{line}")).unwrap_or_default()));
    }
    lines.extend((uses.len() > USES_SHOWN).then(|| format!("and {} more", uses.len() - USES_SHOWN)));
    lines.push("Take out those references first, or pass --force.".to_owned());
    lines.join("\n")
}
