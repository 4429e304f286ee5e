//! What every decoder gives, whatever its format.

use super::sheet::Sheet;
use crate::handlers::texture::image::Image;

/// The size of an image, and the layout of its pixels.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub width: u32,
    pub height: u32,
    pub channels: u8,
    /// In each channel.
    pub bits: u8,
}

/// The pixels of a file, and what else it says about them.
pub struct Decoded {
    pub image: Image,
    /// Whether the colours are multiplied by alpha, in linear light.
    pub is_premultiplied: bool,
    /// Set where the image holds the frames of an animation.
    pub sheet: Option<Sheet>,
}

impl From<Image> for Decoded {
    fn from(image: Image) -> Self {
        Self { image, is_premultiplied: false, sheet: None }
    }
}
