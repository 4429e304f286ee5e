//! A handler that tests can watch and hold, so that no race needs a sleep.

use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use assetdb::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use assetdb::{AssetDb, OpenOptions, PathHint, PayloadType, Reference, Scan, Setting, SettingKind};

use super::{PATIENCE, TestProject};

/// Cooks `.probe` files. Each line of one is a word to obey or text to copy:
/// `read PATH`, `guid PATH`, `hold`, `fail`, `flaky` (once), `panic`, or anything else.
#[derive(Clone, Default)]
pub struct Probe {
    pub version: u32,
    /// What each cook claims to need.
    pub memory: u64,
    shared: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
struct State {
    begun: Vec<String>,
    running: usize,
    most_at_once: usize,
    is_released: bool,
    has_flaked: bool,
}

impl Probe {
    pub fn with_version(version: u32) -> Self {
        Self { version, ..Self::default() }
    }

    pub fn open(&self, project: &TestProject) -> AssetDb {
        OpenOptions::new().handler(self.clone()).open(project.root()).unwrap()
    }

    /// The file name of each cook that has begun, in order.
    pub fn begun(&self) -> Vec<String> {
        self.shared.0.lock().unwrap().begun.clone()
    }

    pub fn most_at_once(&self) -> usize {
        self.shared.0.lock().unwrap().most_at_once
    }

    pub fn await_begun(&self, count: usize) {
        let waited = self
            .shared
            .1
            .wait_timeout_while(self.shared.0.lock().unwrap(), PATIENCE, |state| state.begun.len() < count);
        assert!(!waited.unwrap().1.timed_out(), "cook {count} never began");
    }

    /// Lets every `hold` go on, now and later.
    pub fn release(&self) {
        self.change(|state| state.is_released = true);
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.shared.0.lock().unwrap());
        self.shared.1.notify_all();
        result
    }

    fn hold(&self, context: &CookContext) -> Result<(), ImportError> {
        let (start, mut state) = (Instant::now(), self.shared.0.lock().unwrap());
        while !state.is_released && start.elapsed() < PATIENCE * 2 {
            context.check_cancelled()?;
            state = self.shared.1.wait_timeout(state, Duration::from_millis(5)).unwrap().0;
        }
        Ok(())
    }

    fn obey(&self, context: &mut CookContext) -> Result<Cooked, ImportError> {
        let (mut payload, own) = (context.settings().text("prefix").to_owned(), context.path());
        for line in String::from_utf8_lossy(context.source()).lines() {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("read", path) => {
                    let input = context.read(own, &[PathHint::Beside(path.to_owned())])?;
                    payload +=
                        &input.map_or("(absent)".into(), |input| String::from_utf8_lossy(&input.bytes).into_owned());
                }
                ("guid", path) => {
                    payload += &format!("{:?}", context.guid_of(own, &[PathHint::Beside(path.to_owned())])?)
                }
                ("hold", _) => self.hold(context)?,
                ("fail", _) => return Err(ImportError::failed("it was told to fail\nRemove that line.")),
                ("flaky", _) if !self.change(|state| std::mem::replace(&mut state.has_flaked, true)) => {
                    return Err(std::io::Error::other("the share went away").into());
                }
                ("panic", _) => panic!("it was told to panic"),
                _ => payload += line,
            }
        }
        Ok(Cooked::new(PayloadType::new("txt"), payload.into_bytes()))
    }
}

impl Handler for Probe {
    fn name(&self) -> &str {
        "ProbeHandler"
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["probe"]
    }

    fn settings(&self) -> Vec<Setting> {
        vec![Setting::new("prefix", SettingKind::Text, "", "Comes first in the payload.")]
    }

    fn scan(&self, source: &mut ScanContext) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        for path in String::from_utf8_lossy(source.bytes()?).lines().filter_map(|line| line.strip_prefix("read ")) {
            scan.refer(Reference::to_path(path, vec![PathHint::Beside(path.to_owned())]).input());
        }
        Ok(scan)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, _: &Scan) -> u64 {
        self.memory + source_size
    }

    fn cook(&self, context: &mut CookContext) -> Result<Cooked, ImportError> {
        self.change(|state| {
            state.begun.push(context.path().file_name().to_owned());
            state.running += 1;
            state.most_at_once = state.most_at_once.max(state.running);
        });
        let cooked = self.obey(context);
        self.change(|state| state.running -= 1);
        cooked
    }
}

/// What a probe made of `path`.
pub fn cooked_text(db: &AssetDb, path: &str) -> String {
    String::from_utf8(db.payload(path, None).unwrap().bytes).unwrap()
}
