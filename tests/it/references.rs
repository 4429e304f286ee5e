//! References by path, in any text, and all that rests on them.

mod code;
mod detection;
mod histories;
mod rewriting;
mod rules;
mod saved_by_people;
mod sites;
mod unused;

use assetdb::Asset;

use crate::support::{TestProject, png};

/// A project with a distinct image at each of `images`, below `Assets`.
fn with_images(images: &[&str]) -> TestProject {
    let project = TestProject::new();
    for (path, seed) in images.iter().zip(1..) {
        project.write(&format!("Assets/{path}"), png(4, 4, seed));
    }
    project
}

/// Without `Assets/`.
fn short(assets: &[Asset]) -> Vec<String> {
    assets.iter().map(|asset| asset.path.as_str().trim_start_matches("Assets/").to_owned()).collect()
}

fn deps(project: &TestProject, path: &str) -> Vec<String> {
    project.db().refresh().unwrap();
    short(&project.db().deps(path).unwrap())
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
