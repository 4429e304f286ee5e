//! The assets that a game starts from.

use super::survey::Survey;
use crate::catalog::Reader;
use crate::config::Pattern;
use crate::model::{AssetPath, AssetRef, AssetType, Error, ProjectKind, Result};
use crate::project::AssetDb;
use crate::project::setup::CONFIG_FILE;

/// The files that Godot reads without being told to.
const GODOT_FILES: [&str; 4] = ["project.godot", "override.cfg", "export_presets.cfg", "default_bus_layout.tres"];

impl AssetDb {
    /// The roots of `Assets.toml` and of the engine together, by path.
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

    /// The assets that `roots` in `Assets.toml` names. An entry that names none is an error, since
    /// all that it should have kept would look unused.
    pub(crate) fn configured_roots(&self, reader: &Reader) -> Result<Vec<i64>> {
        let setup = self.setup()?;
        let bad_config = |message| Error::Config { path: self.root().join(CONFIG_FILE), message };
        let nodes = if setup.config.roots.is_empty() { Vec::new() } else { reader.nodes()? };
        let mut roots = Vec::new();
        for entry in &setup.config.roots {
            let exact = match entry.trim().parse() {
                Ok(guid) => Some(AssetRef::Guid(guid)),
                Err(_) => reader.locate(entry.trim_start_matches("res://"))?.map(|found| AssetRef::Guid(found.guid)),
            };
            let before = roots.len();
            match exact.map(|asset| reader.resolve(asset)) {
                Some(Err(Error::NotFound { .. })) => {}
                Some(found) => roots.push(found?),
                None => {
                    let pattern = Pattern::new(entry.trim_start_matches("res://"), &setup.config.source_directories);
                    let pattern = pattern.map_err(bad_config)?;
                    roots.extend(nodes.iter().filter(|node| pattern.matches(node.path.as_str())).map(|node| node.id));
                }
            }
            if roots.len() == before {
                return Err(bad_config(format!("`{entry}` in `roots` matches no asset; correct or remove it")));
            }
        }
        roots.sort_unstable();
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
