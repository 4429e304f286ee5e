//! What git runs to merge a sidecar or the registry. It needs no project, and looks at nothing but the three files.

use std::fs;
use std::path::Path;

use crate::model::{Error, Result, SidecarFormat};
use crate::tree::{git, write};
use crate::{registry, sidecar};

/// How [`merge_files`] ended.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[doc(hidden)]
pub enum MergeOutcome {
    /// The file has the changes of both sides.
    Clean,
    /// The file has merge markers. These changes of the other side, if known, are the reason.
    Conflict(Vec<String>),
}

/// Merges two versions of a sidecar or the registry by what they mean, and leaves the result in `ours`.
/// `name` is the file's name in the repository, where that is known.
///
/// # Errors
/// If a file cannot be read or written, or git cannot be run.
#[doc(hidden)]
pub fn merge_files(base: &Path, ours: &Path, theirs: &Path, name: Option<&str>) -> Result<MergeOutcome> {
    let read = |path: &Path| fs::read(path).map_err(Error::io("read", path));
    let base_bytes = read(base)?;
    let our_bytes = read(ours)?;
    let their_bytes = read(theirs)?;
    let finish = |bytes: &[u8], outcome| {
        write::replace(ours, bytes).map_err(Error::io("write", ours))?;
        Ok(outcome)
    };
    if let Some(merged) = registry::merge(&base_bytes, &our_bytes, &their_bytes) {
        return finish(&merged, MergeOutcome::Clean);
    }

    let is_gmeta = name.is_some_and(|name| name.ends_with(SidecarFormat::Yaml.suffix()));
    let format = if is_gmeta { None } else { sidecar::sniff_meta(&our_bytes) }.unwrap_or(SidecarFormat::Yaml);
    let is_sidecar = |bytes: &[u8]| format != SidecarFormat::Unity && sidecar::parse(format, bytes).is_ok();
    // Where lines merge, they keep both sides' comments and layout. But two added `labels` keys merge too.
    let by_lines = git::merge_lines(base, ours, theirs)?;
    if by_lines.is_clean && (is_sidecar(&by_lines.bytes) || !is_sidecar(&our_bytes) || !is_sidecar(&their_bytes)) {
        return finish(&by_lines.bytes, MergeOutcome::Clean);
    }
    let lost = match sidecar::merge(format, Some(&base_bytes), &our_bytes, &their_bytes) {
        Some(merged) if merged.lost.is_empty() => return finish(&merged.bytes, MergeOutcome::Clean),
        Some(merged) => merged.lost,
        None => Vec::new(),
    };
    let marked = if by_lines.is_clean { whole_conflict(&our_bytes, &their_bytes) } else { by_lines.bytes };
    finish(&marked, MergeOutcome::Conflict(lost))
}

fn whole_conflict(ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let parts: [&[u8]; 5] =
        [b"<<<<<<< ours\n", ours.trim_ascii_end(), b"\n=======\n", theirs.trim_ascii_end(), b"\n>>>>>>> theirs\n"];
    parts.concat()
}
