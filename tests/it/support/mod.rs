//! The one way in which tests make a project: real files in a temporary folder.

mod probe;
mod state;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use assetdb::{AssetDb, Event, Guid, Problem, Report, SyncOptions, Watcher};
pub use probe::{Probe, cooked_text};
use tempfile::TempDir;

/// Only a test that is going to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A project in a temporary folder. Paths are from its root.
pub struct TestProject {
    // Closed before its folder is removed.
    db: OnceLock<AssetDb>,
    root: PathBuf,
    folder: TempDir,
}

impl TestProject {
    /// A folder with nothing in it, for the test to make into any kind of project.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().canonicalize().unwrap();
        // With the prefix that Windows adds, a path takes no `/` and no `..`, and many programs refuse it.
        let root = Path::new(real.to_str().unwrap().trim_start_matches(r"\\?\")).join("game");
        fs::create_dir(&root).unwrap();
        Self { db: OnceLock::new(), root, folder }
    }

    /// A native project with an empty `Assets`.
    pub fn new() -> Self {
        let project = Self::bare();
        fs::create_dir(project.path("Assets")).unwrap();
        project
    }

    /// A native project with these files, no two alike. A `.png` is a real picture.
    pub fn with<'a>(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let project = Self::new();
        for (path, seed) in paths.into_iter().zip(1..) {
            project.write(path, if path.ends_with(".png") { png(8, 8, seed) } else { path.as_bytes().to_vec() });
        }
        project
    }

    /// A copy of a real project. `ASSETDB_CORPUS` names the folder that holds them.
    pub fn corpus(name: &str) -> Self {
        let project = Self::bare();
        fs::remove_dir(project.root()).unwrap();
        let tool = corpus_folder().join("../tools/copy-corpus");
        let output = std::process::Command::new(tool).arg(name).arg(project.root()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        project
    }

    pub fn synced(self) -> Self {
        self.sync();
        self
    }

    /// Closes the catalog, which Windows requires before it is removed.
    pub fn closed(mut self) -> Self {
        self.db.take();
        self
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// A path beside the project, which is removed with it.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    /// Makes the folders above it too.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    /// Removes a file or a whole folder.
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    /// Renames one file or folder, and leaves any sidecar where it is.
    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        let mut from_path = self.path(from);
        // Wine does nothing for a rename of case alone.
        if cfg!(windows) && from.eq_ignore_ascii_case(to) {
            from_path = self.outside("renaming");
            fs::rename(self.path(from), &from_path).unwrap();
        }
        fs::rename(from_path, self.path(to)).unwrap();
        self
    }

    pub fn copy_dir(&self, from: &str, to: &str) -> &Self {
        for (path, bytes) in files_below(&self.path(from)) {
            self.write(&format!("{to}/{path}"), bytes);
        }
        self
    }

    /// Every file outside the library and `.git`, with its bytes.
    pub fn snapshot(&self) -> BTreeMap<String, Vec<u8>> {
        files_below(&self.root)
    }

    /// The same files in a new folder, with no library and no history.
    pub fn fresh_clone(&self) -> Self {
        let clone = if self.exists("Assets") { Self::new() } else { Self::bare() };
        for (path, bytes) in self.snapshot() {
            clone.write(&path, bytes);
        }
        clone
    }

    /// The project, opened once with the default options.
    pub fn db(&self) -> &AssetDb {
        self.db.get_or_init(|| AssetDb::open(&self.root).unwrap())
    }

    pub fn sync(&self) -> Report {
        self.db().sync().unwrap()
    }

    pub fn guid(&self, path: &str) -> Guid {
        self.db().asset(path).unwrap().guid
    }

    /// Runs git, which must succeed, with none of this machine's configuration.
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = std::process::Command::new("git");
        git.current_dir(&self.root).env("GIT_CONFIG_GLOBAL", self.outside("no-config")).env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0"]);
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Commits everything, first making a repository on `main` if there is none.
    pub fn commit(&self) -> &Self {
        if !self.exists(".git") {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "work"]);
        self
    }

    /// The binary, in the project's folder, untouched by the settings of whoever runs the tests.
    pub fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_assetdb"));
        for name in ["ASSETDB_CACHE", "ASSETDB_CACHE_READ_ONLY", "ASSETDB_ALLOW_COMMANDS"] {
            command.env_remove(name);
        }
        command.current_dir(&self.root).env("ASSETDB_CONFIG_DIR", self.outside("config")).args(arguments);
        command
    }

    pub fn cli(&self, arguments: &[&str]) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        command.timeout(PATIENCE * 5);
        command
    }

    /// What the binary prints with `--json`, whether it exits with 0 or 1.
    pub fn json(&self, arguments: &[&str]) -> serde_json::Value {
        let output = self.cli(&[&["--json"], arguments].concat()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{arguments:?} ended with {}: {said}", output.status);
        serde_json::from_slice(&output.stdout).unwrap_or_else(|error| panic!("{arguments:?}: {error}: {said}"))
    }
}

/// Makes a symbolic link. A relative `target` is from the link's folder.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) {
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, link).unwrap();
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        let is_folder = link.as_ref().parent().unwrap().join(&target).is_dir();
        if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }.unwrap();
    }
}

/// The folder of real projects, with the expected answers for each in `expected`.
pub fn corpus_folder() -> PathBuf {
    std::env::var_os("ASSETDB_CORPUS").expect("ASSETDB_CORPUS names the folder of real projects").into()
}

fn files_below(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name =
                entry.path().strip_prefix(root).unwrap().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            match entry.file_type().unwrap() {
                _ if ["Library", ".git", ".godot"].contains(&name.as_str()) => {}
                kind if kind.is_dir() => folders.push(entry.path()),
                kind if kind.is_file() => drop(files.insert(name, fs::read(entry.path()).unwrap())),
                _ => {}
            }
        }
    }
    files
}

/// An opaque picture that differs for each seed.
pub fn png(width: u32, height: u32, seed: u32) -> Vec<u8> {
    let [a, b, c, d] = seed.wrapping_mul(0x9e37_79b1).to_le_bytes();
    let pixel =
        |x: u32, y: u32| image::Rgb([a ^ (x * 3) as u8, b ^ (y * 5) as u8, if (x + y) % 16 < 8 { c } else { d }]);
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(width, height, pixel).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The code of each problem, such as `bad-sidecar`, in order.
pub fn codes(problems: &[Problem]) -> Vec<&'static str> {
    problems.iter().map(|problem| problem.code.as_str()).collect()
}

/// A file that was written just before a sync is read again by the next, however fast the machine.
/// Returns the report of the first sync that reads none.
pub fn sync_until_nothing_is_read(db: &AssetDb, options: &SyncOptions) -> Report {
    let start = Instant::now();
    loop {
        let report = db.sync_with(options).unwrap();
        if report.hashed == 0 {
            return report;
        }
        assert!(start.elapsed() < PATIENCE, "{} files are read by every sync", report.hashed);
    }
}

/// Skips events until one is `wanted`.
pub fn await_event(watcher: &Watcher, mut wanted: impl FnMut(&Event) -> bool) -> Event {
    let mut skipped = Vec::new();
    loop {
        match watcher.events().recv_timeout(PATIENCE) {
            Ok(event) if wanted(&event) => return event,
            Ok(event) => skipped.push((event.kind, event.path)),
            Err(_) => {
                let notices = Vec::from_iter(watcher.notices().try_iter());
                panic!(
                    "the event never came; there were {:?} and {notices:?}",
                    &skipped[skipped.len().saturating_sub(20)..]
                );
            }
        }
    }
}
