//! The dependency graph, a step at a time, for a browser to draw.

use std::collections::HashMap;

use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::browse::Tally;
use crate::http::error::Answer;
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::model::{self, AssetType};
use crate::wire::analysis::Site;
use crate::wire::{self, Asset, Missing};

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Deps,
    Users,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Step {
    #[param(inline)]
    direction: Direction,
    /// List only assets of this type.
    #[param(value_type = Option<String>)]
    r#type: Option<AssetType>,
    /// Give each asset `sites`: every place that holds the reference.
    #[serde(default, rename = "where")]
    sites: bool,
}

/// One step of the graph.
#[derive(Serialize, ToSchema)]
pub(super) struct Neighbors {
    /// All neighbors, whatever type and page were asked for.
    types: Vec<Tally>,
    /// By type, then by name.
    assets: Vec<Neighbor>,
    /// References that lead nowhere, the broken before the external.
    missing: Vec<Missing>,
}

#[derive(Serialize, ToSchema)]
struct Neighbor {
    #[serde(flatten)]
    asset: Asset,
    /// input or reference.
    edge: &'static str,
    /// The first line of the user's file that names the other asset.
    line: Option<u32>,
    /// How many assets lie one step further in the same direction.
    onward: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    sites: Option<Vec<Site>>,
}

impl From<crate::Neighbor> for Neighbor {
    fn from(crate::Neighbor { asset, kind, line, onward }: crate::Neighbor) -> Self {
        Self { asset: asset.into(), edge: kind.as_str(), line, onward, sites: None }
    }
}

/// An asset's neighbors, counted by type
#[utoipa::path(get, path = "/assets/{guid}/neighbors", params(Step, Paging), responses((status = OK, description = "Paging applies to `assets`", body = Neighbors)))]
pub(super) async fn neighbors(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(step): Query<Step>,
    paging: Paging,
) -> Answer<Page<Neighbors>> {
    let direction = match step.direction {
        Direction::Deps => model::Direction::Deps,
        Direction::Users => model::Direction::Users,
    };
    let range = paging.range();
    // Finding the sites reads files.
    let lane = if step.sites { Lane::Heavy } else { Lane::Query };
    let answer = service.run(lane, move |db| {
        let sites = if step.sites { db.sites(&asset, direction)? } else { Vec::new() };
        Ok((db.neighbors(&asset, direction, step.r#type, range)?, sites))
    });
    let (found, sites) = answer.await?;
    let mut sites: HashMap<_, _> = sites.into_iter().map(|each| (each.asset.guid, each.sites)).collect();
    let with_sites = |next: crate::Neighbor| {
        let own = sites.remove(&next.asset.guid);
        Neighbor { sites: own.map(wire::list), ..next.into() }
    };
    let body = Neighbors {
        types: wire::list(found.types),
        assets: found.assets.into_iter().map(with_sites).collect(),
        missing: wire::list(found.missing),
    };
    Ok(paging.page(body, found.total))
}

/// The best connected assets
#[utoipa::path(get, path = "/hubs", params(Paging), responses((status = OK, description = "Those with most edges first", body = [Asset])))]
pub(super) async fn hubs(State(service): State<Service>, paging: Paging) -> Answer<Page<Vec<Asset>>> {
    let range = paging.range();
    let found = service.run(Lane::Query, move |db| db.hubs(range)).await?;
    Ok(paging.page(wire::list(found.assets), found.total))
}
