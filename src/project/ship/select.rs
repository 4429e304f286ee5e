//! Chooses what a pack ships: what its roots reach, short of what is excluded or cannot be shipped.

use rustc_hash::FxHashSet;

use super::PackOptions;
use super::item::Item;
use super::obstacles::Obstacles;
use crate::catalog::Reader;
use crate::config::{Config, Pattern};
use crate::model::{AssetRef, AssetType, Error, Guid, Problem, Result};
use crate::project::AssetDb;

/// The assets that `--exclude` names.
pub(super) struct Exclusions(Vec<Pattern>);

impl Exclusions {
    pub fn new(globs: &[String], config: &Config) -> Result<Self> {
        globs.iter().map(|glob| pattern(glob, config)).collect::<Result<_>>().map(Self)
    }

    pub fn cover(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(path))
    }
}

#[derive(Default)]
pub(super) struct Selection {
    /// By path. Their dependencies name only one another.
    pub items: Vec<Item>,
    /// The ids of the assets that were reached, and have a cook still to do.
    pub stale: Vec<i64>,
    /// Why an asset that was reached is left out, or a reference dropped. Sorted.
    pub obstacles: Vec<Problem>,
}

pub(super) fn select(db: &AssetDb, reader: &Reader, options: &PackOptions, variants: &[String]) -> Result<Selection> {
    let config = &db.setup()?.config;
    let exclusions = Exclusions::new(&options.excludes, config)?;
    let obstacles = Obstacles::read(db, reader, &exclusions)?;
    let mut selection = Selection::default();

    let roots = if options.roots.is_empty() { &config.roots } else { &options.roots };
    let mut pending = if options.everything || roots.is_empty() {
        selection.obstacles.extend(obstacles.outside_catalog(reader, |_| true)?);
        reader.file_paths()?.into_iter().map(|(id, _)| id).collect()
    } else {
        let (ids, globs) = find_roots(reader, roots, config)?;
        let is_root = |path: &str| globs.iter().any(|glob| glob.matches(path));
        selection.obstacles.extend(obstacles.outside_catalog(reader, is_root)?);
        ids
    };

    let mut seen = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let item = Item::read(reader, id, variants)?;
        let Some(item) = item.filter(|item| !exclusions.cover(item.entry.path.as_str())) else { continue };
        // Even past an asset that fails, so that one run names all that is in the way.
        pending.extend(&item.needs);
        selection.stale.extend(item.is_stale(variants).then_some(id));
        selection.obstacles.extend(obstacles.missing_references(&item));
        match obstacles.against(&item, variants) {
            faults if faults.is_empty() => selection.items.push(item),
            faults => selection.obstacles.extend(faults),
        }
    }

    let shipped: FxHashSet<Guid> = selection.items.iter().map(|item| item.entry.guid).collect();
    selection.items.iter_mut().for_each(|item| item.entry.dependencies.retain(|guid| shipped.contains(guid)));
    selection.items.sort_unstable_by(|a, b| a.entry.path.cmp(&b.entry.path));
    selection.obstacles.sort_unstable();
    selection.obstacles.dedup();
    Ok(selection)
}

/// The ids that `roots` name, and those of them that are folders or globs.
pub(in crate::project) fn find_roots(
    reader: &Reader,
    roots: &[String],
    config: &Config,
) -> Result<(Vec<i64>, Vec<Pattern>)> {
    let (mut ids, mut globs, mut files) = (Vec::new(), Vec::new(), None);
    for root in roots {
        let unknown = match reader.resolve(AssetRef::Text(root)) {
            Ok(id) if reader.asset(id)?.is_some_and(|asset| asset.asset_type != AssetType::Folder) => {
                ids.push(id);
                continue;
            }
            Ok(_) => Error::NotFound { asset: root.clone(), suggestions: Vec::new() },
            Err(error @ (Error::NotFound { .. } | Error::Invalid(_))) => error,
            Err(error) => return Err(error),
        };
        let files = match &files {
            Some(files) => files,
            None => files.insert(reader.file_paths()?),
        };
        let (glob, before) = (pattern(root, config)?, ids.len());
        ids.extend(files.iter().filter(|(_, path)| glob.matches(path.as_str())).map(|(id, _)| id));
        if ids.len() == before {
            return Err(unknown);
        }
        globs.push(glob);
    }
    Ok((ids, globs))
}

fn pattern(glob: &str, config: &Config) -> Result<Pattern> {
    Pattern::new(glob, &config.source_directories).map_err(Error::Invalid)
}
