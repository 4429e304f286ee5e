//! What every request must pass before it is routed, and the headers that every response gets.
//!
//! Any web page can make a browser send requests to loopback. The `Host` check stops a name that
//! was rebound to this address, the `Origin` check stops other sites, and the token stops other
//! users of the machine.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::{Answer, ApiError, reshape};

pub(super) const MAX_BODY_BYTES: usize = 1 << 20;
/// An upload is held in memory.
pub(super) const MAX_UPLOAD_BYTES: usize = 256 << 20;

pub(super) struct Guard {
    /// Hashes compare in constant time, whatever the length of what was offered.
    token: blake3::Hash,
    bound: IpAddr,
    names: Vec<String>,
}

impl Guard {
    /// `names` are host names to accept besides `localhost`.
    pub fn new(token: &str, bound: IpAddr, names: Vec<String>) -> Self {
        Self { token: blake3::hash(token.as_bytes()), bound, names }
    }

    fn admit(&self, request: &Request) -> Answer<()> {
        let headers = request.headers();
        let host = text(headers, header::HOST).filter(|host| self.is_ours(host)).ok_or_else(|| {
            let message =
                "the Host header does not name this service; use the address that it printed, or --allow-host";
            ApiError::new(StatusCode::FORBIDDEN, message)
        })?;
        // The service has no TLS of its own, but a proxy may. No page can make a browser send this header.
        let is_behind_tls = text(headers, HeaderName::from_static("x-forwarded-proto")) == Some("https");
        let own_origin = format!("{}://{host}", if is_behind_tls { "https" } else { "http" });
        let is_same_origin = |origin: &HeaderValue| origin.as_bytes().eq_ignore_ascii_case(own_origin.as_bytes());
        if !headers.get_all(header::ORIGIN).iter().all(is_same_origin) {
            return Err(ApiError::new(StatusCode::FORBIDDEN, "pages from other origins may not call this service"));
        }
        if request.uri().path().starts_with("/api") && !self.has_token(headers) {
            let message = "send the token that `assetdb serve` printed, as `Authorization: Bearer TOKEN`";
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, message));
        }
        let length = text(headers, header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
        let (limit, remedy) = match request.uri().path() {
            "/api/v1/upload" => (MAX_UPLOAD_BYTES, "copy the file into the project instead"),
            _ => (MAX_BODY_BYTES, "send it in parts, or a file to /api/v1/upload"),
        };
        if length.is_some_and(|length| length > limit as u64) {
            let message = format!("the body is longer than {limit} bytes; {remedy}");
            return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        Ok(())
    }

    /// The port is not compared, so that a tunnel may use another.
    fn is_ours(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let name = authority.host();
        let is_our_address =
            |address: IpAddr| address.is_loopback() || address == self.bound || self.bound.is_unspecified();
        name.trim_matches(['[', ']']).parse().is_ok_and(is_our_address)
            || name.eq_ignore_ascii_case("localhost")
            || self.names.iter().any(|allowed| name.eq_ignore_ascii_case(allowed))
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && blake3::hash(token.trim().as_bytes()) == self.token
        })
    }
}

/// A header's value, if it is text.
pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub(super) async fn check(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let mut response = match guard.admit(&request) {
        Ok(()) => {
            escape_godot_id(&mut request);
            reshape(next.run(request).await).await
        }
        Err(refusal) => refusal.into_response(),
    };
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// Lets `uid://…` stand in a path as it was printed, although its slashes would end the segment.
pub(super) fn escape_godot_id(request: &mut Request) {
    if request.uri().path().contains("/uid://")
        && let Ok(escaped) = request.uri().to_string().replacen("/uid://", "/uid:%2F%2F", 1).parse()
    {
        *request.uri_mut() = escaped;
    }
}
