//! Texture cooking against the bare encoders that a studio would otherwise script.
//!
//! It uses the photographs of the corpus where `ASSETDB_CORPUS` names it, and else pictures that
//! it paints itself. Our side is a whole `assetdb sync` of a new project: start-up, hashing,
//! decoding, mipmaps, encoding and writing.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use assetdb::AssetDb;
use ctt_intel_texture_compressor::{RgbaSurface, bc7};
use image::RgbImage;
use rayon::prelude::*;

use crate::bench::Bench;
use crate::table::Target;
use crate::timing::{self, side_by_side};

const ROUNDS: usize = 3;

pub fn run(bench: &mut Bench) {
    let (photographs, origin) = photographs(&bench.folder("photographs"));
    let project = |rule: &str| Project::new(bench, &photographs, rule);
    let [plain, normal, high, bc1, bc5] = [
        "compressionLevel = 'None'",
        "compressionLevel = 'Normal'",
        "compressionLevel = 'High'",
        "format = 'BC1'",
        "textureType = 'NormalMap'",
    ]
    .map(project);
    let work = |what: &str| format!("{what}, {} {origin}", photographs.len());

    plain.cook(bench);
    let chains = plain.textures();
    let mut bare = || {
        timing::time(|| chains.iter().map(|chain| ispc(chain, &bc7::opaque_very_fast_settings())).collect::<Vec<_>>())
    };
    let [ours, theirs] = side_by_side(ROUNDS, [&mut || normal.cook(bench), &mut bare]);
    bench.table.compare(&work("BC7 Normal"), ours, "bare ISPC veryfast", theirs, Target::Faster(5.0));

    let quality = |project: &Project| -> Vec<f64> {
        project.textures().iter().zip(&chains).map(|(cooked, chain)| psnr(&chain[0], &cooked[0].data)).collect()
    };
    high.cook(bench);
    let basic: Vec<_> =
        chains.iter().map(|chain| psnr(&chain[0], &ispc(&chain[..1], &bc7::opaque_basic_settings()))).collect();
    // Some pictures, such as a noisy normal map, are beyond the target for the slow encoder too.
    let (within, beyond): (Vec<_>, Vec<_>) =
        quality(&normal).into_iter().zip(&basic).partition(|(_, basic)| **basic >= 45.0);
    let worst = within.iter().map(|(ours, _)| *ours).fold(f64::INFINITY, f64::min);
    let which = format!("BC7 Normal, worst PSNR of the {} where ISPC basic reaches 45 dB", within.len());
    bench.table.judge(&which, &format!("{worst:.1} dB"), "45 dB or more", worst >= 45.0);
    for (ours, basic) in beyond {
        bench.table.record(&format!("BC7 Normal, PSNR where ISPC basic has {basic:.1} dB"), &format!("{ours:.1} dB"));
    }
    let loss = basic.iter().zip(quality(&high)).map(|(theirs, ours)| theirs - ours).fold(f64::NEG_INFINITY, f64::max);
    bench.table.judge("BC7 High, worst loss to ISPC basic", &format!("{loss:.2} dB"), "0.2 dB or less", loss <= 0.2);

    for (name, project, options) in [("BC1", bc1, &["-fast", "-bc1"][..]), ("BC5", bc5, &["-normal", "-bc5"])] {
        if !timing::installed("nvcompress") {
            bench.table.skip(&work(name), "nvcompress");
            continue;
        }
        let out = bench.folder("nvcompress").join("out.dds");
        let one = |source| timing::run(Command::new("nvcompress").arg("-silent").args(options).arg(source).arg(&out));
        let [ours, theirs] =
            side_by_side(ROUNDS, [&mut || project.cook(bench), &mut || photographs.iter().map(one).sum()]);
        bench.table.compare(
            &work(name),
            ours,
            &format!("nvcompress {}", options.join(" ")),
            theirs,
            Target::Faster(5.0),
        );
    }
    oversized(bench);
}

/// Each of these is a gigabyte once decoded, so only the budget keeps them from being held all at once.
fn oversized(bench: &mut Bench) {
    const BUDGET: u64 = 4 << 30;
    let root = bench.folder("oversized");
    let assets = root.join("Assets");
    fs::create_dir(&assets).expect("the scratch folder is writable");
    let picture = image::RgbaImage::from_fn(16_384, 16_384, |x, y| [x as u8, y as u8, 0, 255].into());
    picture.save(assets.join("0.png")).expect("the scratch folder is writable");
    drop(picture);
    let file = fs::read(assets.join("0.png")).expect("the picture is readable");
    for copy in 1..6 {
        // A byte after the end, or one cook would serve for all.
        fs::write(assets.join(format!("{copy}.png")), [&file[..], &[copy]].concat())
            .expect("the scratch folder is writable");
    }
    let work = "Six 16,384-pixel squares, 8 workers, peak memory";
    match timing::run_with_peak_memory(&mut bench.assetdb(&root, &["sync", "-j", "8"])) {
        (_, Some(peak)) => bench.table.judge(work, &format!("{} MiB", peak >> 20), "the 4 GiB budget", peak <= BUDGET),
        (_, None) => bench.table.skip(work, "GNU time"),
    }
}

/// The source files, and a word for what they are.
fn photographs(scratch: &Path) -> (Vec<PathBuf>, &'static str) {
    let Some(corpus) = std::env::var_os("ASSETDB_CORPUS") else {
        let painted = (0..4).map(|seed| {
            let path = scratch.join(format!("{seed}.png"));
            paint(seed).save(&path).expect("the scratch folder is writable");
            path
        });
        return (painted.collect(), "painted pictures");
    };
    let (mut found, mut unread) = (Vec::new(), vec![Path::new(&corpus).join("mixed/Assets/Textures/PBR")]);
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(fs::read_dir(&path).expect("the corpus is readable").flatten().map(|entry| entry.path()));
        } else if path.extension().is_some_and(|extension| extension == "png" || extension == "jpg") {
            found.push(path);
        }
    }
    found.sort();
    (found, "photographs")
}

/// Broad shapes, hard edges and grain, which between them reach most of an encoder's modes.
fn paint(seed: u64) -> RgbImage {
    let mut random = fastrand::Rng::with_seed(seed);
    let waves: [[f32; 3]; 3] = [(); 3].map(|()| [random.f32() / 20.0, random.f32() / 20.0, random.f32() * 6.0]);
    RgbImage::from_fn(2048, 1024, |x, y| {
        let grain = random.f32() * 10.0 + if (x / 37 + y / 53) % 3 == 0 { 40.0 } else { 0.0 };
        waves
            .map(|[across, down, phase]| {
                (100.0 + 80.0 * (x as f32 * across + y as f32 * down + phase).sin() + grain) as u8
            })
            .into()
    })
}

struct Project(PathBuf);

struct Level {
    width: u32,
    height: u32,
    data: Vec<u8>,
}

impl Project {
    fn new(bench: &Bench, photographs: &[PathBuf], setting: &str) -> Self {
        let root = bench.folder("textures");
        let config = format!("[[rules]]\nglob = '**'\nsettings = {{ maxSize = 16384, {setting} }}\n");
        fs::write(root.join("Assets.toml"), config).expect("the scratch folder is writable");
        fs::create_dir(root.join("Assets")).expect("the scratch folder is writable");
        for source in photographs {
            let name = source.file_name().expect("a photograph is a file");
            fs::copy(source, root.join("Assets").join(name)).expect("the photograph is readable");
        }
        Self(root)
    }

    /// The time of a sync with no library.
    fn cook(&self, bench: &Bench) -> Duration {
        if self.0.join("Library").exists() {
            fs::remove_dir_all(self.0.join("Library")).expect("the library can be deleted");
        }
        timing::run(&mut bench.assetdb(&self.0, &["sync"]))
    }

    /// The levels of each cooked texture, by path.
    fn textures(&self) -> Vec<Vec<Level>> {
        let db = AssetDb::open(&self.0).expect("the project opens");
        let read = |asset: assetdb::Asset| {
            let payload = db.payload(asset.guid, None).expect("the texture is cooked");
            let file = ktx2::Reader::new(&payload.bytes[..]).expect("the payload is KTX2");
            let (width, height) = (file.header().pixel_width, file.header().pixel_height);
            let level = |(at, level): (usize, ktx2::Level<'_>)| Level {
                width: (width >> at).max(1),
                height: (height >> at).max(1),
                data: level.data.to_vec(),
            };
            file.levels().enumerate().map(level).collect()
        };
        db.assets().expect("the catalog is readable").into_iter().map(read).collect()
    }
}

/// Intel's encoder alone, on all cores. It takes whole blocks only, so the last two levels are left out.
/// Returns the first level.
fn ispc(chain: &[Level], settings: &bc7::EncodeSettings) -> Vec<u8> {
    let encode = |Level { width, data, .. }: &Level| -> Vec<u8> {
        let row = |strip| bc7::compress_blocks(settings, &RgbaSurface::new(strip, *width, 4, width * 4));
        data.par_chunks(*width as usize * 16).map(row).collect::<Vec<_>>().concat()
    };
    let whole = chain.iter().filter(|level| level.width.is_multiple_of(4) && level.height.is_multiple_of(4));
    whole.map(encode).collect::<Vec<_>>().swap_remove(0)
}

/// Over red, green and blue.
fn psnr(original: &Level, bc7: &[u8]) -> f64 {
    let (width, height) = (original.width as usize, original.height as usize);
    let mut squares = 0;
    for (at, block) in bc7.chunks(16).enumerate() {
        let mut pixels = [[0; 4]; 16];
        bcdec_rs::bc7(block, pixels.as_flattened_mut(), 16);
        for (inside, pixel) in pixels.iter().enumerate() {
            let (x, y) = (at % width.div_ceil(4) * 4 + inside % 4, at / width.div_ceil(4) * 4 + inside / 4);
            if x < width && y < height {
                let wanted = &original.data[(y * width + x) * 4..][..3];
                squares += wanted.iter().zip(pixel).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum::<u64>();
            }
        }
    }
    10.0 * (255.0 * 255.0 * (width * height * 3) as f64 / (squares as f64).max(1.0)).log10()
}
