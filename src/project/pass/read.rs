//! Step two: reads each changed file and its sidecar, in parallel.

use std::io;

use rayon::prelude::*;

use super::Pass;
use super::scan::Scanned;
use crate::model::listing::EntryKind;
use crate::model::record::{Orphan, Record, SidecarText};
use crate::model::{AssetPath, Fault, Problem, ProblemCode, ProjectKind, Result, Sidecar, SidecarFormat, text};
use crate::project::setup::parse_sidecar;
use crate::reconcile::{Claim, Seen, Unit};
use crate::sidecar;
use crate::tree::is_absent;

/// Unity's sidecars for large sprite atlases and rigs run to megabytes.
pub(crate) const MAX_SIDECAR: u64 = 64 << 20;
const BATCH: usize = 8192;

/// Why a live file's sidecar is not in effect.
#[derive(Clone, Debug)]
pub(super) enum Trouble {
    Damaged(SidecarFormat, Fault),
    Unreadable(SidecarFormat, String),
    LfsPointer(SidecarFormat),
    Unwritable(SidecarFormat, String),
}

/// A path that has no asset to catalogue, or whose asset must stay as it is.
pub(super) struct Vacancy {
    pub path: AssetPath,
    pub orphan: Option<Orphan>,
    pub problem: Option<Problem>,
}

#[derive(Default)]
pub(super) struct Read {
    /// By path.
    pub seen: Vec<Seen>,
    /// One for each of `seen`.
    pub scanned: Vec<Scanned>,
    pub gone: Vec<Record>,
    pub vacancies: Vec<Vacancy>,
    /// The files whose stamps must not be stored as they were listed.
    pub distrusted: Vec<AssetPath>,
}

enum Outcome {
    Live(Seen, Scanned),
    Vacant(Vacancy, Option<Box<Record>>),
    /// It could not be read, or changed under us: it stays as it is until the next pass.
    Skipped(Vacancy),
}

impl Pass<'_> {
    pub(super) fn read(&self, units: Vec<Unit>) -> Result<Read> {
        let mut read =
            Read { seen: Vec::with_capacity(units.len()), scanned: Vec::with_capacity(units.len()), ..Read::default() };
        let mut units = units.into_iter().peekable();
        while units.peek().is_some() {
            let batch = self.catalog.read(|reader| {
                let known = |unit: &Unit| if self.is_empty { Ok(None) } else { reader.record_at(unit.path.as_str()) };
                units
                    .by_ref()
                    .take(BATCH)
                    .map(|unit| Ok((known(&unit)?.map(Box::new), unit)))
                    .collect::<Result<Vec<_>>>()
            })?;
            let examine = |(known, unit)| self.check_cancelled().map(|()| self.examine(unit, known));
            for outcome in batch.into_par_iter().with_max_len(64).map(examine).collect::<Vec<_>>() {
                match outcome? {
                    Outcome::Live(seen, scanned) => {
                        if let Some(Trouble::Unreadable(format, _)) = scanned.trouble.as_deref() {
                            read.distrusted.push(format.path_for(&seen.path));
                        }
                        read.seen.push(seen);
                        read.scanned.push(scanned);
                    }
                    Outcome::Vacant(vacancy, known) => {
                        read.gone.extend(known.map(|known| *known));
                        read.vacancies.push(vacancy);
                    }
                    Outcome::Skipped(vacancy) => {
                        read.distrusted.push(vacancy.path.clone());
                        read.vacancies.push(vacancy);
                    }
                }
            }
        }
        Ok(read)
    }

    fn examine(&self, unit: Unit, known: Option<Box<Record>>) -> Outcome {
        let skipped = |path: AssetPath, error: io::Error| {
            let message = format!(
                "it cannot be read: {error}\nThe catalog keeps what it knew. Check its permissions, or close the program that holds it."
            );
            let problem = (!is_absent(&error)).then(|| Problem::new(ProblemCode::Unreadable, &path, message));
            Outcome::Skipped(Vacancy { path, orphan: None, problem })
        };
        let sidecar = match self.read_sidecar(&unit) {
            Ok(sidecar) => sidecar,
            Err(error) => return skipped(unit.path, error),
        };
        match self.is_asset(&unit, sidecar.is_some()) {
            Ok(true) => {}
            Ok(false) => return Outcome::Vacant(self.vacancy(unit, sidecar), known),
            Err(error) => return skipped(unit.path, error),
        }

        let (good, trouble) = sidecar.map_or((None, None), |found| {
            found.map_or_else(|trouble| (None, Some(trouble)), |good| (Some(good), None))
        });
        let (text, parsed) = good.unzip();
        let written = parsed.as_ref().and_then(|sidecar| sidecar.guid);
        let profile = match parsed {
            Some(parsed) => self.setup.profile_with(&unit.path, parsed, text.as_ref().map(|text| text.format)),
            None => self.setup.profile(&unit.path, known.as_ref().and_then(|known| known.sidecar.as_ref())),
        };
        let trusted = known.as_ref().filter(|_| !unit.content_changed).map(|known| known.content);
        let scanned = match unit.entry {
            Some(EntryKind::Folder) => Ok(Scanned::folder()),
            _ => self.scan(&unit.path, &profile, known.as_deref(), trusted),
        };
        let mut scanned = match scanned {
            Ok(scanned) => scanned,
            Err(error) => return skipped(unit.path, error),
        };
        let claim = match (&trouble, written.or(scanned.own_id)) {
            (Some(Trouble::Damaged(_, fault)), _) => Claim::Damaged(fault.guid),
            (Some(_), _) => Claim::Damaged(None),
            (None, guid) => guid.map_or(Claim::Nothing, Claim::Guid),
        };
        scanned.trouble = trouble.map(Box::new);
        let seen = Seen {
            path: unit.path,
            content: scanned.content,
            is_lfs_pointer: scanned.is_lfs_pointer,
            claim,
            sidecar: text,
            known,
        };
        Outcome::Live(seen, scanned)
    }

    fn is_asset(&self, unit: &Unit, has_sidecar: bool) -> io::Result<bool> {
        let path = &unit.path;
        Ok(match (self.db.kind(), unit.entry) {
            (_, None | Some(EntryKind::Temporary)) => false,
            (ProjectKind::Unity, Some(entry)) => {
                has_sidecar
                    || path.is_under("Assets")
                    || entry == EntryKind::File && (path.is_under("ProjectSettings") || path.folder() == "Packages")
            }
            (_, Some(EntryKind::Folder)) => false,
            (ProjectKind::Native, _) if path.as_str().ends_with(SidecarFormat::Json.suffix()) => {
                match self.files.read(path.as_str(), MAX_SIDECAR) {
                    Err(error) if error.kind() == io::ErrorKind::FileTooLarge => true,
                    bytes => sidecar::sniff_meta(&bytes?).is_none(),
                }
            }
            _ => true,
        })
    }

    /// The first sidecar that the unit has. `Err` if one that was listed has vanished since.
    fn read_sidecar(&self, unit: &Unit) -> io::Result<Option<Result<(SidecarText, Sidecar), Trouble>>> {
        let present = self.setup.layout.sidecars().iter().zip(unit.sidecars).filter(|(_, is_present)| *is_present);
        for (&listed, _) in present {
            let is_any_meta = listed == SidecarFormat::Json;
            let bytes = match self.files.read(listed.path_for(&unit.path).as_str(), MAX_SIDECAR) {
                Ok(bytes) => bytes,
                Err(error) if is_absent(&error) => return Err(error),
                Err(error) if is_any_meta && error.kind() == io::ErrorKind::FileTooLarge => continue,
                Err(error) => return Ok(Some(Err(Trouble::Unreadable(listed, error.to_string())))),
            };
            if text::is_lfs_pointer(&bytes) {
                return Ok(Some(Err(Trouble::LfsPointer(listed))));
            }
            let Some(format) = (if is_any_meta { sidecar::sniff_meta(&bytes) } else { Some(listed) }) else { continue };
            let text = SidecarText { format, bytes };
            return Ok(Some(
                parse_sidecar(&text).map(|parsed| (text, parsed)).map_err(|fault| Trouble::Damaged(format, fault)),
            ));
        }
        Ok(None)
    }

    fn vacancy(&self, unit: Unit, sidecar: Option<Result<(SidecarText, Sidecar), Trouble>>) -> Vacancy {
        let path = unit.path;
        let (format, guid) = match sidecar {
            None => return Vacancy { path, orphan: None, problem: None },
            Some(Ok((text, parsed))) => (text.format, parsed.guid),
            Some(Err(
                Trouble::Damaged(format, _)
                | Trouble::Unreadable(format, _)
                | Trouble::LfsPointer(format)
                | Trouble::Unwritable(format, _),
            )) => (format, None),
        };
        // The folders of a Unity asset pack bring their own `.meta` files.
        if unit.entry == Some(EntryKind::Folder) && format != SidecarFormat::Yaml {
            return Vacancy { path, orphan: None, problem: None };
        }
        let remedy = match self.db.kind() {
            ProjectKind::Native => {
                "It is kept, so the file gets its GUID back if it returns. `assetdb fix --orphans` removes it."
            }
            _ => "Restore what it belongs to, or delete it.",
        };
        let problem = Problem::new(
            ProblemCode::OrphanSidecar,
            format.path_for(&path),
            format!("{} does not exist\n{remedy}", path.file_name()),
        );
        Vacancy { orphan: guid.map(|guid| Orphan { path: path.clone(), guid, format }), problem: Some(problem), path }
    }
}
