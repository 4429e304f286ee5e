//! Step two: reads each changed file and its sidecar, in parallel.

use std::io;

use rayon::prelude::*;

use super::context::Pass;
use super::scan::{Scanned, scan};
use crate::documents::{self, code::MAX_SOURCE};
use crate::engines::{ListedEntry, parse_sidecar};
use crate::model::listing::EntryKind;
use crate::model::record::{Orphan, Record, SidecarText};
use crate::model::{AssetPath, AssetType, ParseError, Problem, ProblemCode, Result, Sidecar, SidecarFormat, text};
use crate::reconcile::{ChangedPath, Claim, LiveFile};
use crate::sidecar;
use crate::tree::is_absent;
use crate::workspace::AssetConfig;

const BATCH: usize = 8192;

#[derive(Default)]
pub(super) struct ReadFiles {
    /// The assets that changed, by path.
    pub live: Vec<LiveFile>,
    /// One for each of `live`. The planner has no use for these.
    pub details: Vec<FileDetails>,
    /// The records of files that are no longer assets.
    pub gone: Vec<Record>,
    /// By path.
    pub non_assets: Vec<NonAsset>,
    /// The files whose stamps must not be stored as they were listed.
    pub distrusted: Vec<AssetPath>,
    /// The leftover sidecars that the pass has removed.
    pub withdrawn: Vec<Orphan>,
}

pub(super) struct FileDetails {
    pub scanned: Scanned,
    pub sidecar_error: Option<Box<SidecarError>>,
}

/// Why a file's sidecar is not in effect.
#[derive(Clone, Debug)]
pub(super) struct SidecarError {
    pub format: SidecarFormat,
    pub cause: SidecarCause,
}

#[derive(Clone, Debug)]
pub(super) enum SidecarCause {
    Damaged(ParseError),
    Unreadable(String),
    LfsPointer,
    Unwritable(String),
}

/// A path that has no asset to catalogue, or whose asset must stay as it is.
pub(super) struct NonAsset {
    pub path: AssetPath,
    pub orphan: Option<Orphan>,
    pub problem: Option<Problem>,
}

impl NonAsset {
    /// With nothing to report.
    pub fn at(path: AssetPath) -> Self {
        Self { path, orphan: None, problem: None }
    }
}

enum SidecarRead {
    Absent,
    Parsed(SidecarText, Box<Sidecar>),
    Failed(SidecarError),
}

enum FileRead {
    Asset(LiveFile, FileDetails),
    /// With the record that the path had.
    NotAsset(NonAsset, Option<Box<Record>>),
    /// It could not be read, or changed under us: it stays as it is until the next pass.
    Skipped(NonAsset),
}

pub(super) fn read(pass: &Pass, paths: Vec<ChangedPath>) -> Result<ReadFiles> {
    let mut read = ReadFiles::default();
    read.live.reserve_exact(paths.len());
    read.details.reserve_exact(paths.len());
    let mut paths = paths.into_iter();
    while paths.len() > 0 {
        let batch = with_records(pass, paths.by_ref().take(BATCH))?;
        let read_one = |(changed, known)| pass.check_cancelled().map(|()| read_file(pass, changed, known));
        let files: Vec<_> = batch.into_par_iter().with_max_len(64).map(read_one).collect();
        for file in files {
            read.add(file?);
        }
    }
    Ok(read)
}

impl ReadFiles {
    fn add(&mut self, file: FileRead) {
        match file {
            FileRead::Asset(file, details) => {
                if let Some(SidecarError { format, cause: SidecarCause::Unreadable(_) }) =
                    details.sidecar_error.as_deref()
                {
                    self.distrusted.push(format.path_for(&file.path));
                }
                self.live.push(file);
                self.details.push(details);
            }
            FileRead::NotAsset(non_asset, known) => {
                self.gone.extend(known.map(|known| *known));
                self.non_assets.push(non_asset);
            }
            FileRead::Skipped(non_asset) => {
                self.distrusted.push(non_asset.path.clone());
                self.non_assets.push(non_asset);
            }
        }
    }
}

/// Each path with what the catalog has there.
fn with_records(
    pass: &Pass,
    paths: impl Iterator<Item = ChangedPath>,
) -> Result<Vec<(ChangedPath, Option<Box<Record>>)>> {
    pass.catalog.read(|reader| {
        let mut batch = Vec::new();
        for changed in paths {
            let known = if pass.is_empty { None } else { reader.record_at(changed.path.as_str())? };
            batch.push((changed, known.map(Box::new)));
        }
        Ok(batch)
    })
}

fn read_file(pass: &Pass, changed: ChangedPath, known: Option<Box<Record>>) -> FileRead {
    if pass.setup.layout.is_code(changed.path.as_str()) {
        return match is_readable_code(pass, &changed) {
            Ok(true) => read_asset(pass, changed, SidecarRead::Absent, known),
            Ok(false) => FileRead::NotAsset(NonAsset::at(changed.path), known),
            Err(error) => skipped(changed.path, &error),
        };
    }
    let sidecar = match read_sidecar(pass, &changed) {
        Ok(sidecar) => sidecar,
        Err(error) => return skipped(changed.path, &error),
    };
    match is_asset(pass, &changed, &sidecar) {
        Ok(true) => read_asset(pass, changed, sidecar, known),
        Ok(false) => FileRead::NotAsset(non_asset(pass, changed, sidecar), known),
        Err(error) => skipped(changed.path, &error),
    }
}

/// Of a code directory, only text that may hold references is catalogued.
fn is_readable_code(pass: &Pass, changed: &ChangedPath) -> io::Result<bool> {
    let path = &changed.path;
    if changed.entry != Some(EntryKind::File) || !documents::may_be_code(path.file_name(), &path.extension()) {
        return Ok(false);
    }
    match pass.files.read(path.as_str(), MAX_SOURCE) {
        Ok(bytes) => Ok(!text::is_binary(&bytes)),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            Ok(documents::asset_type(&path.extension()) == AssetType::Script)
        }
        Err(error) => Err(error),
    }
}

fn is_asset(pass: &Pass, changed: &ChangedPath, sidecar: &SidecarRead) -> io::Result<bool> {
    let is_folder = match changed.entry {
        None | Some(EntryKind::Temporary) => return Ok(false),
        Some(entry) => entry == EntryKind::Folder,
    };
    let entry = ListedEntry { path: &changed.path, is_folder, has_sidecar: !matches!(sidecar, SidecarRead::Absent) };
    pass.workspace.engine.is_asset(&entry, pass.files)
}

fn read_asset(pass: &Pass, changed: ChangedPath, sidecar: SidecarRead, known: Option<Box<Record>>) -> FileRead {
    let path = changed.path;
    // Without a usable sidecar, the last one that the catalog had goes on choosing the handler.
    let remembered = || AssetConfig::new(pass.setup, &path, known.as_ref().and_then(|known| known.sidecar.as_ref()));
    let (config, text, error) = match sidecar {
        SidecarRead::Parsed(text, parsed) => {
            (AssetConfig::with_parsed(pass.setup, &path, *parsed, Some(text.format)), Some(text), None)
        }
        SidecarRead::Failed(error) => (remembered(), None, Some(error)),
        SidecarRead::Absent => (remembered(), None, None),
    };

    let scanned = if changed.entry == Some(EntryKind::Folder) {
        Scanned::folder()
    } else {
        let trusted = if changed.content_changed { None } else { known.as_ref().map(|known| known.content) };
        match scan(pass, &path, &config, known.as_deref(), trusted) {
            Ok(scanned) => scanned,
            Err(error) => return skipped(path, &error),
        }
    };

    let in_sidecar = text.as_ref().and(config.sidecar.guid);
    let claim = match &error {
        Some(SidecarError { cause: SidecarCause::Damaged(damage), .. }) => Claim::Damaged(damage.guid),
        Some(_) => Claim::Damaged(None),
        None => in_sidecar.or(scanned.own_id).map_or(Claim::Nothing, Claim::Guid),
    };
    let file = LiveFile {
        is_code: pass.setup.layout.is_code(path.as_str()),
        path,
        content: scanned.content,
        is_lfs_pointer: scanned.is_lfs_pointer,
        claim,
        sidecar: text,
        known,
    };
    FileRead::Asset(file, FileDetails { scanned, sidecar_error: error.map(Box::new) })
}

/// The first sidecar that the path has. `Err` if one that was listed has vanished since.
fn read_sidecar(pass: &Pass, changed: &ChangedPath) -> io::Result<SidecarRead> {
    let failed = |format, cause| Ok(SidecarRead::Failed(SidecarError { format, cause }));
    let present = pass.setup.layout.sidecars().iter().zip(changed.sidecars).filter(|(_, is_present)| *is_present);
    for (&listed, _) in present {
        // Only its content says whose a `.meta` in a native project is, or whether it is a sidecar at all.
        let may_be_any_meta = listed == SidecarFormat::Json;
        let bytes = match pass.files.read(listed.path_for(&changed.path).as_str(), SidecarFormat::MAX_SIZE) {
            Ok(bytes) => bytes,
            Err(error) if is_absent(&error) => return Err(error),
            Err(error) if may_be_any_meta && error.kind() == io::ErrorKind::FileTooLarge => continue,
            Err(error) => return failed(listed, SidecarCause::Unreadable(error.to_string())),
        };
        if text::is_lfs_pointer(&bytes) {
            return failed(listed, SidecarCause::LfsPointer);
        }
        let format = if may_be_any_meta { sidecar::sniff_meta(&bytes) } else { Some(listed) };
        let Some(format) = format else { continue };
        let text = SidecarText { format, bytes };
        return match parse_sidecar(&text) {
            Ok(parsed) => Ok(SidecarRead::Parsed(text, Box::new(parsed))),
            Err(damage) => failed(format, SidecarCause::Damaged(damage)),
        };
    }
    Ok(SidecarRead::Absent)
}

/// A sidecar beside what is no asset is an orphan.
fn non_asset(pass: &Pass, changed: ChangedPath, sidecar: SidecarRead) -> NonAsset {
    let path = changed.path;
    let (format, guid) = match sidecar {
        SidecarRead::Absent => return NonAsset::at(path),
        SidecarRead::Parsed(text, parsed) => (text.format, parsed.guid),
        SidecarRead::Failed(error) => (error.format, None),
    };
    // The folders of a Unity asset pack bring their own `.meta` files.
    if changed.entry == Some(EntryKind::Folder) && format != SidecarFormat::Yaml {
        return NonAsset::at(path);
    }
    let message = format!("{} does not exist\n{}", path.file_name(), pass.workspace.engine.remedies().orphan_sidecar);
    let problem = Problem::new(ProblemCode::OrphanSidecar, format.path_for(&path), message);
    NonAsset { orphan: guid.map(|guid| Orphan { path: path.clone(), guid, format }), problem: Some(problem), path }
}

fn skipped(path: AssetPath, error: &io::Error) -> FileRead {
    if is_absent(error) {
        return FileRead::Skipped(NonAsset::at(path));
    }
    let message = format!(
        "it cannot be read: {error}\nThe catalog keeps what it knew. Check its permissions, or close the program that holds it."
    );
    FileRead::Skipped(NonAsset {
        problem: Some(Problem::new(ProblemCode::Unreadable, &path, message)),
        ..NonAsset::at(path)
    })
}
