//! The problems that stand, in the order in which a person should read them.

use std::cmp::Reverse;

use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::AssetDb;
use crate::http::error::Answer;
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::model::{self, ProblemCode, Result};
use crate::wire::Problem;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OfCode {
    /// List only problems with this code.
    #[param(value_type = Option<String>)]
    code: Option<ProblemCode>,
}

/// A problem, and the asset at its path if there is one.
#[derive(Serialize, ToSchema)]
pub(super) struct AssetProblem {
    #[serde(flatten)]
    problem: Problem,
    guid: Option<String>,
}

fn with_assets(db: &AssetDb, found: impl IntoIterator<Item = model::Problem>) -> Result<Vec<AssetProblem>> {
    let with_asset = |problem: model::Problem| {
        let guid = db.exact_asset(&problem.path)?.map(|asset| asset.guid_text);
        Ok(AssetProblem { problem: problem.into(), guid })
    };
    found.into_iter().map(with_asset).collect()
}

/// The problems that stand
#[utoipa::path(get, path = "/problems", params(OfCode, Paging), responses((status = OK, description = "Errors first and external references last, each by path", body = [AssetProblem])))]
pub(super) async fn problems(
    State(service): State<Service>,
    Query(OfCode { code }): Query<OfCode>,
    paging: Paging,
) -> Answer<Page<Vec<AssetProblem>>> {
    let page = service.run(Lane::Query, move |db| {
        let mut all = db.problems()?;
        all.retain(|problem| code.is_none_or(|code| problem.code == code));
        // Hundreds of references into absent packages are usual, and must not bury the few real breaks.
        all.sort_by_key(|problem| (Reverse(problem.severity), problem.code == ProblemCode::ExternalReference));
        let total = all.len();
        Ok(paging.page(with_assets(db, paging.select(all))?, total))
    });
    page.await
}

/// What `check` finds, with the asset that each problem is about
#[utoipa::path(get, path = "/findings", responses((status = OK, description = "Not paged, since each answer reads every file", body = [AssetProblem])))]
pub(super) async fn findings(State(service): State<Service>) -> Answer<Json<Vec<AssetProblem>>> {
    service.run(Lane::Heavy, |db| with_assets(db, db.check()?)).await.map(Json)
}
