//! The main job: a diff pass, then the imports that it made stale.

use std::collections::BTreeSet;
use std::time::Duration;

use super::cook::Wanted;
use super::keys::Oracle;
use super::pass::{Mode, Request};
use super::setup::parse_sidecar;
use super::{AssetDb, SyncOptions};
use crate::catalog::{self, Ending, Reader};
use crate::config::names::suggestion;
use crate::model::{AssetPath, AssetRef, Change, ChangeKind, Error, Guid, ProblemCode, Report, Result};
use crate::tree::git::Git;

/// How long a sync that has sidecars to write waits for a git command to finish.
const PATIENCE_WITH_GIT: Duration = Duration::from_secs(2);

impl AssetDb {
    /// Brings the catalog up to date for questions. It writes only in the library folder and cooks
    /// nothing; a new file's GUID waits in the catalog for the next sync to save it.
    ///
    /// The report's problems are only the files that could not be read: see
    /// [`problems`](Self::problems) for all.
    ///
    /// # Errors
    /// As [`sync`](Self::sync).
    pub fn refresh(&self) -> Result<Report> {
        let mut report = self.pass(&self.lock_tree()?, &Request::new(Mode::Question))?.report;
        self.read(|reader| {
            report.problems = reader.problems_with(ProblemCode::Unreadable)?;
            report.notes.extend(lacking_handlers(self.lacking_handler(reader)?.len()));
            Ok(())
        })?;
        Ok(report)
    }

    /// Finds what changed, writes the sidecars that are missing, and cooks what is stale.
    ///
    /// A bad file is no error: it is one of the report's problems, and the others go on.
    ///
    /// # Errors
    /// [`Error::Config`], a source directory cannot be read, or the catalog cannot be written.
    pub fn sync(&self) -> Result<Report> {
        self.sync_with(&SyncOptions::new())
    }

    /// As [`sync`](Self::sync), with options.
    ///
    /// # Errors
    /// Also [`Error::Invalid`] for an unknown variant or a malformed cache address, and
    /// [`Error::Cancelled`].
    pub fn sync_with(&self, options: &SyncOptions) -> Result<Report> {
        match self.sync_once(options) {
            // The pass may never touch a damaged page that a later step does.
            Err(error) if catalog::is_damage(&error) => {
                self.0.library.note(&error);
                self.sync_once(options)
            }
            outcome => outcome,
        }
    }

    fn sync_once(&self, options: &SyncOptions) -> Result<Report> {
        let mut report = self.prepare(options)?;
        let request = request(Mode::Sync, options);
        let passed = self.pass(&self.lock_tree()?, &request)?;
        report.absorb(passed.report);
        if passed.waits_for_git && Git::find(self.root()).is_some_and(|git| git.wait_until_unlocked(PATIENCE_WITH_GIT))
        {
            report.absorb(self.pass(&self.lock_tree()?, &Request { rehash: false, ..request })?.report);
        }
        if options.skips_imports {
            self.trim_store_if_grown()?;
        } else {
            self.cook(Wanted::All(None), options, &mut report)?;
        }
        self.with_problems(report)
    }

    /// What [`sync_with`](Self::sync_with) would do, in the report's `changes`. Nothing is written.
    ///
    /// # Errors
    /// As `sync_with`.
    pub fn status(&self, options: &SyncOptions) -> Result<Report> {
        self.reload_setup()?;
        if self.check_variants(&options.variants).is_err() {
            // A sidecar that the catalog has not seen yet may declare them.
            let scratch = self.in_memory()?;
            scratch.refresh()?;
            scratch.check_variants(&options.variants)?;
        }
        let mut report = self.pass(&self.lock_tree()?, &request(Mode::DryRun, options))?.report;
        if options.skips_imports {
            report.changes.retain(|change| change.kind != ChangeKind::Import);
            report.imported = 0;
        }
        Ok(report)
    }

    /// Cooks these assets again, even if nothing has changed, and asks no cache.
    ///
    /// # Errors
    /// [`Error::NotFound`], [`Error::Refused`] in a Unity or Godot project, or as
    /// [`sync_with`](Self::sync_with).
    pub fn reimport(&self, assets: &[AssetRef], options: &SyncOptions) -> Result<Report> {
        if self.kind() != crate::model::ProjectKind::Native {
            return Err(Error::Refused(format!(
                "nothing is cooked in a {} project; reimport in its editor",
                self.kind()
            )));
        }
        let mut report = self.prepare(options)?;
        report.absorb(self.refresh()?);
        let ids: BTreeSet<_> = self.read(|reader| assets.iter().map(|&asset| reader.resolve(asset)).collect())?;
        self.cook(Wanted::Afresh(&Vec::from_iter(ids)), options, &mut report)?;
        self.with_problems(report)
    }

    /// The GUID of the file at `path`, which is catalogued and given a sidecar now if it has none.
    ///
    /// # Errors
    /// [`Error::NotFound`] if there is no such file or it is ignored, and [`Error::Refused`] rather
    /// than a GUID that is not [stable](crate::Asset::guid_is_stable).
    pub fn ensure_guid(&self, path: &str) -> Result<Guid> {
        let path = AssetPath::new(path)?;
        let lock = self.lock_tree()?;
        if self.pass_over(&lock, [&path], Mode::Sync)?.waits_for_git
            && Git::find(self.root()).is_some_and(|git| git.wait_until_unlocked(PATIENCE_WITH_GIT))
        {
            self.pass_over(&lock, [&path], Mode::Sync)?;
        }
        let asset = self.asset(&path)?;
        if !asset.guid_is_stable {
            let problems = self.info(&asset)?.problems;
            let causes: String = problems.iter().map(|problem| format!("\n{problem}")).collect();
            return Err(Error::Refused(format!("{path} has no GUID of its own yet{causes}")));
        }
        // A copy takes over the GUID of an original that vanishes, unless its own has been handed out.
        if self.read(|reader| reader.record_at(asset.path.as_str()))?.is_some_and(|copy| copy.copied_from.is_some()) {
            self.0.library.catalog().write(Ending::Commit, |writer| writer.forget_original_of(asset.guid))?;
        }
        Ok(asset.guid)
    }

    /// The names of the variants that `Assets.toml` and the sidecars declare, sorted.
    ///
    /// # Errors
    /// [`Error::Config`], or the catalog cannot be read.
    pub fn variants(&self) -> Result<Vec<String>> {
        let mut names: BTreeSet<_> = self.setup()?.config.variants.keys().cloned().collect();
        self.read(|reader| {
            for id in reader.sidecars_holding("variants")? {
                let sidecar = reader.record(id)?.and_then(|record| parse_sidecar(&record.sidecar?).ok());
                names.extend(sidecar.into_iter().flat_map(|sidecar| sidecar.variants.into_keys()));
            }
            Ok(Vec::from_iter(names))
        })
    }

    /// Refuses a name that is no variant's.
    pub(crate) fn check_variants(&self, names: &[String]) -> Result<()> {
        let setup = self.setup()?;
        if names.iter().all(|name| setup.config.variants.contains_key(name)) {
            return Ok(());
        }
        let known = self.variants()?;
        let Some(unknown) = names.iter().find(|name| !known.contains(name)) else { return Ok(()) };
        let remedy = match known.is_empty() {
            true => format!("\nDeclare it in Assets.toml, as [variants.{unknown}]."),
            false => suggestion(unknown, &Vec::from_iter(known.iter().map(String::as_str))),
        };
        Err(Error::invalid(format!("there is no variant `{unknown}`{remedy}")))
    }

    /// Checks `options`. The report is of the pass that this may take.
    pub(super) fn prepare(&self, options: &SyncOptions) -> Result<Report> {
        options.validate()?;
        if options.variants.is_empty() || self.reload_setup().is_ok() && self.check_variants(&options.variants).is_ok()
        {
            return Ok(Report::default());
        }
        let report = self.pass(&self.lock_tree()?, &Request::new(Mode::Question))?.report;
        self.check_variants(&options.variants).map(|()| report)
    }

    fn with_problems(&self, mut report: Report) -> Result<Report> {
        report.problems.extend(self.problems()?);
        report.problems.sort_unstable();
        report.problems.dedup();
        Ok(report)
    }

    /// Adds to a dry run's report the imports that would follow, and the problems that would stand.
    pub(super) fn foresee(&self, reader: &Reader, variants: &[String], report: &mut Report) -> Result<()> {
        let (setup, files) = (self.setup()?, self.files());
        for variant in [""].into_iter().chain(variants.iter().map(String::as_str)) {
            for stale in reader.stale_imports(variant)? {
                let Some((asset, import)) = reader.record(stale.id)?.zip(reader.import(stale.id, variant)?) else {
                    continue;
                };
                let Some((_, recipe)) = setup.plan_import(&asset, variant) else { continue };
                let reason =
                    Oracle { setup: &setup, files: &*files, asset: &asset }.reason(reader, &import, &recipe)?;
                let detail = if variant.is_empty() { reason } else { format!("variant {variant}: {reason}") };
                report.changes.push(Change { path: asset.path, kind: ChangeKind::Import, detail: Some(detail) });
                report.imported += 1;
            }
        }
        report.problems = self.problems_in(reader)?;
        Ok(())
    }
}

pub(super) fn request(mode: Mode, options: &SyncOptions) -> Request {
    Request {
        rehash: options.rehash,
        variants: options.variants.clone(),
        cancel: options.cancel.clone(),
        ..Request::new(mode)
    }
}

fn lacking_handlers(count: usize) -> Option<String> {
    let note =
        format!("{count} of the assets need a handler that this program lacks, so its answers may be incomplete");
    (count > 0).then_some(note)
}
