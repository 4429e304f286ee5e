//! A project that stays open while artists, scripts and git work on it.

use std::time::Duration;

use assetdb::{AssetDb, Event, EventKind, Status, SyncOptions, WatchOptions, Watcher};

use crate::support::{PATIENCE, Probe, TestProject, await_event, cooked_text, png};

fn watch(db: &AssetDb) -> Watcher {
    let live = db.watch().unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);
    live
}

fn expect(live: &Watcher, kind: EventKind, path: &str) -> Event {
    await_event(live, |event| event.kind == kind && event.path.as_ref().is_some_and(|seen| *seen == path))
}

/// Returns once the watcher has dealt with all that was done before.
fn catch_up(project: &TestProject, live: &Watcher) {
    let path = format!("Assets/mark-{}.txt", assetdb::Guid::random());
    project.write(&format!("{path}.gmeta"), format!("guid: {}\n", assetdb::Guid::random())).write(&path, "");
    expect(live, EventKind::Added, &path);
    project.remove(&path).remove(&format!("{path}.gmeta"));
    expect(live, EventKind::Removed, &path);
}

#[test]
fn each_kind_of_change_has_its_event_in_order() {
    let project = TestProject::with(["Assets/a.png"]);
    let live = watch(project.db());
    assert_eq!(project.db().asset("Assets/a.png").unwrap().status, Status::UpToDate);
    let guid = project.guid("Assets/a.png");

    project.write("Assets/level.scene", format!("sky: {guid}\n"));
    let added = expect(&live, EventKind::Added, "Assets/level.scene");
    project.write("Assets/a.png", png(8, 8, 50));
    let (modified, imported) =
        (expect(&live, EventKind::Modified, "Assets/a.png"), expect(&live, EventKind::Imported, "Assets/a.png"));
    assert_eq!(imported.dependents, [added.guid.unwrap()]);
    project.rename("Assets/a.png", "Assets/b.png");
    let moved = expect(&live, EventKind::Moved, "Assets/b.png");
    assert_eq!((moved.guid, moved.old_path.as_ref().unwrap().as_str()), (Some(guid), "Assets/a.png"));
    project.write("Assets/b.png", "not a picture");
    let failed = expect(&live, EventKind::Failed, "Assets/b.png");
    project.remove("Assets/b.png");
    let removed = expect(&live, EventKind::Removed, "Assets/b.png");

    assert!([added, modified, imported, moved, failed, removed].is_sorted_by(|a, b| a.seq < b.seq));
    drop(live);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn new_folders_and_folders_moved_in_or_out_are_seen_whole() {
    let project = TestProject::with(["Outside/x/y/one.txt"]);
    let live = watch(project.db());
    project.write("Assets/a/b/c/deep.txt", "at once");
    expect(&live, EventKind::Added, "Assets/a/b/c/deep.txt");
    project.rename("Outside", "Assets/In");
    expect(&live, EventKind::Added, "Assets/In/x/y/one.txt");
    project.rename("Assets/In", "Assets/a/In");
    expect(&live, EventKind::Moved, "Assets/a/In/x/y/one.txt");
    project.write("Assets/a/In/x/y/one.txt", "edited in its new place");
    expect(&live, EventKind::Modified, "Assets/a/In/x/y/one.txt");
    project.rename("Assets/a/b", "Gone");
    expect(&live, EventKind::Removed, "Assets/a/b/c/deep.txt");
    drop(live);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn sidecars_configuration_and_ignore_rules_take_effect_live() {
    let project = TestProject::with(["Assets/a.png", "Assets/b.txt", "More/c.txt"]);
    let live = watch(project.db());
    project.write("Assets/a.png.gmeta", project.text("Assets/a.png.gmeta") + "settings:\n  maxSize: 4\n");
    expect(&live, EventKind::Imported, "Assets/a.png");
    project.write(".ghostignore", "b.txt");
    expect(&live, EventKind::Removed, "Assets/b.txt");

    project.write("Assets.toml", "source_directories = [");
    assert!(live.notices().recv_timeout(PATIENCE).unwrap().message.contains("Assets.toml"));
    project.write("Assets.toml", "source_directories = ['Assets', 'More']");
    expect(&live, EventKind::Added, "More/c.txt");
    project.write("More/c.txt", "edited");
    expect(&live, EventKind::Modified, "More/c.txt");
}

#[test]
fn a_changed_input_is_cooked_live_wherever_it_lies() {
    let (project, probe) = (TestProject::with(["Assets/part.bin", "Shared/lib.txt"]), Probe::default());
    let db = probe.open(project.write("Assets/a.probe", "read part.bin\nread ../Shared/lib.txt"));
    let live = watch(&db);
    project.write("Assets/part.bin", "1");
    expect(&live, EventKind::Imported, "Assets/a.probe");
    project.write("Shared/lib.txt", "2");
    await_event(&live, |event| event.kind == EventKind::Imported && cooked_text(&db, "Assets/a.probe") == "12");
}

#[test]
fn an_import_made_obsolete_by_a_newer_save_is_dropped() {
    let (project, probe) = (TestProject::new(), Probe::default());
    let db = probe.open(project.write("Assets/a.probe", "hold"));
    let live = db.watch().unwrap();
    probe.await_begun(1);
    project.write("Assets/a.probe", "newer");
    expect(&live, EventKind::Imported, "Assets/a.probe");
    assert_eq!(cooked_text(&db, "Assets/a.probe"), "newer");
    assert_eq!(db.events_since(0, 99).unwrap().iter().filter(|event| event.kind == EventKind::Imported).count(), 1);
}

#[test]
fn a_fresh_save_is_cooked_ahead_of_the_backlog() {
    let (project, probe) = (TestProject::with(["Assets/b1.probe", "Assets/b2.probe"]), Probe::default());
    let db = probe.open(project.write("Assets/held.probe", "hold as the costliest of all"));
    let live = db.watch_with(WatchOptions::new().sync(SyncOptions::new().jobs(1))).unwrap();
    probe.await_begun(1);
    project.write("Assets/saved.probe", "s");
    expect(&live, EventKind::Added, "Assets/saved.probe");
    catch_up(&project, &live);
    probe.release();
    await_event(&live, |event| event.kind == EventKind::Ready);
    assert_eq!(probe.begun()[..2], ["held.probe", "saved.probe"]);
}

#[test]
fn a_listener_that_reads_nothing_holds_nothing_up_and_misses_nothing() {
    let (project, probe) = (TestProject::new(), Probe::default());
    (0..1200).for_each(|index| _ = project.write(&format!("Assets/{index}.probe"), index.to_string()));
    let db = probe.open(&project);
    let live = db.watch().unwrap();
    probe.await_begun(1200);
    assert!(live.events().len() <= 1024);
    let mut count = 0;
    let ready = await_event(&live, |event| {
        count += 1;
        event.kind == EventKind::Ready
    });
    assert_eq!((count, ready.seq), (2401, 2401));
}

#[test]
fn what_another_process_does_arrives_as_events() {
    let project = TestProject::with(["Assets/a.png"]);
    let live = watch(project.db());
    project.cli(&["reimport", "Assets/a.png"]).assert().success();
    expect(&live, EventKind::Imported, "Assets/a.png");
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets no one move or delete an open catalog")]
fn a_library_deleted_under_a_watcher_is_rebuilt() {
    let project = TestProject::with(["Assets/a.png"]);
    let live = watch(project.db());
    let artifact = project.db().info("Assets/a.png").unwrap().artifact.unwrap();
    catch_up(&project, &live);
    std::fs::remove_file(&artifact).unwrap();
    expect(&live, EventKind::Imported, "Assets/a.png");
    for aside in ["one", "two"] {
        catch_up(&project, &live);
        std::fs::rename(project.path("Library"), project.outside(aside)).unwrap();
        await_event(&live, |event| event.kind == EventKind::Reset);
        expect(&live, EventKind::Imported, "Assets/a.png");
        assert!(artifact.exists());
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets no one move or delete an open catalog")]
fn a_catalog_that_another_process_rebuilt_gives_a_reset() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    let seq = project.db().last_seq().unwrap();
    project.remove("Library").write("Assets/b.txt", "b").write("Assets/c.txt", "c").cli(&["sync"]).assert().success();
    project.sync();
    assert!(project.db().events_since(seq, 99).unwrap().iter().any(|event| event.kind == EventKind::Reset));
}

#[test]
fn a_source_directory_that_is_replaced_is_watched_anew() {
    let project = TestProject::with(["Assets/a.txt"]);
    let live = watch(project.db());
    project.rename("Assets", "Aside");
    assert!(live.notices().recv_timeout(PATIENCE).unwrap().message.contains("source directory"));
    assert!(project.db().asset("Assets/a.txt").is_ok());
    project.copy_dir("Aside", "New").rename("New", "Assets");
    catch_up(&project, &live);
    project.write("Assets/a.txt", "edited");
    expect(&live, EventKind::Modified, "Assets/a.txt");
}

#[test]
fn a_save_is_queued_for_import_once() {
    let project = TestProject::with(["Assets/a.png"]);
    let (sender, totals) = std::sync::mpsc::channel();
    let options = SyncOptions::new().progress(move |progress| _ = sender.send(progress.total));
    let live = project.db().watch_with(WatchOptions::new().sync(options)).unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);

    project.write("saving.png", png(8, 8, 50)).rename("saving.png", "Assets/a.png");
    expect(&live, EventKind::Imported, "Assets/a.png");

    drop(live);
    assert_eq!(totals.try_iter().max(), Some(1));
}

#[test]
fn polling_sees_changes_with_no_notifications() {
    let project = TestProject::with(["Assets/a.txt"]);
    let live = project.db().watch_with(WatchOptions::new().poll(Duration::from_millis(10))).unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);
    project.write("Assets/a.txt", "edited");
    expect(&live, EventKind::Modified, "Assets/a.txt");
}

#[test]
fn a_checkout_of_thousands_of_assets_ends_clean_and_right() {
    let project = TestProject::new();
    let fill = |range: std::ops::Range<u32>, branch: &str| {
        range.for_each(|index| {
            _ = project.write(&format!("Assets/{}/{index}.txt", index % 40), format!("{branch} {index}"))
        });
        project.sync();
        project.commit();
    };
    fill(0..2000, "main");
    project.git(&["checkout", "-q", "-b", "other"]);
    project.remove("Assets/1").rename("Assets/2", "Assets/moved");
    fill(1000..3000, "other");

    let live = watch(project.db());
    for branch in ["main", "other", "main"] {
        project.git(&["checkout", "-q", branch]);
        catch_up(&project, &live);
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
    drop(live);
    assert_eq!(project.db().assets().unwrap().len(), 2000);
    project.assert_equals_fresh_rebuild();
}

/// These stop the binary, starve it of descriptors, or read what Linux says of it.
#[cfg(target_os = "linux")]
mod process {
    use std::io::{BufRead, BufReader, Lines};
    use std::process::{Child, ChildStdout, Command, Stdio};

    use super::*;

    struct Watch(Child, Lines<BufReader<ChildStdout>>);

    impl Watch {
        fn start(mut command: Command) -> Self {
            let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
            let lines = BufReader::new(child.stdout.take().unwrap()).lines();
            let mut watch = Self(child, lines);
            watch.expect("ready", "");
            watch
        }

        fn expect(&mut self, kind: &str, path: &str) {
            assert!(self.1.any(|line| line.is_ok_and(|line| line.starts_with(kind) && line.ends_with(path))));
        }

        fn signal(&self, name: &str) {
            assert!(Command::new("kill").args([name, &self.0.id().to_string()]).status().unwrap().success());
        }

        /// Whether every thread is asleep, and how often they have been woken in all.
        fn threads(&self) -> (bool, u64) {
            let tasks = std::fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap();
            let all: String = tasks
                .map(|task| std::fs::read_to_string(task.unwrap().path().join("status")).unwrap_or_default())
                .collect();
            let switches = all
                .lines()
                .filter_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse::<u64>().ok());
            (
                all.lines().filter(|line| line.starts_with("State:")).all(|line| line.contains("sleeping")),
                switches.sum(),
            )
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    #[test]
    fn after_an_overflow_a_folder_made_meanwhile_is_watched() {
        let project = TestProject::with(["Assets/a.txt", "Assets/b.txt"]);
        let mut watch = Watch::start(project.command(&["watch"]));
        watch.signal("-STOP");
        let room: usize =
            std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
        // The kernel merges equal events that follow one another, so two files take turns.
        let mut files = ["Assets/a.txt", "Assets/b.txt"]
            .map(|path| std::fs::File::options().append(true).open(project.path(path)).unwrap());
        (0..room + 100).for_each(|index| std::io::Write::write_all(&mut files[index % 2], b".").unwrap());
        project.write("Assets/late/c.txt", "made meanwhile");
        watch.signal("-CONT");

        watch.expect("added", "Assets/late/c.txt");
        project.write("Assets/late/c.txt", "edited later");
        watch.expect("modified", "Assets/late/c.txt");
    }

    #[test]
    fn reading_files_wakes_no_thread() {
        let project = TestProject::with(["Assets/a.png", "Assets/b/c.txt"]).synced();
        let watch = Watch::start(project.command(&["watch"]));
        // Start-up may still be winding down, so one undisturbed round of reading is looked for.
        let deadline = std::time::Instant::now() + PATIENCE;
        loop {
            let before = watch.threads();
            (0..2000).for_each(|_| drop(project.snapshot()));
            if before.0 && watch.threads() == before {
                break;
            }
            assert!(std::time::Instant::now() < deadline, "the watcher never rests");
        }
    }
}
