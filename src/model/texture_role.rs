//! What other assets use an image for, and the settings that follow.
//!
//! It is here, and not in the texture handler, so that every build gives a command the same settings.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::settings::Settings;

/// One use of an image. Of several, the first in this order decides the cook: a wrong colour space
/// shows most in colour, and data must not be normalised. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum TextureRole {
    /// Base colour, emission and the like, in sRGB.
    Color = 0,
    /// Roughness, occlusion, height and the like, which are linear.
    Data = 1,
    /// A tangent-space normal map.
    Normal = 2,
    /// A sprite sheet, tile set or font page, whose user holds coordinates in pixels.
    Sheet = 3,
}

impl TextureRole {
    pub const ALL: [Self; 4] = [Self::Color, Self::Data, Self::Normal, Self::Sheet];

    /// The settings that it implies. Rules and sidecars outrank each of them.
    pub fn settings(self) -> Settings {
        let mut settings = Settings::default();
        match self {
            Self::Color => settings.insert("isSRGB", true),
            Self::Data => settings.insert("isSRGB", false),
            // Not `textureType = NormalMap`, which keeps two channels: a glTF renderer reads all three.
            Self::Normal => {
                settings.insert("isSRGB", false);
                settings.insert("normalizeMipmaps", true);
            }
            Self::Sheet => {}
        }
        settings
    }
}

impl fmt::Display for TextureRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Color => "colour",
            Self::Data => "data",
            Self::Normal => "normal map",
            Self::Sheet => "sheet",
        })
    }
}
