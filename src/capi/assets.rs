//! Look-ups, references, search and labels.

use super::project::{Project, db};
use super::status::{Out, Status, deliver, guard, produce};
use super::values::{Argument, Array, Text, known_flags};
use crate::{Error, SearchResults, wire};

pub(super) const RECURSIVE: u32 = 1;

#[repr(C)]
pub(super) struct Asset {
    guid: Text,
    path: Text,
    r#type: Text,
    handler: Text,
    hash: Text,
    status: Text,
    labels: Array<Text>,
    size: u64,
    guid_is_stable: u32,
}

impl From<crate::Asset> for Asset {
    fn from(asset: crate::Asset) -> Self {
        Self {
            guid: Text::new(asset.guid_text),
            path: Text::new(asset.path),
            r#type: Text::new(asset.asset_type),
            handler: Text::new(asset.handler),
            hash: Text::new(asset.hash),
            status: Text::new(asset.status),
            labels: Array::of_text(asset.labels),
            size: asset.size,
            guid_is_stable: asset.guid_is_stable.into(),
        }
    }
}

#[repr(C)]
struct List {
    assets: Array<Box<Asset>>,
    warnings: Array<Text>,
}

impl From<Vec<crate::Asset>> for List {
    fn from(assets: Vec<crate::Asset>) -> Self {
        Self { assets: Array::of(assets), warnings: Array::from_iter([]) }
    }
}

impl From<SearchResults> for List {
    fn from(matches: SearchResults) -> Self {
        let warnings = Array::of_text(matches.warnings.into_iter().map(|warning| warning.message));
        Self { assets: Array::of(matches.assets), warnings }
    }
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_find(project: Option<&Project>, asset: Argument, out: Out<Box<Asset>>) -> Status {
    produce(out, || db(project)?.asset(asset.required("asset")?).map(Asset::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_ensure(project: Option<&Project>, path: Argument, out: Out<Box<Asset>>) -> Status {
    produce(out, || {
        let db = db(project)?;
        db.asset(db.ensure_guid(path.required("path")?)?).map(Asset::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_asset_free(asset: Option<Box<Asset>>) {
    drop(asset);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_deps(project: Option<&Project>, asset: Argument, flags: u32, out: Out<Box<List>>) -> Status {
    produce(out, || {
        let (db, asset) = (db(project)?, asset.required("asset")?);
        if known_flags(flags, RECURSIVE)? == 0 { db.deps(asset) } else { db.all_deps(asset) }.map(List::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_users(project: Option<&Project>, asset: Argument, flags: u32, out: Out<Box<List>>) -> Status {
    produce(out, || {
        let (db, asset) = (db(project)?, asset.required("asset")?);
        if known_flags(flags, RECURSIVE)? == 0 { db.users(asset) } else { db.all_users(asset) }.map(List::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_search(
    project: Option<&Project>,
    query: Argument,
    offset: usize,
    limit: usize,
    out: Out<Box<List>>,
) -> Status {
    produce(out, || db(project)?.search_with_warnings(query.required("query")?, offset, limit).map(List::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_list_free(list: Option<Box<List>>) {
    drop(list);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_info_json(project: Option<&Project>, asset: Argument, out: Out<Text>) -> Status {
    deliver(out, || {
        let db = db(project)?;
        let info = wire::Info::new(db, db.info(asset.required("asset")?)?, None);
        let json = serde_json::to_string(&info).map_err(|error| Error::invalid(error.to_string()))?;
        Ok(Some(Text::new(json)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_string_free(string: Option<Text>) {
    drop(string);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_add_label(project: Option<&Project>, asset: Argument, label: Argument) -> Status {
    guard(|| db(project)?.add_labels(asset.required("asset")?, &[label.required("label")?]).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_remove_label(project: Option<&Project>, asset: Argument, label: Argument) -> Status {
    guard(|| db(project)?.remove_labels(asset.required("asset")?, &[label.required("label")?]).map(drop))
}
