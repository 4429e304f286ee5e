//! An engine's project is served by the same commands as any other, and never changed unasked.

use std::collections::BTreeSet;

use assetdb::EventKind;

use super::fixtures::{import, meta, paths, scene, using};
use crate::support::{TestProject, await_event, png};

/// Each project, the folder for its catalog, a picture, and the scene that uses the picture.
fn both() -> [(TestProject, &'static str, &'static str, &'static str); 2] {
    let (unity, godot) = (TestProject::unity(), TestProject::godot());
    unity.asset("Assets/HeroSword.png", png(4, 4, 1)).asset("Assets/main.unity", using(&["Assets/HeroSword.png"]));
    godot.write("HeroSword.png", png(4, 4, 1)).write("HeroSword.png.import", import("uid://sword", ""));
    godot.write("main.tscn", scene(&[r#"path="res://HeroSword.png""#]));
    [
        (unity, "Library/AssetDB", "Assets/HeroSword.png", "Assets/main.unity"),
        (godot, ".godot/assetdb", "HeroSword.png", "main.tscn"),
    ]
}

#[test]
fn no_command_writes_outside_the_catalogs_folder() {
    for (project, library, picture, scene) in both() {
        project.write(&picture.replace("Sword", "Bare"), png(4, 4, 2)).commit();
        let before = project.snapshot();

        let commands: [&[&str]; 11] = [
            &["sync"],
            &["status"],
            &["users", picture],
            &["why", scene, picture],
            &["unused"],
            &["size", scene],
            &["dupes"],
            &["info", picture],
            &["export"],
            &["impact", "HEAD"],
            &["check", "--since", "HEAD"],
        ];
        for command in commands {
            project.cli(command).assert().success();
        }

        assert!(project.snapshot() == before);
        assert_eq!(project.git(&["status", "--porcelain"]), "");
        let around = project.path(library).parent().unwrap().read_dir().unwrap();
        assert_eq!(around.map(|entry| entry.unwrap().path()).collect::<BTreeSet<_>>(), [project.path(library)].into());
        assert_eq!(project.sync().imported, 0);
    }
}

#[test]
fn edit_commands_refuse_and_name_the_engine() {
    for (project, _, picture, _) in both() {
        let (before, other) = (project.snapshot(), picture.replace("Sword", "Axe"));
        let commands: [&[&str]; 9] = [
            &["mv", picture, &other],
            &["cp", picture, &other],
            &["rm", picture, "--force"],
            &["replace", picture, picture],
            &["dupes", "--merge"],
            &["fix"],
            &["lock"],
            &["label", "add", picture, "hero"],
            &["set", picture, "maxSize=2"],
        ];
        for command in commands {
            let refusal = project.cli(command).assert().code(1);
            let said = String::from_utf8_lossy(&refusal.get_output().stderr).to_lowercase();
            assert!(said.contains(project.db().kind().as_str()), "{command:?}: {said}");
        }
        assert!(project.snapshot() == before);
    }
}

#[test]
fn one_command_in_a_subfolder_answers_with_no_set_up() {
    let [(project, ..), _] = both();

    project.cli(&["-C", "Assets", "users", "HeroSword.png"]).assert().success().stdout("Assets/main.unity\n");
}

#[test]
fn search_knows_names_types_properties_and_users() {
    for (project, _, picture, scene) in both() {
        let search = |query: &str| paths(&project.fresh().search(query, 10).unwrap());

        assert_eq!(search("sword t:texture width>=4"), [picture]);
        assert_eq!(search(&format!("uses:{picture}")), [scene]);
    }
}

#[test]
fn the_watcher_follows_edits_and_mints_nothing() {
    for (project, _, picture, scene) in both() {
        let watcher = project.db().watch().unwrap();
        await_event(&watcher, |event| event.kind == EventKind::Ready);
        let mut expected = project.snapshot();

        let fresh = picture.replace("HeroSword", "New/axe");
        project.write(&fresh, png(4, 4, 2));
        await_event(&watcher, |event| event.path.as_ref().is_some_and(|path| *path == fresh.as_str()));
        project.write(picture, png(4, 4, 3));
        let edited = await_event(&watcher, |event| {
            event.kind == EventKind::Modified && event.path.as_ref().is_some_and(|path| *path == picture)
        });
        drop(watcher);

        assert_eq!(edited.dependents, [project.guid(scene)]);
        expected.extend([(fresh, png(4, 4, 2)), (picture.to_owned(), png(4, 4, 3))]);
        assert!(project.snapshot() == expected);
    }
}

#[test]
fn a_meta_that_unity_writes_later_heals_the_references_to_it() {
    let project = TestProject::unity();
    project.write("Assets/a.txt", "a").asset("Assets/main.unity", using(&["Assets/a.txt"]));
    assert_eq!(project.fresh().missing_references().unwrap().len(), 1);

    project.write("Assets/a.txt.meta", meta("Assets/a.txt", ""));

    assert_eq!(project.needs("Assets/main.unity"), ["Assets/a.txt"]);
    project.assert_equals_fresh_rebuild();
}
