//! Cooking on many machines.

use std::path::Path;
use std::process::Command;

use super::{COOKED, command, run, shared_folder, sync};
use crate::packs::game::*;
use crate::support::{TestProject, png};

fn shard(project: &TestProject, cache: &str, share: &str) -> (u64, u64) {
    run(project, &["sync", "--cache", cache, "--shard", share], &[]).counts
}

#[test]
fn shards_share_out_the_work_by_cost_and_leave_none_undone() {
    let clone = || {
        let project = TestProject::new();
        // The large ones are every third by path, so dealing them out in turn would give one shard all.
        for seed in 0..12 {
            let side = if seed % 3 == 0 && seed < 9 { 256 } else { 8 };
            add(&project, &format!("Assets/{seed:02}.png"), png(side, side, seed));
        }
        project
    };
    let ((_folder, url), mut cooked) = (shared_folder(), 0);
    for share in ["1/3", "2/3", "3/3"] {
        let machine = clone();
        let (imported, from_cache) = shard(&machine, &url, share);
        assert_eq!(from_cache, 0);
        cooked += imported;
        let large = machine.db().assets().unwrap().into_iter().filter(|asset| {
            asset.status == assetdb::Status::UpToDate
                && ["00.png", "03.png", "06.png"].contains(&asset.path.file_name())
        });
        assert_eq!(large.count(), 1, "{share}");
    }
    assert_eq!(cooked, 12);
    assert_eq!(shard(&clone(), &url, "2/3").0, 0, "a shard that runs again finds its work done");
    sync(&clone(), &url, &[]).assert_quiet((0, 12));
}

#[test]
fn machines_with_different_histories_agree_on_the_shares() {
    let ((_folder, url), warm, half_warm) = (shared_folder(), game(), game());
    warm.sync();
    half_warm.db().refresh().unwrap();
    half_warm.db().payload(GRASS, None).unwrap();
    for (machine, share) in [(&warm, "1/5"), (&half_warm, "2/5"), (&game(), "3/5"), (&warm, "4/5"), (&game(), "5/5")] {
        run(machine, &["sync", "--cache", &url, "--shard", share, "--variant", "low"], &[]);
    }
    assert_eq!(run(&game(), &["sync", "--cache", &url, "--variant", "low"], &[]).counts.0, 0);
}

#[test]
fn a_shard_with_nowhere_to_put_its_work_is_wrong_usage() {
    let ((_folder, url), project) = (shared_folder(), game());
    command(&project, &["sync", "--shard", "1/2"], &[]).assert().code(2);
    command(&project, &["sync", "--shard", "1/2", "--cache", &url, "--cache-read-only"], &[]).assert().code(2);
    for share in ["0/2", "3/2", "1/0", "half"] {
        command(&project, &["sync", "--cache", &url, "--shard", share], &[]).assert().code(2);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn after_three_shards_a_fresh_clone_of_the_corpus_cooks_nothing_and_packs_the_same_bytes() {
    let (_folder, url) = shared_folder();
    let cooked: Vec<_> = ["1/3", "2/3", "3/3"].map(|share| shard(&TestProject::corpus("mixed"), &url, share).0).into();
    assert!(cooked.iter().all(|&count| count > 0), "{cooked:?}");

    let (clone, local) = (TestProject::corpus("mixed"), TestProject::corpus("mixed"));
    assert_eq!(sync(&clone, &url, &[]).counts.0, 0);
    let packing = ["pack", "-o", "build", "--exclude", "glTF-Draco", "--allow-missing"];
    assert_eq!(run(&clone, &packing, &[]).counts, (0, 0));
    let packed = run(&local, &packing, &[]);
    assert!(
        packed.counts.0 > 100
            && packed.stdout.matches("\"code\"").count() == packed.stdout.matches("missing-reference").count()
    );
    assert_eq!(digest(&clone.path("build")), digest(&local.path("build")));
    command(&clone, &["inspect", "build", "--verify"], &[]).assert().success();
}

#[test]
#[ignore = "needs Dask"]
fn the_dask_recipe_fills_the_cache_and_leaves_the_checkout_alone() {
    let ((_folder, url), checkout) = (shared_folder(), game());
    let binaries = Path::new(env!("CARGO_BIN_EXE_assetdb")).parent().unwrap().to_owned();
    let path =
        std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));

    let mut recipe = Command::new(std::env::var_os("ASSETDB_DASK_PYTHON").unwrap_or_else(|| "python3".into()));
    recipe.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/cluster/cook_with_dask.py")).env("PATH", path.unwrap());
    let output = recipe.args(["--cache", &url, "--shards", "3", "--project"]).arg(checkout.root()).output().unwrap();

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("1 cooked").count(), 3);
    assert!(!checkout.path("Library").exists());
    sync(&game(), &url, &[]).assert_quiet((0, COOKED));
}
