//! What edits must know of Unity.

use std::ops::Range;
use std::path::Path;

use super::Unity;
use super::meta::{read_meta, setting, with_labels};
use super::objects::{PREFAB_ASSET, read_objects};
use super::packages::DESCRIPTION;
use super::pointers::file_id_before_guid;
use super::sprites::Sprites;
use crate::catalog::Reader;
use crate::engines::edits::{Counterparts, EditRules};
use crate::import::MAX_WHOLE_FILE;
use crate::model::record::Record;
use crate::model::{AssetPath, AssetType, Direction, Guid, IdFormat, Reference, Result, text};
use crate::tree::Files;

impl EditRules for Unity {
    fn is_open(&self, root: &Path) -> bool {
        // Unity deletes it as it quits.
        root.join("Temp/UnityLockfile").exists()
    }

    fn is_reserved(&self, path: &AssetPath) -> bool {
        match self {
            Self::Project => path.is_under("ProjectSettings") || path.folder() == "Packages",
            Self::Package => *path == DESCRIPTION,
        }
    }

    fn references_in_settings(&self, file: &[u8]) -> Vec<Reference> {
        read_meta(&text::decode_lines(file)).map(|meta| meta.references).unwrap_or_default()
    }

    fn import_settings(&self, meta: &str) -> String {
        let is_own = |line: &&str| ["guid:", "timeCreated:", "licenseType:"].iter().any(|key| line.starts_with(key));
        Vec::from_iter(meta.lines().filter(|line| !is_own(line)).map(str::trim_end)).join("\n")
    }

    fn is_broken_by_move(&self, reference: &Reference, from: &AssetPath, to: &AssetPath) -> bool {
        match reference.paths.first() {
            // It finds its file by way of the package's name.
            Some(hint) => {
                let in_package = hint.text().strip_prefix("Packages/").and_then(|rest| rest.split_once('/'));
                reference.guid.is_none()
                    && in_package.is_some_and(|(_, rest)| !to.as_str().ends_with(&format!("/{rest}")))
            }
            // Shaders name a shader graph by its file name.
            None => {
                !reference.written.is_empty() && from.extension() == "shadergraph" && from.file_name() != to.file_name()
            }
        }
    }

    fn may_be_address(&self, catalog: &Reader, files: &dyn Files, holder: &AssetPath, path: &str) -> Result<bool> {
        let Some(id) = catalog.id_at(path)? else { return Ok(false) };
        let text_of = |file: &AssetPath| {
            text::decode_lines(&files.read(file.as_str(), MAX_WHOLE_FILE).unwrap_or_default()).into_owned()
        };
        let is_entry = |line: &str| setting(line, "m_Address") == Some(path);
        let users = catalog.assets(catalog.neighbors(id, Direction::Users)?)?;
        let mut groups = users.iter().filter(|user| user.path.extension() == "asset");
        // Code for the editor means the path.
        Ok(groups.any(|group| text_of(&group.path).lines().any(is_entry)) && !text_of(holder).contains("AssetDatabase"))
    }

    fn folder_sidecar(&self, guid: Guid) -> Option<Vec<u8>> {
        let guid = guid.spelled(IdFormat::Hex);
        let importer =
            "DefaultImporter:\n  externalObjects: {}\n  userData: \n  assetBundleName: \n  assetBundleVariant: \n";
        Some(format!("fileFormatVersion: 2\nguid: {guid}\nfolderAsset: yes\n{importer}").into_bytes())
    }

    fn with_labels(&self, meta: &str, labels: &[String]) -> Option<String> {
        Some(with_labels(meta, labels))
    }

    fn counterparts(&self, files: &dyn Files, from: &Record, to: &Record) -> Counterparts {
        let (old_meta, new_meta) = (meta_text(from), meta_text(to));
        if from.content == to.content && self.import_settings(&old_meta) == self.import_settings(&new_meta) {
            return Box::new(Some);
        }
        let is_alike = importer(&old_meta) == importer(&new_meta)
            && setting(&old_meta, "textureShape") == setting(&new_meta, "textureShape");
        // The ids in a model are hashes of names that only Unity's importer knows.
        if !is_alike || to.asset_type == AssetType::Model {
            return Box::new(|_| None);
        }
        if let (Some(old), Some(new)) = (Sprites::read(&old_meta), Sprites::read(&new_meta)) {
            return Box::new(move |id| old.counterpart(id, &new));
        }
        let bytes = files.read(to.path.as_str(), MAX_WHOLE_FILE).unwrap_or_default();
        match read_objects(&mut text::decode_lines(&bytes).as_bytes()) {
            Ok(Some(objects)) if to.asset_type != AssetType::Scene => {
                Box::new(move |id| (id == PREFAB_ASSET || objects.ids.contains(&id)).then_some(id))
            }
            // The main object of a file has its class id times 100,000.
            _ => Box::new(|id| (id % 100_000 == 0).then_some(id)),
        }
    }

    fn object_before(&self, text: &[u8]) -> Option<(Range<usize>, i64)> {
        file_id_before_guid(text)
    }
}

fn meta_text(asset: &Record) -> String {
    asset.sidecar.as_ref().map(|meta| text::decode_lines(&meta.bytes).into_owned()).unwrap_or_default()
}

fn importer(meta: &str) -> Option<&str> {
    meta.lines().map(str::trim_end).find(|line| !line.starts_with(' ') && line.ends_with("Importer:"))
}
