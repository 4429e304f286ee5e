//! Ten times the size must cost about ten times the time, whatever the project's shape.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use assetdb::Guid;

use crate::Bench;
use crate::table::Target::AtMost;
use crate::table::{duration, grouped};
use crate::timing::{output, run as timed, run_with_peak_memory, side_by_side};
use crate::tree::Sidecars;

const MIB: u64 = 1 << 20;
const INDEX: [&str; 2] = ["sync", "--no-import"];

pub fn run(bench: &mut Bench) {
    many_assets(bench);
    one_folder(bench);
    deep_chain(bench);
    huge_source(bench);
}

fn many_assets(bench: &mut Bench) {
    let [small, large] = [1, 10].map(|times| bench.tree(bench.size * times, Sidecars::With));
    bench.settle();
    let (work, baseline) = (grouped(large.assets), format!("{} assets", grouped(small.assets)));
    let mut peak = None;
    let mut first = || {
        let time;
        (time, peak) = first_index(bench, &large.root);
        time
    };
    let [ours, theirs] = side_by_side(3, [&mut first, &mut || first_index(bench, &small.root).0]);
    bench.table.compare(&format!("First index of {work} assets"), ours, &baseline, theirs, AtMost(12.0));
    judge_memory(bench, peak, 600);

    bench.settle();
    let [mut small, mut large] = [small, large].map(|tree| bench.assetdb(&tree.root, &INDEX));
    let [ours, theirs] = side_by_side(7, [&mut || timed(&mut large), &mut || timed(&mut small)]);
    bench.table.compare(&format!("No-change pass over {work} assets"), ours, &baseline, theirs, AtMost(12.0));
    judge_memory(bench, run_with_peak_memory(&mut large).1, 256);
}

fn one_folder(bench: &mut Bench) {
    let count = bench.size;
    let [small, large] = [count / 10, count].map(|count| documents(bench, count, |_| None));
    bench.settle();
    let [ours, theirs] = side_by_side(3, [&mut || first_index(bench, &large).0, &mut || first_index(bench, &small).0]);
    linear(bench, &format!("First index of {} files in one folder", grouped(count)), ours, theirs);
    let [mut small, mut large] = [small, large].map(|root| bench.assetdb(&root, &INDEX));
    let [ours, theirs] = side_by_side(7, [&mut || timed(&mut large), &mut || timed(&mut small)]);
    linear(bench, "No-change pass over that folder", ours, theirs);
}

fn deep_chain(bench: &mut Bench) {
    let depth = bench.size / 10;
    let [small, large] = [depth / 10, depth].map(|depth| documents(bench, depth + 1, |link| link.checked_sub(1)));
    bench.settle();
    let [ours, theirs] = side_by_side(3, [&mut || first_index(bench, &large).0, &mut || first_index(bench, &small).0]);
    linear(bench, &format!("First index of a chain {} deep", grouped(depth)), ours, theirs);
    let [mut small, mut large] = [small, large].map(|root| bench.assetdb(&root, &["users", "-r", "Assets/0.json"]));
    assert_eq!(output(&mut large).lines().count(), depth, "the walk reaches the end of the chain");
    let [ours, theirs] = side_by_side(7, [&mut || timed(&mut large), &mut || timed(&mut small)]);
    linear(bench, "`users -r` along that chain", ours, theirs);
}

fn huge_source(bench: &mut Bench) {
    let root = documents(bench, 0, |_| None);
    let mebibytes = 4096 * bench.size as u64 / 100_000;
    // Sparse, so it takes no room on the disk; it is still read and hashed in full.
    let film = File::create(root.join("Assets/film.mp4"));
    film.and_then(|film| film.set_len(mebibytes * MIB)).expect("the file system takes large files");
    bench.settle();
    let (time, peak) = first_index(bench, &root);
    bench.table.record(&format!("First index of one source of {} MiB", grouped(mebibytes as usize)), &duration(time));
    judge_memory(bench, peak, 256);
}

/// A project of JSON files in one folder, each of which refers to the one that `target` names.
fn documents(bench: &Bench, count: usize, target: impl Fn(usize) -> Option<usize>) -> PathBuf {
    let guid = |number: usize| Guid::named("document", &number.to_string());
    let root = bench.folder("documents");
    let write =
        |name: String, text: String| fs::write(root.join("Assets").join(name), text).expect("the disk has room");
    fs::create_dir(root.join("Assets")).expect("the scratch folder is writable");
    for number in 0..count {
        let document = serde_json::json!({"id": number, "next": target(number).map(guid)});
        write(format!("{number}.json"), document.to_string());
        write(format!("{number}.json.gmeta"), format!("guid: {}\n", guid(number)));
    }
    root
}

fn first_index(bench: &Bench, root: &Path) -> (Duration, Option<u64>) {
    if root.join("Library").exists() {
        fs::remove_dir_all(root.join("Library")).expect("the library can be deleted");
    }
    bench.warm(root);
    run_with_peak_memory(&mut bench.assetdb(root, &INDEX))
}

/// Quadratic work would take a hundred times as long.
fn linear(bench: &mut Bench, work: &str, whole: Duration, tenth: Duration) {
    bench.table.compare(work, whole, "a tenth the size", tenth, AtMost(15.0));
}

fn judge_memory(bench: &mut Bench, peak: Option<u64>, limit_mib: u64) {
    let work = "Its peak memory";
    match peak.map(|bytes| bytes / MIB) {
        Some(peak) => {
            bench.table.judge(work, &format!("{peak} MiB"), &format!("under {limit_mib} MiB"), peak < limit_mib)
        }
        None => bench.table.skip(work, "GNU time"),
    }
}
