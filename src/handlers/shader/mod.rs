//! Shader sources: the files they include, and SPIR-V for those in GLSL, HLSL or WGSL.
//!
//! Other languages are only scanned, so that their includes are in the graph. A command handler
//! can compile them.

mod errors;
mod glsl;
mod handler;
mod limits;
mod mesh_handler;
mod source;
mod stage;
mod vulkan;
mod wgsl;

use std::collections::HashSet;
use std::sync::Arc;

use crate::import::{CookContext, Handler, ImportError, ScanContext};
use crate::model::Scan;
use handler::ShaderHandler;
use mesh_handler::MeshShaderHandler;
use source::{Include, Language, Source};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(ShaderHandler)]
}

/// The handlers for extensions that mean something else in a Unity or Godot project.
pub(super) fn native_handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(MeshShaderHandler)]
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
