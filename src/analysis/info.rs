//! All that is known about one asset.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::model::record::Identity;
use crate::model::{
    Asset, AssetPath, AssetRef, MissingReference, Problem, Result, Scan, Setting, Settings, Status, SubAsset,
};
use crate::snapshot::{Snapshot, problems};
use crate::workspace::AssetConfig;

/// All that is known about one asset, in one variant.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The asset itself, with the status of this variant.
    pub asset: Asset,
    /// Its effective settings.
    pub settings: Settings,
    /// Who chose each setting: `default`, `used as ROLE`, `rule GLOB` or `sidecar`. A variant adds
    /// `variant NAME`, `variant NAME defaults`, `variant NAME caps` and `sidecar variant NAME`.
    pub settings_from: BTreeMap<String, String>,
    /// The settings that its handler understands.
    pub schema: Vec<Setting>,
    /// Numbers that searches can compare, such as `width`.
    pub properties: BTreeMap<String, f64>,
    /// Its sidecar, if it has one.
    pub sidecar: Option<AssetPath>,
    /// Its artifact. After a failed import this is the last good one.
    pub artifact: Option<PathBuf>,
    /// Why it was last imported.
    pub import_reason: Option<String>,
    /// How long that took.
    pub import_duration: Option<Duration>,
    /// When it was last imported successfully.
    pub imported_at: Option<SystemTime>,
    /// Its named parts.
    pub sub_assets: Vec<SubAsset>,
    /// What is wrong with it or its sidecar.
    pub problems: Vec<Problem>,
    /// Its references that lead nowhere.
    pub missing: Vec<MissingReference>,
}

/// `variant` is empty for the default one.
pub(crate) fn info(snapshot: &Snapshot, asset: AssetRef, variant: &str) -> Result<Info> {
    let catalog = snapshot.catalog;
    let setup = snapshot.setup()?;
    let record = snapshot.record(asset)?;
    let config = AssetConfig::of(&setup, &record);
    let (effective, schema) = match config.handler_of(&record).available() {
        Some(handler) if snapshot.engine.cooks() => {
            (config.settings(handler, variant), handler.traits.settings.clone())
        }
        _ => Default::default(),
    };
    let sidecar = match (&record.sidecar, record.identity) {
        (Some(text), Identity::Saved | Identity::Contested) => Some(text.format.path_for(&record.path)),
        _ => None,
    };
    let mut info = Info {
        asset: snapshot.asset(asset)?,
        settings: effective.settings,
        settings_from: effective.from.into_iter().map(|(name, source)| (name, source.to_string())).collect(),
        schema,
        properties: Scan::decode(&record.scan).properties,
        sidecar,
        artifact: None,
        import_reason: None,
        import_duration: None,
        imported_at: None,
        sub_assets: catalog.sub_assets(record.id)?,
        problems: problems::problems_of(snapshot, &record)?,
        missing: problems::missing_references(snapshot, Some(record.id))?,
    };
    if let Some(import) = catalog.import(record.id, variant)? {
        info.asset.status = import.status();
        let seconds = import.imported_at.and_then(|seconds| u64::try_from(seconds).ok());
        info.artifact = Some(snapshot.workspace.artifacts.path(record.guid, variant)).filter(|path| path.exists());
        info.import_reason = import.reason;
        info.import_duration = import.duration_ms.map(|ms| Duration::from_millis(ms.into()));
        info.imported_at = seconds.map(|seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
    } else if catalog.import(record.id, "")?.is_some() {
        // It is cooked, and nobody has asked for this variant yet.
        info.asset.status = Status::New;
    }
    Ok(info)
}
