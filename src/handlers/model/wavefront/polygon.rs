//! Cuts a polygon into triangles, by clipping ears where it is concave.

use glam::{Vec2, Vec3};

/// Ear clipping is quadratic at best, so larger polygons become fans.
const MAX_CONCAVE_CORNERS: usize = 512;

/// Gives `emit` exactly `points.len() - 2` triangles, as indices into `points`.
pub(super) fn triangulate(points: &[Vec3], emit: &mut dyn FnMut([usize; 3])) {
    let fan = |ring: &dyn Fn(usize) -> usize, count: usize, emit: &mut dyn FnMut([usize; 3])| {
        (2..count).for_each(|at| emit([ring(0), ring(at - 1), ring(at)]));
    };
    if !(4..=MAX_CONCAVE_CORNERS).contains(&points.len()) {
        return fan(&|at| at, points.len(), emit);
    }
    let flat = flatten(points);
    let turn = |[a, b, c]: [usize; 3]| (flat[b] - flat[a]).perp_dot(flat[c] - flat[a]);
    let mut ring: Vec<usize> = (0..points.len()).collect();
    let (mut at, mut misses) = (1, 0);
    // A polygon that crosses itself may have no ear left.
    while ring.len() > 3 && misses < ring.len() {
        let [a, b, c] = [at + ring.len() - 1, at, at + 1].map(|at| ring[at % ring.len()]);
        let is_inside = |&other: &usize| {
            [a, b, c].iter().all(|&corner| flat[corner] != flat[other])
                && [[a, b, other], [b, c, other], [c, a, other]].into_iter().all(|side| turn(side) >= 0.0)
        };
        if turn([a, b, c]) > 0.0 && !ring.iter().any(is_inside) {
            emit([a, b, c]);
            ring.remove(at);
            misses = 0;
        } else {
            at += 1;
            misses += 1;
        }
        at %= ring.len();
    }
    fan(&|at| ring[at], ring.len(), emit);
}

/// The points in the polygon's own plane, where it winds anticlockwise.
fn flatten(points: &[Vec3]) -> Vec<Vec2> {
    let origin = points[0];
    let normal: Vec3 = points.windows(2).map(|edge| (edge[0] - origin).cross(edge[1] - origin)).sum();
    let (right, up) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    points.iter().map(|&point| Vec2::new((point - origin).dot(right), (point - origin).dot(up))).collect()
}
