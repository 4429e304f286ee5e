//! The import settings in an `.import` file, as a search sees them. Pure.

/// The name of the importer, and each parameter that has a single value.
pub(super) fn import_settings(import: &str) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    let mut section = "";
    for line in import.lines().map(str::trim) {
        if matches!(line, "[remap]" | "[deps]" | "[params]") {
            section = line;
        } else if let Some((name, value)) = line.split_once('=')
            && (section == "[params]" || name == "importer")
            && !name.starts_with('"')
            && !value.starts_with(['{', '['])
        {
            settings.push((name.trim().to_owned(), value.trim().trim_matches('"').to_owned()));
        }
    }
    settings
}
