//! Where Unity keeps its ids and references, and what only looks like one.

use assetdb::{AssetType, Direction, ProjectKind};

use super::fixtures::{NONE, guid, meta, paths, pointer, using, yaml};
use crate::support::TestProject;

#[test]
fn a_meta_with_a_bom_crlf_and_invalid_yaml_still_gives_its_guid_and_labels() {
    let project = TestProject::unity();
    let text =
        meta("hero", "labels:\n- Hero\n- \"Caf\\xE9\"\nPluginImporter:\n  - first:\n      : Any\n    second: {a\n");
    project
        .write("Assets/hero.dll", "MZ")
        .write("Assets/hero.dll.meta", format!("\u{feff}{}", text.replace('\n', "\r\n")));

    let hero = project.fresh().asset("Assets/hero.dll").unwrap();

    assert_eq!(project.db().kind(), ProjectKind::Unity);
    assert_eq!((hero.guid_text, hero.labels), (guid("hero"), vec!["Hero".to_owned(), "Café".to_owned()]));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_meta_may_end_its_lines_with_a_carriage_return_alone() {
    let project = TestProject::unity();
    let text = meta("hero", "labels:\n- Hero\n").replace('\n', "\r");
    project.write("Assets/hero.dll", "MZ").write("Assets/hero.dll.meta", text);

    let hero = project.fresh().asset("Assets/hero.dll").unwrap();

    assert_eq!((hero.guid_text, hero.labels), (guid("hero"), vec!["Hero".to_owned()]));
}

#[test]
fn folders_have_guids_and_metas_hold_references_of_their_own() {
    let project = TestProject::unity();
    project.leaves(&["Assets/Art/icon.png", "Assets/Player.cs"]);
    let importer = format!("MonoImporter:\n  icon: {}\n", pointer(2800000, "Assets/Art/icon.png"));
    project.write("Assets/Player.cs.meta", meta("Assets/Player.cs", &importer));

    let folder = project.fresh().asset(guid("Assets/Art").as_str()).unwrap();
    let edges = project.db().edges_of("Assets/Player.cs", Direction::Deps).unwrap();

    assert_eq!((folder.path.as_str(), folder.asset_type), ("Assets/Art", AssetType::Folder));
    assert_eq!(
        (edges[0].to.as_str(), edges[0].file.as_str(), edges[0].line),
        ("Assets/Art/icon.png", "Assets/Player.cs.meta", Some(4))
    );
}

#[test]
fn a_pointer_that_wraps_across_lines_keeps_its_file_id() {
    let project = TestProject::unity();
    let ship = guid("Assets/ship.fbx");
    let fields = format!(
        "  a: {{fileID: -8679921383154817045,\n    guid: {ship}, type: 3}}\n  b: {{fileID: 4300002, guid:\n    {ship},\n    type: 3}}"
    );
    project.leaves(&["Assets/ship.fbx"]).asset("Assets/ship.prefab", yaml(&fields));

    let edges = project.fresh().edges_of("Assets/ship.prefab", Direction::Deps).unwrap();

    let found: Vec<_> = edges.iter().map(|edge| (edge.file_id, edge.line)).collect();
    assert_eq!(found, [(Some(-8679921383154817045), Some(6)), (Some(4300002), Some(8))]);
}

#[test]
fn assemblies_are_found_by_guid_and_by_name() {
    let project = TestProject::unity();
    let game = format!(
        r#"{{"name": "Game", "references": ["GUID:{}", "Net", "Unity.Timeline",]}}"#,
        guid("Assets/Core.asmdef")
    );
    project.asset("Assets/Core.asmdef", r#"{"name": "Core"}"#).asset("Assets/N.asmdef", r#"{"name": "Net"}"#);
    project.asset("Assets/Game.asmdef", game).asset("Assets/More.asmref", r#"{"reference": "Game"}"#);

    assert_eq!(project.needs("Assets/Game.asmdef"), ["Assets/Core.asmdef", "Assets/N.asmdef"]);
    assert_eq!(project.needs("Assets/More.asmref"), ["Assets/Game.asmdef"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn ui_documents_and_style_sheets_refer_by_url() {
    let project = TestProject::unity();
    let by_guid = format!(
        "project://database/Assets/Old.uss?fileID=7433441132597879392&amp;guid={}&amp;type=3#Old",
        guid("Assets/UI/menu.uss")
    );
    project.leaves(&["Assets/a b.png", "Assets/UI/gone.png"]).asset("Assets/UI/row.uxml", "<UXML/>");
    project
        .asset("Assets/UI/menu.uxml", format!("<UXML><Style src=\"{by_guid}\"/>\n<Template src=\"row.uxml\"/></UXML>"));
    project.asset("Assets/UI/menu.uss", ".a { background-image: url('../a%20b.png'); } /* url('gone.png') */");

    assert_eq!(project.needs("Assets/UI/menu.uxml"), ["Assets/UI/menu.uss", "Assets/UI/row.uxml"]);
    assert_eq!(project.needs("Assets/UI/menu.uss"), ["Assets/a b.png"]);
}

#[test]
fn a_guid_in_a_commented_out_rule_is_an_edge_but_never_a_break() {
    let project = TestProject::unity();
    let [font, lost] =
        ["Assets/font.txt", "lost"].map(|path| format!("url('old.otf?fileID=12800000&guid={}')", guid(path)));
    project
        .leaves(&["Assets/font.txt"])
        .asset("Assets/menu.uss", format!(".a {{ /* font: {font}; image: {lost}; */ }}"));

    assert_eq!(project.needs("Assets/menu.uss"), ["Assets/font.txt"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn shader_graphs_hide_pointers_in_escaped_json_and_shaders_include_by_path() {
    let project = TestProject::unity();
    let texture =
        format!(r#"{{\"texture\":{{\"fileID\":2800000,\"guid\":\"{}\",\"type\":3}}}}"#, guid("Assets/noise.png"));
    let graph = format!(
        "{{\n\"m_SerializedTexture\": \"{texture}\",\n\"m_FunctionSource\": \"{}\"\n}}\n",
        guid("Assets/wave.hlsl")
    );
    project.leaves(&["Assets/noise.png", "Assets/wave.hlsl"]).asset("Assets/water.shadergraph", graph);
    project.asset("Assets/base.shader", "Shader \"Game/Base\" {}");
    project.asset(
        "Assets/lit.shader",
        "Shader \"Game/Lit\" {\n#include \"UnityCG.cginc\"\n#include \"wave.hlsl\"\nFallback \"Game/Base\" }",
    );

    assert_eq!(project.needs("Assets/water.shadergraph"), ["Assets/noise.png", "Assets/wave.hlsl"]);
    assert_eq!(project.needs("Assets/lit.shader"), ["Assets/base.shader", "Assets/wave.hlsl"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn addressables_entries_are_references_but_a_groups_own_id_is_not() {
    let project = TestProject::unity();
    let (own, entry, field) = (guid("own"), guid("Assets/a.png"), guid("Assets/b.png"));
    let fields = format!(
        "  m_GUID: {own}\n  m_SerializeEntries:\n  - m_GUID: {entry}\n    m_Address: Assets/c.png\n  icon:\n    m_AssetGUID: {field}"
    );
    project.leaves(&["Assets/a.png", "Assets/b.png", "Assets/c.png"]).asset("Assets/Group.asset", yaml(&fields));

    assert_eq!(project.needs("Assets/Group.asset"), ["Assets/a.png", "Assets/b.png"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn mixer_parameters_sprite_ids_scene_guids_and_built_ins_are_not_references() {
    let project = TestProject::unity();
    let other = guid("Assets/other.txt");
    let built_in = ["d", "e", "f"]
        .map(|digit| format!("  - {{fileID: 46, guid: 0000000000000000{digit}000000000000000, type: 0}}"));
    project.leaves(&["Assets/other.txt", "Assets/sheet.png"]);
    project.asset("Assets/main.mixer", yaml(&format!("  m_ExposedParameters:\n  - guid: {other}\n    name: Volume")));
    project.asset("Assets/main.unity", yaml(&format!("  m_SceneGUID: {other}\n{}", built_in.join("\n"))));
    project
        .write("Assets/sheet.png.meta", meta("Assets/sheet.png", &format!("TextureImporter:\n  spriteID: {other}\n")));

    assert_eq!(project.fresh().edges().unwrap(), []);
    assert_eq!(project.db().missing_references().unwrap(), []);
}

#[test]
fn project_settings_and_embedded_packages_are_catalogued() {
    let project = TestProject::unity();
    project
        .asset("Packages/com.studio.kit/Runtime/kit.mat", using(&[]))
        .write("Packages/com.studio.kit/notes", "no meta");
    project
        .asset("Assets/main.unity", using(&["Packages/com.studio.kit/Runtime/kit.mat"]))
        .build_scenes(&["Assets/main.unity"]);

    let needed = paths(&project.fresh().all_deps("ProjectSettings/EditorBuildSettings.asset").unwrap());

    assert_eq!(needed, ["Assets/main.unity", "Packages/com.studio.kit/Runtime/kit.mat"]);
    assert_eq!(project.findings(), NONE);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn names_that_unity_hides_are_skipped() {
    let project = TestProject::unity();
    project
        .write("Assets/.hidden/a.png", "a")
        .write("Assets/Samples~/b.png", "b")
        .write("Assets/c.png~", "c")
        .leaves(&["Assets/d.txt"]);

    assert_eq!(paths(&project.fresh().assets_in("Assets").unwrap()), ["Assets/d.txt"]);
}

#[test]
fn an_asset_that_is_binary_in_text_mode_gives_the_files_in_its_header() {
    let project = TestProject::unity();
    let swapped = guid("Assets/grass.png").parse::<assetdb::Guid>().unwrap().as_bytes().map(|byte| byte.rotate_left(4));
    let header = [0u32, 0, 17, 0, 0].map(u32::to_be_bytes).concat();
    // The platform, no type trees, then no types, objects or scripts, and one other file.
    let tables = [&b"2018.4.1f1\0"[..], &[0; 4], &[0], &[0; 12], &[1, 0, 0, 0], &[0], &swapped, &[0; 5]].concat();
    project.leaves(&["Assets/grass.png"]).asset("Assets/Terrain.asset", [header, tables].concat());

    assert_eq!(project.needs("Assets/Terrain.asset"), ["Assets/grass.png"]);
}

#[test]
fn check_finds_missing_orphaned_conflicted_and_duplicate_metas_and_wrong_case() {
    let project = TestProject::unity();
    project
        .leaves(&["Assets/a.txt", "Assets/conflict.txt", "Assets/Wave.hlsl"])
        .asset("Assets/lit.shader", "#include \"./wave.hlsl\"");
    project.write("Assets/bare.txt", "new").write("Assets/gone.txt.meta", meta("gone", ""));
    project.write("Assets/b.txt", "copy").write("Assets/b.txt.meta", project.read("Assets/a.txt.meta"));
    let conflict =
        format!("fileFormatVersion: 2\n<<<<<<< HEAD\nguid: {}\n=======\nguid: {}\n>>>>>>> art\n", guid("1"), guid("2"));
    project.write("Assets/conflict.txt.meta", conflict);

    let expected = [
        "duplicate-guid Assets/a.txt",
        "duplicate-guid Assets/b.txt",
        "missing-sidecar Assets/bare.txt",
        "bad-sidecar Assets/conflict.txt.meta",
        "orphan-sidecar Assets/gone.txt.meta",
        "wrong-case Assets/lit.shader",
    ];
    assert_eq!(project.findings(), expected);
    project.cli(&["check"]).assert().code(1);
}

#[test]
fn a_file_moved_with_its_meta_keeps_its_users() {
    let project = TestProject::unity();
    project.leaves(&["Assets/a.txt"]).asset("Assets/main.unity", using(&["Assets/a.txt"])).fresh();

    project.rename("Assets/a.txt", "Assets/b.txt").rename("Assets/a.txt.meta", "Assets/b.txt.meta");

    assert_eq!(project.db().refresh().unwrap().moved, 1);
    assert_eq!(project.needs("Assets/main.unity"), ["Assets/b.txt"]);
    project.assert_equals_fresh_rebuild();
}
