//! A bounded look at the folders that no pass walks: for code, and for folders of assets.

use std::collections::VecDeque;

use crate::documents::{asset_type, is_shell_script};
use crate::model::listing::{child, is_within};
use crate::model::{AssetPath, AssetType};
use crate::tree::{FileType, Files, FolderRule, Layout};

const DEEPEST: usize = 8;
/// The look ends after this many names.
const MAX_NAMES: usize = 50_000;

/// The files outside the source and code directories that are neither ignored nor generated, by path.
pub(crate) fn files_outside(files: &dyn Files, layout: &Layout) -> Vec<AssetPath> {
    let mut found = Vec::new();
    let mut names_left = MAX_NAMES;
    let mut pending = VecDeque::from([String::new()]);
    while let Some(path) = pending.pop_front().filter(|_| names_left > 0) {
        if layout.roots.iter().any(|root| is_within(&path, root)) {
            continue;
        }
        let Ok(folder) = files.folder(&path) else { continue };
        let has = |marker: &str| files.stat(&child(&path, marker)).is_ok();
        let is_other_project =
            || matches!(layout.rules.judge_folder(&has), FolderRule::OtherProject(_) | FolderRule::Skip);
        if !path.is_empty() && (layout.is_generated(&path, &has) || is_other_project()) {
            continue;
        }
        let names = folder.names().unwrap_or_default().into_iter().filter_map(|name| name.into_string().ok());
        let mut entries: Vec<_> = names.filter_map(|name| Some((folder.stat(&name).ok()?.file_type, name))).collect();
        entries.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        names_left = names_left.saturating_sub(entries.len());
        for (file_type, name) in layout.visible(files, &path, entries) {
            match file_type {
                FileType::Folder if path.matches('/').count() < DEEPEST => pending.push_back(child(&path, &name)),
                FileType::File => found.push(AssetPath::trusted(child(&path, &name))),
                _ => {}
            }
        }
    }
    found.sort_unstable();
    found
}

/// Whether a file is the source of a program. A shell script builds a game, and is no part of it.
pub(crate) fn is_program(path: &AssetPath) -> bool {
    let extension = path.extension();
    asset_type(&extension) == AssetType::Script && !is_shell_script(&extension)
}
