//! The routes of the API. Each handler's attribute gives its method and path, for both the router
//! and the OpenAPI document.

mod about;
mod analysis;
mod assets;
mod browse;
mod edits;
mod events;
mod files;
mod graph;
mod pack;
mod problems;
mod selection;
mod upload;

use std::sync::LazyLock;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use utoipa::OpenApi;

use super::guard::MAX_BODY_BYTES;
use super::openapi::{complete, mount};
use super::service::Service;

/// Lists each handler once, for the document and the router alike.
macro_rules! routes {
    ($($module:ident: $($handler:ident)*,)*) => {
        #[derive(OpenApi)]
        #[openapi(
            info(title = "assetdb", description = "The HTTP API of `assetdb serve`."),
            paths($($($module::$handler,)*)*),
            components(schemas(events::Progress)),
        )]
        struct Api;

        pub(super) fn router() -> Router<Service> {
            let router = Router::new();
            $($(let router = mount(router, &DOCUMENT, stringify!($handler), $module::$handler);)*)*
            router.layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        }
    };
}

routes! {
    about: health openapi,
    assets: asset info deps users search,
    browse: project assets position tallies variants folders sizes,
    selection: selection,
    graph: neighbors hubs,
    problems: problems findings,
    analysis: why unused size shipped dupes impact check status export,
    files: source artifact thumbnail,
    edits: labels settings edit mv cp rm replace create fix lock sync reimport,
    events: events,
    upload: upload,
    pack: pack,
}

static DOCUMENT: LazyLock<utoipa::openapi::OpenApi> = LazyLock::new(|| complete(Api::openapi()));
