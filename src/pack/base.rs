//! What a patch is measured against: a pack, with any earlier patches over it.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::format::index::{Entry, PackId, Variant};
use crate::model::{Error, Guid, Hash, Result};
use crate::runtime::Pack;

/// The assets that a player already has. With no pack, there are none.
#[derive(Default)]
pub(crate) struct Base {
    pub id: Option<PackId>,
    entries: HashMap<Guid, Entry>,
}

impl Base {
    /// Reads a full pack, then each patch that was made over the one before.
    pub fn open(dirs: &[PathBuf]) -> Result<Self> {
        let mut base = Self::default();
        for dir in dirs {
            let pack = Pack::open(dir)?;
            if pack.base() != base.id {
                let cause = match pack.base() {
                    Some(needed) => format!("is a patch for pack {needed}, which does not come just before it"),
                    None => "is not a patch".to_owned(),
                };
                return Err(Error::Refused(format!(
                    "{} {cause}; give the full pack as the first base, then its patches in order",
                    dir.display()
                )));
            }
            for guid in pack.removed()? {
                base.entries.remove(&guid);
            }
            base.entries.extend(pack.entries()?.into_iter().map(|entry| (entry.guid, entry)));
            base.id = Some(pack.id());
        }
        Ok(base)
    }

    /// Whether the asset already has this payload, as any of its variants.
    pub fn has_payload(&self, guid: Guid, hash: Hash) -> bool {
        self.entries.get(&guid).is_some_and(|old| old.variants.iter().any(|variant| variant.hash == hash))
    }

    /// Whether the asset is there and differs in nothing but where its payloads are stored.
    pub fn has_entry(&self, new: &Entry) -> bool {
        fn meaning(variant: &Variant) -> impl PartialEq {
            (&variant.name, variant.payload_type, variant.hash, variant.memory_cost)
        }
        self.entries.get(&new.guid).is_some_and(|old| {
            (&old.path, old.asset_type, old.is_cooked) == (&new.path, new.asset_type, new.is_cooked)
                && (&old.labels, &old.dependencies, &old.sub_assets)
                    == (&new.labels, &new.dependencies, &new.sub_assets)
                && old.variants.iter().map(meaning).eq(new.variants.iter().map(meaning))
        })
    }

    /// The names of the variants that its cooked assets have.
    pub fn variants(&self) -> BTreeSet<&str> {
        let cooked = self.entries.values().filter(|entry| entry.is_cooked);
        cooked.flat_map(|entry| &entry.variants).map(|variant| variant.name.as_str()).collect()
    }

    /// The GUIDs of its assets, in no order.
    pub fn guids(&self) -> impl Iterator<Item = Guid> {
        self.entries.keys().copied()
    }
}
