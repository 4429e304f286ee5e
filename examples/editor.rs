//! An editor's whole integration: open, watch, ask, and drain events once a frame.
//!
//! ```text
//! cargo run --example editor -- [PROJECT] [SECONDS]
//! ```
//!
//! Save a file in the project within those seconds to see what an editor would reload.

use std::time::{Duration, Instant};

use assetdb::{AssetDb, Error, EventKind};

const FRAME: Duration = Duration::from_millis(16);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let project = arguments.next().unwrap_or_else(|| ".".to_owned());
    let linger = Duration::from_secs(arguments.next().map_or(Ok(0), |seconds| seconds.parse())?);

    // Opening reads no source, so the first frame can already show what the last session knew.
    let db = AssetDb::open(project)?;
    match db.search_count("") {
        Ok(count) => println!("{count} assets in the stored catalog"),
        Err(Error::NotIndexed) => println!("indexing for the first time"),
        Err(error) => return Err(error.into()),
    }

    // The diff pass and the imports go on in the background.
    let live = db.watch()?;
    let mut ready_at: Option<Instant> = None;
    while ready_at.is_none_or(|ready_at| ready_at.elapsed() < linger) {
        for notice in live.notices().try_iter() {
            eprintln!("{notice}");
        }
        for event in live.events().try_iter() {
            match (event.kind, event.path) {
                (EventKind::Ready, _) => {
                    ready_at = Some(Instant::now());
                    show_textures(&db)?;
                }
                (kind, Some(path)) => println!("{kind} {path}, with {} to reload", event.dependents.len()),
                (_, None) => show_textures(&db)?,
            }
        }
        std::thread::sleep(FRAME);
    }
    Ok(())
}

/// What an asset panel would show.
fn show_textures(db: &AssetDb) -> assetdb::Result<()> {
    for texture in db.search("type:texture is:up-to-date", 5)? {
        let payload = db.payload(&texture, None)?;
        println!("{} {}: {} bytes of {}", texture.guid, texture.path, payload.bytes.len(), payload.payload_type);
        for user in db.all_users(&texture)? {
            println!("  used by {}", user.path);
        }
    }
    Ok(())
}
