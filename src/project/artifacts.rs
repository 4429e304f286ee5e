//! `Library/Imports`: where artifacts lie, and keeping the folder and the catalog in agreement.
//!
//! The folder changes only inside a write transaction, which then stores the folder's stamp. So a
//! stamp that differs means that someone else, or a crash, has been at it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;

use super::AssetDb;
use super::cook::{Trailer, remember_questions};
use crate::cache::{LocalStore, Shelf};
use crate::catalog::{Fact, Reader, Writer};
use crate::format::{Artifact, ArtifactHeader};
use crate::import::key::decode;
use crate::model::{Guid, Hash, Result};
use crate::tree::{os, write};

const EXTENSION: &str = ".imported";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const MAX_TRAILER: u64 = 64 << 20;

impl AssetDb {
    pub(super) fn imports_folder(&self) -> PathBuf {
        self.library().join("Imports")
    }

    /// The default variant's name is empty.
    pub(crate) fn artifact_path(&self, guid: Guid, variant: &str) -> PathBuf {
        let dot = if variant.is_empty() { "" } else { "." };
        self.imports_folder().join(format!("{guid}{dot}{}{EXTENSION}", utf8_percent_encode(variant, ESCAPED)))
    }

    pub(crate) fn thumbnail_path(&self, guid: Guid) -> PathBuf {
        self.library().join("Thumbnails").join(format!("{guid}.thumb"))
    }

    /// Where files are written before they are renamed into place. It may not exist yet.
    pub(crate) fn temporary_folder(&self) -> PathBuf {
        self.library().join("Temp")
    }

    pub(crate) fn store(&self) -> &LocalStore {
        &self.0.store
    }

    pub(super) fn imports_stamp(&self) -> i64 {
        self.imports_folder().metadata().map_or(0, |found| os::metadata(&found).stamp.0 as i64)
    }

    pub(super) fn artifacts_were_touched(&self, reader: &Reader) -> Result<bool> {
        Ok(self.0.library.is_on_disk() && reader.fact(Fact::ImportsStamp)?.unwrap_or(0) != self.imports_stamp())
    }

    /// Makes stale each import whose artifact is lost, and puts away the artifacts that are
    /// `retired` or belong to nothing. A dry run has `None`, and touches no file.
    pub(super) fn tend_artifacts(
        &self,
        writer: &Writer,
        retired: Option<&[(Guid, String)]>,
        rehash: bool,
    ) -> Result<()> {
        if !self.0.library.is_on_disk() {
            return Ok(());
        }
        let is_in_doubt = rehash || self.artifacts_were_touched(writer)?;
        if is_in_doubt {
            let is_lost = |(_, guid, variant, key): &(i64, Guid, String, Hash)| {
                key_in(&self.artifact_path(*guid, variant), rehash) != Some(*key)
            };
            for (id, _, variant, _) in writer.cooked()?.into_par_iter().filter(is_lost).collect::<Vec<_>>() {
                writer.undo_import(id, &variant)?;
            }
        }
        let Some(retired) = retired else { return Ok(()) };
        let mut spare: Vec<_> = retired.iter().map(|(guid, variant)| self.artifact_path(*guid, variant)).collect();
        if is_in_doubt {
            spare.extend(self.strays(writer)?);
        }
        // Whatever cannot be removed is only wasted space.
        for path in spare {
            self.supersede(&path);
            let _ = write::remove(&path);
        }
        for (guid, _) in retired.iter().filter(|(_, variant)| variant.is_empty()) {
            let _ = write::remove(&self.thumbnail_path(*guid));
        }
        writer.set_fact(Fact::ImportsStamp, self.imports_stamp())
    }

    fn strays(&self, reader: &Reader) -> Result<Vec<PathBuf>> {
        let files = fs::read_dir(self.imports_folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: HashSet<_> = files.filter(|path| path.to_string_lossy().ends_with(EXTENSION)).collect();
        if !files.is_empty() {
            for (guid, variant) in reader.import_names()? {
                files.remove(&self.artifact_path(guid, &variant));
            }
        }
        Ok(files.into_iter().collect())
    }

    /// Keeps the artifact at `path`, which is about to be replaced or removed, in the local store.
    pub(super) fn supersede(&self, path: &Path) {
        let Some((key, trailer)) = outline(path) else { return };
        let store = self.store();
        store.keep(key, path);
        let get = || store.get(Shelf::Inputs, trailer.base);
        remember_questions(&trailer.recorded, get, |lists| store.put(Shelf::Inputs, trailer.base, lists));
        self.0.cooking.store_has_grown.store(true, Relaxed);
    }
}

/// The artifact at `path` with its header, parsed and as it is stored, if the file is as long as that says.
pub(super) fn header(path: &Path) -> Option<(File, ArtifactHeader, [u8; ArtifactHeader::SIZE])> {
    let (mut file, mut bytes) = (File::open(path).ok()?, [0; ArtifactHeader::SIZE]);
    file.read_exact(&mut bytes).ok()?;
    let header = ArtifactHeader::parse(&bytes)?;
    (file.metadata().ok()?.len() > header.dependencies.end).then_some((file, header, bytes))
}

/// The key of the artifact at `path`, if it seems whole.
fn key_in(path: &Path, reads_all: bool) -> Option<Hash> {
    if reads_all {
        return Some(Artifact::parse(&fs::read(path).ok()?)?.import_key);
    }
    Some(header(path)?.1.import_key)
}

/// The key and trailer of the artifact at `path`, without reading its payload.
pub(super) fn outline(path: &Path) -> Option<(Hash, Trailer)> {
    let (mut file, header, _) = header(path)?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(header.dependencies.end)).ok()?;
    file.take(MAX_TRAILER).read_to_end(&mut bytes).ok()?;
    Some((header.import_key, decode(&bytes)?))
}
