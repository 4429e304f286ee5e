//! Shader sources: the files they include, and SPIR-V for those in WGSL or GLSL.
//!
//! Other languages are only scanned, so that their includes are in the graph. A command handler
//! can compile them.

mod combined_samplers;
mod compile;
mod condition;
mod growth;
mod preprocess;
mod source;

use std::collections::HashSet;
use std::sync::Arc;

use naga::ShaderStage;

use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Escaping, Reference, Scan, Setting, SettingKind};
use source::{Include, Language, Source};

/// GLSL files that are always whole programs, with their stages.
const STAGES: [(&str, ShaderStage); 7] = [
    ("vert", ShaderStage::Vertex),
    ("vs", ShaderStage::Vertex),
    ("vsh", ShaderStage::Vertex),
    ("frag", ShaderStage::Fragment),
    ("fs", ShaderStage::Fragment),
    ("fsh", ShaderStage::Fragment),
    ("comp", ShaderStage::Compute),
];
/// GLSL stages that naga lacks.
const OTHER_STAGES: [&str; 8] = ["geom", "tesc", "tese", "rgen", "rchit", "rahit", "rmiss", "rint"];
const SCANNED_ONLY: [&str; 13] =
    ["glsli", "glslh", "glslinc", "wgsli", "inc", "hlsl", "hlsli", "fx", "fxh", "cginc", "slang", "metal", "usf"];

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(ShaderHandler)]
}

/// Reads all that a shader may include, at any depth and in any branch, so that the import key
/// covers it. Returns whether the source is a shader at all.
pub(super) fn read_includes(context: &mut CookContext<'_>) -> Result<bool, ImportError> {
    let extension = context.path().extension();
    if !ShaderHandler.extensions().contains(&extension.as_str()) {
        return Ok(false);
    }
    let mut seen = HashSet::from([context.path().clone()]);
    let mut unread = vec![(context.path().clone(), context.source().to_vec())];
    while let Some((path, bytes)) = unread.pop() {
        for line in Source::new(&bytes, Language::of(&extension)).lines() {
            let Some(include) = Include::parse(&line.text) else { continue };
            let input = context.read(&path, &include.hints())?;
            unread.extend(input.filter(|input| seen.insert(input.path.clone())).map(|input| (input.path, input.bytes)));
        }
    }
    Ok(true)
}

struct ShaderHandler;

impl Handler for ShaderHandler {
    fn name(&self) -> &str {
        "ShaderAssetHandler"
    }

    fn configuration(&self) -> String {
        "naga 31".to_owned()
    }

    fn extensions(&self) -> Vec<&str> {
        let stages = STAGES.map(|(extension, _)| extension).into_iter().chain(OTHER_STAGES);
        ["wgsl", "glsl"].into_iter().chain(stages).chain(SCANNED_ONLY).collect()
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Shader
    }

    fn settings(&self) -> Vec<Setting> {
        let stages = ["Auto", "Vertex", "Fragment", "Compute"];
        vec![
            Setting::new("defines", SettingKind::List, Vec::<String>::new(), "Macros, as NAME or NAME=VALUE."),
            Setting::choice("stage", &stages, "Auto", "The stage of a GLSL file whose extension does not say."),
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
        if context.size() > preprocess::MAX_TEXT as u64 {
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
            "wgsl" | "glsl" => !source.has_entry_point(),
            _ => SCANNED_ONLY.contains(&extension),
        };
        Ok(scan)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, _scan: &Scan) -> u64 {
        source_size.saturating_mul(64).saturating_add(8 << 20)
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let (extension, settings) = (context.path().extension(), context.settings());
        if OTHER_STAGES.contains(&extension.as_str()) {
            return Err(needs_other_compiler("only vertex, fragment and compute shaders are built in"));
        }
        let stage = match settings.text("stage") {
            "Vertex" => Some(ShaderStage::Vertex),
            "Fragment" => Some(ShaderStage::Fragment),
            "Compute" => Some(ShaderStage::Compute),
            _ => None,
        };
        let stage = STAGES.iter().find(|(named, _)| *named == extension).map(|(_, stage)| *stage).or(stage);
        let program = preprocess::expand(context, Language::of(&extension))?;
        let words = compile::to_spirv(program, stage, settings.bool("debugNames"))?;
        Ok(Cooked::new(PayloadType::SPIRV, words.into_iter().flat_map(u32::to_le_bytes).collect()))
    }
}

fn needs_other_compiler(cause: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!("{cause}\nCompile it with another compiler, through [[commands]] in Assets.toml."))
}
