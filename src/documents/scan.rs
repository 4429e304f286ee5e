//! The scans of a document: for GUIDs, and for paths.

use rustc_hash::FxHashSet;

use super::formats::Format;
use super::lex::lex;
use super::prose::{is_prose, is_prose_format};
use super::syntax::Syntax;
use super::types::asset_type;
use super::{guids, paths};
use crate::import::{ImportError, ScanContext};
use crate::model::{AssetType, FilePattern, ProblemCode, Reference, Scan, text};

/// Models in binary formats that name no other file.
const SELF_CONTAINED: [&str; 7] = ["stl", "ply", "vox", "abc", "usdz", "vrm", "drc"];
/// The largest project file of Yarn Spinner that is read for its patterns.
const MAX_YARN_PROJECT: u64 = 1 << 20;

/// Adds all the references of a file that has no reader of its own.
pub(crate) fn scan_document(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<(), ImportError> {
    scan_guids(source, scan)?;
    scan_paths(source, scan)
}

/// Adds a reference for each GUID outside a comment. Binary files and prose have none.
fn scan_guids(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<(), ImportError> {
    let (extension, keys, size) = (source.extension(), source.reference_keys(), source.size());
    let Some(mut reader) = text::reader(source.reader()?)? else { return Ok(()) };
    let head = reader.fill_buf()?;
    let is_all_here = head.len() as u64 == size;
    if is_all_here && !guids::may_hold_guid(head) || is_prose(extension, head.trim_ascii_start()) {
        return Ok(());
    }
    let syntax = Syntax::of(extension, head);
    Ok(lex(&mut reader, syntax, keys, &mut guids::Collector::new(scan))?)
}

/// Adds an optional reference for each path outside a comment, unless the scan has that path already:
/// a format's own rule wins. A binary file that could hold references is marked as opaque.
pub(crate) fn scan_paths(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<(), ImportError> {
    let (extension, reference_keys, size) = (source.extension(), source.reference_keys(), source.size());
    if is_prose_format(extension) || !source.detects_paths() {
        return Ok(());
    }
    if extension == "yarnproject" && size <= MAX_YARN_PROJECT {
        scan.patterns.extend(yarn_pattern(&text::decode_lines(source.bytes()?)));
    }
    let wants_every_site = source.wants_every_site();
    let mut file = source.reader()?;
    if text::is_binary(file.fill_buf()?) {
        scan.is_opaque = may_hold_references(extension);
        return Ok(());
    }
    let text::Stream { mut reader, offset } = text::Stream::new(file)?;
    let head = reader.fill_buf()?;
    if head.len() as u64 == size && !paths::may_hold_path(head) {
        return Ok(());
    }

    let (syntax, format) = (Syntax::of(extension, head), Format::of(extension, head));
    let format_keys: Vec<_> = format.keys.iter().map(|&key| key.to_owned()).collect();
    let keys = if format_keys.is_empty() { reference_keys } else { &format_keys };
    let offset = if wants_every_site { offset } else { None };
    let mut collector = paths::Collector::new(paths::Options { extension, syntax, format, offset });
    lex(&mut reader, syntax, keys, &mut collector)?;

    // Where each occurrence is wanted, a rule that gives a span speaks only for that one.
    let end_of = |reference: &Reference| if wants_every_site { reference.span.map(|span| span.end) } else { None };
    let known_ends: FxHashSet<_> = scan.references.iter().filter_map(end_of).collect();
    collector.found.retain(|reference| end_of(reference).is_none_or(|end| !known_ends.contains(&end)));
    let by_own_rule =
        scan.references.iter().filter(|reference| !reference.paths.is_empty() && end_of(reference).is_none());
    let spellings =
        by_own_rule.flat_map(|reference| [reference.written.trim_start_matches("res:/"), reference.paths[0].text()]);
    let known: FxHashSet<_> = spellings.collect();
    collector.found.retain(|reference| !known.contains(reference.written.as_str()));
    collector.found.into_iter().for_each(|reference| scan.refer(reference));
    if collector.has_too_many {
        let message = "it holds more than 250,000 paths, and the rest are not recorded\nSplit the file.";
        scan.report(ProblemCode::Unsupported, None, message);
    }
    Ok(())
}

/// Whether binary files with this extension usually name other files.
fn may_hold_references(extension: &str) -> bool {
    match asset_type(extension) {
        AssetType::Model => !SELF_CONTAINED.contains(&extension),
        AssetType::Scene | AssetType::Prefab | AssetType::Map | AssetType::Material => true,
        _ => extension == "fnt",
    }
}

/// The scripts that a Yarn Spinner project compiles.
fn yarn_pattern(text: &str) -> Option<FilePattern> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Project {
        source_files: Option<Vec<String>>,
        exclude_files: Option<Vec<String>>,
    }
    let project: Project = serde_json::from_str(text).ok()?;
    let include = project.source_files.unwrap_or_else(|| vec!["**/*.yarn".to_owned()]);
    Some(FilePattern::Globs { include, exclude: project.exclude_files.unwrap_or_default() })
}
