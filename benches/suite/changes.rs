//! Work whose cost should follow the change and not the project: queries beside a watcher, and
//! comparisons of git revisions. Also a start with a cold cache.

use std::fs;
use std::process::Command;
use std::time::Duration;

use crate::Bench;
use crate::table::Target::AtMost;
use crate::table::{duration, grouped};
use crate::timing::{output, run as timed, run_with_peak_memory, side_by_side};
use crate::tree::{Tree, png};
use crate::watching::Watch;

const SMALL: usize = 1000;
const MAX_MEMORY: u64 = 200 << 20;
const STATUS: &str = "`git status --porcelain`";
/// Writing to it empties Linux's caches. It takes root.
const DROP_CACHES: &str = "/proc/sys/vm/drop_caches";

pub fn run(bench: &mut Bench) {
    let (tree, small) = (bench.cooked(bench.size), bench.cooked(SMALL));
    // The repository lies outside the tree, which other sections share.
    let repository = bench.folder("git");
    output(git(&tree, &["init", "--quiet", "--separate-git-dir"]).arg(repository.join("repository")));
    commit(&tree);
    bench.settle();
    bench.warm(&tree.root);
    assert_eq!(output(&mut git(&tree, &["status", "--porcelain"])), "");

    beside_a_watcher(bench, &tree, &small);
    revisions(bench, &tree);
    cold_start(bench, &tree);
    fs::remove_file(tree.root.join(".git")).expect("the link to the repository can be deleted");
}

/// Git with its default settings.
fn git(tree: &Tree, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(&tree.root).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", tree.root.join("none"));
    git.args(["-c", "gc.auto=0", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]).args(arguments);
    git
}

fn commit(tree: &Tree) {
    output(&mut git(tree, &["add", "-A"]));
    output(&mut git(tree, &["commit", "--quiet", "--message", "Change the assets"]));
}

fn status(tree: &Tree) -> Duration {
    timed(&mut git(tree, &["status", "--porcelain"]))
}

fn beside_a_watcher(bench: &mut Bench, tree: &Tree, small: &Tree) {
    let _watchers = [Watch::start(bench, tree), Watch::start(bench, small)];
    for (work, command) in [("`info` beside a watcher", "info"), ("No-change `sync` beside a watcher", "sync")] {
        let ask = |tree: &Tree| {
            let mut assetdb = bench.assetdb(&tree.root, &[command]);
            if command == "info" {
                assetdb.arg(tree.textures.last().expect("the project has textures"));
            }
            timed(&mut assetdb)
        };
        let [ours, git] = side_by_side(15, [&mut || ask(tree), &mut || status(tree)]);
        let [at_size, at_small] = side_by_side(41, [&mut || ask(tree), &mut || ask(small)]);
        bench.table.compare(work, ours, STATUS, git, AtMost(0.04));
        bench.table.compare("The same", at_size, &format!("at {} assets", grouped(SMALL)), at_small, AtMost(1.5));
    }
}

fn revisions(bench: &mut Bench, tree: &Tree) {
    fs::write(tree.root.join(tree.usual_texture()), png(u32::MAX)).expect("the texture can be saved");
    bench.settle();
    let impact = output(&mut bench.assetdb(&tree.root, &["impact", "HEAD"]));
    assert!(impact.contains(tree.usual_texture()), "`impact` finds the edit");

    for query in [&["impact", "HEAD"][..], &["check", "--since", "HEAD"]] {
        let name = format!("`{}` after one edit", query.join(" "));
        let mut command = bench.assetdb(&tree.root, query);
        let [ours, git] = side_by_side(7, [&mut || timed(&mut command), &mut || status(tree)]);
        bench.table.compare(&name, ours, STATUS, git, AtMost(2.0));
        match run_with_peak_memory(&mut command).1 {
            Some(peak) => {
                let target = format!("at most {} MiB", MAX_MEMORY >> 20);
                bench.table.judge("Its peak memory", &format!("{} MiB", peak >> 20), &target, peak <= MAX_MEMORY);
            }
            None => bench.table.skip("Its peak memory", "GNU time"),
        }
        without_a_catalog(bench, tree, query);
    }
    commit(tree);
    without_a_catalog(bench, tree, &["impact", "HEAD~1", "HEAD"]);
    output(&mut bench.assetdb(&tree.root, &["sync"]));
}

fn without_a_catalog(bench: &mut Bench, tree: &Tree, query: &[&str]) {
    let with_empty_library = |arguments: &[&str]| {
        let library = bench.folder("library");
        bench.warm(&tree.root);
        let time = timed(bench.assetdb(&tree.root, arguments).arg("--library").arg(&library));
        fs::remove_dir_all(library).expect("the library can be deleted");
        time
    };
    let [ours, index] =
        side_by_side(3, [&mut || with_empty_library(query), &mut || with_empty_library(&["sync", "--no-import"])]);
    let work = format!("`{}` with no catalog", query.join(" "));
    bench.table.compare(&work, ours, "first `sync --no-import`", index, AtMost(1.3));
}

fn cold_start(bench: &mut Bench, tree: &Tree) {
    let work = "No-change `sync` with a cold cache";
    if fs::File::options().write(true).open(DROP_CACHES).is_err() {
        return bench.table.skip(work, "Linux, as root");
    }
    let cold = |command: &mut Command| {
        bench.settle();
        fs::write(DROP_CACHES, "3").expect("the caches can be dropped");
        timed(command)
    };
    let (mut sync, mut status) = (bench.assetdb(&tree.root, &["sync"]), git(tree, &["status", "--porcelain"]));
    bench.settle();
    output(&mut sync);
    let [ours, git] = side_by_side(3, [&mut || cold(&mut sync), &mut || cold(&mut status)]);
    bench.table.record(work, &format!("{}, where {STATUS} takes {}", duration(ours), duration(git)));
    bench.warm(&tree.root);
}
