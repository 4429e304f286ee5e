//! What `pack`, `inspect` and `gc` print.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Problem, Report, list};
use crate::model;
use crate::runtime::{self, AssetSource, Pack};
use crate::{PackReport, PackSize};

/// The outcome of `pack`. A refusal has only the counts of its cooks, and its problems.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Packed {
    #[serde(flatten)]
    written: Option<Written>,
    imported: u64,
    from_cache: u64,
    failed: u64,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(as = WrittenPack))]
struct Written {
    id: String,
    base: Option<String>,
    assets: u64,
    removed: u64,
    index_size: u64,
    data_size: u64,
    by_type: BTreeMap<String, PackedSize>,
    by_folder: BTreeMap<String, PackedSize>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
struct PackedSize {
    assets: u64,
    payload_bytes: u64,
    stored_bytes: u64,
}

impl From<PackSize> for PackedSize {
    fn from(size: PackSize) -> Self {
        Self { assets: size.assets, payload_bytes: size.payload_bytes, stored_bytes: size.stored_bytes }
    }
}

impl From<model::Report> for Packed {
    fn from(cooking: model::Report) -> Self {
        let model::Report { imported, from_cache, failed, problems, .. } = cooking;
        Self { written: None, imported, from_cache, failed, problems: list(problems) }
    }
}

impl From<PackReport> for Packed {
    fn from(report: PackReport) -> Self {
        let written = Written {
            id: report.id.to_string(),
            base: report.base.map(|id| id.to_string()),
            assets: report.assets,
            removed: report.removed,
            index_size: report.index_size,
            data_size: report.data_size,
            by_type: report.by_type.into_iter().map(|(kind, size)| (kind.to_string(), size.into())).collect(),
            by_folder: report.by_folder.into_iter().map(|(folder, size)| (folder, size.into())).collect(),
        };
        Self { written: Some(written), ..report.cooking.into() }
    }
}

/// What a pack holds.
#[derive(Serialize)]
pub(crate) struct Contents {
    id: String,
    base: Option<String>,
    assets: Vec<Entry>,
    /// The GUIDs that a patch takes away from its base.
    removed: Vec<String>,
}

impl Contents {
    pub fn new(pack: &Pack, entries: Vec<runtime::Entry>, removed: &[model::Guid]) -> Self {
        let base = pack.base().map(|id| id.to_string());
        Self { id: pack.id().to_string(), base, assets: list(entries), removed: spelled(removed) }
    }
}

#[derive(Serialize)]
struct Entry {
    guid: String,
    path: String,
    #[serde(rename = "type")]
    asset_type: &'static str,
    labels: Vec<String>,
    dependencies: Vec<String>,
    sub_assets: Vec<SubAsset>,
    variants: Vec<Variant>,
}

impl From<runtime::Entry> for Entry {
    fn from(entry: runtime::Entry) -> Self {
        let part = |part: model::SubAsset| SubAsset { guid: part.guid.to_string(), name: part.name, kind: part.kind };
        Self {
            guid: entry.guid.to_string(),
            path: entry.path.to_string(),
            asset_type: entry.asset_type.as_str(),
            labels: entry.labels,
            dependencies: spelled(&entry.dependencies),
            sub_assets: entry.sub_assets.into_iter().map(part).collect(),
            variants: list(entry.variants),
        }
    }
}

#[derive(Serialize)]
struct SubAsset {
    guid: String,
    name: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Serialize)]
struct Variant {
    name: String,
    payload_type: String,
    /// Null, as is `stored_size`, where a patch leaves the payload in its base.
    offset: Option<u64>,
    stored_size: Option<u64>,
    size: u64,
    memory_cost: u64,
    compression: &'static str,
    checksum: String,
    hash: String,
}

impl From<runtime::Variant> for Variant {
    fn from(variant: runtime::Variant) -> Self {
        let (offset, stored_size) = match variant.source {
            AssetSource::Packed { offset, size } => (Some(offset), Some(size)),
            _ => (None, None),
        };
        Self {
            name: variant.name,
            payload_type: variant.payload_type.to_string(),
            offset,
            stored_size,
            size: variant.size,
            memory_cost: variant.memory_cost,
            compression: variant.compression.as_str(),
            checksum: format!("{:08x}", variant.checksum),
            hash: variant.hash.to_string(),
        }
    }
}

/// The outcome of `gc`.
#[derive(Serialize)]
pub(crate) struct Trimmed {
    #[serde(flatten)]
    pub report: Report,
    /// The bytes removed from the local store.
    pub freed: u64,
}

fn spelled(guids: &[model::Guid]) -> Vec<String> {
    guids.iter().map(ToString::to_string).collect()
}
