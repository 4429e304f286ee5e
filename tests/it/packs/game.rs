//! A small game to pack and load.

use std::fs;
use std::path::{Path, PathBuf};

use assetdb::runtime::Pack;
use assetdb::{Guid, PackOptions};

use crate::support::{TestProject, png};

pub const LEVEL: &str = "Assets/Levels/meadow.json";
pub const GRASS: &str = "Assets/Art/grass.png";
pub const ROCK: &str = "Assets/Art/rock.obj";
pub const MATERIAL: &str = "Assets/Art/rock.mtl";
pub const STONE: &str = "Assets/Art/stone.png";
pub const NOTES: &str = "Assets/notes.txt";

/// The level refers to the grass and the rock, whose material names the stone. Nothing refers to
/// the notes. Every file has a sidecar, and nothing is cooked yet.
pub fn game() -> TestProject {
    let project = TestProject::new();
    project.write("Assets.toml", "[variants.low]\nmaxSize = 32\n");
    add(&project, LEVEL, refer_to(&[GRASS, ROCK]));
    add(&project, GRASS, png(64, 64, 1));
    add(&project, STONE, png(64, 64, 2));
    add(&project, MATERIAL, "newmtl stone\nmap_Kd stone.png\n");
    add(&project, ROCK, "mtllib rock.mtl\no Rock\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl stone\nf 1/1 2/1 3/1\n");
    add(&project, NOTES, "Remember the milk.\n".repeat(20));
    project
}

/// Writes a file, and a sidecar with the GUID that [`id`] gives.
pub fn add(project: &TestProject, path: &str, content: impl AsRef<[u8]>) {
    project.write(path, content.as_ref());
    project.write(&format!("{path}.gmeta"), format!("guid: {}\n", id(path)));
}

pub fn id(path: &str) -> Guid {
    Guid::from_bytes(*blake3::hash(path.as_bytes()).as_bytes().first_chunk().unwrap())
}

pub fn ids(paths: &[&str]) -> Vec<Guid> {
    let mut guids: Vec<_> = paths.iter().map(|path| id(path)).collect();
    guids.sort();
    guids
}

/// A document that refers to these assets.
pub fn refer_to(paths: &[&str]) -> String {
    serde_json::json!({ "uses": ids(paths).iter().map(Guid::to_string).collect::<Vec<_>>() }).to_string()
}

/// Packs into the project's folder `name`.
pub fn pack(project: &TestProject, name: &str, options: PackOptions) -> PathBuf {
    project.db().pack(project.path(name), &options).unwrap();
    project.path(name)
}

pub fn paths_in(dir: &Path) -> Vec<String> {
    Pack::open(dir).unwrap().entries().unwrap().iter().map(|entry| entry.path.to_string()).collect()
}

/// The hashes of a pack's two files.
pub fn digest(dir: &Path) -> [blake3::Hash; 2] {
    ["index.bin", "data.pack"].map(|name| blake3::hash(&fs::read(dir.join(name)).unwrap()))
}
