//! The document that stands in for a result when the answer is no.

use serde::Serialize;

use crate::model::Error;

#[derive(Serialize)]
pub(crate) struct Failure {
    error: Reason,
}

#[derive(Serialize)]
struct Reason {
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggestions: Vec<String>,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let (code, suggestions) = match error {
            Error::NotFound { suggestions, .. } => ("not-found", suggestions.clone()),
            Error::ImportFailed { .. } => ("import-failed", Vec::new()),
            Error::Corrupt { .. } => ("corrupt", Vec::new()),
            _ => ("refused", Vec::new()),
        };
        Self { error: Reason { code, message: error.to_string(), suggestions } }
    }
}
