//! Resolves an asset's references, as written, into edges.

use std::collections::HashSet;

use super::context::Pass;
use crate::catalog::{Link, Wait, Writer, guid_key, path_key};
use crate::model::record::Record;
use crate::model::{Guid, LookupKey, PathHint, Reference, Result};

/// Stores the edges of `asset`, which has none, and the paths and GUIDs whose arrival would change them.
pub(super) fn link(
    pass: &Pass,
    writer: &Writer,
    asset: &Record,
    in_source: &[Reference],
    in_sidecar: &[Reference],
) -> Result<()> {
    let mut linker = Linker { pass, writer, asset, waits: Vec::new() };
    let mut links = Vec::new();
    let mut distinct = HashSet::new();
    for (references, in_sidecar) in [(in_source, false), (in_sidecar, true)] {
        for reference in references {
            let Some(link) = linker.resolve(reference)? else { continue };
            if let (Some(texture), Some(role)) = (link.to, reference.role) {
                writer.add_texture_use(asset.id, texture, role)?;
            }
            // The objects of a file that is missing are not told apart.
            let object = link.to.and(link.file_id);
            if link.to != Some(asset.id)
                && distinct.insert((link.to, link.kind, link.by_guid, object, link.written.clone()))
            {
                links.push(Link { in_sidecar, ..link });
            }
        }
    }
    writer.add_links(asset.id, &links)?;
    writer.add_waits(asset.id, Wait::Link, &linker.waits)
}

struct Linker<'a> {
    pass: &'a Pass<'a>,
    writer: &'a Writer<'a>,
    asset: &'a Record,
    waits: Vec<LookupKey>,
}

impl Linker<'_> {
    /// `None` for an optional reference that leads nowhere.
    fn resolve(&mut self, reference: &Reference) -> Result<Option<Link>> {
        let unresolved = Link {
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
            let mut to = self.writer.id_with(guid)?;
            if to.is_none() {
                self.waits.push(guid_key(guid));
                to = self.writer.parent_of(guid)?;
            }
            if to.is_some() {
                return Ok(Some(Link { to, by_guid: true, ..unresolved }));
            }
        }

        let candidates =
            PathHint::candidates(&reference.paths, self.asset.path.folder(), &self.pass.setup.layout.roots);
        for candidate in &candidates {
            match self.writer.locate(candidate)? {
                Some(found) if found.path == candidate.as_str() => {
                    return Ok(Some(Link { to: Some(found.id), ..unresolved }));
                }
                Some(in_other_case) => {
                    self.waits.push(path_key(candidate));
                    return Ok(Some(Link {
                        to: Some(in_other_case.id),
                        written: Some(reference.written.clone()),
                        ..unresolved
                    }));
                }
                None => self.waits.push(path_key(candidate)),
            }
        }

        if !reference.required && !self.once_named_an_asset(reference.guid)? {
            return Ok(None);
        }
        let written = match reference.guid {
            Some(guid) if reference.written.is_empty() => guid.spelled(self.pass.workspace.engine.id_format()),
            _ => reference.written.clone(),
        };
        Ok(Some(Link {
            written: Some(written),
            to_guid: reference.guid,
            to_path: candidates.into_iter().next(),
            ..unresolved
        }))
    }

    /// Any GUID in a document might be an entity's own id. It is a reference once we know that it named an asset.
    fn once_named_an_asset(&self, guid: Option<Guid>) -> Result<bool> {
        let Some(guid) = guid else { return Ok(false) };
        Ok(self.writer.tombstone(guid)?.is_some() || self.writer.orphan_with(guid)?.is_some())
    }
}
