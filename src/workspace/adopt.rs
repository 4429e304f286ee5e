//! Finds the assets and the code of a folder that is not a project yet.

use std::collections::BTreeSet;
use std::path::Path;

use super::survey::{files_outside, is_program};
use crate::config::Config;
use crate::documents::{asset_type, is_notice};
use crate::engines::NATIVE;
use crate::model::listing::{ancestors, is_within};
use crate::model::{AssetPath, AssetType};
use crate::tree::{Disk, Layout};

/// What teams call their folders of assets, in lower case.
const ASSET_FOLDERS: [&str; 25] = [
    "assets",
    "asset",
    "data",
    "res",
    "resources",
    "content",
    "media",
    "gamedata",
    "art",
    "gfx",
    "graphics",
    "images",
    "img",
    "sprites",
    "textures",
    "models",
    "sfx",
    "sounds",
    "audio",
    "music",
    "fonts",
    "shaders",
    "levels",
    "maps",
    "sound",
];
/// Folders that are no part of the game itself.
const FOREIGN_FOLDERS: [&str; 15] = [
    "vendor",
    "third_party",
    "thirdparty",
    "3rdparty",
    "external",
    "extern",
    "deps",
    "docs",
    "doc",
    "book",
    "build",
    "builds",
    "dist",
    "target",
    "library",
];
/// A folder of assets lies at most this many folders deep.
const DEEPEST: usize = 4;

pub(super) struct Adopted {
    /// Never empty.
    pub sources: Vec<String>,
    pub code: Vec<String>,
}

pub(super) fn adopt(root: &Path) -> Adopted {
    let layout =
        Layout { rules: NATIVE, roots: Vec::new(), sources: Vec::new(), follow_links: false, excluded: Vec::new() };
    let mut files = files_outside(&Disk { root: root.to_owned() }, &layout);
    files.retain(|file| !file.folder().split('/').any(|name| is_among(name, &FOREIGN_FOLDERS)));

    let default = Config::default().source_directories;
    let mut sources: BTreeSet<_> = files.iter().filter_map(asset_folder).collect();
    sources.extend(default.iter().filter(|folder| has_entry(root, folder)).cloned());
    // Deeper folders of such names are a game's own only where none lies at the top, or beside its code.
    let at_top: BTreeSet<_> = sources.iter().filter(|folder| !folder.contains('/')).cloned().collect();
    let has_code_at_top = files.iter().any(|file| is_program(file) && matches!(file.folder(), "" | "src" | "source"));
    if !at_top.is_empty() && (has_code_at_top || at_top.contains(&default[0])) {
        sources = at_top;
    }
    let sources = if sources.is_empty() { default } else { sources.into_iter().collect() };

    files.retain(|file| is_program(file) && !sources.iter().any(|source| is_within(file.as_str(), source)));
    let top = |file: &AssetPath| file.folder().split('/').next().unwrap_or_default().to_owned();
    let code: BTreeSet<_> = files.iter().map(top).collect();
    let code = if code.contains("") { vec![".".to_owned()] } else { code.into_iter().collect() };
    Adopted { sources, code }
}

/// The outermost folder of assets that `file` shows to be one. Code also has a `data` or a `graphics`.
fn asset_folder(file: &AssetPath) -> Option<String> {
    let is_named = |folder: &&str| is_among(folder.rsplit('/').next().unwrap_or(folder), &ASSET_FOLDERS);
    let folder = ancestors(file.folder()).filter(is_named).last()?;
    let is_evidence = match asset_type(&file.extension()) {
        AssetType::Script => false,
        AssetType::Data | AssetType::Other | AssetType::Shader => !folder.contains('/') && !is_notice(file.file_name()),
        _ => folder.matches('/').count() < DEEPEST,
    };
    is_evidence.then(|| folder.to_owned())
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// Whether `root` holds something with just this name, even on a disk that ignores case.
fn has_entry(root: &Path, name: &str) -> bool {
    root.read_dir().into_iter().flatten().flatten().any(|entry| entry.file_name() == name)
}
