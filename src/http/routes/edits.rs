//! Changes to the project. Each is in the catalog when its answer is sent, and the watcher cooks what follows from it.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;

use super::files::Variant;
use crate::http::error::Answer;
use crate::http::service::{Lane, Service};
use crate::model::{self, AssetRef, Error, Result, Value};
use crate::wire::{Asset, Edited, Report};
use crate::{AssetDb, EditOptions, FixOptions, SidecarEdit};

/// Labels to put into a sidecar, and to take out.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Labels {
    add: Vec<String>,
    remove: Vec<String>,
}

/// Values by setting name. `null` takes a setting out of the sidecar.
#[derive(Default, Deserialize, ToSchema)]
#[schema(value_type = Object)]
pub(super) struct Settings(BTreeMap<String, Value>);

fn sidecar_edit(labels: Labels, settings: Settings, variant: Option<String>) -> SidecarEdit {
    let edit = variant.iter().fold(SidecarEdit::new(), |edit, variant| edit.variant(variant));
    let edit = labels.add.iter().fold(edit, |edit, label| edit.add_label(label));
    let edit = labels.remove.iter().fold(edit, |edit, label| edit.remove_label(label));
    settings
        .0
        .into_iter()
        .fold(edit, |edit, (name, value)| if value.is_null() { edit.unset(&name) } else { edit.set(&name, value) })
}

async fn edit_one(service: Service, asset: String, change: SidecarEdit) -> Answer<Json<Asset>> {
    service.run(Lane::Edit, move |db| Ok(Json(db.edit_one(&asset, &change)?.into()))).await
}

async fn apply(
    service: Service,
    work: impl FnOnce(&AssetDb) -> Result<crate::Edited> + Send + 'static,
) -> Answer<Json<Edited>> {
    Ok(Json(service.run(Lane::Edit, work).await?.into()))
}

/// A refusal says what is in the way.
fn options() -> EditOptions {
    EditOptions::new().blockers(true)
}

fn references(assets: &[String]) -> Result<Vec<AssetRef<'_>>> {
    if assets.is_empty() {
        return Err(Error::invalid("`assets` is empty; name at least one by path or GUID"));
    }
    Ok(assets.iter().map(AssetRef::from).collect())
}

/// Add and remove labels
#[utoipa::path(post, path = "/assets/{guid}/labels", request_body = Labels, responses((status = OK, description = "The asset afterwards", body = Asset)))]
pub(super) async fn labels(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Json(labels): Json<Labels>,
) -> Answer<Json<Asset>> {
    edit_one(service, asset, sidecar_edit(labels, Settings::default(), None)).await
}

/// Change settings
#[utoipa::path(patch, path = "/assets/{guid}/settings", params(Variant), request_body = Settings, responses((status = OK, description = "The asset afterwards", body = Asset)))]
pub(super) async fn settings(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(Variant { variant }): Query<Variant>,
    Json(settings): Json<Settings>,
) -> Answer<Json<Asset>> {
    edit_one(service, asset, sidecar_edit(Labels::default(), settings, variant)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EditRequest {
    /// Paths, GUIDs or folders.
    assets: Vec<String>,
    #[serde(default)]
    labels: Labels,
    #[serde(default)]
    settings: Settings,
    /// The variant that the settings are for.
    variant: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

/// Change the labels and settings of many assets
#[utoipa::path(post, path = "/edit", request_body = EditRequest, responses((status = OK, description = "Assets that refused are in `problems`", body = Edited)))]
pub(super) async fn edit(State(service): State<Service>, Json(request): Json<EditRequest>) -> Answer<Json<Edited>> {
    let change = sidecar_edit(request.labels, request.settings, request.variant);
    apply(service, move |db| db.edit(&references(&request.assets)?, &change, &options().dry_run(request.dry_run))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TransferRequest {
    /// Paths, GUIDs or folders.
    assets: Vec<String>,
    /// The new path, or the folder to put them in.
    to: String,
    /// In a Unity or Godot project, go on even if some references cannot be rewritten.
    #[serde(default)]
    force: bool,
    #[serde(default)]
    dry_run: bool,
    /// Only with `dry_run`: give the changes as a unified diff.
    #[serde(default)]
    diff: bool,
}

/// Move files or folders, with their sidecars
#[utoipa::path(post, path = "/mv", request_body = TransferRequest, responses((status = OK, description = "What was done", body = Edited)))]
pub(super) async fn mv(State(service): State<Service>, Json(request): Json<TransferRequest>) -> Answer<Json<Edited>> {
    let options = options().force(request.force).dry_run(request.dry_run).diff(request.diff);
    apply(service, move |db| db.mv_with(&references(&request.assets)?, &request.to, &options)).await
}

/// Copy files or folders, under new GUIDs
#[utoipa::path(post, path = "/cp", request_body = TransferRequest, responses((status = OK, description = "What was done", body = Edited)))]
pub(super) async fn cp(State(service): State<Service>, Json(request): Json<TransferRequest>) -> Answer<Json<Edited>> {
    let options = options().force(request.force).dry_run(request.dry_run).diff(request.diff);
    apply(service, move |db| db.cp_with(&references(&request.assets)?, &request.to, &options)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RemoveRequest {
    /// Paths, GUIDs or folders.
    assets: Vec<String>,
    /// Delete them even if they are in use.
    #[serde(default)]
    force: bool,
    #[serde(default)]
    dry_run: bool,
}

/// Delete files or folders, with their sidecars
#[utoipa::path(post, path = "/rm", request_body = RemoveRequest, responses((status = OK, description = "What was done", body = Edited)))]
pub(super) async fn rm(State(service): State<Service>, Json(request): Json<RemoveRequest>) -> Answer<Json<Edited>> {
    let options = options().force(request.force).dry_run(request.dry_run);
    apply(service, move |db| db.rm_with(&references(&request.assets)?, &options)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReplaceRequest {
    /// A path or a GUID: the asset that is used now.
    from: String,
    /// The asset to use in its place.
    to: String,
    /// Go on even if the two differ in type, or some references cannot be rewritten.
    #[serde(default)]
    force: bool,
    #[serde(default)]
    dry_run: bool,
    /// Only with `dry_run`: give the changes as a unified diff.
    #[serde(default)]
    diff: bool,
}

/// Point every reference to one asset at another
#[utoipa::path(post, path = "/replace", request_body = ReplaceRequest, responses((status = OK, description = "What was done", body = Edited)))]
pub(super) async fn replace(
    State(service): State<Service>,
    Json(request): Json<ReplaceRequest>,
) -> Answer<Json<Edited>> {
    let options = options().force(request.force).dry_run(request.dry_run).diff(request.diff);
    apply(service, move |db| db.replace(&request.from, &request.to, &options)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CreateRequest {
    path: String,
    /// The file's content.
    text: String,
}

/// Create a text asset, with a random GUID
#[utoipa::path(post, path = "/assets", request_body = CreateRequest, responses((status = CREATED, description = "The new asset", body = Asset)))]
pub(super) async fn create(
    State(service): State<Service>,
    Json(request): Json<CreateRequest>,
) -> Answer<(StatusCode, Json<Asset>)> {
    let created: model::Asset =
        service.run(Lane::Edit, move |db| db.create(&request.path, request.text.as_bytes())).await?;
    Ok((StatusCode::CREATED, Json(created.into())))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct FixRequest {
    /// Paths of the files that keep a GUID which several claim.
    keep: Vec<String>,
    /// Also delete sidecars that have no file.
    orphans: bool,
    dry_run: bool,
}

/// Repair duplicate GUIDs and broken or missing sidecars
#[utoipa::path(post, path = "/fix", request_body = FixRequest, responses((status = OK, description = "What was done", body = Edited)))]
pub(super) async fn fix(State(service): State<Service>, Json(request): Json<FixRequest>) -> Answer<Json<Edited>> {
    let options = FixOptions::new().orphans(request.orphans).dry_run(request.dry_run);
    let options = request.keep.iter().fold(options, |options, path| options.keep(path));
    apply(service, move |db| db.fix(&options)).await
}

/// Write the registry, `AssetRegistry.ron`
#[utoipa::path(post, path = "/lock", responses((status = OK, description = "What was done", body = Edited)))]
pub(super) async fn lock(State(service): State<Service>) -> Answer<Json<Edited>> {
    apply(service, AssetDb::write_registry).await
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SyncRequest {
    /// Bring the catalog up to date, but wait for no cook.
    no_import: bool,
    /// Read every source, whatever its timestamps say.
    rehash: bool,
}

/// Sync now, without waiting for the watcher to notice
#[utoipa::path(post, path = "/sync", request_body = SyncRequest, responses((status = OK, description = "Counts only what the watcher had not done already", body = Report)))]
pub(super) async fn sync(State(service): State<Service>, Json(request): Json<SyncRequest>) -> Answer<Json<Report>> {
    let options = service.sync_options().rehash(request.rehash);
    let options = if request.no_import { options.import(false) } else { options };
    Ok(Json(service.run_now(Lane::Heavy, move |db| db.sync_with(&options)).await?.into()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReimportRequest {
    /// Paths or GUIDs.
    assets: Vec<String>,
}

/// Cook assets again
#[utoipa::path(post, path = "/reimport", request_body = ReimportRequest, responses((status = OK, description = "Sent when they are cooked", body = Report)))]
pub(super) async fn reimport(
    State(service): State<Service>,
    Json(request): Json<ReimportRequest>,
) -> Answer<Json<Report>> {
    let options = service.sync_options().import(true);
    let report = service.run(Lane::Heavy, move |db| db.reimport(&references(&request.assets)?, &options));
    Ok(Json(report.await?.into()))
}
