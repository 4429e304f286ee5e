//! The file formats that the handler takes, and how to tell them apart.

use super::error::damaged;
use crate::import::ImportError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Png,
    Jpeg,
    Tga,
    Bmp,
    WebP,
    Tiff,
    Hdr,
    Exr,
    Ktx,
    Ktx2,
    Dds,
}

impl Kind {
    pub const ALL: [Self; 11] = {
        use Kind::*;
        [Png, Jpeg, Tga, Bmp, WebP, Tiff, Hdr, Exr, Ktx, Ktx2, Dds]
    };

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Png => &["png"],
            Self::Jpeg => &["jpg", "jpeg"],
            Self::Tga => &["tga"],
            Self::Bmp => &["bmp"],
            Self::WebP => &["webp"],
            Self::Tiff => &["tif", "tiff"],
            Self::Hdr => &["hdr"],
            Self::Exr => &["exr"],
            Self::Ktx => &["ktx"],
            Self::Ktx2 => &["ktx2"],
            Self::Dds => &["dds"],
        }
    }

    fn named(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.extensions().contains(&extension))
    }

    /// The kind whose signature starts `bytes`. TGA has none.
    pub fn sniff(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [b'B', b'M', ..] => Self::Bmp,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'#', b'?', ..] => Self::Hdr,
            [0x76, 0x2F, 0x31, 0x01, ..] => Self::Exr,
            [0xAB, b'K', b'T', b'X', b' ', b'1', ..] => Self::Ktx,
            [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => Self::Ktx2,
            [b'D', b'D', b'S', b' ', ..] => Self::Dds,
            _ => return None,
        })
    }

    /// What the file holds, whatever its name says.
    pub fn of(extension: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        match Self::sniff(bytes).or(Self::named(extension).filter(|kind| *kind == Self::Tga)) {
            _ if bytes.is_empty() => Err(damaged("the file is empty")),
            Some(kind) => Ok(kind),
            None => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds no image of a known kind\nExport it again, or correct its extension."
            ))),
        }
    }

    /// Refuses a file whose extension promises another kind, which other tools would trip over.
    pub fn check_name(self, extension: &str) -> Result<(), ImportError> {
        let right = self.extensions()[0];
        match Self::named(extension) {
            Some(named) if named != self => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds a {} image\nChange its extension to .{right} with `assetdb mv`.",
                if self == Self::Jpeg { "JPEG".to_owned() } else { right.to_uppercase() }
            ))),
            _ => Ok(()),
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::Ktx | Self::Ktx2 | Self::Dds)
    }
}
