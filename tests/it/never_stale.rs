//! A query beside a watcher does not walk the tree, and still has every write that came before it.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use assetdb::{AssetDb, EventKind, Hash, OpenOptions, SyncOptions, WatchOptions, Watcher};
use fastrand::Rng;

use crate::support::{PATIENCE, Probe, TestProject, await_event};

/// No test touches these, so a pass that visits them all has walked.
const BYSTANDERS: u64 = 100;

fn with_bystanders(project: TestProject) -> TestProject {
    for number in 0..BYSTANDERS {
        project.write(&format!("Assets/still/{number}.txt"), number.to_string());
    }
    project
}

fn watch(db: &AssetDb, options: WatchOptions) -> Watcher {
    let live = db.watch_with(options).unwrap();
    await_event(&live, |event| event.kind == EventKind::Ready);
    live
}

/// On a loaded machine, a watcher may be too slow to answer the first query.
fn await_query_without_walk(db: &AssetDb) {
    let start = Instant::now();
    while db.refresh().unwrap().files_visited > 0 {
        assert!(start.elapsed() < PATIENCE, "every query walks");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn time_of_query(db: &AssetDb) -> Duration {
    let start = Instant::now();
    db.refresh().unwrap();
    start.elapsed()
}

/// Changes a file and queries at once, `rounds` times. Returns how many of the queries walked.
fn write_and_query(project: &TestProject, rounds: usize, seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    let db = project.db();
    let mut walks = 0;
    for round in 0..rounds {
        let top = format!("Assets/work/{}", random.u8(..4));
        let folder = format!("{top}/{}", random.u8(..2));
        let mut path = format!("{folder}/{}.txt", random.u8(..2));
        // Every content has one length, so that only the timestamps differ.
        let content = format!("{seed:4} {round:6}");
        project.write(&path, &content);
        let mut gone = None;
        match random.u8(..12) {
            0 => _ = project.write("Assets/work/saving.tmp", &content).rename("Assets/work/saving.tmp", &path),
            1 => {
                project.remove(&path);
                gone = Some(path.clone());
            }
            2 => {
                let elsewhere = format!("Assets/work/{}", random.u8(..4));
                if elsewhere != top {
                    // It leaves in one step, since the watcher may be writing sidecars in it.
                    let _ = fs::rename(project.path(&elsewhere), project.outside(&format!("old-{seed}-{round}")));
                    project.rename(&top, &elsewhere);
                    gone = Some(path.clone());
                    path = path.replacen(&top, &elsewhere, 1);
                }
            }
            _ => {}
        }

        walks += usize::from(db.refresh().unwrap().files_visited >= BYSTANDERS);

        if let Some(gone) = &gone {
            assert_eq!(db.guid_of(gone).unwrap(), None, "round {round}: {gone}");
        }
        if gone.as_ref() != Some(&path) {
            assert_eq!(db.asset(path.as_str()).unwrap().hash, Hash::of(content.as_bytes()), "round {round}: {path}");
        }
    }
    walks
}

/// `assetdb watch`, in a process of its own.
struct Watch(Child);

impl Watch {
    fn start(project: &TestProject, arguments: &[&str]) -> Self {
        let mut command = project.command(&[&["watch"], arguments].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.starts_with("ready")));
        std::thread::spawn(|| lines.count());
        Self(child)
    }

    fn signal(&self, name: &str) {
        assert!(Command::new("kill").args([name, &self.0.id().to_string()]).status().unwrap().success());
    }

    /// Between two passes.
    fn suspend(&self, project: &TestProject) {
        let is_stopped = |task: std::io::Result<fs::DirEntry>| {
            fs::read_to_string(task.unwrap().path().join("status")).unwrap_or_default().contains("(stopped)")
        };
        loop {
            self.signal("-STOP");
            while !fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().all(is_stopped) {}
            if File::open(project.path("Library/AssetDB.lock")).unwrap().try_lock().is_ok() {
                return;
            }
            self.signal("-CONT");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn beside_a_busy_watcher_every_answer_has_the_write() {
    let project = with_bystanders(TestProject::new());
    let watch = Watch::start(&project, &[]);
    let is_done = AtomicBool::new(false);
    let mut download = File::create(project.path("Assets/download.bin")).unwrap();

    let walks = std::thread::scope(|scope| {
        scope.spawn(|| {
            let start = Instant::now();
            while !is_done.load(Relaxed) && start.elapsed() < PATIENCE {
                download.write_all(b"x").unwrap();
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        // The pauses let the watcher's own passes in between the queries.
        let bursts = (0..10).map(|seed| {
            std::thread::sleep(Duration::from_millis(if seed % 5 == 4 { 350 } else { 25 }));
            write_and_query(&project, 100, seed)
        });
        let walks: usize = bursts.sum();
        is_done.store(true, Relaxed);
        walks
    });

    assert!(walks < 900, "{walks} of 1000 queries walked");
    drop(watch);
    project.sync();
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_watcher_that_is_suspended_overflowed_or_killed_is_not_relied_on() {
    let project = with_bystanders(TestProject::with(["Assets/a.txt", "Assets/b.txt"]));
    let watch = Watch::start(&project, &["--no-import"]);
    await_query_without_walk(project.db());

    watch.suspend(&project);
    assert_eq!(write_and_query(&project, 10, 1), 10);
    // Load can only add to a query's time, so one that is quick enough shows what the watcher costs.
    let start = Instant::now();
    while time_of_query(project.db()) > Duration::from_millis(200) {
        assert!(start.elapsed() < PATIENCE, "every query waits too long for the watcher");
    }

    let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    // The kernel merges equal events that follow one another, so two files take turns.
    let mut files =
        ["Assets/a.txt", "Assets/b.txt"].map(|path| File::options().append(true).open(project.path(path)).unwrap());
    (0..room + 100).for_each(|index| files[index % 2].write_all(b".").unwrap());
    project.write("Assets/lost/event.txt", "never reported");
    watch.signal("-CONT");
    project.fresh().asset("Assets/lost/event.txt").unwrap();
    write_and_query(&project, 200, 2);
    await_query_without_walk(project.db());

    drop(watch);
    assert_eq!(write_and_query(&project, 200, 3), 200);
}

#[test]
fn a_watcher_that_is_suspended_in_the_middle_of_a_write_holds_up_no_query() {
    let project = TestProject::with(["Assets/a.txt"]);
    let watch = Watch::start(&project, &["--no-import"]);
    await_query_without_walk(project.db());
    watch.suspend(&project);
    let finds = |path: &str| {
        project.write(path, "new");
        project.cli(&["info", path]).timeout(PATIENCE).assert().success();
    };

    // The test holds what the watcher would: the lock of a pass, then that of a commit.
    let lock = File::open(project.path("Library/AssetDB.lock")).unwrap();
    lock.lock().unwrap();
    finds("Assets/b.txt");
    lock.unlock().unwrap();

    let catalog = rusqlite::Connection::open(project.path("Library/AssetDB.sqlite")).unwrap();
    catalog.execute_batch("BEGIN IMMEDIATE").unwrap();
    finds("Assets/c.txt");
}

#[test]
fn a_polling_watcher_is_not_relied_on() {
    let project = with_bystanders(TestProject::new());
    let _live = watch(project.db(), WatchOptions::new().poll(Duration::from_millis(50)));
    assert_eq!(write_and_query(&project, 200, 1), 200);
}

#[test]
fn a_file_that_the_watcher_holds_back_is_read_by_the_query() {
    let project = with_bystanders(TestProject::with(["Assets/a.txt"]));
    let live = watch(project.db(), WatchOptions::new());
    let mut download = File::create(project.path("Assets/download.bin")).unwrap();
    // It is busy once the watcher has announced a later save and not the download.
    project.write("Assets/a.txt", "saved");
    let (start, mut length) = (Instant::now(), 0);
    while !live.events().try_iter().any(|event| event.kind == EventKind::Modified) {
        assert!(start.elapsed() < PATIENCE, "the download holds up the save");
        length += download.write(b"x").unwrap() as u64;
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(project.fresh().asset("Assets/download.bin").unwrap().size, length);
}

#[test]
fn a_sync_saves_the_guids_that_a_watcher_without_sidecars_left() {
    let project = with_bystanders(TestProject::new()).synced();
    let live = watch(project.db(), WatchOptions::new().sidecars(false));
    project.write("Assets/new/a.txt", "new");
    let added = await_event(&live, |event| event.kind == EventKind::Added);
    await_query_without_walk(project.db());
    assert!(!project.exists("Assets/new/a.txt.gmeta"));

    project.sync();

    assert!(project.text("Assets/new/a.txt.gmeta").contains(&added.guid.unwrap().to_string()));
    let start = Instant::now();
    while project.sync().files_visited > 0 {
        assert!(start.elapsed() < PATIENCE, "every sync walks");
    }
    assert!(project.db().sync_with(&SyncOptions::new().rehash(true)).unwrap().hashed > BYSTANDERS);
}

#[test]
fn a_watcher_with_other_handlers_or_older_sources_is_not_relied_on() {
    let project = with_bystanders(TestProject::with(["More/a.txt"]));
    let live = watch(&Probe::default().open(&project), WatchOptions::new());
    assert_eq!(write_and_query(&project, 10, 1), 10);
    drop(live);

    let _live = watch(project.db(), WatchOptions::new());
    await_query_without_walk(project.db());
    project.write("Assets.toml", "source_directories = ['Assets', 'More']");
    for round in 0..100 {
        project.write("More/a.txt", "x".repeat(round));
        assert_eq!(project.fresh().asset("More/a.txt").unwrap().size, round as u64);
    }
    await_query_without_walk(project.db());
}

#[test]
fn a_library_that_is_swapped_for_an_older_one_is_brought_up_to_date() {
    let project = with_bystanders(TestProject::with(["Assets/a.txt"]));
    project.cli(&["sync"]).assert().success();
    project.rename("Library", "Older").write("Assets/a.txt", "newer");
    let watch = Watch::start(&project, &["--no-import"]);

    // Else it could make a new one between the two renames.
    watch.suspend(&project);
    project.rename("Library", "Newer").rename("Older", "Library");
    watch.signal("-CONT");

    assert_eq!(project.fresh().asset("Assets/a.txt").unwrap().size, 5);
    await_query_without_walk(project.db());
}

#[test]
fn a_folder_named_like_the_library_is_watched_when_the_library_is_elsewhere() {
    let project = TestProject::with(["Assets/a.txt", "Library/book.rs"]);
    project.write("Assets.toml", "code_directories = ['.']");
    let db = OpenOptions::new().library(project.outside("library")).open(project.root()).unwrap();
    let _live = watch(&db, WatchOptions::new());
    await_query_without_walk(&db);

    project.write("Library/book.rs", "read");

    db.refresh().unwrap();
    assert_eq!(db.asset("Library/book.rs").unwrap().size, 4);
}

#[test]
fn a_folder_that_turns_into_another_engines_project_is_left_at_once() {
    let project = TestProject::with(["Assets/demo/a.txt", "Assets/demo/ProjectSettings/b.txt"]);
    let _live = watch(project.db(), WatchOptions::new());
    await_query_without_walk(project.db());
    let version = "Assets/demo/ProjectSettings/ProjectVersion.txt";

    project.write(version, "m_EditorVersion: 2022.3.0f1");
    assert_eq!(project.fresh().guid_of("Assets/demo/a.txt").unwrap(), None);
    project.remove(version);
    project.fresh().asset("Assets/demo/a.txt").unwrap();
    await_query_without_walk(project.db());

    // With no query to do it, the watcher does.
    project.write(version, "m_EditorVersion: 2022.3.0f1");
    let start = Instant::now();
    while project.db().guid_of("Assets/demo/a.txt").unwrap().is_some() {
        assert!(start.elapsed() < PATIENCE, "the watcher stays in the other project");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_second_watcher_takes_over_from_the_first() {
    let project = with_bystanders(TestProject::new());
    let (first, _second) = (watch(project.db(), WatchOptions::new()), watch(project.db(), WatchOptions::new()));
    write_and_query(&project, 50, 1);
    drop(first);
    write_and_query(&project, 50, 2);
    await_query_without_walk(project.db());
}

#[test]
fn asking_writes_nothing_outside_the_library_of_any_engine() {
    for project in [TestProject::new(), TestProject::unity(), TestProject::godot()] {
        let project = with_bystanders(project).synced();
        project.commit();
        let (before, live) = (project.snapshot(), watch(project.db(), WatchOptions::new()));
        await_query_without_walk(project.db());
        assert_eq!((project.git(&["status", "--porcelain"]).as_str(), project.snapshot()), ("", before));

        write_and_query(&project, 100, 1);

        drop(live);
        assert!(!project.db().library().join("AssetDB.watcher").exists());
    }
}
