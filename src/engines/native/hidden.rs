//! The files that tools leave behind, which are never assets.

/// Whether `name` is hidden, or a temporary or backup file that some tool leaves behind.
pub(super) fn is_hidden(name: &str, is_folder: bool) -> bool {
    const NAMES: [&str; 4] = ["thumbs.db", "ehthumbs.db", "desktop.ini", "4913"];
    const EXTENSIONS: [&str; 12] =
        ["tmp", "temp", "bak", "orig", "rej", "swp", "swo", "swx", "part", "crdownload", "blend@", "kate-swp"];
    if name.starts_with('.') || name.ends_with('~') {
        return true;
    }
    if is_folder {
        return matches!(name, "__MACOSX" | "__pycache__");
    }
    let extension = name.rsplit_once('.').map_or("", |(_, end)| end);
    let is_numbered = |stem| {
        extension.strip_prefix(stem).is_some_and(|n: &str| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
    };
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
        || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || is_numbered("blend")
        || name.starts_with("~$")
        || name.starts_with('#') && name.ends_with('#')
        || name.ends_with("___jb_tmp___")
        || name.ends_with("___jb_old___")
}
