//! Gives every triangle unit normals, keeping those that the source has.

use glam::Vec3;

use crate::handlers::model::document::{NORMAL, POSITION, Primitive, Smoothing, Stream, Topology};
use crate::handlers::model::vertices;

/// Faces that meet at more than 60 degrees keep a sharp edge.
const CREASE_COSINE: f32 = 0.5;
/// Comparing the faces around a vertex is quadratic, so a pole with more than this many is simply smooth.
const MAX_COMPARED: usize = 64;

/// Takes the primitives of one mesh together, so that a smooth surface stays smooth where its material changes.
pub(in crate::handlers::model) fn complete(primitives: &mut [Primitive]) {
    let mut incomplete = Vec::new();
    for primitive in primitives {
        if normalise(primitive) {
            incomplete.push(primitive);
        }
    }
    let (mut points, mut smoothing) = (Vec::new(), Vec::new());
    for primitive in &incomplete {
        let positions = primitive.positions();
        points.extend(primitive.indices.iter().map(|&vertex| positions.vec3(vertex)));
        smoothing.extend(&primitive.smoothing);
        smoothing.resize(points.len() / 3, Smoothing::Flat);
    }
    let mut computed = by_corner(&points, &smoothing).into_iter();
    drop(points);
    for primitive in incomplete {
        let normals = computed.by_ref().take(primitive.indices.len()).collect();
        fill_gaps(primitive, normals);
    }
}

/// Gives the source's normals unit length. Says whether any are to be computed, and leaves those zero.
fn normalise(primitive: &mut Primitive) -> bool {
    let can_compute = primitive.topology == Topology::Triangles && !primitive.has_fixed_order;
    let mut has_gaps = !primitive.attributes.contains_key(NORMAL);
    for normal in primitive.attributes.get_mut(NORMAL).into_iter().flat_map(Stream::elements_mut) {
        let unit = unit(Vec3::from_slice(normal));
        has_gaps |= unit.is_none();
        unit.unwrap_or(if can_compute { Vec3::ZERO } else { Vec3::Y }).write_to_slice(normal);
    }
    can_compute && has_gaps
}

/// `normals` has a computed normal for each corner.
fn fill_gaps(primitive: &mut Primitive, mut normals: Vec<Vec3>) {
    let morphs = !primitive.attributes.contains_key(NORMAL) && !primitive.targets.is_empty();
    if morphs {
        // Faces that share a normal now may not once they are morphed.
        vertices::unweld(primitive);
    }
    if let Some(given) = primitive.attributes.get(NORMAL) {
        for (normal, &vertex) in
            normals.iter_mut().zip(&primitive.indices).filter(|(_, at)| given.vec3(**at) != Vec3::ZERO)
        {
            *normal = given.vec3(vertex);
        }
    }
    if morphs {
        add_morphed(primitive, &normals);
    }
    vertices::set_by_corner(primitive, NORMAL, &normals.iter().map(Vec3::to_array).collect::<Vec<_>>());
}

/// A direction of length one. One that already is keeps its bits.
pub(super) fn unit(direction: Vec3) -> Option<Vec3> {
    if direction.is_normalized() { Some(direction) } else { direction.try_normalize() }
}

/// Rounds a computed direction, so that rounding errors do not keep equal vertices apart.
pub(super) fn snap(direction: Vec3) -> Vec3 {
    const STEPS: f32 = 16384.0;
    (direction * STEPS).round() / STEPS + Vec3::ZERO
}

/// `primitive` is unwelded, so its corners are its vertices.
fn add_morphed(primitive: &mut Primitive, at_rest: &[Vec3]) {
    for index in 0..primitive.targets.len() {
        let Some(offsets) = primitive.targets[index].get(POSITION) else { continue };
        let positions = primitive.positions();
        let points: Vec<Vec3> =
            primitive.indices.iter().map(|&vertex| positions.vec3(vertex) + offsets.vec3(vertex)).collect();
        let morphed = by_corner(&points, &primitive.smoothing);
        let changes = Stream::of(morphed.iter().zip(at_rest).map(|(morphed, at_rest)| (morphed - at_rest).to_array()));
        primitive.targets[index].insert(NORMAL.to_owned(), changes);
    }
}

/// A normal for each of `points`, which are the corners of triangles.
fn by_corner(points: &[Vec3], smoothing: &[Smoothing]) -> Vec<Vec3> {
    let triangles = points.as_chunks::<3>().0;
    let faces: Vec<Vec3> = triangles
        .iter()
        .map(|triangle| {
            let [a, b, c] = triangle.map(|point| point.as_dvec3());
            (b - a).cross(c - a).normalize_or_zero().as_vec3()
        })
        .collect();
    // Weighted by the corner's angle, so that how a polygon was cut into triangles does not show.
    let share = |corner: usize| {
        let [here, next, last] = [0, 1, 2].map(|step| triangles[corner / 3][(corner + step) % 3]);
        let cosine = (next - here).normalize_or_zero().dot((last - here).normalize_or_zero());
        faces[corner / 3] * (1.0 - cosine).max(0.0).sqrt()
    };

    let mut normals: Vec<Vec3> = faces.iter().flat_map(|&face| [face; 3]).collect();
    let mut smooth: Vec<_> = (0..smoothing.len() * 3)
        .map(|corner| (smoothing[corner / 3], corner))
        .filter(|(smoothing, _)| *smoothing != Smoothing::Flat)
        .map(|(smoothing, corner)| ((points[corner].to_array().map(f32::to_bits), smoothing), corner))
        .collect();
    smooth.sort_unstable();
    for around in smooth.chunk_by(|a, b| a.0 == b.0) {
        let shares: Vec<(usize, Vec3)> = around.iter().map(|&(_, corner)| (corner, share(corner))).collect();
        let total: Vec3 = shares.iter().map(|(_, share)| share).sum();
        let keeps_creases = around[0].0.1 == Smoothing::ByAngle && around.len() <= MAX_COMPARED;
        for &(corner, _) in &shares {
            let is_gentle = |(other, _): &&(usize, Vec3)| faces[other / 3].dot(faces[corner / 3]) > CREASE_COSINE;
            let sum = if keeps_creases { shares.iter().filter(is_gentle).map(|(_, share)| share).sum() } else { total };
            normals[corner] = sum.normalize_or(faces[corner / 3]);
        }
    }
    normals.into_iter().map(|normal| snap(normal.normalize_or(Vec3::Y))).collect()
}
