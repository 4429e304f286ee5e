//! The assets that a game starts from.

use super::survey::Survey;
use crate::model::{AssetPath, AssetType, ProjectKind, Result};
use crate::project::AssetDb;

/// The files that Godot reads without being told to.
const GODOT_FILES: [&str; 4] = ["project.godot", "override.cfg", "export_presets.cfg", "default_bus_layout.tres"];

impl AssetDb {
    /// The roots of `Assets.toml` and of the engine together, by path. An entry that names no asset
    /// is an error, since all that it should have kept would look unused.
    pub(super) fn roots(&self, survey: &Survey) -> Result<Vec<i64>> {
        let mut roots = self.configured_roots(survey.reader)?;
        let files = survey.nodes.iter().filter(|node| node.asset_type != AssetType::Folder);
        roots.extend(files.filter(|node| is_engines_root(self.kind(), &node.path)).map(|node| node.id));
        if self.kind() == ProjectKind::Unity {
            roots.extend(survey.reader.sidecars_setting("assetBundleName")?);
        }
        roots.sort_unstable_by_key(|&id| &survey.node(id).path);
        roots.dedup();
        Ok(roots)
    }
}

/// Build scenes, the main scene and autoloads are reached through the settings that list them.
fn is_engines_root(kind: ProjectKind, path: &AssetPath) -> bool {
    let lies_in = |name: &str| path.folder().split('/').any(|folder| folder.eq_ignore_ascii_case(name));
    match kind {
        ProjectKind::Native => false,
        ProjectKind::Unity => {
            path.is_under("ProjectSettings")
                || path.is_under("Assets/StreamingAssets")
                || lies_in("AddressableAssetsData")
                || lies_in("Resources") && !lies_in("Editor")
        }
        ProjectKind::Godot => GODOT_FILES.contains(&path.as_str()) || path.as_str().ends_with(".gdextension"),
    }
}
