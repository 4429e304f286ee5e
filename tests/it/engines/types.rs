//! Searching by an engine's own types.

use super::fixtures::{binary_resource, meta, pointer, yaml};
use crate::support::{TestProject, png};

fn search(project: &TestProject, query: &str) -> Vec<String> {
    let found = project.json(&["search", query]);
    found.as_array().unwrap().iter().map(|asset| asset["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_unity_asset_has_the_type_of_its_main_object() {
    let project = TestProject::unity();
    let clip = |id| format!("--- !u!74 &{id}\r\nAnimationClip:\r\n  m_Name: a\r\n");
    let script = format!("  m_Script: {}\n", pointer(11500000, "Assets/Weapon.cs"));
    project.asset("Assets/Run.anim", format!("%YAML 1.1\r\n{}", clip(7400000))).leaves(&["Assets/Weapon.cs"]);
    project.asset("Assets/Axe.asset", yaml(&format!("{script}{}", clip(55))));
    for (path, parent) in [("Assets/Red.prefab", 0), ("Assets/Nest.prefab", 1)] {
        let instance = format!("PrefabInstance:\n  m_Modification:\n    m_TransformParent: {{fileID: {parent}}}\n");
        project.asset(path, format!("%YAML 1.1\n--- !u!1001 &1\n{instance}"));
    }
    for (path, mode) in [("Assets/icon.png", 1), ("Assets/wall.png", 0)] {
        project.write(path, png(2, 2, mode));
        project.write(&format!("{path}.meta"), meta(path, &format!("TextureImporter:\n  spriteMode: {mode}\n")));
    }

    assert_eq!(search(&project, "t:animationclip"), ["Assets/Run.anim"]);
    assert_eq!(search(&project, "t:Weapon t:ScriptableObject"), ["Assets/Axe.asset"]);
    assert_eq!(search(&project, "t:PrefabVariant OR t:Sprite"), ["Assets/icon.png", "Assets/Red.prefab"]);
    project.cli(&["search", "t:AnimationClop"]).assert().code(2);
}

#[test]
fn a_godot_asset_has_the_type_in_its_header_or_its_import() {
    let project = TestProject::godot();
    project.write("axe.tres", "[gd_resource type=\"Resource\" script_class=\"Weapon\" format=3]\n");
    project.write("ui.res", binary_resource(&[]));
    project.write("hit.wav", "").write("hit.wav.import", "[remap]\ntype=\"AudioStreamWAV\"\n");

    assert_eq!(search(&project, "t:Weapon OR t:Theme OR t:AudioStreamWAV"), ["axe.tres", "hit.wav", "ui.res"]);
}
