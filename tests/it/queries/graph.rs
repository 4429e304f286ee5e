//! `why`, `size` and `dupes`.

use serde_json::json;

use crate::engines::fixtures::{paths, using};
use crate::support::TestProject;

/// Two scenes. The tree's two materials share a texture, and the rock is in both scenes.
fn forest() -> TestProject {
    let project = TestProject::new();
    project.document("forest.scene", 200, &["rock.prefab", "tree.prefab"]).document(
        "cave.scene",
        200,
        &["rock.prefab"],
    );
    project.document("tree.prefab", 300, &["bark.mat", "leaf.mat", "forest.scene"]).document(
        "rock.prefab",
        100,
        &["noise.bin"],
    );
    project.document("bark.mat", 400, &["noise.bin", "wood.bin"]).document("leaf.mat", 500, &["wood.bin"]);
    project.document("noise.bin", 1000, &[]).document("wood.bin", 20_000, &[]);
    project
}

#[test]
fn why_gives_the_shortest_chain_with_file_and_line() {
    let project = forest();

    let chain = "Assets/forest.scene:2\nAssets/tree.prefab:1\nAssets/bark.mat:2\nAssets/wood.bin\n";
    project.cli(&["why", "Assets/forest.scene", "Assets/wood.bin"]).assert().success().stdout(chain);
    let steps = project.json(&["why", "Assets/forest.scene", "Assets/noise.bin"]);
    let steps: Vec<_> = steps.as_array().unwrap().iter().map(|step| json!([step["path"], step["line"]])).collect();
    assert_eq!(
        json!(steps),
        json!([["Assets/forest.scene", 1], ["Assets/rock.prefab", 1], ["Assets/noise.bin", null]])
    );
}

#[test]
fn why_answers_no_when_there_is_no_chain() {
    let project = forest();

    project.cli(&["why", "Assets/cave.scene", "Assets/wood.bin", "--json"]).assert().code(1).stdout("[]\n");
    let itself = project.fresh().why("Assets/wood.bin", "Assets/wood.bin").unwrap().unwrap();
    assert_eq!((itself.assets.len(), itself.steps.len()), (1, 0));
}

#[test]
fn why_with_one_asset_starts_from_a_root_and_goes_through_folders() {
    let project = TestProject::unity();
    project
        .leaves(&["Assets/Icons/Big/a.txt", "Assets/b.txt"])
        .asset("Assets/Resources/list.asset", using(&["Assets/Icons"]));

    let chain = project.fresh().why_used("Assets/Icons/Big/a.txt").unwrap().unwrap();

    assert_eq!(paths(&chain.assets), ["Assets/Resources/list.asset", "Assets/Icons", "Assets/Icons/Big/a.txt"]);
    project.cli(&["why", "Assets/b.txt"]).assert().code(1);
}

#[test]
fn size_counts_each_file_once_and_what_is_shared_is_not_exclusive() {
    let size = forest().fresh().size("Assets/forest.scene").unwrap();

    assert_eq!((size.total, size.assets), (22_500, 7));
    assert_eq!((size.exclusive, size.exclusive_assets), (21_400, 5));
    let branches: Vec<_> =
        size.branches.iter().map(|branch| (branch.asset.path.as_str(), branch.total, branch.exclusive)).collect();
    assert_eq!(branches, [("Assets/tree.prefab", 22_200, 21_200), ("Assets/rock.prefab", 1100, 100)]);
}

#[test]
fn a_user_of_the_asset_does_not_make_its_needs_shared() {
    let project = TestProject::new();
    project.document("a.scene", 100, &["b.mat"]).document("b.mat", 200, &["c.bin"]).document("c.bin", 400, &[]);

    let size = project.json(&["size", "Assets/b.mat"]);

    assert_eq!((&size["total"], &size["exclusive"]), (&json!(600), &json!(600)));
}

#[test]
fn dupes_come_by_bytes_wasted_and_leave_out_empty_files() {
    let project = TestProject::new();
    for (names, size) in [("a b c d", 40), ("e f", 100), ("g h", 0), ("i", 500)] {
        for name in names.split(' ') {
            project.write(&format!("Assets/{name}.bin"), vec![7; size]);
        }
    }

    let groups: Vec<_> = project.fresh().dupes().unwrap().iter().map(|group| paths(group).join(" ")).collect();

    assert_eq!(groups, ["Assets/a.bin Assets/b.bin Assets/c.bin Assets/d.bin", "Assets/e.bin Assets/f.bin"]);
    assert_eq!(project.json(&["dupes"])[1][1]["path"], "Assets/f.bin");
}
