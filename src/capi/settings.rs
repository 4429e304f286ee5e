//! Import settings. A value crosses as text: a word or a number as it is, and a list as a JSON array.

use super::project::{Project, db};
use super::status::{Out, Status, guard, produce};
use super::values::{Argument, Array, Text};
use crate::runtime::Variant;
use crate::wire::KnownSetting;
use crate::{AssetDb, Error, Info, Result, SettingKind, SidecarEdit, Value};

#[repr(C)]
struct Setting {
    name: Text,
    kind: Text,
    help: Text,
    value: Text,
    source: Text,
    default_value: Text,
    choices: Array<Text>,
    min: f64,
    max: f64,
}

impl Setting {
    fn new(info: &Info, setting: KnownSetting) -> Self {
        Self {
            value: as_text(info.settings.get(&setting.name).unwrap_or(&setting.default)),
            source: Text::new(info.settings_from.get(&setting.name).map_or("default", String::as_str)),
            default_value: as_text(&setting.default),
            name: Text::new(setting.name),
            kind: Text::new(setting.kind),
            help: Text::new(setting.help),
            choices: Array::of_text(setting.choices.unwrap_or_default()),
            min: setting.min.unwrap_or(0.0),
            max: setting.max.unwrap_or(0.0),
        }
    }
}

#[repr(C)]
struct SettingList {
    settings: Array<Box<Setting>>,
}

fn as_text(value: &Value) -> Text {
    match value {
        Value::String(text) => Text::new(text),
        other => Text::new(other),
    }
}

/// The edit converts any text but a list's.
fn from_text(db: &AssetDb, asset: &str, name: &str, text: &str) -> Result<Value> {
    let is_that_list =
        |setting: &crate::Setting| setting.kind == SettingKind::List && setting.name.eq_ignore_ascii_case(name.trim());
    if !text.trim_start().starts_with('[') || !db.info(asset)?.schema.iter().any(is_that_list) {
        return Ok(text.into());
    }
    serde_json::from_str(text).map_err(|error| {
        Error::invalid(format!(r#"`{name}` cannot be {text}: {error}; write a list as JSON, such as ["A", "B=1"]"#))
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_settings(
    project: Option<&Project>,
    asset: Argument,
    variant: Argument,
    out: Out<Box<SettingList>>,
) -> Status {
    produce(out, || {
        let variant = variant.optional("variant")?.unwrap_or(Variant::DEFAULT);
        let info = db(project)?.variant_info(asset.required("asset")?, variant)?;
        let settings = info.schema.iter().map(|setting| Box::new(Setting::new(&info, setting.clone().into())));
        Ok(SettingList { settings: settings.collect() })
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_setting_list_free(list: Option<Box<SettingList>>) {
    drop(list);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_set_setting(
    project: Option<&Project>,
    asset: Argument,
    variant: Argument,
    name: Argument,
    value: Argument,
) -> Status {
    guard(|| {
        let db = db(project)?;
        let asset = asset.required("asset")?;
        let name = name.required("name")?;
        let edit = SidecarEdit::new().variant(variant.optional("variant")?.unwrap_or(Variant::DEFAULT));
        let edit = match value.optional("value")? {
            Some(text) => edit.set(name, from_text(db, asset, name, text)?),
            None => edit.unset(name),
        };
        db.edit_one(asset, &edit).map(drop)
    })
}
