//! Chooses the reader for each file of a Unity project. Nothing here is cooked.

use super::assembly::scan_assembly;
use super::binary::scan_binary;
use super::packages::{MAX_DESCRIPTION, package_alias, package_name};
use super::shader::scan_shader;
use super::text::{scan_json, scan_yaml};
use super::ui::scan_ui;
use crate::documents;
use crate::documents::code;
use crate::engines::damage::report_unknown_content;
use crate::import::{Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, text};

const SHADERS: [&str; 9] = ["shader", "cginc", "cg", "hlsl", "hlslinc", "compute", "raytrace", "glslinc", "glsl"];
/// Extensions that promise Unity's own serialization, as text or binary.
const SERIALIZED: [&str; 10] =
    ["unity", "prefab", "asset", "mat", "anim", "controller", "overridecontroller", "mixer", "playable", "spriteatlas"];

pub(super) struct UnityHandler;

impl Handler for UnityHandler {
    fn name(&self) -> &str {
        "UnityAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn extensions(&self) -> Vec<&str> {
        SHADERS.into_iter().chain(["*"]).collect()
    }

    fn asset_type(&self, extension: &str) -> AssetType {
        match extension {
            "shadergraph" | "shadersubgraph" | "shadervariants" => AssetType::Shader,
            "physicmaterial" | "physicsmaterial" | "physicsmaterial2d" | "terrainlayer" => AssetType::Material,
            "rendertexture" | "cubemap" | "spriteatlas" | "spriteatlasv2" => AssetType::Texture,
            "fontsettings" => AssetType::Font,
            "asmdef" | "asmref" | "dll" | "rsp" => AssetType::Script,
            "controller" | "overridecontroller" | "mask" | "playable" | "signal" | "mixer" | "preset" | "lighting"
            | "guiskin" | "inputactions" | "uxml" | "uss" | "tss" | "vfx" => AssetType::Data,
            _ => documents::asset_type(extension),
        }
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let extension = source.extension();
        let mut scan = Scan::default();
        let is_small = source.size() <= code::MAX_SOURCE;
        if extension == "json" && source.size() <= MAX_DESCRIPTION {
            scan.aliases.extend(package_name(source.bytes()?).as_deref().map(package_alias));
        }
        match extension {
            "asmdef" | "asmref" if is_small => scan_assembly(&text::decode_lines(source.bytes()?), &mut scan),
            "uxml" | "uss" | "tss" if is_small => scan_ui(source.bytes()?, extension, &mut scan),
            _ if is_small && SHADERS.contains(&extension) => scan_shader(source.bytes()?, &mut scan),
            _ if scan_serialized(source, &mut scan)? => {}
            _ if SERIALIZED.contains(&extension) => {
                let remedy = "Save it again from Unity with Asset Serialization set to Force Text.";
                report_unknown_content(&mut scan, source.size(), remedy);
            }
            _ => documents::scan_document(source, &mut scan)?,
        }
        Ok(scan)
    }
}

/// Scans a file that Unity serialized, going by content: packages add extensions of their own.
/// Returns whether it is one.
fn scan_serialized(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<bool, ImportError> {
    let (extension, size) = (source.extension(), source.size());
    let mut sites_from = None;
    if source.wants_every_site() {
        sites_from = text::Stream::new(source.reader()?)?.offset;
    }
    if let Some(mut reader) = text::reader(source.reader()?)? {
        let head = reader.fill_buf()?.trim_ascii_start();
        let is_yaml = head.starts_with(b"%YAML") || head.starts_with(b"--- !u!");
        match head {
            [b'{', ..] if extension.starts_with("shader") || extension == "asset" => scan_json(&mut reader, scan)?,
            // Some settings, and files with a merge conflict at the top, lack the `%YAML` line.
            _ if is_yaml || (SERIALIZED.contains(&extension) && head.contains(&b':')) => {
                scan_yaml(&mut reader, extension, sites_from, scan)?;
            }
            _ => return Ok(false),
        }
        return Ok(true);
    }
    Ok(scan_binary(&mut source.reader()?, size, scan)?)
}
