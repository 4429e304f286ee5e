//! Packages and their manifest, and what a pointer's `fileID` tells of a file that is not there.

use crate::catalog::{Reader, guid_key, path_key};
use crate::documents::code::{Comments, Token, tokens};
use crate::model::listing::child;
use crate::model::{Guid, LookupKey, Result, text};

pub(super) const DESCRIPTION: &str = "package.json";
/// No package's description is longer.
pub(super) const MAX_DESCRIPTION: u64 = 64 << 10;

/// The name in a `package.json`.
pub(super) fn package_name(description: &[u8]) -> Option<String> {
    memchr::memmem::find(description, b"\"name\"")?;
    let description: serde_json::Value = serde_json::from_str(&text::decode_lines(description)).ok()?;
    Some(description.get("name")?.as_str()?.to_owned())
}

/// What stands for the description of the package with this name.
pub(super) fn package_alias(name: &str) -> Guid {
    Guid::named("package", name)
}

/// Unity finds `Packages/<name>/…` in the folder of the package with that name, whatever the folder is called.
pub(super) fn add_mapped_paths(catalog: &Reader, paths: &mut Vec<String>, waits: &mut Vec<LookupKey>) -> Result<()> {
    let mut mapped = Vec::new();
    for (name, rest) in paths.iter().filter_map(|path| path.strip_prefix("Packages/")?.split_once('/')) {
        let alias = package_alias(name);
        waits.push(guid_key(alias));
        for description in catalog.paths_with_alias(alias)? {
            waits.push(path_key(description.as_str()));
            if description.file_name() == DESCRIPTION {
                mapped.push(child(description.folder(), rest));
            }
        }
    }
    mapped.retain(|path| !paths.contains(path));
    paths.splice(..0, mapped);
    Ok(())
}

/// The name of each package in `manifest.json` or `packages-lock.json`, with its version or
/// address where the manifest gives one. Modules and features hold no assets, and are left out.
pub(crate) fn listed_packages(text: &str) -> Vec<(&str, &str)> {
    let tokens: Vec<_> = tokens(text, Comments::Slashes).map(|(token, _)| token).collect();
    let (mut found, mut depth, mut section) = (Vec::new(), 0u32, "");
    for three in tokens.windows(3) {
        match *three {
            [Token::Mark(b'{'), ..] => depth += 1,
            [Token::Mark(b'}'), ..] => depth = depth.saturating_sub(1),
            [Token::Text(key), Token::Mark(b':'), _] if depth == 1 => section = key,
            [Token::Text(name), Token::Mark(b':'), value] if depth == 2 && section == "dependencies" => {
                found.push((name, if let Token::Text(version) = value { version } else { "" }));
            }
            _ => {}
        }
    }
    found.retain(|(name, _)| !["com.unity.modules.", "com.unity.feature."].iter().any(|start| name.starts_with(start)));
    found
}

/// What a pointer leads to, from the most to the least likely to come with a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pointee {
    /// Shaders, scriptable objects, and whatever the `fileID` does not reveal.
    Unknown,
    Script,
    Material,
    /// Textures, sprites, meshes, sounds, animations and prefabs.
    Content,
    /// Scenes, and what the editor bakes for one.
    SceneData,
}

impl Pointee {
    /// The main object of a file has its class id times 100,000 for a `fileID`, and those of an
    /// older importer's other objects follow it. Newer ones are hashes.
    pub fn of(file_id: i64) -> Self {
        match file_id / 100_000 {
            115 => Self::Script,
            21 => Self::Material,
            28 | 43 | 74 | 83 | 89 | 91 | 213 | 221 | 1001 => Self::Content,
            156 | 238 | 363 | 1029 | 1120 => Self::SceneData,
            _ => Self::Unknown,
        }
    }
}
