//! Thumbnails, drawn on demand.
//!
//! The catalog knows nothing of them. Each PNG carries what it was drawn from in a private chunk,
//! so one rename keeps the picture and its record together.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::import::key::{Recorded, decode, encode};
use crate::import::{CookContext, Handler, ImportError};
use crate::model::{AssetRef, Error, Fingerprint, Hash, Result, text};
use crate::project::AssetDb;
use crate::tree::write::{self, Temporary};

/// The longest side, in pixels.
const SIZE: u32 = 256;
/// The length of a PNG's signature and header chunk, which our chunk follows.
const HEAD: usize = 33;
/// By the case of its letters: optional, private, and not to be copied to an edited picture.
const CHUNK: &[u8; 4] = b"adBK";

/// What a thumbnail was drawn from.
#[derive(Serialize, Deserialize)]
struct Origin {
    /// Of the handler, the settings and the source.
    key: Hash,
    inputs: Recorded,
    /// Of the picture without this chunk. The file is not flushed, so a crash may cut it short.
    picture: Hash,
}

impl AssetDb {
    /// The path of a PNG of the asset, at most 256 pixels on a side; `None` if it has no picture.
    ///
    /// It is drawn on the first call, and again once the source, its settings or a file that it
    /// reads has changed. It needs no cook, so it works in Unity and Godot projects too.
    ///
    /// # Errors
    /// [`Error::NotFound`] for an unknown asset, and [`Error::ImportFailed`] for a damaged one.
    pub fn thumbnail<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Option<PathBuf>> {
        let asset = asset.into();
        let record = self.read(|reader| reader.record(reader.resolve(asset)?))?;
        let setup = self.setup()?;
        let drawer = record.as_ref().and_then(|record| setup.handlers.named(&record.handler));
        let Some((record, drawer)) = record.zip(drawer.filter(|each| each.traits.draws)) else { return Ok(None) };
        self.check_on_disk()?;
        let handler = (drawer.name(), drawer.traits.version, &drawer.traits.configuration);
        let key = |source| Hash::of(&encode(&(SIZE, handler, record.path.extension(), record.settings_hash, source)));

        let path = self.thumbnail_path(record.guid);
        if let Some(origin) = fs::read(&path).ok().and_then(|png| origin_of(&png))
            && origin.key == key(record.content)
            && self.still_holds(&record, &origin.inputs)?
        {
            return Ok(Some(path));
        }
        // The file may have been saved again since it was catalogued, so the key is of the bytes drawn.
        let ((drawn, source), inputs) = self.with_context(&record, "", |handler, context| {
            Ok((draw(handler, context)?, Fingerprint::of(context.source())))
        })?;
        let Some(png) = drawn else { return write::remove(&path).map(|()| None).map_err(Error::io("remove", &path)) };
        let png = with_origin(&png, &Origin { key: key(source), inputs, picture: Hash::of(&png) });
        save(&png, &self.temporary_folder(), &path).map_err(Error::io("write", &path))?;
        Ok(Some(path))
    }
}

fn draw(handler: &dyn Handler, context: &mut CookContext<'_>) -> Result<Option<Vec<u8>>, ImportError> {
    match handler.thumbnail(context, SIZE) {
        _ if text::is_lfs_pointer(context.source()) => Ok(None),
        Err(ImportError::Unsupported(_)) => Ok(None),
        Ok(Some(png)) if png.len() < HEAD || !png.starts_with(b"\x89PNG") => {
            Err(ImportError::failed(format!("the thumbnail from {} is no PNG\nCorrect the handler.", handler.name())))
        }
        drawn => drawn,
    }
}

fn save(png: &[u8], temporary_folder: &Path, path: &Path) -> std::io::Result<()> {
    [temporary_folder].into_iter().chain(path.parent()).try_for_each(fs::create_dir_all)?;
    let (temporary, _) = Temporary::holding(temporary_folder, png)?;
    temporary.replace(path)
}

fn with_origin(png: &[u8], origin: &Origin) -> Vec<u8> {
    let data = encode(origin);
    let mut crc = flate2::Crc::new();
    crc.update(CHUNK);
    crc.update(&data);
    [&png[..HEAD], &(data.len() as u32).to_be_bytes(), CHUNK, &data, &crc.sum().to_be_bytes(), &png[HEAD..]].concat()
}

/// `None` unless the file is a whole thumbnail.
fn origin_of(png: &[u8]) -> Option<Origin> {
    let (head, rest) = png.split_at_checked(HEAD)?;
    let (length, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.strip_prefix(CHUNK)?.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    let picture = Hash::of(&[head, rest.get(size_of::<u32>()..)?].concat());
    decode(data).filter(|origin: &Origin| origin.picture == picture)
}
