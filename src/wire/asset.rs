//! One asset, in brief and in full.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Problem, list};
use crate::AssetDb;
use crate::model::{self, Setting, SettingKind, Value, below_root};

/// One catalogued file.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Asset {
    /// Its identity, as the project's engine spells it.
    pub guid: String,
    /// From the project root, with `/`.
    pub path: String,
    /// texture, model, material, audio, shader, font, map, scene, prefab, script, data, folder or other.
    #[serde(rename = "type")]
    pub asset_type: &'static str,
    /// The handler that scans and cooks it.
    pub handler: String,
    /// The length of the source in bytes.
    pub size: u64,
    /// The BLAKE3 of the source, in lower case.
    pub hash: String,
    /// From its sidecar, then from matching rules.
    pub labels: Vec<String>,
    /// new, stale, up-to-date or failed.
    pub status: &'static str,
}

impl From<model::Asset> for Asset {
    fn from(asset: model::Asset) -> Self {
        Self {
            guid: asset.guid_text,
            path: asset.path.to_string(),
            asset_type: asset.asset_type.as_str(),
            handler: asset.handler,
            size: asset.size,
            hash: asset.hash.to_string(),
            labels: asset.labels,
            status: asset.status.as_str(),
        }
    }
}

/// A named part of an asset.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct SubAsset {
    pub guid: String,
    pub name: String,
    /// mesh, material, animation, texture, or a custom handler's own word.
    #[serde(rename = "type")]
    pub kind: String,
}

/// All that is known about an asset.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Info {
    #[serde(flatten)]
    pub asset: Asset,
    /// Whether the GUID is in a readable sidecar, and so is safe to store in another file.
    pub guid_is_stable: bool,
    /// The effective settings.
    #[cfg_attr(feature = "server", schema(value_type = Object))]
    pub settings: model::Settings,
    /// Where each setting came from.
    pub settings_from: BTreeMap<String, String>,
    /// Numbers that searches can compare.
    #[cfg_attr(feature = "server", schema(value_type = BTreeMap<String, f64>))]
    pub properties: BTreeMap<String, Value>,
    pub sidecar: Option<String>,
    /// The cooked file, if there is one.
    pub artifact: Option<String>,
    pub thumbnail: Option<String>,
    /// Why it was last cooked.
    pub import_reason: Option<String>,
    /// How long that took, in milliseconds.
    pub import_duration_ms: Option<u64>,
    /// When, in seconds since 1970.
    pub imported_at: Option<u64>,
    pub sub_assets: Vec<SubAsset>,
    pub problems: Vec<Problem>,
}

impl Info {
    pub fn new(db: &AssetDb, info: crate::Info, thumbnail: Option<PathBuf>) -> Self {
        let sub_asset =
            |part: model::SubAsset| SubAsset { guid: db.spell(part.guid), name: part.name, kind: part.kind };
        Self {
            guid_is_stable: info.asset.guid_is_stable,
            asset: info.asset.into(),
            settings: info.settings,
            settings_from: info.settings_from,
            properties: info.properties.into_iter().map(|(name, value)| (name, number(value))).collect(),
            sidecar: info.sidecar.map(|path| path.to_string()),
            artifact: info.artifact.map(|path| from_root(db, &path)),
            thumbnail: thumbnail.map(|path| from_root(db, &path)),
            import_reason: info.import_reason,
            import_duration_ms: info.import_duration.map(|duration| duration.as_millis() as u64),
            imported_at: info
                .imported_at
                .and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok())
                .map(|at| at.as_secs()),
            sub_assets: info.sub_assets.into_iter().map(sub_asset).collect(),
            problems: list(info.problems),
        }
    }
}

/// A setting, described well enough to build a control for it.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct KnownSetting {
    pub name: String,
    /// bool, integer, number, choice, text or list.
    pub kind: &'static str,
    pub help: String,
    #[cfg_attr(feature = "server", schema(value_type = Value))]
    pub default: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
}

impl From<Setting> for KnownSetting {
    fn from(Setting { name, kind, default, help }: Setting) -> Self {
        let (kind, choices, range) = match kind {
            SettingKind::Bool => ("bool", None, None),
            SettingKind::Integer(min, max) => ("integer", None, Some((min as f64, max as f64))),
            SettingKind::Number(min, max) => ("number", None, Some((min, max))),
            SettingKind::Choice(words) => ("choice", Some(words), None),
            SettingKind::Text => ("text", None, None),
            SettingKind::List => ("list", None, None),
        };
        let (min, max) = range.unzip();
        Self { name, kind, help, default, choices, min, max }
    }
}

/// Writes a width as `512`, since typed readers refuse `512.0` for an integer.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}

/// A file from the project root, or in full if the library lies elsewhere.
pub(crate) fn from_root(db: &AssetDb, file: &Path) -> String {
    below_root(db.root(), file).unwrap_or_else(|| file.to_string_lossy().into_owned())
}
