//! The one shape of an error. The command line's JSON and the service's are both made from it.

use std::io::ErrorKind;

use crate::model::{Error, Value};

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
            Error::Refused(_) => Self::Refused,
            Error::Config { .. } => Self::Config,
            Error::Cancelled => Self::Stopping,
            Error::Corrupt { .. } => Self::Corrupt,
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
            Self::Corrupt | Self::Internal => "internal",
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

pub(crate) struct Failure {
    pub code: ErrorCode,
    /// The cause, and the remedy where one exists.
    pub message: String,
    /// Paths that look like what was meant.
    pub suggestions: Vec<String>,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let suggestions =
            if let Error::NotFound { suggestions, .. } = error { suggestions.clone() } else { Vec::new() };
        Self { code: ErrorCode::of(error), message: error.to_string(), suggestions }
    }
}

impl Failure {
    /// The document that the command line prints in place of a result.
    pub fn command_line_json(self) -> Value {
        let mut error = serde_json::json!({ "code": self.code.command_line_name(), "message": self.message });
        if !self.suggestions.is_empty() {
            error["suggestions"] = self.suggestions.into();
        }
        serde_json::json!({ "error": error })
    }
}
