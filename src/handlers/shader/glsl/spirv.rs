//! Checks a module that glslang has written for the faults that it is known to leave, and strips its names.

use std::collections::{HashMap, HashSet};

const HEADER_WORDS: usize = 5;

const OP_SOURCE_CONTINUED: u32 = 2;
const OP_SOURCE: u32 = 3;
const OP_SOURCE_EXTENSION: u32 = 4;
const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;
const OP_EXTENSION: u32 = 10;
const OP_CAPABILITY: u32 = 17;
const OP_TYPE_IMAGE: u32 = 25;
const OP_TYPE_SAMPLER: u32 = 26;
const OP_TYPE_SAMPLED_IMAGE: u32 = 27;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_RUNTIME_ARRAY: u32 = 29;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_FUNCTION_PARAMETER: u32 = 55;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const OP_MODULE_PROCESSED: u32 = 330;
const OP_DECORATE_ID: u32 = 332;

const CAPABILITY_SUBGROUPS: u32 = 61;

const DECORATION_LOCATION: u32 = 30;
const DECORATION_INDEX: u32 = 32;

const STORAGE_UNIFORM_CONSTANT: u32 = 0;
const STORAGE_UNIFORM: u32 = 2;
const STORAGE_STORAGE_BUFFER: u32 = 12;

/// Extensions that glslang will use in an older SPIR-V than they allow, with the minor version that each needs.
const LATER_EXTENSIONS: [(&str, u32); 8] = [
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_QCOM_cooperative_matrix_conversion", 3),
    ("SPV_EXT_shader_invocation_reorder", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_NV_cluster_acceleration_structure", 4),
    ("SPV_NV_linear_swept_spheres", 4),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
];

/// Each instruction's opcode, and all its words.
fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let (words, after) = rest.split_at_checked((first >> 16).max(1) as usize)?;
        rest = after;
        Some((first & 0xFFFF, words))
    })
}

/// Whether it uses something that its own version of SPIR-V lacks.
pub(super) fn needs_later_version(module: &[u32]) -> bool {
    let minor = module.get(1).map_or(0, |version| (version >> 8) & 0xFF);
    instructions(module).any(|(opcode, words)| match opcode {
        OP_DECORATE_ID => minor < 2,
        OP_CAPABILITY => minor < 3 && words[1..] == [CAPABILITY_SUBGROUPS],
        OP_EXTENSION => {
            let name: Vec<u8> = words[1..].iter().flat_map(|word| word.to_le_bytes()).collect();
            LATER_EXTENSIONS.iter().any(|&(later, needed)| minor < needed && name.starts_with(later.as_bytes()))
        }
        _ => false,
    })
}

pub(super) fn without_names(module: &[u32]) -> Vec<u32> {
    const DEBUG: [u32; 6] =
        [OP_SOURCE_CONTINUED, OP_SOURCE, OP_SOURCE_EXTENSION, OP_NAME, OP_MEMBER_NAME, OP_MODULE_PROCESSED];
    let kept = instructions(module).filter(|(opcode, _)| !DEBUG.contains(opcode)).flat_map(|(_, words)| words);
    module.iter().take(HEADER_WORDS).chain(kept).copied().collect()
}

/// Whether it copies a texture, sampler or buffer into a variable, a struct or a parameter. HLSL
/// may do that and Vulkan may not, and glslang leaves it to an optimiser that is not built in.
pub(super) fn copies_resources(module: &[u32]) -> bool {
    let mut opaque_types = HashSet::new();
    let mut buffer_pointers = HashSet::new();
    for (opcode, words) in instructions(module) {
        match (opcode, words) {
            (OP_TYPE_IMAGE | OP_TYPE_SAMPLER | OP_TYPE_SAMPLED_IMAGE, [_, id, ..]) => {
                opaque_types.insert(id);
            }
            (OP_TYPE_ARRAY | OP_TYPE_RUNTIME_ARRAY, [_, id, element, ..]) if opaque_types.contains(element) => {
                opaque_types.insert(id);
            }
            (OP_TYPE_STRUCT, [_, _, members @ ..]) if members.iter().any(|member| opaque_types.contains(member)) => {
                return true;
            }
            (OP_TYPE_POINTER, [_, _, storage, target])
                if opaque_types.contains(target) && *storage != STORAGE_UNIFORM_CONSTANT =>
            {
                return true;
            }
            (OP_TYPE_POINTER, [_, id, STORAGE_UNIFORM | STORAGE_STORAGE_BUFFER, _]) => {
                buffer_pointers.insert(id);
            }
            (OP_FUNCTION_PARAMETER, [_, kind, _]) if buffer_pointers.contains(kind) => return true,
            _ => {}
        }
    }
    false
}

/// Whether two inputs or two outputs have one location. glslang numbers those that an HLSL shader
/// leaves unnumbered from zero, whatever the others have.
pub(super) fn has_clashing_locations(module: &[u32]) -> bool {
    let (mut locations, mut indexes, mut taken) = (HashMap::new(), HashMap::new(), HashSet::new());
    for (opcode, words) in instructions(module) {
        match (opcode, words) {
            (OP_DECORATE, [_, id, DECORATION_LOCATION, location]) => {
                locations.insert(id, location);
            }
            (OP_DECORATE, [_, id, DECORATION_INDEX, index]) => {
                indexes.insert(id, *index);
            }
            (OP_VARIABLE, [_, _, id, storage, ..]) => {
                if let Some(location) = locations.get(id)
                    && !taken.insert((storage, *location, indexes.get(id).copied().unwrap_or(0)))
                {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}
