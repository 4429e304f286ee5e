//! The `[variants.NAME]` tables.

use super::field::Field;
use super::names::{near_miss, same_name};
use crate::model::{Settings, Value};

/// What `Assets.toml` says of one variant, apart from its rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variant {
    /// These yield to rules and sidecars.
    pub defaults: Settings,
    /// These outrank rules and sidecars.
    pub settings: Settings,
    /// The most that each number may be.
    pub caps: Settings,
}

impl Variant {
    /// Takes in one entry of its table.
    pub(super) fn read(&mut self, field: Field<'_>) -> Result<(), String> {
        match field.key {
            key if !field.is_table() => self.settings.insert(key, field.value()?),
            key if same_name(key, "settings") => self.settings.0.extend(field.settings()?.0),
            key if same_name(key, "defaults") => self.defaults.0.extend(field.settings()?.0),
            key if same_name(key, "caps") => self.caps.0.extend(caps(field)?.0),
            // Any other table is the value of a list setting, so a slip would pass unnoticed.
            key if same_name(key, "cap") || near_miss(key, ["defaults"]).is_some() => {
                let meant = if same_name(key, "cap") { "caps" } else { "defaults" };
                return Err(field.error(format_args!("unknown table `{key}`; did you mean `{meant}`?\nRename it.")));
            }
            key => self.settings.insert(key, field.value()?),
        }
        Ok(())
    }
}

fn caps(table: Field<'_>) -> Result<Settings, String> {
    for field in table.entries()? {
        let is_number = match field.value()? {
            Value::Number(_) => true,
            Value::String(text) => text.trim().parse::<f64>().is_ok_and(f64::is_finite),
            _ => false,
        };
        if !is_number {
            return Err(field.error(format_args!(
                "the cap on `{}` must be a number\nPut any other setting in the variant's `defaults`.",
                field.key
            )));
        }
    }
    table.settings()
}
