//! An engine's text files give the same answers whatever ends their lines.

use serde_json::Value;

use super::fixtures::{NONE, scene, using};
use crate::support::TestProject;

const LINE_ENDS: [&str; 3] = ["\r\n", "\r", "\r\r\n"];

fn godot(end: &str) -> TestProject {
    let project = TestProject::godot();
    let settings = "config_version=5\n; A comment.\n[autoload]\nPlayer=\"*res://player.gd\"\n";
    let main = scene(&[r#"path="res://player.gd""#]) + "script = ExtResource(\"1\")\n";
    project.write("project.godot", settings.replace('\n', end)).write("main.tscn", main.replace('\n', end));
    project
        .write("player.gd", "")
        .write("game.gd", format!("# A comment.{end}const P = preload('res://player.gd'){end}"));
    project
}

fn unity(end: &str) -> TestProject {
    let project = TestProject::unity();
    project.leaves(&["Assets/a.txt", "Assets/b.txt"]);
    project.asset("Assets/list.asset", using(&["Assets/a.txt", "Assets/b.txt"]).replace('\n', end));
    project
}

fn sites(project: &TestProject, asset: &str) -> Vec<Value> {
    let users = project.json(&["users", asset, "--where"]);
    users.as_array().unwrap().iter().map(|user| user["sites"].clone()).collect()
}

#[test]
fn godot_has_the_same_sites_and_a_move_keeps_the_line_ends() {
    let expected = sites(&godot("\n"), "player.gd");
    assert_eq!(expected.len(), 3);
    for end in LINE_ENDS {
        let project = godot(end);
        let before = project.text("main.tscn");

        assert_eq!(sites(&project, "player.gd"), expected, "{end:?}");
        project.edit(&["mv", "player.gd", "hero.gd"]);

        assert_eq!(project.text("main.tscn"), before.replace("player.gd", "hero.gd"), "{end:?}");
        assert_eq!(["project.godot", "game.gd"].map(|user| project.needs(user)), [["hero.gd"]; 2], "{end:?}");
    }
}

#[test]
fn unity_has_the_same_sites() {
    let expected = sites(&unity("\n"), "Assets/b.txt");
    assert_eq!(expected[0][0]["line"], 6);
    for end in LINE_ENDS {
        let project = unity(end);

        assert_eq!(sites(&project, "Assets/b.txt"), expected, "{end:?}");
        assert_eq!(project.findings(), NONE, "{end:?}");
    }
}
