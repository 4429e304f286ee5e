//! `code_directories`, code that was not read, and what `init` adopts.

use assetdb::{Error, PackOptions};

use super::{short, with_images};
use crate::support::{TestProject, codes, png};

#[test]
fn code_is_read_and_repaired_but_gets_no_sidecar_and_is_not_packed() {
    let project = with_images(&["art/a.png", "stray.png"]);
    project.write("Assets.toml", "code_directories = [\".\"]\n").write("src/main.rs", "load(\"art/a.png\");\n");
    project.write("src/icon.png", png(4, 4, 7)).write("src/broken.frag", "nonsense");
    project.write("target/CACHEDIR.TAG", "").write("target/gen.rs", "load(\"stray.png\");\n");
    assert_eq!(codes(&project.sync().problems), [""; 0]);
    assert!(project.snapshot().keys().all(|path| path.starts_with("Assets/") || !path.ends_with(".gmeta")));
    assert_eq!(short(&project.db().unused(&[]).unwrap().unused), ["stray.png"]);
    assert_eq!(project.db().pack(project.outside("pack"), &PackOptions::new()).unwrap().assets, 1);

    assert!(matches!(project.db().rm("Assets/art/a.png"), Err(Error::Refused(_))));
    assert!(matches!(project.db().rm("src/main.rs"), Err(Error::Refused(_))));
    project.db().mv("Assets/art", "Assets/gfx").unwrap();
    assert_eq!(project.text("src/main.rs"), "load(\"gfx/a.png\");\n");
    project.sync();
    project.assert_equals_fresh_rebuild();
}

#[test]
fn unread_code_makes_unused_incomplete_and_stops_only_the_removal_of_what_it_names() {
    let project = with_images(&["hit.png", "stray.png"]);
    project.write("Assets.toml", "roots = [\"Assets/a.json\"]\n").write("Assets/a.json", "{}");
    project.write("game/main.lua", "Image('hit')\n").sync();
    let answer = project.db().unused(&[]).unwrap();
    assert!(answer.incomplete[0].message.contains("Add \"game\" to `code_directories`"));
    assert_eq!(answer.in_doubt, ["Assets/hit.png"]);
    let pack = project.db().pack(project.outside("pack"), &PackOptions::new()).unwrap();
    assert!(pack.cooking.problems[0].message.contains("the pack lacks Assets/hit.png"));

    assert!(matches!(project.db().rm("Assets/hit.png"), Err(Error::Refused(text)) if text.contains("game/main.lua:1")));
    project.db().rm("Assets/stray.png").unwrap();
    assert_eq!(project.db().mv("Assets/hit.png", "Assets/punch.png").unwrap().problems[0].path, "game/main.lua");
}

#[test]
fn init_takes_in_the_levels_that_lie_beside_folders_of_assets() {
    let project = TestProject::bare();
    let modded = ["mods/base/fonts/a.ttf", "mods/base/images/a.png", "mods/base/menus/a.txt"];
    for path in modded.into_iter().chain(["src/images/a.png", "src/maps/a.tmx", "src/main.lua"]) {
        project.write(path, "x");
    }
    project.cli(&["init"]).assert().success();
    let config = project.text("Assets.toml");
    assert!(config.contains(r#"source_directories = ["mods/base", "src/images", "src/maps"]"#), "{config}");
}

#[test]
fn init_adopts_the_folders_of_assets_and_of_code() {
    let project = TestProject::bare();
    for path in ["assets/a.png", "data/levels.json", "docs/images/shot.png", "src/graphics/a.rs", "vendor/lib/b.c"] {
        project.write(path, "x");
    }
    project.cli(&["init"]).assert().success();
    let config = project.text("Assets.toml");
    assert!(config.contains("\nsource_directories = [\"assets\", \"data\"]\n"), "{config}");
    assert!(config.contains("\ncode_directories = [\"src\"]\n"), "{config}");
    assert!(project.snapshot().keys().all(|path| !path.starts_with("Assets/")));
}
