//! An asset's bytes: its source, its artifact and its thumbnail.
//!
//! A request names an asset and never a file, so only what the catalog lists can be read.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::ops::Range;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use utoipa::IntoParams;

use crate::http::error::{Answer, ApiError};
use crate::http::guard::text;
use crate::http::service::{Lane, Service};
use crate::model::{Error, Result};

const CHUNK_BYTES: usize = 256 << 10;
/// Whatever a project's file holds, a browser must never run it as a page of this origin.
const DOWNLOAD: [(header::HeaderName, &str); 3] = [
    (header::CONTENT_TYPE, "application/octet-stream"),
    (header::CONTENT_DISPOSITION, "attachment"),
    (header::ACCEPT_RANGES, "bytes"),
];

/// An asset's source file
#[utoipa::path(get, path = "/assets/{guid}/source", responses(
    (status = OK, description = "The file as it is now", content_type = "application/octet-stream"),
    (status = PARTIAL_CONTENT, description = "The part that `Range` names", content_type = "application/octet-stream"),
))]
pub(super) async fn source(
    State(service): State<Service>,
    Path(asset): Path<String>,
    headers: HeaderMap,
) -> Answer<Response> {
    let opened = service.run(Lane::Query, move |db| {
        let asset = db.asset(&asset)?;
        let file = db.open_source(&asset)?;
        Ok((file.metadata().map_err(Error::io("read", &asset.path))?.len(), file))
    });
    let (size, file) = opened.await?;
    download(&headers, size, |range| streamed(file, range))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Variant {
    /// A variant from `Assets.toml`.
    pub variant: Option<String>,
}

/// An asset's cooked payload
///
/// It is cooked first if it is stale. An asset with no cook step is served from its source.
#[utoipa::path(get, path = "/assets/{guid}/artifact", params(Variant), responses(
    (status = OK, description = "A standard file", content_type = "application/octet-stream", headers(
        ("x-payload-type" = String, description = "Its format, such as ktx2 or glb"),
    )),
    (status = PARTIAL_CONTENT, description = "The part that `Range` names", content_type = "application/octet-stream"),
))]
pub(super) async fn artifact(
    State(service): State<Service>,
    Path(asset): Path<String>,
    Query(Variant { variant }): Query<Variant>,
    headers: HeaderMap,
) -> Answer<Response> {
    let payload = service.run(Lane::Heavy, move |db| {
        let asset = db.asset(&asset)?;
        db.require_inside(&asset)?;
        db.payload(&asset, variant.as_deref())
    });
    let payload = payload.await?;
    let format = [("x-payload-type", payload.payload_type.to_string())];
    Ok((format, download_bytes(&headers, Bytes::from_owner(payload.bytes))?).into_response())
}

/// An asset's thumbnail
#[utoipa::path(get, path = "/assets/{guid}/thumbnail", responses(
    (status = OK, description = "At most 256 pixels on a side", content_type = "image/png"),
    (status = NO_CONTENT, description = "The asset has no image"),
))]
pub(super) async fn thumbnail(State(service): State<Service>, Path(asset): Path<String>) -> Answer<Response> {
    let png = service.run(Lane::Thumbnail, move |db| {
        let asset = db.asset(&asset)?;
        db.require_inside(&asset)?;
        db.thumbnail(&asset)?.map(|file| std::fs::read(&file).map_err(Error::io("read", &file))).transpose()
    });
    Ok(match png.await? {
        Some(png) => ([(header::CONTENT_TYPE, "image/png")], png).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

fn download_bytes(request: &HeaderMap, bytes: Bytes) -> Answer<Response> {
    download(request, bytes.len() as u64, |range| Ok(bytes.slice(range.start as usize..range.end as usize).into()))
}

/// Sends all of `size` bytes, or the range that the request names.
fn download(request: &HeaderMap, size: u64, body: impl FnOnce(Range<u64>) -> Result<Body>) -> Answer<Response> {
    let part = text(request, header::RANGE).and_then(|range| byte_range(range, size));
    if part.as_ref().is_some_and(Range::is_empty) {
        let refusal = ApiError::new(
            StatusCode::RANGE_NOT_SATISFIABLE,
            format!("the range holds none of the file's {size} bytes"),
        );
        return Ok(([(header::CONTENT_RANGE, format!("bytes */{size}"))], refusal).into_response());
    }
    let position =
        part.as_ref().map(|part| [(header::CONTENT_RANGE, format!("bytes {}-{}/{size}", part.start, part.end - 1))]);
    let status = if part.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let range = part.unwrap_or(0..size);
    Ok((status, DOWNLOAD, position, [(header::CONTENT_LENGTH, range.end - range.start)], body(range)?).into_response())
}

/// `None` unless the header names one range of bytes; HTTP lets a server ignore any other.
fn byte_range(header: &str, size: u64) -> Option<Range<u64>> {
    Some(match header.strip_prefix("bytes=")?.trim().split_once('-')? {
        ("", length) => size.saturating_sub(length.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => first.parse().ok()?..last.parse::<u64>().ok()?.saturating_add(1).min(size),
    })
}

fn streamed(mut file: File, range: Range<u64>) -> Result<Body> {
    file.seek(SeekFrom::Start(range.start)).map_err(Error::io("read", "the source"))?;
    let wanted = tokio::fs::File::from_std(file).take(range.end - range.start);
    Ok(Body::from_stream(stream::try_unfold(wanted, |mut wanted| async {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        let length = wanted.read_buf(&mut chunk).await?;
        Ok::<_, std::io::Error>((length > 0).then_some((chunk, wanted)))
    })))
}
