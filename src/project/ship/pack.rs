//! Packing, from the diff pass to the report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::PackOptions;
use super::select::{Selection, select};
use crate::model::{AssetType, Error, Problem, Report, Result, Severity};
use crate::pack::{Base, PackWriter};
use crate::project::pass::Mode;
use crate::project::sync::request;
use crate::project::{AssetDb, SyncOptions};
use crate::runtime::PackId;
use crate::tree::os;

/// What [`AssetDb::pack`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackReport {
    /// The id that ties its two files together.
    pub id: PackId,
    /// For a patch, the pack that it applies to.
    pub base: Option<PackId>,
    /// The assets in it. A patch has only those that were added or changed.
    pub assets: u64,
    /// The assets that a patch takes away from its base.
    pub removed: u64,
    /// The length of `index.bin`.
    pub index_size: u64,
    /// The length of `data.pack`.
    pub data_size: u64,
    /// What each type of asset takes.
    pub by_type: BTreeMap<AssetType, PackSize>,
    /// What each folder's own files take.
    pub by_folder: BTreeMap<String, PackSize>,
    /// What was cooked first. Its problems are those that [`PackOptions::allow_missing`] let pass, and the
    /// packed files whose references could not all be read.
    pub cooking: Report,
}

/// The room that some assets take in a pack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackSize {
    /// How many they are.
    pub assets: u64,
    /// The length of their payloads, in every variant.
    pub payload_bytes: u64,
    /// What they add to `data.pack`: compressed, and with equal payloads counted for the first by path.
    pub stored_bytes: u64,
}

impl std::ops::AddAssign for PackSize {
    fn add_assign(&mut self, other: Self) {
        self.assets += other.assets;
        self.payload_bytes += other.payload_bytes;
        self.stored_bytes += other.stored_bytes;
    }
}

impl AssetDb {
    /// Finds what changed, cooks what will be shipped, and writes `index.bin` and `data.pack` in `dir`.
    ///
    /// The same cooked assets and options give the same bytes. Nothing is written in the source
    /// directories, and on any error `dir` keeps the pack that it had.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let game = folder.path();
    /// # std::fs::create_dir(game.join("Assets"))?;
    /// # std::fs::write(game.join("Assets/intro.txt"), "Once upon a time")?;
    /// use assetdb::{AssetDb, PackOptions, runtime::Vfs};
    ///
    /// AssetDb::open(game)?.pack(game.join("build"), &PackOptions::new().root("Assets/intro.txt"))?;
    /// assert_eq!(&*Vfs::open(game.join("build"))?.read("Assets/intro.txt", None)?, b"Once upon a time");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Refused`], naming each one, if an asset to be shipped has failed or refers to one
    /// that is missing; [`Error::NotFound`] for an unknown root; [`Error::Invalid`] for a bad option.
    pub fn pack(&self, dir: impl AsRef<Path>, options: &PackOptions) -> Result<PackReport> {
        self.pack_or_explain(dir.as_ref(), options)?.map_err(|refusal| {
            let causes: String = refusal.problems.iter().map(|problem| format!("\n{problem}")).collect();
            Error::Refused(format!("nothing was packed; repair or exclude these, or allow what is missing:{causes}"))
        })
    }

    /// As [`pack`](Self::pack), but a refusal is a report whose problems are its causes.
    pub(crate) fn pack_or_explain(&self, dir: &Path, options: &PackOptions) -> Result<Result<PackReport, Report>> {
        let (variants, alignment) = (options.checked_variants()?, options.checked_alignment()?);
        self.check_destination(dir, &options.bases)?;
        let base = Base::open(&options.bases)?;

        let (selection, mut cooking) = self.cook_selection(options, &variants)?;
        let severity = if options.allow_missing { Severity::Warning } else { Severity::Error };
        cooking.problems = selection.obstacles.into_iter().map(|problem| Problem { severity, ..problem }).collect();
        if cooking.has_errors() {
            return Ok(Err(cooking));
        }
        cooking.problems.extend(selection.warnings);

        if selection.unsaved > 0 {
            cooking.notes.push(format!(
                "no sidecar holds the GUID of {} of the packed assets, so another checkout may give them other ones\n\
                 Run `assetdb sync`, and commit the sidecars.",
                selection.unsaved
            ));
        }

        let shipped: FxHashSet<_> = selection.items.iter().map(|item| item.entry.guid).collect();
        let removed: Vec<_> = base.guids().filter(|guid| !shipped.contains(guid)).collect();
        let mut writer = PackWriter::create(dir, alignment)?;
        let written = self.write_payloads(&mut writer, selection.items, &variants, &base, options)?;

        let (mut by_type, mut by_folder) = (BTreeMap::new(), BTreeMap::new());
        for (entry, size) in &written {
            *by_type.entry(entry.asset_type).or_default() += *size;
            *by_folder.entry(entry.path.folder().to_owned()).or_default() += *size;
        }
        let header = writer.finish(written.into_iter().map(|(entry, _)| entry).collect(), &removed, base.id)?;
        Ok(Ok(PackReport {
            id: header.id,
            base: header.base,
            assets: header.assets.into(),
            removed: removed.len() as u64,
            index_size: header.index_size,
            data_size: header.data_size,
            by_type,
            by_folder,
            cooking,
        }))
    }

    /// Selects and cooks in turns, since a cook may reveal that its asset needs more.
    fn cook_selection(&self, options: &PackOptions, variants: &[String]) -> Result<(Selection, Report)> {
        let named = variants.iter().filter(|name| !name.is_empty()).cloned().collect();
        let mut sync = SyncOptions { variants: named, shard: None, ..options.sync.clone() };
        let mut report = self.prepare(&sync)?;
        report.absorb(self.pass(&self.lock_tree()?, &request(Mode::Question, &sync))?.report);

        let mut tried = FxHashSet::default();
        loop {
            let mut selection = self.read(|reader| select(self, reader, options, variants))?;
            selection.stale.retain(|&id| tried.insert(id));
            if selection.stale.is_empty() {
                return Ok((selection, report));
            }
            self.cook_step(&selection.stale, &mut sync, &mut report)?;
        }
    }

    fn check_destination(&self, dir: &Path, bases: &[PathBuf]) -> Result<()> {
        let (real, shown) = (os::resolved(dir), dir.display());
        if self.reload_setup()?.layout.roots.iter().any(|root| real.starts_with(os::resolved(&self.root().join(root))))
        {
            return Err(Error::Refused(format!(
                "{shown} is among the project's sources; put the pack in another folder"
            )));
        }
        if bases.iter().any(|base| os::resolved(base) == real) {
            return Err(Error::Refused(format!(
                "a patch in {shown} would replace its own base; choose another folder"
            )));
        }
        Ok(())
    }
}
