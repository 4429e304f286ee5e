//! The problems that stand, in the order in which a person should read them.

use std::cmp::Reverse;

use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Answer;
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::model::{ProblemCode, Result};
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
        let listed = paging.select(all).map(|problem| {
            let guid = db.exact_asset(&problem.path)?.map(|asset| asset.guid_text);
            Ok(AssetProblem { problem: problem.into(), guid })
        });
        Ok(paging.page(listed.collect::<Result<_>>()?, total))
    });
    page.await
}
