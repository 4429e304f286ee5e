//! Look-ups, searches and edges.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::AppendHeaders;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::files::Variant;
use crate::http::error::Answer;
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::model::{DEFAULT_VARIANT, Direction};
use crate::wire::analysis::{AssetWithSites, Reach};
use crate::wire::{self, Asset, Info, KnownSetting};
use crate::{SearchResults, SearchWarning};

/// One asset
#[utoipa::path(get, path = "/assets/{guid}", responses((status = OK, description = "The asset", body = Asset)))]
pub(super) async fn asset(State(service): State<Service>, Path(asset): Path<String>) -> Answer<Json<Asset>> {
    // A hit takes less time than a change of threads. A miss goes on to look for similar names.
    let found = match service.db().exact_asset(&asset)? {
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

const WARNING_HEADER: &str = "x-search-warning";
/// A client may join the values of a repeated header with commas.
const ESCAPED_IN_HEADER: &AsciiSet = &CONTROLS.add(b'%').add(b',');
/// Clients limit the size of headers, and a query may have hundreds of long terms.
const MAX_WARNINGS: usize = 4;
const MAX_WARNING_LETTERS: usize = 250;

type Warnings = AppendHeaders<Vec<(&'static str, String)>>;

fn warning_headers(warnings: &[SearchWarning]) -> Warnings {
    let header = |warning: &SearchWarning| {
        let message: String = warning.message.chars().take(MAX_WARNING_LETTERS).collect();
        (WARNING_HEADER, utf8_percent_encode(&message, ESCAPED_IN_HEADER).to_string())
    };
    AppendHeaders(warnings.iter().take(MAX_WARNINGS).map(header).collect())
}

/// Search
#[utoipa::path(get, path = "/search", params(Search, Paging), responses((status = OK, description = "Best first", body = [Asset], headers(("x-search-warning" = String, description = "Percent-encoded; one for each filter that names nothing in the project.")))))]
pub(super) async fn search(
    State(service): State<Service>,
    Query(Search { q, count }): Query<Search>,
    paging: Paging,
) -> Answer<(Warnings, Page<Vec<Asset>>)> {
    let page = service.run(Lane::Search, move |db| {
        let range = paging.range();
        // One more than is wanted shows whether there is a next page.
        let SearchResults { assets: mut found, warnings } =
            db.search_with_warnings(&q, range.start, range.len() + 1)?;
        let has_more = found.len() > range.len();
        found.truncate(range.len());
        let is_last = !has_more && (range.start == 0 || !found.is_empty());
        let total =
            if is_last { Some(range.start + found.len()) } else { count.then(|| db.search_count(&q)).transpose()? };
        Ok((warning_headers(&warnings), paging.open_page(wire::list(found), total, has_more)))
    });
    page.await
}
