//! Extreme shapes, small enough to be quick: nothing recurses on them, or reads a huge file whole.
//!
//! The `scale` section of the benchmark times the same shapes at full size.

use std::thread;

use assetdb::{EventKind, Guid};

use crate::support::{Probe, TestProject};

/// Too little for a frame on each link of a chain.
const SMALL_STACK: usize = 256 << 10;

fn guid(number: usize) -> Guid {
    Guid::named("document", &number.to_string())
}

/// Numbered documents, each of which refers to the one that `target` names.
fn documents(count: usize, target: impl Fn(usize) -> usize) -> TestProject {
    let project = TestProject::new();
    for number in 0..count {
        project.write(&format!("Assets/{number}.scene"), format!("id: {number}\nnext: {}\n", guid(target(number))));
        project.write(&format!("Assets/{number}.scene.gmeta"), format!("guid: {}\n", guid(number)));
    }
    project
}

#[test]
fn a_cycle_ten_thousand_long_is_walked_on_a_small_stack() {
    let project = documents(10_000, |number| (number + 1) % 10_000);
    let db = project.db().clone();
    let walk = move || {
        db.sync().unwrap();
        [db.all_deps(guid(0)), db.all_users(guid(0))].map(|assets| assets.unwrap().len())
    };
    assert_eq!(thread::Builder::new().stack_size(SMALL_STACK).spawn(walk).unwrap().join().unwrap(), [9_999; 2]);

    let tree = project.cli(&["--cached", "deps", "--tree", "Assets/0.scene"]).output().unwrap().stdout;
    let widths: Vec<_> = String::from_utf8(tree).unwrap().lines().map(str::len).collect();
    assert!(widths.len() == 10_001 && widths.iter().all(|&width| width < 200));
}

#[test]
fn thousands_of_users_break_and_heal_together() {
    let project = documents(3_000, |_| 0);
    let db = project.db();
    db.sync().unwrap();
    assert_eq!(db.search_count("uses:Assets/0.scene").unwrap(), 2_999);

    project.remove("Assets/0.scene");
    db.sync().unwrap();
    assert_eq!(db.missing_references().unwrap().len(), 2_999);

    project.write("Assets/0.scene", "back");
    assert_eq!(db.sync().unwrap().problems, []);
    assert_eq!(db.users(guid(0)).unwrap().len(), 2_999);
}

#[test]
fn one_file_may_name_thousands_of_others() {
    let project = documents(2_000, |number| number);
    project
        .write("Assets/all.scene", (0..40_000).map(|line| format!("- {}\n", guid(line % 2_000))).collect::<String>());
    let db = project.db();
    db.sync().unwrap();
    assert_eq!(db.deps("Assets/all.scene").unwrap().len(), 2_000);
}

#[test]
fn a_chain_of_cooked_inputs_names_each_dependent_once() {
    let (project, links) = (TestProject::new(), 200);
    for number in 1..=links {
        project.write(&format!("Assets/{number}.probe"), format!("read {}.probe", number - 1));
    }
    let db = Probe::default().open(project.write("Assets/0.probe", "first"));
    db.sync().unwrap();
    let events = db.events_since(0, usize::MAX).unwrap();
    let imports = events.iter().filter(|event| event.kind == EventKind::Imported);
    assert_eq!(imports.map(|event| event.dependents.len()).sum::<usize>(), links);
}

#[cfg(target_os = "linux")]
mod under_a_memory_cap {
    use std::fs::File;
    use std::process::Command;

    use serde_json::Value;

    use crate::support::{TestProject, png};

    const CAP: u64 = 512 << 20;

    /// The report of a sync that the system kills if it takes too much memory or processor time.
    fn capped_sync(project: &TestProject) -> Value {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("ulimit -d {} && ulimit -t 120 && exec \"$0\" sync --json -j 2", CAP >> 10));
        // Each thread's stack counts against the cap, so their number must not follow the machine's.
        command.arg(env!("CARGO_BIN_EXE_assetdb")).env("RAYON_NUM_THREADS", "2").current_dir(project.root());
        let output = command.output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    fn refused(report: &Value) -> Vec<&str> {
        report["problems"].as_array().unwrap().iter().map(|problem| problem["path"].as_str().unwrap()).collect()
    }

    /// A file that takes no room on the disk.
    fn sparse(project: &TestProject, path: &str, size: u64) {
        File::create(project.path(path)).unwrap().set_len(size).unwrap();
    }

    #[test]
    fn a_source_larger_than_memory_is_catalogued() {
        let project = TestProject::new();
        sparse(&project, "Assets/film.mp4", CAP + (64 << 20));
        let report = capped_sync(&project);
        assert_eq!((&report["hashed"], refused(&report)), (&1.into(), vec![]));
    }

    #[test]
    fn a_giant_or_explosive_sidecar_is_refused_and_the_rest_finish() {
        let project =
            TestProject::with(["Assets/deep.png", "Assets/fine.png", "Assets/giant.png", "Assets/laughs.png"]);
        sparse(&project, "Assets/giant.png.gmeta", 8 * CAP);
        let guid = |number| format!("guid: {}\n", super::guid(number));
        project.write("Assets/deep.png.gmeta", format!("{}settings: {}", guid(1), "[".repeat(200_000)));
        let level = |n: usize| format!("  a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let laughs: String = (1..12).map(level).collect();
        project.write("Assets/laughs.png.gmeta", format!("{}settings:\n  a0: &a0 lol\n{laughs}", guid(2)));

        let report = capped_sync(&project);
        assert_eq!(refused(&report), ["Assets/deep.png.gmeta", "Assets/giant.png.gmeta", "Assets/laughs.png.gmeta"]);
        assert!(report["imported"].as_u64() >= Some(1));
    }

    #[test]
    fn sizes_that_a_header_only_claims_are_never_allocated() {
        let project = TestProject::with(["Assets/fine.png"]);
        let mut picture = png(8, 8, 1);
        picture[16..24].copy_from_slice([1_000_000_u32.to_be_bytes(); 2].as_flattened());
        let mut checksum = flate2::Crc::new();
        checksum.update(&picture[12..29]);
        picture[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
        project.write("Assets/claim.png", picture);
        project.write("Assets/claim.glb", b"glTF\x02\0\0\0\xf0\xff\xff\xff\xf0\xff\xff\x3fJSON{}");
        let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"componentType": 5126, "count": 2000000000, "type": "VEC3", "min": [0,0,0], "max": [1,1,1]}]}"#;
        project.write("Assets/claim.gltf", model);

        let report = capped_sync(&project);
        assert_eq!(refused(&report), ["Assets/claim.glb", "Assets/claim.gltf", "Assets/claim.png"]);
        assert_eq!(report["imported"], 1);
    }

    #[test]
    fn nesting_without_end_overflows_no_stack() {
        let project = TestProject::with(["Assets/fine.png"]);
        let endless =
            [("json", "["), ("gltf", "{\"a\":"), ("tmj", "{\"layers\":["), ("tmx", "<map>"), ("fbx", "A: {\n")];
        for (extension, opening) in endless {
            project.write(&format!("Assets/deep.{extension}"), opening.repeat(100_000));
        }
        project.write("Assets/deep.wgsl", format!("const a = {};", "(".repeat(100_000)));

        let report = capped_sync(&project);
        assert_eq!([&report["assets"], &report["imported"]], [7, 1]);
        assert!(refused(&report).contains(&"Assets/deep.gltf"));
    }
}
