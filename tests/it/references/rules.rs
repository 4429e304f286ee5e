//! `[[references]]` and `reference_keys`.

use super::{deps, with_images};
use crate::support::TestProject;

const SOUNDS: &str = r#"[[references]]
glob = "*.lua"
pattern = "Image\\('([^']+)'"
base = "Assets/art"
extensions = ["jpg", "png"]
"#;

fn missing(project: &TestProject) -> Vec<(String, Option<u32>)> {
    project.db().refresh().unwrap();
    project.db().missing_references().unwrap().into_iter().map(|each| (each.written, each.line)).collect()
}

#[test]
fn a_pattern_makes_names_required_references_which_a_move_repairs() {
    let project = with_images(&["art/hit.png"]);
    project.write("Assets.toml", SOUNDS).write("Assets/a.lua", "Image('hit')\nImage('gone')\n-- Image('old')\n");
    assert_eq!(deps(&project, "Assets/a.lua"), ["art/hit.png"]);
    assert_eq!(missing(&project), [("gone".to_owned(), Some(2))]);

    project.db().mv("Assets/art/hit.png", "Assets/art/fx/punch.png").unwrap();
    assert!(project.text("Assets/a.lua").starts_with("Image('fx/punch')\n"));
    let edited = project.db().mv("Assets/art/fx/punch.png", "Assets/").unwrap();
    assert!(edited.problems[0].message.contains("is not repaired"));
}

#[test]
fn keys_take_names_in_yaml_json_and_xml() {
    let project = with_images(&["a.png", "b.png", "c.png"]);
    project.write("Assets.toml", "[[references]]\nglob = \"*.level\"\nkeys = [\"image\"]\nextensions = [\"png\"]\n");
    project.write("Assets/y.level", "name: c\nimage:\n  - a\n  - &x b\nother: c\n");
    project.write("Assets/j.level", r#"{"name": "c", "wall": {"image": ["a", "b"], "image": null}, "x": "c"}"#);
    project.write("Assets/x.level", r#"<level name="c" image="a"><image>b</image><x>c</x></level>"#);
    for name in ["y", "j", "x"] {
        assert_eq!(deps(&project, &format!("Assets/{name}.level")), ["a.png", "b.png"], "{name}");
    }
    assert_eq!(missing(&project), []);
}

#[test]
fn ignore_turns_detection_off_until_the_file_leaves_its_glob() {
    let project = with_images(&["a.png"]);
    project.write("Assets.toml", "[[references]]\nglob = \"Assets/Logs/**\"\nignore = true\n");
    project.write("Assets/Logs/l.json", r#"["a.png"]"#).sync();
    assert_eq!(deps(&project, "Assets/Logs/l.json"), [""; 0]);
    project.rename("Assets/Logs", "Assets/Data").sync();
    assert_eq!(deps(&project, "Assets/Data/l.json"), ["a.png"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_path_under_a_reference_key_must_exist() {
    let project = with_images(&["a.png"]);
    project.write("Assets.toml", "reference_keys = [\"image\"]\n");
    project.write("Assets/s.scene", "- {image: a.png, other: x.png}\n- image: gone.png\n- image: Filter.Linear\n");
    assert_eq!(missing(&project), [("gone.png".to_owned(), Some(2))]);
}

#[test]
fn a_bad_rule_is_refused_with_its_line_and_a_remedy() {
    for (table, cause) in [
        ("glob = \"*\"\npattern = \"a\"", "line 3: `pattern` must have exactly one capture"),
        ("glob = \"*\"\npattern = \"(a\"", "line 3: `pattern` is not valid"),
        ("glob = \"*\"", "exactly one of"),
        ("keys = [\"a\"]", "no `glob`"),
    ] {
        let project = TestProject::new();
        project.write("Assets.toml", format!("[[references]]\n{table}\n"));
        let output = project.cli(&["sync"]).assert().code(2).get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{table}");
    }
}
