//! The key that each import should have now, and why that is not the key it has.

use std::collections::BTreeSet;

use super::asset_config::AssetConfig;
use super::handlers::Registered;
use super::setup::Setup;
use crate::catalog::{Import, Outcome, Reader, StaleImport, Wait, Writer, path_key};
use crate::import::key::{Answer, InputQuery, Recipe, Recorded, decode};
use crate::model::listing::Stamp;
use crate::model::record::Record;
use crate::model::{AssetId, AssetPath, Fingerprint, Hash, LookupKey, PathHint, Result, Scan, ScanKey};
use crate::tree::{self, FileType, Files, Metadata};

/// Answers the queries of an asset's cook from the catalog, without cooking.
#[derive(Clone, Copy)]
pub(crate) struct InputResolver<'a> {
    pub setup: &'a Setup,
    pub files: &'a dyn Files,
    pub asset: &'a Record,
}

/// Where some answers came from, so that a change there has the import keyed again.
#[derive(Default)]
pub(crate) struct InputSources {
    paths: Vec<LookupKey>,
    /// The files that are not assets.
    outside: Vec<(String, Stamp)>,
}

impl InputSources {
    pub fn store(&self, writer: &Writer, id: AssetId) -> Result<()> {
        writer.add_waits(id, Wait::Key, &self.paths)?;
        self.outside.iter().try_for_each(|(path, stamp)| writer.note_outside_input(path, *stamp))
    }
}

impl InputResolver<'_> {
    pub fn answers<'q>(&self, reader: &Reader, queries: impl IntoIterator<Item = &'q InputQuery>) -> Result<Recorded> {
        self.answers_with_sources(reader, queries, &mut InputSources::default())
    }

    pub fn answers_with_sources<'q>(
        &self,
        reader: &Reader,
        queries: impl IntoIterator<Item = &'q InputQuery>,
        sources: &mut InputSources,
    ) -> Result<Recorded> {
        let mut recorded = Recorded::default();
        for query in queries {
            let answer = match query {
                InputQuery::OwnGuid => Answer::Guid(self.asset.guid),
                InputQuery::OwnPath => Answer::Content(Fingerprint::of(self.asset.path.as_str().as_bytes())),
                InputQuery::Guid(paths) | InputQuery::Content(paths) | InputQuery::Place(paths) => {
                    self.find(reader, query, paths, sources)?
                }
            };
            recorded.insert(query.clone(), answer);
        }
        Ok(recorded)
    }

    fn find(
        &self,
        reader: &Reader,
        query: &InputQuery,
        paths: &[PathHint],
        sources: &mut InputSources,
    ) -> Result<Answer> {
        let about_file = |path: &AssetPath, content| match query {
            InputQuery::Place(_) => Answer::place(&self.asset.path, path),
            _ => Answer::Content(content),
        };
        for candidate in PathHint::candidates(paths, self.asset.path.folder(), &self.setup.layout.sources) {
            sources.paths.push(path_key(&candidate));
            match (reader.locate(&candidate)?, query) {
                (Some(found), InputQuery::Guid(_)) => return Ok(Answer::Guid(found.guid)),
                (None, InputQuery::Guid(_)) => {}
                (Some(found), _) => return Ok(about_file(&found.path, found.content)),
                (None, _) => {
                    let file = stat_file(self.files, &candidate);
                    let stamp = file.map_or(Stamp::CONSTANT, |file| file.trusted_stamp(tree::now()));
                    sources.outside.push((candidate.clone(), stamp));
                    if file.is_some()
                        && self.setup.may_read(self.files, &candidate)
                        && let Ok(content) = self.files.open(&candidate).and_then(|file| file.fingerprint())
                    {
                        return Ok(about_file(&AssetPath::trusted(candidate), content));
                    }
                }
            }
        }
        Ok(Answer::Absent)
    }

    /// Why `import` must run, given the recipe that it has now.
    pub fn reason(&self, reader: &Reader, import: &Import, recipe: &Recipe) -> Result<String> {
        let Some(old) = decode::<Recipe>(&import.recipe) else { return Ok("it had not been imported yet".to_owned()) };
        let then = last_inputs(import);
        let now = self.answers(reader, then.0.keys())?;
        let otherwise = match import.outcome {
            Outcome::Retry => "the last attempt could not finish",
            Outcome::Blocked => "what held it back was corrected",
            _ => "its artifact was missing or damaged",
        };
        Ok(recipe.change_from(&old).or_else(|| now.change_from(&then)).unwrap_or_else(|| otherwise.to_owned()))
    }
}

/// Who would cook `variant` now, and from what. `None` if this program lacks the handler, or a setting is bad.
pub(crate) fn plan_import<'s>(setup: &'s Setup, asset: &Record, variant: &str) -> Option<(&'s Registered, Recipe)> {
    let config = AssetConfig::of(setup, asset);
    let handler = config.handler_of(asset).available()?;
    Some((handler, config.recipe(asset, handler, variant).ok()?))
}

/// What the last attempt asked for, and the answers that it got.
pub(crate) fn last_inputs(import: &Import) -> Recorded {
    decode(&import.inputs).unwrap_or_default()
}

/// The files outside the catalog that a cook read, or looked for, and that may have changed.
pub(crate) fn changed_outside_inputs(reader: &Reader, files: &dyn Files) -> Result<Vec<String>> {
    let mut inputs = reader.outside_inputs()?;
    inputs
        .retain(|(path, stamp)| !stamp.vouches_for(stat_file(files, path).map_or(Stamp::CONSTANT, |file| file.stamp)));
    Ok(inputs.into_iter().map(|(path, _)| path).collect())
}

fn stat_file(files: &dyn Files, path: &str) -> Option<Metadata> {
    files.stat(path).ok().filter(|found| found.file_type == FileType::File)
}

/// What is known of one import's key without asking the catalog.
pub(crate) struct BaseKey {
    variant: String,
    /// With the memory that the cook needs. The error says why the import cannot even be tried.
    key_and_cost: Result<(Hash, u64), String>,
}

/// The base keys of the default variant, of those `asked`, and of the `existing` ones that are
/// still declared. `None` if this program lacks the asset's handler.
pub(crate) fn base_keys(
    asset: &Record,
    scan: &Scan,
    config: &AssetConfig,
    asked: &[String],
    existing: &[Import],
) -> Option<Vec<BaseKey>> {
    let handler = config.handler_of(asset).available()?;
    if !handler.traits.cooks || scan.skip_cook || config.ships_as_is(handler) {
        return Some(Vec::new());
    }
    let key_and_cost = |variant: &str| {
        if scan.is_lfs_pointer() {
            return Err("it is a Git LFS pointer\nRun `git lfs pull`.".to_owned());
        }
        let recipe = config.recipe(asset, handler, variant)?;
        let cost = handler.memory_needed(asset.content.size, scan).map_err(|panic| panic.to_string())?;
        Ok((recipe.base_key(), cost))
    };
    let kept = existing.iter().map(|import| &import.variant).filter(|variant| config.declares_variant(variant));
    let variants: BTreeSet<&str> = asked.iter().chain(kept).map(String::as_str).chain([""]).collect();
    let base_key = |variant: &str| BaseKey { variant: variant.to_owned(), key_and_cost: key_and_cost(variant) };
    Some(variants.into_iter().map(base_key).collect())
}

/// Stores the wanted keys of one asset's imports.
pub(crate) struct KeyUpdate<'a> {
    pub resolver: InputResolver<'a>,
    /// The imports that it has.
    pub existing: &'a [Import],
}

#[derive(Default)]
pub(crate) struct UpdatedKeys {
    /// The variants whose artifacts it no longer needs.
    pub retired: Vec<String>,
    pub stale: Vec<StaleImport>,
}

impl KeyUpdate<'_> {
    /// `keys` is what [`base_keys`] gave.
    pub fn store(&self, writer: &Writer, keys: Option<&[BaseKey]>) -> Result<UpdatedKeys> {
        let asset = self.resolver.asset;
        let mut updated = UpdatedKeys::default();
        let Some(keys) = keys else {
            if asset.scan_key == ScanKey::OUTDATED {
                // The real key is for the program that has the handler to say. Any other marks it stale.
                for import in self.existing {
                    writer.want(asset.id, &import.variant, asset.content.hash, asset.content.hash, import.cost)?;
                }
            }
            return Ok(updated);
        };

        for import in self.existing {
            if !keys.iter().any(|key| key.variant == import.variant) {
                writer.remove_import(asset.id, &import.variant)?;
                updated.retired.push(import.variant.clone());
            }
        }
        let mut sources = InputSources::default();
        for key in keys {
            updated.stale.extend(self.store_variant(writer, key, &mut sources)?);
        }
        if !self.existing.is_empty() {
            writer.clear_waits(asset.id, Wait::Key)?;
        }
        sources.store(writer, asset.id)?;
        Ok(updated)
    }

    /// Returns the import if it is stale.
    fn store_variant(&self, writer: &Writer, key: &BaseKey, sources: &mut InputSources) -> Result<Option<StaleImport>> {
        let id = self.resolver.asset.id;
        let variant = key.variant.as_str();
        let (base, cost) = match &key.key_and_cost {
            Ok(both) => *both,
            Err(obstacle) => {
                writer.block(id, variant, obstacle)?;
                return Ok(None);
            }
        };
        let old = self.existing.iter().find(|import| import.variant == variant);
        let inputs = old.map(last_inputs).unwrap_or_default();
        let wanted = self.resolver.answers_with_sources(writer, inputs.0.keys(), sources)?.full_key(base);
        if old.is_none_or(|old| old.wanted_key != wanted) {
            writer.want(id, variant, base, wanted, cost)?;
        }
        let is_stale = old.is_none_or(|old| old.done_key != Some(wanted));
        Ok(is_stale.then(|| StaleImport { id, variant: variant.to_owned(), cost }))
    }
}
