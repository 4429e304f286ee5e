//! Converts ufbx's vectors, rotations, matrices and node numbers to glTF's.

pub(super) fn vec3(vector: ufbx::Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

pub(super) fn quat(rotation: ufbx::Quat) -> glam::Quat {
    let rotation = glam::DVec4::new(rotation.x, rotation.y, rotation.z, rotation.w);
    glam::Quat::from_vec4(rotation.normalize_or(glam::DVec4::W).as_vec4())
}

pub(super) fn matrix(m: &ufbx::Matrix) -> [f32; 16] {
    [m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03, m.m13, m.m23, 1.0]
        .map(|value| value as f32)
}

/// A node's number, which is the same in the glTF.
pub(super) fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// A node that ufbx added to carry part of its parent's transform.
pub(super) fn is_helper(node: &ufbx::Node) -> bool {
    node.is_geometry_transform_helper || node.is_scale_helper
}
