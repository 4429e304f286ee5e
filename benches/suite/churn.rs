//! A service that stays up while files are made, edited, moved and deleted without end.
//!
//! The project keeps its size, so whatever grows is history. The catalog keeps a fixed amount of that,
//! which this rate reaches in about twelve minutes. So growth is judged from the sixth tenth of the run,
//! which by default starts at minute 15.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::Bench;
use crate::service::Service;
use crate::table::grouped;
use crate::timing::output;
use crate::tree::{Sidecars, png};

/// Each second, this many files are made, as many edited, as many moved and as many deleted.
const BATCH: u32 = 30;
const TICK: Duration = Duration::from_secs(1);
/// The seconds for which a file lives. It is edited after a third of them, and moved after two.
const LIFETIME: usize = 9;
const FOLDERS: u32 = 10;
const LARGEST_PROJECT: usize = 10_000;
/// How long the service then has to catalogue the last changes.
const CATCHING_UP: Duration = Duration::from_secs(30);
/// The run is reported in this many periods.
const PERIODS: usize = 10;
/// The most that a figure may grow, and count as level.
const TOLERANCE: f64 = 1.05;

/// In bytes.
struct Sample {
    memory: u64,
    catalog: u64,
}

pub fn run(bench: &mut Bench) {
    if resident_memory(std::process::id()).is_none() {
        return bench.table.skip("Churn", "Linux's /proc");
    }
    let minutes =
        env::var("ASSETDB_BENCH_MINUTES").map(|text| text.parse().expect("ASSETDB_BENCH_MINUTES is a number"));
    let minutes: f64 = minutes.unwrap_or(30.0);
    let ticks_in_period = ((minutes * 60.0) as usize).div_ceil(PERIODS).max(1);

    let tree = bench.tree(bench.size.min(LARGEST_PROJECT), Sidecars::With);
    output(&mut bench.assetdb(&tree.root, &["sync"]));
    let service = Service::start(bench.assetdb(&tree.root, &["--json", "serve", "--port", "0"]));
    let mut churn = Churn::new(tree.root.join("Assets/Churn"));

    let start = Instant::now();
    let mut periods = Vec::new();
    let mut due = start;
    for _ in 0..PERIODS {
        let mut samples = Vec::new();
        for _ in 0..ticks_in_period {
            churn.tick();
            due += TICK;
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let memory = resident_memory(service.process_id()).expect("the service is running");
            let catalog = tree.root.join("Library/AssetDB.sqlite").metadata().expect("there is a catalog").len();
            samples.push(Sample { memory, catalog });
        }
        let period = Sample { memory: median(&samples, |it| it.memory), catalog: median(&samples, |it| it.catalog) };
        let work = format!("Churn: up to minute {:.1}", start.elapsed().as_secs_f64() / 60.0);
        bench
            .table
            .record(&work, &format!("memory {}, catalog {}", megabytes(period.memory), megabytes(period.catalog)));
        periods.push(period);
    }

    // Figures that are level because the service has stopped working would prove nothing.
    let catalogued =
        || output(&mut bench.assetdb(&tree.root, &["--cached", "search", "in:Assets/Churn"])).lines().count();
    let expected: usize = churn.batches.iter().map(Vec::len).sum();
    let deadline = Instant::now() + CATCHING_UP;
    while catalogued() != expected && Instant::now() < deadline {
        thread::sleep(TICK);
    }
    let found = catalogued();
    let work = format!("Churn: {} changes beside {} assets", grouped(churn.changes), grouped(tree.assets));
    bench.table.judge(&work, &format!("{found} of {expected} files catalogued"), "all", found == expected);

    let (earlier, last) = (&periods[PERIODS * 6 / 10 - 1], &periods[PERIODS - 1]);
    for (name, earlier, last) in [("memory", earlier.memory, last.memory), ("catalog", earlier.catalog, last.catalog)] {
        let growth = last as f64 / earlier as f64;
        let work = format!("Churn: {name}, last tenth against sixth");
        bench.table.judge(&work, &format!("{growth:.2}×"), &format!("at most {TOLERANCE}"), growth <= TOLERANCE);
    }
}

struct Churn {
    folder: PathBuf,
    /// The living files, newest first.
    batches: VecDeque<Vec<PathBuf>>,
    /// Gives each name and content, so that none comes twice.
    serial: u32,
    changes: usize,
}

impl Churn {
    fn new(folder: PathBuf) -> Self {
        for number in 0..FOLDERS {
            fs::create_dir_all(folder.join(number.to_string())).expect("the scratch folder is writable");
        }
        Self { folder, batches: VecDeque::new(), serial: 10_000_000, changes: 0 }
    }

    fn tick(&mut self) {
        let mut batches = std::mem::take(&mut self.batches);
        batches.push_front(Vec::new());
        for number in 0..BATCH {
            let path = self.new_path(if number % 3 == 0 { "png" } else { "json" });
            self.write(&path);
            batches[0].push(path);
        }
        for path in batches.get(LIFETIME / 3).into_iter().flatten() {
            self.write(path);
        }
        for path in batches.get_mut(LIFETIME * 2 / 3).into_iter().flatten() {
            let new = self.new_path(&path.extension().unwrap_or_default().to_string_lossy());
            fs::rename(&*path, &new).expect("the file is there");
            // Half are moved as careless people do, and the service brings their sidecars after them.
            if self.serial.is_multiple_of(2) {
                let _ = fs::rename(sidecar_of(path), sidecar_of(&new));
            }
            *path = new;
            self.changes += 1;
        }
        for path in batches.split_off(batches.len().min(LIFETIME)).iter().flatten() {
            fs::remove_file(path).expect("the file is there");
            // A service that lags has not written it yet.
            let _ = fs::remove_file(sidecar_of(path));
            self.changes += 1;
        }
        self.batches = batches;
    }

    fn new_path(&mut self, extension: &str) -> PathBuf {
        self.serial += 1;
        self.folder.join(format!("{}/item_{}.{extension}", self.serial % FOLDERS, self.serial))
    }

    fn write(&mut self, path: &Path) {
        self.serial += 1;
        let is_image = path.extension().is_some_and(|extension| extension == "png");
        let bytes = if is_image { png(self.serial) } else { format!("{{\"id\": {}}}", self.serial).into_bytes() };
        fs::write(path, bytes).expect("the disk has room");
        self.changes += 1;
    }
}

fn sidecar_of(path: &Path) -> PathBuf {
    path.with_added_extension("gmeta")
}

fn resident_memory(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"))?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

fn median(samples: &[Sample], figure: fn(&Sample) -> u64) -> u64 {
    let mut figures: Vec<_> = samples.iter().map(figure).collect();
    figures.sort_unstable();
    figures[figures.len() / 2]
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
