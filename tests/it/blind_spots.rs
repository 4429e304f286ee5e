//! `rm`, `mv`, `unused` and `pack` agree on what could not be seen, and on what the roots are.

use assetdb::{Error, Guid, PackOptions, Severity};

use crate::support::{TestProject, codes};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n";
const OLD_GLTF: &str = r#"{"asset":{"version":"1.0"},"buffers":{"b":{"uri":"m.bin"}}}"#;

fn refusal_to_remove(project: &TestProject, path: &str) -> String {
    let before = project.snapshot();
    let Err(Error::Refused(message)) = project.db().rm(path) else { panic!("{path} was not refused") };
    assert!(project.snapshot() == before);
    message
}

fn with_root(paths: &[&str]) -> TestProject {
    let project = TestProject::with(paths.iter().copied().chain(["Assets/main.scene"]));
    project.write("Assets.toml", "roots = ['Assets/main.scene']");
    project.synced()
}

#[test]
fn a_conflicted_sidecar_may_hide_a_use_of_anything_but_no_path() {
    let project = with_root(&["Assets/hit.wav.txt", "Assets/skin.png"]);
    let conflict = "<<<<<<< HEAD\nlabels: [a]\n=======\nlabels: [b]\n>>>>>>> art\n";
    project.write("Assets/skin.png.gmeta", format!("guid: {}\n{conflict}", project.guid("Assets/skin.png")));

    assert!(refusal_to_remove(&project, "Assets/hit.wav.txt").contains("skin.png.gmeta"));
    assert_eq!(codes(&project.db().unused(&[]).unwrap().incomplete), ["bad-sidecar"]);
    assert_eq!(project.db().mv("Assets/hit.wav.txt", "Assets/Old/").unwrap().problems, []);
}

#[test]
fn an_unread_model_hides_only_what_models_refer_to() {
    for model in [OLD_GLTF, POINTER, "{ cut short"] {
        let project = with_root(&["Assets/m.bin", "Assets/skin.png", "Assets/old.scene"]);
        project.write("Assets/m.gltf", model).write("Assets/m.gltf.gmeta", format!("guid: {}", Guid::random()));

        assert!(refusal_to_remove(&project, "Assets/m.bin").contains("m.gltf"));
        assert!(refusal_to_remove(&project, "Assets/skin.png").contains("m.gltf"));
        assert_eq!(project.db().unused(&[]).unwrap().incomplete[0].path, "Assets/m.gltf");
        project.db().rm("Assets/old.scene").unwrap();

        let warnings = project.db().mv("Assets/m.bin", "Assets/Sub/").unwrap().problems;
        assert_eq!((warnings[0].path.as_str(), warnings[0].severity), ("Assets/m.gltf", Severity::Warning));
        let warnings = project.db().mv("Assets/m.gltf", "Assets/Other/").unwrap().problems;
        assert_eq!(warnings[0].path, "Assets/Other/m.gltf", "its own relative paths break too");
    }
}

#[test]
fn a_broken_image_and_an_unknown_setting_hide_nothing() {
    let project = with_root(&["Assets/a.txt", "Assets/b.png"]);
    project.write("Assets/lfs.png", POINTER).write("Assets/broken.png", "no image");
    project.write("Assets/b.png.gmeta", format!("guid: {}\nsettings: {{ glow: 1 }}", project.guid("Assets/b.png")));

    project.db().rm("Assets/a.txt").unwrap();

    assert_eq!(project.db().unused(&[]).unwrap().incomplete, []);
}

#[test]
fn every_way_of_naming_a_root_stops_rm() {
    let project = TestProject::with(["Assets/Levels/one.scene"]).synced();
    let guid = project.guid("Assets/Levels/one.scene").to_string();
    for root in ["Assets/Levels/*.scene", "*.scene", "Levels", "assets/levels/ONE.scene", &guid] {
        project.write("Assets.toml", format!("roots = ['Assets/typo', '{root}']"));

        assert!(refusal_to_remove(&project, "Assets/Levels/one.scene").contains("Assets.toml"), "{root}");
        assert!(refusal_to_remove(&project, "Assets/Levels").contains("Assets.toml"), "{root}");
    }
}

#[test]
fn mv_says_when_it_takes_a_root_out_of_its_glob() {
    let project = TestProject::with(["Assets/Levels/one.scene", "Assets/Levels/two.scene"]);
    project.write("Assets.toml", "roots = ['Assets/Levels/*.scene']");

    assert_eq!(project.db().mv("Assets/Levels/one.scene", "Assets/Levels/first.scene").unwrap().problems, []);
    let warnings = project.db().mv("Assets/Levels/two.scene", "Assets/").unwrap().problems;

    assert!(warnings[0].message.contains("no longer a root"), "{warnings:?}");
}

#[test]
fn a_pack_warns_of_a_file_whose_references_were_not_read() {
    let project = TestProject::bare();
    project.write("project.godot", "config_version=5\n").write("odd.tscn", "not a scene");

    let report = project.db().pack(project.outside("pack"), &PackOptions::new()).unwrap();

    let warning = &report.cooking.problems[0];
    assert_eq!((warning.path.as_str(), warning.severity), ("odd.tscn", Severity::Warning));
}
