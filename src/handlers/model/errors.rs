//! The errors that every model reader gives.

use crate::import::ImportError;

/// The error for a source that breaks the rules of its format.
pub(super) fn damaged(cause: impl std::fmt::Display) -> ImportError {
    ImportError::failed(format!("{cause}\nExport the model again."))
}

/// The error for a valid source that is over one of the limits.
pub(super) fn too_large(cause: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!("{cause}\nSplit it into several models."))
}
