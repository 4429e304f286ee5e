//! The key that each import should have now, and why that is not the key it has.

use std::collections::BTreeSet;

use super::AssetDb;
use super::handlers::{Registered, ScanKey};
use super::setup::{Choice, Profile, Setup};
use crate::catalog::{Catalog, Import, Outcome, Reader, Stale, Wait, Writer, path_key};
use crate::import::key::{Answer, Question, Recipe, Recorded, decode};
use crate::model::listing::Stamp;
use crate::model::record::Record;
use crate::model::{AssetPath, Fingerprint, Hash, PathHint, Result, Scan};
use crate::tree::{self, FileType, Files};

/// Answers a cook's questions from the catalog, without cooking.
pub(super) struct Oracle<'a> {
    pub setup: &'a Setup,
    pub files: &'a dyn Files,
    pub asset: &'a Record,
}

/// Where some answers came from, so that a change there asks them again.
#[derive(Default)]
pub(super) struct Trail {
    waits: Vec<i64>,
    outside: Vec<(String, Stamp)>,
}

impl Trail {
    pub fn store(&self, writer: &Writer, id: i64) -> Result<()> {
        writer.add_waits(id, Wait::Key, &self.waits)?;
        self.outside.iter().try_for_each(|(path, stamp)| writer.note_outside_input(path, *stamp))
    }
}

impl Oracle<'_> {
    pub fn answers<'q>(
        &self,
        reader: &Reader,
        questions: impl IntoIterator<Item = &'q Question>,
        trail: &mut Trail,
    ) -> Result<Recorded> {
        let mut recorded = Recorded::default();
        for question in questions {
            let answer = match question {
                Question::OwnGuid => Answer::Guid(self.asset.guid),
                Question::OwnPath => Answer::Content(Fingerprint::of(self.asset.path.as_str().as_bytes())),
                Question::Guid(paths) | Question::Content(paths) | Question::Place(paths) => {
                    self.find(reader, question, paths, trail)?
                }
            };
            recorded.insert(question.clone(), answer);
        }
        Ok(recorded)
    }

    fn find(&self, reader: &Reader, question: &Question, paths: &[PathHint], trail: &mut Trail) -> Result<Answer> {
        let about_file = |path: &AssetPath, content| match question {
            Question::Place(_) => Answer::place(&self.asset.path, path),
            _ => Answer::Content(content),
        };
        for candidate in PathHint::candidates(paths, self.asset.path.folder(), &self.setup.layout.roots) {
            trail.waits.push(path_key(&candidate));
            match (reader.locate(&candidate)?, question) {
                (Some(found), Question::Guid(_)) => return Ok(Answer::Guid(found.guid)),
                (None, Question::Guid(_)) => {}
                (Some(found), _) => return Ok(about_file(&found.path, found.content)),
                (None, _) => {
                    let stamp = outside_stamp(self.files, &candidate, true);
                    let is_there = stamp != Stamp::CONSTANT && self.setup.may_read(self.files, &candidate);
                    let content = is_there.then(|| self.files.open(&candidate)?.fingerprint());
                    trail.outside.push((candidate.clone(), stamp));
                    if let Some(Ok(content)) = content {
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
        let asked = last_inputs(import);
        let now = self.answers(reader, asked.0.keys(), &mut Trail::default())?;
        Ok(recipe.change_from(&old).or_else(|| now.change_from(&asked)).unwrap_or_else(|| {
            match import.outcome {
                Outcome::Retry => "the last attempt could not finish",
                Outcome::Blocked => "what held it back was corrected",
                _ => "its artifact was missing or damaged",
            }
            .to_owned()
        }))
    }
}

pub(super) fn last_inputs(import: &Import) -> Recorded {
    decode(&import.inputs).unwrap_or_default()
}

/// The stamp of a file that is not an asset; a constant where there is no such file.
fn outside_stamp(files: &dyn Files, path: &str, is_to_be_stored: bool) -> Stamp {
    match files.stat(path) {
        Ok(found) if found.file_type == FileType::File && is_to_be_stored => found.trusted_stamp(tree::now()),
        Ok(found) if found.file_type == FileType::File => found.stamp,
        _ => Stamp::CONSTANT,
    }
}

impl Setup {
    /// Who would cook `variant` now, and from what. `None` if this program lacks the handler, or a setting is bad.
    pub(super) fn plan_import(&self, asset: &Record, variant: &str) -> Option<(&Registered, Recipe)> {
        let profile = self.profile(&asset.path, asset.sidecar.as_ref());
        let Choice::Have(handler) = profile.handler(&asset.path.extension(), Some(asset)) else { return None };
        Some((handler, recipe(asset, &profile, handler, variant).ok()?))
    }
}

/// What is known of an import before it runs; or what is wrong with its settings.
fn recipe(asset: &Record, profile: &Profile, handler: &Registered, variant: &str) -> Result<Recipe, String> {
    Ok(Recipe {
        handler: handler.name().to_owned(),
        version: handler.traits.version,
        configuration: handler.traits.configuration.clone(),
        extension: asset.path.extension(),
        settings: profile.settings_json(handler, variant)?.to_string(),
        source: asset.content,
    })
}

/// Stores the wanted keys of one asset.
pub(super) struct Keyer<'a> {
    pub oracle: Oracle<'a>,
    pub scan: &'a Scan,
    pub profile: &'a Profile<'a>,
}

#[derive(Default)]
pub(super) struct Keyed {
    /// The variants whose artifacts it no longer needs.
    pub retired: Vec<String>,
    pub stale: Vec<Stale>,
}

impl Keyer<'_> {
    /// Keys the default variant, those of `asked`, and those it had that are still declared.
    pub fn store(&self, writer: &Writer, is_new: bool, asked: &[String]) -> Result<Keyed> {
        let asset = self.oracle.asset;
        let existing = if is_new { Vec::new() } else { writer.imports_of(asset.id)? };
        let mut keyed = Keyed::default();
        let handler = match self.profile.handler(&asset.path.extension(), Some(asset)) {
            Choice::Have(handler) => handler,
            Choice::Lack(_) => {
                // The real key is for the program that has the handler to say. Any other marks it stale.
                for import in existing.iter().filter(|_| ScanKey(asset.scan_key) == ScanKey::OUTDATED) {
                    writer.want(asset.id, &import.variant, asset.content.hash, asset.content.hash, import.cost)?;
                }
                return Ok(keyed);
            }
        };

        let mut variants = BTreeSet::new();
        if handler.traits.cooks && !self.scan.skip_cook {
            let is_declared = |name: &&String| {
                self.oracle.setup.config.variants.contains_key(*name)
                    || self.profile.sidecar.variants.contains_key(*name)
            };
            variants.insert("");
            let kept = existing.iter().map(|import| &import.variant).filter(is_declared);
            variants.extend(asked.iter().chain(kept).map(String::as_str));
        }
        for import in existing.iter().filter(|import| !variants.contains(import.variant.as_str())) {
            writer.remove_import(asset.id, &import.variant)?;
            keyed.retired.push(import.variant.clone());
        }

        let mut trail = Trail::default();
        for variant in variants {
            let recipe = match recipe(asset, self.profile, handler, variant) {
                _ if self.scan.is_lfs_pointer() => Err("it is a Git LFS pointer\nRun `git lfs pull`.".to_owned()),
                outcome => outcome,
            };
            let old = existing.iter().find(|import| import.variant == variant);
            match (recipe, handler.memory_needed(asset.content.size, self.scan)) {
                (Ok(recipe), Ok(cost)) => {
                    keyed.stale.extend(self.want(writer, cost, variant, recipe.base_key(), old, &mut trail)?)
                }
                (Err(message), _) => writer.block(asset.id, variant, &message)?,
                (_, Err(panic)) => writer.block(asset.id, variant, &panic.to_string())?,
            }
        }
        if !existing.is_empty() {
            writer.clear_waits(asset.id, Wait::Key)?;
        }
        trail.store(writer, asset.id)?;
        Ok(keyed)
    }

    fn want(
        &self,
        writer: &Writer,
        cost: u64,
        variant: &str,
        base: Hash,
        old: Option<&Import>,
        trail: &mut Trail,
    ) -> Result<Option<Stale>> {
        let asset = self.oracle.asset;
        let asked = old.map(last_inputs).unwrap_or_default();
        let wanted = self.oracle.answers(writer, asked.0.keys(), trail)?.full_key(base);
        if old.is_none_or(|old| old.wanted_key != wanted) {
            writer.want(asset.id, variant, base, wanted, cost)?;
        }
        let is_stale = old.is_none_or(|old| old.done_key != Some(wanted));
        Ok(is_stale.then(|| Stale { id: asset.id, variant: variant.to_owned(), cost }))
    }
}

impl AssetDb {
    /// The files outside the catalog that a cook read, or looked for, and that may have changed.
    pub(super) fn changed_outside_inputs(&self, catalog: &Catalog, files: &dyn Files) -> Result<Vec<String>> {
        let mut inputs = catalog.peek(|reader| reader.outside_inputs())?;
        inputs.retain(|(path, stamp)| !stamp.vouches_for(outside_stamp(files, path, false)));
        Ok(inputs.into_iter().map(|(path, _)| path).collect())
    }

    /// Whether the questions that a cook of `asset` asked would get the same answers now.
    pub(crate) fn still_holds(&self, asset: &Record, recorded: &Recorded) -> Result<bool> {
        let (setup, files) = (self.setup()?, self.files());
        let oracle = Oracle { setup: &setup, files: &*files, asset };
        self.read(|reader| Ok(oracle.answers(reader, recorded.0.keys(), &mut Trail::default())? == *recorded))
    }
}
