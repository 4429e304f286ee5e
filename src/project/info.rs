//! All that is known about one asset.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::AssetDb;
use super::pass::decode_scan;
use super::setup::Choice;
use crate::model::record::Identity;
use crate::model::{
    Asset, AssetPath, AssetRef, Error, MissingReference, Problem, ProjectKind, Result, Setting, Settings, SubAsset,
};

/// All that is known about one asset, in its default variant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// The asset itself.
    pub asset: Asset,
    /// Its effective settings.
    pub settings: Settings,
    /// Who chose each setting: `default`, `rule GLOB` or `sidecar`.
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

impl AssetDb {
    /// All that is known about `asset`.
    ///
    /// # Errors
    /// [`Error::NotFound`], [`Error::NotIndexed`] or [`Error::Config`].
    pub fn info<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Info> {
        let (named, setup) = (asset.into(), self.setup()?);
        self.read(|reader| {
            let id = reader.resolve(named)?;
            let (asset, record) = reader.asset(id)?.zip(reader.record(id)?).ok_or(Error::NotIndexed)?;
            let profile = setup.profile(&record.path, record.sidecar.as_ref());
            let (effective, schema) = match profile.handler(&record.path.extension(), Some(&record)) {
                Choice::Have(handler) if self.kind() == ProjectKind::Native => {
                    (profile.settings(handler, ""), handler.traits.settings.clone())
                }
                _ => Default::default(),
            };
            let import = reader.import(id, "")?;
            let (problems, missing) =
                self.complete(reader, reader.problems_of(record.path.as_str())?, Some((id, &record.path)))?;
            let is_on_disk = matches!(record.identity, Identity::Saved | Identity::Contested);
            let seconds = import.as_ref().and_then(|import| u64::try_from(import.imported_at?).ok());
            Ok(Info {
                settings: effective.settings,
                settings_from: effective.from,
                schema,
                properties: decode_scan(&record.scan).properties,
                sidecar: record.sidecar.as_ref().filter(|_| is_on_disk).map(|text| text.format.path_for(&record.path)),
                artifact: import.as_ref().map(|_| self.artifact_path(asset.guid, "")).filter(|path| path.exists()),
                import_duration: import
                    .as_ref()
                    .and_then(|import| import.duration_ms)
                    .map(|ms| Duration::from_millis(ms.into())),
                imported_at: seconds.map(|seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)),
                import_reason: import.and_then(|import| import.reason),
                sub_assets: reader.sub_assets(id)?,
                problems,
                missing,
                asset,
            })
        })
    }
}
