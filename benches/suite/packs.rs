//! Packs against loose files, and a clone that downloads from the team cache against one that cooks.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assetdb::runtime::{AssetSource, Assets, Bytes, Pack, Vfs};
use assetdb::{AssetDb, Guid};

use crate::Bench;
use crate::table::Target::{AtMost, Faster};
use crate::table::{duration, grouped};
use crate::timing::{output, run as timed, side_by_side, time};

const SMALL_PACK: usize = 1000;
const HANDLES: usize = 10_000;
const SHARDS: u32 = 3;

pub fn run(bench: &mut Bench) {
    let (tree, small_tree) = (bench.cooked(bench.size), bench.cooked(SMALL_PACK));
    let (large, small) = (bench.folder("pack"), bench.folder("pack"));
    let packing = timed(bench.assetdb(&tree.root, &["pack", "-o"]).arg(&large));
    timed(bench.assetdb(&small_tree.root, &["pack", "-o"]).arg(&small));
    bench.table.record("Packing every asset", &duration(packing));
    bench.settle();

    opening(bench, &large, &small);
    random_loads(bench, &tree.root, &large);
    match std::env::var_os("ASSETDB_CORPUS") {
        Some(corpus) => fresh_clone(bench, &Path::new(&corpus).join("mixed")),
        None => bench.table.skip("A fresh clone, from the team cache", "`ASSETDB_CORPUS`"),
    }
}

fn opening(bench: &mut Bench, large: &Path, small: &Path) {
    let open = |dir| time(|| Pack::open(dir).expect("the pack opens"));
    let [ours, theirs] = side_by_side(1001, [&mut || open(large), &mut || open(small)]);
    bench.table.compare(
        "Opening the pack",
        ours,
        &format!("one of {} assets", grouped(SMALL_PACK)),
        theirs,
        AtMost(2.0),
    );
}

/// Each round opens the pack afresh, so that it pays for its page faults, and reads every asset once.
/// The loose files' paths are known beforehand, and their bytes are not verified.
fn random_loads(bench: &mut Bench, project: &Path, pack: &Path) {
    let loose = Vfs::new(AssetDb::open(project).expect("the project opens").loose_source());
    let mut entries = Pack::open(pack).and_then(|pack| pack.entries()).expect("the pack is whole");
    fastrand::Rng::with_seed(1).shuffle(&mut entries);
    let guids: Vec<Guid> = entries.iter().map(|entry| entry.guid).collect();
    let file = |&guid| match loose.entry(guid).expect("the asset is cooked").variants.remove(0).source {
        AssetSource::Path(path) => path,
        other => panic!("a loose asset is at {other:?}"),
    };
    let files: Vec<PathBuf> = guids.iter().map(file).collect();

    let open = || Vfs::open(pack).expect("the pack opens");
    let mut reads = || {
        let vfs = open();
        time(|| guids.iter().for_each(|&guid| drop(black_box(vfs.read(guid, None).expect("it loads")))))
    };
    let mut plain = || time(|| files.iter().for_each(|file| drop(black_box(fs::read(file).expect("it is there")))));
    let [reads, plain] = side_by_side(7, [&mut reads, &mut plain]);
    let work = format!("{} random verified reads from the pack", grouped(guids.len()));
    bench.table.compare(&work, reads, "`fs::read` of the loose files", plain, Faster(2.0));

    let guids = &guids[..guids.len().min(HANDLES)];
    let load = |assets: &Assets| {
        time(|| guids.iter().for_each(|&guid| drop(black_box(assets.load::<Bytes>(guid).expect("it loads")))))
    };
    let developing = Assets::builder(loose).manual_reload().build();
    let [packed, loose] = side_by_side(7, [&mut || load(&Assets::new(open())), &mut || load(&developing)]);
    let work = format!("{} random loads from the pack, as handles", grouped(guids.len()));
    bench.table.compare(&work, packed, "from the loose source", loose, Faster(2.0));
}

fn fresh_clone(bench: &mut Bench, corpus: &Path) {
    let origin = bench.folder("origin");
    copy(corpus, &origin);
    let rules = "[[rules]]\nglob = \"**\"\nsettings = { compressionLevel = \"High\" }\n";
    fs::write(origin.join("Assets.toml"), rules).expect("the disk has room");
    timed(&mut bench.assetdb(&origin, &["sync", "--no-import"]));
    fs::remove_dir_all(origin.join("Library")).expect("the library can be deleted");

    let sync_clone = |arguments: &[&str]| -> (Duration, serde_json::Value) {
        let (clone, mut report) = (bench.folder("clone"), String::new());
        copy(&origin, &clone);
        bench.settle();
        let took = time(|| report = output(bench.assetdb(&clone, &["sync", "--json"]).args(arguments)));
        (took, serde_json::from_str(&report).expect("the report is JSON"))
    };
    let cache = format!("file://{}", bench.folder("cache").display());
    let shard = |share| duration(sync_clone(&["--cache", &cache, "--shard", &format!("{share}/{SHARDS}")]).0);
    let shards: Vec<_> = (1..=SHARDS).map(shard).collect();
    let mut download = || {
        let (took, report) = sync_clone(&["--cache", &cache]);
        assert_eq!(report["imported"], 0, "the shards cooked everything");
        took
    };
    let [download, cook] = side_by_side(3, [&mut download, &mut || sync_clone(&[]).0]);
    bench.table.record(&format!("Each of {SHARDS} shards of the corpus, at `High`"), &shards.join(", "));
    bench.table.compare("A fresh clone, from the team cache", download, "cooking at `High`", cook, Faster(10.0));
}

/// Copies content only, since the corpus may be read-only.
fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).expect("the scratch folder is writable");
    for entry in fs::read_dir(from).expect("the folder can be listed").flatten() {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to);
        } else {
            fs::read(from).and_then(|bytes| fs::write(to, bytes)).expect("the file can be copied");
        }
    }
}
