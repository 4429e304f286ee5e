//! Tiled's maps, tile sets, templates and worlds, as XML or JSON. They are scanned, not cooked.

mod found;
mod json;
mod xml;

use std::borrow::Cow;
use std::sync::Arc;

use self::found::Found;
use crate::documents;
use crate::import::{Handler, ImportError, ScanContext};
use crate::model::window::Window;
use crate::model::{AssetType, Scan, text};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(TiledHandler)]
}

struct TiledHandler;

impl Handler for TiledHandler {
    fn name(&self) -> &str {
        "TiledAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["tmx", "tsx", "tx", "tmj", "tsj", "tj", "world"]
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Map
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        match source.extension() {
            // TypeScript, textures and other engines' levels use these extensions too.
            "tsx" | "tx" | "world" => scan_if_tiled(source, &mut scan)?,
            _ => read(source.bytes()?, &mut scan)?,
        }
        documents::scan_document(source, &mut scan)?;
        Ok(scan)
    }
}

/// Adds the references of a file whose content shows that Tiled wrote it.
pub(super) fn scan_if_tiled(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<(), ImportError> {
    let is_shared_extension = matches!(source.extension(), "json" | "xml" | "world");
    let Some(mut reader) = text::reader(source.reader()?)? else { return Ok(()) };
    let is_tiled = match reader.fill_buf()?.trim_ascii_start() {
        head @ [b'<', ..] => xml::is_tiled(head),
        [b'{', ..] => json::may_be_tiled(&mut reader)?,
        _ => false,
    };
    drop(reader);
    if !is_tiled {
        return Ok(());
    }
    match source.bytes().and_then(|bytes| read(bytes, scan)) {
        // It may be some other program's file after all, in a dialect that only that program reads.
        Err(ImportError::Failed(_)) if is_shared_extension => Ok(()),
        outcome => outcome,
    }
}

fn read(bytes: &[u8], scan: &mut Scan) -> Result<(), ImportError> {
    let text = text::decode(bytes);
    let offset = matches!(text, Cow::Borrowed(_)).then(|| bytes.len() - text.len());
    let mut found = Found { scan, lines: Window::whole(text.as_bytes()), offset };
    let outcome =
        if text.trim_start().starts_with('<') { xml::read(&text, &mut found) } else { json::read(&text, &mut found) };
    scan.addresses_pixels |= outcome.is_ok();
    outcome.map_err(|cause| {
        ImportError::failed(format!("it is not a valid Tiled file: {cause}\nRestore it, or save it again from Tiled."))
    })
}
