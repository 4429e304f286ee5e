//! Tells GLSL that was written for Vulkan from GLSL that an engine completes or splits before it compiles.

use super::files::Files;
use super::program::Failure;
use crate::handlers::shader::source::{directive, split_word};

/// Words after `#` with which engines split a file into stages, or paste their own code into it.
const ENGINE_DIRECTIVES: [&str; 9] =
    ["type", "shader", "stage", "vertex", "fragment", "import", "moj_import", "inject", "include_with_pragmas"];

/// What follows the first `#version`.
pub(super) fn version(files: &Files) -> Option<String> {
    files.directives("version").into_iter().next().map(|(_, version)| version)
}

/// Whether the shader's own file has more than one `main`.
pub(super) fn has_several_stages(files: &Files) -> bool {
    files.all[0].source.entry_points() > 1
}

/// Why a shader that does not compile is probably right for its engine; `None` if it claims to be Vulkan's GLSL.
pub(super) fn describe(files: &Files, failure: &Failure) -> Option<String> {
    let shader = &files.all[0].source;
    if shader.mentions("effect") && shader.mentions("Texel") || shader.mentions("love_ScreenSize") {
        return Some("it is in LÖVE's own dialect of GLSL".to_owned());
    }
    // An extension such as `.frag` names one stage. Then each `main` is a variant of it, unless none was chosen.
    if has_several_stages(files) && (files.all[0].path.extension() == "glsl" || failure.place.is_empty()) {
        return Some("it holds several stages in one file".to_owned());
    }
    for line in files.all.iter().flat_map(|file| file.source.lines()) {
        match directive(&line.text) {
            Some((name, _)) if ENGINE_DIRECTIVES.contains(&name) => {
                return Some(format!("#{name} belongs to an engine's own dialect of GLSL"));
            }
            Some(("", section)) if section.starts_with('[') => {
                return Some(format!("#{section} belongs to an engine's own dialect of GLSL"));
            }
            _ => {}
        }
    }
    let Some(version) = version(files) else {
        return Some("it has no #version, so it seems to be written for an engine that completes it".to_owned());
    };
    let (number, profile) = split_word(&version);
    if profile.trim() == "compatibility" || matches!(number.parse(), Ok(100..=300 | 330..=410)) {
        return Some(format!("GLSL {version} is OpenGL's, not Vulkan's"));
    }
    None
}
