//! Real projects, against the ids and edges that a separate script found in them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::support::{TestProject, corpus_folder};

#[derive(Deserialize)]
struct Key {
    guids: BTreeMap<String, String>,
    edges: BTreeSet<(String, String)>,
    missing: BTreeSet<(String, String)>,
}

/// Asserts that all of the key is found, and that indexing changes nothing.
fn indexed(name: &str) -> TestProject {
    let key = std::fs::read(corpus_folder().join(format!("expected/{name}.json"))).unwrap();
    let key: Key = serde_json::from_slice(&key).unwrap();
    let project = TestProject::corpus(name);
    let (before, db) = (project.snapshot(), project.fresh());

    let guids: BTreeMap<_, _> =
        db.assets().unwrap().into_iter().map(|asset| (asset.path.to_string(), asset.guid_text)).collect();
    let edges = db.edges().unwrap().into_iter().map(|edge| (edge.from.to_string(), edge.to.to_string())).collect();
    let missing = db
        .missing_references()
        .unwrap()
        .into_iter()
        .map(|missing| (missing.from.to_string(), missing.written))
        .collect();

    let wrong: Vec<_> = key.guids.iter().filter(|(path, guid)| guids.get(*path) != Some(guid)).collect();
    assert!(wrong.is_empty(), "ids not found: {wrong:#?}");
    for (what, expected, found) in [("edges", &key.edges, &edges), ("missing references", &key.missing, &missing)] {
        assert!(expected.is_subset(found), "{what} not found: {:#?}", expected.difference(found).collect::<Vec<_>>());
    }
    assert!(project.snapshot() == before);
    project
}

#[test]
#[ignore = "needs the corpus"]
fn mirror_gives_every_id_and_edge_and_its_binary_assets_more() {
    let project = indexed("unity");

    let lighting = project.needs("Assets/Mirror/Examples/Room/Scenes/MirrorRoomGame/LightingData.asset");
    assert!(lighting.iter().any(|path| path.ends_with("MirrorRoomGame/ReflectionProbe-0.exr")), "{lighting:?}");
    let missing = project.db().missing_references().unwrap();
    let image_script = missing.iter().find(|missing| missing.written == "fe87c0e1cc204ed48ad3b37840f39efc").unwrap();
    assert!(image_script.external && missing.iter().any(|missing| !missing.external));
}

#[test]
#[ignore = "needs the corpus"]
fn open_rpg_gives_every_id_and_edge_and_its_compressed_resources_more() {
    let needed = indexed("open_rpg").needs("assets/items/bomb.atlastex");

    assert!(needed.len() == 1 && needed[0].ends_with(".png"), "{needed:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn the_platformer_gives_every_id_and_edge_and_its_compressed_scene_more() {
    assert!(indexed("platformer_3d").needs("stage/grid_map.scn").contains(&"stage/tiles.tres".to_owned()));
}
