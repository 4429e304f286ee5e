//! A real Unity project, named by `ASSETDB_BENCH_UNITY`, beside `uag` and ripgrep.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use assetdb::OpenOptions;

use crate::Bench;
use crate::table::Target::Faster;
use crate::table::{duration, grouped};
use crate::timing::{installed, run as timed, side_by_side};

const PROJECT: &str = "ASSETDB_BENCH_UNITY";

pub fn run(bench: &mut Bench) {
    let Some(project) = std::env::var_os(PROJECT).map(PathBuf::from) else {
        return bench.table.skip("Unity project", &format!("`{PROJECT}`, the folder of one"));
    };
    let project = project.canonicalize().unwrap_or_else(|error| panic!("{PROJECT}: {error}"));
    // The catalogs lie outside the project, which is left as it is.
    let library = bench.folder("library");
    let (assets, guid) = most_used(&project, &library);

    let work = format!("First index of a Unity project of {} assets", grouped(assets));
    let warmed = |command: &mut Command| {
        bench.warm(&project);
        timed(command)
    };
    let mut first_index = || warmed(&mut command(bench, &project, &bench.folder("library"), &["guid", &guid]));
    if installed("uag") {
        let mut uag = Command::new("uag");
        uag.current_dir(&project).arg("--db-path").arg(bench.folder("uag").join("db.bin"));
        uag.args(["build", "--project-path"]).arg(&project);
        let [ours, theirs] = side_by_side(3, [&mut first_index, &mut || warmed(&mut uag)]);
        bench.table.compare(&work, ours, "`uag build`", theirs, Faster(10.0));
    } else {
        let [ours] = side_by_side(3, [&mut first_index]);
        bench.table.record(&work, &duration(ours));
        bench.table.skip("The same beside `uag build`", "`cargo install unity-asset-graph`");
    }

    bench.settle();
    let work = "`users` there, with its freshness pass";
    let mut users = command(bench, &project, &library, &["users", &guid]);
    if installed("rg") {
        let mut grep = Command::new("rg");
        grep.current_dir(&project).args(["-l", &guid, "."]);
        let [ours, theirs] = side_by_side(15, [&mut || timed(&mut users), &mut || timed(&mut grep)]);
        bench.table.compare(work, ours, "`rg -l GUID`", theirs, Faster(2.0));
    } else {
        let [ours] = side_by_side(15, [&mut || timed(&mut users)]);
        bench.table.record(work, &duration(ours));
        bench.table.skip("The same beside `rg -l GUID`", "ripgrep");
    }

    let mut unused = command(bench, &project, &library, &["unused"]);
    let [ours] = side_by_side(5, [&mut || timed(&mut unused)]);
    bench.table.record("`unused` there", &duration(ours));
}

fn command(bench: &Bench, project: &Path, library: &Path, arguments: &[&str]) -> Command {
    let mut command = bench.assetdb(project, arguments);
    command.arg("--library").arg(library);
    command
}

/// Indexes the project. Returns its number of assets, and the GUID of the one with most references to it.
fn most_used(project: &Path, library: &Path) -> (usize, String) {
    let db = OpenOptions::new().library(library).open(project).expect("the project opens");
    let assets = db.refresh().expect("the project can be indexed").assets;
    let mut uses = BTreeMap::new();
    db.edges().expect("it is indexed").into_iter().for_each(|edge| *uses.entry(edge.to).or_insert(0) += 1);
    let (path, _) = uses.into_iter().max_by_key(|(_, count)| *count).expect("the project has a reference");
    (assets as usize, db.asset(&path).expect("an edge leads to an asset").guid_text)
}
