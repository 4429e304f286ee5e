//! A history gives the same GUIDs, labels and settings whether or not passes run in the middle of its actions.
//!
//! Each history is a few rounds. In a round, up to three people act on different assets, and their
//! steps are interleaved. One play runs syncs and queries between any steps; the other only after each round.

use std::collections::BTreeMap;

use assetdb::{Guid, SyncOptions};
use fastrand::Rng;

use crate::support::TestProject;

const ASSETS: usize = 4;
const ROUNDS: usize = 3;

#[derive(Clone, Debug)]
enum Step {
    Write(String, String),
    /// A step on a sidecar does nothing if a pass has already moved it, as in a file manager.
    Rename(String, String),
    Copy(String, String),
    /// As `Copy`, by someone who answers "skip" where the file exists.
    CopyUnlessThere(String, String),
    Remove(String),
}

struct Generator {
    random: Rng,
    /// The paths of the assets that no action of this round has taken.
    idle: Vec<String>,
    /// Those of the assets that the next round may act on.
    settled: Vec<String>,
    serial: u32,
}

fn sidecar(path: &str) -> String {
    format!("{path}.gmeta")
}

impl Generator {
    fn new_path(&mut self) -> String {
        self.serial += 1;
        format!("Assets/{}/file{}.png", self.random.choice(["a", "b", "c"]).unwrap(), self.serial)
    }

    fn write(&mut self, path: &str) -> Step {
        self.serial += 1;
        Step::Write(path.to_owned(), format!("content {}", self.serial))
    }

    /// The step for a file and for its sidecar, in either order.
    fn both(&mut self, step: impl Fn(&dyn Fn(&str) -> String) -> Step) -> Vec<Step> {
        let mut steps = vec![step(&str::to_owned), step(&sidecar)];
        self.random.shuffle(&mut steps);
        steps
    }

    fn action(&mut self, from: String) -> Vec<Step> {
        use Step::{Copy, CopyUnlessThere, Remove, Rename};
        let to = self.new_path();
        let rename = Rename(from.clone(), to.clone());
        let move_both = self.both(|name| Rename(name(&from), name(&to)));
        let copy_both = self.both(|name| Copy(name(&from), name(&to)));
        let remove_both = self.both(|name| Remove(name(&from)));
        let (steps, survivors) = match self.random.u8(..13) {
            // Rename aside, and export again.
            0 => (vec![rename, self.write(&from)], vec![from, to]),
            // Save by way of a backup.
            1 => (vec![rename, self.write(&from), Remove(to)], vec![from]),
            // Save by way of a new file.
            2 => (vec![self.write(&to), Remove(from.clone()), Rename(to, from.clone())], vec![from]),
            // Rename aside twice, and export again.
            3 => {
                let further = self.new_path();
                (vec![rename, Rename(to, further.clone()), self.write(&from)], vec![from, further])
            }
            4 => (move_both, vec![to]),
            // Move the sidecar, then the file, and edit it.
            5 => (vec![Rename(sidecar(&from), sidecar(&to)), rename, self.write(&to)], vec![to]),
            // Copy, then delete.
            6 => ([copy_both, remove_both].concat(), vec![to]),
            // A slow move between volumes: the file grows, and each original goes once its copy is whole.
            7 => {
                let partial = self.write(&to);
                let mut parts = [
                    vec![partial, Copy(from.clone(), to.clone()), Remove(from.clone())],
                    vec![Copy(sidecar(&from), sidecar(&to)), Remove(sidecar(&from))],
                ];
                self.random.shuffle(&mut parts);
                (parts.concat(), vec![to])
            }
            // Copy the file alone or fail to copy its sidecar, then delete.
            8 => {
                let copies = [Copy(from.clone(), to.clone()), CopyUnlessThere(sidecar(&from), sidecar(&to))];
                ([&copies[..self.random.usize(1..=2)], &remove_both].concat(), vec![to])
            }
            // Clear the output, and export again.
            9 => ([remove_both, vec![self.write(&from)]].concat(), vec![from]),
            10 => (copy_both, vec![from, to]),
            // Move the file alone.
            11 => (vec![rename], vec![to]),
            // Swap two files, and leave their sidecars.
            _ => match self.idle.pop() {
                Some(other) => {
                    (vec![rename, Rename(other.clone(), from.clone()), Rename(to, other.clone())], vec![from, other])
                }
                None => (vec![Remove(sidecar(&from)), self.write(&from)], vec![from]),
            },
        };
        self.settled.extend(survivors);
        steps
    }

    fn round(&mut self) -> Vec<Step> {
        self.idle.append(&mut self.settled);
        self.random.shuffle(&mut self.idle);
        let mut actions = Vec::new();
        for _ in 0..self.random.usize(1..=3) {
            if let Some(asset) = self.idle.pop() {
                actions.push(self.action(asset));
            }
        }
        let mut steps = Vec::new();
        while !actions.is_empty() {
            let next = self.random.usize(..actions.len());
            steps.push(actions[next].remove(0));
            actions.retain(|action| !action.is_empty());
        }
        // Two files with one content are another story: no rule can say which of them has moved.
        let copies: Vec<_> = self.settled.iter().filter(|path| is_lasting_copy(&steps, path)).cloned().collect();
        for path in copies {
            steps.push(self.write(&path));
        }
        steps
    }
}

fn is_lasting_copy(steps: &[Step], path: &str) -> bool {
    let is_removed = |from: &String| steps.iter().any(|step| matches!(step, Step::Remove(gone) if gone == from));
    steps.iter().any(|step| matches!(step, Step::Copy(from, to) if to == path && !is_removed(from)))
}

fn take(project: &TestProject, step: &Step) {
    match step {
        Step::Write(path, content) => _ = project.write(path, content),
        Step::Rename(from, _) | Step::Copy(from, _) | Step::CopyUnlessThere(from, _) | Step::Remove(from)
            if from.ends_with(".gmeta") && !project.exists(from) => {}
        Step::Rename(from, to) => _ = project.rename(from, to),
        Step::CopyUnlessThere(_, to) if project.exists(to) => {}
        Step::Copy(from, to) | Step::CopyUnlessThere(from, to) => _ = project.write(to, project.read(from)),
        Step::Remove(path) => _ = project.remove(path),
    }
}

fn sync(project: &TestProject) {
    project.db().sync_with(&SyncOptions::new().import(false)).unwrap();
}

/// For each asset, its GUID and its sidecar, which holds the labels and settings.
fn identities(project: &TestProject) -> BTreeMap<String, (Guid, String)> {
    let assets = project.db().assets().unwrap().into_iter();
    assets.map(|asset| (asset.path.to_string(), (asset.guid, project.text(&sidecar(asset.path.as_str()))))).collect()
}

fn play(seed: u64) {
    let mut generator = Generator { random: Rng::with_seed(seed), idle: Vec::new(), settled: Vec::new(), serial: 0 };
    let [calm, busy] = [(); 2].map(|()| TestProject::new());
    for number in 1..=ASSETS {
        let path = generator.new_path();
        let guid = Guid::from_bytes([number as u8; 16]);
        let text = format!("guid: {guid}\nlabels: [l{number}]\nsettings:\n  maxSize: {}\n", 1 << number);
        for project in [&calm, &busy] {
            project.write(&path, &path).write(&sidecar(&path), &text);
        }
        generator.settled.push(path);
    }
    for project in [&calm, &busy] {
        // A GUID that is minted from content would tell how much of the file had been written.
        sync(project.write("Assets.toml", "mint = 'path'"));
    }

    let mut story = Vec::new();
    for _ in 0..ROUNDS {
        for step in generator.round() {
            take(&calm, &step);
            take(&busy, &step);
            story.push(format!("{step:?}"));
            match generator.random.u8(..4) {
                0 | 1 => {
                    sync(&busy);
                    story.push("  sync".to_owned());
                }
                2 => {
                    busy.db().refresh().unwrap();
                    story.push("  query".to_owned());
                }
                _ => {}
            }
        }
        sync(&calm);
        sync(&busy);
        story.push("both sync".to_owned());
        let (expected, found) = (identities(&calm), identities(&busy));
        assert!(expected == found, "seed {seed}:\n{}\nexpected {expected:#?}\nfound {found:#?}", story.join("\n"));
    }
}

/// `ASSETDB_TEST_SEEDS` asks for more, and `ASSETDB_TEST_FIRST_SEED` for others.
#[test]
fn passes_in_the_middle_of_actions_change_no_guid_label_or_setting() {
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let first = setting("ASSETDB_TEST_FIRST_SEED", 0);
    for seed in first..first + setting("ASSETDB_TEST_SEEDS", 40) {
        play(seed);
    }
}
