//! The texture settings: their names and defaults, and the typed form that a cook works with.

use crate::format::PayloadType;
use crate::model::{Setting, SettingKind, Settings};

use super::container::Sampler;
use super::limits::MAX_SIDE;

const FORMATS: [(&str, Encoding); 22] = [
    ("BC1", Encoding::Bc1),
    ("BC3", Encoding::Bc3),
    ("BC4", Encoding::Bc4),
    ("BC5", Encoding::Bc5),
    ("BC6H", Encoding::Bc6h),
    ("BC7", Encoding::Bc7),
    ("ASTC", Encoding::Astc(6)),
    ("ASTC_4x4", Encoding::Astc(4)),
    ("ASTC_5x5", Encoding::Astc(5)),
    ("ASTC_6x6", Encoding::Astc(6)),
    ("ASTC_8x8", Encoding::Astc(8)),
    ("ASTC_10x10", Encoding::Astc(10)),
    ("ASTC_12x12", Encoding::Astc(12)),
    ("ETC2_RGB", Encoding::Etc(Etc::Rgb)),
    ("ETC2_RGBA", Encoding::Etc(Etc::Rgba)),
    ("EAC_R11", Encoding::Etc(Etc::R11)),
    ("EAC_RG11", Encoding::Etc(Etc::Rg11)),
    ("R8", Encoding::R8),
    ("RG8", Encoding::Rg8),
    ("RGBA8", Encoding::Rgba8),
    ("R16", Encoding::R16),
    ("RGBA16F", Encoding::Rgba16f),
];

pub(super) fn declared() -> Vec<Setting> {
    let formats: Vec<_> = ["Auto", "Uncompressed", "ETC2"].into_iter().chain(FORMATS.map(|(name, _)| name)).collect();
    let shapes = ["Texture2D", "TextureCube", "Cube", "Cubemap", "Texture2DArray", "Texture3D"];
    let filters = [&Sampler::FILTERS[..], &["Nearest", "Linear"]].concat();
    let sides = SettingKind::Integer(1, MAX_SIDE.into());
    let cells = SettingKind::Integer(0, 2048);
    vec![
        Setting::choice(
            "textureType",
            &["Default", "NormalMap", "Normal", "SingleChannel", "Lightmap", "Sprite"],
            "Default",
            "What the texels mean, which decides the format and how mipmaps are averaged.",
        ),
        Setting::choice("textureShape", &shapes, "Texture2D", "Whether to cut the image into faces or layers."),
        Setting::new("isSRGB", SettingKind::Bool, true, "Whether the colours are sRGB; turn it off for data."),
        Setting::new("maxSize", sides, 2048, "The longest side; a larger image is shrunk to it."),
        Setting::choice("filterMode", &filters, Sampler::default().filter, "How the renderer should filter it."),
        Setting::choice("wrapMode", &Sampler::WRAPS, Sampler::default().wrap, "How the renderer should wrap it."),
        Setting::new("generateMipmaps", SettingKind::Bool, true, "Whether to make the whole chain of mipmaps."),
        Setting::choice(
            "compressionLevel",
            &["None", "Low", "Normal", "High"],
            "Normal",
            "How much time to spend on quality; None leaves it uncompressed.",
        ),
        Setting::choice("format", &formats, "Auto", "The GPU format; Auto chooses by textureType and the source."),
        Setting::choice("container", &["KTX2", "DDS"], "KTX2", "The kind of file that holds the result."),
        Setting::new("alphaIsTransparency", SettingKind::Bool, true, "Whether to keep hidden colours out of mipmaps."),
        Setting::new("alphaCoverage", SettingKind::Bool, false, "Whether a cut-out keeps its area in every mipmap."),
        Setting::new("alphaCutoff", SettingKind::Number(0.01, 1.0), 0.5, "The alpha test's threshold for a cut-out."),
        Setting::new("premultiplyAlpha", SettingKind::Bool, false, "Whether to multiply the colours by alpha."),
        Setting::new(
            "extraChannelIsAlpha",
            SettingKind::Bool,
            false,
            "Whether a PSD or TIFF with no transparency takes its first extra channel as alpha.",
        ),
        Setting::new("flipGreen", SettingKind::Bool, false, "Whether to invert green, for a Direct3D normal map."),
        Setting::new(
            "normalizeMipmaps",
            SettingKind::Bool,
            false,
            "Whether linear data is a normal map of three channels, whose mipmaps keep unit length.",
        ),
        Setting::new("padToBlocks", SettingKind::Bool, false, "Whether to pad the largest level to whole blocks."),
        Setting::new("columns", cells.clone(), 0, "Layers across the image; 0 assumes square layers."),
        Setting::new("rows", cells, 0, "Layers down the image; 0 assumes square layers."),
    ]
}

/// What the texels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    /// Or data of up to four channels, where it is not sRGB.
    Color,
    /// Of two channels; the shader rebuilds the third.
    NormalMap,
    NormalMapRgb,
    SingleChannel,
    Lightmap,
}

impl Usage {
    pub fn is_normal_map(self) -> bool {
        matches!(self, Self::NormalMap | Self::NormalMapRgb)
    }
}

/// What becomes of a channel that a file holds beside its colours and does not call transparency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ExtraChannel {
    Ignored,
    Alpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Flat,
    Cube,
    Array,
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effort {
    Low,
    Normal,
    High,
}

/// A format that a cook can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Bc1,
    Bc3,
    Bc4,
    Bc5,
    Bc6h,
    Bc7,
    /// With the side of a block.
    Astc(u32),
    AstcHdr(u32),
    Etc(Etc),
    R8,
    Rg8,
    Rgba8,
    R16,
    Rgba16f,
}

/// The members of the ETC2 family, by their channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Etc {
    Rgb,
    Rgba,
    R11,
    Rg11,
}

impl Encoding {
    /// Whether a channel holds more than eight bits.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Bc6h | Self::AstcHdr(_) | Self::R16 | Self::Rgba16f)
    }

    /// Whether it can hold colours, as opposed to one or two channels of data.
    fn holds_color(self) -> bool {
        !matches!(self, Self::Bc4 | Self::Bc5 | Self::R8 | Self::Rg8 | Self::R16 | Self::Etc(Etc::R11 | Etc::Rg11))
    }

    pub fn holds_alpha(self) -> bool {
        self.holds_color() && !matches!(self, Self::Bc6h | Self::Etc(Etc::Rgb))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FormatChoice {
    Auto,
    Uncompressed,
    /// Whichever member of the family has the channels that are needed.
    Etc2,
    Exactly(Encoding),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Options {
    pub usage: Usage,
    pub shape: Shape,
    pub srgb: bool,
    pub max_size: u32,
    pub sampler: Sampler,
    pub mipmaps: bool,
    pub effort: Effort,
    pub format: FormatChoice,
    pub container: PayloadType,
    pub alpha_is_transparency: bool,
    pub alpha_cutoff: f32,
    pub alpha_coverage: bool,
    pub premultiply: bool,
    pub extra_channel: ExtraChannel,
    pub flip_green: bool,
    pub pad_to_blocks: bool,
    pub columns: u32,
    pub rows: u32,
}

impl Options {
    pub fn new(settings: &Settings) -> Self {
        let count = |name| u32::try_from(settings.integer(name)).unwrap_or_default();
        let (level, format) = (settings.text("compressionLevel"), settings.text("format"));
        let is_sprite = settings.text("textureType") == "Sprite";
        let srgb = settings.bool("isSRGB");
        let filter = match settings.text("filterMode") {
            // The default, which has no use without mipmaps.
            "Anisotropic" if is_sprite => "Point",
            "Nearest" => "Point",
            "Linear" => "Bilinear",
            other => other,
        };
        let usage = match settings.text("textureType") {
            "NormalMap" | "Normal" => Usage::NormalMap,
            "SingleChannel" => Usage::SingleChannel,
            "Lightmap" => Usage::Lightmap,
            _ if settings.bool("normalizeMipmaps") && !srgb => Usage::NormalMapRgb,
            _ => Usage::Color,
        };
        Self {
            usage,
            shape: match settings.text("textureShape") {
                "TextureCube" | "Cube" | "Cubemap" => Shape::Cube,
                "Texture2DArray" => Shape::Array,
                "Texture3D" => Shape::Volume,
                _ => Shape::Flat,
            },
            srgb,
            max_size: if is_sprite { u32::MAX } else { count("maxSize").max(1) },
            sampler: Sampler::named(filter, settings.text("wrapMode")),
            mipmaps: settings.bool("generateMipmaps") && !is_sprite,
            effort: match level {
                "Low" => Effort::Low,
                "High" => Effort::High,
                _ => Effort::Normal,
            },
            format: match FORMATS.iter().find(|(name, _)| *name == format) {
                Some(&(_, encoding @ (Encoding::R8 | Encoding::Rg8 | Encoding::Rgba8)))
                | Some(&(_, encoding @ (Encoding::R16 | Encoding::Rgba16f))) => FormatChoice::Exactly(encoding),
                _ if level == "None" || format == "Uncompressed" => FormatChoice::Uncompressed,
                Some(&(_, encoding)) => FormatChoice::Exactly(encoding),
                None if format == "ETC2" => FormatChoice::Etc2,
                None if is_sprite => FormatChoice::Uncompressed,
                None => FormatChoice::Auto,
            },
            container: if settings.text("container") == "DDS" { PayloadType::DDS } else { PayloadType::KTX2 },
            alpha_is_transparency: settings.bool("alphaIsTransparency"),
            alpha_cutoff: settings.number("alphaCutoff") as f32,
            alpha_coverage: settings.bool("alphaCoverage"),
            premultiply: settings.bool("premultiplyAlpha") && !usage.is_normal_map(),
            extra_channel: if settings.bool("extraChannelIsAlpha") {
                ExtraChannel::Alpha
            } else {
                ExtraChannel::Ignored
            },
            flip_green: settings.bool("flipGreen"),
            pad_to_blocks: settings.bool("padToBlocks"),
            columns: count("columns"),
            rows: count("rows"),
        }
    }

    /// The format for a source; `hdr` says whether its samples are floating-point.
    pub fn encoding(&self, hdr: bool, is_transparent: bool) -> Encoding {
        // Directions are never brighter than white.
        let hdr = hdr && self.usage != Usage::NormalMapRgb;
        match (self.format, self.usage) {
            (FormatChoice::Exactly(Encoding::Astc(side)), usage) if hdr && usage != Usage::NormalMap => {
                Encoding::AstcHdr(side)
            }
            (FormatChoice::Exactly(encoding), _) => encoding,
            (FormatChoice::Etc2, Usage::NormalMap) => Encoding::Etc(Etc::Rg11),
            (FormatChoice::Etc2, Usage::SingleChannel) => Encoding::Etc(Etc::R11),
            (FormatChoice::Etc2, _) if is_transparent => Encoding::Etc(Etc::Rgba),
            (FormatChoice::Etc2, _) => Encoding::Etc(Etc::Rgb),
            (FormatChoice::Auto, Usage::NormalMap) => Encoding::Bc5,
            (FormatChoice::Auto, Usage::SingleChannel) => Encoding::Bc4,
            (FormatChoice::Auto, _) if hdr => Encoding::Bc6h,
            (FormatChoice::Auto, _) => Encoding::Bc7,
            (FormatChoice::Uncompressed, _) if hdr => Encoding::Rgba16f,
            (FormatChoice::Uncompressed, Usage::SingleChannel) => Encoding::R8,
            (FormatChoice::Uncompressed, _) => Encoding::Rgba8,
        }
    }

    /// Whether whole-number samples stand for sRGB colours on their way into `encoding`.
    pub fn is_srgb(&self, encoding: Encoding) -> bool {
        self.is_srgb_color() && encoding.holds_color()
    }

    pub fn is_srgb_color(&self) -> bool {
        self.srgb && self.usage == Usage::Color
    }
}
