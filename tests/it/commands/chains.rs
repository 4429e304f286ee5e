//! `then`: a program's output, cooked by a built-in handler.

use super::{Studio, TO_FILE};
use crate::support::png;

const COPY: &str = r#"cp "$1" "$2""#;
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl stone\nf 1/1 2/1 3/1\n";

fn chained(output: &str, rest: &str) -> Studio {
    Studio::allowed(COPY, &format!("{TO_FILE}\noutput = '{output}'\n{rest}"))
}

impl Studio {
    /// The width of a cooked texture.
    pub(super) fn width(&self, path: &str, more: &[&str]) -> u32 {
        self.cli(&[&["extract", path, "-o", "out.ktx2"], more].concat()).assert().success();
        ktx2::Reader::new(self.read("out.ktx2")).unwrap().header().pixel_width
    }

    pub(super) fn sub_assets(&self, path: &str) -> Vec<String> {
        let name = |part: &serde_json::Value| part["name"].as_str().unwrap().to_owned();
        self.json(&["info", path])["sub_assets"].as_array().unwrap().iter().map(name).collect()
    }

    pub(super) fn thumbnail(&self, path: &str) -> image::RgbaImage {
        let drawn = self.json(&["thumbnail", path]);
        image::load_from_memory(&self.read(drawn[0]["thumbnail"].as_str().unwrap())).unwrap().into_rgba8()
    }
}

#[test]
fn the_asset_has_the_handlers_type_settings_variants_and_thumbnail() {
    let studio =
        chained("png", "then = 'TextureAssetHandler'\nsettings = { max_size = 32 }\n[variants.low]\nmaxSize = 8");
    studio.write("Assets/a.lvl", png(64, 64, 1));

    assert_eq!(studio.width("Assets/a.lvl", &[]), 32, "the command changes the default");
    assert_eq!(studio.width("Assets/a.lvl", &["--variant", "low"]), 8);
    assert_eq!(studio.paths(&["search", "type:texture"]), ["a.lvl"]);
    assert_eq!(studio.thumbnail("Assets/a.lvl").dimensions(), (64, 64));

    studio.cli(&["set", "Assets/a.lvl", "maxSize=16"]).assert().success();
    studio.write_with("Assets/twin.png", png(64, 64, 1), "maxSize: 16");
    assert_eq!(studio.width("Assets/twin.png", &[]), 16);
    let twin = studio.read("out.ktx2");
    studio.width("Assets/a.lvl", &[]);
    assert!(studio.read("out.ktx2") == twin);
}

#[test]
fn a_thumbnail_runs_no_program_that_is_not_allowed() {
    let studio = Studio::new("touch ran", &format!("{TO_FILE}\noutput = 'png'\nthen = 'TextureAssetHandler'"));

    studio.cli(&["thumbnail", "Assets/a.lvl"]).assert().code(1);
    studio.json(&["info", "Assets/a.lvl"]);

    assert!(!studio.exists("ran"));
}

#[test]
fn a_models_parts_and_references_come_from_the_output() {
    // The source is in capitals, so that only the output is an OBJ with a library.
    let studio = Studio::allowed(
        r#"tr A-Z a-z < "$1" > "$2""#,
        &format!("{TO_FILE}\noutput = 'obj'\nthen = 'ModelAssetHandler'"),
    );
    let source = |name: &str| format!("mtllib rock.mtl\no {name}\n{TRIANGLE}").to_uppercase();
    studio.write("Assets/a.lvl", source("rock")).write("Assets/rock.mtl", "newmtl stone\nmap_Kd stone.png\n");
    studio.write("Assets/stone.png", png(4, 4, 1));
    assert_eq!(studio.complaints(), "[]");
    assert_eq!(studio.paths(&["deps", "-r", "Assets/a.lvl"]), ["rock.mtl", "stone.png"]);
    assert!(studio.sub_assets("Assets/a.lvl").contains(&"rock".to_owned()));

    let mesh = studio.guid("Assets/a.lvl").sub_asset("mesh", "rock", 0);
    studio.write("Assets/cave.json", format!("{{\"mesh\": \"{mesh}\"}}"));
    assert_eq!(studio.paths(&["deps", "Assets/cave.json"]), ["a.lvl"]);
    studio.assert_equals_fresh_cook();

    studio.write("Assets/rock.mtl", "newmtl stone\nKd 1 0 0\n");
    assert_eq!(studio.counts(), [1, 0], "what the handler read is an input");

    studio.write("Assets/a.lvl", source("boulder"));
    assert!(studio.complaints().contains("It was the mesh `rock`"));
    assert!(studio.sub_assets("Assets/a.lvl").contains(&"boulder".to_owned()));
}

#[test]
fn a_slot_in_the_output_gives_its_texture_a_role_within_one_sync() {
    let studio = chained("gltf", "then = 'ModelAssetHandler'");
    let model = |slot: &str| {
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "images": [{{"uri": "t.png"}}], "textures": [{{"source": 0}}],
                "materials": [{{"{slot}": {{"index": 0}}}}]}}"#
        )
    };
    studio.write("Assets/t.png", png(4, 4, 1));
    for (slot, from) in [("normalTexture", "used as normal map"), ("occlusionTexture", "used as data")] {
        studio.write("Assets/a.lvl", model(slot));
        assert_eq!(studio.complaints(), "[]");

        let info = studio.json(&["info", "Assets/t.png"]);
        assert_eq!((&info["settings_from"]["isSRGB"], &info["status"]), (&from.into(), &"up-to-date".into()));
    }
}

#[test]
fn an_image_that_a_command_makes_takes_the_role_of_its_slot() {
    let studio = chained("png", "then = 'TextureAssetHandler'");
    studio.write("Assets/a.lvl", png(4, 4, 1)).write("Assets/m.mtl", "newmtl m\nnorm a.lvl\n");

    studio.width("Assets/a.lvl", &[]);

    let format = ktx2::Reader::new(studio.read("out.ktx2")).unwrap().header().format;
    assert_eq!(format, Some(ktx2::Format::BC7_UNORM_BLOCK));
}

#[test]
fn what_the_handler_leaves_out_of_the_output_is_a_warning() {
    let studio = chained("gltf", "then = 'ModelAssetHandler'");
    studio.write("Assets/a.lvl", r#"{"asset": {"version": "2.0"}, "extensionsUsed": ["EXT_mesh_manifold"]}"#);
    assert!(studio.complaints().contains("EXT_mesh_manifold cannot be cooked"));

    studio.write("Assets/a.lvl", r#"{"asset": {"version": "2.0"}}"#);
    assert_eq!(studio.complaints(), "[]");
}

#[test]
fn a_mistake_in_then_or_in_the_output_is_named() {
    for (output, rest, cause) in [
        ("png", "then = 'TextureAssetHandlr'", "did you mean `TextureAssetHandler`"),
        ("wav", "then = 'TextureAssetHandler'", "set its `output` to one of"),
        ("png", "then = 'TextureAssetHandler'\nsettings.maxSize = 'huge'", "`maxSize` cannot be"),
        ("png", "then = 'TextureAssetHandler'", "in the .png that the command wrote"),
    ] {
        let complaints = chained(output, rest).complaints();
        assert!(complaints.contains(cause), "{complaints}");
    }
}
