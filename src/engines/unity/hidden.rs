//! The names that Unity's own importer skips.

pub(super) fn is_hidden(name: &str, is_folder: bool) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || name.eq_ignore_ascii_case("cvs")
        || (!is_folder && name.ends_with(".tmp"))
}
