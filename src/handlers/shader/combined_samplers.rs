//! Lets GLSL declare `uniform sampler2D NAME;`, which naga cannot read.
//!
//! The declaration becomes a texture and a sampler at the same set and binding. Vulkan serves
//! both from the one combined descriptor, so the engine binds it as the author meant.

use super::preprocess::Program;
use super::source::split_word;

const SAMPLER_SUFFIX: &str = "_assetdb_sampler";
const TEXTURE_SUFFIX: &str = "_assetdb_texture";
/// Where the samplers wait until validation, which allows no shared binding, is over.
const SPARE_SET: u32 = 9999;

pub(super) fn split(program: &mut Program) {
    let lines = std::mem::take(&mut program.lines);
    for (binding, (line, place)) in lines.into_iter().enumerate() {
        let Some((layout, kind, name)) = declaration(&line) else {
            program.lines.push((line, place));
            continue;
        };
        let texture = kind.trim_end_matches("Shadow").replace("sampler", "texture");
        let sampler = if kind.ends_with("Shadow") { "samplerShadow" } else { "sampler" };
        let lines = [
            format!("{layout} uniform {texture} {name}{TEXTURE_SUFFIX};"),
            format!("layout(set = {SPARE_SET}, binding = {binding}) uniform {sampler} {name}{SAMPLER_SUFFIX};"),
            format!("#define {name} {kind}({name}{TEXTURE_SUFFIX}, {name}{SAMPLER_SUFFIX})"),
        ];
        program.lines.extend(lines.map(|line| (line, place)));
    }
}

/// Whether a word is a type such as `sampler2D` or `usamplerCubeArray`.
pub(super) fn is_combined(word: &str) -> bool {
    let shape = word.trim_start_matches(['i', 'u']).strip_prefix("sampler");
    shape.is_some_and(|shape| ["1D", "2D", "3D", "Cube"].iter().any(|start| shape.starts_with(start)))
}

/// The layout, the type and the name, if the line declares one combined sampler and nothing else.
fn declaration(line: &str) -> Option<(&str, &str, &str)> {
    let (layout, rest) = line.strip_suffix(';')?.split_once("uniform ")?;
    let mut words = rest.split_whitespace().filter(|word| !matches!(*word, "lowp" | "mediump" | "highp"));
    let (kind, name) = (words.next()?, words.next()?);
    (is_combined(kind) && split_word(name).1.is_empty() && words.next().is_none()).then_some((layout, kind, name))
}

/// Moves each sampler to its texture's binding, and gives the texture its name back.
pub(super) fn rejoin(module: &mut naga::Module) {
    let mut binding = None;
    for (_, variable) in module.global_variables.iter_mut() {
        let name = variable.name.as_deref().unwrap_or_default();
        if let Some(name) = name.strip_suffix(TEXTURE_SUFFIX) {
            (binding, variable.name) = (variable.binding, Some(name.to_owned()));
        } else if name.ends_with(SAMPLER_SUFFIX) {
            variable.binding = binding;
        }
    }
}
