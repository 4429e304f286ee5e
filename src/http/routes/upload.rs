//! New assets of any content. This is the only route whose body may be large.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Query, Request, State};
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::http::error::{Answer, ApiError};
use crate::http::guard::MAX_UPLOAD_BYTES;
use crate::http::service::{Lane, Service};
use crate::wire::Asset;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Destination {
    /// The new file, from the project root. Missing folders are made, and nothing is overwritten.
    path: String,
}

/// Create an asset from the bytes of the body, with a random GUID
#[utoipa::path(
    post,
    path = "/upload",
    params(Destination),
    request_body(description = "The file, of at most 256 MiB", content_type = "application/octet-stream"),
    responses((status = CREATED, description = "The new asset", body = Asset)),
)]
pub(super) async fn upload(
    State(service): State<Service>,
    Query(Destination { path }): Query<Destination>,
    mut request: Request,
) -> Answer<(StatusCode, Json<Asset>)> {
    DefaultBodyLimit::max(MAX_UPLOAD_BYTES).apply(&mut request);
    let bytes = Bytes::from_request(request, &()).await;
    let bytes = bytes.map_err(|rejection| ApiError::new(rejection.status(), rejection.body_text()))?;
    let created = service.run(Lane::Edit, move |db| db.create(&path, &bytes)).await?;
    Ok((StatusCode::CREATED, Json(created.into())))
}
