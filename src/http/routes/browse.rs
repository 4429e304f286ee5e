//! What a browser of assets shows: the project at a glance, its folders and their sizes.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Answer;
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::wire::{self, Asset, tally};
use crate::{AssetDb, BrowseOptions, BrowseOrder, SizeKind, Totals};

/// The sidebar has no room for more, and the others can still be searched for.
const MAX_LABELS: usize = 200;

/// How many of something share a name.
#[derive(Serialize, ToSchema)]
pub(super) struct Tally {
    name: String,
    count: usize,
}

impl<Name: ToString> From<(Name, usize)> for Tally {
    fn from((name, count): (Name, usize)) -> Self {
        Self { name: name.to_string(), count }
    }
}

#[derive(Serialize, ToSchema)]
struct ProblemTally {
    /// The problem code.
    name: &'static str,
    severity: &'static str,
    count: usize,
}

/// The project at a glance. Tallies come commonest first.
#[derive(Serialize, ToSchema)]
pub(super) struct Project {
    /// The name of its folder.
    name: String,
    /// native, unity or godot.
    kind: &'static str,
    /// False until the first diff pass of a new catalog has ended.
    indexed: bool,
    /// False for a Unity or Godot project that is served without `--write`.
    editable: bool,
    /// Changes with the assets, their sidecars and `Assets.toml`, and stays the same while they are only cooked.
    revision: String,
    /// Follow events from this number to miss no later change.
    seq: u64,
    assets: usize,
    /// Source bytes.
    size: u64,
    types: Vec<Tally>,
    /// At most 200.
    labels: Vec<Tally>,
    problems: Vec<ProblemTally>,
    /// What is wrong with `Assets.toml`. Until it is fixed, answers are as of the last pass.
    config_fault: Option<String>,
}

/// The project at a glance
#[utoipa::path(get, path = "/project", responses((status = OK, description = "Answered even before the first index", body = Project)))]
pub(super) async fn project(State(service): State<Service>) -> Answer<Json<Project>> {
    let project = service.run_now(Lane::Query, |db| {
        let revision = format!("{:016x}", db.problems_mark()?);
        let (seq, indexed) = (db.last_seq()?, db.is_indexed()?);
        let problems = if indexed { db.problems()? } else { Vec::new() };
        let problems = tally(problems.iter().map(|problem| (problem.code.as_str(), problem.severity.as_str())));
        let totals = if indexed { db.totals()? } else { Totals::default() };
        Ok(Project {
            name: db.root().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            kind: db.kind().as_str(),
            indexed,
            editable: db.require_editable().is_ok(),
            revision,
            seq,
            config_fault: db.config_fault(),
            assets: totals.assets,
            size: totals.size,
            types: wire::list(totals.types),
            labels: wire::list(totals.labels.into_iter().take(MAX_LABELS)),
            problems: problems
                .into_iter()
                .map(|((name, severity), count)| ProblemTally { name, severity, count })
                .collect(),
        })
    });
    project.await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Within {
    /// From the project root, which is the default.
    #[serde(default)]
    folder: String,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Path,
    Name,
    Type,
    Size,
    Natural,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Listing {
    /// List only what this search finds.
    #[serde(default)]
    q: String,
    /// By path unless given, or for a search the best match first. Sizes come largest first.
    /// `natural` is by path, in any case, with `frame2` before `frame10`.
    #[param(inline)]
    sort: Option<Sort>,
}

impl Listing {
    fn options(&self) -> BrowseOptions {
        let order = match self.sort {
            None if !self.q.is_empty() => BrowseOrder::BestMatch,
            None | Some(Sort::Path) => BrowseOrder::Path,
            Some(Sort::Name) => BrowseOrder::Name,
            Some(Sort::Type) => BrowseOrder::Type,
            Some(Sort::Size) => BrowseOrder::Size,
            Some(Sort::Natural) => BrowseOrder::Natural,
        };
        BrowseOptions::new().recursive(true).search(&self.q).order(order)
    }

    fn lane(&self) -> Lane {
        if self.q.is_empty() { Lane::Query } else { Lane::Search }
    }
}

/// All assets below a folder, or those that a search finds there
#[utoipa::path(get, path = "/assets", params(Within, Listing, Paging), responses((status = OK, description = "The assets", body = [Asset])))]
pub(super) async fn assets(
    State(service): State<Service>,
    Query(within): Query<Within>,
    Query(listing): Query<Listing>,
    paging: Paging,
) -> Answer<Page<Vec<Asset>>> {
    let options = listing.options().range(paging.range());
    let found = service.run(listing.lane(), move |db| db.browse(&within.folder, &options)).await?;
    Ok(paging.page(wire::list(found.assets), found.total))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Position {
    /// From 0; null if the list does not hold the asset.
    position: Option<usize>,
}

/// Where an asset is in the list that `/assets` gives
#[utoipa::path(get, path = "/assets/{guid}/position", params(Within, Listing), responses((status = OK, description = "Its offset", body = Position)))]
pub(super) async fn position(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(within): Query<Within>,
    Query(listing): Query<Listing>,
) -> Answer<Json<Position>> {
    let options = listing.options().range(0..0);
    let found =
        service.run(listing.lane(), move |db| db.browse(&within.folder, &options.until(db.asset(&asset)?.guid)));
    Ok(Json(Position { position: found.await?.total.checked_sub(1) }))
}

/// Some assets, counted. Tallies come commonest first.
#[derive(Serialize, ToSchema)]
pub(super) struct Tallies {
    /// Source bytes.
    size: u64,
    types: Vec<Tally>,
    /// At most 200.
    labels: Vec<Tally>,
}

impl Tallies {
    pub fn of(counted: &[crate::Asset]) -> Self {
        // Searches ignore case, so `Hero` and `hero` are one label.
        let mut spellings = HashMap::new();
        let labels = counted.iter().flat_map(|asset| &asset.labels);
        let labels = tally(labels.map(|label| *spellings.entry(label.to_lowercase()).or_insert(label)));
        Self {
            size: counted.iter().map(|asset| asset.size).sum(),
            types: wire::list(tally(counted.iter().map(|asset| asset.asset_type))),
            labels: wire::list(labels.into_iter().take(MAX_LABELS)),
        }
    }
}

/// The types and labels below a folder
#[utoipa::path(get, path = "/tallies", params(Within), responses((status = OK, description = "Their counts", body = Tallies)))]
pub(super) async fn tallies(State(service): State<Service>, Query(within): Query<Within>) -> Answer<Json<Tallies>> {
    let all = BrowseOptions::new().recursive(true);
    service.run(Lane::Query, move |db| Ok(Json(Tallies::of(&db.browse(&within.folder, &all)?.assets)))).await
}

/// The variants that `Assets.toml` and the sidecars declare
#[utoipa::path(get, path = "/variants", responses((status = OK, description = "Their names, sorted", body = [String])))]
pub(super) async fn variants(State(service): State<Service>) -> Answer<Json<Vec<String>>> {
    service.run(Lane::Query, AssetDb::variants).await.map(Json)
}

/// A folder, with the totals of all that lies below it.
#[derive(Serialize, ToSchema)]
pub(super) struct Folder {
    path: String,
    assets: usize,
    size: u64,
    has_folders: bool,
}

impl From<crate::Folder> for Folder {
    fn from(crate::Folder { path, assets, size, has_folders }: crate::Folder) -> Self {
        Self { path, assets, size, has_folders }
    }
}

/// The folders directly in a folder
#[utoipa::path(get, path = "/folders", params(Within, Paging), responses((status = OK, description = "Those with assets, by name", body = [Folder])))]
pub(super) async fn folders(
    State(service): State<Service>,
    Query(within): Query<Within>,
    paging: Paging,
) -> Answer<Page<Vec<Folder>>> {
    service.run(Lane::Query, move |db| Ok(paging.cut(db.folders(&within.folder)?))).await
}

/// A folder, an asset, or the rest of a folder, and its source bytes.
#[derive(Serialize, ToSchema)]
pub(super) struct SizeNode {
    /// folder, asset, or rest: all that is too small to list.
    kind: &'static str,
    path: String,
    guid: Option<String>,
    size: u64,
    assets: usize,
    /// The type that has most of the bytes.
    #[serde(rename = "type")]
    asset_type: &'static str,
    /// Largest first; none if all are too small to list.
    #[schema(no_recursion)]
    children: Vec<SizeNode>,
}

impl From<crate::SizeNode> for SizeNode {
    fn from(crate::SizeNode { kind, path, size, assets: count, asset_type, children }: crate::SizeNode) -> Self {
        let (kind, guid) = match kind {
            SizeKind::Folder => ("folder", None),
            SizeKind::Asset(guid) => ("asset", Some(guid)),
            SizeKind::Rest => ("rest", None),
        };
        Self { kind, path, guid, size, assets: count, asset_type: asset_type.as_str(), children: wire::list(children) }
    }
}

/// Where a folder's bytes are
#[utoipa::path(get, path = "/sizes", params(Within), responses((status = OK, description = "A tree, pruned for a treemap", body = SizeNode)))]
pub(super) async fn sizes(State(service): State<Service>, Query(within): Query<Within>) -> Answer<Json<SizeNode>> {
    service.run(Lane::Query, move |db| Ok(Json(db.folder_sizes(&within.folder)?.into()))).await
}
