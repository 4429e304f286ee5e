//! Images and texture containers, cooked and read back by decoders that are not the handler's.

mod aseprite;
mod bad_files;
mod containers;
mod formats;
mod judged;
mod mipmaps;
mod photoshop;
mod readers;
mod roles;
mod settings;
mod shapes;
mod tiff;

use std::io::Cursor;

use assetdb::runtime::Texture;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use ktx2::Format;

use crate::support::TestProject;
use crate::thumbnails::thumbnail;

const RAW: &str = "compressionLevel: None";

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn paint(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba(pixel(x, y)))
}

/// Smooth and opaque, and different along each axis.
pub fn gradient(width: u32, height: u32) -> RgbaImage {
    paint(width, height, |x, y| [(60 + x * 120 / width) as u8, (40 + y * 120 / height) as u8, 90, 255])
}

fn parse(file: Vec<u8>) -> Texture {
    ktx2::Reader::new(&file[..]).expect("the payload is KTX2");
    Texture::parse(file.into()).unwrap()
}

fn cook(project: &TestProject, image: &RgbaImage, settings: &str) -> Texture {
    parse(project.cook("Assets/a.png", encode(image.clone(), ImageFormat::Png), settings))
}

/// The pixels that a file cooks to without compression.
fn pixels(project: &TestProject, path: &str, file: impl AsRef<[u8]>) -> RgbaImage {
    decode(&parse(project.cook(path, file, RAW)), 0)
}

#[track_caller]
fn assert_near(found: [u8; 4], wanted: [u8; 4], tolerance: u8) {
    assert!(
        found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= tolerance),
        "{found:?}, not {wanted:?}"
    );
}

/// The first pixel of a level in RGBA16F.
fn first_halves(texture: &Texture, level: usize) -> [f32; 4] {
    std::array::from_fn(|at| half::f16::from_le_bytes(texture.levels[level].as_chunks().0[at]).to_f32())
}

fn format(texture: &Texture) -> Format {
    Format::new(texture.vk_format).unwrap()
}

/// The first image of a level, for RGBA8 and the BC formats that hold bytes.
fn decode(texture: &Texture, level: usize) -> RgbaImage {
    let (width, height) = ((texture.width >> level).max(1), (texture.height >> level).max(1));
    let data = &texture.levels[level];
    let blocks = |size: usize, channels: usize, decode: fn(&[u8], &mut [u8], usize)| {
        paint(width, height, |x, y| {
            let (mut block, mut pixel) = ([0; 64], [0, 0, 0, 255]);
            decode(&data[(y / 4 * width.div_ceil(4) + x / 4) as usize * size..], &mut block, 4 * channels);
            pixel[..channels].copy_from_slice(&block[(y % 4 * 4 + x % 4) as usize * channels..][..channels]);
            pixel
        })
    };
    match format(texture) {
        Format::R8G8B8A8_SRGB | Format::R8G8B8A8_UNORM => {
            RgbaImage::from_raw(width, height, data[..(width * height * 4) as usize].to_vec()).unwrap()
        }
        Format::BC1_RGBA_SRGB_BLOCK | Format::BC1_RGBA_UNORM_BLOCK => blocks(8, 4, bcdec_rs::bc1),
        Format::BC3_SRGB_BLOCK => blocks(16, 4, bcdec_rs::bc3),
        Format::BC4_UNORM_BLOCK => blocks(8, 1, |block, out, pitch| bcdec_rs::bc4(block, out, pitch, false)),
        Format::BC5_UNORM_BLOCK => blocks(16, 2, |block, out, pitch| bcdec_rs::bc5(block, out, pitch, false)),
        Format::BC7_SRGB_BLOCK | Format::BC7_UNORM_BLOCK => blocks(16, 4, bcdec_rs::bc7),
        other => panic!("no decoder for {other:?}"),
    }
}

/// The largest difference in the first `channels` of any pixel.
fn difference(a: &RgbaImage, b: &RgbaImage, channels: usize) -> u8 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).flat_map(|(a, b)| (0..channels).map(|at| a[at].abs_diff(b[at]))).max().unwrap()
}
