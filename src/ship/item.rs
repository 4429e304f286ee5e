//! One asset as a game sees it. Packs and the loose source both start here, so they agree.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::inputs::InputGraph;
use crate::catalog::{Import, Outcome, Reader};
use crate::format::PayloadType;
use crate::import::key::{Recorded, decode};
use crate::model::{AssetId, AssetType, Fingerprint, Guid, Result, stored_variant};
use crate::runtime::{AssetSource, Entry, Variant};

pub(super) struct Item {
    pub id: AssetId,
    /// Its variants are still to be filled in.
    pub entry: Entry,
    pub source: Fingerprint,
    imports: Vec<Import>,
    /// The ids of `entry.dependencies`, less those that it inherits.
    pub needs: Vec<AssetId>,
}

impl Item {
    /// The asset with this id, as needed in `variants`; `None` if it is gone, or is a folder.
    pub fn read(reader: &Reader, id: AssetId, variants: &[String]) -> Result<Option<Self>> {
        let mut item = Self::read_alone(reader, id, variants)?;
        if let Some(item) = item.as_mut().filter(|item| item.entry.is_cooked) {
            let mut graph = InputGraph::default();
            graph.add(reader, id)?;
            item.inherit(graph.inherited(&FxHashSet::from_iter([id])).into_values().flatten());
        }
        Ok(item)
    }

    /// As [`read`](Self::read), but a cooked asset must still [`inherit`](Self::inherit) from an [`InputGraph`].
    pub fn read_alone(reader: &Reader, id: AssetId, variants: &[String]) -> Result<Option<Self>> {
        let Some(asset) = reader.asset(id)?.filter(|asset| asset.asset_type != AssetType::Folder) else {
            return Ok(None);
        };
        let mut imports = reader.imports_of(id)?;
        let is_cooked = !imports.is_empty();
        imports.retain(|import| variants.contains(&import.variant));

        let mut needs = BTreeMap::new();
        if !is_cooked {
            // With no cook, its inputs are needed at run time too.
            needs.extend(reader.needs(id)?.into_iter().map(|need| (need.guid, need.id)));
        }
        // A custom handler may write a GUID into its payload that its scan never mentioned.
        for import in imports.iter().filter(|import| is_current(import) && !import.inputs.is_empty()) {
            for guid in decode::<Recorded>(&import.inputs).unwrap_or_default().dependencies() {
                if !needs.contains_key(&guid) {
                    needs.extend(reader.id_with(guid)?.map(|id| (guid, id)));
                }
            }
        }
        needs.remove(&asset.guid);

        let entry = Entry {
            guid: asset.guid,
            path: asset.path,
            asset_type: asset.asset_type,
            is_cooked,
            labels: asset.labels,
            dependencies: needs.keys().copied().collect(),
            sub_assets: reader.sub_assets(id)?,
            variants: Vec::new(),
        };
        let source = Fingerprint { size: asset.size, hash: asset.hash };
        Ok(Some(Self { id, entry, source, imports, needs: needs.into_values().collect() }))
    }

    /// Adds to its dependencies.
    pub fn inherit(&mut self, guids: impl IntoIterator<Item = Guid>) {
        let Entry { guid: own, dependencies, .. } = &mut self.entry;
        dependencies.extend(guids.into_iter().filter(|guid| guid != own));
        dependencies.sort_unstable();
        dependencies.dedup();
    }

    /// Its import in a variant, whose name is empty for the default one.
    pub fn import(&self, variant: &str) -> Option<&Import> {
        self.imports.iter().find(|import| import.variant == variant)
    }

    /// Whether a cook has work to do in any of `variants`.
    pub fn is_stale(&self, variants: &[String]) -> bool {
        self.entry.is_cooked && variants.iter().any(|name| self.import(name).is_none_or(Import::is_stale))
    }

    /// The one variant of an asset with no cook step.
    pub fn source_variant(&self, place: AssetSource) -> Variant {
        let payload_type = PayloadType::new(&self.entry.path.extension());
        Variant { hash: self.source.hash, ..Variant::new(Variant::DEFAULT, payload_type, place, self.source.size) }
    }
}

/// Whether an import has an artifact that was made from today's inputs.
pub(super) fn is_current(import: &Import) -> bool {
    import.outcome == Outcome::Cooked && !import.is_stale()
}

/// The name that a game knows a variant by.
pub(super) fn shipped_name(variant: &str) -> &str {
    if variant.is_empty() { Variant::DEFAULT } else { variant }
}

/// The catalog's names for these variants, each once, the default one first.
pub(super) fn catalog_names<'a>(variants: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<_> = variants.into_iter().map(|name| stored_variant(name).to_owned()).collect();
    names.sort_unstable();
    names.dedup();
    names
}
