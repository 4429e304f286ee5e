//! Paged lists. The body keeps the shape that the command line prints, and headers say the rest.

use std::ops::Range;

use axum::Json;
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::wire;

pub(super) const TOTAL_HEADER: &str = "x-total-count";
const MAX_LIMIT: u64 = 1000;

/// The part of a list that a request asks for.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// How many items to pass over.
    offset: Option<u32>,
    /// How many to return. The default, and the most, is 1000.
    limit: Option<u64>,
    #[serde(skip)]
    uri: Uri,
}

impl<S: Send + Sync> FromRequestParts<S> for Paging {
    type Rejection = <Query<Self> as FromRequestParts<S>>::Rejection;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        Query::try_from_uri(&parts.uri).map(|Query(paging)| Self { uri: parts.uri.clone(), ..paging })
    }
}

impl Paging {
    /// The positions in the whole list that are wanted.
    pub fn range(&self) -> Range<usize> {
        let start = self.offset.unwrap_or(0) as usize;
        start..start.saturating_add(self.limit.map_or(MAX_LIMIT, |limit| limit.min(MAX_LIMIT)) as usize)
    }

    /// The wanted part of a whole list.
    pub fn select<T>(&self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().take(self.range().end).skip(self.range().start)
    }

    /// The wanted part of a whole list, in its wire form.
    pub fn cut<Item, Wire: From<Item>>(&self, all: Vec<Item>) -> Page<Vec<Wire>> {
        let total = all.len();
        self.page(wire::list(self.select(all)), total)
    }

    /// A body that already holds the wanted part of a list of `total` items.
    pub fn page<T>(&self, body: T, total: usize) -> Page<T> {
        self.open_page(body, Some(total), self.range().end < total)
    }

    /// As [`page`](Self::page), for a list whose length may be unknown.
    pub fn open_page<T>(&self, body: T, total: Option<usize>, has_more: bool) -> Page<T> {
        let range = self.range();
        Page { body, total, next: (has_more && !range.is_empty()).then(|| self.link_from(range.end)) }
    }

    fn link_from(&self, offset: usize) -> String {
        let kept = self
            .uri
            .query()
            .unwrap_or_default()
            .split('&')
            .filter(|pair| !pair.is_empty() && !pair.starts_with("offset="));
        let query: String = kept.flat_map(|pair| [pair, "&"]).collect();
        format!("<{}?{query}offset={offset}>; rel=\"next\"", self.uri.path())
    }
}

pub(super) struct Page<T> {
    body: T,
    total: Option<usize>,
    next: Option<String>,
}

impl<T: Serialize> IntoResponse for Page<T> {
    fn into_response(self) -> Response {
        (self.total.map(|total| [(TOTAL_HEADER, total)]), self.next.map(|next| [(header::LINK, next)]), Json(self.body))
            .into_response()
    }
}
