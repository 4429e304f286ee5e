//! What the tests of the handlers share: cooking a few files, and asking other people's tools.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use assetdb::{Asset, AssetType, ProblemCode, Report, SyncOptions};

use crate::support::TestProject;

impl TestProject {
    /// Writes a source, and a sidecar with `settings` as the inside of a YAML map.
    pub fn write_with(&self, path: &str, bytes: impl AsRef<[u8]>, settings: &str) -> &Self {
        let guid = &blake3::hash(path.as_bytes()).to_hex()[..32];
        self.write(path, bytes);
        self.write(&format!("{path}.gmeta"), format!("guid: \"{guid}\"\nsettings: {{{settings}}}\n"));
        self
    }

    /// The default variant's payload, as of the last sync.
    pub fn cooked(&self, path: &str) -> Vec<u8> {
        self.db().payload(path, None).unwrap_or_else(|error| panic!("{error}")).bytes
    }

    /// Cooks one file with these settings.
    pub fn cook(&self, path: &str, bytes: impl AsRef<[u8]>, settings: &str) -> Vec<u8> {
        let report = self.write_with(path, bytes, settings).sync();
        assert!(report.problems.iter().all(|problem| problem.path != path), "{settings}: {:?}", report.problems);
        self.cooked(path)
    }

    pub fn property(&self, path: &str, name: &str) -> f64 {
        self.db().info(path).unwrap().properties[name]
    }

    pub fn assets_of(&self, kind: AssetType) -> Vec<Asset> {
        self.db().assets().unwrap().into_iter().filter(|asset| asset.asset_type == kind).collect()
    }

    /// Cooks the project with eight workers and a copy of it with one, and compares the payloads.
    pub fn assert_same_bytes_for_any_workers(&self) {
        let copy = self.fresh_clone();
        for (project, jobs) in [(self, 8), (&copy, 1)] {
            assert_eq!(project.db().sync_with(&SyncOptions::new().jobs(jobs)).unwrap().problems, []);
        }
        let assets = self.db().assets().unwrap();
        assert!(!assets.is_empty());
        for Asset { path, .. } in assets {
            assert!(copy.cooked(path.as_str()) == self.cooked(path.as_str()), "{path} differs");
        }
    }
}

/// The file has one problem, of this kind, whose message holds `cause` and goes on to a remedy.
#[track_caller]
pub fn assert_problem(report: &Report, path: &str, code: ProblemCode, cause: &str) {
    let found: Vec<_> = report.problems.iter().filter(|problem| problem.path == path && problem.code == code).collect();
    let [problem] = found[..] else { panic!("{path} should have one {code}: {:#?}", report.problems) };
    assert!(problem.message.contains(cause) && problem.message.contains('\n'), "{path}: {}", problem.message);
}

/// Cuts `bytes` short at many lengths and damages them at many places. No handler may panic on the results.
pub fn damage(project: &TestProject, name: &str, bytes: &[u8]) {
    let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
    for round in 0..12 {
        project.write(&format!("Assets/cut{round}-{name}"), &bytes[..random.usize(..bytes.len())]);
        let mut damaged = bytes.to_vec();
        for _ in 0..=round / 4 {
            damaged[random.usize(..bytes.len().min(160))] = [0, 0xFF, 0x80, random.u8(..)][round % 4];
        }
        project.write(&format!("Assets/damaged{round}-{name}"), damaged);
    }
}

#[track_caller]
pub fn assert_no_panics(report: &Report) {
    let panics: Vec<_> = report.problems.iter().filter(|problem| problem.message.contains("panicked")).collect();
    assert!(report.failed > 0 && panics.is_empty(), "{panics:#?}");
}

/// Runs a program that must succeed, and returns what it printed.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

/// Runs a script under `tests/it` with the Python that `.ci/setup/media.sh` prepares.
#[track_caller]
pub fn judge(script: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) {
    let python = std::env::var_os("ASSETDB_MEDIA_PYTHON").unwrap_or_else(|| "python3".into());
    run(Command::new(python).arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it").join(script)).args(arguments));
}
