//! Globs over project paths, which match alike on every system.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::model::fold;

/// A compiled glob. It ignores letter case and Unicode form, and takes either slash.
///
/// As in a `.gitignore`, `*` stops at a slash, and a glob with no slash matches at any depth. One
/// that ends in a plain name also matches all that is below a folder of that name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern(GlobSet);

impl Pattern {
    /// Compiles a glob that starts at the project root, or at any of `source_directories`.
    pub fn new(glob: &str, source_directories: &[String]) -> Result<Self, String> {
        let folded = fold(glob.trim()).replace('\\', "/");
        let anchored = folded.strip_prefix("./").or_else(|| folded.strip_prefix('/'));
        let body = anchored.unwrap_or(&folded).trim_end_matches('/');
        if body.is_empty() {
            return Err("a glob cannot be empty".to_owned());
        }
        let mut forms = vec![body.to_owned()];
        if anchored.is_none() && !body.contains('/') {
            forms.push(format!("**/{body}"));
        } else if anchored.is_none() && !body.starts_with("**/") {
            forms.extend(source_directories.iter().map(|source| format!("{}/{body}", globset::escape(&fold(source)))));
        }
        let may_be_folder = folded.ends_with('/') || !body.rsplit('/').next().unwrap_or(body).contains('*');
        let endings: &[&str] = if may_be_folder { &["", "/**"] } else { &[""] };
        let invalid = |error: globset::Error| format!("`{glob}` is not a valid glob: {}", error.kind());
        let mut set = GlobSetBuilder::new();
        for text in forms.iter().flat_map(|form| endings.iter().map(move |ending| format!("{form}{ending}"))) {
            set.add(GlobBuilder::new(&text).literal_separator(true).backslash_escape(false).build().map_err(invalid)?);
        }
        set.build().map(Self).map_err(invalid)
    }

    /// Whether it matches a path from the project root.
    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(fold(path))
    }
}
