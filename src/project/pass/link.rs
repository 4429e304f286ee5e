//! Resolves an asset's references, as written, into edges.

use std::collections::HashSet;

use super::Pass;
use crate::catalog::{Link, Wait, Writer, guid_key, path_key};
use crate::model::record::Record;
use crate::model::{PathHint, Reference, Result};

impl Pass<'_> {
    /// Stores the edges of `asset`, which has none, and what it must wait for to resolve better.
    pub(super) fn link(
        &self,
        writer: &Writer,
        asset: &Record,
        scanned: &[Reference],
        declared: &[Reference],
    ) -> Result<()> {
        let (mut links, mut waits) = (Vec::new(), Vec::new());
        let mut distinct = HashSet::new();
        let all = scanned
            .iter()
            .map(|reference| (reference, false))
            .chain(declared.iter().map(|reference| (reference, true)));
        for (reference, in_sidecar) in all {
            let Some(link) = self.resolve(writer, asset, reference, &mut waits)? else { continue };
            if link.to != Some(asset.id)
                && distinct.insert((
                    link.to,
                    link.kind,
                    link.by_guid,
                    link.file_id.filter(|_| link.to.is_some()),
                    link.written.clone(),
                ))
            {
                links.push(Link { in_sidecar, ..link });
            }
        }
        writer.add_links(asset.id, &links)?;
        writer.add_waits(asset.id, Wait::Link, &waits)
    }

    /// `None` for an optional reference that leads nowhere.
    fn resolve(
        &self,
        writer: &Writer,
        asset: &Record,
        reference: &Reference,
        waits: &mut Vec<i64>,
    ) -> Result<Option<Link>> {
        let link = Link {
            to: None,
            kind: reference.kind,
            by_guid: false,
            in_sidecar: false,
            line: reference.line,
            file_id: reference.file_id,
            written: None,
            to_guid: None,
            to_path: None,
        };
        if let Some(guid) = reference.guid {
            if let to @ Some(_) = writer.id_with(guid)? {
                return Ok(Some(Link { to, by_guid: true, ..link }));
            }
            waits.push(guid_key(guid));
            if let to @ Some(_) = writer.parent_of(guid)? {
                return Ok(Some(Link { to, by_guid: true, ..link }));
            }
        }

        let candidates = PathHint::candidates(&reference.paths, asset.path.folder(), &self.setup.layout.roots);
        for candidate in &candidates {
            let found = writer.locate(candidate)?;
            let is_exact = found.as_ref().is_some_and(|found| found.path == candidate.as_str());
            if !is_exact {
                waits.push(path_key(candidate));
            }
            if let Some(found) = found {
                return Ok(Some(Link {
                    to: Some(found.id),
                    written: (!is_exact).then(|| reference.written.clone()),
                    ..link
                }));
            }
        }

        // Any GUID in a document might be an entity's own id. It is a reference once we know that it named an asset.
        let named_an_asset =
            |guid| Ok::<_, crate::Error>(writer.tombstone(guid)?.is_some() || writer.orphan_with(guid)?.is_some());
        if !reference.required && !reference.guid.map_or(Ok(false), named_an_asset)? {
            return Ok(None);
        }
        let written = match reference.guid {
            Some(guid) if reference.written.is_empty() => guid.spelled(self.db.kind()),
            _ => reference.written.clone(),
        };
        Ok(Some(Link {
            written: Some(written),
            to_guid: reference.guid,
            to_path: candidates.into_iter().next(),
            ..link
        }))
    }
}
