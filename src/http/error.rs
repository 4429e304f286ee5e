//! The one shape of every error, and the status that each cause gets.

use std::io::ErrorKind;

use axum::Json;
use axum::body::to_bytes;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::model::Error;

const MAX_REJECTION_BYTES: usize = 4096;

pub(super) type Answer<T> = Result<T, ApiError>;

/// The body of every response with a status of 400 or more.
#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub(super) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    #[schema(inline)]
    error: Reason,
}

#[derive(Serialize, ToSchema)]
struct Reason {
    /// invalid, unauthorized, forbidden, not-found, refused, config, too-large, import-failed, not-indexed,
    /// stopping or internal.
    code: &'static str,
    /// The cause, and the remedy where one exists.
    message: String,
    /// Paths that look like what was meant.
    suggestions: Vec<String>,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let code = match status {
            StatusCode::UNAUTHORIZED => "unauthorized",
            StatusCode::FORBIDDEN => "forbidden",
            StatusCode::NOT_FOUND => "not-found",
            StatusCode::CONFLICT => "refused",
            StatusCode::PAYLOAD_TOO_LARGE => "too-large",
            StatusCode::SERVICE_UNAVAILABLE => "stopping",
            _ if status.is_client_error() => "invalid",
            _ => "internal",
        };
        Self { status, error: Reason { code, message: message.into(), suggestions: Vec::new() } }
    }

    fn with_code(mut self, code: &'static str) -> Self {
        self.error.code = code;
        self
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::NotFound { suggestions, .. } => {
                let mut answer = Self::new(StatusCode::NOT_FOUND, message);
                answer.error.suggestions = suggestions;
                answer
            }
            Error::NotIndexed => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "the project is being indexed for the first time; ask again")
                    .with_code("not-indexed")
            }
            Error::ImportFailed { .. } => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, message).with_code("import-failed")
            }
            Error::Io { source, .. } if source.kind() == ErrorKind::NotFound => {
                Self::new(StatusCode::NOT_FOUND, message)
            }
            Error::Invalid(_) | Error::Git(_) => Self::new(StatusCode::BAD_REQUEST, message),
            Error::Refused(_) => Self::new(StatusCode::CONFLICT, message),
            Error::Config { .. } => Self::new(StatusCode::CONFLICT, message).with_code("config"),
            Error::Cancelled => Self::new(StatusCode::SERVICE_UNAVAILABLE, message),
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, message),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let hint = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (self.status, hint, Json(self)).into_response()
    }
}

/// Gives the one shape to errors that axum words by itself: a bad parameter, body, method or path.
pub(super) async fn reshape(response: Response) -> Response {
    let is_json = response.headers().get(header::CONTENT_TYPE) == Some(&HeaderValue::from_static("application/json"));
    if is_json || response.status() < StatusCode::BAD_REQUEST {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = to_bytes(body, MAX_REJECTION_BYTES).await.unwrap_or_default();
    let message = match String::from_utf8_lossy(&text) {
        text if text.is_empty() => format!("{}; /api/v1/openapi.json lists what can be asked", head.status),
        text => text.into_owned(),
    };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    let status = if head.status == StatusCode::UNPROCESSABLE_ENTITY { StatusCode::BAD_REQUEST } else { head.status };
    (head.headers, ApiError::new(status, message)).into_response()
}
