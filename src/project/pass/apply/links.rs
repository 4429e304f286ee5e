//! Which assets have their references resolved and their imports keyed again, once every row is in.

use std::ops::Range;

use rayon::prelude::*;

use super::{Applying, BATCH, Update};
use crate::catalog::Reader;
use crate::model::record::Record;
use crate::model::{ProjectKind, Result, Scan};
use crate::project::keys::{Keyer, Oracle};
use crate::project::pass::{Pass, decode_scan};
use crate::project::setup::Profile;

/// A watcher cooks this many freshly changed assets ahead of a backlog.
const NEWLY_STALE: usize = 256;

impl<'a> Pass<'a> {
    /// What linking and keying need of a record, which is worth working out on all cores.
    fn digest(&self, asset: &Record) -> (Scan, Profile<'a>) {
        (decode_scan(&asset.scan), self.setup.profile(&asset.path, asset.sidecar.as_ref()))
    }

    /// Each asset that has no import yet in a variant that was asked for.
    pub(super) fn unkeyed_variants(&self, reader: &Reader) -> Result<Vec<i64>> {
        Ok(self
            .request
            .variants
            .iter()
            .map(|variant| reader.lacking_variant(variant))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }
}

impl Applying<'_> {
    /// Resolves references and works out import keys, now that every asset has its row.
    pub(super) fn link_and_key(&mut self, updates: &[Update], new_ids: Range<i64>) -> Result<()> {
        self.to_key.extend(self.pass.unkeyed_variants(self.writer)?);
        for Update { new, old, .. } in updates {
            let is_changed = self.pass.is_reconfigured || **old != *new;
            let (link, key) = (self.to_link.remove(&new.id) | is_changed, self.to_key.remove(&new.id) | is_changed);
            if link || key {
                self.refresh(new, &self.pass.digest(new), false, link, key)?;
            }
        }
        for first in new_ids.clone().step_by(BATCH) {
            self.pass.check_cancelled()?;
            let (pass, batch) = (self.pass, self.writer.records_between(first, first + BATCH as i64 - 1)?);
            let digests: Vec<_> = batch.par_iter().map(|new| pass.digest(new)).collect();
            batch.iter().zip(&digests).try_for_each(|(new, digest)| self.refresh(new, digest, true, true, true))?;
        }
        let (to_link, to_key) = (std::mem::take(&mut self.to_link), std::mem::take(&mut self.to_key));
        for id in to_link.union(&to_key).filter(|id| !new_ids.contains(id)) {
            if let Some(record) = self.writer.record(*id)? {
                self.refresh(&record, &self.pass.digest(&record), false, to_link.contains(id), to_key.contains(id))?;
            }
        }
        Ok(())
    }

    fn refresh(
        &mut self,
        asset: &Record,
        (scan, profile): &(Scan, Profile),
        is_new: bool,
        link: bool,
        key: bool,
    ) -> Result<()> {
        let Pass { setup, files, request, db, .. } = *self.pass;
        if link {
            if !is_new {
                self.writer.clear_links(asset.id)?;
            }
            self.pass.link(self.writer, asset, &scan.references, &profile.sidecar.references)?;
            self.has_changed = true;
        }
        if key && db.kind() == ProjectKind::Native {
            let keyed = Keyer { oracle: Oracle { setup, files, asset }, scan, profile }.store(
                self.writer,
                is_new,
                &request.variants,
            )?;
            self.retired.extend(keyed.retired.into_iter().map(|variant| (asset.guid, variant)));
            let room = NEWLY_STALE.saturating_sub(self.passed.newly_stale.len());
            self.passed.newly_stale.extend(keyed.stale.into_iter().take(room));
        }
        Ok(())
    }
}
