//! Each job is killed, runs out of room and has its renames fail, at seeded points.
//!
//! No file may be torn, and the next sync must leave exactly the sidecars, sources, artifacts and
//! catalog of a run that met no fault. The kills add up to more than 200.

use super::sabotage::{Fault, Job, run};
use crate::support::{TestProject, png};

/// Textures, models that name them by path, and a scene that names a model by GUID.
///
/// Most files have a sidecar with a random GUID, which could never be minted again if it were lost.
fn game() -> TestProject {
    let project = TestProject::new();
    let add = |path: &str, bytes: &[u8]| {
        let guid = assetdb::Guid::random();
        project.write(path, bytes);
        project.write(&format!("{path}.gmeta"), format!("# Ask Ann first.\nguid: {guid}\nlabels: [keep]\n"));
        guid
    };
    for (seed, name) in (0..).zip(["wood", "stone", "moss"]) {
        add(&format!("Assets/Textures/{name}.png"), &png(4, 4, seed));
        add(&format!("Assets/Models/{name}.mtl"), format!("newmtl Skin\nmap_Kd ../Textures/{name}.png\n").as_bytes());
        project.write(&format!("Assets/Notes/{name}.txt"), name);
    }
    let wall = add("Assets/Models/wall.obj", b"mtllib wood.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Skin\nf 1 2 3\n");
    add("Assets/town.scene", format!("model: {wall}\n").as_bytes());
    project
}

fn synced_game() -> TestProject {
    let project = game();
    project.cli(&["sync"]).assert().success();
    project.cli(&["lock"]).assert().success();
    project
}

fn assert_survives(job: &Job, kills: usize) {
    assert!(job.survives(Fault::Kill, kills) >= kills);
    for (fault, count) in [(Fault::Full, 10), (Fault::Rename, 5), (Fault::Renames, 3)] {
        assert!(job.survives(fault, count) > 0);
    }
}

#[test]
fn a_first_sync_survives_any_fault() {
    assert_survives(&Job::new(game(), &["sync"]), 60);
}

#[test]
fn a_sync_after_careless_edits_survives_any_fault() {
    let project = synced_game();
    project.write("Assets/Textures/wood.png", png(4, 4, 9));
    project.write("Assets/Notes/new.txt", "new");
    project.remove("Assets/Textures/stone.png.gmeta");
    project.rename("Assets/town.scene", "Assets/village.scene");
    project.copy_dir("Assets/Models", "Assets/Copies");

    assert_survives(&Job::new(project, &["sync"]), 60);
}

#[test]
fn moving_a_folder_survives_any_fault() {
    assert_survives(&Job::new(synced_game(), &["mv", "Assets/Textures", "Assets/Art/Maps"]), 30);
}

#[test]
fn moving_a_file_survives_any_fault() {
    assert_survives(&Job::new(synced_game(), &["mv", "Assets/Models/wood.mtl", "Assets/Art/Wood/oak.mtl"]), 35);
}

#[test]
fn changing_a_setting_survives_any_fault() {
    assert_survives(&Job::new(synced_game(), &["set", "Assets/Textures/wood.png", "maxSize=2"]), 20);
}

#[test]
fn a_removal_that_fails_puts_every_file_back() {
    let job = Job::new(synced_game(), &["rm", "--force", "Assets/Notes"]);
    assert!(job.survives(Fault::Rename, 8) >= 6);
    assert!(job.survives(Fault::Full, 10) > 0);
}

#[test]
fn a_merge_of_copies_that_fails_takes_back_its_rewriting() {
    let project = game();
    project.write("Assets/Textures/moss.png", project.read("Assets/Textures/wood.png"));
    project.cli(&["sync"]).assert().success();

    assert!(Job::new(project, &["dupes", "--merge"]).survives(Fault::Rename, 8) >= 3);
}

#[test]
fn packing_over_an_old_pack_survives_any_fault() {
    let project = synced_game();
    project.cli(&["pack", "-o", "Pack", "--root", "Assets/Textures/moss.png"]).assert().success();

    assert_survives(&Job::new(project, &["pack", "-o", "Pack", "--root", "Assets/town.scene"]), 10);
}

#[test]
fn a_drive_that_refuses_a_full_flush_can_still_be_written() {
    let project = game();
    for arguments in [
        &["sync"][..],
        &["lock"],
        &["set", "Assets/Textures/wood.png", "maxSize=2"],
        &["mv", "Assets/Textures/wood.png", "Assets/oak.png"],
        &["pack", "-o", "Pack"],
    ] {
        let (code, refused, said) = run(arguments, &project, Fault::Flush, 1);
        assert!(code == 0 && refused > 0 && !said.contains("warning"), "{arguments:?}, {refused} refused: {said}");
    }
    project.assert_equals_fresh_rebuild();
}
