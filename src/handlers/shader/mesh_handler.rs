//! `.mesh` and `.task` files. Many engines use these extensions for models and data, so one is a
//! shader only if it starts with `#version`. Any other is treated as a document.

use super::glsl;
use super::handler::{ShaderHandler, cooked};
use super::limits::MAX_TEXT;
use super::source::{Language, Source, directive};
use super::stage::Stage;
use crate::documents::asset_type;
use crate::handlers::document::DocumentHandler;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, Setting, text};

pub(super) struct MeshShaderHandler;

impl Handler for MeshShaderHandler {
    fn name(&self) -> &str {
        "MeshShaderAssetHandler"
    }

    fn version(&self) -> u32 {
        ShaderHandler.version() + DocumentHandler.version()
    }

    fn configuration(&self) -> String {
        ShaderHandler.configuration()
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["mesh", "task"]
    }

    fn asset_type(&self, extension: &str) -> AssetType {
        asset_type(extension)
    }

    fn settings(&self) -> Vec<Setting> {
        ShaderHandler.settings()
    }

    fn scan(&self, context: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        if context.size() <= MAX_TEXT as u64 && is_glsl(context.bytes()?) {
            return ShaderHandler.scan(context);
        }
        let mut scan = DocumentHandler.scan(context)?;
        scan.skip_cook = true;
        Ok(scan)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, scan: &Scan) -> u64 {
        ShaderHandler.memory_needed(source_size, scan)
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let stage = Stage::named(if context.path().extension() == "task" { "Task" } else { "Mesh" });
        glsl::compile_glsl(context, stage).map(cooked)
    }
}

fn is_glsl(bytes: &[u8]) -> bool {
    if text::is_binary(bytes) {
        return false;
    }
    let source = Source::new(bytes, Language::Glsl);
    let first = source.lines().find(|line| !line.text.trim().is_empty());
    first.is_some_and(|line| matches!(directive(&line.text), Some(("version", _))))
}
