//! The catalog against what people use without one: git, ripgrep, find and bare SQL.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use assetdb::{AssetDb, Direction, Guid};
use rusqlite::{Connection, OpenFlags};

use crate::Bench;
use crate::table::Target::AtMost;
use crate::table::{duration, grouped};
use crate::timing::{installed, output, run as timed, side_by_side, time};
use crate::tree::{Sidecars, Tree, png};

pub fn run(bench: &mut Bench) {
    let tree = bench.tree(bench.size, Sidecars::With);
    let repository = first_index(bench, &tree);
    let cook = bench.cook(&tree);
    bench.table.record("Cooking every asset", &duration(cook));
    let megabytes = tree.root.join("Library/AssetDB.sqlite").metadata().expect("the catalog exists").len() / 1_000_000;
    bench.table.judge("The catalog's file, all cooked", &format!("{megabytes} MB"), "at most 110 MB", megabytes <= 110);
    later_syncs(bench, &tree, &repository);
    cached_users(bench, &tree);
    searches(bench, &tree);

    let db = AssetDb::open(&tree.root).expect("the project opens");
    let sql = Connection::open_with_flags(db.library().join("AssetDB.sqlite"), OpenFlags::SQLITE_OPEN_READ_ONLY)
        .expect("the catalog opens");
    lookups(bench, &db, &sql);
    transitive_users(bench, &tree, &db, &sql);
}

/// Git with its default settings, and its repository outside the tree.
fn git(tree: &Tree, repository: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(&tree.root).env("GIT_DIR", repository).env("GIT_WORK_TREE", &tree.root);
    git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", repository.join("none"));
    git.args(["-c", "gc.auto=0", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]).args(arguments);
    git
}

/// Returns a repository in which the whole tree is committed.
fn first_index(bench: &mut Bench, tree: &Tree) -> PathBuf {
    let mut repository = PathBuf::new();
    let index = |tree: &Tree| {
        let library = tree.root.join("Library");
        if library.exists() {
            fs::remove_dir_all(library).expect("the library can be deleted");
        }
        bench.settle();
        bench.warm(&tree.root);
        timed(&mut bench.assetdb(&tree.root, &["sync", "--no-import"]))
    };
    // Each round gets new folders: creating files is slower just after many were deleted.
    let mut add = || {
        repository = bench.folder("git");
        output(&mut git(tree, &repository, &["init", "--quiet"]));
        bench.settle();
        bench.warm(&tree.root);
        timed(&mut git(tree, &repository, &["add", "-A"]))
    };
    let mut mint = || index(&bench.tree(tree.assets, Sidecars::Without));
    let [first, minting, add] = side_by_side(3, [&mut || index(tree), &mut mint, &mut add]);
    bench.table.compare("First `sync --no-import`", first, "`git add -A`", add, AtMost(0.35));
    bench.table.compare("The same, also creating the sidecars", minting, "`git add -A`", add, AtMost(0.6));
    output(&mut git(tree, &repository, &["commit", "--quiet", "--message", "Add the assets"]));
    repository
}

fn later_syncs(bench: &mut Bench, tree: &Tree, repository: &Path) {
    let mut status = git(tree, repository, &["status", "--porcelain"]);
    assert_eq!(output(&mut status), "", "a sync leaves a complete checkout clean");
    let sync = || timed(&mut bench.assetdb(&tree.root, &["sync"]));
    let [idle, status] = side_by_side(15, [&mut || sync(), &mut || timed(&mut status)]);

    let mut serial = tree.assets as u32;
    let mut after_edit = || {
        serial += 1;
        fs::write(tree.root.join(tree.usual_texture()), png(serial)).expect("the texture can be saved");
        sync()
    };
    // The run after an edit reads that file once more, so the baseline waits until it need not.
    let mut settled = || {
        bench.settle();
        sync();
        sync()
    };
    let [edited, baseline] = side_by_side(9, [&mut after_edit, &mut settled]);
    bench.table.compare("No-change `sync`, all cooked", idle, "`git status --porcelain`", status, AtMost(0.5));
    bench.table.compare("`sync` after one edit, with its cook", edited, "no-change `sync`", baseline, AtMost(1.2));
}

fn cached_users(bench: &mut Bench, tree: &Tree) {
    if !installed("rg") {
        return bench.table.skip("`--cached users`", "ripgrep");
    }
    let guid = output(&mut bench.assetdb(&tree.root, &["guid", tree.usual_texture()]));
    let mut users = bench.assetdb(&tree.root, &["--cached", "users", guid.trim()]);
    let mut search = Command::new("rg");
    search.current_dir(&tree.root).args(["--no-config", "-l", guid.trim(), "Assets"]);
    let work = format!("`--cached users`, whole process, {} users", output(&mut users).lines().count());
    let [ours, theirs] = side_by_side(9, [&mut || timed(&mut users), &mut || timed(&mut search)]);
    bench.table.compare(&work, ours, "`rg -l GUID`", theirs, AtMost(0.01));
}

fn searches(bench: &mut Bench, tree: &Tree) {
    // In nearly every name; in some names; only in folders; two letters, and nowhere.
    for (word, target) in [("a", 0.1), ("sword", 0.1), ("castle", 0.05), ("zq", 0.05)] {
        let mut search = bench.assetdb(&tree.root, &["--cached", "search", word, "--limit", "50"]);
        let mut find = Command::new("find");
        find.current_dir(&tree.root).args(["Assets", "-iname", &format!("*{word}*")]);
        let [ours, theirs] = side_by_side(7, [&mut || timed(&mut search), &mut || timed(&mut find)]);
        let work = format!("`--cached search {word}`, best 50, whole process");
        bench.table.compare(&work, ours, "`find -iname`", theirs, AtMost(target));
    }
}

fn lookups(bench: &mut Bench, db: &AssetDb, sql: &Connection) {
    let mut guids: Vec<Guid> = db.assets().expect("the catalog answers").iter().map(|asset| asset.guid).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut guids);
    guids.truncate(20_000);
    let each = |look_up: &mut dyn FnMut(Guid)| time(|| guids.iter().copied().for_each(look_up)) / guids.len() as u32;

    let mut statement = sql.prepare("SELECT path FROM assets WHERE guid = ?1").expect("the statement is valid");
    let mut library = |guid| drop(black_box(db.path_of(guid).expect("the asset exists")));
    let mut bare = |guid: Guid| {
        black_box(statement.query_row([guid.as_bytes()], |row| row.get::<_, String>(0)).expect("the asset exists"));
    };
    let [ours, theirs] = side_by_side(15, [&mut || each(&mut library), &mut || each(&mut bare)]);
    bench.table.compare("Library look-up by GUID", ours, "one prepared statement", theirs, AtMost(1.2));
}

fn transitive_users(bench: &mut Bench, tree: &Tree, db: &AssetDb, sql: &Connection) {
    const CTE: &str = "
        WITH RECURSIVE reached (id) AS (
            SELECT id FROM assets WHERE guid = ?1
            UNION SELECT from_id FROM dependencies JOIN reached ON to_id = reached.id
        )
        SELECT guid FROM reached CROSS JOIN assets USING (id) WHERE guid <> ?1";
    let hub = db.asset(&tree.textures[0]).expect("the texture exists").guid;
    let mut statement = sql.prepare(CTE).expect("the statement is valid");
    let library = || db.reach(hub, Direction::Users).expect("the catalog answers");
    let mut bare = || {
        let rows = statement.query_map([hub.as_bytes()], |row| row.get(0).map(Guid::from_bytes));
        rows.and_then(Iterator::collect::<Result<Vec<_>, _>>).expect("the catalog answers")
    };
    let count = library().len();
    assert_eq!(count, bare().len(), "both find the same assets");
    let [ours, theirs] = side_by_side(21, [&mut || time(library), &mut || time(&mut bare)]);
    let work = format!("{} transitive dependents, in an open process", grouped(count));
    bench.table.compare(&work, ours, "a recursive CTE", theirs, AtMost(0.1));
}
