//! A closed surface stays closed and smooth where its material changes.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::fmt::Write;

use serde_json::Value;

use super::glb::Glb;
use super::sources::cook;

/// A smooth torus without normals, in two parts. `statement` starts each.
fn torus(statement: &str) -> String {
    const RINGS: usize = 24;
    const SIDES: usize = 40;
    let mut obj = String::from("s 1\n");
    let grid = || (0..RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side)));
    for (ring, side) in grid() {
        let (tube, around) = (TAU * ring as f32 / RINGS as f32, TAU * side as f32 / SIDES as f32);
        let radius = 3.0 + tube.cos();
        writeln!(obj, "v {} {} {}", radius * around.cos(), tube.sin(), radius * around.sin()).unwrap();
    }
    let at = |ring: usize, side: usize| ring % RINGS * SIDES + side % SIDES + 1;
    for (ring, side) in grid() {
        writeln!(obj, "{statement} {}", if ring < 7 { "top" } else { "rest" }).unwrap();
        writeln!(obj, "f {} {} {} {}", at(ring, side), at(ring + 1, side), at(ring + 1, side + 1), at(ring, side + 1))
            .unwrap();
    }
    obj
}

/// The triangles of these meshes together, and their edges that have only one triangle.
fn triangles_and_open_edges(glb: &Glb, meshes: &[&Value]) -> (usize, usize) {
    let (mut triangles, mut edges) = (0, BTreeMap::new());
    for primitive in meshes.iter().flat_map(|mesh| mesh["primitives"].as_array().unwrap()) {
        let points = glb.elements::<3>(&primitive["attributes"]["POSITION"]);
        for triangle in glb.triangles(primitive) {
            triangles += 1;
            let [a, b, c] = triangle.map(|vertex| points[vertex].map(f32::to_bits));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_insert(0) += 1;
            }
        }
    }
    (triangles, edges.values().filter(|&&uses| uses == 1).count())
}

#[test]
fn levels_of_detail_do_not_crack_between_materials_or_groups() {
    for statement in ["usemtl", "g"] {
        let glb = cook("torus.obj", torus(statement), "generateLODs: true, lodCount: 2");

        let full: Vec<&Value> = glb.list("meshes").iter().filter(|mesh| mesh["extras"]["lods"].is_array()).collect();
        let (mut previous, _) = triangles_and_open_edges(&glb, &full);
        for level in 0..2 {
            let meshes: Vec<&Value> =
                full.iter().map(|mesh| glb.at("meshes", &mesh["extras"]["lods"][level])).collect();
            let (triangles, open_edges) = triangles_and_open_edges(&glb, &meshes);
            assert_eq!(open_edges, 0, "{statement}, level {level}");
            assert!(triangles < previous * 6 / 10, "{statement}, level {level}: {triangles} of {previous}");
            previous = triangles;
        }
    }
}

#[test]
fn a_smoothing_group_has_no_seam_between_materials() {
    let glb = cook("torus.obj", torus("usemtl"), "");

    let (mut normals, mut shared) = (BTreeMap::new(), 0);
    for attributes in glb.json["meshes"][0]["primitives"].as_array().unwrap().iter().map(|it| &it["attributes"]) {
        for (point, normal) in
            glb.elements::<3>(&attributes["POSITION"]).iter().zip(glb.elements::<3>(&attributes["NORMAL"]))
        {
            if let Some(other) = normals.insert(point.map(f32::to_bits), normal) {
                assert_eq!(normal, other);
                shared += 1;
            }
        }
    }
    assert_eq!(shared, 80);
}
