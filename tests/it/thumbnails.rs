//! Thumbnails: drawn on demand, and never stale.

use std::fs;

use assetdb::{AssetType, Error};
use image::{ImageFormat, RgbaImage};

use crate::audio::tone;
use crate::support::TestProject;
use crate::textures::{encode, paint};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn flat(color: [u8; 4]) -> Vec<u8> {
    encode(paint(512, 64, |_, _| color), ImageFormat::Png)
}

pub fn thumbnail(project: &TestProject, path: &str) -> RgbaImage {
    project.db().refresh().unwrap();
    let file = project.db().thumbnail(path).unwrap().unwrap_or_else(|| panic!("{path} has no thumbnail"));
    image::load_from_memory_with_format(&fs::read(file).unwrap(), ImageFormat::Png).unwrap().into_rgba8()
}

#[test]
fn a_thumbnail_is_drawn_when_asked_for_and_only_once() {
    let project = TestProject::new();
    project.write("Assets/a.png", flat(RED)).sync();
    let wanted = format!("Library/Thumbnails/{}.thumb", project.guid("Assets/a.png"));
    assert!(!project.exists(&wanted));

    assert_eq!(project.json(&["info", "Assets/a.png"])["thumbnail"], wanted);

    let drawn = project.path(&wanted).metadata().unwrap().modified().unwrap();
    assert_eq!(thumbnail(&project, "Assets/a.png"), paint(256, 32, |_, _| RED));
    project.cli(&["thumbnail", "Assets/a.png"]).assert().success().stdout(format!("{wanted}\n"));
    assert_eq!(project.path(&wanted).metadata().unwrap().modified().unwrap(), drawn);
}

#[test]
fn a_new_source_or_a_damaged_thumbnail_is_drawn_again() {
    let project = TestProject::new();
    thumbnail(project.write("Assets/a.png", flat(RED)), "Assets/a.png");

    assert_eq!(thumbnail(project.write("Assets/a.png", flat(BLUE)), "Assets/a.png")[(0, 0)].0, BLUE);

    let file = project.db().thumbnail("Assets/a.png").unwrap().unwrap();
    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..whole.len() - 30]).unwrap();
    assert_eq!(thumbnail(&project, "Assets/a.png")[(0, 31)].0, BLUE);
}

#[test]
fn a_model_is_drawn_again_when_only_its_material_changes() {
    let project = TestProject::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    project.write("Assets/a.obj", format!("mtllib a.mtl\nusemtl paint\n{corners}"));
    let is_red = |color: &str| {
        let image = thumbnail(project.write("Assets/a.mtl", format!("newmtl paint\nKd {color}\n")), "Assets/a.obj");
        image.pixels().any(|pixel| pixel[0].saturating_sub(pixel[2]) > 60)
    };

    assert!(is_red("1 0 0"));
    assert!(!is_red("0 0 1"));
}

#[test]
fn a_waveform_is_tall_only_where_there_is_audio() {
    let (project, mut audio) = (TestProject::new(), tone(440.0));
    let half = audio.len() / 2;
    audio[half..].fill(0);

    let image = thumbnail(project.write("Assets/a.wav", audio), "Assets/a.wav");

    let height = |x| (0..image.height()).filter(|&y| image[(x, y)] != image[(0, 0)]).count();
    assert!(height(60) > 20 && height(200) <= 1, "{} and {}", height(60), height(200));
}

#[test]
fn a_text_has_none_and_a_broken_image_says_why() {
    let project = TestProject::new();
    project.write("Assets/a.txt", "words").write("Assets/a.png", &flat(RED)[..60]).sync();

    assert_eq!(project.db().thumbnail("Assets/a.txt").unwrap(), None);
    assert!(matches!(project.db().thumbnail("Assets/a.png"), Err(Error::ImportFailed { .. })));
    project.cli(&["thumbnail", "Assets/a.txt"]).assert().code(1);
    project.cli(&["info", "Assets/a.png"]).assert().success();
}

#[test]
fn unity_and_godot_projects_have_them_without_a_cook() {
    let (unity, godot) = (TestProject::new(), TestProject::new());
    unity.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.0f1\n");
    unity.write("Assets/a.png.meta", "fileFormatVersion: 2\nguid: 0906f4ebc3f0431bbcea132c88ab0c3f\n");
    godot.write("project.godot", "config_version=5\n");

    for project in [unity, godot] {
        assert_eq!(thumbnail(project.write("Assets/a.png", flat(RED)), "Assets/a.png")[(0, 0)].0, RED);
        assert!(!project.exists("Assets/a.png.gmeta"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_audio_file_and_container_of_the_corpus_has_one_unless_its_texels_are_opaque() {
    let project = TestProject::corpus("mixed");
    project.write(".ghostignore", "*.png\n*.jpg\n");
    project.db().refresh().unwrap();

    let assets = [AssetType::Texture, AssetType::Audio].map(|kind| project.assets_of(kind)).concat();

    assert!(assets.len() > 35);
    for asset in assets {
        let is_opaque = asset.path.as_str().contains("BasisU");
        assert_eq!(project.db().thumbnail(&asset).unwrap().is_none(), is_opaque, "{}", asset.path);
    }
}
