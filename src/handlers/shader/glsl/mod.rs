//! GLSL and HLSL to SPIR-V, through glslang: chooses the stage and the Vulkan version, and decides
//! whose fault a failure is.

mod dialect;
mod files;
#[cfg(unix)]
mod fork;
mod growth;
mod includer;
mod isolation;
mod native;
mod program;
mod spirv;

use crate::handlers::shader::errors::needs_other_compiler;
use crate::handlers::shader::stage::{STAGES, Stage};
use crate::handlers::shader::vulkan::Vulkan;
use crate::import::{CookContext, ImportError};
use crate::model::Settings;
use files::Files;
use includer::Refusal;
use program::{Failure, Outcome, Program, Syntax};

/// For a file that has no `#version`.
const DEFAULT_VERSION: &str = "460";

/// `named` is the stage that the extension or the settings name.
pub(super) fn compile_glsl(
    context: &mut CookContext<'_>,
    named: Option<&'static Stage>,
) -> Result<Vec<u32>, ImportError> {
    let (files, settings) = (Files::read(context)?, context.settings());
    let defines = settings.list("defines");
    if named.is_none() && defines.is_empty() && dialect::has_several_stages(&files) {
        return Err(needs_other_compiler("it holds several stages in one file"));
    }
    check_pragmas(&files)?;
    let version = dialect::version(&files).unwrap_or_else(|| DEFAULT_VERSION.to_owned());
    let program = Program::new(&files, &Syntax::Glsl { version }, &defines)?;

    let mut known = named.or_else(|| declared_stage(&files));
    if known.is_none() {
        context.depend_on_path();
        known = Stage::of_file_name(context.path().file_name());
    }
    let (mut stage, others) = match known {
        Some(stage) => (stage, Vec::new()),
        // A fragment shader has no word of its own, so it is tried first.
        None => (&STAGES[0], suggested_stages(&files)),
    };
    let mut outcome = program.compile(stage, oldest_vulkan(stage, settings))?;
    for other in others {
        if matches!(outcome, Outcome::Rejected(_)) {
            stage = other;
            outcome = program.compile(stage, oldest_vulkan(stage, settings))?;
        }
    }
    match outcome {
        Outcome::Compiled(vulkan, module) => finish(module, vulkan, settings),
        Outcome::Rejected(failure) => {
            let mut doubt = dialect::describe(&files, &failure);
            if doubt.is_none() && known.is_none() && files.all[0].source.mentions("GL_EXT_ray_tracing") {
                return Err(ImportError::unsupported(
                    "it is a ray tracing shader that names no stage\nSet `stage`, or give it a name such as a.rchit.glsl.",
                ));
            }
            if doubt.is_none() && failure.refusal.is_none() && program.is_valid_for_opengl(stage) {
                doubt = Some("it is valid GLSL for OpenGL, but not for Vulkan".to_owned());
            }
            Err(explain(failure, doubt))
        }
    }
}

pub(super) fn compile_hlsl(context: &mut CookContext<'_>, stage: &Stage) -> Result<Vec<u32>, ImportError> {
    let (files, settings) = (Files::read(context)?, context.settings());
    if stage.needs_spirv_1_4() {
        return Err(needs_other_compiler(format_args!("the {} stage is built in only for GLSL", stage.name)));
    }
    let entry_point = settings.text("entryPoint").to_owned();
    // glslang would only warn, and write a shader that does nothing.
    if !files.mentions(&entry_point) {
        return Err(ImportError::failed(format!(
            "it has no function `{entry_point}`\nSet entryPoint to the right one."
        )));
    }
    let program = Program::new(&files, &Syntax::Hlsl { entry_point }, &settings.list("defines"))?;
    // HLSL packs its buffers more tightly than Vulkan 1.0 allows without an extension.
    let oldest = wanted_vulkan(settings).unwrap_or(Vulkan::V1_1);
    let (vulkan, module) = match program.compile(stage, oldest)? {
        Outcome::Compiled(vulkan, module) => (vulkan, module),
        Outcome::Rejected(failure) => {
            // glslang reads Shader Model 5 and little more, and cannot tell a mistake from a newer feature.
            let doubt = failure.refusal.is_none().then(|| "it is not HLSL that glslang can read".to_owned());
            return Err(explain(failure, doubt));
        }
    };
    if spirv::copies_resources(&module) {
        return Err(needs_other_compiler(
            "it puts a texture, sampler or buffer in a variable, a struct or a parameter, \
             which the built-in HLSL compiler cannot make legal for Vulkan",
        ));
    }
    if spirv::has_clashing_locations(&module) {
        return Err(ImportError::unsupported(
            "two of its inputs or outputs would share a location\nGive [[vk::location(N)]] to all of them, or to none.",
        ));
    }
    finish(module, vulkan, settings)
}

/// glslang's C interface garbles `#pragma STDGL invariant(all)`, and would compile the shader without it.
fn check_pragmas(files: &Files) -> Result<(), ImportError> {
    for (place, pragma) in files.directives("pragma") {
        if pragma.starts_with("STDGL") && pragma.contains("invariant") {
            return Err(ImportError::unsupported(format!(
                "{}: #pragma STDGL invariant(all) is not built in\nDeclare each output `invariant` instead.",
                files.name(place)
            )));
        }
    }
    Ok(())
}

/// The stage of its `#pragma shader_stage(NAME)`, if it has just one.
fn declared_stage(files: &Files) -> Option<&'static Stage> {
    let pragmas = files.directives("pragma");
    let names: Vec<_> = pragmas.iter().filter_map(|(_, pragma)| pragma.strip_prefix("shader_stage")).collect();
    let [name] = names[..] else { return None };
    Stage::of_pragma(name.trim_matches(['(', ')', ' ', '\t']))
}

/// The stages whose words the text has, in any branch.
fn suggested_stages(files: &Files) -> Vec<&'static Stage> {
    STAGES.iter().filter(|stage| stage.keywords.iter().any(|word| files.mentions(word))).collect()
}

fn wanted_vulkan(settings: &Settings) -> Option<Vulkan> {
    Vulkan::named(settings.text("vulkanVersion"))
}

fn oldest_vulkan(stage: &Stage, settings: &Settings) -> Vulkan {
    match wanted_vulkan(settings) {
        None if stage.needs_spirv_1_4() => Vulkan::V1_2,
        Some(Vulkan::V1_0) if stage.needs_spirv_1_4() => Vulkan::V1_1,
        wanted => wanted.unwrap_or(Vulkan::V1_0),
    }
}

/// `doubt` says why the shader may be right, and only beyond glslang.
fn explain(Failure { place, message, refusal }: Failure, doubt: Option<String>) -> ImportError {
    match (refusal, doubt) {
        (None | Some(Refusal::Missing), Some(doubt)) => {
            let cause = message.lines().next().unwrap_or_default();
            needs_other_compiler(format_args!("{doubt}\nglslang stops at {place}{cause}"))
        }
        (Some(_), _) => ImportError::failed(format!("{place}{message}")),
        (None, None) => ImportError::failed(format!("{place}{message}\nCorrect the shader.")),
    }
}

/// `needed` is the Vulkan that the module was compiled for.
fn finish(module: Vec<u32>, needed: Vulkan, settings: &Settings) -> Result<Vec<u32>, ImportError> {
    if let Some(wanted) = wanted_vulkan(settings)
        && wanted < needed
    {
        return Err(ImportError::failed(wanted.too_old()));
    }
    Ok(if settings.bool("debugNames") { module } else { spirv::without_names(&module) })
}
