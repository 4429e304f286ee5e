//! After any history of edits, the catalog equals the one built afresh.

use std::collections::BTreeMap;

use assetdb::{Guid, ProblemCode};
use fastrand::Rng;

use super::guesses::let_two_hours_pass;
use crate::support::{TestProject, png};

const FOLDERS: [&str; 4] = ["Assets", "Assets/a", "Assets/a/b", "Assets/c"];
const NAMES: [&str; 7] = ["one.png", "two.png", "m.mtl", "n.obj", "s.scene", "t.scene", "x.txt"];

struct History {
    project: TestProject,
    random: Rng,
    /// The GUID that each path must have after the next sync.
    promised: BTreeMap<String, Guid>,
}

impl History {
    fn any_path(&mut self) -> String {
        format!("{}/{}", self.random.choice(FOLDERS).unwrap(), self.random.choice(NAMES).unwrap())
    }

    fn content(&mut self, path: &str) -> Vec<u8> {
        let (seed, up) = (self.random.u32(..6), ["", "../", "a/"][self.random.usize(..3)]);
        let guid = self.random.choice(self.promised.values()).copied().unwrap_or(Guid::from_bytes([7; 16]));
        match path.rsplit_once('.').unwrap().1 {
            "png" => png(4, 4, seed),
            "mtl" => format!("newmtl m\nKd 0.{seed} 0 0\nmap_Kd {up}one.png\n").into(),
            "obj" => {
                format!("mtllib {up}m.mtl\nusemtl m\nv 0 0 0\nv {seed}.5 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n").into()
            }
            "scene" => format!("uses: {guid}\nseed: {seed}\nimage: {up}two.png\nmodel: /c/n.obj\n").into(),
            _ => seed.to_string().into(),
        }
    }

    fn step(&mut self) {
        let (from, folder) = (self.any_path(), self.random.choice(FOLDERS).unwrap());
        let to = format!("{folder}/{}", from.rsplit_once('/').unwrap().1);
        let (sidecar, new_sidecar) = (format!("{from}.gmeta"), format!("{to}.gmeta"));
        let content = self.content(&from);
        let project = &self.project;
        let (has_file, has_sidecar) = (project.exists(&from), project.exists(&sidecar));
        let is_free = !project.exists(&to) && !project.exists(&new_sidecar);
        match self.random.u8(..12) {
            0 | 1 if has_file && has_sidecar && is_free => {
                project.rename(&from, &to).rename(&sidecar, &new_sidecar);
                self.promised.remove(&to);
                if let Some(guid) = self.promised.remove(&from) {
                    self.promised.insert(to, guid);
                }
            }
            2 if has_file && is_free => {
                project.rename(&from, &to);
                self.promised.retain(|path, _| *path != from);
            }
            // A copy of what the catalog has not seen in that place could be taken for the original.
            3 if has_file && has_sidecar && is_free => {
                project.sync();
                project.write(&to, project.read(&from)).write(&new_sidecar, project.read(&sidecar)).sync();
            }
            4 if has_file => {
                project.remove(&from);
                self.promised.remove(&from);
            }
            5 if has_sidecar => {
                project.sync();
                if project.exists(&sidecar) {
                    project.remove(&sidecar).sync();
                }
            }
            6 if has_sidecar && has_file => {
                let first = project.text(&sidecar).lines().next().unwrap().to_owned();
                let settings = if from.ends_with(".png") { "settings:\n  maxSize: 2\n" } else { "" };
                project.write(&sidecar, format!("{first}\nlabels: [l{}]\n{settings}", self.random.u8(..3)));
            }
            7 if folder != "Assets" && project.exists(folder) => {
                project.remove(folder);
                self.promised.retain(|path, _| !path.starts_with(&format!("{folder}/")));
            }
            8 => drop(project.db().refresh().unwrap()),
            _ => _ = project.write(&from, content),
        }
    }

    /// A GUID that a sync has only just guessed may still change, so it is promised only if time passes.
    fn check(&mut self, does_time_pass: bool) {
        let report = self.project.sync();
        let db = self.project.db();
        for (path, guid) in &self.promised {
            // A copy whose original is deleted rightly takes the original's GUID.
            let is_returned = db.path_of(*guid).is_err()
                && !db.edges().unwrap().iter().any(|edge| edge.to == path.as_str() && edge.from.extension() == "scene");
            assert!(
                self.project.guid(path) == *guid || is_returned && report.sidecars_written > 0,
                "{path} lost its GUID"
            );
        }
        self.project.assert_equals_fresh_rebuild();
        let is_held_back = |path: &str| {
            report.problems.iter().any(|problem| problem.path == path && problem.code == ProblemCode::MissingSidecar)
        };
        let assets = db.assets().unwrap().into_iter().filter(|asset| !is_held_back(asset.path.as_str()));
        let assets = assets.filter(|asset| does_time_pass || self.promised.contains_key(asset.path.as_str()));
        self.promised = assets.map(|asset| (asset.path.to_string(), asset.guid)).collect();
        if does_time_pass {
            let_two_hours_pass(&self.project);
        }
    }
}

/// `ASSETDB_TEST_SEEDS` asks for more.
#[test]
fn random_edits_moves_copies_and_deletions_equal_a_fresh_rebuild() {
    for seed in 0..std::env::var("ASSETDB_TEST_SEEDS").map_or(12, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        let mut history =
            History { project: TestProject::new(), random: Rng::with_seed(seed), promised: BTreeMap::new() };
        for round in 0..8 {
            (0..history.random.usize(1..16)).for_each(|_| history.step());
            history.check(round % 2 == 0);
        }
    }
}
