//! Chooses the reader for each file of a Godot project. Nothing here is cooked.

use super::binary::scan_binary;
use super::paths::translation_source;
use super::script::scan_script;
use super::settings::scan_settings;
use super::text::{Mentions, scan_resource, scan_text};
use crate::documents;
use crate::documents::code;
use crate::engines::damage::report_unknown_content;
use crate::import::{Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, text, window};

pub(super) const SCRIPTS: [&str; 6] = ["gd", "cs", "gdshader", "gdshaderinc", "shader", "glsl"];
/// Extensions that promise a resource, as text or binary.
const RESOURCES: [&str; 5] = ["tscn", "tres", "escn", "scn", "res"];
/// The extensions of the copies that editors and merge tools leave.
const BACKUPS: [&str; 4] = ["bak", "orig", "old", "depren"];

pub(super) struct GodotHandler;

impl Handler for GodotHandler {
    fn name(&self) -> &str {
        "GodotAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn extensions(&self) -> Vec<&str> {
        SCRIPTS.into_iter().chain(["*"]).collect()
    }

    fn asset_type(&self, extension: &str) -> AssetType {
        match extension {
            "atlastex" | "ctex" | "tex" => AssetType::Texture,
            "meshlib" | "multimesh" => AssetType::Model,
            "phymat" => AssetType::Material,
            "sample" | "oggvorbisstr" | "mp3str" => AssetType::Audio,
            "fontdata" => AssetType::Font,
            "gdextension" => AssetType::Script,
            "tres" | "res" | "godot" | "theme" | "stylebox" | "shape" | "translation" | "lmbake" | "occ" => {
                AssetType::Data
            }
            _ => documents::asset_type(extension),
        }
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let extension = source.extension();
        let mut scan = Scan::default();
        let is_small = source.size() <= code::MAX_SOURCE;
        match extension {
            "godot" | "cfg" | "gdextension" if is_small => scan_settings(source.bytes()?, &mut scan),
            _ if is_small && SCRIPTS.contains(&extension) => {
                scan_script(source.bytes()?, extension, &mut scan);
                documents::scan_paths(source, &mut scan)?;
            }
            _ => {
                let is_resource = scan_binary(&mut source.reader()?, &mut scan)? || scan_if_text(source, &mut scan)?;
                if !is_resource && RESOURCES.contains(&extension) {
                    report_unknown_content(&mut scan, source.size(), "Restore it, or save it again from Godot.");
                } else if !is_resource || has_built_in_script(source)? {
                    documents::scan_paths(source, &mut scan)?;
                }
            }
        }
        let sources: Vec<_> = scan.references.iter().filter_map(translation_source).collect();
        sources.into_iter().for_each(|source| scan.refer(source));
        if BACKUPS.contains(&extension) {
            disarm(&mut scan);
        }
        Ok(scan)
    }
}

/// Whether a scene or resource holds a script or a shader, whose relative paths are not among its resources.
fn has_built_in_script(source: &mut ScanContext<'_>) -> Result<bool, ImportError> {
    let Some(mut reader) = text::reader(source.reader()?)? else { return Ok(false) };
    let mut has_one = false;
    window::slide_over_text(&mut reader, |window| {
        has_one =
            has_one || [&b"\nscript/source = "[..], b"\ncode = "].iter().any(|key| window.find(key).next().is_some());
    })?;
    Ok(has_one)
}

/// Scans a text file. Returns whether it is a scene or resource.
fn scan_if_text(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<bool, ImportError> {
    let extension = source.extension();
    let wants_every_site = source.wants_every_site();
    let mut file = source.reader()?;
    if text::is_binary(file.fill_buf()?) {
        return Ok(false);
    }
    let text::Stream { mut reader, offset } = text::Stream::new(file)?;
    let mentions = Mentions::in_text(if wants_every_site { offset } else { None });
    let head = reader.fill_buf()?.trim_ascii_start();
    // Comments or merge markers may come before the header.
    let reach = if RESOURCES.contains(&extension) { 4096 } else { 4 };
    let is_resource = memchr::memmem::find(&head[..head.len().min(reach)], b"[gd_").is_some();
    if is_resource {
        scan_resource(&mut reader, offset, mentions, scan)?;
        // `.gdns` is a text resource of Godot 3.
        if !RESOURCES.contains(&extension) && extension != "gdns" {
            disarm(scan);
        }
    } else if !documents::is_prose(extension, head) {
        scan_text(&mut reader, mentions, scan)?;
    }
    Ok(is_resource)
}

/// For a resource under an extension that Godot does not load, such as a template or a backup: its id
/// is another file's, and nothing breaks with it.
fn disarm(scan: &mut Scan) {
    scan.own_id = None;
    scan.problems.clear();
    scan.references.iter_mut().for_each(|reference| reference.required = false);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_holds_the_path_without_its_scheme() {
        let far = format!("\u{feff}[gd_scene]\n{}[ext_resource path=\"res://é/a.gd\"]\n", "; padding\n".repeat(60_000));
        for (extension, text) in [
            ("tscn", far.as_str()),
            ("gd", "\u{feff}const A = preload('res://é/a.gd')"),
            ("godot", "[autoload]\r\nA=\"*res://é/a.gd\"\r\n"),
            ("gdextension", "[icons]\nA = \"é/a.gd\"\n"),
        ] {
            let scan = GodotHandler.scan(&mut ScanContext::new(extension, text.as_bytes())).unwrap();

            let span = scan.references().iter().find_map(|reference| reference.span).unwrap();
            assert_eq!(&text[span.start as usize..span.end as usize], "é/a.gd", "{extension}");
        }
    }
}
