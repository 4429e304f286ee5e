//! `Library/Imports`: where artifacts lie, and keeping the folder and the catalog in agreement.
//!
//! The folder changes only inside a write transaction, which then stores the folder's stamp. So a
//! stamp that differs means that someone else, or a crash, has been at it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;

use crate::cache::{LocalStore, Shelf};
use crate::catalog::{Fact, Reader, Writer};
use crate::format::{Artifact, ArtifactHeader};
use crate::import::key::decode;
use crate::import::trailer::{Trailer, with_queries_of};
use crate::model::{AssetId, Guid, Hash, Result};
use crate::tree::{os, write};

const EXTENSION: &str = ".imported";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const MAX_TRAILER: u64 = 64 << 20;

pub(crate) struct Artifacts {
    library: PathBuf,
    is_on_disk: bool,
    /// Where superseded artifacts are kept.
    pub store: LocalStore,
    store_has_grown: AtomicBool,
}

/// How closely [`Artifacts::mark_lost_stale`] looks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verify {
    Headers,
    Contents,
}

impl Artifacts {
    pub(super) fn new(library: &Path, is_on_disk: bool) -> Self {
        let store = LocalStore::new(library.join("Store"));
        Self { library: library.to_owned(), is_on_disk, store, store_has_grown: AtomicBool::new(false) }
    }

    pub fn folder(&self) -> PathBuf {
        self.library.join("Imports")
    }

    /// The default variant's name is empty.
    pub fn path(&self, guid: Guid, variant: &str) -> PathBuf {
        let dot = if variant.is_empty() { "" } else { "." };
        self.folder().join(format!("{guid}{dot}{}{EXTENSION}", utf8_percent_encode(variant, ESCAPED)))
    }

    pub fn thumbnail_path(&self, guid: Guid) -> PathBuf {
        self.library.join("Thumbnails").join(format!("{guid}.thumb"))
    }

    /// Where files are written before they are renamed into place. It may not exist yet.
    pub fn temporary_folder(&self) -> PathBuf {
        self.library.join("Temp")
    }

    /// Records that the folder is as the catalog says.
    pub fn store_stamp(&self, writer: &Writer) -> Result<()> {
        writer.set_fact(Fact::ImportsStamp, self.stamp())
    }

    fn stamp(&self) -> i64 {
        os::stat(&self.folder()).map_or(0, |found| found.stamp.0 as i64)
    }

    /// Whether anyone else has changed the folder.
    pub fn were_touched(&self, reader: &Reader) -> Result<bool> {
        Ok(self.is_on_disk && reader.fact(Fact::ImportsStamp)?.unwrap_or(0) != self.stamp())
    }

    /// Makes stale each import whose artifact is lost or damaged.
    pub fn mark_lost_stale(&self, writer: &Writer, verify: Verify) -> Result<()> {
        let is_lost = |(_, guid, variant, key): &(AssetId, Guid, String, Hash)| {
            key_in(&self.path(*guid, variant), verify) != Some(*key)
        };
        let lost: Vec<_> = writer.cooked()?.into_par_iter().filter(is_lost).collect();
        lost.iter().try_for_each(|(id, _, variant, _)| writer.undo_import(*id, variant))
    }

    /// Moves to the local store the artifacts that belong to no import.
    pub fn remove_strays(&self, reader: &Reader) -> Result<()> {
        let files = fs::read_dir(self.folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut strays: HashSet<_> = files.filter(|path| path.to_string_lossy().ends_with(EXTENSION)).collect();
        if !strays.is_empty() {
            for (guid, variant) in reader.import_names()? {
                strays.remove(&self.path(guid, &variant));
            }
        }
        for path in strays {
            self.move_to_store(&path);
        }
        Ok(())
    }

    /// Moves an artifact that is no longer needed to the local store. The default variant's takes the thumbnail along.
    pub fn retire(&self, guid: Guid, variant: &str) {
        self.move_to_store(&self.path(guid, variant));
        if variant.is_empty() {
            let _ = write::remove(&self.thumbnail_path(guid));
        }
    }

    fn move_to_store(&self, path: &Path) {
        self.keep_in_store(path);
        // Whatever cannot be removed is only wasted space.
        let _ = write::remove(path);
    }

    /// Keeps the artifact at `path`, which is about to be replaced or removed, in the local store.
    pub fn keep_in_store(&self, path: &Path) {
        let Some((key, trailer)) = key_and_trailer(path) else { return };
        self.store.keep(key, path);
        if let Some(lists) = with_queries_of(&trailer.recorded, || self.store.get(Shelf::Inputs, trailer.base)) {
            self.store.put(Shelf::Inputs, trailer.base, &lists);
        }
        self.store_has_grown.store(true, Relaxed);
    }

    pub fn trim_store_if_grown(&self, limit: u64) {
        if self.store_has_grown.swap(false, Relaxed) {
            // What cannot be trimmed now is trimmed next time.
            let _ = self.store.trim(limit);
        }
    }
}

/// The artifact at `path` with its header, parsed and as it is stored, if the file is as long as that says.
pub(crate) fn header(path: &Path) -> Option<(File, ArtifactHeader, [u8; ArtifactHeader::SIZE])> {
    let mut file = File::open(path).ok()?;
    let mut bytes = [0; ArtifactHeader::SIZE];
    file.read_exact(&mut bytes).ok()?;
    let header = ArtifactHeader::parse(&bytes)?;
    (file.metadata().ok()?.len() > header.dependencies.end).then_some((file, header, bytes))
}

/// The key of the artifact at `path`, if it seems whole.
fn key_in(path: &Path, verify: Verify) -> Option<Hash> {
    if verify == Verify::Contents {
        return Some(Artifact::parse(&fs::read(path).ok()?)?.import_key);
    }
    Some(header(path)?.1.import_key)
}

/// The key and trailer of the artifact at `path`, without reading its payload.
pub(crate) fn key_and_trailer(path: &Path) -> Option<(Hash, Trailer)> {
    let (mut file, header, _) = header(path)?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(header.dependencies.end)).ok()?;
    file.take(MAX_TRAILER).read_to_end(&mut bytes).ok()?;
    Some((header.import_key, decode(&bytes)?))
}
