//! `fix`: settles what a sync only reports, because it takes a person's say-so.
//!
//! Each kind of trouble plans [`Repair`]s from the catalog, the registry and git. They are then made
//! one by one, and each is whole by itself.

mod damaged;
mod duplicates;
mod history;
mod missing;

use std::collections::HashSet;

use super::draft::Draft;
use super::{Edited, Editing, Step, StepKind};
use crate::catalog::{Reader, Wait, guid_key};
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, AssetRef, Error, Guid, Problem, ProblemCode, Result, Severity};
use crate::project::AssetDb;
use crate::project::pass::{Mode, Request};
use crate::reconcile;
use crate::tree::write;

/// The folder in the library that keeps the bytes of the damaged sidecars that were replaced.
const REPLACED: &str = "Replaced";

/// What [`AssetDb::fix`] may do.
#[derive(Clone, Debug, Default)]
pub struct FixOptions {
    dry_run: bool,
    orphans: bool,
    keep: Vec<String>,
}

impl FixOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the repairs without making them.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Also deletes the sidecars that have no file.
    pub fn orphans(self, orphans: bool) -> Self {
        Self { orphans, ..self }
    }

    /// Names a file, or a folder of files, that keeps its GUID where others claim it too.
    pub fn keep(mut self, path: &str) -> Self {
        self.keep.push(path.to_owned());
        self
    }
}

enum Repair {
    /// With what is done and why.
    Write(Draft, String),
    /// As `Write`, over a damaged sidecar.
    Replace(Draft, String),
    /// Moves an orphan sidecar to its file.
    Reunite {
        from: AssetPath,
        to: AssetPath,
    },
    RemoveOrphan(AssetPath),
    /// A sidecar that the closing pass writes, as any sync would.
    Save(AssetPath),
}

/// The planning of one `fix`.
struct Fixer<'a> {
    editing: &'a Editing<'a>,
    reader: &'a Reader<'a>,
    /// The assets whose GUID is not simply in their own sidecar, by path.
    unsettled: Vec<Record>,
    keep: HashSet<AssetPath>,
    /// The GUIDs that repairs have given out.
    given: HashSet<Guid>,
    repairs: Vec<Repair>,
    undecided: Vec<Problem>,
}

impl AssetDb {
    /// Repairs duplicate GUIDs, and damaged or missing sidecars.
    ///
    /// Of the files that claim one GUID, it stays with the one that [`FixOptions::keep`] names, else
    /// the one that the registry lists, else the one that git saw have it first. What cannot be
    /// decided is left alone, as one of the result's problems.
    ///
    /// # Errors
    /// [`Error::NotFound`] for a `keep` that names nothing; [`Error::Refused`] in a Unity or Godot
    /// project.
    pub fn fix(&self, options: &FixOptions) -> Result<Edited> {
        let editing = self.begin_edit(options.dry_run, None)?;
        let (repairs, problems) = self.read(|reader| Fixer::new(&editing, reader, options)?.plan(options.orphans))?;
        let mut edited = Edited { problems, ..Edited::default() };
        for repair in &repairs {
            match editing.make(repair) {
                Ok(step) => edited.steps.push(step),
                Err(problem) => edited.problems.push(problem),
            }
        }
        if !options.dry_run && !repairs.is_empty() {
            edited.problems.extend(self.pass(&editing.lock, &Request::new(Mode::Sync))?.report.problems);
            editing.own_up_to_unsaved(&mut edited)?;
        }
        edited.problems.sort_unstable();
        Ok(edited)
    }
}

impl Editing<'_> {
    fn make(&self, repair: &Repair) -> Result<Step, Problem> {
        let attempt = |path: &AssetPath, change: &dyn Fn() -> std::io::Result<()>| {
            (if self.is_dry_run { Ok(()) } else { change() }).map_err(|error| {
                Problem::new(
                    ProblemCode::Unreadable,
                    path,
                    format!("it is not repaired: {error}\nMend that, then run `assetdb fix` again."),
                )
            })
        };
        match repair {
            Repair::Write(draft, why) => {
                self.save(draft).map(|()| Step::new(StepKind::Written, &draft.path).detailed(why))
            }
            Repair::Replace(draft, why) => {
                let aside = self.db.library().join(REPLACED).join(&draft.path);
                attempt(&draft.path, &|| {
                    aside.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                    write::replace(&aside, draft.old.as_deref().unwrap_or_default())
                })?;
                let shown = aside.strip_prefix(self.db.root()).unwrap_or(&aside).display();
                self.save(draft).map(|()| {
                    Step::new(StepKind::Written, &draft.path).detailed(format!("{why}; the damaged file is {shown}"))
                })
            }
            Repair::Reunite { from, to } => attempt(from, &|| write::rename(&self.on_disk(from), &self.on_disk(to)))
                .map(|()| Step::new(StepKind::Moved, to).detailed(from)),
            Repair::RemoveOrphan(path) => attempt(path, &|| write::remove(&self.on_disk(path)))
                .map(|()| Step::new(StepKind::Removed, path).detailed("it has no file")),
            Repair::Save(path) => Ok(Step::new(StepKind::Written, path)),
        }
    }

    /// Takes back the steps that the closing pass did not take, as when git is at work.
    fn own_up_to_unsaved(&self, edited: &mut Edited) -> Result<()> {
        self.db.read(|reader| {
            let mut unsaved = HashSet::new();
            for path in reader.unsettled(Identity::Unsaved)? {
                if let Some(asset) =
                    reader.record_at(path.as_str())?.filter(|asset| asset.identity == Identity::Unsaved)
                {
                    unsaved.insert(self.sidecar_path(&asset));
                    let problems = reader.problems_of(path.as_str())?.into_iter().take(1);
                    edited.problems.extend(problems.map(|problem| Problem { severity: Severity::Error, ..problem }));
                }
            }
            edited.steps.retain(|step| !unsaved.contains(&step.path));
            Ok(())
        })
    }

    fn sidecar_path(&self, asset: &Record) -> AssetPath {
        asset.sidecar.as_ref().map_or(self.setup.config.sidecar_format, |text| text.format).path_for(&asset.path)
    }
}

impl<'a> Fixer<'a> {
    fn new(editing: &'a Editing, reader: &'a Reader, options: &FixOptions) -> Result<Self> {
        let named: Vec<AssetRef> = options.keep.iter().map(Into::into).collect();
        let kept = super::select::select(reader, &named)?.into_iter().flat_map(|selected| selected.assets);
        let mut paths = reader.unsettled(Identity::Unsaved)?;
        paths.sort_unstable();
        let records = paths.iter().filter_map(|path| reader.record_at(path.as_str()).transpose());
        Ok(Self {
            editing,
            reader,
            unsettled: records.collect::<Result<_, Error>>()?,
            keep: kept.map(|asset| asset.path).collect(),
            given: HashSet::new(),
            repairs: Vec::new(),
            undecided: Vec::new(),
        })
    }

    fn plan(mut self, removes_orphans: bool) -> Result<(Vec<Repair>, Vec<Problem>)> {
        self.mend_damaged()?;
        self.part_duplicates()?;
        self.restore_missing(removes_orphans)?;
        Ok((self.repairs, self.undecided))
    }

    fn leave(&mut self, code: ProblemCode, path: &AssetPath, message: String) {
        self.undecided.push(Problem { severity: Severity::Error, ..Problem::new(code, path, message) });
    }

    /// Whether no asset has `guid`, and no repair has given it to one.
    fn is_free(&self, guid: Guid) -> Result<bool> {
        Ok(!self.given.contains(&guid) && self.reader.id_with(guid)?.is_none())
    }

    /// Whether anything in the project refers to `guid`.
    fn is_named(&self, guid: Guid) -> Result<bool> {
        match self.reader.id_with(guid)? {
            Some(id) => self.reader.is_named(id),
            None => Ok(!self.reader.waiting(guid_key(guid), Wait::Link)?.is_empty()),
        }
    }

    /// A new GUID, minted as a sync mints, so that teammates who run `fix` agree.
    fn mint(&mut self, asset: &Record) -> Result<Guid> {
        let config = &self.editing.setup.config;
        for guid in reconcile::candidates(config.mint, config.namespace, &asset.path, asset.content) {
            let was_elsewhere = self.reader.tombstone(guid)?.is_some_and(|(old, _)| old.path != asset.path);
            if !was_elsewhere && self.is_free(guid)? && self.reader.orphan_with(guid)?.is_none() {
                self.given.insert(guid);
                return Ok(guid);
            }
        }
        Ok(Guid::random())
    }
}
