//! Queries about the project as a whole. Each answers as the command of the same name does.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{Answer, ApiError};
use crate::http::paging::{Page, Paging};
use crate::http::service::{Lane, Service};
use crate::wire::analysis::{self, Impact, Size, Step, Unused};
use crate::wire::weight::{Duplicate, Shipped};
use crate::wire::{self, Export, Problem, Report};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Ends {
    /// A path or GUID; the default is the project's nearest root.
    from: Option<String>,
    /// A path or GUID.
    to: String,
}

/// The shortest chain of references between two assets
#[utoipa::path(get, path = "/why", params(Ends), responses((status = OK, description = "From first to last", body = [Step])))]
pub(super) async fn why(
    State(service): State<Service>,
    Query(Ends { from, to }): Query<Ends>,
) -> Answer<Json<Vec<Step>>> {
    let no_chain = format!("no chain of references leads from {} to {to}", from.as_deref().unwrap_or("a root"));
    let chain = service.run(Lane::Query, move |db| match &from {
        Some(from) => db.why(from, &to),
        None => db.why_used(&to),
    });
    Ok(Json(analysis::why(chain.await?.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, no_chain))?)))
}

/// What no root reaches
#[utoipa::path(
    get,
    path = "/unused",
    params(("root" = Option<Vec<String>>, Query, description = "A path or GUID, in place of the project's roots. May be repeated."), ("folder" = Option<Vec<String>>, Query, description = "List only what lies in this folder. May be repeated."), ("keep" = Option<Vec<String>>, Query, description = "A glob for what is never listed. May be repeated."), Paging),
    responses((status = OK, description = "Paging applies to `unused`", body = Unused)),
)]
pub(super) async fn unused(
    State(service): State<Service>,
    Query(query): Query<Vec<(String, String)>>,
    paging: Paging,
) -> Answer<Page<Unused>> {
    let page = service.run(Lane::Heavy, move |db| {
        let roots = query.iter().filter(|(name, _)| name == "root").map(|(_, root)| root.into());
        let options = query.iter().fold(crate::UnusedOptions::new(), |options, (name, value)| match name.as_str() {
            "folder" => options.folder(value),
            "keep" => options.keep(value),
            _ => options,
        });
        let mut answer = Unused::from(db.unused_with(&Vec::from_iter(roots), &options)?);
        let total = answer.unused.len();
        answer.unused = paging.select(answer.unused).collect();
        Ok(paging.page(answer, total))
    });
    page.await
}

/// The source bytes that an asset pulls in
#[utoipa::path(get, path = "/assets/{guid}/size", params(Paging), responses((status = OK, description = "Paging applies to `branches`", body = Size)))]
pub(super) async fn size(
    State(service): State<Service>,
    Path(asset): Path<String>,
    paging: Paging,
) -> Answer<Page<Size>> {
    let mut answer = Size::from(service.run(Lane::Query, move |db| db.size(&asset)).await?);
    let total = answer.branches.len();
    answer.branches = paging.select(answer.branches).collect();
    Ok(paging.page(answer, total))
}

/// What ships, by root and by bundle
#[utoipa::path(get, path = "/size", params(Paging), responses((status = OK, description = "Paging applies to `shared`", body = Shipped)))]
pub(super) async fn shipped(State(service): State<Service>, paging: Paging) -> Answer<Page<Shipped>> {
    let mut answer = Shipped::from(service.run(Lane::Heavy, |db| db.shipped()).await?);
    let total = answer.shared.len();
    answer.shared = paging.select(answer.shared).collect();
    Ok(paging.page(answer, total))
}

/// Files with equal content
#[utoipa::path(get, path = "/dupes", params(Paging), responses((status = OK, description = "Most bytes wasted first", body = Vec<Vec<Duplicate>>)))]
pub(super) async fn dupes(State(service): State<Service>, paging: Paging) -> Answer<Page<Vec<Vec<Duplicate>>>> {
    let groups = service.run(Lane::Heavy, |db| db.dupes_with_usage()).await?;
    let total = groups.len();
    Ok(paging.page(paging.select(groups).map(wire::list).collect(), total))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Revisions {
    /// A git revision.
    base: String,
    /// Another; the default is the working tree.
    head: Option<String>,
}

/// What a git change touches
#[utoipa::path(get, path = "/impact", params(Revisions), responses((status = OK, description = "It may take seconds", body = Impact)))]
pub(super) async fn impact(
    State(service): State<Service>,
    Query(Revisions { base, head }): Query<Revisions>,
) -> Answer<Json<Impact>> {
    service.run(Lane::Heavy, move |db| Ok(Json(db.impact(&base, head.as_deref())?.into()))).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Since {
    /// Only problems that this git revision did not have.
    since: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Checked {
    problems: Vec<Problem>,
}

/// Validate the tree by its content
#[utoipa::path(get, path = "/check", params(Since, Paging), responses((status = OK, description = "Paging applies to `problems`", body = Checked)))]
pub(super) async fn check(
    State(service): State<Service>,
    Query(Since { since }): Query<Since>,
    paging: Paging,
) -> Answer<Page<Checked>> {
    let found = service.run_now(Lane::Heavy, move |db| match since {
        Some(revision) => db.check_since(&revision),
        None => db.check(),
    });
    let found = found.await?;
    let total = found.len();
    Ok(paging.page(Checked { problems: wire::list(paging.select(found)) }, total))
}

/// What a sync would do
#[utoipa::path(get, path = "/status", responses((status = OK, description = "With `changes`", body = Report)))]
pub(super) async fn status(State(service): State<Service>) -> Answer<Json<Report>> {
    let options = service.sync_options();
    service.run(Lane::Heavy, move |db| Ok(Json(Report::with_changes(db.dry_run_sync(&options)?)))).await
}

/// The whole catalog
#[utoipa::path(get, path = "/export", responses((status = OK, description = "One document, not paged", body = Export)))]
pub(super) async fn export(State(service): State<Service>) -> Answer<Json<Export>> {
    service.run(Lane::Heavy, Export::of).await.map(Json)
}
