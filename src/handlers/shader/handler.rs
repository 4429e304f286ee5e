//! The shader handler: its extensions and settings, and which compiler gets which file.

use super::limits::{MAX_TEXT, MAX_TOKENS};
use super::source::{Include, Language, Source};
use super::stage::{STAGES, Stage};
use super::vulkan::Vulkan;
use super::{glsl, wgsl};
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Escaping, Reference, Scan, Setting, SettingKind};

const SCANNED_ONLY: [&str; 12] =
    ["glsli", "glslh", "glslinc", "wgsli", "inc", "hlsli", "fx", "fxh", "cginc", "slang", "metal", "usf"];

pub(super) struct ShaderHandler;

impl Handler for ShaderHandler {
    fn name(&self) -> &str {
        "ShaderAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn configuration(&self) -> String {
        "glslang 16.6, naga 31".to_owned()
    }

    fn extensions(&self) -> Vec<&str> {
        let stages = STAGES.iter().flat_map(|stage| stage.extensions).copied();
        ["wgsl", "glsl", "hlsl"].into_iter().chain(stages).chain(SCANNED_ONLY).collect()
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Shader
    }

    fn settings(&self) -> Vec<Setting> {
        let stages: Vec<_> = ["Auto"].into_iter().chain(STAGES.iter().map(|stage| stage.name)).collect();
        let versions: Vec<_> = ["Auto"].into_iter().chain(Vulkan::ALL.map(Vulkan::name)).collect();
        vec![
            Setting::new("defines", SettingKind::List, Vec::<String>::new(), "Macros, as NAME or NAME=VALUE."),
            Setting::choice("stage", &stages, "Auto", "The stage of a .glsl or .hlsl file."),
            Setting::new("entryPoint", SettingKind::Text, "main", "The function that an HLSL shader starts in."),
            Setting::choice("vulkanVersion", &versions, "Auto", "Auto is the oldest that the shader compiles for."),
            Setting::new(
                "debugNames",
                SettingKind::Bool,
                false,
                "Whether to keep names, for debuggers and reflection.",
            ),
        ]
    }

    fn scan(&self, context: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let extension = context.extension();
        let mut scan = Scan::default();
        if context.size() > MAX_TEXT as u64 {
            // Too large to be a shader. If it is named like a program, the cook says so.
            scan.skip_cook = SCANNED_ONLY.contains(&extension);
            return Ok(scan);
        }
        let source = Source::new(context.bytes()?, Language::of(extension));
        for line in source.lines() {
            if let Some(include) = Include::parse(&line.text) {
                let mut reference = Reference::to_path(include.path, include.hints()).input().on_line(line.number);
                if let Some(start) = line.offset.map(|offset| offset + include.start) {
                    reference = reference.spanning(start..start + include.path.len(), Escaping::Plain);
                }
                scan.refer(if include.may_be_built_in() { reference.optional() } else { reference });
            }
        }
        scan.skip_cook = match extension {
            "wgsl" | "glsl" => source.entry_points() == 0,
            _ => SCANNED_ONLY.contains(&extension),
        };
        Ok(scan)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, _scan: &Scan) -> u64 {
        // glslang takes up to a kibibyte for each token.
        let syntax_tree = source_size.min(MAX_TOKENS as u64) << 10;
        source_size.saturating_mul(64).saturating_add(syntax_tree + (32 << 20))
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let extension = context.path().extension();
        let stage = Stage::of_extension(&extension).or(Stage::named(context.settings().text("stage")));
        let words = match (extension.as_str(), stage) {
            ("wgsl", _) => wgsl::compile(context)?,
            ("hlsl", Some(stage)) => glsl::compile_hlsl(context, stage)?,
            // A scan cannot see the setting, so it could not mark this file as one to serve from its source.
            ("hlsl", None) => return Ok(Cooked::new(PayloadType::new("hlsl"), context.source().to_vec())),
            (_, stage) => glsl::compile_glsl(context, stage)?,
        };
        Ok(cooked(words))
    }
}

pub(super) fn cooked(words: Vec<u32>) -> Cooked {
    Cooked::new(PayloadType::SPIRV, words.into_iter().flat_map(u32::to_le_bytes).collect())
}
