//! Resolves an asset's references, as written, into edges.

use rustc_hash::FxHashSet;

use super::context::Pass;
use super::locator::Locator;
use super::patterns::matching;
use crate::catalog::{ANY_PATH, Link, Wait, Writer, guid_key, name_key, path_key};
use crate::model::record::{FormerAsset, Record};
use crate::model::{AssetId, FilePattern, Guid, LookupKey, PathHint, Reference, Result, TextureRole};

/// All that names other assets on behalf of one.
pub(super) struct Written<'a> {
    pub in_source: &'a [Reference],
    pub in_sidecar: &'a [Reference],
    pub patterns: &'a [FilePattern],
}

/// Stores the edges of `asset`, which has none, and the paths and GUIDs whose arrival would change them.
/// Returns the images to which it gives a role.
pub(super) fn link(
    pass: &Pass,
    writer: &Writer,
    locator: &mut Locator,
    asset: &Record,
    written: Written,
) -> Result<Vec<(AssetId, TextureRole)>> {
    let mut linker = Linker { pass, writer, locator, asset, waits: Vec::new() };
    let mut links = Vec::new();
    let mut texture_uses = Vec::new();
    let mut distinct = FxHashSet::default();
    let mut add = |link: Link| {
        // The objects of a file that is missing are not told apart.
        let object = link.to.and(link.file_id);
        if link.to != Some(asset.id)
            && distinct.insert((link.to, link.kind, link.by_guid, object, link.written.clone()))
        {
            links.push(link);
        }
    };
    for (references, in_sidecar) in [(written.in_source, false), (written.in_sidecar, true)] {
        for reference in references {
            if let Some(link) = linker.resolve(reference)? {
                texture_uses.extend(link.to.zip(reference.role));
                add(Link { in_sidecar, ..link });
            }
        }
    }
    for pattern in written.patterns {
        linker.waits.push(ANY_PATH);
        for id in matching(writer, asset.path.folder(), pattern)? {
            add(Link { to: Some(id), ..unresolved(&Reference::to_path("", Vec::new())) });
        }
    }
    writer.add_links(asset.id, &links)?;
    linker.waits.sort_unstable();
    linker.waits.dedup();
    writer.add_waits(asset.id, Wait::Link, &linker.waits)?;
    Ok(texture_uses)
}

fn unresolved(reference: &Reference) -> Link {
    Link {
        to: None,
        kind: reference.kind,
        by_guid: false,
        in_sidecar: false,
        line: reference.line,
        file_id: reference.file_id,
        written: None,
        to_guid: None,
        to_path: None,
    }
}

struct Linker<'a> {
    pass: &'a Pass<'a>,
    writer: &'a Writer<'a>,
    locator: &'a mut Locator,
    asset: &'a Record,
    waits: Vec<LookupKey>,
}

impl Linker<'_> {
    /// `None` for an optional reference that leads nowhere.
    fn resolve(&mut self, reference: &Reference) -> Result<Option<Link>> {
        if let Some(guid) = reference.guid {
            let mut to = self.writer.id_with(guid)?;
            if to.is_none() {
                self.waits.push(guid_key(guid));
                to = self.writer.parent_of(guid)?;
            }
            if to.is_some() {
                return Ok(Some(Link { to, by_guid: true, ..unresolved(reference) }));
            }
        }
        for hint in &reference.paths {
            if let Some(link) = self.follow(reference, hint)? {
                return Ok(Some(link));
            }
        }

        let candidates =
            || PathHint::candidates(&reference.paths, self.asset.path.folder(), &self.pass.setup.layout.sources);
        let mut vacated = None;
        if self.locator.knows_the_past {
            vacated = self.first_vacated(candidates())?;
        }
        if !reference.required && vacated.is_none() && !self.once_named_an_asset(reference.guid)? {
            return Ok(None);
        }
        let written = match reference.guid {
            Some(guid) if reference.written.is_empty() => guid.spelled(self.pass.workspace.engine.id_format()),
            _ => reference.written.clone(),
        };
        let to_path = vacated.or_else(|| candidates().into_iter().next());
        Ok(Some(Link { written: Some(written), to_guid: reference.guid, to_path, ..unresolved(reference) }))
    }

    fn follow(&mut self, reference: &Reference, hint: &PathHint) -> Result<Option<Link>> {
        // Such a hint has many starts, so it waits once, for its file name. While it resolves it need
        // not wait at all: the users of an asset are linked again when a namesake arrives.
        let waits_by_name = matches!(hint, PathHint::Anywhere(_));
        let starts = hint.starts(self.asset.path.folder(), &self.pass.setup.layout.sources);
        let mut candidates: Vec<_> = starts.into_iter().filter_map(|start| hint.from(start)).collect();
        self.pass.workspace.engine.add_mapped_paths(self.writer, &mut candidates, &mut self.waits)?;
        let chosen = hint.choose(&candidates, |candidate| -> Result<_> {
            let found = self.locator.locate(self.writer, candidate)?;
            if !waits_by_name && !found.is_some_and(|found| found.is_exact) {
                self.waits.push(path_key(candidate));
            }
            Ok(found.map(|found| ((candidate, found), found.is_exact)))
        })?;
        let Some((candidate, found)) = chosen else {
            if waits_by_name {
                self.waits.push(name_key(hint.file_name()));
            }
            return Ok(None);
        };
        if waits_by_name && self.is_copy_of(found.id, candidate)? {
            return Ok(Some(Link { to: Some(self.asset.id), ..unresolved(reference) }));
        }
        let written = (!found.is_exact).then(|| reference.written.clone());
        Ok(Some(Link { to: Some(found.id), written, ..unresolved(reference) }))
    }

    /// Whether the asset has the name and the bytes of the one at `path`. A file that holds its own
    /// path needs nothing by that, and nor does its copy.
    fn is_copy_of(&mut self, id: AssetId, path: &str) -> Result<bool> {
        if path.rsplit('/').next() != Some(self.asset.path.file_name()) {
            return Ok(false);
        }
        // A link to itself is not stored, so nothing else would bring it back here.
        self.waits.extend([path_key(path), name_key(self.asset.path.file_name())]);
        Ok(self.writer.record(id)?.is_some_and(|other| other.content == self.asset.content))
    }

    /// Any dotted word might be a path. It is a reference once we know that it named an asset.
    fn first_vacated(&self, candidates: Vec<String>) -> Result<Option<String>> {
        for candidate in candidates {
            let was_original = |former: FormerAsset| former.content == self.asset.content;
            if self.writer.was_vacated(&candidate)? && !self.writer.tombstone_at(&candidate)?.is_some_and(was_original)
            {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// Any GUID in a document might be an entity's own id. It is a reference once we know that it named an asset.
    fn once_named_an_asset(&self, guid: Option<Guid>) -> Result<bool> {
        let Some(guid) = guid else { return Ok(false) };
        Ok(self.writer.tombstone(guid)?.is_some() || self.writer.orphan_with(guid)?.is_some())
    }
}
