//! `size` with no asset, and which duplicates are used.

use assetdb::{AssetUsage, ShippedGroup};

use crate::engines::fixtures::{guid, meta, paths, pointer, scene, using, yaml};
use crate::support::TestProject;

fn rows(holders: &[ShippedGroup]) -> Vec<(&str, u64, u64)> {
    holders.iter().map(|holder| (holder.name.as_str(), holder.total, holder.exclusive)).collect()
}

#[test]
fn what_roots_share_ships_once() {
    let project = TestProject::new();
    project.document("a.yaml", 100, &["both.yaml"]).document("b.yaml", 200, &["both.yaml"]);
    project.document("both.yaml", 1000, &[]).document("stray.yaml", 5000, &[]);
    assert_eq!(project.fresh().shipped().unwrap().incomplete.len(), 1);
    project.write("Assets.toml", "roots = [\"Assets/a.yaml\", \"Assets/b.yaml\"]\n");

    let shipped = project.fresh().shipped().unwrap();

    assert_eq!((shipped.total, shipped.assets, shipped.duplicated), (1300, 3, 0));
    assert_eq!(rows(&shipped.roots), [("Assets/b.yaml", 1200, 200), ("Assets/a.yaml", 1100, 100)]);
    assert_eq!(project.json(&["size"])["shared"][0]["held_by"], serde_json::json!(["Assets/a.yaml", "Assets/b.yaml"]));
}

#[test]
fn each_bundle_gets_a_copy_of_what_no_bundle_lists() {
    let project = TestProject::unity();
    let [settings, ui, world] =
        ["Settings", "UI", "World"].map(|name| format!("Assets/AddressableAssetsData/{name}.asset"));
    let group = |name: &str, entries: &[&str]| {
        let entries: String = entries.iter().map(|path| format!("  - m_GUID: {}\n", guid(path))).collect();
        yaml(&format!("  m_GroupName: {name}\n  m_SerializeEntries:\n{entries}  m_Settings: {}", pointer(1, &settings)))
    };
    project.asset(&settings, yaml(&format!("  m_GroupAssets:\n  - {}\n  - {}", pointer(1, &ui), pointer(1, &world))));
    project.asset(&ui, group("UI", &["Assets/UI"])).asset(&world, group("World", &["Assets/UI/map.asset"]));
    let (font, logo, menu) = ("Assets/font.bytes", "Assets/UI/logo.bytes", "Assets/UI/menu.asset");
    project.asset(font, [b'f'; 5000]).asset(logo, [b'l'; 700]).leaves(&["Assets/Game.cs"]);
    project
        .asset(menu, using(&[font, "Assets/Game.cs"]))
        .asset("Assets/UI/map.asset", using(&[font, logo, "Assets/Game.cs"]));
    project.asset("Assets/dlc.asset", using(&[font]));
    project.write("Assets/dlc.asset.meta", meta("Assets/dlc.asset", "NativeFormatImporter:\n  assetBundleName: dlc\n"));
    let main = format!("  logo: {}\n  menu:\n    m_AssetGUID: {}", pointer(1, logo), guid(menu));
    project.asset("Assets/Main.unity", yaml(&main)).asset("Assets/Off.unity", using(&[font]));
    project.build_scenes(&["Assets/Off.unity", "Assets/Main.unity"]);
    let list = "ProjectSettings/EditorBuildSettings.asset";
    project.write(list, project.text(list).replacen("enabled: 1", "enabled: 0", 1));

    let shipped = project.fresh().shipped().unwrap();

    let shared = Vec::from_iter(shipped.shared.iter().map(|file| (file.asset.path.as_str(), file.held_by.join(" "))));
    assert_eq!(shared, [(font, "UI World dlc".to_owned()), (logo, "UI Assets/Main.unity".to_owned())]);
    assert_eq!(shipped.duplicated, 2 * 5000 + 700);
    assert_eq!(paths(&project.db().search("is:addressable", 9).unwrap()), [logo, "Assets/UI/map.asset", menu]);
}

#[test]
fn a_godot_game_is_weighed_by_its_main_scene_and_autoloads() {
    let project = TestProject::godot();
    let settings =
        "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n[autoload]\nA=\"*res://a.gd\"\n";
    project
        .write("project.godot", settings)
        .write("main.tscn", scene(&["path=\"res://a.gd\""]))
        .write("a.gd", "extends Node");
    let main = project.read("main.tscn").len() as u64;

    assert_eq!(rows(&project.fresh().shipped().unwrap().roots), [("main.tscn", main + 12, main), ("a.gd", 12, 0)]);
}

#[test]
fn dupes_says_which_copies_are_used() {
    let project = TestProject::new();
    project.document("main.yaml", 0, &["a.bin"]);
    for name in ["a.bin", "b.bin", "c.bin"] {
        project.document(name, 0, &[]).write(&format!("Assets/{name}"), "equal");
    }
    let usages = || {
        let groups = project.fresh().dupes_with_usage().unwrap();
        Vec::from_iter(groups[0].iter().map(|copy| (copy.usage, copy.users)))
    };
    assert_eq!(usages(), [(AssetUsage::Unknown, 1), (AssetUsage::Unknown, 0), (AssetUsage::Unknown, 0)]);
    project.write("Assets.toml", "roots = [\"Assets/main.yaml\"]\nkeep = [\"b.bin\"]\n");

    assert_eq!(usages(), [(AssetUsage::Used, 1), (AssetUsage::Maybe, 0), (AssetUsage::Unused, 0)]);
    assert_eq!(project.json(&["dupes"])[0][2]["usage"], "unused");
    project.cli(&["dupes"]).assert().stdout("Assets/a.bin\nAssets/b.bin\nAssets/c.bin\n");
    let table = String::from_utf8(project.cli(&["dupes", "--sizes"]).output().unwrap().stdout).unwrap();
    assert!(table.starts_with("3 copies of 5 B, 10 B wasted\n  used        1 user  Assets/a.bin\n"), "{table}");
}
