//! Loading assets by GUID in a running game.
//!
//! A [`Vfs`] maps a GUID to its [`Entry`] and its bytes, over [`Source`]s: [`Pack`]s in a shipped
//! game, or the project's loose files in development. [`Assets`] turns those bytes into shared,
//! typed values. Nothing here needs SQLite or an importer.
//!
//! ```no_run
//! use assetdb::runtime::{Assets, Texture, Vfs};
//!
//! let assets = Assets::new(Vfs::open("build/pack")?);
//! let hero = assets.load::<Texture>("0906f4eb-c3f0-431b-bcea-132c88ab0c3f".parse()?)?;
//! if let Some(texture) = hero.get() {
//!     println!("{} by {}", texture.width, texture.height);
//! }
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
pub use payloads::{DdsTexture, Model, Shader, Sound, Texture};
pub use source::Source;
pub use vfs::Vfs;

pub use crate::format::index::{AssetSource, Compression, Entry, PackId, Record, Variant};
