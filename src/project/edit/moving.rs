//! `mv`: new paths for files and folders, with their GUIDs kept and the paths to them mended.

use std::collections::{BTreeMap, BTreeSet};

use super::destination::Originals;
use super::draft::sidecar_trouble;
use super::journal::{Journal, Rename};
use super::relink::Relocation;
use super::select::{Selected, select};
use super::{EditOptions, Edited, Editing, Step, StepKind, refused};
use crate::catalog::{Reader, Wait, path_key};
use crate::config::Pattern;
use crate::model::graph::Direction;
use crate::model::listing::is_within;
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, AssetRef, Guid, Problem, ProblemCode, Result, Severity, join};
use crate::project::AssetDb;
use crate::project::blind_spots::Scope;
use crate::project::roots::Root;
use crate::project::setup::CONFIG_FILE;

impl AssetDb {
    /// Moves or renames one asset or folder. See [`mv_with`](Self::mv_with).
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # std::fs::create_dir(folder.path().join("Assets"))?;
    /// let db = assetdb::AssetDb::open(folder.path())?;
    /// let rock = db.create("Assets/rock.material", b"roughness: 0.9\n")?;
    /// db.mv(&rock, "Assets/Nature/")?;
    /// assert_eq!(db.path_of(rock.guid)?, "Assets/Nature/rock.material");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`mv_with`](Self::mv_with).
    pub fn mv<'a>(&self, from: impl Into<AssetRef<'a>>, to: &str) -> Result<Edited> {
        self.mv_with(&[from.into()], to, &EditOptions::new())
    }

    /// Moves assets and folders with their sidecars, so that every GUID stays.
    ///
    /// They go into `to` if that is a folder, ends in a slash, or has to take several. Missing
    /// folders are made. Paths written in or to them are rewritten, and no other byte; those that
    /// cannot be are the result's problems.
    ///
    /// # Errors
    /// [`Error::Refused`](crate::Error::Refused) if a destination is taken or would not be
    /// catalogued, or in a Unity or Godot project. After an I/O error the move is undone.
    pub fn mv_with(&self, from: &[AssetRef], to: &str, options: &EditOptions) -> Result<Edited> {
        let editing = self.begin_edit(options.dry_run, None)?;
        let (moved, journal, problems) = editing.plan(|reader| editing.plan_move(reader, from, to))?;
        let renames = journal.renames.iter().map(|each| Step::new(StepKind::Moved, &each.to).detailed(&each.from));
        let repairs = journal.patches.iter().map(|patch| Step::new(StepKind::Repaired, &patch.path));
        let edited = Edited { steps: renames.chain(repairs).collect(), problems, ..Edited::default() };
        if !options.dry_run {
            if let Some(asset) =
                moved.iter().find(|each| matches!(each.identity, Identity::Unsaved | Identity::Withheld))
            {
                let path = &asset.path;
                return refused(format!(
                    "the GUID of {path} is not in a sidecar yet, so it could be lost; run `assetdb fix` first"
                ));
            }
            self.carry_out(&editing.lock, &journal)?;
        }
        editing.finish(edited, moved.iter().map(|asset| asset.guid))
    }
}

impl Editing<'_> {
    fn plan_move(&self, reader: &Reader, from: &[AssetRef], to: &str) -> Result<(Vec<Record>, Journal, Vec<Problem>)> {
        let sources = select(reader, from)?;
        self.require_movable(&sources)?;
        let destinations = self.destinations(reader, &sources, to, Originals::Leave)?;
        sources.iter().zip(&destinations).try_for_each(|(source, to)| self.require_intact_at(reader, source, to))?;
        let pairs = || sources.iter().map(|source| &source.path).zip(&destinations);
        let relocation = Relocation::new(self, reader, pairs(), Originals::Leave);

        let mut problems = self.globs_left_behind(&sources, &relocation);
        problems.extend(self.roots_lost(reader, &sources, &relocation)?);
        problems.extend(self.hidden_users(reader, &sources, &relocation)?);
        let mut patches = Vec::new();
        for id in self.holders(reader, &sources, &relocation)? {
            if let Some(holder) = reader.record(id)? {
                patches.extend(relocation.repair(&holder, &mut problems)?);
            }
        }
        patches.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let rename = |(from, to): (&AssetPath, &AssetPath)| {
            let sidecars =
                self.sidecars_beside(from).into_iter().map(|format| (format.path_for(from), format.path_for(to)));
            Rename { from: from.clone(), to: to.clone(), sidecars: sidecars.collect() }
        };
        let journal =
            Journal { folders: self.missing_folders(&destinations), renames: pairs().map(rename).collect(), patches };
        Ok((sources.into_iter().flat_map(|source| source.assets).collect(), journal, problems))
    }

    /// Refuses a move after which an asset would not be found again with its GUID.
    fn require_intact_at(&self, reader: &Reader, source: &Selected, to: &AssetPath) -> Result<()> {
        for asset in &source.assets {
            if let Some(problem) = sidecar_trouble(reader, asset)? {
                return refused(format!("{problem}\nNothing is moved until then, since the GUID might not follow."));
            }
            let is_relative = |link: &&str| self.on_disk(link).read_link().is_ok_and(|target| target.is_relative());
            if let Some(link) = self.link_to(source, &asset.path).filter(is_relative)
                && source.path.folder() != to.folder()
            {
                return refused(format!(
                    "{link} is a relative link, which may lead nowhere from another folder; move it by hand"
                ));
            }
        }
        Ok(())
    }

    /// The assets whose written paths might lead elsewhere afterwards: those that move, those that
    /// use them, and those that look for a file at an old or a new path.
    fn holders(&self, reader: &Reader, sources: &[Selected], relocation: &Relocation) -> Result<BTreeSet<i64>> {
        let mut holders = BTreeSet::new();
        for source in sources {
            for asset in &source.assets {
                holders.insert(asset.id);
                holders.extend(reader.neighbours(asset.id, Direction::Users)?);
            }
            let inside = source.is_folder.then(|| self.contents(&source.path)).transpose()?.unwrap_or_default();
            for old in inside.files.iter().chain(&inside.folders).chain([&source.path]) {
                for path in [old, &relocation.new_path(old.as_str())] {
                    holders.extend(reader.waiting(path_key(path.as_str()), Wait::Link)?);
                }
            }
        }
        Ok(holders)
    }

    /// A warning for each file that may hold a path which this move breaks, but could not be read.
    fn hidden_users(&self, reader: &Reader, sources: &[Selected], relocation: &Relocation) -> Result<Vec<Problem>> {
        let mut warnings = Vec::new();
        for spot in self.db.blind_spots(reader)? {
            let path = relocation.new_path(spot.user.as_str());
            let mut moved = sources.iter().flat_map(|source| &source.assets);
            let may_break = path.folder() != spot.user.folder()
                || moved.any(|asset| spot.may_hide_use_of(&asset.path, asset.asset_type));
            if may_break && spot.scope != Scope::AnyGuid {
                let message = format!("any path in it that this move breaks is not repaired: {}", spot.problem.message);
                warnings
                    .push(Problem { severity: Severity::Warning, ..Problem::new(spot.problem.code, path, message) });
            }
        }
        Ok(warnings)
    }

    /// A warning for each glob or folder in `roots` that a moved file no longer matches.
    fn roots_lost(&self, reader: &Reader, sources: &[Selected], relocation: &Relocation) -> Result<Vec<Problem>> {
        let config = &self.setup.config;
        let globs: Vec<_> =
            config.roots.iter().filter_map(|entry| Pattern::new(entry, &config.source_directories).ok()).collect();
        let mut warnings = BTreeMap::new();
        for Root { path, entry, .. } in self.db.roots(reader)?.found {
            let Some(entry) = entry else { continue };
            let new = relocation.new_path(path.as_str());
            let is_still_root =
                new == path || entry.parse::<Guid>().is_ok() || globs.iter().any(|glob| glob.matches(new.as_str()));
            if !is_still_root && path_that_leaves(&entry, sources).is_none() {
                let message = format!("`{entry}` does not match {new}, which is no longer a root\nAdd it to `roots`.");
                warnings.entry(entry).or_insert(Problem::new(ProblemCode::MissingReference, CONFIG_FILE, message));
            }
        }
        Ok(warnings.into_values().collect())
    }

    /// The entries of `roots` and the rules in `Assets.toml` that spell out a path that goes away.
    fn globs_left_behind(&self, sources: &[Selected], relocation: &Relocation) -> Vec<Problem> {
        let config = &self.setup.config;
        let written = config.roots.iter().chain(config.rules.iter().map(|rule| &rule.glob));
        written
            .filter_map(|glob| path_that_leaves(glob, sources))
            .map(|path| {
                let message =
                    format!("`{path}` no longer matches anything\nChange it to {}.", relocation.new_path(&path));
                Problem::new(ProblemCode::MissingReference, CONFIG_FILE, message)
            })
            .collect()
    }
}

/// `glob` as a path, if it starts with that of one of `sources`.
fn path_that_leaves(glob: &str, sources: &[Selected]) -> Option<String> {
    join("", glob).filter(|path| sources.iter().any(|source| is_within(path, source.path.as_str())))
}
