//! Loads one level both ways: from a project's loose files, and from a pack.
//!
//! ```text
//! cargo run --example game                    a small project that it makes itself
//! cargo run --example game -- PROJECT LEVEL   your own project, and the path of any asset in it
//! ```

use std::error::Error;
use std::fs;
use std::path::Path;

use assetdb::runtime::{AssetHandle, Assets, Bytes, LoadOptions, Texture, Vfs};
use assetdb::{AssetDb, Guid, PackOptions, PayloadType};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (project, level) = match arguments.as_slice() {
        [project, level] => (Path::new(project), level.as_str()),
        [] => (scratch.path(), make_project(scratch.path())?),
        _ => return Err("usage: game [PROJECT LEVEL]".into()),
    };
    let db = AssetDb::open(project)?;
    db.sync()?;
    let level = db.asset(level)?.guid;

    println!("In development:");
    let assets = Assets::builder(Vfs::new(db.loose_source())).manual_reload().build();
    let held = play(&assets, level)?;
    if arguments.is_empty() {
        paint(&project.join("Assets/grass.png"), 128)?;
        db.sync()?; // An editor would leave this to `db.watch()`.
        for guid in assets.reload_changed()? {
            println!("  reloaded {}", describe(&assets, guid)?);
        }
    }
    drop(held);

    println!("Shipped:");
    let pack = scratch.path().join("pack");
    db.pack(&pack, &PackOptions::new().root(level))?;
    play(&Assets::builder(Vfs::open(&pack)?).budget(1 << 30).build(), level)?;
    Ok(())
}

/// The game, which does not know where its assets come from. The handle keeps the whole level loaded.
fn play(assets: &Assets, level: Guid) -> Result<AssetHandle<Bytes>> {
    let handle = assets.load_with::<Bytes>(level, LoadOptions::new().with_dependencies().in_background())?;
    // A real game would draw its loading screen until `handle.state()` is `Loaded`.
    handle.wait()?;

    let entry = assets.vfs().entry(level)?;
    println!("  {} from {:?}", entry.path, entry.variants[0].source);
    for &guid in &entry.dependencies {
        println!("  needs {}", describe(assets, guid)?);
    }
    let usage = assets.usage();
    println!("  {} assets take {} bytes", usage.assets, usage.bytes);
    Ok(handle)
}

fn describe(assets: &Assets, guid: Guid) -> Result<String> {
    let entry = assets.vfs().entry(guid)?;
    if entry.variants[0].payload_type != PayloadType::KTX2 {
        return Ok(format!("{}: {}", entry.path, entry.asset_type));
    }
    // It came with the level, so this load does no work.
    let texture = assets.load::<Texture>(guid)?.wait()?;
    Ok(format!("{}: {} by {}, {} mip levels", entry.path, texture.width, texture.height, texture.levels.len()))
}

/// Makes a level that refers to a texture and a model, and returns its path.
fn make_project(root: &Path) -> Result<&'static str> {
    const LEVEL: &str = "Assets/meadow.json";
    const GRASS: &str = "6f1c0d52-93a7-4e1b-8c35-0b7d2e49a1f0";
    const ROCK: &str = "d24b7a18-5e60-47c9-a3f2-91c8e05b6d37";
    let assets = root.join("Assets");
    fs::create_dir(&assets)?;
    paint(&assets.join("grass.png"), 64)?;
    fs::write(assets.join("grass.png.gmeta"), format!("guid: {GRASS}\n"))?;
    fs::write(assets.join("rock.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
    fs::write(assets.join("rock.obj.gmeta"), format!("guid: {ROCK}\n"))?;
    fs::write(assets.join("notes.txt"), "No level refers to this, so it is not shipped.\n")?;
    fs::write(root.join(LEVEL), format!(r#"{{"ground": "{GRASS}", "props": ["{ROCK}"]}}"#))?;
    Ok(LEVEL)
}

fn paint(path: &Path, size: u32) -> Result<()> {
    Ok(image::RgbImage::from_fn(size, size, |x, y| image::Rgb([40, 120 + (x ^ y) as u8 % 64, 50])).save(path)?)
}
