//! The built-in handlers, one family of formats to a folder.

#[cfg(feature = "audio")]
mod audio;
pub(crate) mod command;
pub(crate) mod document;
mod godot;
#[cfg(feature = "models")]
mod model;
#[cfg(feature = "shaders")]
mod shader;
#[cfg(feature = "textures")]
pub(crate) mod texture;
mod tiled;
mod unity;

use std::sync::Arc;

use crate::import::Handler;
use crate::model::ProjectKind;

/// The handlers that every kind of project has. Where two take one extension, the later wins; the
/// last one that lists `*` takes every file that is left.
pub(crate) fn common() -> Vec<Arc<dyn Handler>> {
    let mut all = document::handlers();
    all.extend(tiled::handlers());
    #[cfg(feature = "textures")]
    all.extend(texture::handlers());
    #[cfg(feature = "models")]
    all.extend(model::handlers());
    #[cfg(feature = "audio")]
    all.extend(audio::handlers());
    #[cfg(feature = "shaders")]
    all.extend(shader::handlers());
    all
}

/// The handlers for an engine's own formats, which outrank the common ones.
pub(crate) fn of_engine(kind: ProjectKind) -> Vec<Arc<dyn Handler>> {
    match kind {
        #[cfg(feature = "shaders")]
        ProjectKind::Native => shader::native_handlers(),
        #[cfg(not(feature = "shaders"))]
        ProjectKind::Native => Vec::new(),
        ProjectKind::Unity => unity::handlers(),
        ProjectKind::Godot => godot::handlers(),
    }
}
