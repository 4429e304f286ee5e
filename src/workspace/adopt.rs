//! Finds the assets and the code of a folder that is not a project yet.

use std::collections::BTreeSet;
use std::path::Path;

use super::survey::{files_outside, is_program};
use crate::config::Config;
use crate::documents::{asset_type, is_notice};
use crate::engines::NATIVE;
use crate::model::listing::{ancestors, is_within, parent};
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
    let programs: Vec<_> = files.iter().filter(|file| is_program(file)).cloned().collect();
    files.retain(|file| !file.folder().split('/').any(|name| is_among(name, &FOREIGN_FOLDERS)));

    let default = Config::default().source_directories;
    let mut sources: BTreeSet<_> = files.iter().filter_map(asset_folder).collect();
    sources.extend(default.iter().filter(|folder| has_entry(root, folder)).cloned());
    // Where the usual folder lies at the top, deeper ones belong to examples and tools.
    if sources.iter().any(|folder| folder.eq_ignore_ascii_case(&default[0])) {
        sources.retain(|folder| !folder.contains('/'));
    }
    let sources = if sources.is_empty() { default } else { widened(&sources, &programs) };

    files.retain(|file| is_program(file) && !sources.iter().any(|source| is_within(file.as_str(), source)));
    let top = |file: &AssetPath| file.folder().split('/').next().unwrap_or_default().to_owned();
    let code: BTreeSet<_> = files.iter().map(top).collect();
    let code = if code.contains("") { vec![".".to_owned()] } else { code.into_iter().collect() };
    Adopted { sources, code }
}

/// A folder that holds several `sources` and no code stands for them: its other files, such as levels, name theirs.
fn widened(sources: &BTreeSet<String>, programs: &[AssetPath]) -> Vec<String> {
    let is_all_assets = |folder: &str| {
        !folder.is_empty()
            && sources.iter().filter(|source| parent(source) == folder).count() > 1
            && !programs.iter().any(|program| program.is_under(folder))
    };
    let widest =
        |source: &String| ancestors(source).filter(|folder| is_all_assets(folder)).last().unwrap_or(source).to_owned();
    Vec::from_iter(BTreeSet::from_iter(sources.iter().map(widest)))
}

/// The outermost folder of assets that `file` shows to be one. Code also has a `data` or a `graphics`.
fn asset_folder(file: &AssetPath) -> Option<String> {
    let is_named = |folder: &&str| is_among(folder.rsplit('/').next().unwrap_or(folder), &ASSET_FOLDERS);
    let folder = ancestors(file.folder()).filter(is_named).last()?;
    let is_evidence = match asset_type(&file.extension()) {
        AssetType::Script => false,
        AssetType::Data | AssetType::Other | AssetType::Shader if file.extension() != "tmx" => {
            !folder.contains('/') && !is_notice(file.file_name())
        }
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
