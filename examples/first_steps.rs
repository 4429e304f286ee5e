//! The first example of `docs/embedding.md`. Run it in the folder that holds `MyGame`.

use assetdb::{AssetDb, Error, EventKind};

fn main() -> assetdb::Result<()> {
    let db = AssetDb::open("MyGame")?; // answers at once, from the stored catalog
    if let Err(Error::NotIndexed) = db.asset("Assets/hero.png") {
        db.refresh()?; // the very first time, there is no catalog to answer from
    }
    let live = db.watch()?; // the diff pass and the imports go on in the background

    let hero = db.asset("Assets/hero.png")?;
    for user in db.users(&hero)? {
        println!("{} needs the hero", user.path);
    }

    // Once a frame, on the main thread:
    for event in live.events().try_iter() {
        if let (EventKind::Imported, Some(guid)) = (event.kind, event.guid) {
            let texture = db.payload(guid, None)?;
            println!("{} new bytes; also reload {:?}", texture.bytes.len(), event.dependents);
        }
    }
    Ok(())
}
