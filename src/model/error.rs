//! Why a call could not do its job. One bad asset is not an error: it is a `Problem`.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};

use super::Blocker;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not do its job. Every message names the cause, and the remedy where one exists.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No diff pass has finished yet, so the catalog cannot say whether the asset exists.
    #[error("the project is not indexed yet; run `assetdb sync` first")]
    NotIndexed,

    /// No asset has this path or GUID.
    #[error("no asset is known as `{asset}`{}", did_you_mean(.suggestions))]
    #[non_exhaustive]
    NotFound {
        /// The path or GUID that was asked for.
        asset: String,
        /// Paths that look like what was meant, best first.
        suggestions: Vec<String>,
    },

    /// Neither this folder nor any above it is a project.
    #[error("{} is not in a project: it has no Assets folder, and no Assets.toml, Unity or Godot project is at or above it; run `assetdb init` to make one", .dir.display())]
    #[non_exhaustive]
    NoProject {
        /// Where the search began.
        dir: PathBuf,
    },

    /// `Assets.toml` or `.ghostignore` cannot be used.
    #[error("{}: {message}", .path.display())]
    #[non_exhaustive]
    Config {
        /// The file.
        path: PathBuf,
        /// The line, the cause and the remedy.
        message: String,
    },

    /// The operating system refused an operation on a file.
    #[error("cannot {action} {}: {source}", .path.display())]
    #[non_exhaustive]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },

    /// A stored file is damaged, or is not what its name says.
    #[error("{}: {message}", .path.display())]
    #[non_exhaustive]
    Corrupt {
        /// The file.
        path: PathBuf,
        /// The damage and the remedy.
        message: String,
    },

    /// A stored file was written by a later release, and is left alone.
    #[error("{} was written by a newer assetdb (format {found}; this one reads up to {supported}) and is left untouched; upgrade assetdb", .path.display())]
    #[non_exhaustive]
    TooNew {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The newest version this release reads.
        supported: u32,
    },

    /// The asset has no usable artifact, because its import failed.
    #[error("{path}: {message}")]
    #[non_exhaustive]
    ImportFailed {
        /// The asset.
        path: String,
        /// The cause and the remedy.
        message: String,
    },

    /// SQLite failed, most often because the disk is full or read-only.
    #[error("the catalog failed: {0}")]
    Catalog(String),

    /// Git is needed for this call, and failed.
    #[error("{0}")]
    Git(String),

    /// An argument makes no sense: a malformed query, path, GUID or URL, or an unknown variant.
    #[error("{0}")]
    Invalid(String),

    /// The request was understood and turned down, for instance because it would overwrite a file.
    #[error("{0}")]
    Refused(String),

    /// The caller asked for the work to stop. What was finished is kept.
    #[error("interrupted; the next run carries on from here")]
    Cancelled,

    /// A refusal with its reasons as data. Only an edit with `EditOptions::blockers` gives this, in
    /// place of [`Refused`](Self::Refused).
    #[error("{message}")]
    #[non_exhaustive]
    Blocked {
        /// The cause and the remedy.
        message: String,
        /// What is in the way. Unlike the message, it is never cut short.
        blockers: Vec<Blocker>,
    },
}

impl Error {
    /// An [`Error::Invalid`].
    #[doc(hidden)]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// An [`Error::Refused`].
    #[doc(hidden)]
    pub fn refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }

    /// This refusal, with its reasons.
    pub(crate) fn because(self, blockers: impl IntoIterator<Item = Blocker>) -> Self {
        Self::Blocked { message: self.to_string(), blockers: Vec::from_iter(blockers) }
    }

    /// For callers that know a refusal only as [`Refused`](Self::Refused).
    pub(crate) fn without_blockers(self) -> Self {
        match self {
            Self::Blocked { message, .. } => Self::Refused(message),
            other => other,
        }
    }

    /// An [`Error::Corrupt`]. `message` names the damage and the remedy.
    pub fn corrupt(path: impl AsRef<Path>, message: impl Into<String>) -> Self {
        Self::Corrupt { path: path.as_ref().to_owned(), message: message.into() }
    }

    /// An [`Error::Io`], for `map_err`: `fs::read(&path).map_err(Error::io("read", &path))`.
    pub fn io(action: &'static str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.as_ref().to_owned(), source: name_full_disk(source) }
    }
}

/// Whether there is no room left on the disk, or in the user's share of it.
pub(crate) fn is_disk_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// Gives the system's own error for a full disk its plain name, and the remedy.
pub(crate) fn name_full_disk(error: io::Error) -> io::Error {
    if is_disk_full(&error) && error.raw_os_error().is_some() {
        return io::Error::new(error.kind(), format!("the disk is full: {error}; free some space"));
    }
    error
}

/// What a caught panic said.
pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("no message")
}

fn did_you_mean(suggestions: &[String]) -> String {
    match suggestions {
        [] => String::new(),
        _ => format!("; did you mean {}?", suggestions.join(" or ")),
    }
}
