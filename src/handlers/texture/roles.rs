//! Whether a texture's cook suits what other assets use it for.

use super::options::Options;
use super::shape;
use crate::model::{Scan, Settings};

/// Whether `maxSize` shrinks the source of `scan`. `settings` are the effective ones, defaults included.
pub(crate) fn is_shrunk(scan: &Scan, settings: &Settings) -> bool {
    let (Some(width), Some(height)) = (scan.property("width"), scan.property("height")) else { return false };
    // Compressed texels shrink only by losing a level, and most containers hold such texels.
    if scan.property("mipmaps") == Some(1.0) {
        return false;
    }
    let options = Options::new(settings);
    let size = shape::image_size(width as u32, height as u32, &options);
    size.is_some_and(|(width, height)| width.max(height) > options.max_size)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handlers::texture::options::{Encoding, Usage, declared};
    use crate::model::{TextureRole, Value};

    fn defaults_with<'a>(chosen: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Settings {
        let mut settings = Settings::default();
        declared().into_iter().for_each(|setting| settings.insert(setting.name, setting.default));
        for (name, value) in chosen {
            assert!(settings.get(name).is_some(), "{name} is not declared");
            settings.insert(name, value.clone());
        }
        settings
    }

    #[test]
    fn every_role_keeps_its_channels_and_only_colour_is_srgb() {
        for (role, usage, is_srgb) in [
            (TextureRole::Color, Usage::Color, true),
            (TextureRole::Data, Usage::Color, false),
            (TextureRole::Normal, Usage::NormalMapRgb, false),
        ] {
            let options = Options::new(&defaults_with(role.settings().iter()));

            assert_eq!(options.encoding(false, false), Encoding::Bc7);
            assert_eq!((options.usage, options.is_srgb(Encoding::Bc7)), (usage, is_srgb));
        }
    }

    #[test]
    fn only_an_image_longer_than_max_size_is_shrunk() {
        let is_shrunk = |width: u32, height: u32, settings: &Settings| {
            let mut scan = Scan::default();
            scan.set_property("width", width);
            scan.set_property("height", height);
            is_shrunk(&scan, settings)
        };
        let with = |name, value: &str| defaults_with([(name, &value.into())]);

        assert!(is_shrunk(2049, 8, &defaults_with([])) && !is_shrunk(2048, 2048, &defaults_with([])));
        assert!(!is_shrunk(9000, 8, &with("textureType", "Sprite")));
        assert!(!is_shrunk(9000, 100, &with("textureShape", "Texture2DArray")));
        assert!(!is_shrunk(8192, 4096, &with("textureShape", "Cube")));
        assert!(is_shrunk(16_384, 12_288, &with("textureShape", "Cube")));
    }
}
