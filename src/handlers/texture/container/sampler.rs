//! The sampler settings that travel in a texture file.

/// How a renderer should sample a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub filter: &'static str,
    pub wrap: &'static str,
}

impl Sampler {
    /// A DDS file stores positions in these two lists, so add only at their ends.
    pub const FILTERS: [&str; 4] = ["Point", "Bilinear", "Trilinear", "Anisotropic"];
    pub const WRAPS: [&str; 5] = ["Repeat", "Clamp", "Mirror", "MirrorOnce", "Border"];

    /// An unknown name gives the default.
    pub fn named(filter: &str, wrap: &str) -> Self {
        Self {
            filter: Self::FILTERS.into_iter().find(|name| *name == filter).unwrap_or("Anisotropic"),
            wrap: Self::WRAPS.into_iter().find(|name| *name == wrap).unwrap_or("Repeat"),
        }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::named("", "")
    }
}
