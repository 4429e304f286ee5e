//! Checks the settings of an edit against a handler, and puts them into a sidecar.
//!
//! Pure: it is given the sidecar, open in an editor.

use super::request::{HANDLER, Obstacle, SidecarEdit};
use crate::config::names::same_name;
use crate::model::{Setting, SettingKind, Value};
use crate::sidecar::{Editor, Schema, accepted, coerce};
use crate::workspace::Registered;

/// Settings that `handler` lacks are passed over: they are meant for other assets of the edit.
pub(super) fn edit_settings(
    handler: Option<&Registered>,
    edit: &SidecarEdit,
    editor: &mut Editor,
) -> Result<(), Obstacle> {
    let declared = |name: &str| handler?.traits.settings.iter().find(|setting| same_name(&setting.name, name));
    if let Some(handler) = handler
        && edit.settings.iter().any(|(name, _)| declared(name).is_some())
    {
        migrate(handler, editor)?;
    }
    for (name, value) in edit.settings.iter().filter(|(name, _)| !same_name(name, HANDLER)) {
        match (declared(name), value) {
            (_, None) => editor.set(edit.variant.as_deref(), name, None)?,
            (Some(setting), Some(value)) => {
                editor.set(edit.variant.as_deref(), &setting.name, Some(checked(setting, value, edit)?))?;
            }
            (None, Some(_)) => {}
        }
    }
    Ok(())
}

/// `value` in the form that `setting` declares. For a list, that is all the values given for it.
fn checked(setting: &Setting, value: &Value, edit: &SidecarEdit) -> Result<Value, Obstacle> {
    let check = |value: &Value| {
        coerce(&setting.kind, value).ok_or_else(|| {
            Obstacle::Request(format!("`{}` cannot be {value}\nUse {}.", setting.name, accepted(&setting.kind)))
        })
    };
    if setting.kind != SettingKind::List {
        return check(value);
    }
    let given = edit.settings.iter().filter(|(name, _)| same_name(name, &setting.name));
    let lists = given.filter_map(|(_, value)| value.as_ref().map(check)).collect::<Result<Vec<_>, _>>()?;
    Ok(lists.iter().filter_map(Value::as_array).flatten().cloned().collect())
}

/// Brings older settings up to the handler's version, since a sidecar has one version for them all.
fn migrate(handler: &Registered, editor: &mut Editor) -> Result<(), Obstacle> {
    let old = editor.meaning().clone();
    let version = handler.traits.settings_version;
    let from = old.handler_version.unwrap_or(1);
    if from == version {
        return Ok(());
    }
    let step = |from, settings: &mut _| handler.migrate(from, settings);
    let schema = Schema { settings: &handler.traits.settings, version, migrate: &step };
    let variants = old.variants.iter().map(|(name, settings)| (Some(name.as_str()), settings));
    for (variant, settings) in [(None, &old.settings)].into_iter().chain(variants) {
        if settings.0.is_empty() && from < version {
            continue;
        }
        let new = schema.migrated(settings, from).map_err(Obstacle::Request)?;
        for (name, _) in settings.iter().filter(|(name, _)| new.get(name).is_none()) {
            editor.set(variant, name, None)?;
        }
        for (name, value) in new.iter().filter(|(name, value)| settings.get(name) != Some(value)) {
            editor.set(variant, name, Some(value.clone()))?;
        }
    }
    Ok(editor.set_handler_version(version)?)
}
