//! What only FBX needs: units, axes, and its own ways to store skins, shapes and animations.

use glam::{Mat4, Quat, Vec3};
use serde_json::Value;

use super::glb::{Glb, assert_close};
use super::sources::{cook, wall_fbx};
use crate::support::{TestProject, corpus_folder};

/// The highest coordinates of the meshes at and below `node`.
fn far_corner(glb: &Glb, node: &Value, parent: Mat4) -> Vec3 {
    let node = glb.at("nodes", node);
    let vector = |key: &str, default| serde_json::from_value::<[f32; 3]>(node[key].clone()).map_or(default, Vec3::from);
    let rotation = serde_json::from_value(node["rotation"].clone()).map_or(Quat::IDENTITY, Quat::from_array);
    let place = parent
        * Mat4::from_scale_rotation_translation(
            vector("scale", Vec3::ONE),
            rotation,
            vector("translation", Vec3::ZERO),
        );
    let own = node
        .get("mesh")
        .into_iter()
        .flat_map(|mesh| glb.elements(&glb.at("meshes", mesh)["primitives"][0]["attributes"]["POSITION"]));
    let below = node["children"].as_array().into_iter().flatten().map(|child| far_corner(glb, child, place));
    own.map(|point| place.transform_point3(point.into())).chain(below).fold(Vec3::NEG_INFINITY, Vec3::max)
}

/// Cooks the text and the binary export of one scene in the corpus.
fn both_encodings(name: &str) -> [Glb; 2] {
    ["ascii", "binary"].map(|encoding| {
        let file = format!("mixed/Assets/Models/ufbx/{}.fbx", name.replace('*', encoding));
        cook("model.fbx", std::fs::read(corpus_folder().join(file)).unwrap(), "")
    })
}

#[test]
fn centimetres_with_z_up_become_metres_with_y_up() {
    let project = TestProject::with(["Assets/wood.png"]);
    project.write("Assets/wall.fbx", wall_fbx("wood.png"));
    project.sync();

    let glb = Glb::cooked(project.db(), "Assets/wall.fbx");

    assert_close(far_corner(&glb, &glb.json["scenes"][0]["nodes"][0], Mat4::IDENTITY).into(), [1.0, 2.0, 0.0]);
    assert_eq!(glb.at("materials", &glb.named("meshes", "Wall")["primitives"][0]["material"])["name"], "Wood");
}

#[test]
#[ignore = "needs the corpus"]
fn a_skin_from_the_corpus_keeps_its_bones_and_animation() {
    for glb in both_encodings("maya_game_sausage_7500_*_wiggle") {
        let joints = glb.json["skins"][0]["joints"].as_array().unwrap();
        assert_eq!(joints.len(), 3);
        let bones = glb.attribute::<4>("JOINTS_0");
        assert!([0.0, 1.0, 2.0].iter().all(|bone| bones.iter().any(|bones| bones[0] == *bone)));
        let animation = glb.named("animations", "wiggle");
        let bends = animation["channels"].as_array().unwrap().iter().any(|channel| {
            let keys =
                glb.elements::<4>(&animation["samplers"][channel["sampler"].as_u64().unwrap() as usize]["output"]);
            let turns = |key: &[f32; 4]| Quat::from_array(*key).angle_between(Quat::from_array(keys[0])) > 0.2;
            channel["target"]["path"] == "rotation"
                && joints.contains(&channel["target"]["node"])
                && keys.iter().any(turns)
        });
        assert!(bends);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn blend_shapes_from_the_corpus_keep_their_animation() {
    for glb in both_encodings("maya_blend_shape_cube_7700_*") {
        let targets = glb.first_primitive()["targets"].as_array().unwrap();
        assert_eq!(targets.len(), 2);
        assert!(
            targets.iter().all(|target| glb.elements(&target["POSITION"]).iter().any(|offset| *offset != [0.0; 3]))
        );
        let animation = &glb.json["animations"][0];
        assert_eq!(animation["channels"][0]["target"]["path"], "weights");
        let weights = glb.elements::<2>(&animation["samplers"][0]["output"]);
        assert_close(weights.iter().fold([0.0; 2], |most, key| [key[0].max(most[0]), key[1].max(most[1])]), [1.0; 2]);
    }
}
