//! The references, parts and size of an FBX, in either encoding.

use super::{binary, outline, text};
use crate::import::{ImportError, ScanContext};
use crate::model::Scan;

pub(in crate::handlers::model) fn scan(source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
    let size = source.size();
    let mut reader = source.reader()?;
    let mut outline = outline::Outline::default();
    if reader.fill_buf()?.starts_with(binary::MAGIC) {
        binary::walk(&mut *reader, size, &mut outline)?;
    } else {
        text::walk(&mut *reader, &mut outline)?;
    }
    outline.into_scan()
}
