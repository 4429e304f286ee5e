//! `cp` and `create`: new assets, with random GUIDs, since two people's "New Material" must differ.
//!
//! A sidecar is written before its file, so no pass ever meets the file alone and mints for it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;

use super::destination::{Originals, Siblings};
use super::draft::sidecar_trouble;
use super::relink::{Patch, Relocation};
use super::select::select;
use super::{EditOptions, Edited, Editing, Step, StepKind, refused, spelling};
use crate::catalog::Reader;
use crate::import::MAX_WHOLE_FILE;
use crate::model::record::Record;
use crate::model::{Asset, AssetPath, AssetRef, Error, Fingerprint, Guid, Problem, ProblemCode, Result};
use crate::project::AssetDb;
use crate::project::pass::decode_scan;
use crate::project::setup::Choice;
use crate::sidecar;
use crate::tree::{IGNORE_FILE, write};

/// What a new file holds.
enum Source<'a> {
    Bytes(std::borrow::Cow<'a, [u8]>),
    File(AssetPath),
    /// The file, with its paths patched and the GUIDs of the originals replaced.
    Relinked(AssetPath, Option<Patch>),
}

/// New folders and files, in the order in which they are made.
#[derive(Default)]
struct Additions<'a> {
    folders: Vec<AssetPath>,
    files: Vec<(AssetPath, Source<'a>)>,
    /// From each original, and each of its parts, to its copy.
    guids: HashMap<Guid, Guid>,
}

impl AssetDb {
    /// Makes a new asset that holds `bytes`, with a random GUID. Missing folders are made.
    ///
    /// # Errors
    /// [`Error::Refused`] if the path is taken or would not be catalogued, or in a Unity or Godot
    /// project.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<Asset> {
        let path = AssetPath::new(path)?;
        let editing = self.begin_edit(false, Some(vec![path.to_string()]))?;
        self.read(|reader| editing.require_catalogued(reader, &path, false))?;
        editing.require_vacant(&path, None, &mut Siblings::default())?;

        let (guid, format) = (Guid::random(), editing.setup.config.sidecar_format);
        let text = match editing.setup.profile(&path, None).handler(&path.extension(), None) {
            Choice::Have(handler) => sidecar::create(format, guid, handler.name()),
            Choice::Lack(name) => sidecar::create(format, guid, &name),
        };
        let files =
            vec![(format.path_for(&path), Source::Bytes(text.into())), (path.clone(), Source::Bytes(bytes.into()))];
        editing.add(&Additions { folders: editing.missing_folders([&path]), files, ..Additions::default() })?;
        editing.finish(Edited { steps: vec![Step::new(StepKind::Written, &path)], ..Edited::default() }, [])?;
        self.asset(guid)
    }

    /// Copies one asset or folder. See [`cp_with`](Self::cp_with).
    ///
    /// # Errors
    /// As [`cp_with`](Self::cp_with).
    pub fn cp<'a>(&self, from: impl Into<AssetRef<'a>>, to: &str) -> Result<Edited> {
        self.cp_with(&[from.into()], to, &EditOptions::new())
    }

    /// Copies assets and folders. Each copy has a random GUID, and its original's settings and labels.
    ///
    /// `to` means what it does for [`mv_with`](Self::mv_with). References among what is copied, by
    /// path or by GUID, lead to the copies; all others lead where they did.
    ///
    /// # Errors
    /// [`Error::Refused`] if a destination is taken or would not be catalogued, if a sidecar is
    /// damaged, or in a Unity or Godot project. After an I/O error the copies are removed.
    pub fn cp_with(&self, from: &[AssetRef], to: &str, options: &EditOptions) -> Result<Edited> {
        let editing = self.begin_edit(options.dry_run, None)?;
        let (additions, edited) = editing.plan(|reader| editing.plan_copy(reader, from, to))?;
        if !options.dry_run {
            editing.add(&additions)?;
        }
        editing.finish(edited, additions.guids.into_values())
    }
}

impl Editing<'_> {
    fn plan_copy(&self, reader: &Reader, from: &[AssetRef], to: &str) -> Result<(Additions<'static>, Edited)> {
        let sources = select(reader, from)?;
        let destinations = self.destinations(reader, &sources, to, Originals::Stay)?;
        let pairs = || sources.iter().map(|source| &source.path).zip(&destinations);
        let relocation = Relocation::new(self, reader, pairs(), Originals::Stay);
        let assets = || sources.iter().flat_map(|source| &source.assets);
        let steps = pairs().map(|(from, to)| Step::new(StepKind::Copied, to).detailed(from)).collect();
        let mut edited = Edited { steps, ..Edited::default() };
        let mut additions = Additions { guids: new_guids(assets()), ..Additions::default() };

        let catalogued: HashSet<_> = assets().map(|asset| asset.path.as_str()).collect();
        for source in sources.iter().filter(|source| source.is_folder) {
            let inside = self.contents(&source.path)?;
            additions.folders.extend(inside.folders.iter().map(|folder| relocation.new_path(folder.as_str())));
            // A sidecar without an asset would give its GUID a second holder.
            let plain =
                inside.files.into_iter().filter(|file| !catalogued.contains(file.as_str()) && !self.is_sidecar(file));
            additions.files.extend(plain.map(|file| (relocation.new_path(file.as_str()), Source::File(file))));
            for other in inside.others.iter().filter(|other| !catalogued.contains(other.as_str())) {
                let message =
                    "it is a link, a special file or an undecodable name, so it is not copied\nCopy it by hand.";
                edited.problems.push(Problem::new(ProblemCode::Unsupported, other, message));
            }
        }
        // What is ignored must never be seen without the rules that hide it.
        additions.files.sort_by_key(|(path, _)| path.file_name() != IGNORE_FILE);

        for asset in assets() {
            let path = relocation.new_path(asset.path.as_str());
            additions.files.push(self.copied_sidecar(reader, asset, &path, &additions.guids)?);
            let patch = relocation.repair(asset, &mut edited.problems)?;
            let mut named = decode_scan(&asset.scan).references.into_iter().filter_map(|reference| reference.guid);
            if patch.is_some() || named.any(|guid| additions.guids.contains_key(&guid)) {
                edited.steps.push(Step::new(StepKind::Repaired, &path));
                additions.files.push((path, Source::Relinked(asset.path.clone(), patch)));
            } else {
                additions.files.push((path, Source::File(asset.path.clone())));
            }
        }
        additions
            .folders
            .extend(self.missing_folders(additions.files.iter().map(|(path, _)| path).chain(&destinations)));
        additions.folders.sort_unstable();
        additions.folders.dedup();
        Ok((additions, edited))
    }

    fn copied_sidecar(
        &self,
        reader: &Reader,
        asset: &Record,
        path: &AssetPath,
        guids: &HashMap<Guid, Guid>,
    ) -> Result<(AssetPath, Source<'static>)> {
        if let Some(problem) = sidecar_trouble(reader, asset)? {
            return refused(problem.to_string());
        }
        let (format, mut bytes) = match self.sidecar_holding(asset, guids[&asset.guid]) {
            Ok(text) => (text.format, text.bytes),
            Err(fault) => return refused(format!("the sidecar of {} cannot be copied: {}", asset.path, fault.cause)),
        };
        spelling::replace_guids(&mut bytes, guids);
        Ok((format.path_for(path), Source::Bytes(bytes.into())))
    }

    /// Makes all of `additions`, or on an error none.
    fn add(&self, additions: &Additions) -> Result<()> {
        let mut made = Vec::new();
        let mut make = || {
            for folder in additions.folders.iter().map(|folder| self.on_disk(folder)) {
                fs::create_dir_all(&folder).map_err(Error::io("make the folder", &folder))?;
            }
            for (path, source) in &additions.files {
                self.add_file(path, source, &additions.guids).map_err(Error::io("write", self.on_disk(path)))?;
                made.push(self.on_disk(path));
            }
            Ok(())
        };
        let outcome = make();
        if outcome.is_err() {
            // The first error is the one to tell. What cannot be removed is a harmless extra copy.
            let _ = made.iter().rev().try_for_each(|path| write::remove(path));
            additions.folders.iter().rev().for_each(|folder| drop(fs::remove_dir(self.on_disk(folder))));
        }
        outcome
    }

    fn add_file(&self, path: &AssetPath, source: &Source, guids: &HashMap<Guid, Guid>) -> io::Result<()> {
        match source {
            Source::Bytes(bytes) => write::create(&self.on_disk(path), bytes),
            Source::File(from) => write::copy(&self.on_disk(from), &self.on_disk(path)),
            Source::Relinked(from, patch) => {
                let mut bytes = self.files.read(from.as_str(), MAX_WHOLE_FILE)?;
                if let Some(patch) = patch {
                    if Fingerprint::of(&bytes) != patch.before {
                        return Err(io::Error::other(format!("{from} changed while it was copied; try again")));
                    }
                    bytes = patch.applied(&bytes);
                }
                spelling::replace_guids(&mut bytes, guids);
                write::create(&self.on_disk(path), &bytes)
            }
        }
    }
}

fn new_guids<'a>(assets: impl Iterator<Item = &'a Record>) -> HashMap<Guid, Guid> {
    let mut guids = HashMap::new();
    for asset in assets {
        let (scan, new) = (decode_scan(&asset.scan), Guid::random());
        let parts = scan.sub_assets_of(asset.guid).into_iter().zip(scan.sub_assets_of(new));
        guids.extend(parts.map(|(old, new)| (old.guid, new.guid)).chain([(asset.guid, new)]));
    }
    guids
}
