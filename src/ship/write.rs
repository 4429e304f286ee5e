//! Moves payloads from the library and the sources into a pack.
//!
//! A batch is read, verified and compressed in parallel, then written in order, so memory stays
//! bounded and the bytes do not depend on the number of threads.

use std::fs;

use rayon::prelude::*;

use super::item::{Item, shipped_name};
use super::options::PackOptions;
use super::payload::payload;
use crate::format::Artifact;
use crate::format::index::MAX_COMPRESSED_PAYLOAD;
use crate::model::{AssetPath, Error, Fingerprint, Result};
use crate::pack::{Base, PackWriter, Payload};
use crate::runtime::{AssetSource, Compression, Entry, Variant};
use crate::workspace::Workspace;

const BATCH_BYTES: u64 = 256 << 20;
const BATCH_ITEMS: usize = 4096;
/// A larger source that is not to be compressed is copied a piece at a time.
const LARGEST_HELD: u64 = 16 << 20;

/// A variant, with its payload unless the base has that.
type Part = (Variant, Option<Payload>);

/// The room that some assets take in a pack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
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

/// Writes the payloads that `base` lacks, and gives the entries that differ from its own.
pub(super) fn write_payloads(
    workspace: &Workspace,
    writer: &mut PackWriter,
    items: Vec<Item>,
    variants: &[String],
    base: &Base,
    options: &PackOptions,
) -> Result<Vec<(Entry, PackSize)>> {
    let reading = Reading { workspace, variants, base, compression: options.compression };
    let mut written = Vec::new();
    let mut items = items.into_iter();
    while items.len() > 0 {
        if options.sync.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let count = reading.batch_length(items.as_slice());
        let batch: Vec<_> = items.as_slice()[..count].par_iter().map(|item| reading.parts(item)).collect();
        for (parts, item) in batch.into_iter().zip(items.by_ref()) {
            let parts = match parts? {
                Some(parts) => parts,
                None => reading.parts_after_repair(&item)?,
            };
            let mut entry = item.entry;
            let mut size = PackSize { assets: 1, ..PackSize::default() };
            for (mut variant, payload) in parts {
                size.payload_bytes += variant.size;
                if let Some(payload) = payload {
                    size.stored_bytes += writer.add(payload, &mut variant)?;
                }
                entry.variants.push(variant);
            }
            if !base.has_entry(&entry) {
                written.push((entry, size));
            }
        }
    }
    Ok(written)
}

struct Reading<'a> {
    workspace: &'a Workspace,
    variants: &'a [String],
    base: &'a Base,
    compression: Compression,
}

impl Reading<'_> {
    /// How many of `items` to hold in memory together; at least one.
    fn batch_length(&self, items: &[Item]) -> usize {
        let artifact_size = |item: &Item, variant| {
            fs::metadata(self.workspace.artifacts.path(item.entry.guid, variant)).map_or(0, |found| found.len())
        };
        let mut total = 0;
        let fits = |item: &&Item| {
            let had_room = total < BATCH_BYTES;
            total += if item.entry.is_cooked {
                self.variants.iter().map(|variant| artifact_size(item, variant)).sum()
            } else {
                item.source.size
            };
            had_room
        };
        items.iter().take(BATCH_ITEMS).take_while(fits).count()
    }

    /// `None` if an artifact is lost, damaged, or not the one that the catalog described.
    fn parts(&self, item: &Item) -> Result<Option<Vec<Part>>> {
        if item.entry.is_cooked {
            Ok(self.variants.iter().map(|variant| self.artifact(item, variant)).collect())
        } else {
            self.source(item).map(|part| Some(vec![part]))
        }
    }

    fn parts_after_repair(&self, item: &Item) -> Result<Vec<Part>> {
        for variant in self.variants {
            payload(self.workspace, item.entry.guid.into(), variant)?;
        }
        self.parts(item)?.ok_or_else(|| changed(&item.entry.path))
    }

    fn artifact(&self, item: &Item, variant: &str) -> Option<Part> {
        let key = item.import(variant)?.done_key;
        let file = fs::read(self.workspace.artifacts.path(item.entry.guid, variant)).ok()?;
        let artifact = Artifact::parse(&file).filter(|artifact| Some(artifact.import_key) == key)?;
        let content = Fingerprint::of(artifact.payload);
        let variant = Variant {
            memory_cost: artifact.memory_cost,
            hash: content.hash,
            ..Variant::new(shipped_name(variant), artifact.payload_type, AssetSource::Base, content.size)
        };
        let is_new = !self.base.has_payload(item.entry.guid, content.hash);
        Some((variant, is_new.then(|| Payload::new(artifact.payload.to_vec(), content, self.compression))))
    }

    fn source(&self, item: &Item) -> Result<Part> {
        let variant = item.source_variant(AssetSource::Base);
        let path = &item.entry.path;
        let largest = if self.compression == Compression::None { LARGEST_HELD } else { MAX_COMPRESSED_PAYLOAD };
        if self.base.has_payload(item.entry.guid, item.source.hash) {
            return Ok((variant, None));
        }
        if item.source.size > largest {
            return Ok((variant, Some(Payload::streamed(self.workspace.on_disk(path), item.source))));
        }
        let bytes = self
            .workspace
            .files()
            .read(path.as_str(), largest)
            .map_err(Error::io("read", self.workspace.on_disk(path)))?;
        if Fingerprint::of(&bytes) != item.source {
            return Err(changed(path));
        }
        Ok((variant, Some(Payload::new(bytes, item.source, self.compression))))
    }
}

fn changed(path: &AssetPath) -> Error {
    Error::Refused(format!("{path} changed while it was being packed; pack again"))
}
