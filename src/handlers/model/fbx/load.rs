//! Loads an FBX through ufbx, within a memory limit, and words its errors for the user.

use ufbx::{CoordinateAxes, SpaceConversion};

use crate::handlers::model::errors::damaged;
use crate::import::ImportError;
use crate::model::text::Encoding;

pub(super) fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, ImportError> {
    // Blender puts its change of units into the root's children, and other tools into the geometry.
    // Undoing it in the same place leaves every scale as the artist set it.
    let is_from_blender = memchr::memmem::find(&bytes[..bytes.len().min(4096)], b"Blender (stable FBX IO)").is_some();
    let options = ufbx::LoadOpts {
        temp_allocator: memory_limit(bytes.len()),
        result_allocator: memory_limit(bytes.len()),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        target_light_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: if is_from_blender {
            SpaceConversion::AdjustTransforms
        } else {
            SpaceConversion::ModifyGeometry
        },
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    ufbx::load_memory(&bytes[Encoding::of(bytes).utf8_bom_length()..], options).map_err(import_error)
}

/// An array's header can claim any length, so ufbx gets memory in proportion to its input.
pub(super) fn memory_limit(input_size: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: input_size.saturating_mul(128).saturating_add(256 << 20), ..Default::default() }
}

pub(super) fn import_error(error: ufbx::Error) -> ImportError {
    match error.type_ {
        ufbx::ErrorType::TruncatedFile => damaged("the file is cut short"),
        ufbx::ErrorType::MemoryLimit => damaged("it needs far more memory than an FBX of its size should"),
        ufbx::ErrorType::OutOfMemory => ImportError::Transient("out of memory\nThe next sync tries again.".into()),
        ufbx::ErrorType::UnsupportedVersion => {
            ImportError::unsupported("this version of FBX cannot be read\nExport it as FBX 2020 or earlier.")
        }
        _ => damaged(format!("it is not valid FBX: {}", error.description.to_lowercase())),
    }
}
