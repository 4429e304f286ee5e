//! `extract`: a cooked payload as a standard file.

use ddsfile::Dds;

use crate::support::{TestProject, png, symlink};

fn project() -> TestProject {
    let project = TestProject::new();
    project.write("Assets.toml", "[variants.small]\nmaxSize = 4\n");
    project.write_with("Assets/a.png", png(16, 16, 1), "wrapMode: Clamp").write("Assets/a.txt", "words");
    project
}

#[test]
fn the_files_name_picks_the_container_and_the_texels_stay() {
    let project = project();

    let written = project.json(&["extract", "Assets/a.png", "-o", "out/a.DDS"]);
    project.cli(&["extract", "Assets/a.png", "-o", "out/a.ktx2"]).assert().success().stdout("");

    let (dds, ktx2) = (Dds::read(&project.read("out/a.DDS")[..]).unwrap(), project.read("out/a.ktx2"));
    assert_eq!(written["format"], "dds");
    assert_eq!(
        dds.data,
        ktx2::Reader::new(&ktx2[..]).unwrap().levels().flat_map(|level| level.data).copied().collect::<Vec<_>>()
    );

    project.write_with("Assets/a.png", png(16, 16, 1), "wrapMode: Clamp, container: DDS");
    project.cli(&["extract", "Assets/a.png", "-o", "out/again.ktx2"]).assert().success();
    assert_eq!(project.read("out/again.ktx2"), ktx2);
}

#[test]
fn a_pack_gives_the_same_files_without_the_project() {
    let project = project();
    project.cli(&["pack", "-o", "pack", "--root", "Assets/a.png", "--variant", "small"]).assert().success();
    project.cli(&["extract", "Assets/a.png", "--variant", "small", "-o", "loose.dds"]).assert().success();
    let guid = project.guid("Assets/a.png").to_string();
    for folder in ["Assets", "Library"] {
        project.rename(folder, &format!("old-{folder}"));
    }
    project.remove("Assets.toml");

    for asset in ["Assets/a.png", &guid] {
        project.cli(&["extract", asset, "--pack", "pack", "--variant", "small", "-o", "packed.dds"]).assert().success();
        assert_eq!(project.read("packed.dds"), project.read("loose.dds"));
    }
    assert_eq!(Dds::read(&project.read("packed.dds")[..]).unwrap().get_width(), 4);
    project.cli(&["extract", "Assets/a.txt", "--pack", "pack", "-o", "a.txt"]).assert().code(1);
}

#[test]
fn a_file_with_no_cook_step_comes_out_as_it_is() {
    let project = project();

    project.cli(&["extract", "Assets/a.txt", "-o", "copy.txt"]).assert().success();

    assert_eq!(project.read("copy.txt"), b"words");
}

#[test]
fn nothing_is_written_over_the_source_or_in_a_container_that_cannot_hold_it() {
    let project = project();

    project.cli(&["extract", "Assets/a.png", "-o", "Assets/../Assets/a.png"]).assert().code(1);
    project.cli(&["extract", "Assets/a.txt", "-o", "a.dds"]).assert().code(1);
    project.cli(&["extract", "Assets/a.png", "--variant", "huge", "-o", "a.dds"]).assert().code(2);

    assert_eq!(project.read("Assets/a.png"), png(16, 16, 1));
    assert!(!project.exists("a.dds"));
}

#[test]
fn no_source_and_no_sidecar_is_ever_overwritten() {
    let project = project().synced();
    project.write("Assets/not yet seen.txt", "new").cli(&["pack", "--all", "-o", "pack"]).assert().success();
    std::fs::hard_link(project.path("Assets/a.png"), project.outside("hard")).unwrap();
    let mut targets =
        vec!["Assets/a.png", "Assets/a.txt.gmeta", "Assets/a.txt.meta", "Assets/not yet seen.txt", "Assets.toml"];
    if cfg!(unix) {
        symlink(project.path("Assets/a.png"), project.outside("soft"));
        targets.push("../soft");
    }
    let before = project.snapshot();

    for target in targets {
        project.cli(&["extract", "Assets/a.txt", "-o", target]).assert().code(1);
        project.cli(&["extract", "Assets/a.txt", "--pack", "pack", "-o", target]).assert().code(1);
    }
    project.cli(&["extract", "Assets/a.txt", "-o", "../hard"]).assert().success();

    assert!(project.snapshot() == before);
}
