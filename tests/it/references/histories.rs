//! After any `mv` or `replace`, the graph is the same under the renaming, and no other byte has changed.

use std::collections::{BTreeMap, BTreeSet};

use assetdb::{EditOptions, Error, Guid};
use fastrand::Rng;
use regex::Regex;

use crate::support::{TestProject, png};

const FOLDERS: [&str; 5] = ["Assets", "Assets/a", "Assets/a/b", "Assets/c d", "Assets/é"];
/// An extension, and a line of such a file with `@` for the path.
const FORMATS: [(&str, &str); 5] = [
    ("yaml", "- image: @ # kept"),
    ("json", "[\"@\", 1]"),
    ("xml", "<a b=\"@\"/>"),
    ("lua", "load('@')"),
    ("ini", "k=@"),
];

fn relative(folder: &str, target: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (folder.split('/').collect(), target.split('/').collect());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    [&vec![".."; from.len() - shared][..], &to[shared..]].concat().join("/")
}

fn project(random: &mut Rng) -> TestProject {
    let project = TestProject::new();
    let images: Vec<_> =
        (0..6).map(|number| format!("{}/i{}.png", random.choice(FOLDERS).unwrap(), number % 4)).collect();
    for (image, seed) in images.iter().zip(1..) {
        project.write(image, png(4, 4, seed));
    }
    for (number, (extension, line)) in FORMATS.into_iter().enumerate() {
        let folder = random.choice(FOLDERS).unwrap();
        let mut text = String::new();
        for _ in 0..4 {
            let target = random.choice(&images).unwrap();
            let spellings = [relative(folder, target), target.clone(), target["Assets".len()..].to_owned()];
            text += &format!("{}\n", line.replace('@', random.choice(&spellings).unwrap()));
        }
        project.write(&format!("{folder}/d{number}.{extension}"), text);
    }
    project.synced()
}

fn graph(project: &TestProject) -> BTreeSet<(Guid, Guid)> {
    project
        .db()
        .edges()
        .unwrap()
        .iter()
        .map(|edge| (project.guid(edge.from.as_str()), project.guid(edge.to.as_str())))
        .collect()
}

/// Each asset's bytes, with `@` for each path.
fn contents(project: &TestProject) -> BTreeMap<Guid, String> {
    let path = Regex::new(r"(?:(?:\.\.|Assets|a|b|c d|é|m\d+)?/)*[in]\d+\.png").unwrap();
    let masked = |file: &str| path.replace_all(&String::from_utf8_lossy(&project.read(file)), "@").into_owned();
    project.db().assets().unwrap().iter().map(|asset| (asset.guid, masked(asset.path.as_str()))).collect()
}

/// `ASSETDB_TEST_SEEDS` asks for more.
#[test]
fn random_moves_and_replacements_keep_the_graph_and_all_other_bytes() {
    let mut edits_made = 0;
    for seed in 0..std::env::var("ASSETDB_TEST_SEEDS").map_or(10, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let project = project(&mut random);
        let (db, bytes, mut wanted) = (project.db(), contents(&project), graph(&project));
        for step in 0..12 {
            let assets = db.assets().unwrap();
            let (one, other) = (random.choice(&assets).unwrap(), random.choice(&assets).unwrap());
            let (folder, kind) = (random.choice(FOLDERS).unwrap(), random.u8(..4));
            let outcome = match kind {
                0 => db.replace(one, other, &EditOptions::new().dry_run(one.path.extension() != "png")),
                1 => db.mv(one.path.folder(), &format!("{folder}/m{step}")),
                2 if one.path.extension() == "png" => db.mv(one, &format!("{folder}/n{step}.png")),
                _ => db.mv(one, &format!("{folder}/")),
            };
            match outcome {
                Err(Error::Refused(_)) => {}
                outcome => {
                    assert_eq!(outcome.unwrap().problems, [], "seed {seed}, step {step}");
                    edits_made += 1;
                    if kind == 0 {
                        wanted = wanted
                            .iter()
                            .map(|&(from, to)| (from, if to == one.guid { other.guid } else { to }))
                            .collect();
                    }
                }
            }
            assert_eq!(graph(&project), wanted, "seed {seed}, step {step}");
            assert_eq!(contents(&project), bytes, "seed {seed}, step {step}");
        }
        project.sync();
        project.assert_equals_fresh_rebuild();
    }
    assert!(edits_made > 6);
}
