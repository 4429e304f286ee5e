//! A running `assetdb watch`: how soon it reports a save, and what it costs while nothing changes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::Bench;
use crate::table::Target::AtMost;
use crate::table::grouped;
use crate::timing::side_by_side;
use crate::tree::{Tree, png};

const SMALL: usize = 1000;
const SAVES: usize = 41;
/// Long enough for a watcher to finish whatever a save leaves for later.
const QUIET: Duration = Duration::from_secs(5);
const IDLE: Duration = Duration::from_secs(10);

pub fn run(bench: &mut Bench) {
    let trees = [bench.cooked(bench.size), bench.cooked(SMALL)];
    let [mut large, mut small] = trees.each_ref().map(|tree| Watch::start(bench, tree));

    for (work, kind) in [("From a save to its `modified` event", "modified"), ("To its `imported` event", "imported")] {
        let [at_size, at_small] = side_by_side(SAVES, [&mut || large.save(kind), &mut || small.save(kind)]);
        bench.table.compare(work, at_size, &format!("at {} assets", grouped(SMALL)), at_small, AtMost(1.5));
    }
    drop(small);

    thread::sleep(QUIET);
    let work = format!("Processor time of an idle watcher in {} s, while files are read", IDLE.as_secs());
    match large.processor_time_while_idle() {
        Some(time) => bench.table.judge(&work, &format!("{} ns", time.as_nanos()), "none", time.is_zero()),
        None => bench.table.skip(&work, "Linux"),
    }
}

pub struct Watch<'a> {
    tree: &'a Tree,
    process: Child,
    /// With the moment at which each was printed.
    events: Receiver<(Instant, Value)>,
    saves: u32,
}

impl<'a> Watch<'a> {
    pub fn start(bench: &Bench, tree: &'a Tree) -> Self {
        let mut command = bench.assetdb(&tree.root, &["watch", "--json"]);
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().expect("`watch` starts");
        let lines = BufReader::new(process.stdout.take().expect("its output is piped")).lines();
        let (sender, events) = mpsc::channel();
        thread::spawn(move || {
            let event = |line: String| (Instant::now(), serde_json::from_str(&line).expect("an event is JSON"));
            lines.map_while(Result::ok).try_for_each(|line| sender.send(event(line)))
        });
        let watch = Self { tree, process, events, saves: 0 };
        watch.next("ready");
        watch
    }

    /// When the next event of this kind came.
    fn next(&self, kind: &str) -> Instant {
        loop {
            let (at, event) = self.events.recv_timeout(Duration::from_secs(300)).expect("the watcher reports");
            if event["kind"] == kind {
                return at;
            }
        }
    }

    /// Saves a texture, and gives the time until the event of this kind.
    fn save(&mut self, kind: &str) -> Duration {
        self.saves += 1;
        // Content that no project has, and that differs between the two even if they are one.
        let bytes = png(self.process.id().wrapping_mul(1000).wrapping_add(self.saves) | 1 << 31);
        let start = Instant::now();
        fs::write(self.tree.root.join(self.tree.usual_texture()), bytes).expect("the disk has room");
        let (modified, imported) = (self.next("modified"), self.next("imported"));
        // A person's saves do not overlap.
        thread::sleep(Duration::from_millis(100));
        (if kind == "modified" { modified } else { imported }) - start
    }

    fn processor_time_while_idle(&self) -> Option<Duration> {
        let before = self.processor_time()?;
        self.tree.textures.iter().take(1000).for_each(|path| drop(fs::read(self.tree.root.join(path))));
        thread::sleep(IDLE);
        Some(self.processor_time()?.saturating_sub(before))
    }

    /// Summed over its threads, to the nanosecond.
    fn processor_time(&self) -> Option<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id())).ok()?;
        let of_thread = |thread: std::io::Result<fs::DirEntry>| {
            let counters = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            Some(Duration::from_nanos(counters.split(' ').next()?.parse().ok()?))
        };
        threads.map(of_thread).sum()
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
