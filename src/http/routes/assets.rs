//! Look-ups, searches and edges.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::files::Variant;
use crate::http::error::Answer;
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::model::{DEFAULT_VARIANT, Direction};
use crate::wire::analysis::{AssetWithSites, Reach};
use crate::wire::{self, Asset, Info, KnownSetting};

/// One asset
#[utoipa::path(get, path = "/assets/{guid}", responses((status = OK, description = "The asset", body = Asset)))]
pub(super) async fn asset(State(service): State<Service>, Path(asset): Path<String>) -> Answer<Json<Asset>> {
    // A hit takes less time than a change of threads. A miss goes on to look for similar names.
    let found = match service.indexed().await?.exact_asset(&asset)? {
        Some(found) => found,
        None => service.run(Lane::Query, move |db| db.asset(&asset)).await?,
    };
    Ok(Json(found.into()))
}

/// All that is known about an asset, and the settings that its handler understands.
#[derive(Serialize, ToSchema)]
pub(super) struct Details {
    #[serde(flatten)]
    info: Info,
    known_settings: Vec<KnownSetting>,
}

/// All that is known about an asset
#[utoipa::path(get, path = "/assets/{guid}/info", params(Variant), responses((status = OK, description = "As `assetdb info`", body = Details)))]
pub(super) async fn info(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(Variant { variant }): Query<Variant>,
) -> Answer<Json<Details>> {
    let details = service.run(Lane::Query, move |db| {
        let mut info = db.variant_info(&asset, variant.as_deref().unwrap_or(DEFAULT_VARIANT))?;
        let known_settings = wire::list(std::mem::take(&mut info.schema));
        // Drawing one takes long, and is left to the thumbnail route.
        let thumbnail = db.cached_thumbnail(&info.asset);
        Ok(Details { info: Info::new(db, info, thumbnail), known_settings })
    });
    details.await.map(Json)
}

/// What an asset needs
#[utoipa::path(get, path = "/assets/{guid}/deps", params(Reach, Paging), responses((status = OK, description = "By path", body = [AssetWithSites])))]
pub(super) async fn deps(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(reach): Query<Reach>,
    paging: Paging,
) -> Answer<Page<Vec<AssetWithSites>>> {
    follow(service, asset, Direction::Deps, reach, paging).await
}

/// What depends on an asset
#[utoipa::path(get, path = "/assets/{guid}/users", params(Reach, Paging), responses((status = OK, description = "By path", body = [AssetWithSites])))]
pub(super) async fn users(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(reach): Query<Reach>,
    paging: Paging,
) -> Answer<Page<Vec<AssetWithSites>>> {
    follow(service, asset, Direction::Users, reach, paging).await
}

async fn follow(
    service: Service,
    asset: String,
    direction: Direction,
    reach: Reach,
    paging: Paging,
) -> Answer<Page<Vec<AssetWithSites>>> {
    service.run(Lane::Query, move |db| Ok(paging.cut(reach.follow(db, &asset, direction)?))).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Search {
    /// Words and filters, as `assetdb search` takes them.
    #[serde(default)]
    q: String,
    /// Count all matches, for `X-Total-Count`. Without this a search can stop early.
    #[serde(default)]
    count: bool,
}

/// Search
#[utoipa::path(get, path = "/search", params(Search, Paging), responses((status = OK, description = "Best first", body = [Asset])))]
pub(super) async fn search(
    State(service): State<Service>,
    Query(Search { q, count }): Query<Search>,
    paging: Paging,
) -> Answer<Page<Vec<Asset>>> {
    let page = service.run(Lane::Query, move |db| {
        let range = paging.range();
        // One more than is wanted shows whether there is a next page.
        let mut found = db.search_page(&q, range.start, range.len() + 1)?;
        let has_more = found.len() > range.len();
        found.truncate(range.len());
        let is_last = !has_more && (range.start == 0 || !found.is_empty());
        let total =
            if is_last { Some(range.start + found.len()) } else { count.then(|| db.search_count(&q)).transpose()? };
        Ok(paging.open_page(wire::list(found), total, has_more))
    });
    page.await
}
