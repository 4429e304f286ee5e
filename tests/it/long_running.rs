//! A watcher or a service that stays up while all else changes around it.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use assetdb::{Cancel, Error, Event, EventKind, Guid, SyncOptions, WatchOptions, Watcher};

use crate::support::{PATIENCE, TestProject, await_event};

fn watch(project: &TestProject, options: WatchOptions) -> Watcher {
    let live = project.db().watch_with(options).unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);
    live
}

fn is(event: &Event, kind: EventKind, path: &str) -> bool {
    event.kind == kind && event.path.as_ref().is_some_and(|seen| *seen == path)
}

fn hold_lock(project: &TestProject) -> File {
    let lock = File::open(project.path("Library/AssetDB.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_download_delays_no_save_and_is_catalogued_when_it_ends() {
    let project = TestProject::with(["Assets/a.txt"]);
    let live = watch(&project, WatchOptions::new());
    let mut download = File::create(project.path("Assets/intro.bin")).unwrap();
    let is_done = AtomicBool::new(false);

    let waited = std::thread::scope(|scope| {
        scope.spawn(|| {
            let start = Instant::now();
            while !is_done.load(Relaxed) && start.elapsed() < PATIENCE {
                download.write_all(b"x").unwrap();
                std::thread::sleep(Duration::from_millis(50));
            }
        });
        std::thread::sleep(Duration::from_millis(200));
        let start = Instant::now();
        project.write("Assets/a.txt", "saved").write("Assets/new.txt", "new");
        await_event(&live, |event| is(event, EventKind::Added, "Assets/new.txt"));
        let waited = start.elapsed();
        assert!(project.exists("Assets/new.txt.gmeta") && !project.exists("Assets/intro.bin.gmeta"));
        is_done.store(true, Relaxed);
        waited
    });

    assert!(waited < Duration::from_secs(5), "{waited:?}");
    await_event(&live, |event| is(event, EventKind::Added, "Assets/intro.bin"));
    drop(live);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_watcher_without_sidecars_leaves_them_to_a_sync() {
    let project = TestProject::with(["Assets/a.png"]);
    let live = watch(&project, WatchOptions::new().sidecars(false));
    project.write("Assets/b.png", crate::support::png(8, 8, 9));
    let imported = await_event(&live, |event| is(event, EventKind::Imported, "Assets/b.png"));
    assert_eq!(Vec::from_iter(project.snapshot().into_keys()), ["Assets/a.png", "Assets/b.png"]);

    // A sidecar that the server delivers late is not in anyone's way.
    let theirs = Guid::random();
    project.write("Assets/a.png.gmeta", format!("guid: {theirs}\n"));
    await_event(&live, |event| event.guid == Some(theirs));

    project.sync();
    assert!(project.text("Assets/b.png.gmeta").contains(&imported.guid.unwrap().to_string()));
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets no one move or delete an open catalog")]
fn a_project_that_is_moved_or_deleted_stops_its_watcher_and_is_not_made_again() {
    let polling = WatchOptions::new().poll(Duration::from_millis(200));
    for (options, is_deleted) in [(WatchOptions::new(), false), (WatchOptions::new(), true), (polling, false)] {
        let project = TestProject::with(["Assets/a.png"]);
        let live = watch(&project, options);
        if is_deleted {
            // The watcher may put a sidecar back while the folder is being emptied.
            assert!((0..100).any(|_| fs::remove_dir_all(project.root()).is_ok()));
        } else {
            fs::rename(project.root(), project.outside("renamed")).unwrap();
        }

        let notices: Vec<_> = std::iter::from_fn(|| live.notices().recv_timeout(PATIENCE).ok()).collect();
        assert!(notices.last().unwrap().message.contains("was moved or deleted"), "{notices:?}");
        assert!(project.db().sync().unwrap_err().to_string().contains("was moved or deleted"));
        assert!(!project.root().exists());
    }
}

#[test]
fn a_wait_for_the_lock_can_be_cancelled() {
    let project = TestProject::with(["Assets/a.txt"]).synced();
    let lock = hold_lock(&project);
    let cancel = Cancel::new();
    let options = SyncOptions::new().cancel(cancel.clone());

    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| project.db().sync_with(&options));
        std::thread::sleep(Duration::from_millis(200));
        cancel.cancel();
        assert!(matches!(waiting.join().unwrap(), Err(Error::Cancelled)));
    });
    drop(project.db().watch().unwrap());

    drop(lock);
    assert_eq!(project.write("Assets/b.txt", "b").sync().added, 1);
}

#[test]
fn old_tombstones_go_unless_something_names_them() {
    let project = TestProject::with(["Assets/by_guid.txt", "Assets/by_path.png", "Assets/orphan.txt", "Assets/no.txt"]);
    project.sync();
    let named = project.guid("Assets/by_guid.txt");
    project.write("Assets/level.scene", format!("uses: {named}\n"));
    project.write("Assets/m.mtl", "newmtl m\nmap_Kd by_path.png\n").write("Assets/last.txt", "last").sync();
    for name in ["by_guid.txt", "by_path.png", "no.txt"] {
        project.remove(&format!("Assets/{name}")).remove(&format!("Assets/{name}.gmeta"));
    }
    project.remove("Assets/orphan.txt").sync();
    // A day of churn, which ends one tombstone short of the next pruning.
    let catalog = rusqlite::Connection::open(project.path("Library/AssetDB.sqlite")).unwrap();
    let churn =
        "WITH RECURSIVE n(i) AS (SELECT max(rowid) + 1 FROM tombstones UNION ALL SELECT i + 1 FROM n WHERE i < 30719)
                 INSERT INTO tombstones (guid, path, path_key, size, hash, removed_at)
                 SELECT randomblob(16), 'Churn/' || i, i, 0, randomblob(32), 0 FROM n;
                 INSERT INTO guesses (guid, path, kind, origin, made_at)
                 SELECT guid, path, 0, path || '.old', unixepoch() FROM tombstones WHERE path LIKE 'Churn/%';
                 UPDATE tombstones SET removed_at = unixepoch() - 86400";
    catalog.execute_batch(churn).unwrap();

    project.remove("Assets/last.txt").remove("Assets/last.txt.gmeta").sync();

    let mut query = catalog.prepare("SELECT path FROM tombstones ORDER BY path").unwrap();
    let left: Vec<String> = query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    assert_eq!(left[..4], ["Assets/by_guid.txt", "Assets/by_path.png", "Assets/last.txt", "Assets/orphan.txt"]);
    assert_eq!(left.len(), 20_003);
    let strays =
        "SELECT count(*) FROM guesses WHERE guid NOT IN (SELECT guid FROM tombstones UNION SELECT guid FROM assets)";
    assert_eq!(catalog.query_row(strays, [], |row| row.get::<_, i64>(0)).unwrap(), 0);
}

#[test]
#[cfg_attr(windows, ignore = "Windows cannot hold this name")]
fn the_finders_icon_file_is_no_asset_and_no_problem() {
    let report = TestProject::with(["Assets/a.txt", "Assets/Icon\r"]).sync();
    assert_eq!((report.assets, report.problems), (1, Vec::new()));
}

#[cfg(target_os = "linux")]
mod process {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use super::*;

    const NOBODY: u32 = 65534;

    /// Sends one SIGTERM, and returns the exit code.
    fn terminate(mut child: Child) -> Option<i32> {
        assert!(Command::new("kill").args(["-TERM", &child.id().to_string()]).status().unwrap().success());
        let start = Instant::now();
        while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = child.kill();
        child.wait().unwrap().code()
    }

    #[test]
    fn a_command_says_that_it_waits_for_the_lock_and_one_signal_ends_the_wait() {
        let project = TestProject::with(["Assets/a.txt"]).synced();
        let _lock = hold_lock(&project);
        for (command, code) in [("sync", 2), ("watch", 0)] {
            let mut child = project.command(&[command]).stderr(Stdio::piped()).spawn().unwrap();
            let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
            let line = said.next().unwrap().unwrap();
            assert_eq!(terminate(child), Some(code), "{command}");
            assert!(line.starts_with("waiting for another process") && line.ends_with("AssetDB.lock"), "{line}");
        }
    }

    #[test]
    fn sigterm_ends_a_watcher_whose_output_nobody_reads() {
        let project = TestProject::new();
        for index in 0..1000 {
            project.write(&format!("Assets/{index:0200}.txt"), index.to_string());
        }
        let mut watch = project.command(&["watch", "--no-import", "--no-sidecars"]);
        let mut child = watch.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();
        // The other lines are three times what a pipe holds.
        std::thread::sleep(Duration::from_secs(1));

        assert_eq!(terminate(child), Some(0));
        assert_eq!(project.snapshot().len(), 1000);
    }

    #[test]
    fn a_cached_query_reads_a_library_that_it_cannot_write() {
        let project = TestProject::with(["Assets/a.txt"]);
        project.cli(&["sync"]).assert().success();
        let chmod = |mode: &str| Command::new("chmod").args(["-R", mode]).arg(project.outside("")).status().unwrap();
        // Root may write anything, and another user may not be able to reach the build folder.
        let program = project.outside("assetdb");
        assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_assetdb")).arg(&program).status().unwrap().success());
        let run = |arguments: &[&str]| {
            let mut command = Command::new(&program);
            if program.metadata().unwrap().uid() == 0 {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.current_dir(project.root()).args(arguments).output().unwrap()
        };

        chmod("a+rX,a-w");
        let (cached, fresh) = (run(&["--cached", "search", "a"]), run(&["search", "a"]));
        chmod("u+w");

        assert_eq!(cached.stdout, b"Assets/a.txt\n", "{}", String::from_utf8_lossy(&cached.stderr));
        assert!(String::from_utf8_lossy(&fresh.stderr).contains("writable") && !fresh.status.success());
    }

    #[test]
    fn a_rewritten_file_keeps_its_mode_owner_and_extended_attributes() {
        use rustix::fs::{XattrFlags, getxattr, setxattr};

        let project = TestProject::with(["Assets/a.txt"]).synced();
        let sidecar = project.path("Assets/a.txt.gmeta");
        fs::set_permissions(&sidecar, fs::Permissions::from_mode(0o640)).unwrap();
        // Each takes effect only where this user and this file system can.
        let _ = std::os::unix::fs::chown(&sidecar, Some(NOBODY), Some(NOBODY));
        let _ = setxattr(&sidecar, "user.tag", b"red", XattrFlags::empty());
        let attributes = || {
            let (found, mut tag) = (sidecar.metadata().unwrap(), [0; 3]);
            let _ = getxattr(&sidecar, "user.tag", &mut tag[..]);
            (found.mode(), found.uid(), found.gid(), tag)
        };
        let before = attributes();

        project.cli(&["label", "add", "Assets/a.txt", "hero"]).assert().success();

        assert!(project.text("Assets/a.txt.gmeta").contains("hero"));
        assert_eq!(attributes(), before);
    }
}

#[test]
fn the_text_index_gives_back_the_room_of_what_was_deleted() {
    let project = TestProject::with(["Assets/kept.txt"]);
    for number in 0..1100 {
        project.write(&format!("Assets/many/item_{number}.txt"), number.to_string());
    }
    let index_size = || {
        project.db().refresh().unwrap();
        let catalog = rusqlite::Connection::open(project.path("Library/AssetDB.sqlite")).unwrap();
        catalog.query_row("SELECT sum(length(block)) FROM assets_fts_data", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    let full = index_size();
    project.rename("Assets/many", "Elsewhere");
    assert!(index_size() < full / 10);
    assert_eq!(project.db().search("kept", 10).unwrap().len(), 1);
}
