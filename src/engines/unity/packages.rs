//! The package manifest, and what a pointer's `fileID` tells of a file that is not there.

use crate::documents::code::{Comments, Token, tokens};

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
