//! Other people's files, and other people's decoders.

use assetdb::{AssetType, Status};

use super::*;
use crate::cooking::judge;

/// Has `judge.py` compare every texture of a synced project with its source.
fn judge_all(project: &TestProject) -> usize {
    let (db, textures) = (project.db(), project.assets_of(AssetType::Texture));
    let mut arguments = Vec::new();
    for texture in &textures {
        assert_eq!(texture.status, Status::UpToDate, "{}", texture.path);
        let cooked = project.path(&format!("out/{}.ktx2", texture.guid));
        db.extract(texture, None, &cooked).unwrap();
        // DDS cannot carry them all.
        let _ = db.extract(texture, None, cooked.with_extension("dds"));
        arguments.extend([project.path(texture.path.as_str()), cooked]);
    }
    judge("textures/judge.py", arguments);
    textures.len()
}

#[test]
#[ignore = "needs the corpus, Pillow and texture2ddecoder"]
fn every_texture_of_the_corpus_cooks_and_another_decoder_reads_it() {
    let project = TestProject::corpus("mixed");
    project.write(".ghostignore", "*.gltf\n*.glb\n*.fbx\n*.obj\nAudio/\n");

    let report = project.sync();

    assert_eq!(report.failed, 0, "{:#?}", report.problems);

    assert!(judge_all(&project) >= 320);
    let basis = "Assets/Textures/KTX2/StainedGlassLamp/glTF-KTX-BasisU/StainedGlassLamp_hardware_normal.ktx2";
    let (before, after) =
        (parse(project.read(basis)), parse(project.cook(basis, project.read(basis), "wrapMode: Clamp")));
    assert_eq!(after.metadata("assetdb.wrapMode"), Some(&b"Clamp"[..]));
    assert!(before.levels.iter().zip(&after.levels).all(|(before, after)| **before == **after));
}

#[test]
#[ignore = "needs Pillow and texture2ddecoder"]
fn another_decoder_reads_every_block_format() {
    let (project, file) = (TestProject::new(), encode(gradient(100, 75), ImageFormat::Png));
    let astc = [4, 5, 6, 8, 10, 12].map(|side| format!("ASTC_{side}x{side}"));
    for name in ["BC1", "BC3", "BC4", "BC5", "BC6H", "BC7", "RGBA8"].into_iter().chain(astc.iter().map(String::as_str))
    {
        for level in ["Low", "Normal", "High"] {
            // The decoder gives BC6H's linear light as bytes.
            let settings = format!("format: {name}, compressionLevel: {level}, isSRGB: {}", name != "BC6H");
            project.write_with(&format!("Assets/Smooth/{name}-{level}.png"), &file, &settings);
        }
    }

    assert_eq!(project.sync().imported, 39);
    assert_eq!(judge_all(&project), 39);
}
