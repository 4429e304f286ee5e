//! Cut-off, mislabelled and oversized files.

use assetdb::ProblemCode::{BadSetting, ImportFailed};
use assetdb::Status;
use ddsfile::DxgiFormat;

use super::containers::{dds, ktx};
use super::*;
use crate::cooking::{assert_no_panics, assert_problem, damage};

/// A small, whole file of every kind.
fn samples() -> Vec<(String, Vec<u8>)> {
    let mut random = fastrand::Rng::with_seed(3);
    let image = DynamicImage::from(RgbaImage::from_fn(24, 24, |_, _| Rgba(random.u32(..).to_le_bytes())));
    let mut files = Vec::new();
    for extension in ["png", "jpg", "tga", "bmp", "webp", "tif", "hdr", "exr"] {
        let pixels: DynamicImage =
            if matches!(extension, "hdr" | "exr") { image.to_rgb32f().into() } else { image.to_rgb8().into() };
        files.push((format!("a.{extension}"), encode(pixels, ImageFormat::from_extension(extension).unwrap())));
    }
    files.push(("a.dds".into(), dds(DxgiFormat::BC7_UNorm, 2)));
    files.push(("a.ktx".into(), ktx([0x1401, 0x1908, 0x8058], (24, 24), image.as_bytes(), u32::to_le_bytes)));
    files.push(("a.ktx2".into(), TestProject::new().cook("Assets/a.png", &files[0].1, "")));
    files.push(("a.psd".into(), super::photoshop::Psd::of(&image.to_rgba8()).bytes()));
    files.push((
        "a.psb".into(),
        super::photoshop::Psd { is_psb: true, ..super::photoshop::Psd::of(&image.to_rgba8()) }.bytes(),
    ));
    files.push(("a.aseprite".into(), super::aseprite::sample()));
    files
}

/// A PNG that claims this size, with `padding` bytes of nonsense for pixels.
fn claiming(width: u32, height: u32, padding: usize) -> Vec<u8> {
    let chunk = |body: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(body);
        [&(body.len() as u32 - 4).to_be_bytes(), body, &crc.sum().to_be_bytes()].concat()
    };
    let header = [b"IHDR", &width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
    [b"\x89PNG\r\n\x1A\n".to_vec(), chunk(&header), chunk(&[b"IDAT", &vec![0; padding][..]].concat())].concat()
}

#[test]
fn a_cut_off_file_of_any_kind_fails_alone_and_once() {
    let (project, samples) = (TestProject::new(), samples());
    for (name, bytes) in &samples {
        project.write(&format!("Assets/whole/{name}"), bytes);
        project.write(&format!("Assets/cut/{name}"), &bytes[..bytes.len() * 3 / 4]);
        project.write(&format!("Assets/empty/{name}"), "");
    }

    let report = project.sync();

    for (name, _) in &samples {
        assert_problem(&report, &format!("Assets/cut/{name}"), ImportFailed, "cut short");
        assert_problem(&report, &format!("Assets/empty/{name}"), ImportFailed, "empty");
        assert_eq!(project.db().asset(&format!("Assets/whole/{name}")).unwrap().status, Status::UpToDate);
    }
    assert_eq!((report.imported, report.failed, project.sync().failed), (14, 28, 0));
}

#[test]
fn a_mislabelled_file_is_told_its_real_extension() {
    let project = TestProject::new();
    project.write("Assets/photo.png", encode(image::RgbImage::new(8, 8), ImageFormat::Jpeg));
    project.write("Assets/icon.tga", encode(gradient(8, 8), ImageFormat::Png));
    project.write("Assets/page.jpg", "<html>404 Not Found</html>");

    let report = project.sync();

    assert_problem(&report, "Assets/photo.png", ImportFailed, "Change its extension to .jpg");
    assert_problem(&report, "Assets/icon.tga", ImportFailed, "holds a PNG image");
    assert_problem(&report, "Assets/page.jpg", ImportFailed, "no image of a known kind");
}

#[test]
fn what_a_header_claims_is_checked_before_it_is_allocated() {
    let project = TestProject::with(["Assets/good.png"]);
    let mut deep = dds(DxgiFormat::BC7_UNorm, 2);
    deep[140..144].copy_from_slice(&u32::MAX.to_le_bytes());
    project.write("Assets/deep.dds", deep);
    project.write("Assets/vast.png", claiming(100_000, 100_000, 10));
    project.write("Assets/vast.ktx", ktx([0x1401, 0x1908, 0x8058], (u32::MAX, u32::MAX), &[0; 4], u32::to_le_bytes));
    project.write("Assets/vast.tga", b"\0\0\x02\0\0\0\0\0\0\0\0\0\xFF\xFF\xFF\xFF\x20\0");
    project.write("Assets/vast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n");
    let hollow = ["Assets/1.png", "Assets/2.png", "Assets/3.png", "Assets/4.png"];
    for (at, path) in hollow.iter().enumerate() {
        project.write(path, claiming(16_384, 16_384, at * 40_000));
    }

    let report = project.sync();

    for name in ["deep.dds", "vast.png", "vast.ktx", "vast.tga", "vast.hdr"] {
        assert_problem(&report, &format!("Assets/{name}"), ImportFailed, "too large");
    }
    hollow.iter().for_each(|path| assert_problem(&report, path, ImportFailed, "cut short"));
    assert_eq!(report.imported, 1);
}

#[test]
fn damage_anywhere_panics_no_decoder() {
    let project = TestProject::new();
    project.write("Assets.toml", "[[rules]]\nglob = '**'\nsettings = { maxSize = 64 }\n");
    samples().iter().for_each(|(name, bytes)| damage(&project, name, bytes));

    assert_no_panics(&project.sync());
}

#[test]
fn a_misspelt_value_lists_the_right_ones() {
    let report =
        TestProject::new().write_with("Assets/a.png", encode(gradient(4, 4), ImageFormat::Png), "format: BC9").sync();

    assert!(report.problems.iter().any(|problem| problem.code == BadSetting && problem.message.contains("BC7")));
}
