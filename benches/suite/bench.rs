//! What the sections share: the binary, a scratch folder, the big project, and the table.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io, thread};

use rayon::prelude::*;
use tempfile::TempDir;

use crate::table::{Table, grouped};
use crate::timing::run;
use crate::tree::{Sidecars, Tree};

/// A stamp younger than this is not trusted, and its file is read again.
const RACY_WINDOW: Duration = Duration::from_millis(2100);

pub struct Bench {
    /// The number of assets in the main project.
    pub size: usize,
    pub table: Table,
    binary: PathBuf,
    scratch: TempDir,
    cooked: HashMap<usize, Tree>,
}

impl Bench {
    pub fn new() -> Self {
        let size = env::var("ASSETDB_BENCH_ASSETS").map(|size| size.parse().expect("ASSETDB_BENCH_ASSETS is a number"));
        let binary = env::var_os("ASSETDB_BIN").map_or(env!("CARGO_BIN_EXE_assetdb").into(), PathBuf::from);
        Self {
            // Larger than the project of 1,000 that it is compared with.
            size: size.unwrap_or(100_000).max(2000),
            table: Table::default(),
            binary: binary.canonicalize().expect("the assetdb binary exists"),
            scratch: TempDir::with_prefix("assetdb-bench-").expect("the temporary folder is writable"),
            cooked: HashMap::new(),
        }
    }

    /// A new empty folder, deleted when the benchmark ends.
    pub fn folder(&self, name: &str) -> PathBuf {
        TempDir::with_prefix_in(format!("{name}-"), &self.scratch).expect("the scratch folder is writable").keep()
    }

    /// A new project that was never synced.
    pub fn tree(&self, assets: usize, sidecars: Sidecars) -> Tree {
        eprintln!("making a project of {} assets", grouped(assets));
        Tree::make(self.folder("project"), assets, sidecars)
    }

    /// A project with sidecars and every asset cooked. Sections share it: they may edit its files,
    /// but must leave it whole and synced.
    pub fn cooked(&mut self, assets: usize) -> Tree {
        match self.cooked.get(&assets) {
            Some(tree) => tree.clone(),
            None => {
                let tree = self.tree(assets, Sidecars::With);
                self.cook(&tree);
                tree
            }
        }
    }

    /// Cooks a project and keeps it for [`Self::cooked`]. Returns the time the cook took.
    pub fn cook(&mut self, tree: &Tree) -> Duration {
        let time = run(&mut self.assetdb(&tree.root, &["sync"]));
        self.settle();
        run(&mut self.assetdb(&tree.root, &["sync"]));
        self.cooked.insert(tree.assets, tree.clone());
        time
    }

    /// The `assetdb` command, in a project.
    pub fn assetdb(&self, project: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(project).args(arguments).env_remove("ASSETDB_CACHE");
        command
    }

    /// Lets stamps grow old and the disk finish writing, so that one run does not pay for another.
    pub fn settle(&self) {
        let flush = Command::new("sync").arg("-f").arg(self.scratch.path()).spawn();
        thread::sleep(RACY_WINDOW);
        if let Ok(mut flush) = flush {
            flush.wait().expect("`sync` ends");
        }
    }

    /// Reads every source and sidecar, since some systems drop files from the cache within a minute.
    pub fn warm(&self, project: &Path) {
        fn read_all(folder: &Path) {
            let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
            entries.par_iter().for_each(|entry| match entry.file_type() {
                Ok(kind) if kind.is_dir() => read_all(&entry.path()),
                _ => drop(File::open(entry.path()).and_then(|mut file| io::copy(&mut file, &mut io::sink()))),
            });
        }
        // The first reading may outlast the cache's patience; the second is quick.
        (0..2).for_each(|_| read_all(&project.join("Assets")));
    }

    /// The line above the table: what the figures were measured on.
    pub fn conditions(&self) -> String {
        let cpu_info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpu_info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
        format!(
            "{} assets, warm cache, medians; {} cores of {}, {}.",
            grouped(self.size),
            thread::available_parallelism().map_or(1, usize::from),
            model.unwrap_or(env::consts::ARCH),
            env::consts::OS,
        )
    }
}
