//! Runs one command many times, each with a fault at another system call, and judges what is left.
//!
//! `saboteur.c` makes the faults. The product is not changed for it in any way.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use assetdb::runtime::Pack;

use crate::support::TestProject;

const KILLED: i32 = 128 + 9;
/// Set this to try every point rather than a seeded choice.
const EVERY_POINT: &str = "ASSETDB_TEST_EVERY_FAULT";

/// See `saboteur.c`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Kill,
    Full,
    Rename,
    Renames,
    Flush,
}

/// File contents by path from the project root.
type Files = BTreeMap<String, Vec<u8>>;

/// A command, and what it makes of a project when nothing goes wrong.
pub struct Job {
    arguments: &'static [&'static str],
    before: Files,
    after: Files,
    /// What the project is once synced, if the command never began and if it ended.
    outcomes: [Outcome; 2],
}

/// All that a user can tell of a project.
#[derive(PartialEq)]
struct Outcome {
    files: Files,
    catalog: String,
}

impl Job {
    pub fn new(project: TestProject, arguments: &'static [&'static str]) -> Self {
        let before = files_of(&project);
        let (undone, done) = (restored(&before), restored(&before));
        done.cli(arguments).assert().success();
        let outcomes = [&undone, &done].map(|project| {
            let outcome = synced(project).unwrap();
            project.assert_equals_fresh_rebuild();
            outcome
        });
        Self { arguments, before, after: files_of(&done), outcomes }
    }

    /// Injects `fault` at `count` points, or at all if there are fewer, and says how many it hit.
    pub fn survives(&self, fault: Fault, count: usize) -> usize {
        let (_, total, _) = run(self.arguments, &restored(&self.before), fault, 0);
        let mut points: Vec<usize> = (1..=total).collect();
        fastrand::Rng::with_seed(7).shuffle(&mut points);
        let count = if std::env::var_os(EVERY_POINT).is_some() { total } else { count };
        points.into_iter().filter(|&point| self.survives_at(fault, point)).take(count).count()
    }

    /// Whether the point was reached: threads make the number of calls vary a little.
    fn survives_at(&self, fault: Fault, point: usize) -> bool {
        let project = restored(&self.before);
        let (code, reached, said) = run(self.arguments, &project, fault, point);
        if let Err(harm) =
            self.check_it_tells_the_truth(&project, fault, code, &said).and_then(|()| self.judge(&project, fault, code))
        {
            panic!(
                "{:?} with {fault:?} at point {point}: {harm}\nIt exited with {code} and said: {said}",
                self.arguments
            );
        }
        reached >= point
    }

    /// A failure names a full disk. An edit that fails has changed nothing, unless it says otherwise.
    fn check_it_tells_the_truth(
        &self,
        project: &TestProject,
        fault: Fault,
        code: i32,
        said: &str,
    ) -> Result<(), String> {
        if fault == Fault::Kill || code == 0 {
            return Ok(());
        }
        if fault == Fault::Full && !said.contains("disk is full") {
            return Err("it does not say that the disk is full".to_owned());
        }
        let sources =
            |files: &Files| Files::from_iter(files.clone().into_iter().filter(|(path, _)| path.starts_with("Assets/")));
        let is_edit = !["sync", "pack"].contains(&self.arguments[0]);
        if is_edit && !said.contains("cannot be undone") && sources(&files_of(project)) != sources(&self.before) {
            return Err("it failed, but the files have changed".to_owned());
        }
        Ok(())
    }

    fn judge(&self, project: &TestProject, fault: Fault, code: i32) -> Result<(), String> {
        if !matches!((code, fault), (0..=2, _) | (KILLED, Fault::Kill)) {
            return Err("it crashed".to_owned());
        }
        self.check_nothing_is_torn(project)?;
        let left = files_of(project);
        for path in left.keys().filter(|path| is_temporary(path)) {
            let file = fs::File::options().write(true).open(project.path(path)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(61)).unwrap();
        }

        let mut outcome = synced(project)?;
        let [undone, done] = &self.outcomes;
        if code != 0 && (outcome == *undone || self.arguments[0] == "pack") && outcome != *done {
            project.cli(self.arguments).ok().map_err(|error| format!("it cannot be run again: {error}"))?;
            outcome = synced(project)?;
        }
        let paths = outcome.files.keys().chain(done.files.keys());
        let wrong: Vec<_> = paths.filter(|path| outcome.files.get(*path) != done.files.get(*path)).collect();
        if !wrong.is_empty() {
            return Err(format!("after the next sync, these are not as if nothing had gone wrong: {wrong:?}"));
        }
        if outcome.catalog != done.catalog {
            return Err(format!("the catalog is\n{}\nbut a rebuilt one is\n{}", outcome.catalog, done.catalog));
        }
        Ok(())
    }

    /// Each file must be as it was or as it will be, and a pack must open.
    fn check_nothing_is_torn(&self, project: &TestProject) -> Result<(), String> {
        for (path, bytes) in files_of(project).iter().filter(|(path, _)| is_kept(path) && !is_temporary(path)) {
            // The registry leaves out an asset whose sidecar could not be written.
            let is_whole_registry = path == "AssetRegistry.ron" && bytes.ends_with(b"    ],\n)\n");
            if !is_whole_registry && !self.before.values().chain(self.after.values()).any(|whole| whole == bytes) {
                return Err(format!("{path} is torn: {:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(200)])));
            }
        }
        if self.before.contains_key("Pack/index.bin") {
            Pack::open(project.path("Pack")).and_then(|pack| pack.verify()).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

/// The exit code, the number of points that were reached, and what the command said.
pub fn run(arguments: &[&str], project: &TestProject, fault: Fault, point: usize) -> (i32, usize, String) {
    let mut saboteur = Command::new(&*SABOTEUR);
    saboteur.args([format!("{fault:?}").to_lowercase(), point.to_string()]).arg(env!("CARGO_BIN_EXE_assetdb"));
    let output = saboteur.args(arguments).current_dir(project.root()).env_remove("ASSETDB_CACHE").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    let (said, reached) = said.rsplit_once("\npoints ").unwrap_or_else(|| panic!("the saboteur failed: {said}"));
    (output.status.code().unwrap(), reached.trim().parse().unwrap(), said.to_owned())
}

static SABOTEUR: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("saboteur");
    // Under nextest, several processes build it at once.
    let own = program.with_extension(std::process::id().to_string());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/faults/saboteur.c");
    assert!(Command::new("cc").args([source, "-pthread", "-o"]).arg(&own).status().unwrap().success());
    fs::rename(own, &program).unwrap();
    program
});

fn is_temporary(path: &str) -> bool {
    path.ends_with("tmp") || path.ends_with(".next") || path.starts_with("Library/Temp/")
}

/// Sources, sidecars, artifacts and packs, but not the library's bookkeeping.
fn is_kept(path: &str) -> bool {
    !path.starts_with("Library/") || path.starts_with("Library/Imports/") || path == "Library/.gitignore"
}

fn synced(project: &TestProject) -> Result<Outcome, String> {
    let sync = project.cli(&["sync"]).ok().map_err(|error| format!("the next sync fails: {error}"))?;
    let said = String::from_utf8_lossy(&sync.stderr);
    if said.contains("warning") || said.contains("damaged") {
        return Err(format!("the next sync says: {said}"));
    }
    let db = project.db();
    let catalog = format!("{:#?}", (db.assets().unwrap(), db.edges().unwrap(), db.problems().unwrap()));
    let mut files = files_of(project);
    files.retain(|path, _| is_kept(path) || is_temporary(path));
    Ok(Outcome { files, catalog })
}

fn files_of(project: &TestProject) -> Files {
    let (mut files, mut pending) = (Files::new(), vec![project.root().to_owned()]);
    while let Some(path) = pending.pop() {
        match path.read_dir() {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                let name = path.strip_prefix(project.root()).unwrap().to_str().unwrap();
                files.insert(name.to_owned(), fs::read(&path).unwrap());
            }
        }
    }
    files
}

fn restored(files: &Files) -> TestProject {
    let project = TestProject::new();
    for (path, bytes) in files {
        project.write(path, bytes);
    }
    project
}
