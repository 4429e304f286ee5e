//! What a texture's users say of it: its inferred settings, and the warnings about its uses.

use assetdb::{Guid, ProblemCode, Severity};
use ktx2::Format;
use serde_json::json;

use super::{format, parse};
use crate::support::{TestProject, await_event, codes, png};

const IMAGE: &str = "Assets/t.png";
const COLOR: &str = "newmtl m\nmap_Kd t.png\n";
const NORMAL: &str = "newmtl m\nnorm t.png\n";
const ROUGHNESS: &str = "newmtl m\nmap_Pr t.png\n";
const TILESET: &str =
    r#"<tileset version="1.10" name="t" tilewidth="4" tileheight="4"><image source="t.png"/></tileset>"#;

fn with_image() -> TestProject {
    let project = TestProject::new();
    project.write(IMAGE, png(8, 8, 1));
    project
}

/// Wider than the default `maxSize`.
fn with_wide_image() -> TestProject {
    let project = TestProject::new();
    project.write(IMAGE, png(2052, 4, 1));
    project
}

/// Syncs, and checks the colour space of the artifact and who chose it.
#[track_caller]
fn assert_cooked(project: &TestProject, wanted: Format, from: &str) {
    project.sync();
    let info = project.db().info(IMAGE).unwrap();
    assert_eq!(info.asset.status, assetdb::Status::UpToDate);
    assert_eq!((format(&parse(project.cooked(IMAGE))), info.settings_from["isSRGB"].as_str()), (wanted, from));
    project.assert_equals_fresh_rebuild();
}

/// Syncs, and gives the messages of the `conflicting-use` warnings.
fn warnings(project: &TestProject) -> Vec<String> {
    let problems = project.sync().problems.into_iter().filter(|problem| problem.code == ProblemCode::ConflictingUse);
    problems.inspect(|problem| assert_eq!(problem.severity, Severity::Warning)).map(|problem| problem.message).collect()
}

fn set(project: &TestProject, setting: &str) {
    project.cli(&["set", IMAGE, setting]).assert().success();
}

#[test]
fn a_role_follows_a_user_that_is_added_edited_moved_and_removed() {
    let project = with_image();
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "default");
    project.write("Assets/m.mtl", NORMAL);
    assert_cooked(&project, Format::BC7_UNORM_BLOCK, "used as normal map");
    project.write("Assets/m.mtl", COLOR);
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "used as colour");
    project.write("Assets/m.mtl", ROUGHNESS);
    assert_cooked(&project, Format::BC7_UNORM_BLOCK, "used as data");
    project.rename("Assets/m.mtl", "Assets/far/m.mtl");
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "default");
    project.rename("Assets/far/m.mtl", "Assets/m.mtl");
    assert_cooked(&project, Format::BC7_UNORM_BLOCK, "used as data");
    project.remove("Assets/m.mtl").remove("Assets/m.mtl.gmeta");
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "default");
}

#[test]
fn a_texture_that_arrives_after_its_user_is_cooked_once_and_in_its_role() {
    let project = TestProject::new();
    project.write("Assets/m.mtl", NORMAL).sync();

    assert_eq!(project.write(IMAGE, png(8, 8, 1)).sync().imported, 1);
    assert_cooked(&project, Format::BC7_UNORM_BLOCK, "used as normal map");

    project.rename(IMAGE, "Assets/unused.png").sync();
    assert!(project.db().info("Assets/unused.png").unwrap().settings.bool("isSRGB"));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn the_slots_of_a_gltf_give_roles_whichever_file_is_indexed_first() {
    let project = TestProject::new();
    let names = ["a_color.png", "a_normal.png", "z_rough.png"];
    for (name, seed) in names.into_iter().zip(0..) {
        project.write(&format!("Assets/{name}"), png(8, 8, seed));
    }
    let model = json!({
        "asset": { "version": "2.0" },
        "images": names.map(|name| json!({ "uri": name })),
        "textures": [{ "source": 0 }, { "source": 1 }, { "source": 2 }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicRoughnessTexture": { "index": 2 } },
            "normalTexture": { "index": 1 },
        }],
    });
    project.write("Assets/m.gltf", model.to_string()).sync();

    let formats = names.map(|name| format(&parse(project.cooked(&format!("Assets/{name}")))));
    assert_eq!(formats, [Format::BC7_SRGB_BLOCK, Format::BC7_UNORM_BLOCK, Format::BC7_UNORM_BLOCK]);
    assert!(project.db().info("Assets/a_normal.png").unwrap().settings.bool("normalizeMipmaps"));
}

#[test]
fn a_role_yields_to_rules_and_sidecars_and_outranks_a_variants_defaults() {
    let project = with_image();
    project.write("Assets/m.mtl", NORMAL).write("Assets.toml", "[variants.low.defaults]\nisSRGB = true\n").sync();
    assert!(!project.db().variant_info(IMAGE, "low").unwrap().settings.bool("isSRGB"));

    project.write("Assets.toml", "[[rules]]\nglob = '*.png'\nsettings = { isSRGB = true }\n");
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "rule *.png");
    project.remove("Assets.toml");
    set(&project, "isSRGB=true");
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "sidecar");
}

#[test]
fn a_dry_run_predicts_the_cook_that_a_new_role_causes_and_keeps_nothing() {
    let project = with_image().synced();
    project.write("Assets/m.mtl", ROUGHNESS);

    let status = project.json(&["status"]).to_string();

    assert!(status.contains("isSRGB is now false"), "{status}");
    assert!(project.db().info(IMAGE).unwrap().settings.bool("isSRGB"));
    assert_eq!(project.sync().imported, 1);
}

#[test]
fn a_role_that_implies_the_defaults_cooks_nothing_again() {
    let project = with_image().synced();

    let report = project.write("Assets/m.mtl", COLOR).sync();

    assert_eq!((report.imported, report.from_cache, report.modified), (0, 0, 0));
}

#[test]
fn a_team_cache_never_serves_the_cook_of_another_role() {
    let (first, second, third) = (with_image(), with_image(), with_image());
    let cache = first.outside("cache");
    std::fs::create_dir(&cache).unwrap();
    let counts = |project: &TestProject| {
        let report = project.json(&["sync", "--cache", &format!("file://{}", cache.display())]);
        (report["imported"].as_u64().unwrap(), report["from_cache"].as_u64().unwrap())
    };
    second.write("Assets/m.mtl", NORMAL);
    third.write("Assets/other.mtl", NORMAL);

    assert_eq!([counts(&first), counts(&second), counts(&third)], [(1, 0), (1, 0), (0, 1)]);
    assert_eq!(format(&parse(third.cooked(IMAGE))), Format::BC7_UNORM_BLOCK);
}

#[test]
fn a_watcher_cooks_a_texture_again_when_only_its_user_is_saved() {
    let project = with_image();
    project.write("Assets/m.mtl", COLOR).sync();
    let watcher = project.db().watch().unwrap();
    await_event(&watcher, |event| event.kind == assetdb::EventKind::Ready);

    project.write("Assets/m.mtl", NORMAL);

    let imported = await_event(&watcher, |event| event.kind == assetdb::EventKind::Imported);
    assert_eq!(imported.guid, Some(project.guid(IMAGE)));
    assert_eq!(format(&parse(project.cooked(IMAGE))), Format::BC7_UNORM_BLOCK);
}

#[test]
fn two_roles_give_one_warning_that_names_both_users_as_they_are_now() {
    let project = with_image();
    project.write("Assets/a.mtl", NORMAL).write("Assets/b.mtl", COLOR);
    assert_cooked(&project, Format::BC7_SRGB_BLOCK, "used as colour");
    project.cli(&["check"]).assert().success();

    project.rename("Assets/a.mtl", "Assets/c.mtl");
    let [message] = &warnings(&project)[..] else { panic!("{:?}", warnings(&project)) };
    assert!(
        message.starts_with("it is used as colour by Assets/b.mtl, and as normal map by Assets/c.mtl"),
        "{message}"
    );

    // Saved again with the same bytes.
    project.write(IMAGE, png(8, 8, 1));
    assert_eq!(warnings(&project).len(), 1);
    project.write("Assets/b.mtl", "newmtl m\n");
    assert_eq!(warnings(&project), [""; 0]);
    assert_cooked(&project, Format::BC7_UNORM_BLOCK, "used as normal map");
}

#[test]
fn only_a_choice_that_decides_between_the_roles_ends_the_warning() {
    let project = with_image();
    project.write("Assets/m.mtl", format!("{COLOR}norm t.png\n"));
    for (settings, count) in [
        ("maxSize = 4", 1),
        ("textureType = 'Sprite'", 1),
        ("normalizeMipmaps = true", 1),
        ("textureType = 'NormalMap'", 0),
        ("isSRGB = true", 0),
        ("", 1),
    ] {
        project.write("Assets.toml", format!("[[rules]]\nglob = '*.png'\nsettings = {{ {settings} }}\n"));
        assert_eq!(warnings(&project).len(), count, "{settings}");
    }
    set(&project, "isSRGB=false");
    assert_eq!(warnings(&project), [""; 0]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_tile_set_that_the_default_size_shrinks_is_reported_until_someone_chooses() {
    for choice in ["textureType=Sprite", "maxSize=4096", "maxSize=2048"] {
        let project = with_wide_image();
        assert_eq!(warnings(&project), [""; 0]);

        project.write("Assets/t.tsx", TILESET);
        let [message] = &warnings(&project)[..] else { panic!("{:?}", warnings(&project)) };
        assert!(message.contains("Assets/t.tsx") && message.contains("Sprite"), "{message}");
        project.assert_equals_fresh_rebuild();

        set(&project, choice);
        assert_eq!(warnings(&project), [""; 0], "{choice}");
    }
}

#[test]
fn a_tile_set_is_reported_when_its_image_outgrows_the_default_size() {
    let project = with_image();
    assert_eq!(codes(&project.write("Assets/t.tsx", TILESET).sync().problems), [""; 0]);
    assert_eq!(codes(&project.write(IMAGE, png(2052, 4, 1)).sync().problems), ["conflicting-use"]);
    assert_eq!(codes(&project.remove("Assets/t.tsx").remove("Assets/t.tsx.gmeta").sync().problems), [""; 0]);
}

/// Documents with `IMAGE` where they name their image, and whether they address it in pixels.
const DOCUMENTS: [(&str, &str, bool); 9] = [
    ("hero.atlas", "IMAGE\nsize: 2052,4\nfilter: Linear,Linear\nhead\n  xy: 2, 2\n", true),
    ("text.fnt", "info face=\"a\"\ncommon scaleW=2052\npage id=0 file=\"IMAGE\"\nchar id=32 x=0 y=0\n", true),
    ("world.ldtk", r#"{"defs": {"tilesets": [{"relPath": "IMAGE", "tileGridSize": 4}]}}"#, true),
    ("run.json", r#"{"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}}, "meta": {"image": "IMAGE"}}"#, true),
    ("ui.xml", r#"<TextureAtlas imagePath="IMAGE"><SubTexture name="a" x="0" y="0"/></TextureAtlas>"#, true),
    ("font.xml", r#"<font><common scaleW="2052"/><pages><page id="0" file="IMAGE"/></pages></font>"#, true),
    ("level.json", r#"{"sky": "IMAGE", "frames": 3}"#, false),
    ("menu.xml", r#"<menu background="IMAGE"/>"#, false),
    ("button.tsx", "const icon = \"IMAGE\";\n", false),
];

fn assert_only_sheets_are_reported(project: &TestProject, image: &str) {
    for (name, text, is_sheet) in DOCUMENTS {
        let path = format!("Assets/{name}");
        project.write(&path, text.replace("IMAGE", image));
        assert_eq!(warnings(project).len(), usize::from(is_sheet), "{name}");
        assert_eq!(project.db().users(IMAGE).unwrap().len(), 1, "{name}");
        project.remove(&path).remove(&format!("{path}.gmeta"));
    }
}

#[test]
fn sheets_that_name_their_image_by_guid_are_told_from_other_documents() {
    let (project, guid) = (with_wide_image(), Guid::random());
    project.write("Assets/t.png.gmeta", format!("guid: {guid}\n"));
    assert_only_sheets_are_reported(&project, &guid.to_string());
}
