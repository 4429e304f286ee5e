//! The formats that have their own rule for where a path is written, and where it starts.

use crate::model::PathHint;

/// Where a format's paths start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Start {
    /// The format does not say.
    #[default]
    Anywhere,
    Beside,
    /// In the folder above the file's.
    Above,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Format {
    pub start: Start,
    /// If there are any, only the values of these keys are paths.
    pub keys: &'static [&'static str],
}

impl Format {
    /// Of a file with this extension that begins with `head`.
    pub fn of(extension: &str, head: &[u8]) -> Self {
        let beside = |keys| Self { start: Start::Beside, keys };
        match extension {
            "ldtk" | "atlas" | "fnt" | "plist" => beside(&[]),
            // A level's paths start at its project file.
            "ldtkl" => Self { start: Start::Above, keys: &[] },
            // The rest say where an editor last saved or exported the file.
            "svg" => beside(&["href", "src", "style"]),
            "dae" => beside(&["init_from", "url", "import", "include"]),
            // A sheet's frames are named after the images that it was made from, and does not need.
            "json" | "tpsheet" if is_json_sheet(head) => beside(&["image", "related_multi_packs"]),
            "xml" if has(head, b"<TextureAtlas") => beside(&["imagePath"]),
            _ => Self::default(),
        }
    }

    /// The places to look for `path`. A custom field may hold a path of the game's own kind.
    pub fn hints(self, path: String, hints: &mut Vec<PathHint>) {
        match self.start {
            Start::Anywhere => {}
            Start::Beside => hints.push(PathHint::Beside(path.clone())),
            Start::Above => hints.push(PathHint::Above(path.clone())),
        }
        hints.push(PathHint::Anywhere(path));
    }
}

/// Aseprite and TexturePacker write the frames first.
fn is_json_sheet(head: &[u8]) -> bool {
    let Some(inside) = head.trim_ascii_start().strip_prefix(b"{") else { return false };
    let first_key = inside.trim_ascii_start();
    (first_key.starts_with(b"\"frames\"") || first_key.starts_with(b"\"textures\"")) && has(head, b"\"frame\"")
}

fn has(head: &[u8], word: &[u8]) -> bool {
    memchr::memmem::find(&head[..head.len().min(1024)], word).is_some()
}
