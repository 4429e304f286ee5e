//! The import settings in a `.meta`, as a search sees them. Pure.

use super::keys::Keys;
use super::meta::{unescape, unquote};

/// Tables whose keys are the names of the asset's own parts.
const TABLES: [&str; 3] = ["fileIDToRecycleName", "nameFileIdTable", "spriteSheet"];
/// The numbers by which an audio importer names platforms.
const PLATFORMS: [(&str, &str); 4] = [("1", "Standalone"), ("4", "iOS"), ("7", "Android"), ("13", "WebGL")];

type Settings = Vec<(String, String)>;

/// Each setting by its innermost key, and each override for a platform as `Android.maxTextureSize`.
pub(super) fn import_settings(meta: &str) -> Settings {
    let mut settings = Settings::new();
    let mut platforms: Vec<Settings> = Vec::new();
    let mut keys = Keys::default();
    for line in meta.lines() {
        let Some(value) = keys.advance(line) else { continue };
        let setting = || (keys.last().to_owned(), unescape(unquote(value)));
        match keys.open.as_slice() {
            [] | [_] => {}
            _ if value.starts_with(['{', '[']) => {}
            [_, list, _] if matches!(list.name, "platformSettings" | "buildTargetSettings") => {
                if list.item == Some(platforms.len()) {
                    platforms.push(Settings::new());
                }
                if let Some(platform) = platforms.last_mut() {
                    platform.push(setting());
                }
            }
            [_, table, platform, _] if table.name == "platformSettingOverrides" => {
                let known = PLATFORMS.iter().find(|(number, _)| *number == platform.name);
                let platform = known.map_or(platform.name, |(_, name)| name);
                let (name, value) = setting();
                settings.push((format!("{platform}.{name}"), value));
            }
            open if open.iter().any(|key| key.item.is_some() || TABLES.contains(&key.name)) => {}
            _ => settings.push(setting()),
        }
    }
    for platform in platforms {
        add_platform(platform, &mut settings);
    }
    settings
}

/// Adds one item of a texture's `platformSettings`.
fn add_platform(platform: Settings, settings: &mut Settings) {
    let value_of = |wanted: &str| platform.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str());
    let target = match value_of("buildTarget") {
        None => return,
        Some("DefaultTexturePlatform") => {
            // The keys of the same names further up are left over from old versions, and Unity no longer updates them.
            settings.retain(|(name, _)| value_of(name).is_none());
            settings.extend(platform);
            return;
        }
        Some("iPhone") => "iOS",
        Some(target) => target,
    };
    let is_overridden = value_of("overridden") != Some("0");
    for (name, value) in platform.iter().filter(|(name, _)| is_overridden || name == "overridden") {
        settings.push((format!("{target}.{name}"), value.clone()));
    }
}
