//! The flags that would help. The library's messages name none, since other front ends show them too.

use std::io::ErrorKind;

use crate::model::{Error, Problem, ProblemCode};

const OTHER_LIBRARY: &str = "`--library DIR` keeps the catalog in another folder.";
pub(super) const FORCE: &str = "`--force` removes it all the same.";
pub(super) const FORCE_REPLACE: &str = "`--force` rewrites all that it can.";
pub(super) const FORCE_TRANSFER: &str = "`--force` goes on, and leaves those references as they are.";
pub(super) const WRITE: &str = "`--write` allows the change, and `--dry-run` shows it.";
pub(super) const SHARD: &str = "`--shard` needs `--cache URL` or ASSETDB_CACHE, without `--cache-read-only`.";
pub(super) const FIX: &str = "`--keep PATH` names the file that keeps a GUID, and `--orphans` deletes orphan sidecars.";
pub(super) const ROOTS: &str = "Or name them with `--root`.";

pub(super) fn for_error(error: &Error) -> Option<&'static str> {
    matches!(error, Error::Catalog(_)).then_some(OTHER_LIBRARY)
}

/// For an error in opening the project, which writes only in the library.
pub(super) fn for_opening(error: &Error) -> Option<&'static str> {
    let Error::Io { source, .. } = error else { return None };
    (source.kind() != ErrorKind::NotFound).then_some(OTHER_LIBRARY)
}

/// For the problems that `fix` can settle with a flag.
pub(super) fn for_fix(problems: &[Problem]) -> impl Iterator<Item = &'static str> {
    let flags = [
        (ProblemCode::DuplicateGuid, "`assetdb fix --keep PATH` names the file that keeps a GUID."),
        (ProblemCode::OrphanSidecar, "`assetdb fix --orphans` deletes the sidecars that have no file."),
    ];
    flags.into_iter().filter(|(code, _)| problems.iter().any(|problem| problem.code == *code)).map(|(_, advice)| advice)
}

/// `error` with `advice` as its last line.
pub(super) fn added_to(error: Error, advice: &str) -> Error {
    match error {
        Error::Refused(message) => Error::Refused(format!("{message}\n{advice}")),
        Error::Invalid(message) => Error::Invalid(format!("{message}\n{advice}")),
        Error::Io { action, path, source } => {
            Error::Io { action, path, source: std::io::Error::new(source.kind(), format!("{source}\n{advice}")) }
        }
        other => other,
    }
}
