//! The one shape of an error. Every front end's JSON is made from it.

use std::any::Any;
use std::io::ErrorKind;

use serde::Serialize;

use super::list;
use crate::model::{self, Error, Value, panic_message};

/// What kind of failure it is, which decides the exit code and the HTTP status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorCode {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    /// A file that the catalog lists is gone.
    FileGone,
    Refused,
    Config,
    TooLarge,
    ImportFailed,
    NotIndexed,
    Stopping,
    Corrupt,
    /// The disk or the catalog failed.
    Io,
    Internal,
}

impl ErrorCode {
    pub fn of(error: &Error) -> Self {
        match error {
            Error::NotFound { .. } => Self::NotFound,
            Error::Io { source, .. } if source.kind() == ErrorKind::NotFound => Self::FileGone,
            Error::NotIndexed => Self::NotIndexed,
            Error::ImportFailed { .. } => Self::ImportFailed,
            Error::Invalid(_) | Error::Git(_) => Self::Invalid,
            Error::Refused(_) | Error::Blocked { .. } => Self::Refused,
            Error::Config { .. } => Self::Config,
            Error::Cancelled => Self::Stopping,
            Error::Corrupt { .. } => Self::Corrupt,
            Error::Io { .. } | Error::Catalog(_) => Self::Io,
            _ => Self::Internal,
        }
    }

    /// As the service spells it.
    pub fn service_name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Unauthorized => "unauthorized",
            Self::Forbidden => "forbidden",
            Self::NotFound | Self::FileGone => "not-found",
            Self::Refused => "refused",
            Self::Config => "config",
            Self::TooLarge => "too-large",
            Self::ImportFailed => "import-failed",
            Self::NotIndexed => "not-indexed",
            Self::Stopping => "stopping",
            Self::Corrupt | Self::Io | Self::Internal => "internal",
        }
    }

    /// As the command line spells it. It prints JSON only where the answer is no, so it has fewer names.
    fn command_line_name(self) -> &'static str {
        match self {
            Self::NotFound | Self::ImportFailed => self.service_name(),
            Self::Corrupt => "corrupt",
            _ => "refused",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Failure {
    pub code: ErrorCode,
    /// The cause, and the remedy where one exists.
    pub message: String,
    /// Paths that look like what was meant.
    pub suggestions: Vec<String>,
    pub blockers: Vec<model::Blocker>,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let mut failure = Self::new(ErrorCode::of(error), error.to_string());
        match error {
            Error::NotFound { suggestions, .. } => failure.suggestions.clone_from(suggestions),
            Error::Blocked { blockers, .. } => failure.blockers.clone_from(blockers),
            _ => {}
        }
        failure
    }
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), suggestions: Vec::new(), blockers: Vec::new() }
    }

    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        Self::new(ErrorCode::Internal, format!("a bug in assetdb: {}", panic_message(panic)))
    }

    /// The document that the command line prints in place of a result.
    pub fn command_line_json(self) -> Value {
        let mut error = serde_json::json!({ "code": self.code.command_line_name(), "message": self.message });
        if !self.suggestions.is_empty() {
            error["suggestions"] = self.suggestions.into();
        }
        serde_json::json!({ "error": error })
    }
}

/// The body of every response with a status of 400 or more.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(as = Error))]
pub(crate) struct ErrorBody {
    #[cfg_attr(feature = "server", schema(inline))]
    pub error: Reason,
}

#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Reason {
    /// invalid, unauthorized, forbidden, not-found, refused, config, too-large, import-failed, not-indexed,
    /// stopping or internal.
    code: &'static str,
    /// The cause, and the remedy where one exists.
    message: String,
    /// Paths that look like what was meant.
    suggestions: Vec<String>,
    /// The files that stand in the way of an edit, if any do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "server", schema(inline, required = false))]
    blockers: Vec<Blocker>,
}

impl From<Failure> for ErrorBody {
    fn from(Failure { code, message, suggestions, blockers }: Failure) -> Self {
        Self { error: Reason { code: code.service_name(), message, suggestions, blockers: list(blockers) } }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
struct Blocker {
    /// in-use, root, maybe-in-use, blind-spot, not-rewritable, other-type or taken.
    kind: &'static str,
    /// What was to be removed, replaced or made.
    asset: Option<String>,
    /// What is in the way.
    file: String,
    line: Option<u32>,
}

impl From<model::Blocker> for Blocker {
    fn from(model::Blocker { kind, asset, file, line }: model::Blocker) -> Self {
        Self { kind: kind.as_str(), asset: asset.map(|path| path.to_string()), file, line }
    }
}
