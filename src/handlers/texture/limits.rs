//! How large a source may be.

use super::error::damaged;
use crate::import::ImportError;

/// The longest side of a source.
pub(super) const MAX_SIDE: u32 = 32_768;
/// The most texels in a source, over all its layers: those of a 16,384-pixel square.
pub(super) const MAX_TEXELS: u64 = 1 << 28;

/// Refuses dimensions that are empty or too large, before anything is allocated for them.
pub(super) fn check_size(width: u32, height: u32, images: u64) -> Result<(), ImportError> {
    let texels = (u64::from(width) * u64::from(height)).saturating_mul(images);
    if texels == 0 {
        return Err(damaged("its header gives it no pixels"));
    }
    if width.max(height) > MAX_SIDE || texels > MAX_TEXELS {
        let layers = if images > 1 { format!(" in {images} layers") } else { String::new() };
        return Err(ImportError::failed(format!(
            "it is too large: {width} x {height} pixels{layers}, and the limit is 32,768 a side and the area of \
             16,384 x 16,384\nShrink it or split it."
        )));
    }
    Ok(())
}
