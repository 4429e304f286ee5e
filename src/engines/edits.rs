//! What edits must know of a project that has an editor of its own.
//!
//! An engine only describes its files here. Planning, rewriting and the journal are the same for all.

use std::ops::Range;
use std::path::Path;

use crate::catalog::Reader;
use crate::model::record::Record;
use crate::model::{AssetPath, Guid, Reference, Result};
use crate::tree::Files;

/// For the id of an object in one file, that of the same object in another; `None` if it has none, or may not.
pub(crate) type Counterparts = Box<dyn Fn(i64) -> Option<i64>>;

pub(crate) trait EditRules: Sync {
    /// Whether the editor seems to have the project at `root` open.
    fn is_open(&self, root: &Path) -> bool;

    /// Whether the engine looks for its own files at this path, so that nothing may move from it or to it.
    fn is_reserved(&self, path: &AssetPath) -> bool;

    /// Every reference in a sidecar or a build setting, with its span. Unlike a scan, it has the
    /// paths that are no dependency, such as a sidecar's path to its own file.
    fn references_in_settings(&self, file: &[u8]) -> Vec<Reference>;

    /// Whether `file` is of a kind that [`rooted_paths`](Self::rooted_paths) reads.
    fn may_name_folders(&self, _file: &AssetPath) -> bool {
        false
    }

    /// Each place in `text`, which is all or part of `file`, that can only be a path from the project's root.
    /// It may be a folder, a pattern or a template.
    fn rooted_paths(&self, _file: &AssetPath, _text: &[u8]) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// What a sidecar says of how its file is imported, without what tells one copy from another.
    fn import_settings(&self, sidecar: &str) -> String;

    /// Whether `reference`, which spells no path that could be rewritten, stops working when its target moves.
    fn is_broken_by_move(&self, reference: &Reference, from: &AssetPath, to: &AssetPath) -> bool;

    /// Whether `path`, as a string in `holder`, may be a name that the file at that path keeps when it moves.
    fn may_be_address(&self, _catalog: &Reader, _files: &dyn Files, _holder: &AssetPath, _path: &str) -> Result<bool> {
        Ok(false)
    }

    /// The sidecar of a new folder, if folders have one.
    fn folder_sidecar(&self, _guid: Guid) -> Option<Vec<u8>> {
        None
    }

    /// The sidecar with `labels` in place of its own; `None` if the engine has no labels.
    fn with_labels(&self, _sidecar: &str, _labels: &[String]) -> Option<String> {
        None
    }

    /// The file beside `path` that the editor makes it from. The two names share their start.
    fn source_of(&self, _path: &str) -> Option<String> {
        None
    }

    /// Where pointers into `from` lead once `to` takes its place.
    fn counterparts(&self, _files: &dyn Files, _from: &Record, _to: &Record) -> Counterparts {
        Box::new(Some)
    }

    /// The id of the object in the pointer whose GUID comes right after `text`, and where it is written.
    fn object_before(&self, _text: &[u8]) -> Option<(Range<usize>, i64)> {
        None
    }
}
