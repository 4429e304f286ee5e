//! What a pass guessed is taken back when the next step shows it wrong, and reported once that is too late.

use std::time::{Duration, Instant};

use assetdb::{EditOptions, EventKind, FixOptions, Guid};

use crate::support::{TestProject, await_event, codes};

const HERO: &str = "Assets/a/hero.txt";
const ASIDE: &str = "Assets/a/hero_old.txt";
const ELSEWHERE: &str = "Assets/b/hero.txt";
const GUID: Guid = Guid::from_bytes([9; 16]);

fn sidecar(path: &str) -> String {
    format!("{path}.gmeta")
}

/// A labelled asset that a level uses.
fn with_hero() -> TestProject {
    let project = TestProject::with([HERO]);
    project.write(&sidecar(HERO), format!("guid: {GUID}\nlabels: [hero]\n"));
    project.write("Assets/level.scene", format!("uses: {GUID}\n"));
    project.synced()
}

fn assert_is_hero(project: &TestProject, path: &str) {
    assert_eq!(project.sync().problems, []);
    assert_eq!(project.guid(path), GUID);
    assert_eq!(project.text(&sidecar(path)), format!("guid: {GUID}\nlabels: [hero]\n"));
    project.assert_equals_fresh_rebuild();
}

pub(super) fn let_two_hours_pass(project: &TestProject) {
    let catalog = rusqlite::Connection::open(project.path("Library/AssetDB.sqlite")).unwrap();
    let earlier = "UPDATE guesses SET made_at = made_at - 7200; UPDATE tombstones SET removed_at = removed_at - 7200";
    catalog.execute_batch(earlier).unwrap();
}

#[test]
fn a_file_renamed_aside_gives_its_sidecar_back_to_the_new_export() {
    let project = with_hero();
    project.rename(HERO, ASIDE).sync();
    assert_eq!(project.guid(ASIDE), GUID);
    project.write(HERO, "second");
    let before = project.snapshot();
    project.cli(&["sync", "--dry-run"]).output().unwrap();
    assert_eq!(project.snapshot(), before);

    assert_is_hero(&project, HERO);
    assert!(project.db().asset(ASIDE).unwrap().labels.is_empty());
}

#[test]
fn a_guess_that_is_edited_committed_or_old_is_reported_and_fix_settles_it() {
    let endings: [fn(&TestProject); 3] = [
        |project| _ = project.write(&sidecar(ASIDE), project.text(&sidecar(ASIDE)) + "# mine\n"),
        |project| _ = project.commit(),
        let_two_hours_pass,
    ];
    for (make_final, keeper) in endings.into_iter().flat_map(|ending| [(ending, HERO), (ending, ASIDE)]) {
        let project = with_hero();
        project.rename(HERO, ASIDE).sync();
        make_final(&project);
        let kept = project.read(&sidecar(ASIDE));
        assert_eq!(codes(&project.write(HERO, "second").sync().problems), ["uncertain-identity"]);
        assert_eq!(project.read(&sidecar(ASIDE)), kept);
        assert_eq!(project.db().fix(&FixOptions::new()).unwrap().steps, []);

        assert!(!project.db().fix(&FixOptions::new().keep(keeper)).unwrap().has_errors());
        assert_eq!(project.sync().problems, []);
        assert_eq!((project.guid(keeper), project.read(&sidecar(keeper))), (GUID, kept));
        project.assert_equals_fresh_rebuild();
    }
}

#[test]
fn a_sidecar_moved_before_its_file_waits_for_it() {
    let project = with_hero();
    project.rename(&sidecar(HERO), &sidecar(ELSEWHERE)).sync();
    project.rename(HERO, ELSEWHERE).write(ELSEWHERE, "edited");
    assert_is_hero(&project, ELSEWHERE);
}

#[test]
fn a_restored_sidecar_goes_when_its_file_does() {
    let project = with_hero();
    project.commit().copy_dir("Assets/a", "Assets/b").sync();
    project.remove(&sidecar(HERO)).sync();
    project.remove(HERO);
    assert_is_hero(&project, ELSEWHERE);
    assert!(!project.exists(&sidecar(HERO)));
}

#[test]
fn a_restored_sidecar_that_someone_edited_is_never_removed() {
    let project = with_hero();
    project.remove(&sidecar(HERO)).sync();
    project.write(&sidecar(HERO), format!("guid: {GUID}\nlabels: [mine]\n")).remove(HERO).sync();
    assert!(project.text(&sidecar(HERO)).contains("mine"));
}

#[test]
fn the_only_true_sidecar_survives_fix_orphans_while_a_copy_may_deserve_it() {
    let project = with_hero();
    project.write(ELSEWHERE, project.read(HERO)).sync();
    project.commit().remove(HERO);
    assert!(codes(&project.sync().problems).contains(&"uncertain-identity"));
    project.db().fix(&FixOptions::new().orphans(true)).unwrap();
    assert!(project.exists(&sidecar(HERO)));

    project.db().fix(&FixOptions::new().keep(ELSEWHERE)).unwrap();
    assert_is_hero(&project, ELSEWHERE);
}

#[test]
fn a_new_file_keeps_a_guid_that_is_in_use_or_was_handed_out() {
    let uses: [fn(&TestProject); 2] = [
        |project| _ = project.write("Assets/other.scene", format!("uses: {}\n", project.guid(ELSEWHERE))),
        |project| _ = project.db().ensure_guid(ELSEWHERE).unwrap(),
    ];
    for make_use in uses {
        let project = with_hero();
        project.write(ELSEWHERE, project.read(HERO)).sync();
        let minted = project.guid(ELSEWHERE);
        make_use(&project);
        project.remove(HERO).sync();
        assert_eq!(project.guid(ELSEWHERE), minted);
    }
}

#[test]
fn deleting_one_of_two_equal_new_files_leaves_the_other_its_guid() {
    let project = with_hero();
    project.write("Assets/one.txt", "same").write("Assets/two.txt", "same").sync();
    let kept = project.guid("Assets/two.txt");
    project.remove("Assets/one.txt").sync();
    assert_eq!(project.guid("Assets/two.txt"), kept);
}

#[test]
fn a_folder_that_is_emptied_and_filled_again_keeps_its_guids_for_an_hour() {
    let project = with_hero();
    project.remove("Assets/a").sync();
    assert_is_hero(project.write(HERO, "second"), HERO);

    project.remove("Assets/a").sync();
    let_two_hours_pass(&project);
    project.write(HERO, "third").sync();
    assert_ne!(project.guid(HERO), GUID);
}

#[test]
fn what_rm_removed_is_taken_for_no_other_file() {
    let project = with_hero();
    project.write(ELSEWHERE, project.read(HERO)).sync();
    project.db().rm_with(&[HERO.into()], &EditOptions::new().force(true)).unwrap();
    project.write(HERO, "another").sync();
    assert!(project.db().path_of(GUID).is_err());
}

#[test]
fn a_sidecar_that_is_taken_back_and_then_overwritten_loses_no_guid() {
    let project = with_hero();
    project.write(ELSEWHERE, "the understudy").sync();
    let understudy = project.guid(ELSEWHERE);
    project.rename(HERO, ASIDE).sync();
    project.rename(ELSEWHERE, HERO).sync();
    project.rename(&sidecar(ELSEWHERE), &sidecar(HERO));
    assert_is_hero(&project, ASIDE);
    assert_eq!(project.guid(HERO), understudy);
}

#[test]
fn a_copy_that_was_edited_beside_its_original_is_only_reported() {
    let project = with_hero();
    project.copy_dir("Assets/a", "Assets/b").sync();
    project.write(ELSEWHERE, "the villain").sync();
    assert!(codes(&project.remove("Assets/a").sync().problems).contains(&"uncertain-identity"));
    assert_ne!(project.guid(ELSEWHERE), GUID);

    project.db().fix(&FixOptions::new().keep(ELSEWHERE)).unwrap();
    assert_is_hero(&project, ELSEWHERE);
}

#[test]
fn a_watchers_first_pass_waits_for_a_sidecar_that_may_be_on_its_way() {
    let project = with_hero();
    project.write(ELSEWHERE, "new");
    let start = Instant::now();
    let watcher = project.db().watch().unwrap();
    await_event(&watcher, |event| event.kind == EventKind::Added);
    assert!(start.elapsed() >= Duration::from_millis(300));
}
