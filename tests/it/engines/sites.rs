//! Sites, in the words of each engine's editor.

use assetdb::Direction;

use super::fixtures::{guid, pointer, yaml};
use crate::support::TestProject;

const ICON: &str = "Assets/icon.txt";
const IMAGE: &str = "{fileID: 11500000, guid: fe87c0e1cc204ed48ad3b37840f39efc, type: 3}";

/// `line context` for each site of `asset` in `file`.
fn sites(project: &TestProject, asset: &str, file: &str) -> Vec<String> {
    let users = project.fresh().sites(asset, Direction::Users).unwrap();
    let sites = users.iter().flat_map(|user| &user.sites).filter(|site| site.file == file);
    sites.map(|site| format!("{} {}", site.line.unwrap(), site.context)).collect()
}

fn contexts(project: &TestProject, asset: &str, file: &str) -> Vec<String> {
    sites(project, asset, file).iter().map(|site| site.split_once(' ').unwrap().1.to_owned()).collect()
}

/// A GameObject with this id, and its transform with the next.
fn game_object(id: i64, name: &str, parent: i64) -> String {
    format!(
        "--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n--- !u!224 &{}\nRectTransform:\n  \
         m_GameObject: {{fileID: {id}}}\n  m_Father: {{fileID: {parent}}}\n",
        id + 1
    )
}

fn component(id: i64, owner: i64, script: &str, fields: &str) -> String {
    format!("--- !u!114 &{id}\nMonoBehaviour:\n  m_GameObject: {{fileID: {owner}}}\n  m_Script: {script}\n{fields}")
}

/// Each override is an object of the prefab, a field, a value and a pointer.
fn instance(id: i64, prefab: &str, parent: i64, overrides: &[(i64, &str, &str, &str)]) -> String {
    let mut text = format!(
        "--- !u!1001 &{id}\nPrefabInstance:\n  m_Modification:\n    m_TransformParent: {{fileID: {parent}}}\n    \
         m_Modifications:\n"
    );
    for (target, field, value, reference) in overrides {
        text += &format!(
            "    - target: {{fileID: {target}, guid: {},\n        type: 3}}\n      propertyPath: {field}\n      \
             value: {value}\n      objectReference: {reference}\n",
            guid(prefab)
        );
    }
    text + &format!("  m_SourcePrefab: {}\n", pointer(100100000, prefab))
}

#[test]
fn a_unity_site_names_the_game_object_the_component_and_the_field() {
    let project = TestProject::unity();
    project.leaves(&[ICON, "Assets/Shop.cs"]);
    let icon = pointer(1, ICON);
    let wrapped = icon.replace(", guid", ",\n        guid");
    let fields = format!(
        "  note: 'two\n\n    lines: of text\n\n'\n  items:\n  - price: 1\n    icons:\n    - {{fileID: 0}}\n  \
         - price: 2\n    icons:\n    - {{fileID: 0}}\n    - {wrapped}\n  last: {icon}\n"
    );
    let scene = [
        "%YAML 1.1\n".to_owned(),
        component(30, 20, IMAGE, &format!("  m_Sprite: {icon}\n")),
        game_object(20, "\"Caf\\xE9\"", 11),
        game_object(10, "Canvas", 0),
        component(-31, 10, &pointer(11500000, "Assets/Shop.cs"), &fields),
    ]
    .concat();
    let expected = ["Canvas/Café > Image.m_Sprite", "Canvas > Shop.items[1].icons[1]", "Canvas > Shop.last"];

    for text in [scene.clone(), format!("\u{feff}{}", scene.replace('\n', "\r\n"))] {
        project.asset("Assets/Main.unity", text);
        assert_eq!(contexts(&project, ICON, "Assets/Main.unity"), expected);
    }
    project.asset(
        "Assets/Axe.asset",
        yaml(&format!(
            "  m_Name: Axe\n  m_EditorClassIdentifier: Game::Items.Weapon\n  m_Script: {}\n  icon: {icon}",
            pointer(1, "gone")
        )),
    );
    assert_eq!(sites(&project, ICON, "Assets/Axe.asset"), ["8 Axe > Weapon.icon"]);
}

#[test]
fn an_override_is_named_for_the_object_that_gets_it_through_nested_prefabs() {
    let project = TestProject::unity();
    let (button, panel, icon) = ("Assets/Button.prefab", "Assets/Panel.prefab", pointer(1, ICON));
    let null = "{fileID: 0}";
    project.leaves(&[ICON]);
    project.asset(
        button,
        [game_object(10, "Button", 0), game_object(20, "Icon", 11), component(30, 20, IMAGE, "")].concat(),
    );
    let renames = [(20, "m_Name", "Icon", null), (10, "m_Name", "Ok", null)];
    project.asset(panel, game_object(40, "Panel", 0) + &instance(1000, button, 41, &renames));
    let overrides = [(40, "m_Name", "Pause", null), (30 ^ 1000, "frames.Array.data[2]", "", icon.as_str())];
    let stripped = format!(
        "--- !u!224 &77 stripped\nRectTransform:\n  m_CorrespondingSourceObject: {}\n  m_PrefabInstance: {{fileID: 5000}}\n",
        pointer(11 ^ 1000, panel)
    );
    let added = game_object(80, "Badge", 77) + &component(90, 80, IMAGE, &format!("  m_Sprite: {icon}\n"));
    project.asset(
        "Assets/Main.unity",
        [game_object(2, "UI", 0), instance(5000, panel, 3, &overrides), stripped, added].concat(),
    );

    assert_eq!(
        contexts(&project, ICON, "Assets/Main.unity"),
        ["UI/Pause/Ok/Icon > Image.frames[2]", "UI/Pause/Ok/Badge > Image.m_Sprite"]
    );
}

#[test]
fn objects_and_prefabs_that_hold_themselves_still_get_an_answer() {
    let project = TestProject::unity();
    let (knot, icon) = ("Assets/Knot.prefab", pointer(1, ICON));
    let overrides =
        [(7, "icon", "", icon.as_str()), (8, "m_Name", "a", "{fileID: 0}"), (9, "m_Name", "b", "{fileID: 0}")];
    let looped = game_object(10, "Loop", 11) + &component(30, 10, IMAGE, &format!("  m_Sprite: {icon}\n"));
    project
        .leaves(&[ICON])
        .asset(knot, [looped, instance(64, knot, 0, &overrides), instance(128, knot, 0, &[])].concat());

    let found = contexts(&project, ICON, knot);
    assert!(found[0].ends_with("Loop/Loop > Image.m_Sprite") && found[1].ends_with(".icon"), "{found:?}");
}

#[test]
fn variants_are_found_by_their_base_at_any_remove() {
    let project = TestProject::unity();
    let [orc, red, boss, axe] = ["Orc", "Red", "Boss", "Axe"].map(|name| format!("Assets/{name}.prefab"));
    let head = "%YAML 1.1\n".to_owned();
    project.asset(&orc, game_object(1, "Orc", 0)).asset(&axe, game_object(1, "Axe", 0));
    project.asset(&red, head.clone() + &instance(6, &axe, 9, &[]) + &instance(5, &orc, 0, &[]));
    project.asset(&boss, head + &instance(5, &red, 0, &[]));
    let variants =
        |base: &str| super::fixtures::paths(&project.fresh().search(&format!("variantof:{base}"), 9).unwrap());

    assert_eq!(variants(&orc), [boss, red]);
    assert!(variants(&axe).is_empty());
}

#[test]
fn a_godot_site_is_each_node_and_property_that_uses_the_resource() {
    let project = TestProject::godot();
    project.write("a.txt", "a").write("b.txt", "b").write("enemy.tscn", "[gd_scene format=3]\n");
    let scene = r#"[gd_scene format=3]

[ext_resource type="Texture2D" path="res://a.txt" id="1_a"]
[ext_resource type="Texture2D" path="res://b.txt" id="2_b"]
[ext_resource type="PackedScene" path="res://enemy.tscn" id="3_e"]

[sub_resource type="StandardMaterial3D" id="m"]
albedo_texture = ExtResource("1_a")

[node name="Player" type="Node"]
text = "not ExtResource(\"1_a\")
[node name=\"Fake\"]"

[node name="Body" type="Node" parent="."]
material = SubResource("m")

[node name="Sprite" type="Sprite2D" parent="Body"]
frames = [{
"texture": ExtResource("1_a")
}]
hint = "res://a.txt"

[node name="Orc" parent="." instance=ExtResource("3_e")]
"#;
    let expected = [
        "8 Player/Body.material > StandardMaterial3D.albedo_texture",
        "19 Player/Body/Sprite.frames",
        "21 Player/Body/Sprite.hint",
    ];

    for text in [scene.to_owned(), scene.replace('\n', "\r\n")] {
        project.write("main.tscn", text);
        assert_eq!(sites(&project, "a.txt", "main.tscn"), expected);
        assert_eq!(sites(&project, "b.txt", "main.tscn"), ["4 ext_resource"]);
        assert_eq!(sites(&project, "enemy.tscn", "main.tscn"), ["23 Player/Orc.instance"]);
    }
    let old = "[gd_resource format=2]\n[ext_resource path=\"res://a.txt\" id=1]\n[resource]\nicon = ExtResource( 1 )\n";
    project.write("old.tres", old);
    assert_eq!(sites(&project, "a.txt", "old.tres"), ["4 icon"]);
}
