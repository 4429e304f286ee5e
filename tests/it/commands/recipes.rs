//! The manual's recipes, as it prints them, with the real programs.

use std::process::Command;

use super::{Studio, TO_FILE};
use crate::cooking::run;
use crate::support::png;

fn following(name: &str) -> Studio {
    let start = format!("toml\n[[commands]]\nname = \"{name}\"\n");
    let block = include_str!("../../../docs/handlers.md").split("```").find(|block| block.starts_with(&start));
    let studio = Studio::new("", TO_FILE);
    studio.remove("Assets/a.lvl").write("Assets.toml", block.unwrap().strip_prefix("toml\n").unwrap()).json(&["allow"]);
    studio
}

/// The JSON of a cooked model.
fn cooked_model(studio: &Studio, path: &str) -> serde_json::Value {
    studio.cli(&["extract", path, "-o", "out.glb"]).assert().success();
    let glb = studio.read("out.glb");
    let length = u32::from_le_bytes(*glb[12..].first_chunk().unwrap()) as usize;
    serde_json::from_slice(&glb[20..20 + length]).unwrap()
}

fn triangles(model: &serde_json::Value) -> u64 {
    let indices = model["meshes"][0]["primitives"][0]["indices"].as_u64().unwrap() as usize;
    model["accessors"][indices]["count"].as_u64().unwrap() / 3
}

#[test]
#[ignore = "needs rsvg-convert"]
fn an_svg_becomes_a_texture() {
    let studio = following("svg");
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="8"><rect width="16" height="8" fill="red"/></svg>"#;
    studio.write("Assets/my flag.svg", svg).write_with("Assets/large.svg", svg, "scale: 4");
    studio.write("Assets/cut.svg", &svg[..60]);

    assert_eq!(studio.counts(), [2, 1]);

    assert_eq!([studio.width("Assets/my flag.svg", &[]), studio.width("Assets/large.svg", &[])], [16, 64]);
    assert_eq!(studio.thumbnail("Assets/my flag.svg").get_pixel(4, 4).0, [255, 0, 0, 255]);
}

#[test]
#[ignore = "needs blender"]
fn a_blend_file_becomes_a_model_whose_texture_is_an_input() {
    let studio = following("blend");
    studio.write("Assets/Art/old wood.png", png(8, 8, 1));
    let script = r#"
import bpy, os
nodes = bpy.data.materials["Material"].node_tree
texture = nodes.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.load(os.path.abspath("Assets/Art/old wood.png"))
nodes.links.new(texture.outputs["Color"], nodes.nodes["Principled BSDF"].inputs["Base Color"])
texture.image.filepath = "//../Art/old wood.png"
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("Assets/Props/crate.blend"), relative_remap=False)
"#;
    studio.write("Assets/Props/damaged.blend", "BLENDER-v304 and no more");
    let options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr", script];
    run(Command::new("blender").args(options).current_dir(studio.root()));

    let problems = studio.json(&["sync"])["problems"].clone();
    // It must not pass for Blender's default scene.
    assert!(
        matches!(&problems.as_array().unwrap()[..], [only] if only["path"] == "Assets/Props/damaged.blend"),
        "{problems}"
    );
    studio.remove("Assets/Props/damaged.blend");

    assert_eq!(triangles(&cooked_model(&studio, "Assets/Props/crate.blend")), 12);
    assert_eq!(studio.sub_assets("Assets/Props/crate.blend"), ["Cube", "Material", "old wood"]);
    assert_eq!(studio.paths(&["deps", "Assets/Props/crate.blend"]), ["Art/old wood.png"]);
    studio.write("Assets/Art/old wood.png", png(8, 8, 2));
    assert_eq!(studio.counts(), [2, 0]);

    studio.remove("Assets/Art/old wood.png").remove("Assets/Art/old wood.png.gmeta");
    assert!(studio.complaints().contains("It was Assets/Art/old wood.png"));
}

#[test]
#[ignore = "needs draco_encoder and draco_decoder"]
fn a_draco_file_becomes_a_model() {
    let studio = following("draco");
    studio.write("quad.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n");
    run(Command::new("draco_encoder").args(["-i", "quad.obj", "-o", "Assets/quad.drc"]).current_dir(studio.root()));

    assert_eq!(studio.complaints(), "[]");

    assert_eq!(triangles(&cooked_model(&studio, "Assets/quad.drc")), 2);
    assert!(studio.thumbnail("Assets/quad.drc").pixels().any(|pixel| pixel.0[3] > 0));
}
