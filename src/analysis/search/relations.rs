//! The assets that pass each filter which needs more than one asset's row.

use super::settings;
use super::warnings::{self, Doubt, SearchWarning};
use crate::analysis::unused::{UnusedOptions, unused};
use crate::config::names::near_miss;
use crate::import::MAX_WHOLE_FILE;
use crate::model::{AssetId, AssetPath, AssetRef, AssetType, Direction, Error, Result, fold, join, text};
use crate::query::{Condition, Filter, Ids, Relation, Test};
use crate::snapshot::{Snapshot, users};

pub(super) struct Resolver<'a> {
    snapshot: &'a Snapshot<'a>,
    pub warnings: Vec<SearchWarning>,
}

impl<'a> Resolver<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self { snapshot, warnings: Vec::new() }
    }

    pub fn resolve(&mut self, relation: Relation) -> Result<Test<Ids>> {
        Ok(Test::Member(match relation {
            Relation::Uses(name) => self.users(&name)?,
            Relation::VariantOf(name) => self.variants(&name)?,
            Relation::Is(status) => self.snapshot.catalog.with_status(status)?,
            Relation::Unused => self.unused()?,
            Relation::Addressable => self.addressable()?,
            Relation::EngineType(name) => self.of_engine_type(&name)?,
            Relation::Compare(condition) => return self.compare(&condition),
            Relation::FilterLike(word) => {
                let test = Test::Word(fold(&word));
                if !warnings::matches_any(self.snapshot, &test)? {
                    self.warnings.push(warnings::unknown_filter(&word));
                }
                return Ok(test);
            }
        }))
    }

    /// The direct users of an asset, or of anything in a folder.
    fn users(&self, name: &str) -> Result<Ids> {
        let catalog = self.snapshot.catalog;
        let folder = join("", name.strip_prefix("res://").unwrap_or(name)).map(|folder| fold(&folder));
        let (mut ids, folder) = match self.snapshot.asset(AssetRef::Text(name)) {
            Ok(asset) => {
                let id = self.snapshot.resolve(asset.guid.into())?;
                let ids = Ids::from_iter(users::neighbors(self.snapshot, id, Direction::Users)?);
                if asset.asset_type != AssetType::Folder {
                    return Ok(ids);
                }
                (ids, fold(asset.path.as_str()))
            }
            Err(Error::NotFound { asset, mut suggestions }) => match folder {
                Some(folder) if warnings::matches_any(self.snapshot, &Test::Filter(Filter::In(folder.clone())))? => {
                    (Ids::default(), folder)
                }
                Some(folder) => {
                    suggestions.extend(warnings::similar_folder(self.snapshot, &folder)?);
                    suggestions.dedup();
                    return Err(Error::NotFound { asset, suggestions });
                }
                None => return Err(Error::NotFound { asset, suggestions }),
            },
            Err(error) => return Err(error),
        };
        ids.extend(catalog.users_of_folder(&folder)?);
        Ok(ids)
    }

    /// The prefab variants of an asset, and theirs in turn.
    fn variants(&self, name: &str) -> Result<Ids> {
        let catalog = self.snapshot.catalog;
        let all_variants = catalog.of_engine_type("PrefabVariant")?.unwrap_or_default();
        let mut found = Ids::default();
        let mut bases = vec![self.snapshot.resolve(AssetRef::Text(name))?];
        while let Some(base) = bases.pop() {
            for user in catalog.neighbors(base, Direction::Users)? {
                if all_variants.contains(&user) && self.base_of(user)? == Some(base) && found.insert(user) {
                    bases.push(user);
                }
            }
        }
        Ok(found)
    }

    fn base_of(&self, variant: AssetId) -> Result<Option<AssetId>> {
        let Snapshot { catalog, engine, files, .. } = self.snapshot;
        let Some(Ok(bytes)) = catalog.asset(variant)?.map(|asset| files.read(asset.path.as_str(), MAX_WHOLE_FILE))
        else {
            return Ok(None);
        };
        engine.base_of_variant(&text::decode_lines(&bytes)).map_or(Ok(None), |base| catalog.id_with(base))
    }

    fn unused(&mut self) -> Result<Ids> {
        let answer = unused(self.snapshot, &[], &UnusedOptions::new())?;
        if let Some(first) = answer.incomplete.first() {
            let cause = first.message.lines().next().unwrap_or_default();
            let message = format!("`is:unused` may be wrong: {}: {cause}\n`assetdb unused` says more.", first.path);
            self.warnings.push(SearchWarning::new(Doubt::Other, message, None));
        }
        answer.unused.iter().filter_map(|asset| self.snapshot.catalog.id_at(asset.path.as_str()).transpose()).collect()
    }

    fn addressable(&mut self) -> Result<Ids> {
        let Snapshot { catalog, engine, files, .. } = self.snapshot;
        let groups = engine.bundles(catalog, &**files, &self.snapshot.graph()?)?;
        let ids: Ids =
            groups.into_iter().filter(|group| group.is_addressable).flat_map(|group| group.entries).collect();
        if ids.is_empty() {
            let message = "`is:addressable` matches nothing: the project has no Addressables group with an entry";
            self.warnings.push(SearchWarning::new(Doubt::Other, message.to_owned(), None));
        }
        Ok(ids)
    }

    /// A type that no asset has is an error, as it is most likely mistyped, unless it is a script or a common type.
    fn of_engine_type(&self, name: &str) -> Result<Ids> {
        let common = self.snapshot.engine.common_types();
        if let Some(ids) = self.snapshot.catalog.of_engine_type(name)? {
            return Ok(ids);
        }
        if common.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(Ids::default());
        }
        let own: Vec<_> = AssetType::ALL.iter().map(|known| known.as_str()).collect();
        let scripts = self.snapshot.catalog.scripts()?;
        let classes = scripts.iter().map(AssetPath::file_name).filter_map(|file| file.strip_suffix(".cs"));
        let meant = near_miss(name, own.iter().chain(common).copied().chain(classes));
        Err(Error::invalid(format!(
            "`{name}` is not a type; {}use {}, or a Unity or Godot type that some asset has",
            meant.map_or_else(String::new, |meant| format!("did you mean `{meant}`? Otherwise ")),
            own.join(", ")
        )))
    }

    /// The name is that of a custom handler's property, or of a setting. Failing that, the term is part of a file name.
    fn compare(&mut self, condition: &Condition) -> Result<Test<Ids>> {
        if let Some(comparison) = condition.number
            && self.snapshot.catalog.has_property(&condition.name)?
        {
            return Ok(Test::Filter(Filter::Property(condition.name.to_ascii_lowercase(), comparison)));
        }
        if let Some(found) = settings::compare(self.snapshot, condition)? {
            self.warnings.extend(found.warning);
            return Ok(Test::Member(found.ids));
        }
        let word = Test::Word(fold(&condition.written));
        if !warnings::matches_any(self.snapshot, &word)? {
            let mut known = settings::names(self.snapshot)?;
            known.extend(self.snapshot.catalog.property_names()?);
            self.warnings.push(warnings::unknown_name(condition, &known));
        }
        Ok(word)
    }
}
