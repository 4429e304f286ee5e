//! The stages of a pipeline, and each way in which a project names them.

use glslang::ShaderStage;

#[derive(Debug)]
pub(super) struct Stage {
    pub kind: ShaderStage,
    /// As the `stage` setting has it.
    pub name: &'static str,
    /// As `#pragma shader_stage(NAME)` has it.
    pub pragma: &'static str,
    pub extensions: &'static [&'static str],
    /// Words that suggest this stage, and that the stages before it in [`STAGES`] reject or lack.
    pub keywords: &'static [&'static str],
}

const fn stage(
    kind: ShaderStage,
    name: &'static str,
    pragma: &'static str,
    extensions: &'static [&'static str],
    keywords: &'static [&'static str],
) -> Stage {
    Stage { kind, name, pragma, extensions, keywords }
}

/// In the order in which they are tried for a file that names none.
pub(super) static STAGES: [Stage; 14] = [
    stage(ShaderStage::Fragment, "Fragment", "fragment", &["frag", "fs", "fsh"], &[]),
    stage(ShaderStage::Vertex, "Vertex", "vertex", &["vert", "vs", "vsh"], &["gl_Position"]),
    stage(ShaderStage::Compute, "Compute", "compute", &["comp"], &["local_size_x", "local_size_x_id"]),
    stage(ShaderStage::Geometry, "Geometry", "geometry", &["geom"], &["EmitVertex"]),
    stage(ShaderStage::TesselationControl, "TessControl", "tesscontrol", &["tesc"], &["gl_out"]),
    stage(ShaderStage::TesselationEvaluation, "TessEvaluation", "tesseval", &["tese"], &["gl_TessCoord"]),
    stage(ShaderStage::Task, "Task", "task", &[], &["EmitMeshTasksEXT"]),
    stage(ShaderStage::Mesh, "Mesh", "mesh", &[], &["SetMeshOutputsEXT"]),
    stage(ShaderStage::RayGeneration, "RayGeneration", "raygen", &["rgen"], &[]),
    stage(ShaderStage::Intersect, "Intersection", "intersect", &["rint"], &[]),
    stage(ShaderStage::AnyHit, "AnyHit", "anyhit", &["rahit"], &[]),
    stage(ShaderStage::ClosestHit, "ClosestHit", "closest", &["rchit"], &[]),
    stage(ShaderStage::Miss, "Miss", "miss", &["rmiss"], &[]),
    stage(ShaderStage::Callable, "Callable", "callable", &["rcall"], &[]),
];

impl Stage {
    pub fn named(name: &str) -> Option<&'static Self> {
        STAGES.iter().find(|stage| stage.name == name)
    }

    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        STAGES.iter().find(|stage| stage.extensions.contains(&extension))
    }

    /// Of a name with two extensions, such as `lit.vert.glsl`.
    pub fn of_file_name(name: &str) -> Option<&'static Self> {
        let (stem, _) = name.rsplit_once('.')?;
        Self::of_extension(&stem.rsplit_once('.')?.1.to_ascii_lowercase())
    }

    pub fn of_pragma(name: &str) -> Option<&'static Self> {
        STAGES.iter().find(|stage| stage.pragma == name || stage.name.eq_ignore_ascii_case(name))
    }

    /// Whether it is a mesh shading or ray tracing stage, which need SPIR-V 1.4.
    pub fn needs_spirv_1_4(&self) -> bool {
        use ShaderStage::{AnyHit, Callable, ClosestHit, Intersect, Mesh, Miss, RayGeneration, Task};
        matches!(self.kind, Task | Mesh | RayGeneration | Intersect | AnyHit | ClosestHit | Miss | Callable)
    }
}
