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
    Psd,
    Aseprite,
    Ktx,
    Ktx2,
    Dds,
}

impl Kind {
    pub const ALL: [Self; 13] = {
        use Kind::*;
        [Png, Jpeg, Tga, Bmp, WebP, Tiff, Hdr, Exr, Psd, Aseprite, Ktx, Ktx2, Dds]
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
            Self::Psd => &["psd", "psb"],
            Self::Aseprite => &["aseprite", "ase"],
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
            // It starts with its size, which may look like any other signature.
            [_, _, _, _, 0xE0, 0xA5, _, _, _, _, _, _, 8 | 16 | 32, 0, _, 0, 0, 0, ..] => Self::Aseprite,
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
            [b'8', b'B', b'P', b'S', ..] => Self::Psd,
            _ => return None,
        })
    }

    /// What the file holds, whatever its name says.
    pub fn of(extension: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        match Self::sniff(bytes).or(Self::named(extension).filter(|kind| *kind == Self::Tga)) {
            _ if bytes.is_empty() => Err(damaged("the file is empty")),
            Some(kind) => Ok(kind),
            None if extension == "ase" && is_other_ase(bytes) => Err(ImportError::unsupported(
                "it is an Adobe swatch file or a 3ds Max scene, not an Aseprite sprite\nGive it another handler, or \
                 list it in .ghostignore.",
            )),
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
                "it is named .{extension}, but holds {}\nChange its extension to .{right} with `assetdb mv`.",
                match self {
                    Self::Jpeg => "a JPEG image".to_owned(),
                    Self::Aseprite => "an Aseprite sprite".to_owned(),
                    Self::Hdr | Self::Exr => format!("an {} image", right.to_uppercase()),
                    _ => format!("a {} image", right.to_uppercase()),
                }
            ))),
            _ => Ok(()),
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::Ktx | Self::Ktx2 | Self::Dds)
    }
}

/// Two other formats share Aseprite's short extension.
fn is_other_ase(bytes: &[u8]) -> bool {
    bytes.starts_with(b"ASEF") || bytes.starts_with(b"*3DSMAX_ASCIIEXPORT")
}
