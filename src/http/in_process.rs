//! The routes, called with no socket. The caller is the process itself, so nothing is guarded.

use std::sync::LazyLock;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderName, header};
use axum::response::Response;
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::error::reshape;
use super::guard::{escape_godot_id, text};
use super::openapi::PREFIX;
use super::paging::TOTAL_HEADER;
use super::routes;
use super::service::Service;
use crate::wire::{ErrorCode, Failure};
use crate::{AssetDb, Cancel, Error, SyncOptions};

/// What an address cannot hold, and so can only be meant as text.
const UNWRITABLE: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'\\').add(b'^').add(b'`').add(b'{').add(b'}');

static ROUTES: LazyLock<Router<Service>> = LazyLock::new(routes::router);

pub(crate) struct Call<'a> {
    pub method: &'a str,
    /// With its query, and with or without `/api/v1`.
    pub path: &'a str,
    pub body: &'a str,
}

pub(crate) struct Reply {
    pub content_type: String,
    pub body: Vec<u8>,
    /// The length of the whole list, if this is a page of one that was counted.
    pub total: Option<u64>,
}

impl Call<'_> {
    /// Blocks until it is answered. Whatever it cooks is cooked with `sync`, until `cancel` is raised.
    pub fn answer(&self, db: &AssetDb, sync: SyncOptions, cancel: Cancel) -> Result<Reply, Failure> {
        let request = self.request()?;
        let routes = ROUTES.clone().with_state::<()>(Service::unwatched(db.clone(), sync, cancel));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.map_err(|error| Failure::from(&Error::io("answer in", db.root())(error)))?;
        runtime.block_on(async {
            let Ok(response) = TowerToHyperService::new(routes).call(request).await;
            read(reshape(response).await).await
        })
    }

    fn request(&self) -> Result<Request, Failure> {
        let Self { method, path, body } = *self;
        let route = path.strip_prefix(PREFIX).unwrap_or(path).trim_start_matches('/');
        let request = Request::builder()
            .method(method.to_ascii_uppercase().as_str())
            .uri(format!("{PREFIX}/{}", utf8_percent_encode(route, UNWRITABLE)))
            .header(header::CONTENT_TYPE, "application/json")
            .body(Body::from(body.to_owned()));
        let mut request =
            request.map_err(|error| Failure::new(ErrorCode::Invalid, format!("`{method} {path}`: {error}")))?;
        escape_godot_id(&mut request);
        Ok(request)
    }
}

async fn read(response: Response) -> Result<Reply, Failure> {
    let (mut head, body) = response.into_parts();
    if let Some(mut failure) = head.extensions.remove::<Failure>() {
        if failure.code == ErrorCode::NotIndexed {
            // The service says that it is indexing, which here nobody may be.
            failure.message = Error::NotIndexed.to_string();
        }
        return Err(failure);
    }
    let content_type = text(&head.headers, header::CONTENT_TYPE).unwrap_or_default().to_owned();
    if content_type == "text/event-stream" {
        return Err(Failure::new(ErrorCode::Invalid, "a stream of events has no end; start a watcher instead"));
    }
    let total = text(&head.headers, HeaderName::from_static(TOTAL_HEADER)).and_then(|total| total.parse().ok());
    let body = to_bytes(body, usize::MAX).await.map_err(|error| Failure::new(ErrorCode::Io, error.to_string()))?;
    Ok(Reply { content_type, body: body.into(), total })
}
