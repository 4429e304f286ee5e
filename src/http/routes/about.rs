//! The routes about the service itself. They never touch the catalog.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::OpenApi;

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    status: &'static str,
    /// The release of assetdb.
    version: &'static str,
}

/// Whether the service is up
#[utoipa::path(get, path = "/health", responses((status = OK, description = "It is", body = Health)))]
pub(super) async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// This document
#[utoipa::path(get, path = "/openapi.json", responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
pub(super) async fn openapi() -> Json<&'static OpenApi> {
    Json(&super::DOCUMENT)
}
