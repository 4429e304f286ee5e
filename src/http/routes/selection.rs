//! What several assets have in common, for an inspector that edits them together.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::browse::Tallies;
use crate::Info;
use crate::http::error::Answer;
use crate::http::service::{Lane, Service};
use crate::model::{DEFAULT_VARIANT, Value};
use crate::wire::{self, KnownSetting};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SelectionRequest {
    /// Paths or GUIDs. Those that name nothing are left out, since a selection may outlive its assets.
    assets: Vec<String>,
    /// The variant whose settings are wanted.
    variant: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Selection {
    #[serde(flatten)]
    tallies: Tallies,
    /// By the handler's name.
    groups: Vec<SettingsGroup>,
}

/// The selected assets that have one handler.
#[derive(Serialize, ToSchema)]
struct SettingsGroup {
    handler: String,
    /// That of the first asset.
    #[serde(rename = "type")]
    asset_type: &'static str,
    /// GUIDs.
    assets: Vec<String>,
    /// The settings that apply to all of them.
    known_settings: Vec<KnownSetting>,
    /// The values that all of them share.
    #[schema(value_type = Object)]
    settings: BTreeMap<String, Value>,
    /// The origins that all of them share.
    settings_from: BTreeMap<String, String>,
}

impl SettingsGroup {
    fn like(first: &Info) -> Self {
        Self {
            handler: first.asset.handler.clone(),
            asset_type: first.asset.asset_type.as_str(),
            assets: Vec::new(),
            known_settings: wire::list(first.schema.iter().cloned()),
            settings: first.settings.iter().map(|(name, value)| (name.to_owned(), value.clone())).collect(),
            settings_from: first.settings_from.clone(),
        }
    }

    fn add(&mut self, info: &Info) {
        let own = &info.settings;
        self.assets.push(info.asset.guid_text.clone());
        self.known_settings.retain(|setting| own.get(&setting.name).is_some());
        self.settings.retain(|name, value| own.get(name) == Some(&*value));
        self.settings_from.retain(|name, origin| info.settings_from.get(name) == Some(&*origin));
    }
}

/// What several assets have in common
#[utoipa::path(post, path = "/selection", request_body = SelectionRequest, responses((status = OK, description = "Nothing is changed", body = Selection)))]
pub(super) async fn selection(
    State(service): State<Service>,
    Json(request): Json<SelectionRequest>,
) -> Answer<Json<Selection>> {
    let answer = service.run(Lane::Query, move |db| {
        let mut assets = Vec::new();
        let mut groups = BTreeMap::new();
        for name in &request.assets {
            let Some(asset) = db.exact_asset(name)? else { continue };
            let info = db.variant_info(&asset, request.variant.as_deref().unwrap_or(DEFAULT_VARIANT))?;
            groups.entry(asset.handler.clone()).or_insert_with(|| SettingsGroup::like(&info)).add(&info);
            assets.push(asset);
        }
        Ok(Selection { tallies: Tallies::of(&assets), groups: groups.into_values().collect() })
    });
    answer.await.map(Json)
}
