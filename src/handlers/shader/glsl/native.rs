//! One run of glslang, through its C interface.
//!
//! This runs in a forked child, so it must not allocate or free through Rust's allocator (see
//! `fork.rs`). That is why the safe wrappers of the `glslang` crate are not used.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use glslang::limits::{DEFAULT_LIMITS, ResourceLimits};
use glslang_sys as sys;
use sys::glslang_target_client_version_t as ClientVersion;
use sys::glslang_target_language_version_t as SpirvVersion;

use super::includer::Includer;
use crate::handlers::shader::stage::Stage;
use crate::handlers::shader::vulkan::Vulkan;

/// What `#if VULKAN` sees.
const VULKAN_GLSL_VERSION: i32 = 100;

static LIMITS: ResourceLimits = DEFAULT_LIMITS;

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub text: &'a CStr,
    /// Set for HLSL, and only for HLSL.
    pub entry_point: Option<&'a CStr>,
    pub stage: &'a Stage,
    /// `None` only checks it against OpenGL's rules, and gives an empty module.
    pub vulkan: Option<Vulkan>,
}

/// What glslang holds on to while it asks for includes.
struct Includes<'a, 'b> {
    includer: &'a mut Includer<'b>,
    /// glslang copies the fields at once, so one serves for all.
    result: sys::glsl_include_result_t,
}

/// Gives `report` the module, or glslang's log. `glslang::Compiler::acquire` must have been called.
pub(super) fn compile(job: Job<'_>, includer: &mut Includer<'_>, report: impl FnOnce(Result<&[u32], &[u8]>)) {
    let result = sys::glsl_include_result_t { header_name: ptr::null(), header_data: ptr::null(), header_length: 0 };
    let mut includes = Includes { includer, result };
    let input = input(job, ptr::from_mut(&mut includes).cast());
    // SAFETY: `input` and all that it points to outlive the shader, which outlives the program. The
    // logs and the module belong to those two, and `report` is done with them before they are deleted.
    unsafe {
        let shader = sys::glslang_shader_create(&input);
        if let Some(entry_point) = job.entry_point {
            sys::glslang_shader_set_entry_point(shader, entry_point.as_ptr());
        }
        if sys::glslang_shader_preprocess(shader, &input) == 0 || sys::glslang_shader_parse(shader, &input) == 0 {
            report(Err(CStr::from_ptr(sys::glslang_shader_get_info_log(shader)).to_bytes()));
        } else {
            let program = sys::glslang_program_create();
            sys::glslang_program_add_shader(program, shader);
            if sys::glslang_program_link(program, input.messages.0) == 0 {
                report(Err(CStr::from_ptr(sys::glslang_program_get_info_log(program)).to_bytes()));
            } else if job.vulkan.is_none() {
                report(Ok(&[]));
            } else {
                sys::glslang_program_SPIRV_generate(program, input.stage);
                // A module always has a header, so the pointer is not null.
                let words = sys::glslang_program_SPIRV_get_ptr(program);
                report(Ok(std::slice::from_raw_parts(words, sys::glslang_program_SPIRV_get_size(program))));
            }
            sys::glslang_program_delete(program);
        }
        sys::glslang_shader_delete(shader);
    }
}

fn input(job: Job<'_>, includes: *mut c_void) -> sys::glslang_input_t {
    use sys::glslang_messages_t as Messages;
    let (client_version, target_language_version) = match job.vulkan {
        None => (ClientVersion::OpenGL450, SpirvVersion::SPIRV1_0),
        Some(Vulkan::V1_0) => (ClientVersion::Vulkan1_0, SpirvVersion::SPIRV1_0),
        // Every device with these stages has VK_KHR_spirv_1_4.
        Some(Vulkan::V1_1) if job.stage.needs_spirv_1_4() => (ClientVersion::Vulkan1_1, SpirvVersion::SPIRV1_4),
        Some(Vulkan::V1_1) => (ClientVersion::Vulkan1_1, SpirvVersion::SPIRV1_3),
        Some(Vulkan::V1_2) => (ClientVersion::Vulkan1_2, SpirvVersion::SPIRV1_5),
        Some(Vulkan::V1_3) => (ClientVersion::Vulkan1_3, SpirvVersion::SPIRV1_6),
        Some(Vulkan::V1_4) => (ClientVersion::Vulkan1_4, SpirvVersion::SPIRV1_6),
    };
    let (client, target_language, rules) = match job.vulkan {
        None => (sys::glslang_client_t::None, sys::glslang_target_language_t::None, Messages::DEFAULT),
        Some(_) => (
            sys::glslang_client_t::Vulkan,
            sys::glslang_target_language_t::SPIRV,
            Messages::SPV_RULES | Messages::VULKAN_RULES,
        ),
    };
    let (language, messages) = match job.entry_point {
        None => (sys::glslang_source_t::GLSL, rules),
        Some(_) => (sys::glslang_source_t::HLSL, rules | Messages::READ_HLSL),
    };
    sys::glslang_input_t {
        language,
        stage: job.stage.kind,
        client,
        client_version,
        target_language,
        target_language_version,
        code: job.text.as_ptr(),
        default_version: VULKAN_GLSL_VERSION,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages,
        // `ResourceLimits` is a transparent wrapper.
        resource: ptr::from_ref(&LIMITS).cast(),
        callbacks: sys::glsl_include_callbacks_t {
            include_system: Some(include),
            include_local: Some(include),
            free_include_result: None,
        },
        callbacks_ctx: includes,
    }
}

unsafe extern "C" fn include(
    includes: *mut c_void,
    path: *const c_char,
    _from: *const c_char,
    depth: usize,
) -> *mut sys::glsl_include_result_t {
    // SAFETY: glslang passes back the pointer that `compile` gave it, and a C string.
    let (includes, path) = unsafe { (&mut *includes.cast::<Includes<'_, '_>>(), CStr::from_ptr(path)) };
    let Some((name, text)) = includes.includer.include(path.to_str().unwrap_or_default(), depth) else {
        return ptr::null_mut();
    };
    includes.result = sys::glsl_include_result_t {
        header_name: name.as_ptr(),
        header_data: text.as_ptr().cast(),
        header_length: text.len(),
    };
    &mut includes.result
}
