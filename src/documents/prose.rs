//! Files that are written for people. A GUID or a path in one is a remark, not a need.

use super::types::asset_type;
use crate::model::AssetType;

/// Parts of the names of files that the law or custom asks for.
const NOTICES: [&str; 16] = [
    "readme",
    "license",
    "licence",
    "copying",
    "copyright",
    "notice",
    "changelog",
    "changes.",
    "credits",
    "attribution",
    "authors",
    "third party",
    "third-party",
    "thirdparty",
    "version",
    "ofl.",
];
/// Those of them that count in a data format too.
const LEGAL_NOTICES: [&str; 4] = ["license", "licence", "attribution", "copyright"];

/// Whether a file with this extension and beginning is prose, as far as GUIDs are concerned.
pub(crate) fn is_prose(extension: &str, start: &[u8]) -> bool {
    match extension {
        // Engines often load data from `.txt` files.
        "txt" => ![&b"{"[..], b"<?xml", b"%YAML"].iter().any(|opening| start.starts_with(opening)),
        _ => is_prose_format(extension),
    }
}

pub(crate) fn is_prose_format(extension: &str) -> bool {
    matches!(extension, "md" | "markdown" | "rst" | "adoc" | "log" | "rtf" | "license" | "po" | "pot")
}

/// Whether a file is a licence, an attribution or a manual, by its name.
pub(crate) fn is_notice(file_name: &str) -> bool {
    let name = file_name.to_ascii_lowercase();
    match name.rsplit_once('.') {
        Some((_, "md" | "pdf" | "license")) => true,
        None | Some((_, "txt" | "rtf" | "html" | "rst")) => NOTICES.iter().any(|part| name.contains(part)),
        Some((stem, "csv" | "json" | "yml" | "yaml" | "toml" | "xml")) => {
            LEGAL_NOTICES.contains(&stem.trim_end_matches('s'))
        }
        // Such as `LICENSE.CC-BY` and `COPYING.LESSER`.
        Some(_) => ["LICENSE.", "LICENCE.", "COPYING."].iter().any(|start| file_name.starts_with(start)),
    }
}

/// Whether a file's name says that the paths in it are remarks.
pub(crate) fn is_for_people(file_name: &str) -> bool {
    let stem = file_name.strip_suffix(".txt").unwrap_or(file_name);
    is_notice(file_name) || ["todo", "notes"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}

/// Whether a file in a code directory may name assets, going by its name.
pub(crate) fn may_be_code(file_name: &str, extension: &str) -> bool {
    let is_media =
        matches!(asset_type(extension), AssetType::Texture | AssetType::Model | AssetType::Audio | AssetType::Font);
    !is_media && !is_prose_format(extension) && !is_for_people(file_name) && extension != "lock"
}
