//! The handler of last resort, for any file that no other takes, and that of the code directories.

use std::sync::Arc;

use super::{sheets, tiled};
use crate::documents::{asset_type, scan_document};
use crate::import::{Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(CodeHandler), Arc::new(DocumentHandler)]
}

pub(super) struct DocumentHandler;

impl Handler for DocumentHandler {
    fn name(&self) -> &str {
        "DocumentAssetHandler"
    }

    fn version(&self) -> u32 {
        2
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["*"]
    }

    fn asset_type(&self, extension: &str) -> AssetType {
        asset_type(extension)
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        scan.addresses_pixels = sheets::addresses_pixels(source)?;
        if matches!(source.extension(), "json" | "xml") {
            tiled::scan_if_tiled(source, &mut scan)?;
        }
        scan_document(source, &mut scan)?;
        Ok(scan)
    }
}

/// The name of the handler of every file in a code directory.
pub(crate) const CODE_HANDLER: &str = "CodeHandler";

struct CodeHandler;

impl Handler for CodeHandler {
    fn name(&self) -> &str {
        CODE_HANDLER
    }

    fn extensions(&self) -> Vec<&str> {
        Vec::new()
    }

    fn asset_type(&self, extension: &str) -> AssetType {
        asset_type(extension)
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        scan_document(source, &mut scan)?;
        Ok(scan)
    }
}
