//! Every place that holds a reference, with its line, column and context.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::documents::outline::key_paths;
use crate::documents::spellings::ending;
use crate::model::record::Record;
use crate::model::text::{decode_fragment, end_lines_with_feeds};
use crate::model::{Asset, AssetId, AssetPath, AssetRef, Direction, Guid, Reference, Result};
use crate::snapshot::Snapshot;
use crate::snapshot::source::{Source, ids_in};
use crate::snapshot::users::{self, Gone};
use crate::workspace::AssetConfig;

/// One place where a reference is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Site {
    /// The asset that makes the reference, or its sidecar.
    pub file: AssetPath,
    /// From 1. `None` in a binary file, and for a file that a pattern matches.
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    /// The keys that lead to it, such as `wall.albedo`. Empty if there are none. In Unity it is
    /// `Canvas/Ok > Image.m_Sprite`, and in Godot `Player/Sprite.texture`.
    pub context: String,
}

/// An asset at the other end of some references, with where those are written.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Sites {
    /// The user, or the dependency.
    pub asset: Asset,
    /// In order.
    pub sites: Vec<Site>,
}

/// The assets one step from `asset`, by path.
pub(crate) fn sites(snapshot: &Snapshot, asset: AssetRef, direction: Direction) -> Result<Vec<Sites>> {
    let own = snapshot.record(asset)?;
    let mut written_by_own = BTreeMap::new();
    if direction == Direction::Deps {
        written_by_own =
            sites_in(snapshot, &own, &|reference| users::target_of(snapshot, reference, own.path.folder()))?;
    }
    let mut answer = Vec::new();
    for id in users::neighbors(snapshot, own.id, direction)? {
        let (Some(asset), Some(other)) = (snapshot.catalog.asset(id)?, snapshot.catalog.record(id)?) else { continue };
        let (user, target) = if direction == Direction::Deps { (&own, id) } else { (&other, own.id) };
        let targets = [vec![target], users::folders_above(snapshot, target)?].concat();
        let mut sites: Vec<_> = if direction == Direction::Deps {
            targets.iter().filter_map(|target| written_by_own.get(target)).flatten().cloned().collect()
        } else {
            let wanted = |reference: &Reference| {
                Ok(users::target_of(snapshot, reference, user.path.folder())?.filter(|id| targets.contains(id)))
            };
            sites_in(snapshot, user, &wanted)?.into_values().flatten().collect()
        };
        if sites.is_empty() {
            sites.push(Site { file: user.path.clone(), line: None, column: None, context: String::new() });
        }
        sites.sort_unstable();
        answer.push(Sites { asset, sites });
    }
    answer.sort_unstable_by(|a, b| a.asset.path.cmp(&b.asset.path));
    Ok(answer)
}

/// The assets that still refer to one that is gone, by path.
pub(crate) fn sites_of_deleted(snapshot: &Snapshot, asset: AssetRef) -> Result<Vec<Sites>> {
    let gone = Gone::named(snapshot, asset)?;
    let mut answer = Vec::new();
    for user in gone.users(snapshot)? {
        let wanted =
            |reference: &Reference| Ok(gone.is_named_by(snapshot, reference, user.path.folder())?.then_some(user.id));
        let sites = sites_in(snapshot, &user, &wanted)?.into_values().flatten().collect();
        answer.extend(snapshot.catalog.asset(user.id)?.map(|asset| Sites { asset, sites }));
    }
    Ok(answer)
}

/// The sites in `user` and its sidecar, by the id that `group` gives each reference that is wanted.
fn sites_in(
    snapshot: &Snapshot,
    user: &Record,
    group: &dyn Fn(&Reference) -> Result<Option<AssetId>>,
) -> Result<BTreeMap<AssetId, Vec<Site>>> {
    let setup = snapshot.setup()?;
    let mut files = Vec::from_iter(Source::read(snapshot, &setup, user).ok().map(|source| (user.path.clone(), source)));
    if let Some(sidecar) = &user.sidecar {
        let (path, references) =
            (sidecar.format.path_for(&user.path), AssetConfig::of(&setup, user).sidecar.references);
        files.push((path.clone(), Source::with_references(&path, sidecar.bytes.clone(), references)));
    }

    let mut sites = BTreeMap::<_, Vec<_>>::new();
    for (file, source) in files.iter().filter(|(_, source)| !source.references.is_empty()) {
        let finder = Finder::new(source);
        let mut places = BTreeSet::new();
        for reference in &source.references {
            let Some(id) = group(reference)? else { continue };
            let offsets = finder.offsets(reference);
            if offsets.is_empty() {
                let site = Site { file: file.clone(), line: reference.line, column: None, context: String::new() };
                sites.entry(id).or_default().push(site);
            }
            places.extend(offsets.into_iter().map(|offset| (offset, id)));
        }
        let mut text = source.text().to_vec();
        end_lines_with_feeds(&mut text);
        let mut cursor = Cursor { text: &text, offset: 0, line: 1, column: 1 };
        for (offset, id, context) in with_contexts(snapshot, &text, &source.extension, places)? {
            cursor.advance_to(offset);
            let site = Site { file: file.clone(), line: Some(cursor.line), column: Some(cursor.column), context };
            sites.entry(id).or_default().push(site);
        }
    }
    sites.values_mut().for_each(Vec::dedup);
    Ok(sites)
}

/// Each place with its context, in order. An engine names the places in its own formats, and may put the
/// uses of a reference in the place of its declaration.
fn with_contexts(
    snapshot: &Snapshot,
    text: &[u8],
    extension: &str,
    places: BTreeSet<(usize, AssetId)>,
) -> Result<BTreeSet<(usize, AssetId, String)>> {
    let offsets: Vec<_> = places.iter().map(|&(offset, _)| offset).collect();
    let named = match str::from_utf8(text) {
        Ok(text) if !offsets.is_empty() => {
            snapshot.engine.name_sites(snapshot.catalog, &*snapshot.files, text, &offsets)?
        }
        _ => Vec::new(),
    };
    if named.is_empty() {
        let contexts = key_paths(text, extension, &offsets);
        return Ok(places.into_iter().zip(contexts).map(|((offset, id), context)| (offset, id, context)).collect());
    }
    let mut found = BTreeSet::new();
    for site in named {
        let from_there = places.range((site.reference, AssetId::default())..);
        let targets = from_there.take_while(|(offset, _)| *offset == site.reference);
        found.extend(targets.map(|&(_, id)| (site.offset, id, site.context.clone())));
    }
    Ok(found)
}

/// Finds where references are written in one file.
struct Finder {
    visible: Vec<u8>,
    ids: HashMap<Guid, Vec<usize>>,
}

impl Finder {
    fn new(source: &Source) -> Self {
        let visible = source.without_comments();
        let mut ids = HashMap::<_, Vec<_>>::new();
        for (range, guid) in ids_in(&visible) {
            ids.entry(guid).or_default().push(range.start);
        }
        Self { visible, ids }
    }

    fn offsets(&self, reference: &Reference) -> Vec<usize> {
        if let Some(span) = reference.span {
            let Some(written) = self.visible.get(span.start as usize..span.end as usize) else { return Vec::new() };
            let path = ending(&decode_fragment(written), span.escaping, &reference.written);
            return vec![span.start as usize + path.filter(|_| reference.is_detected).map_or(0, |path| path.start)];
        }
        if let Some(offsets) = reference.guid.and_then(|guid| self.ids.get(&guid)) {
            return offsets.clone();
        }
        let written = reference.written.as_bytes();
        if written.is_empty() {
            return Vec::new();
        }
        let goes_on =
            |at: usize| self.visible.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_/".contains(byte));
        let is_whole = |&at: &usize| !goes_on(at.wrapping_sub(1)) && !goes_on(at + written.len());
        memchr::memmem::find_iter(&self.visible, written).filter(is_whole).collect()
    }
}

/// Counts lines and columns, only ever forwards.
struct Cursor<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
    column: u32,
}

impl Cursor<'_> {
    fn advance_to(&mut self, offset: usize) {
        for letter in decode_fragment(&self.text[self.offset..offset]).chars() {
            match letter {
                '\n' => {
                    self.line += 1;
                    self.column = 1;
                }
                '\u{feff}' => {}
                _ => self.column = self.column.saturating_add(1),
            }
        }
        self.offset = offset;
    }
}
