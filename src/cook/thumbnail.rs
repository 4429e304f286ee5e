//! Thumbnails, drawn on demand.
//!
//! The catalog knows nothing of them. Each PNG carries what it was drawn from in a private chunk,
//! so one rename keeps the image and its record together.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::inputs::{ProjectInputs, read_source};
use crate::import::key::{Recorded, decode, encode};
use crate::import::{CookContext, Handler, ImportError};
use crate::model::record::Record;
use crate::model::{Error, Fingerprint, Hash, Result, Scan, text};
use crate::tree::write::{self, Temporary};
use crate::workspace::import_keys::InputResolver;
use crate::workspace::{AssetConfig, Workspace};

/// The longest side, in pixels.
const SIZE: u32 = 256;
/// The length of a PNG's signature and header chunk, which our chunk follows.
const HEAD: usize = 33;
/// By the case of its letters: optional, private, and not to be copied to an edited image.
const CHUNK: &[u8; 4] = b"adBK";

/// What a thumbnail was drawn from.
#[derive(Serialize, Deserialize)]
struct Origin {
    /// Of the handler, the settings and the source.
    key: Hash,
    inputs: Recorded,
    /// Of the image without this chunk. The file is not flushed, so a crash may cut it short.
    image: Hash,
}

/// The path of the asset's thumbnail, which is drawn now if it is missing or outdated.
pub(crate) fn thumbnail(workspace: &Workspace, asset: &Record) -> Result<Option<PathBuf>> {
    let setup = workspace.setup()?;
    let files = workspace.files();
    let Some(handler) = setup.handlers.named(&asset.handler).filter(|handler| handler.traits.draws) else {
        return Ok(None);
    };
    workspace.require_on_disk()?;
    let drawn_by = (handler.name(), handler.traits.version, &handler.traits.configuration);
    let chosen = (asset.settings_hash, asset.role);
    let key = |source| Hash::of(&encode(&(SIZE, drawn_by, asset.path.extension(), chosen, source)));

    let path = workspace.artifacts.thumbnail_path(asset.guid);
    let resolver = InputResolver { setup: &setup, files: &*files, asset };
    if let Some(origin) = fs::read(&path).ok().and_then(|png| origin_of(&png))
        && origin.key == key(asset.content)
        && workspace.read(|reader| resolver.answers(reader, origin.inputs.0.keys()))? == origin.inputs
    {
        return Ok(Some(path));
    }

    let failed = |error: ImportError| Error::ImportFailed { path: asset.path.to_string(), message: error.to_string() };
    let cost = handler.memory_needed(asset.content.size, &Scan::decode(&asset.scan)).map_err(failed)?;
    let _memory = workspace.cooks.reserve_memory(&setup.config, cost);
    let source = read_source(&*files, asset).map_err(failed)?;
    let settings = AssetConfig::of(&setup, asset).settings(handler, "").settings;
    let inputs = ProjectInputs::new(workspace, &setup, &*files, &|| false);
    let mut context = CookContext::new(&asset.path, asset.guid, &source, &settings, &inputs);
    let Some(png) = handler.call(|handler| draw(handler, &mut context)).map_err(failed)? else {
        write::remove(&path).map_err(Error::io("remove", &path))?;
        return Ok(None);
    };
    // The file may have been saved again since it was catalogued, so the key is of the bytes drawn.
    let origin = Origin { key: key(Fingerprint::of(&source)), inputs: context.into_recorded(), image: Hash::of(&png) };
    save(&with_origin(&png, &origin), &workspace.artifacts.temporary_folder(), &path)
        .map_err(Error::io("write", &path))?;
    Ok(Some(path))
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
    let image = Hash::of(&[head, rest.get(size_of::<u32>()..)?].concat());
    decode(data).filter(|origin: &Origin| origin.image == image)
}
