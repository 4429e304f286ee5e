//! `rm`: deletes assets with their sidecars, unless something still uses them.
//!
//! A file goes before its sidecar, so an interruption leaves an orphan, never a file without a GUID.

use std::collections::HashSet;
use std::fs;

use super::select::{Contents, Selected, ancestors, select};
use super::{EditOptions, Edited, Editing, Step, StepKind, refused};
use crate::catalog::{Ending, Reader};
use crate::model::graph::Direction;
use crate::model::{AssetPath, AssetRef, Error, Problem, ProblemCode, Result};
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
    /// [`Error::Refused`], naming the users, while anything that stays uses one of them, or may
    /// but cannot be read, unless
    /// [`EditOptions::force`] is set; and in a Unity or Godot project.
    pub fn rm_with(&self, assets: &[AssetRef], options: &EditOptions) -> Result<Edited> {
        let editing = self.begin_edit(options.dry_run, None)?;
        let (selected, uses) = editing.plan(|reader| {
            let selected = select(reader, assets)?;
            editing.require_movable(&selected)?;
            if let Some(other) = selected.iter().find(|each| each.is_miscased) {
                return refused(format!("there is only {}; to delete it, spell it exactly so", other.path));
            }
            let uses = editing.uses_from_outside(reader, &selected)?;
            match (options.force, uses.is_empty()) {
                (true, _) => {}
                (false, true) => require_all_uses_known(self, reader, &selected)?,
                (false, false) => return refused(refusal(&uses)),
            }
            Ok((selected, uses))
        })?;
        if !options.dry_run {
            // Otherwise the pass would take this for the second half of a move by copy and delete.
            self.0.library.catalog().write(Ending::Commit, |writer| {
                selected.iter().flat_map(|each| &each.assets).try_for_each(|asset| writer.disown_copies(asset.guid))
            })?;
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
        }
        let mut roots = self.db.roots(reader)?.found;
        roots.retain(|root| leaving.contains(&root.path));
        roots.dedup_by_key(|root| root.id);
        uses.extend(roots.into_iter().map(|root| Use { file: CONFIG_FILE.to_owned(), line: None, asset: root.path }));
        Ok(uses)
    }

    fn remove(&self, selected: &Selected, edited: &mut Edited) -> Result<()> {
        let is_real_folder = selected.is_folder && !self.on_disk(&selected.path).is_symlink();
        let inside = is_real_folder.then(|| self.contents(&selected.path)).transpose()?.unwrap_or_default();
        let Contents { folders, mut files, others } = inside;
        let mut gone = HashSet::new();
        let mut remove = |path: AssetPath| {
            gone.insert(path.to_string());
            let path = self.on_disk(path);
            if self.is_dry_run { Ok(()) } else { write::remove(&path).map_err(Error::io("remove", &path)) }
        };
        // A link goes by itself: what it leads to may be another project's.
        let mut paths: Vec<_> = match selected.is_folder && !is_real_folder {
            true => vec![selected.path.as_str()],
            false => selected
                .assets
                .iter()
                .map(|asset| self.link_to(selected, &asset.path).unwrap_or(asset.path.as_str()))
                .collect(),
        };
        paths.dedup();
        for path in &Vec::from_iter(paths.into_iter().map(AssetPath::trusted)) {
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
        } else if is_real_folder {
            for sidecar in self.sidecars_beside(&selected.path).into_iter().filter(|_| !self.is_dry_run) {
                let path = self.on_disk(sidecar.path_for(&selected.path));
                write::remove(&path).map_err(Error::io("remove", &path))?;
            }
            edited.steps.push(Step::new(StepKind::Removed, &selected.path));
        }
        Ok(())
    }
}

/// Refuses while a file that stays may hold references that could not be read.
fn require_all_uses_known(db: &AssetDb, reader: &Reader, selected: &[Selected]) -> Result<()> {
    let going: HashSet<_> = selected.iter().map(|each| each.path.as_str()).collect();
    for spot in db.blind_spots(reader)? {
        let stays = !ancestors(spot.user.as_str()).any(|path| going.contains(path));
        let mut assets = selected.iter().flat_map(|each| &each.assets);
        if stays && assets.any(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type)) {
            let problem = spot.problem;
            return refused(format!(
                "not every use can be known, so nothing is removed\n{problem}\nFix that first, or pass --force."
            ));
        }
    }
    Ok(())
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
