//! Images and texture containers in; KTX2 or DDS out.
//!
//! An image is decoded ([`decode`]), cut into faces or layers ([`shape`]), and made into
//! [`levels`]: shrunk into mipmaps ([`resample`]) and compressed ([`encode`]). Data that is already
//! in a GPU format only changes its [`container`]. [`cook`] chooses between the two.

mod astc;
mod container;
mod cook;
mod decode;
mod encode;
mod error;
mod etc;
mod image;
mod kind;
mod levels;
mod limits;
mod options;
mod properties;
mod resample;
pub(crate) mod roles;
mod shape;
mod texels;
mod thumbnail;
mod unpack;

use std::sync::Arc;

use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, Setting};
use error::damaged;
use kind::Kind;
use options::Options;

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(TextureHandler)]
}

/// Puts a cooked texture into the other container. The texels stay as they are.
pub(crate) fn repackage(payload: &[u8], wanted: PayloadType) -> Result<Vec<u8>, ImportError> {
    let kind = Kind::sniff(payload).filter(|kind| kind.is_container()).ok_or_else(|| damaged("it is no texture"))?;
    let texture = container::read(kind, payload)?;
    if wanted == PayloadType::DDS { container::dds::write(&texture) } else { container::ktx2::write(&texture) }
}

struct TextureHandler;

impl Handler for TextureHandler {
    fn name(&self) -> &str {
        "TextureAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn configuration(&self) -> String {
        encode::ENCODERS.to_owned()
    }

    fn extensions(&self) -> Vec<&str> {
        Kind::ALL.iter().flat_map(|kind| kind.extensions()).copied().collect()
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Texture
    }

    fn settings(&self) -> Vec<Setting> {
        options::declared()
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        let extension = source.extension();
        match properties::record(extension, &mut source.reader()?, &mut scan) {
            Err(error @ ImportError::Transient(_)) => Err(error),
            // An image refers to nothing, so the catalog is whole without it. The cook says what is wrong.
            Ok(()) | Err(_) => Ok(scan),
        }
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, scan: &Scan) -> u64 {
        source_size.saturating_mul(3).saturating_add(properties::working_memory(source_size, scan))
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        cook::cook(context)
    }

    fn draws(&self) -> bool {
        true
    }

    fn thumbnail(&self, context: &mut CookContext<'_>, size: u32) -> Result<Option<Vec<u8>>, ImportError> {
        let extra = Options::new(context.settings()).extra_channel;
        thumbnail::draw(&context.path().extension(), context.source(), size, extra).map(Some)
    }
}
