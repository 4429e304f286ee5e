//! Over random git histories, `impact` and `check --since` say the same with a catalog, without
//! one, and when they read both sides in full.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assetdb::Guid;
use fastrand::Rng;
use serde_json::Value;

use crate::engines::fixtures::{import, meta, scene, using};
use crate::support::{TestProject, png, symlink};

const FOLDERS: [&str; 4] = ["Assets", "Assets/a", "Assets/a/b", "Assets/ü"];
const CONFIGURATIONS: [&str; 4] = [
    "",
    "roots = ['*.scene']\n",
    "[[policies]]\nname = 'used'\nforbid = 'is:unused'\n",
    "[[policies]]\nname = 'light'\nassets = 'type:scene'\nmax_total = '200 B'\n",
];
const GODOT_IDS: [&str; 6] = ["uid://b", "uid://c", "uid://d", "uid://e", "uid://f", "uid://g"];

#[derive(Clone, Copy, Debug)]
enum Engine {
    Native,
    Unity,
    Godot,
}

struct History {
    engine: Engine,
    project: TestProject,
    random: Rng,
}

impl History {
    fn any_path(&mut self) -> String {
        let names = match self.engine {
            Engine::Native => ["one.png", "m.mtl", "n.obj", "s.scene"],
            Engine::Unity => ["one.png", "m.mat", "p.prefab", "s.unity"],
            Engine::Godot => ["one.png", "two.png", "p.tscn", "s.tscn"],
        };
        format!("{}/{}", self.random.choice(FOLDERS).unwrap(), self.random.choice(names).unwrap())
    }

    fn sidecar_of(&self, path: &str) -> String {
        match self.engine {
            Engine::Native => format!("{path}.gmeta"),
            Engine::Unity => format!("{path}.meta"),
            Engine::Godot => format!("{path}.import"),
        }
    }

    /// Writes a file that refers to others, which may not exist, and its sidecar.
    fn save(&mut self, path: &str) {
        let (one, other, number) = (self.any_path(), self.any_path(), self.random.u32(..4));
        let (folder, id) = (self.random.choice(FOLDERS).unwrap(), self.random.choice(GODOT_IDS).unwrap());
        let guid = |path: &str| crate::engines::fixtures::guid(path).parse::<Guid>().unwrap();
        let content: Vec<u8> = match path.rsplit_once('.').unwrap().1 {
            "png" if number == 0 => b"not an image".to_vec(),
            "png" => png(4, 4, number),
            "mtl" => format!("newmtl m\nKd 0.{number} 0 0\nmap_Kd one.png\n").into(),
            "obj" => format!("mtllib ../m.mtl\nusemtl m\nv 0 0 0\nv {number}.5 0 0\nv 0 1 0\nf 1 2 3\n").into(),
            "scene" => format!("uses: {}\nimage: {other}\n", guid(&one)).into(),
            "tscn" => {
                scene(&[&format!("uid=\"{id}\" path=\"res://{one}\""), &format!("path=\"res://{other}\"")]).into()
            }
            _ if number == 0 => using(&[&one, folder]).into(),
            _ => using(&[&one, &other]).into(),
        };
        let sidecar = self.sidecar_of(path);
        match self.engine {
            Engine::Unity if !self.project.exists(&sidecar) => self.project.asset(path, content),
            _ => self.project.write(path, content),
        };
        match self.engine {
            _ if self.project.exists(&sidecar) => {}
            Engine::Native => _ = self.project.write(&sidecar, format!("guid: {}\n", guid(path))),
            Engine::Godot if path.ends_with(".png") => _ = self.project.write(&sidecar, import(id, "")),
            _ => {}
        }
    }

    fn step(&mut self) {
        let (from, folder) = (self.any_path(), self.random.choice(FOLDERS).unwrap());
        let to = format!("{folder}/{}", from.rsplit_once('/').unwrap().1);
        let (sidecar, new_sidecar) = (self.sidecar_of(&from), self.sidecar_of(&to));
        let project = &self.project;
        let (has_file, has_sidecar) = (project.exists(&from), project.exists(&sidecar));
        let is_free = !project.exists(&to) && !project.exists(&new_sidecar);
        let is_native = matches!(self.engine, Engine::Native);
        let _ = match self.random.u8(..25) {
            0 | 1 if has_file && has_sidecar && is_free => project.rename(&from, &to).rename(&sidecar, &new_sidecar),
            2 if has_file && is_free => project.rename(&from, &to),
            3 if has_file && has_sidecar && is_free => {
                project.write(&to, project.read(&from)).write(&new_sidecar, project.read(&sidecar))
            }
            4 | 5 if has_file && has_sidecar => project.remove(&from).remove(&sidecar),
            6 if has_file => project.remove(&from),
            7 if has_sidecar => project.remove(&sidecar),
            8 if has_sidecar => project.write(&sidecar, format!("<<<<<<< ours\n{}", project.text(&sidecar))),
            9 if has_sidecar && matches!(self.engine, Engine::Unity) => project.write(&sidecar, meta(&to, "")),
            10 if folder != "Assets" && project.exists(folder) => project.remove(folder),
            11 => project.write(".gitignore", self.random.choice(["", "one.png*\n", "b/\n"]).unwrap()),
            12 => project.write("Assets/.ghostignore", self.random.choice(["", "s.*\n", "b/\n"]).unwrap()),
            13 if is_native => {
                // It refuses while a GUID is in doubt, and then the registry is stale.
                project.cli(&["lock"]).output().unwrap();
                project
            }
            14 => project.write("Assets.toml", self.random.choice(CONFIGURATIONS).unwrap()),
            15 if is_native => {
                project.sync();
                project
            }
            16 | 17 => {
                project.fresh();
                project
            }
            18 => {
                project.git(&["add", "-A"]);
                project
            }
            19 => {
                project.git(&["rm", "-qrf", "--cached", "--ignore-unmatch", &from]);
                project
            }
            20 if matches!(self.engine, Engine::Godot) => {
                let settings = format!("config_version=5\n[application]\nrun/main_scene=\"res://{from}\"\n");
                project.write("project.godot", settings)
            }
            _ => return self.save(&from),
        };
    }
}

fn answer(project: &TestProject, arguments: &[&str], is_in_full: bool) -> Value {
    let mut command = project.command(&[&["--json"], arguments].concat());
    if is_in_full {
        command.env("ASSETDB_FULL_REVISIONS", "1");
    }
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{arguments:?}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Returns how many changes and problems there were.
fn assert_answers_agree(project: &TestProject, range: &str, story: &str) -> usize {
    let no_library = project.outside("no-library");
    let mut count = 0;
    for (query, list) in [(&["impact", range][..], "changed"), (&["check", "--since", range][..], "problems")] {
        let expected = answer(project, query, true);
        let without_catalog = [&["--library", no_library.to_str().unwrap()], query].concat();
        assert_eq!(answer(project, &without_catalog, false), expected, "{story}: {query:?} without a catalog");
        assert_eq!(answer(project, query, false), expected, "{story}: {query:?}");
        count += expected[list].as_array().unwrap().len();
    }
    count
}

fn play(engine: Engine) {
    let seeds = std::env::var("ASSETDB_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    let mut findings = 0;
    for seed in 0..seeds {
        let project = match engine {
            Engine::Native => TestProject::new(),
            Engine::Unity => TestProject::unity(),
            Engine::Godot => TestProject::godot(),
        };
        let mut history = History { engine, project, random: Rng::with_seed(seed) };
        for _ in 0..12 {
            let path = history.any_path();
            history.save(&path);
        }
        history.project.commit().sync();
        for round in 0..3 {
            (0..6).for_each(|_| history.step());
            history.project.commit();
            (0..4).for_each(|_| history.step());
            let story = format!("{engine:?}, seed {seed}, round {round}");
            let (base, head) = (history.random.usize(..=round + 1), history.random.usize(..=round + 1));
            findings += assert_answers_agree(&history.project, &format!("HEAD~{base}"), &story);
            if base != head {
                findings += assert_answers_agree(&history.project, &format!("HEAD~{base}..HEAD~{head}"), &story);
            }
        }
    }
    assert!(findings > 10, "the histories change too little");
}

#[test]
fn in_a_native_project() {
    play(Engine::Native);
}

#[test]
fn in_a_unity_project() {
    play(Engine::Unity);
}

#[test]
fn in_a_godot_project() {
    play(Engine::Godot);
}

#[test]
fn a_folder_that_takes_the_place_of_a_file_is_new() {
    let project = TestProject::with(["Assets/committed"]).synced();
    project.commit().write("Assets/staged", "text").git(&["add", "-A"]);
    project.remove("Assets/committed").remove("Assets/committed.gmeta").remove("Assets/staged");
    project.write("Assets/committed/a.txt", "a").write("Assets/staged/b.txt", "b");

    assert_answers_agree(&project, "HEAD", "folders for files");
    let changed = serde_json::json!(["Assets/committed", "Assets/committed/a.txt", "Assets/staged/b.txt"]);
    assert_eq!(project.json(&["impact", "HEAD"])["changed"], changed);
}

#[test]
fn two_revisions_keep_their_own_line_ends() {
    let project = TestProject::new();
    project.write("Assets/notes.txt", "one\ntwo\n").sync();
    project.commit().cli(&["lock"]).assert().success();
    project.commit().git(&["config", "core.autocrlf", "true"]);
    project.remove("Assets/notes.txt").git(&["checkout", "Assets/notes.txt"]);
    assert_eq!(project.text("Assets/notes.txt"), "one\r\ntwo\r\n");

    assert_eq!(assert_answers_agree(&project, "HEAD~1..HEAD", "a new registry"), 0);

    project.write("Assets/.ghostignore", "notes.txt\n").commit();
    assert_answers_agree(&project, "HEAD~1..HEAD", "a new ignore file");
    assert_eq!(project.json(&["impact", "HEAD~1..HEAD"])["bytes_gained"], -8);
}

#[test]
fn a_catalogued_twin_does_not_keep_a_file_from_its_registered_guid() {
    let project = TestProject::new();
    project.write("Assets/old.txt", "same").sync();
    project.cli(&["lock"]).assert().success();
    let sidecar = || format!("guid: {}\n", Guid::random());
    project.write("Assets/twin.txt", "same").write("Assets/twin.txt.gmeta", sidecar());
    project.rename("Assets/old.txt", "Assets/new.txt").commit().fresh();
    project.write("Assets/new.txt.gmeta", sidecar()).write("Assets/level.scene", "text: Assets/old.txt\n");

    assert_answers_agree(&project, "HEAD", "a twin");
    assert_eq!(project.json(&["impact", "HEAD"])["broken"][0]["was"], "Assets/old.txt");
}

#[test]
#[cfg_attr(windows, ignore = "Windows lets only some users make symbolic links")]
fn what_lies_behind_a_link_is_in_no_revision() {
    let project = TestProject::with(["Assets/wood.png"]);
    fs::create_dir(project.outside("shared")).unwrap();
    fs::write(project.outside("shared/level.scene"), "floor: Assets/wood.png\n").unwrap();
    symlink(project.outside("shared"), project.path("Assets/shared"));
    project.write("Assets.toml", "follow_links = true\n").sync();
    project.commit().write("Assets/wood.png", png(8, 8, 9)).commit();

    for range in ["HEAD~1", "HEAD~1..HEAD"] {
        assert_eq!(assert_answers_agree(&project, range, "a link"), 1);
    }
}

#[test]
fn other_repositories_and_sparse_checkouts_are_read_from_git() {
    let project = TestProject::with(["Assets/wood.png", "Assets/far/stone.png"]);
    project.write("Assets/far/cave.scene", "floor: Assets/wood.png\n");
    for name in ["submodule", "embedded"] {
        project.write(&format!("Assets/{name}/level.scene"), "floor: Assets/wood.png\n");
    }
    project.write(".gitmodules", "[submodule \"s\"]\npath = Assets/submodule\nurl = ./s\nignore = all\n").sync();
    for folder in ["Assets/submodule", "Assets/embedded"] {
        for command in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "work"]] {
            project.git(&[&["-C", folder], command].concat());
        }
    }
    project.commit().write("Assets/wood.png", png(8, 8, 9)).commit();
    project.git(&["sparse-checkout", "set", "--no-cone", "/*", "!/Assets/far/"]);
    for name in ["submodule", "embedded"] {
        project.write(&format!("Assets/{name}/new.scene"), "floor: Assets/wood.png\nwall: Assets/far/stone.png\n");
    }
    project.fresh();

    for range in ["HEAD~1", "HEAD~1..HEAD"] {
        assert_answers_agree(&project, range, "other repositories");
    }
    let users = ["Assets/embedded/level.scene", "Assets/far/cave.scene", "Assets/submodule/level.scene"];
    assert_eq!(project.json(&["impact", "HEAD~1..HEAD"])["affected"], serde_json::json!(users));
}

/// A project whose only scene uses a texture that has been deleted since the last commit and the last sync.
fn with_a_break() -> TestProject {
    let project = TestProject::with(["Assets/wood.png"]);
    project.write("Assets/level.scene", "floor: wood.png\n").cli(&["sync"]).assert().success();
    project.commit().remove("Assets/wood.png").remove("Assets/wood.png.gmeta");
    project
}

fn assert_finds_the_break(project: &TestProject) {
    assert_eq!(project.json(&["impact", "HEAD"])["broken"][0]["from"], "Assets/level.scene");
    assert_eq!(project.json(&["check", "--since", "HEAD"])["problems"][0]["code"], "missing-reference");
}

/// When each file and folder below `folder` was last written.
fn times_below(folder: &Path, times: &mut BTreeMap<PathBuf, std::time::SystemTime>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        times.insert(path.clone(), path.metadata().unwrap().modified().unwrap());
        if path.is_dir() {
            times_below(&path, times);
        }
    }
}

#[test]
fn nothing_is_written_in_the_project_its_library_or_its_repository() {
    let project = with_a_break();
    // Git would save the new stamp of a file whose content is the same.
    project.write("Assets/level.scene", project.read("Assets/level.scene"));
    project.git(&["config", "core.splitIndex", "true"]);
    let assert_nothing_is_written = || {
        let (mut before, mut after) = Default::default();
        times_below(project.root(), &mut before);

        assert_finds_the_break(&project);
        project.json(&["impact", "HEAD..HEAD"]);
        project.json(&["check"]);

        times_below(project.root(), &mut after);
        assert_eq!(before, after);
    };

    assert_nothing_is_written();
    project.remove("Library");
    assert_nothing_is_written();
}

#[test]
fn a_damaged_catalog_is_done_without() {
    let project = with_a_break();
    let mut bytes = project.read("Library/AssetDB.sqlite");
    let half = bytes.len() / 2;
    bytes[half..].fill(0xab);
    for damaged in [&bytes[..], &bytes[..half], b"no database"] {
        project.write("Library/AssetDB.sqlite", damaged);
        assert_finds_the_break(&project);
        assert_eq!(project.read("Library/AssetDB.sqlite"), damaged);
    }
}

#[test]
fn a_comparison_reads_only_what_changed_and_plain_check_reads_all() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use assetdb::import::{Handler, ImportError, ScanContext};

    struct Counter(Arc<AtomicUsize>);

    impl Handler for Counter {
        fn name(&self) -> &str {
            "CounterHandler"
        }

        fn version(&self) -> u32 {
            1
        }

        fn extensions(&self) -> Vec<&str> {
            vec!["counted"]
        }

        fn scan(&self, _: &mut ScanContext) -> Result<assetdb::Scan, ImportError> {
            self.0.fetch_add(1, Relaxed);
            Ok(assetdb::Scan::default())
        }
    }

    let (project, scans) = (TestProject::new(), Arc::new(AtomicUsize::new(0)));
    (0..50).for_each(|number| _ = project.write(&format!("Assets/{number}.counted"), number.to_string()));
    let db = assetdb::OpenOptions::new().handler(Counter(Arc::clone(&scans))).open(project.root()).unwrap();
    db.sync().unwrap();
    project.commit().write("Assets/7.counted", "edited");
    scans.store(0, Relaxed);

    assert_eq!(db.impact("HEAD", None).unwrap().changes.len(), 1);
    assert_eq!(db.check_since("HEAD").unwrap(), []);
    assert_eq!(scans.swap(0, Relaxed), 2);
    assert_eq!(db.check().unwrap(), []);
    assert_eq!(scans.load(Relaxed), 50);
}
