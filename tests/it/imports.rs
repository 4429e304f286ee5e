//! The worker pool: order, limits, failures, and stopping.

use std::sync::{Arc, Mutex};

use assetdb::{ArtifactHeader, Cancel, Error, Hash, PayloadType, Status, SyncOptions};

use crate::support::{Probe, TestProject, codes, cooked_text};

fn with_probes(files: &[(&str, &str)]) -> TestProject {
    let project = TestProject::new();
    for (name, text) in files {
        project.write(&format!("Assets/{name}.probe"), text);
    }
    project
}

#[test]
fn an_artifact_is_a_standard_file_behind_a_128_byte_header() {
    let project = TestProject::with(["Assets/a.png"]).synced();
    let bytes = std::fs::read(project.db().info("Assets/a.png").unwrap().artifact.unwrap()).unwrap();
    let header = ArtifactHeader::parse(&bytes).unwrap();
    assert_eq!(
        (header.guid, header.payload_type, header.payload.start),
        (project.guid("Assets/a.png"), PayloadType::KTX2, 128)
    );
    assert!(ktx2::Reader::new(&bytes[128..header.payload.end as usize]).is_ok());
}

#[test]
fn a_file_with_no_cook_step_is_up_to_date_and_served_from_its_source() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    let info = project.db().info("Assets/a.txt").unwrap();
    assert_eq!((info.asset.status, info.artifact), (Status::UpToDate, None));
    assert_eq!(project.db().payload("Assets/a.txt", None).unwrap().bytes, b"Assets/a.txt");
}

#[test]
fn a_handler_that_panics_fails_that_asset_alone() {
    let project = with_probes(&[("a", "a"), ("b", "panic"), ("c", "c")]);
    let report = Probe::default().open(&project).sync().unwrap();
    assert_eq!((report.imported, report.failed, codes(&report.problems)), (2, 1, vec!["import-failed"]));
    assert!(report.problems[0].message.contains("it was told to panic"));
}

#[test]
fn a_failure_is_tried_again_only_when_an_input_changes_or_on_request() {
    let (project, probe) = (with_probes(&[("a", "read part.bin\nfail")]), Probe::default());
    let db = probe.open(project.write("Assets/part.bin", "one"));
    let failures = || db.sync().unwrap().failed;
    assert_eq!((failures(), failures()), (1, 0));
    project.write("Assets/part.bin", "two");
    assert_eq!((failures(), failures()), (1, 0));
    assert_eq!(db.reimport(&["Assets/a.probe".into()], &SyncOptions::new()).unwrap().failed, 1);
}

#[test]
fn a_fault_of_the_machine_is_tried_again_by_the_next_run() {
    let project = with_probes(&[("a", "flaky")]);
    let db = Probe::default().open(&project);
    assert_eq!(codes(&db.sync().unwrap().problems), ["import-failed"]);
    let report = db.sync().unwrap();
    assert_eq!((report.imported, report.problems), (1, vec![]));
}

#[test]
fn a_stopped_run_keeps_what_it_finished_and_the_next_does_the_rest() {
    let (project, probe) =
        (with_probes(&[("first", "the costliest"), ("second", "hold"), ("third", "c")]), Probe::default());
    let (db, cancel) = (probe.open(&project), Cancel::new());
    std::thread::scope(|scope| {
        let run = scope.spawn(|| db.sync_with(&SyncOptions::new().jobs(1).cancel(cancel.clone())));
        probe.await_begun(2);
        cancel.cancel();
        assert!(matches!(run.join().unwrap(), Err(Error::Cancelled)));
    });
    probe.release();
    assert_eq!(db.sync().unwrap().imported, 2);
    assert_eq!(db.problems().unwrap(), []);
}

#[test]
fn questions_and_passes_go_on_during_a_cook_and_an_awaited_asset_jumps_the_queue() {
    let (project, probe) =
        (with_probes(&[("held", "hold\nthe costliest"), ("next", "next"), ("wanted", "w")]), Probe::default());
    let db = probe.open(&project);
    std::thread::scope(|scope| {
        let run = scope.spawn(|| db.sync_with(&SyncOptions::new().jobs(1)).unwrap());
        probe.await_begun(1);
        assert_eq!(db.refresh().unwrap().assets, 3);
        assert_eq!(db.asset("Assets/wanted.probe").unwrap().status, Status::New);
        assert_eq!(db.wait_for("Assets/wanted.probe").unwrap().status, Status::UpToDate);
        probe.release();
        assert_eq!(run.join().unwrap().imported, 2);
    });
    assert_eq!(probe.begun(), ["held.probe", "wanted.probe", "next.probe"]);
}

#[test]
fn a_file_saved_between_the_pass_and_its_cook_is_recorded_as_it_was_cooked() {
    let (project, probe) =
        (with_probes(&[("held", "hold\nthe costliest"), ("late", "old"), ("user", "read p.bin")]), Probe::default());
    let db = probe.open(project.write("Assets/p.bin", "old"));
    std::thread::scope(|scope| {
        scope.spawn(|| db.sync_with(&SyncOptions::new().jobs(1)).unwrap());
        probe.await_begun(1);
        project.write("Assets/late.probe", "new").write("Assets/p.bin", "new");
        probe.release();
    });
    assert!(db.assets().unwrap().iter().all(|asset| asset.status == Status::UpToDate));
    assert_eq!(db.asset("Assets/late.probe").unwrap().hash, Hash::of(b"new"));
    assert_eq!([cooked_text(&db, "Assets/late.probe"), cooked_text(&db, "Assets/user.probe")], ["new", "new"]);
}

#[test]
fn cooks_run_side_by_side_only_as_far_as_the_memory_budget_allows() {
    let mut probe = Probe::default();
    probe.memory = 400 << 20;
    let project = with_probes(&[("a", "hold 1"), ("b", "hold 2"), ("c", "hold 3"), ("d", "hold 4"), ("e", "hold 5")]);
    let db = probe.open(project.write("Assets.toml", "memory_budget = '1GiB'"));
    std::thread::scope(|scope| {
        // The listener's heartbeat gives a third cook, if one could start, the time to do so.
        let (beats, gate) = (Mutex::new(0), probe.clone());
        let release_later = move |_: &assetdb::Progress| {
            let mut beats = beats.lock().unwrap();
            *beats += usize::from(gate.begun().len() >= 2);
            if *beats == 2 {
                gate.release();
            }
        };
        scope.spawn(|| {
            assert_eq!(db.sync_with(&SyncOptions::new().jobs(8).progress(release_later)).unwrap().imported, 5)
        });
    });
    assert_eq!(probe.most_at_once(), 2);
}

#[test]
fn progress_counts_up_to_the_total() {
    let (project, seen) = (with_probes(&[("a", "a"), ("b", "b"), ("c", "c")]), Arc::new(Mutex::new(Vec::new())));
    let (db, listener) = (Probe::default().open(&project), Arc::clone(&seen));
    db.sync_with(
        &SyncOptions::new().progress(move |progress| listener.lock().unwrap().push((progress.done, progress.total))),
    )
    .unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted() && seen.last() == Some(&(3, 3)), "{seen:?}");
    assert_eq!(db.progress(), None);
}

#[test]
fn default_names_the_same_variant_everywhere_and_cannot_be_declared() {
    let (project, probe) = (TestProject::new(), Probe::default());
    let db = probe.open(project.write("Assets/a.probe", "text"));
    assert_eq!(db.sync_with(&SyncOptions::new().variant("default")).unwrap().imported, 1);

    let edit = assetdb::SidecarEdit::new().variant("default").set("prefix", "new ");
    db.edit(&["Assets/a.probe".into()], &edit, &assetdb::EditOptions::new()).unwrap();
    assert_eq!(db.payload("Assets/a.probe", Some("default")).unwrap().bytes, b"new text");
    assert_eq!(cooked_text(&db, "Assets/a.probe"), "new text");

    let sidecar = project.text("Assets/a.probe.gmeta") + "variants:\n  default:\n    prefix: lost\n";
    project.write("Assets/a.probe.gmeta", sidecar);
    assert_eq!(codes(&db.sync().unwrap().problems), ["bad-sidecar"]);
    project.write("Assets.toml", "[variants.Default]\nprefix = 'lost'");
    assert!(db.sync().unwrap_err().to_string().contains("`Default` names the variant that no table changes"));
}

#[test]
fn gc_says_no_while_an_error_stands() {
    let project = TestProject::new();
    project.write("Assets/broken.png", "no picture").sync();
    project.cli(&["gc"]).assert().code(1);
    project.remove("Assets/broken.png").cli(&["gc"]).assert().success();
}
