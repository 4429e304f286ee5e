//! Searching by import settings. Nothing is stored for it: each search reads the sidecars that the catalog holds.

use std::collections::BTreeSet;

use super::warnings::{Doubt, SearchWarning};
use crate::config::names::{near_miss, same_name};
use crate::model::record::Record;
use crate::model::{AssetId, Result, Setting, SettingKind, Value, text};
use crate::query::{Condition, Ids, as_number};
use crate::snapshot::Snapshot;
use crate::workspace::{AssetConfig, Setup};

/// How many records are in memory at once.
const BATCH: usize = 1024;

pub(super) struct Compared {
    pub ids: Ids,
    /// Set if the setting cannot have the value that was asked for.
    pub warning: Option<SearchWarning>,
}

/// The assets whose setting meets `condition`; `None` if there is no such setting.
pub(super) fn compare(snapshot: &Snapshot, condition: &Condition) -> Result<Option<Compared>> {
    if snapshot.engine.cooks() { compare_effective(snapshot, condition) } else { compare_written(snapshot, condition) }
}

/// Every name that [`compare`] knows.
pub(super) fn names(snapshot: &Snapshot) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    if snapshot.engine.cooks() {
        let setup = snapshot.setup()?;
        for setting in declared(&setup) {
            names.insert(setting.name.clone());
            names.extend(setup.config.variants.keys().map(|variant| format!("{variant}.{}", setting.name)));
        }
    } else {
        each_record(snapshot, |record| names.extend(written(snapshot, record).into_iter().map(|(name, _)| name)))?;
    }
    Ok(names)
}

/// Our own settings, after defaults, roles and rules. `mobile.maxSize` is that of a variant.
fn compare_effective(snapshot: &Snapshot, condition: &Condition) -> Result<Option<Compared>> {
    let setup = snapshot.setup()?;
    let (variant, name) = match condition.name.split_once('.') {
        None => ("", condition.name.as_str()),
        Some((prefix, name)) => match setup.config.variants.keys().find(|known| known.eq_ignore_ascii_case(prefix)) {
            Some(variant) => (variant.as_str(), name),
            None => return Ok(None),
        },
    };
    let settings: Vec<_> = declared(&setup).filter(|setting| same_name(&setting.name, name)).collect();
    if settings.is_empty() {
        return Ok(None);
    }
    let mut ids = Ids::default();
    each_record(snapshot, |record| {
        let Some(handler) = setup.handlers.named(&record.handler) else { return };
        let Some(setting) = handler.traits.settings.iter().find(|setting| same_name(&setting.name, name)) else {
            return;
        };
        let effective = AssetConfig::of(&setup, record).settings(handler, variant).settings;
        if holds(condition, effective.get(&setting.name).unwrap_or(&setting.default)) {
            ids.insert(record.id);
        }
    })?;
    let refusals: Option<Vec<_>> = settings.iter().map(|setting| refusal(condition, &setting.kind)).collect();
    let warning = refusals.filter(|_| ids.is_empty()).and_then(|all| all.into_iter().next());
    Ok(Some(Compared { ids, warning }))
}

fn declared(setup: &Setup) -> impl Iterator<Item = &Setting> {
    let handlers = setup.handlers.names().filter_map(|name| setup.handlers.named(name));
    handlers.flat_map(|handler| &handler.traits.settings)
}

fn holds(condition: &Condition, value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds(condition, item)),
        Value::String(text) => condition.holds_for(text),
        other => condition.holds_for(&other.to_string()),
    }
}

/// Why no setting of this kind can meet `condition`, if none can.
fn refusal(condition: &Condition, kind: &SettingKind) -> Option<SearchWarning> {
    let (takes, meant) = match kind {
        SettingKind::Choice(words) if !words.iter().any(|word| condition.holds_for(word)) => {
            let typed = condition.text.as_deref().unwrap_or_default();
            (words.join(", "), near_miss(typed, words.iter().map(String::as_str)))
        }
        SettingKind::Bool if !condition.holds_for("true") && !condition.holds_for("false") => {
            ("true or false".to_owned(), None)
        }
        SettingKind::Integer(..) | SettingKind::Number(..) if condition.number.is_none() => {
            ("a number".to_owned(), None)
        }
        _ => return None,
    };
    Some(wrong_value(condition, &takes, meant))
}

fn wrong_value(condition: &Condition, takes: &str, meant: Option<&str>) -> SearchWarning {
    let message = format!("`{}` matches nothing: `{}` takes {takes}", condition.written, condition.name);
    SearchWarning::new(Doubt::Mistake, message, meant.map(|meant| format!("{}={meant}", condition.name)))
}

/// An engine's settings, as its sidecars write them.
fn compare_written(snapshot: &Snapshot, condition: &Condition) -> Result<Option<Compared>> {
    let mut ids = Ids::default();
    let (mut is_known, mut has_text) = (false, false);
    each_record(snapshot, |record| {
        for (_, value) in written(snapshot, record).iter().filter(|(name, _)| same_name(name, &condition.name)) {
            is_known = true;
            has_text |= as_number(value).is_none();
            if condition.holds_for(value) {
                ids.insert(record.id);
            }
        }
    })?;
    // The editors show a name where the sidecar has a number, as for `textureType`.
    let is_wrong = condition.number.is_none() && !has_text;
    let warning = is_wrong.then(|| wrong_value(condition, "a number, true or false, as its sidecar has it", None));
    Ok(is_known.then_some(Compared { ids, warning }))
}

fn written(snapshot: &Snapshot, record: &Record) -> Vec<(String, String)> {
    let Some(sidecar) = &record.sidecar else { return Vec::new() };
    snapshot.engine.import_settings(&text::decode_lines(&sidecar.bytes))
}

fn each_record(snapshot: &Snapshot, mut visit: impl FnMut(&Record)) -> Result<()> {
    let ids: Vec<AssetId> = snapshot.catalog.nodes()?.iter().map(|node| node.id).collect();
    for batch in ids.chunks(BATCH) {
        snapshot.catalog.records(batch)?.iter().for_each(&mut visit);
    }
    Ok(())
}
