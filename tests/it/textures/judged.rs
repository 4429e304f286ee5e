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

#[test]
#[ignore = "needs Pillow and texture2ddecoder"]
fn another_decoder_reads_every_member_of_etc2() {
    let (project, opaque) = (TestProject::new(), gradient(100, 75));
    let fading = paint(100, 75, |x, y| [opaque[(x, y)][0], opaque[(x, y)][1], 90, (x + y) as u8]);
    for level in ["Low", "Normal"] {
        for name in ["ETC2", "ETC2_RGB", "ETC2_RGBA", "EAC_R11", "EAC_RG11"] {
            let settings = format!("format: {name}, compressionLevel: {level}");
            project.write_with(
                &format!("Assets/Smooth/{name}-{level}.png"),
                encode(opaque.clone(), ImageFormat::Png),
                &settings,
            );
        }
        let settings = format!("format: ETC2, compressionLevel: {level}");
        project.write_with(
            &format!("Assets/Smooth/Alpha/{level}.png"),
            encode(fading.clone(), ImageFormat::Png),
            &settings,
        );
    }

    assert_eq!(project.sync().imported, 12);
    assert_eq!(judge_all(&project), 12);
}

#[test]
#[ignore = "needs Pillow and texture2ddecoder"]
fn another_reader_sees_the_same_pixels_in_psd_and_tiff() {
    let project = TestProject::new();
    for (name, file) in super::tiff::layouts().into_iter().map(|(name, file, _)| (format!("{name}.tif"), file)) {
        // Pillow has no mode for these.
        if !["planar-grey-alpha.tif", "grey-32.tif"].contains(&name.as_str()) {
            project.write_with(&format!("Assets/Exact/{name}"), file, RAW);
        }
    }
    for is_packed in [false, true] {
        let file = super::photoshop::Psd { is_packed, ..super::photoshop::Psd::of(&gradient(150, 9)) };
        project.write_with(&format!("Assets/Exact/{is_packed}.psd"), file.bytes(), RAW);
    }

    project.sync();

    assert!(judge_all(&project) >= 12);
}
