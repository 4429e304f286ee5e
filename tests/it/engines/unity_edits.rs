//! Edits of a Unity project.

use assetdb::{EditOptions, Error, OpenOptions};

use super::fixtures::{NONE, guid, meta, pointer, using, yaml};
use crate::support::{TestProject, png};

const BUILD: &str = "ProjectSettings/EditorBuildSettings.asset";

/// A build scene that uses a material, which uses one of two equal images.
pub fn game() -> TestProject {
    let project = TestProject::unity();
    project.asset("Assets/Art/wood.png", png(4, 4, 1)).asset("Assets/Art/Old/plank.png", png(4, 4, 1));
    project.asset("Assets/Art/Wood.mat", yaml(&format!("  m_Texture: {}", pointer(2800000, "Assets/Art/wood.png"))));
    project.asset("Assets/Scenes/Main.unity", using(&["Assets/Art/Wood.mat"]));
    project.build_scenes(&["Assets/Scenes/Main.unity"]);
    project
}

fn sheet(project: &TestProject, path: &str, seed: u32, sprites: &[(&str, i64)]) {
    let listed: String =
        sprites.iter().map(|(name, id)| format!("    - name: {name}\n      internalID: {id}\n")).collect();
    let importer = format!("TextureImporter:\n  spriteMode: 2\n  spriteSheet:\n    sprites:\n{listed}");
    project.asset(path, png(4, 4, seed)).write(&format!("{path}.meta"), meta(path, &importer));
}

#[test]
fn only_a_project_that_is_opened_for_writing_is_changed() {
    let project = game();
    let before = project.snapshot();

    assert!(matches!(project.db().mv("Assets/Art", "Assets/Gfx"), Err(Error::Refused(_))));
    let planned = project.db().mv_with(&["Assets/Art".into()], "Assets/Gfx", &EditOptions::new().dry_run(true));
    assert_eq!(planned.unwrap().steps.len(), 1);
    let refused = project.cli(&["mv", "Assets/Art", "Assets/Gfx"]).assert().code(1);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("--write"));
    assert!(project.snapshot() == before);

    let db = OpenOptions::new().write(true).open(project.root()).unwrap();
    db.mv("Assets/Art", "Assets/Gfx").unwrap();
    assert_eq!(db.asset("Assets/Gfx").unwrap().guid_text, guid("Assets/Art"));
    assert!(matches!(db.create("Assets/a.txt", b"a"), Err(Error::Refused(_))));
    project.refusal(&["set", "Assets/Gfx/wood.png", "maxSize=2"]);
    project.refusal(&["lock"]);
}

#[test]
fn a_move_takes_metas_along_and_gives_new_folders_theirs() {
    let project = game();
    project.leaves(&["Assets/Scenes/notes.txt"]);

    project.edit(&["mv", "Assets/Scenes/Main.unity", "Assets/My Levels/One/"]);

    assert_eq!(
        project.fresh().asset("Assets/My Levels/One/Main.unity").unwrap().guid_text,
        guid("Assets/Scenes/Main.unity")
    );
    assert!(project.text("Assets/My Levels.meta").contains("folderAsset: yes"));
    assert!(project.text(BUILD).contains("path: Assets/My Levels/One/Main.unity\n"));
    assert_eq!(project.findings(), NONE);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn paths_in_shaders_style_sheets_fields_and_code_follow_a_move_and_come_back() {
    let project = game();
    let id = guid("Assets/Art/wood.png");
    project.asset("Assets/Art/common.hlsl", "float a;\n");
    let holders = [
        (
            "Assets/a.shader",
            "Shader \"A\" {\n#include \"Assets/Art/common.hlsl\"\n#include \"Art/common.hlsl\"\n}\n".to_owned(),
        ),
        ("Assets/a.uss", "\u{feff}/* é */ .a { background-image: url(\"Art/wood.png\"); }\r\n".to_owned()),
        (
            "Assets/a.uxml",
            format!(
                "<UXML><A style=\"a: url(&apos;project://database/Assets/Art/wood.png?fileID=2800000&amp;guid={id}&amp;type=3#wood&apos;);\" /></UXML>\n"
            ),
        ),
        ("Assets/a.asset", yaml("  one: Assets/Art/wood.png\r\n  two: \"Assets/Art/wood.png\"")),
        ("Assets/A.cs", "class A { string p = \"Assets/Art/wood.png\"; }\n".to_owned()),
    ];
    for (path, text) in &holders {
        project.asset(path, text);
    }
    let before = project.snapshot();

    project.edit(&["mv", "Assets/Art", "Assets/New Art"]);

    for (path, text) in &holders {
        let new = if path.ends_with(".uss") || path.ends_with(".uxml") { "New%20Art/" } else { "New Art/" };
        assert_eq!(project.text(path), text.replace("Art/", new));
    }
    assert_eq!(project.findings(), NONE);
    project.edit(&["mv", "Assets/New Art", "Assets/Art"]);
    assert!(project.snapshot() == before);
}

#[test]
fn a_move_keeps_off_unitys_own_files_and_names_what_it_breaks() {
    let project = game();
    project.leaves(&["Assets/Resources/tip.txt"]).asset("Assets/Water.shadergraph", "{}");
    project.asset("Assets/a.shader", "Shader \"A\" { Fallback \"Shader Graphs/Water\" }\n");

    project.refusal(&["mv", BUILD, "Assets/"]);
    project.refusal(&["mv", "Assets/Art/wood.png", "ProjectSettings/"]);
    project.refusal(&["mv", "Assets/Art/wood.png", "Packages/New/"]);
    project.refusal(&["mv", "Assets/Art/wood.png", "Assets/Art/b.meta"]);
    assert!(
        project.refusal(&["mv", "Assets/Water.shadergraph", "Assets/Sea.shadergraph"]).contains("Assets/a.shader:1")
    );
    assert!(project.edit(&["mv", "Assets/Resources/tip.txt", "Assets/"]).contains("no longer does"));
}

#[test]
fn an_addressables_address_is_not_taken_for_the_path_that_it_spells() {
    let project = game();
    let entry = format!("  - m_GUID: {}\n    m_Address: Assets/Art/wood.png", guid("Assets/Art/wood.png"));
    project.asset("Assets/Group.asset", yaml(&entry));
    project.asset("Assets/Game.cs", "class A { object a = Addressables.LoadAssetAsync(\"Assets/Art/wood.png\"); }\n");
    project.asset(
        "Assets/Tool.cs",
        "class B { object b = AssetDatabase.LoadMainAssetAtPath(\"Assets/Art/wood.png\"); }\n",
    );

    assert!(project.refusal(&["mv", "Assets/Art", "Assets/Gfx"]).contains("Assets/Game.cs:1"));
    project.edit(&["mv", "Assets/Art", "Assets/Gfx", "--force"]);

    assert!(project.text("Assets/Game.cs").contains("Assets/Art/wood.png"));
    assert!(project.text("Assets/Tool.cs").contains("Assets/Gfx/wood.png"));
}

#[test]
fn a_conflicted_meta_goes_along_as_it_is() {
    let project = game();
    let conflict = format!("<<<<<<< ours\nguid: {}\n=======\nguid: {}\n>>>>>>> theirs\n", guid("a"), guid("b"));
    project.write("Assets/Art/Old.meta", &conflict);

    project.edit(&["mv", "Assets/Art/Old", "Assets/"]);

    assert_eq!(project.text("Assets/Old.meta"), conflict);
}

#[test]
fn a_copied_folder_has_new_guids_and_uses_its_own_files() {
    let project = game();

    project.edit(&["cp", "Assets/Art", "Assets/Themes/Dark"]);

    assert_eq!(project.needs("Assets/Themes/Dark/Wood.mat"), ["Assets/Themes/Dark/wood.png"]);
    assert_eq!(project.needs("Assets/Art/Wood.mat"), ["Assets/Art/wood.png"]);
    assert!(project.exists("Assets/Themes/Dark/Old.meta"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_folder_that_an_atlas_uses_is_not_removed() {
    let project = game();
    project
        .asset("Assets/UI.spriteatlas", yaml(&format!("  packables:\n  - {}", pointer(102900000, "Assets/Art/Old"))));

    for name in ["Assets/Art/Old", &guid("Assets/Art/Old")] {
        assert!(project.refusal(&["rm", name]).contains("Assets/Art/Old is used by Assets/UI.spriteatlas:6"));
    }

    project.asset("Assets/Scenes/Main.unity", using(&["Assets/UI.spriteatlas"]));
    assert!(project.refusal(&["rm", "Assets/Art/Old/plank.png"]).contains("UI.spriteatlas"));
}

#[test]
fn roots_and_what_is_set_apart_are_removed_only_by_force() {
    let project = game();
    project.leaves(&["Assets/Resources/tip.txt", "Assets/Editor/icon.png", "Assets/Player.cs"]);

    assert!(project.refusal(&["rm", "Assets/Resources/tip.txt"]).contains("loaded by Unity"));
    assert!(project.refusal(&["rm", "Assets/Editor"]).contains("for the editor"));
    assert!(project.refusal(&["rm", "Assets/Player.cs"]).contains("a script"));
    project.refusal(&["rm", BUILD, "--force"]);

    project.edit(&["rm", "Assets/Editor", "--force"]);
    project.edit(&["rm", "Assets/Art/Old"]);
    assert!(!project.exists("Assets/Art/Old") && !project.exists("Assets/Editor"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn a_folder_that_keeps_a_hidden_file_keeps_its_meta() {
    let project = game();
    project.write("Assets/Art/Old/.keep", "");

    project.edit(&["rm", "Assets/Art", "--force"]);

    assert!(project.exists("Assets/Art.meta") && project.exists("Assets/Art/Old.meta"));
    assert!(!project.exists("Assets/Art/Old/plank.png.meta"));
}

#[test]
fn a_replaced_sprite_is_found_by_its_name() {
    let project = TestProject::unity();
    sheet(&project, "Assets/a.png", 1, &[("idle", 555), ("run", 556)]);
    sheet(&project, "Assets/b.png", 2, &[("run", -7), ("idle", 123456)]);
    sheet(&project, "Assets/c.png", 3, &[("idle", 555)]);
    let fields = |path, idle, run| {
        yaml(&format!("  a: {}\n  b: {}\n  c: {}", pointer(idle, path), pointer(run, path), pointer(2800000, path)))
    };
    project.asset("Assets/hero.asset", fields("Assets/a.png", 555, 556));

    assert!(project.refusal(&["replace", "Assets/a.png", "Assets/c.png"]).contains("counterpart of its object 556"));
    project.edit(&["replace", "Assets/a.png", "Assets/c.png", "--force"]);
    assert_eq!(project.text("Assets/hero.asset"), fields("Assets/a.png", 555, 556));

    project.edit(&["replace", "Assets/a.png", "Assets/b.png"]);
    assert_eq!(project.text("Assets/hero.asset"), fields("Assets/b.png", 123456, -7));
}

#[test]
fn a_replacement_reaches_metas_and_the_build_list() {
    let project = game();
    project.asset("Assets/Stone.mat", yaml("  m_Name: Stone")).asset("Assets/Scenes/Next.unity", yaml("  a: 1"));
    let importer =
        format!("DefaultImporter:\n  externalObjects:\n  - second: {}\n", pointer(11400000, "Assets/Art/Wood.mat"));
    project.leaves(&["Assets/crate.bytes"]).write("Assets/crate.bytes.meta", meta("Assets/crate.bytes", &importer));

    project.edit(&["replace", "Assets/Art/Wood.mat", "Assets/Stone.mat"]);
    project.edit(&["replace", "Assets/Scenes/Main.unity", "Assets/Scenes/Next.unity"]);

    assert_eq!(project.needs("Assets/crate.bytes"), ["Assets/Stone.mat"]);
    assert!(project.text(BUILD).contains(&format!("Next.unity\n    guid: {}\n", guid("Assets/Scenes/Next.unity"))));
}

#[test]
fn a_merge_spares_copies_that_unity_imports_or_finds_differently() {
    let project = game();
    let spared = ["Assets/Editor/wood.png", "Assets/linear.png"];
    for path in spared {
        project.asset(path, png(4, 4, 1));
    }
    project.write("Assets/linear.png.meta", meta("Assets/linear.png", "TextureImporter:\n  sRGBTexture: 0\n"));
    project.asset("Assets/Resources/wood.png", png(4, 4, 1));

    project.edit(&["dupes", "--merge"]);

    assert_eq!(project.needs("Assets/Art/Wood.mat"), ["Assets/Resources/wood.png"]);
    assert!(!project.exists("Assets/Art/wood.png") && !project.exists("Assets/Art/Old/plank.png"));
    assert!(spared.iter().all(|path| project.exists(path)));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn labels_go_where_unity_keeps_them_and_leave_no_trace() {
    let project = game();
    let path = "Assets/Art/wood.png.meta";
    project.write(path, project.text(path).replace('\n', "\r\n"));
    let before = project.text(path);

    project.edit(&["label", "add", "Assets/Art/wood.png", "Hero", "é: \"x\""]);

    assert_eq!(project.fresh().asset("Assets/Art/wood.png").unwrap().labels, ["Hero", "é: \"x\""]);
    assert!(project.text(path).contains(&format!("{}\r\nlabels:\r\n- Hero\r\n", guid("Assets/Art/wood.png"))));
    project.edit(&["label", "remove", "Assets/Art/wood.png", "Hero", "é: \"x\""]);
    assert_eq!(project.text(path), before);
}

#[test]
fn fix_brings_a_stranded_meta_along_and_deletes_orphans_only_if_asked() {
    let project = game();
    project.write("Assets/Art/Old/plank.png", png(4, 4, 2)).commit();
    project.rename("Assets/Art/wood.png", "Assets/oak.png").remove("Assets/Art/Old/plank.png").commit();
    project.remove("Assets/Art/Wood.mat.meta");

    project.edit(&["fix"]);
    assert_eq!(project.needs("Assets/Art/Wood.mat"), ["Assets/oak.png"]);
    assert_eq!(project.findings(), ["orphan-sidecar Assets/Art/Old/plank.png.meta"]);

    project.edit(&["fix", "--orphans"]);
    assert_eq!(project.findings(), NONE);
}

#[test]
fn fix_gives_a_folder_that_was_renamed_by_hand_its_meta() {
    let project = game();
    project.write("Assets/Gone.meta", meta("Assets/Gone", "folderAsset: yes\n")).commit();
    project.rename("Assets/Art", "Assets/Gfx");

    project.edit(&["fix", "--orphans"]);

    assert_eq!(project.fresh().asset("Assets/Gfx").unwrap().guid_text, guid("Assets/Art"));
    assert_eq!(project.findings(), NONE);
}

#[test]
fn an_orphan_that_two_files_may_own_is_neither_given_nor_deleted() {
    let project = game();
    project
        .remove("Assets/Art/wood.png")
        .write("Assets/wood.png", png(4, 4, 5))
        .write("Assets/Scenes/wood.png", png(4, 4, 6));

    assert!(project.refusal(&["fix", "--orphans"]).contains("may or may not"));

    project.edit(&["fix", "--keep", "Assets/wood.png"]);
    assert_eq!(project.needs("Assets/Art/Wood.mat"), ["Assets/wood.png"]);
}

#[test]
fn fix_gives_the_copy_a_new_guid_and_not_the_original() {
    let project = game();
    project.commit().copy_dir("Assets/Art", "Assets/A").write("Assets/A.meta", project.read("Assets/Art.meta"));

    project.edit(&["fix"]);

    assert_eq!(project.git(&["diff", "--stat"]), "");
    assert_eq!(project.findings(), NONE);
}

#[test]
fn an_edit_warns_while_unity_has_the_project_open() {
    let project = game();
    assert_eq!(project.edit(&["mv", "Assets/Art", "Assets/Gfx"]), "");

    project.write("Temp/UnityLockfile", "");

    assert!(project.edit(&["mv", "Assets/Gfx", "Assets/Art"]).contains("Unity seems to have this project open"));
}
