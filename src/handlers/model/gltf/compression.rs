//! Decodes buffer views that meshoptimizer compressed, as `gltfpack` writes them.

use meshopt::ffi;
use serde_json::Value;

use crate::handlers::model::document::SizeBudget;
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::ImportError;

const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The extension's object on a buffer or a view.
pub(super) fn extension(owner: &Value) -> Option<&Value> {
    EXTENSIONS.iter().find_map(|name| owner["extensions"].get(name))
}

pub(super) fn decode(extension: &Value, data: &[u8], budget: &mut SizeBudget) -> Result<Vec<u8>, ImportError> {
    let invalid = || damaged("a buffer view's meshopt compression is damaged");
    let count = json::index(&extension["count"]).ok_or_else(invalid)?;
    let stride = json::index(&extension["byteStride"]).ok_or_else(invalid)?;
    // The C code asserts these conditions, which would end the process.
    let is_vertex = (4..=256).contains(&stride) && stride.is_multiple_of(4);
    let decoder = match (extension["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), _) if is_vertex => ffi::meshopt_decodeVertexBuffer,
        (Some("TRIANGLES"), 2 | 4) if count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        (Some("INDICES"), 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(invalid()),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (extension["filter"].as_str(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("EXPONENTIAL"), _) if is_vertex => Some(ffi::meshopt_decodeFilterExp),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        _ => return Err(invalid()),
    };
    budget.spend(count, stride.div_ceil(4))?;

    let size = count * stride;
    let mut words = vec![0u32; size.div_ceil(4)];
    // SAFETY: `words` is aligned for every component type and holds `count * stride` bytes, which
    // is all that the decoder writes. It reads only within `data`, and reports damage by its result.
    if unsafe { decoder(words.as_mut_ptr().cast(), count, stride, data.as_ptr(), data.len()) } != 0 {
        return Err(invalid());
    }
    if let Some(filter) = filter {
        // SAFETY: a filter rewrites those same bytes in place.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..size].to_vec())
}
