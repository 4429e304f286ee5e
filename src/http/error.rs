//! The one shape of every error, and the status that each cause gets.

use axum::body::to_bytes;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

use crate::model::Error;
use crate::wire::{ErrorBody, ErrorCode, Failure};

const MAX_REJECTION_BYTES: usize = 4096;

pub(super) type Answer<T> = Result<T, ApiError>;

pub(super) struct ApiError {
    status: StatusCode,
    failure: Failure,
}

impl ApiError {
    /// For what the service itself turns down.
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let code = match status {
            StatusCode::UNAUTHORIZED => ErrorCode::Unauthorized,
            StatusCode::FORBIDDEN => ErrorCode::Forbidden,
            StatusCode::NOT_FOUND => ErrorCode::NotFound,
            StatusCode::CONFLICT => ErrorCode::Refused,
            StatusCode::PAYLOAD_TOO_LARGE => ErrorCode::TooLarge,
            StatusCode::SERVICE_UNAVAILABLE => ErrorCode::Stopping,
            _ if status.is_client_error() => ErrorCode::Invalid,
            _ => ErrorCode::Internal,
        };
        Self { status, failure: Failure::new(code, message) }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let mut failure = Failure::from(&error);
        if failure.code == ErrorCode::NotIndexed {
            failure.message = "the project is being indexed; ask again".to_owned();
        }
        let status = match failure.code {
            ErrorCode::NotFound | ErrorCode::FileGone => StatusCode::NOT_FOUND,
            ErrorCode::NotIndexed | ErrorCode::Stopping => StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::ImportFailed => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorCode::Invalid => StatusCode::BAD_REQUEST,
            ErrorCode::Refused | ErrorCode::Config => StatusCode::CONFLICT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, failure }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let hint = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        // The extension is for a caller in this process.
        (self.status, hint, Extension(self.failure.clone()), Json(ErrorBody::from(self.failure))).into_response()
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
