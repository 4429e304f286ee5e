//! Other people's models, judged by other people's tools.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use assetdb::{Asset, AssetType, Guid, ProblemCode, SyncOptions};
use glam::Vec3;

use super::glb::Glb;
use crate::support::{TestProject, png};

/// Cooks each model to a file, and gives its asset and that file.
fn cook_models(project: &TestProject, variant: Option<&str>) -> Vec<(Asset, PathBuf)> {
    let db = project.db();
    let models = db.assets().unwrap().into_iter().filter(|asset| asset.asset_type == AssetType::Model);
    let cooked: Vec<_> = models
        .filter(|asset| !asset.path.as_str().contains("Draco"))
        .map(|asset| {
            let file = format!("Cooked/{}/{}.glb", variant.unwrap_or("default"), asset.path);
            project.write(&file, db.payload(&asset, variant).unwrap().bytes);
            (asset, project.path(&file))
        })
        .collect();
    assert!(cooked.len() > 90, "only {} models", cooked.len());
    cooked
}

/// The corpus, indexed. Its textures take long to cook, and no model needs that.
fn indexed() -> TestProject {
    let project = TestProject::corpus("mixed");
    project
        .write("Assets.toml", "[variants.altered]\nflipUVs = true\ngenerateLODs = true\nscale = 2\nupAxis = \"Z\"\n");
    project.db().sync_with(&SyncOptions::new().import(false)).unwrap();
    project
}

#[test]
#[ignore = "needs the corpus, Node.js and gltf-validator"]
fn khronos_validator_finds_no_error_in_any_model() {
    let project = indexed();
    let cooked = [None, Some("altered")].map(|variant| cook_models(&project, variant)).concat();

    project.write(&format!("Cooked/Images/{}", Guid::from_bytes([0; 16])), png(4, 4, 1));
    for texture in cooked.iter().flat_map(|(model, _)| project.db().all_deps(model).unwrap()) {
        project.write(&format!("Cooked/Images/{}", texture.guid), project.read(texture.path.as_str()));
    }

    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/models/validate.cjs");
    let mut validate = assert_cmd::Command::new("node");
    validate.arg(script).arg(project.path("Cooked/Images")).args(cooked.iter().map(|(_, file)| file));

    validate.assert().success().stdout(format!("{} files read\n", cooked.len()));
}

#[derive(Debug)]
struct Shape {
    triangles: usize,
    low: Vec3,
    high: Vec3,
}

/// What assimp makes of a file, in metres and in world space.
fn as_assimp_sees(file: &Path, scratch: &Path) -> Shape {
    let options = ["-fobjnomtl", "--triangulate", "--pretransform-vertices", "--global-scale"];
    let run = Command::new("assimp").arg("export").args([file, scratch]).args(options).output().unwrap();
    assert!(run.status.success(), "{}: {}", file.display(), String::from_utf8_lossy(&run.stdout));
    let mut shape = Shape { triangles: 0, low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };
    for line in String::from_utf8_lossy(&std::fs::read(scratch).unwrap()).lines() {
        shape.triangles += usize::from(line.starts_with("f "));
        if let Some(numbers) = line.strip_prefix("v ") {
            let point =
                Vec3::from_slice(&numbers.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<_>>());
            (shape.low, shape.high) = (shape.low.min(point), shape.high.max(point));
        }
    }
    shape
}

#[test]
#[ignore = "needs the corpus and assimp"]
fn assimp_agrees_on_triangles_and_bounds() {
    let project = indexed();
    let scratch = project.path("Cooked/seen.obj");
    let mut disagreements = Vec::new();
    for (asset, file) in cook_models(&project, None) {
        let path = asset.path.as_str();
        let ours = as_assimp_sees(&file, &scratch);
        // assimp reads no FBX older than 2011. These four are all cubes.
        if path.contains("_6100_") {
            assert_eq!(ours.triangles, 12, "{path}");
            continue;
        }
        // It misreads quantised meshes, so the same model in floats stands in.
        let mut theirs = as_assimp_sees(&project.path(&path.replace("glTF-Quantized", "glTF")), &scratch);
        // Version 5.2 leaves 3ds Max's Z pointing up.
        if path.contains("/max_") && theirs.high.z > theirs.high.y {
            let Shape { low, high, .. } = theirs;
            (theirs.low, theirs.high) = (Vec3::new(low.x, low.z, -high.y), Vec3::new(high.x, high.z, -low.y));
        }
        let tolerance = (theirs.high - theirs.low).max_element() / 1000.0;
        let is_near = ours.low.abs_diff_eq(theirs.low, tolerance) && ours.high.abs_diff_eq(theirs.high, tolerance);
        if ours.triangles != theirs.triangles || (ours.low.is_finite() && !is_near) {
            disagreements.push(format!("{path}\n  cooked {ours:?}\n  source {theirs:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_scan_and_the_cook_agree_on_every_part_texture_and_triangle() {
    let project = indexed();
    let db = project.db();
    for (asset, _) in cook_models(&project, None) {
        let (info, glb) = (db.info(&asset).unwrap(), Glb::cooked(db, asset.path.as_str()));
        let guids = |lists: &[&str], is_file: bool| -> BTreeSet<String> {
            let items =
                lists.iter().flat_map(|list| glb.list(list)).filter(|item| item.get("uri").is_some() == is_file);
            items.filter_map(|item| Some(item["extras"]["guid"].as_str()?.to_owned())).collect()
        };
        let parts = info.sub_assets.iter().map(|part| part.guid.to_string()).collect();
        assert_eq!(guids(&["meshes", "materials", "animations", "images"], false), parts, "{}", asset.path);

        let needed = db.all_deps(&asset).unwrap().iter().map(|asset| asset.guid.to_string()).collect();
        assert!(guids(&["images"], true).is_subset(&needed), "{}", asset.path);

        let meshes = glb.list("meshes").iter().filter(|mesh| mesh["extras"]["guid"].is_string());
        let surfaces = meshes.flat_map(|mesh| mesh["primitives"].as_array().unwrap()).filter(|it| it["mode"] == 4);
        let triangles: usize = surfaces.map(|primitive| glb.triangles(primitive).len()).sum();
        assert_eq!(info.properties["triangles"], triangles as f64, "{}", asset.path);
    }

    let draco = db.assets().unwrap().into_iter().filter(|asset| asset.path.as_str().contains("Draco"));
    draco
        .filter(|asset| asset.asset_type == AssetType::Model)
        .for_each(|asset| assert!(db.payload(&asset, None).is_err()));
    let problems = db.problems().unwrap();
    assert_eq!(
        problems.iter().filter(|it| it.code == ProblemCode::Unsupported && it.message.contains("Draco")).count(),
        2
    );
}
