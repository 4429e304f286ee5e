//! The built-in handlers, one family of formats to a folder.

#[cfg(feature = "audio")]
mod audio;
pub(crate) mod command;
mod document;
#[cfg(feature = "models")]
mod model;
#[cfg(feature = "shaders")]
mod shader;
mod sheets;
#[cfg(feature = "textures")]
pub(crate) mod texture;
mod tiled;

use std::sync::Arc;

pub(crate) use document::CODE_HANDLER;

use crate::import::Handler;
use crate::model::{Scan, Settings};

/// The handlers that a feature adds and that find references, each with its extensions. In a build
/// without the feature such files must not pass for documents that refer to nothing.
pub(crate) const OPTIONAL: [(&str, &[&str]); 3] = [
    ("ModelAssetHandler", &["gltf", "glb", "obj", "fbx"]),
    ("MaterialLibraryHandler", &["mtl"]),
    (
        "ShaderAssetHandler",
        &[
            "wgsl", "glsl", "vert", "vs", "vsh", "frag", "fs", "fsh", "comp", "geom", "tesc", "tese", "rgen", "rchit",
            "rahit", "rmiss", "rint", "glsli", "glslh", "glslinc", "wgsli", "inc", "hlsl", "hlsli", "fx", "fxh",
            "cginc", "slang", "metal", "usf",
        ],
    ),
];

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

/// The handlers for extensions that mean something else to other engines.
pub(crate) fn native() -> Vec<Arc<dyn Handler>> {
    #[cfg(feature = "shaders")]
    return shader::native_handlers();
    #[cfg(not(feature = "shaders"))]
    Vec::new()
}

/// Whether the texture handler shrinks the source of `scan`. `settings` are the effective ones.
#[cfg_attr(not(feature = "textures"), allow(unused_variables))]
pub(crate) fn is_shrunk(scan: &Scan, settings: &Settings) -> bool {
    #[cfg(feature = "textures")]
    return texture::roles::is_shrunk(scan, settings);
    #[cfg(not(feature = "textures"))]
    false
}

#[cfg(all(test, feature = "default"))]
mod tests {
    use super::*;

    #[test]
    fn the_list_of_optional_handlers_has_their_real_extensions() {
        for (name, extensions) in OPTIONAL {
            let handler = common().into_iter().find(|handler| handler.name() == name).unwrap();
            assert_eq!(handler.extensions(), extensions);
        }
    }
}
