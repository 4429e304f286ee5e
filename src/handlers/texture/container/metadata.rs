//! What a container says about its texels besides their format. Only KTX2 can carry all of it.

use std::collections::BTreeMap;

use ktx2::ColorPrimaries;

pub const ORIENTATION_KEY: &str = "KTXorientation";
pub const SWIZZLE_KEY: &str = "KTXswizzle";

#[derive(Clone, Debug, Default)]
pub struct Metadata {
    /// KTX2's keys and values.
    pub keys: BTreeMap<String, Vec<u8>>,
    /// `None` for the usual ones, of sRGB.
    pub primaries: Option<ColorPrimaries>,
    /// The part of the largest level that is not padding, from its top left corner.
    pub content_size: Option<(u32, u32)>,
}

impl Metadata {
    /// KTX2 ends a text with a zero byte.
    pub fn set_text(&mut self, key: &str, text: &str) {
        self.keys.insert(key.to_owned(), [text.as_bytes(), b"\0"].concat());
    }

    fn orientation(&self, axis: usize) -> Option<u8> {
        self.keys.get(ORIENTATION_KEY)?.get(axis).copied()
    }

    pub fn is_right_to_left(&self) -> bool {
        self.orientation(0) == Some(b'l')
    }

    /// Whether the first row is the bottom one, as OpenGL has it.
    pub fn is_bottom_up(&self) -> bool {
        self.orientation(1) == Some(b'u')
    }

    /// Where a renderer takes red, green, blue and alpha from, each one of `rgba01`, unless they stay in place.
    pub fn swizzle(&self) -> Option<[u8; 4]> {
        self.keys.get(SWIZZLE_KEY)?.first_chunk().copied().filter(|swizzle| swizzle != b"rgba")
    }

    /// Drops what no longer holds once the texels have been unpacked and encoded again.
    pub fn forget_texel_layout(&mut self) {
        let is_back_to_front = self.orientation(2) == Some(b'o');
        self.keys.retain(|key, _| !is_reserved(key) || matches!(key.as_str(), "KTXanimData" | "KTXcubemapIncomplete"));
        if is_back_to_front {
            self.set_text(ORIENTATION_KEY, "rdo");
        }
    }
}

/// Whether the KTX specifications own this key. Any other is the author's.
pub fn is_reserved(key: &str) -> bool {
    key.starts_with("KTX") || key.starts_with("ktx")
}
