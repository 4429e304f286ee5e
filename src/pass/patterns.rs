//! The assets that a glob or a regular expression in a source stands for.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;

use crate::catalog::Reader;
use crate::model::{AssetId, FilePattern, Result, join};

/// By path. `folder` is that of the source. A pattern that is not valid matches nothing.
pub(super) fn matching(reader: &Reader, folder: &str, pattern: &FilePattern) -> Result<Vec<AssetId>> {
    let mut files;
    match pattern {
        FilePattern::Names(expression) => {
            let Ok(names) = Regex::new(expression) else { return Ok(Vec::new()) };
            files = reader.files_below(folder)?;
            files.retain(|(_, path)| path.folder() == folder && names.is_match(path.file_name()));
        }
        FilePattern::Globs { include, exclude } => {
            let may_climb = include.iter().any(|glob| glob.contains(".."));
            files = reader.files_below(if may_climb { "" } else { folder })?;
            let (include, exclude) = (globs(folder, include), globs(folder, exclude));
            files.retain(|(_, path)| include.is_match(path.as_str()) && !exclude.is_match(path.as_str()));
        }
    }
    Ok(files.into_iter().map(|(id, _)| id).collect())
}

fn globs(folder: &str, written: &[String]) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for glob in written.iter().filter_map(|glob| join(&globset::escape(folder), glob)) {
        if let Ok(glob) = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build() {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}
