//! Indexing beside the first release, which finds no paths in text, and of enormous documents.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use crate::bench::Bench;
use crate::table::{Target, duration};
use crate::timing::{self, side_by_side};
use crate::tree::Sidecars;

const ROUNDS: usize = 5;
/// A third of the documents name this many assets each.
const PATHS: usize = 3;
/// A query, which indexes and does not cook.
const INDEX: [&str; 2] = ["search", "nothing-has-this-name"];

pub fn run(bench: &mut Bench) {
    against_release(bench);
    for (name, line_end) in [("document", "\n"), ("line", " ")] {
        for megabytes in [50, 200] {
            enormous(bench, name, line_end, megabytes);
        }
    }
}

fn against_release(bench: &mut Bench) {
    let Some(release) = std::env::var_os("ASSETDB_RELEASE_BIN") else {
        return bench.table.skip("First index, with paths in documents", "ASSETDB_RELEASE_BIN");
    };
    let root = bench.tree(bench.size, Sidecars::With).root;
    let libraries = [bench.folder("ours"), bench.folder("theirs")];
    let time = |side: usize, arguments: &[&str], is_first: bool| {
        if is_first {
            fs::remove_dir_all(&libraries[side]).expect("the library can be removed");
        }
        let mut command = if side == 0 { bench.assetdb(&root, &[]) } else { Command::new(&release) };
        timing::run(command.current_dir(&root).arg("--library").arg(&libraries[side]).args(arguments))
    };
    let first_indexes = |arguments: &[&str]| {
        bench.settle();
        bench.warm(&root);
        side_by_side(ROUNDS, [&mut || time(0, arguments, true), &mut || time(1, arguments, true)])
    };
    let plain = first_indexes(&["sync", "--no-import"]);
    add_paths(&root);
    let first = first_indexes(&INDEX);
    for side in [0, 1, 0, 1] {
        time(side, &["sync"], false);
        bench.settle();
    }
    let idle = side_by_side(4 * ROUNDS, [&mut || time(0, &["sync"], false), &mut || time(1, &["sync"], false)]);
    bench.table.compare("First `sync --no-import`", plain[0], "0.1.0", plain[1], Target::AtMost(0.667));
    bench.table.compare("First index, with paths in documents", first[0], "0.1.0", first[1], Target::AtMost(1.15));
    bench.table.compare("No-change `sync` of that project", idle[0], "0.1.0", idle[1], Target::AtMost(1.0));
}

/// Adds paths, from the source directory, to every third document.
fn add_paths(root: &Path) {
    let mut files = Vec::new();
    let mut folders = vec![root.join("Assets")];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).expect("the tree can be listed").flatten().map(|entry| entry.path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension != "gmeta") {
                files.push(path);
            }
        }
    }
    files.sort_unstable();
    let is_document = |path: &&std::path::PathBuf| {
        let extension = path.extension().unwrap_or_default();
        ["scene", "prefab", "mat", "material", "json", "yaml"].iter().any(|known| extension == *known)
    };
    let mut random = fastrand::Rng::with_seed(1);
    let documents: Vec<_> = files.iter().filter(is_document).collect();
    eprintln!("adding paths to a third of {} documents", documents.len());
    for document in documents.into_iter().step_by(3) {
        let mut file = File::options().append(true).open(document).expect("the document is writable");
        for _ in 0..PATHS {
            let target = files[random.usize(..files.len())].strip_prefix(root.join("Assets")).expect("it is an asset");
            write!(file, "\nuses: \"{}\"", target.display()).expect("the document is writable");
        }
    }
}

/// Every entry has a path, and ten thousand of them differ.
fn enormous(bench: &mut Bench, name: &str, line_end: &str, megabytes: usize) {
    let root = bench.folder("enormous");
    fs::create_dir(root.join("Assets")).expect("the scratch folder is writable");
    let mut file =
        BufWriter::new(File::create(root.join("Assets/world.json")).expect("the scratch folder is writable"));
    let (mut written, mut number) = (0, 0);
    while written < megabytes * 1_000_000 {
        let entry = format!(r#"{{"at": [1.25, {number}.5], "image": "art/tile {}.png"}},{line_end}"#, number % 10_000);
        file.write_all(entry.as_bytes()).expect("the scratch folder is writable");
        written += entry.len();
        number += 1;
    }
    drop(file);
    let (time, peak) = timing::run_with_peak_memory(&mut bench.assetdb(&root, &INDEX));
    let memory = peak.map_or_else(String::new, |bytes| format!(", {} MiB", bytes >> 20));
    bench.table.record(&format!("Indexing one {name} of {megabytes} MB"), &format!("{}{memory}", duration(time)));
    fs::remove_dir_all(root).expect("the scratch folder is writable");
}
