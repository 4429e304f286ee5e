//! A file as people really save it has the references of a clean one, and `mv` repairs them alike.

use assetdb::Direction;

use super::{deps, utf16, with_images};
use crate::support::TestProject;

const RULES: &str = r#"
[[references]]
glob = "*.level"
keys = ["image"]
extensions = ["png"]

[[references]]
glob = "*.moon"
pattern = "(?m)^load (.+)$"
extensions = ["png"]
"#;

fn ways_to_save(text: &str) -> [Vec<u8>; 7] {
    [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "  \n").into(),
        text.replace(": ", ":\u{a0}").into(),
        utf16(text),
        // Windows-1252.
        text.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
    ]
}

#[test]
fn paths_names_and_includes_are_found_and_repaired_however_the_file_is_saved() {
    let files = [
        ("yaml", "# old.png\nimage: art/café.png\n"),
        ("csv", "name,image\nShop,art/café.png\n"),
        ("lua", "-- 'old.png'\nload('art/café.png')\n"),
        ("level", "# image: old\nimage: art/café\n"),
        ("moon", "-- load old\nload art/café -- the shop\nload art/café\n"),
        ("hlsli", "// #include \"old.png\"\n#include \"art/café.png\"\n"),
    ];
    let project = with_images(&["art/café.png", "old.png"]);
    project.write("Assets.toml", RULES);
    let mut repaired = Vec::new();
    for (extension, text) in files {
        let before_and_after = ways_to_save(text).into_iter().zip(ways_to_save(&text.replace("art/", "images/")));
        for (way, (before, after)) in before_and_after.enumerate() {
            let path = format!("Assets/{way}.{extension}");
            project.write(&path, before);
            assert_eq!(deps(&project, &path), ["art/café.png"], "{path}");
            repaired.push((path, after));
        }
    }

    assert_eq!(project.db().mv("Assets/art", "Assets/images").unwrap().problems, []);
    for (path, after) in repaired {
        assert_eq!(project.read(&path), after, "{path}");
    }
}

#[test]
fn a_comment_in_a_unity_shader_ends_at_any_line_end() {
    let project = TestProject::unity();
    project.asset("Assets/light.hlsl", "float gain;\n");
    project.asset("Assets/a.shader", "// Lit\r#include \"light.hlsl\"\r");
    assert_eq!(deps(&project, "Assets/a.shader"), ["light.hlsl"]);
}

#[test]
fn a_comment_in_a_gdextension_loads_nothing() {
    let project = TestProject::godot();
    project.write("bin/old.so", "\0").write("a.gdextension", "[libraries]\n; linux = \"bin/old.so\"\n");
    let edited = project.json(&["mv", "bin/old.so", "attic/", "--dry-run"]);
    assert_eq!(edited["problems"], serde_json::json!([]));
}

#[test]
fn a_site_in_code_is_not_named_for_an_earlier_assignment() {
    let project = with_images(&["a.png"]);
    project.write("Assets/a.py", "ICON = load('a.png')\ndef draw():\n    blit('a.png')\n").sync();
    let users = project.db().sites("Assets/a.png", Direction::Users).unwrap();
    assert_eq!(Vec::from_iter(users[0].sites.iter().map(|site| site.context.as_str())), ["ICON", ""]);
}

#[test]
fn a_game_that_was_never_synced_can_preview_a_move() {
    let project = TestProject::bare();
    project.write("data/a.txt", "one").write("data/level.json", "[\"a.txt\"]\n").json(&["init"]);
    assert!(project.text("Assets.toml").contains("# roots = [\"data/"));

    let edited = project.json(&["mv", "data/a.txt", "data/b.txt", "--dry-run", "--diff"]);
    assert!(edited["diff"].as_str().unwrap().ends_with("-[\"a.txt\"]\n+[\"b.txt\"]\n"), "{edited}");
    assert!(!project.exists("data/a.txt.gmeta"));
}
