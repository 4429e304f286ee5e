//! The HTTP service, over real loopback connections. `tests/browser` drives the page.

mod browsing;
mod client;
mod edits;
mod events;
mod files;
mod guard;
mod life;
mod questions;
mod references;
mod transfers;

use crate::support::{TestProject, png};

const STEEL: &str = "00000000-0000-4000-8000-000000000001";
const SWORD: &str = "00000000-0000-4000-8000-000000000002";

/// A level uses a material, which uses a texture. One more texture is used by nothing.
fn game() -> TestProject {
    let project = TestProject::new();
    project.write("Assets.toml", "roots = [\"Assets/level.scene\"]\n");
    project.write("Assets/level.scene", format!("{{\"material\": \"{SWORD}\"}}"));
    project.write("Assets/Hero/sword.mat", format!("{{\n\"albedo\": \"{STEEL}\"}}"));
    project.write("Assets/Hero/sword.mat.gmeta", format!("guid: {SWORD}\n"));
    project.write("Assets/Hero/steel.png", png(16, 16, 1));
    project.write("Assets/Hero/steel.png.gmeta", format!("guid: {STEEL}\n"));
    project.write("Assets/Old/rust.png", png(32, 32, 2));
    project
}
