//! What the header of an image file says, whatever its format.

/// The size of an image, and the layout of its pixels.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub width: u32,
    pub height: u32,
    pub channels: u8,
    /// In each channel.
    pub bits: u8,
}
