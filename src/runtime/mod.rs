//! Loading assets by GUID in a running game.
//!
//! A [`Vfs`] maps a GUID to its [`Entry`] and its bytes, over [`Source`]s: [`Pack`]s in a shipped
//! game, or the project's loose files in development. [`Assets`] turns those bytes into shared,
//! typed values. Nothing here needs SQLite or an importer.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let game = folder.path();
//! # std::fs::create_dir(game.join("Assets"))?;
//! # std::fs::write(game.join("Assets/one.level"), "12")?;
//! # let (db, build) = (assetdb::AssetDb::open(game)?, game.join("build"));
//! # db.pack(&build, &assetdb::PackOptions::new())?;
//! # let level_guid = db.asset("Assets/one.level")?.guid;
//! use assetdb::PayloadType;
//! use assetdb::runtime::{Assets, Vfs};
//!
//! struct Level {
//!     enemies: u32,
//! }
//!
//! // `build` is the folder that `assetdb pack` wrote. Textures, models, sounds and shaders have loaders already.
//! let assets = Assets::builder(Vfs::open(build)?)
//!     .loader(&[PayloadType::new("level")], |context| Ok(Level { enemies: str::from_utf8(&context.bytes)?.parse()? }))
//!     .build();
//! let level = assets.load_in_background::<Level>(level_guid);
//! assert_eq!(level.wait()?.enemies, 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assets;
mod budget;
mod bytes;
mod group;
mod handle;
mod loader;
mod pack;
mod payloads;
mod shared;
mod slot;
mod source;
mod vfs;
mod workers;

pub use assets::{Assets, AssetsBuilder, LoadOptions};
pub use budget::Usage;
pub use bytes::Bytes;
pub use handle::{AssetHandle, LoadState};
pub use loader::{LoadContext, LoadError, LoaderError};
pub use pack::Pack;
pub use payloads::{DdsTexture, Model, Shader, Sound, Texture, VorbisSound};
pub use source::Source;
pub use vfs::Vfs;

pub use crate::format::audio::markers::{AudioCue, AudioLoop, LoopDirection};
pub use crate::format::index::{AssetSource, Compression, Entry, PackId, Record, Variant};
