//! What Unity uses without a plain pointer.

use assetdb::ProjectKind;

use super::fixtures::{NONE, guid, meta, pointer, using, yaml};
use crate::support::TestProject;

/// A project whose build scene points at `used`.
fn game(used: &[&str]) -> TestProject {
    let project = TestProject::unity();
    project.asset("Assets/Main.unity", using(used)).build_scenes(&["Assets/Main.unity"]);
    project
}

#[test]
fn a_build_profile_keeps_its_scenes_and_misses_them() {
    let project = game(&[]);
    let profile = format!(
        "  m_Script: {{fileID: 15003, guid: 0000000000000000e000000000000000, type: 0}}\n  m_Scenes:\n  \
         - m_enabled: 1\n    m_path: Assets/Old.unity\n    m_guid: {}",
        guid("Assets/Server.unity")
    );
    project.asset("Assets/Server.asset", yaml(&profile)).asset("Assets/Server.unity", yaml(""));
    assert_eq!(project.unused_paths(), NONE);

    project.delete("Assets/Server.unity");

    assert_eq!(project.findings(), ["missing-reference Assets/Server.asset"]);
}

#[test]
fn an_empty_bundle_name_in_quotes_makes_no_root() {
    let project = game(&[]);
    for (path, name) in [("Assets/a.bytes", "''"), ("Assets/b.bytes", "\"\""), ("Assets/c.bytes", "'dlc'")] {
        project
            .write(path, path)
            .write(&format!("{path}.meta"), meta(path, &format!("X:\n  assetBundleName: {name}\n")));
    }

    assert_eq!(project.unused_paths(), ["Assets/a.bytes", "Assets/b.bytes"]);
}

#[test]
fn binary_formats_23_to_26_are_read_with_their_type_trees_inside_or_outside() {
    let numbers = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let target = u128::from_str_radix(&guid("Assets/map.bytes"), 16).unwrap().to_be_bytes();
    for (version, tree_size) in [(23u32, 0), (23, 41), (24, 41), (25, 0), (26, 41), (26, 0)] {
        let mut bytes = [vec![0; 8], version.to_be_bytes().into(), vec![0; 36], b"6000.7.0f1\0".into()].concat();
        bytes.extend([numbers(&[19]), vec![1], numbers(&[1, 1120]), vec![0, 0xff, 0xff], vec![9; 32]].concat());
        bytes.extend([numbers(&[tree_size]), vec![9; tree_size as usize]].concat());
        if (version, tree_size) == (26, 0) {
            bytes.extend([numbers(&[2]), vec![9; 32]].concat());
        }
        bytes.extend(
            [numbers(&[0, 0, 0, 1]), vec![0], target.map(|byte| byte.rotate_left(4)).into(), vec![0; 5]].concat(),
        );
        let project = TestProject::unity();
        project.leaves(&["Assets/map.bytes"]).asset("Assets/Light.asset", bytes);

        assert_eq!(project.needs("Assets/Light.asset"), ["Assets/map.bytes"], "{version}, {tree_size}");
    }
}

#[test]
fn a_shader_names_others_as_dependencies_and_graphs_by_their_file_name() {
    let project = TestProject::unity();
    let ground = "Shader \"Ground\" {\n Dependency \"AddPassShader\" = \"Hidden/Add\"\n Fallback \"Land/Plain\"\n}\n";
    project.asset("Assets/Ground.shader", ground).asset("Assets/Add.shader", "Shader \"Hidden/Add\" {}");
    project.asset("Assets/Draft.shadergraph", "{\n  \"m_Path\": \"Land\"\n}\n");
    assert_eq!(project.needs("Assets/Ground.shader"), ["Assets/Add.shader"]);

    project.rename("Assets/Draft.shadergraph", "Assets/Plain.shadergraph");
    project.rename("Assets/Draft.shadergraph.meta", "Assets/Plain.shadergraph.meta");

    assert_eq!(project.needs("Assets/Ground.shader"), ["Assets/Add.shader", "Assets/Plain.shadergraph"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_package_is_found_by_its_name_whatever_its_folder_is_called() {
    let project = TestProject::unity();
    project.asset("Assets/a.shader", "#include \"Packages/com.example.fog/fog.hlsl\"\n");
    project.asset("Packages/Fog/fog.hlsl", "").asset("Packages/Fog/package.json", "{\"name\": \"com.example.mist\"}");
    assert_eq!(project.needs("Assets/a.shader"), NONE);

    project.write("Packages/Fog/package.json", "{\"name\": \"com.example.fog\"}");
    assert_eq!(project.needs("Assets/a.shader"), ["Packages/Fog/fog.hlsl"]);

    project.delete("Packages/Fog/package.json");
    assert_eq!(project.needs("Assets/a.shader"), NONE);
}

#[test]
fn assets_that_tools_own_are_not_unused() {
    let project = game(&[]);
    project.asset("Assets/Menu.asset", yaml("  m_SharedTableData: {fileID: 0}\n  m_Tables: []"));
    for (path, generates) in [("Assets/Pad.inputactions", 1), ("Assets/Spare.inputactions", 0)] {
        let importer = format!("ScriptedImporter:\n  generateWrapperCode: {generates}\n");
        project.write(path, "{}").write(&format!("{path}.meta"), meta(path, &importer));
    }

    assert_eq!(project.unused_paths(), ["Assets/Spare.inputactions"]);
}

#[test]
fn an_addressables_group_weighs_only_its_own_entries() {
    let project = TestProject::unity();
    let [settings, big, empty] = ["Assets/Settings.asset", "Assets/Big.asset", "Assets/Empty.asset"];
    let back = format!("  m_Settings: {}", pointer(11400000, settings));
    let groups = format!("  m_GroupAssets:\n  - {}\n  - {}", pointer(11400000, big), pointer(11400000, empty));
    project.asset(settings, yaml(&groups)).asset(empty, yaml(&back)).asset("Assets/big.bytes", "x");
    project.asset(big, yaml(&format!("  - m_GUID: {}\n{back}", guid("Assets/big.bytes"))));

    let counts = [empty, big, settings].map(|path| project.fresh().size(path).unwrap().assets);

    assert_eq!(counts, [1, 2, 4]);
}

#[test]
fn a_repository_that_is_only_a_package_is_a_unity_project() {
    let project = TestProject::bare();
    project.asset("package.json", "{\"name\": \"com.example.tool\"}").asset("Runtime/A.cs", "class A {}");
    project.write("Runtime.meta", meta("Runtime", "")).write("Runtime/B.cs", "").write("Samples~/C.cs", "");

    assert_eq!(project.db().kind(), ProjectKind::Unity);
    assert_eq!(project.fresh().asset("Runtime/A.cs").unwrap().guid_text, guid("Runtime/A.cs"));
    assert_eq!(project.findings(), ["missing-sidecar Runtime/B.cs"]);
}

#[test]
fn an_embedded_package_belongs_to_the_project_around_it() {
    let project = TestProject::unity();
    project.leaves(&["Assets/a.bytes"]).asset("Packages/tool/package.json", "{}");

    let found = project.json(&["-C", "Packages/tool", "guid", &guid("Packages/tool/package.json")]);

    assert_eq!(found[0]["path"], "Packages/tool/package.json");
}
