//! The settings that a handler receives: its defaults, then rules, the sidecar and the variant.

use std::collections::BTreeMap;

use crate::config::Rule;
use crate::config::names::{near_miss, same_name};
use crate::model::{Setting, SettingKind, Settings, Sidecar, SidecarFormat, Value};

/// The one setting that is declared for every handler.
pub(crate) const COOK: &str = "cook";

/// What a handler accepts.
pub(crate) struct Schema<'a> {
    pub settings: &'a [Setting],
    /// The version of `settings`.
    pub version: u32,
    /// Rewrites settings of the given version as the next.
    pub migrate: &'a dyn Fn(u32, &mut Settings) -> Result<(), String>,
}

/// The outcome of laying each source of settings over the one before.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Effective {
    pub settings: Settings,
    /// Who chose each: `default`, `rule GLOB`, `sidecar`, `variant NAME` or `sidecar variant NAME`.
    pub from: BTreeMap<String, String>,
    /// Values that were refused. Each leaves the earlier value in place.
    pub errors: Vec<SettingError>,
    /// Names that the handler does not know.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SettingError {
    pub message: String,
    /// Whether `Assets.toml` set the value, rather than the sidecar.
    pub is_from_config: bool,
}

/// What to do about a name that the handler lacks.
#[derive(Clone, Copy, PartialEq)]
enum Unknown {
    /// `Assets.toml` speaks to many handlers at once.
    Skip,
    /// The name may be another program's.
    Keep,
    Report,
}

/// The settings of one asset. `variant` is a name, and what `Assets.toml` sets for it.
pub(crate) fn effective(
    schema: &Schema<'_>,
    rules: &[&Rule],
    sidecar: &Sidecar,
    format: Option<SidecarFormat>,
    variant: Option<(&str, Option<&Settings>)>,
) -> Effective {
    let mut result = Effective::default();
    for setting in schema.settings {
        result.choose(&setting.name, setting.default.clone(), "default");
    }
    for rule in rules {
        result.overlay(schema, &rule.settings, &format!("rule {}", rule.glob), Unknown::Skip);
    }
    let is_shared = schema.declares_nothing() || format == Some(SidecarFormat::Json);
    let unknown = if is_shared { Unknown::Keep } else { Unknown::Report };
    let overlay_own = |result: &mut Effective, settings: &Settings, source: &str| {
        if !settings.0.is_empty() {
            match schema.migrated(settings, sidecar.handler_version.unwrap_or(1)) {
                Ok(settings) => result.overlay(schema, &settings, source, unknown),
                Err(message) => result.errors.push(SettingError { message, is_from_config: false }),
            }
        }
    };
    overlay_own(&mut result, &sidecar.settings, "sidecar");
    if let Some((name, shared)) = variant {
        if let Some(settings) = shared {
            result.overlay(schema, settings, &format!("variant {name}"), Unknown::Skip);
        }
        if let Some(settings) = sidecar.variants.get(name) {
            overlay_own(&mut result, settings, &format!("sidecar variant {name}"));
        }
    }
    result.errors.dedup();
    result
}

impl Effective {
    fn choose(&mut self, name: &str, value: Value, source: &str) {
        self.settings.insert(name, value);
        self.from.insert(name.to_owned(), source.to_owned());
    }

    fn overlay(&mut self, schema: &Schema<'_>, settings: &Settings, source: &str, unknown: Unknown) {
        let mut seen = Vec::new();
        for (name, value) in settings.iter() {
            let Some(setting) = schema.find(name) else {
                if unknown != Unknown::Skip {
                    self.keep_unknown(schema, name, value, source, unknown);
                }
                continue;
            };
            let mut refuse =
                |message| self.errors.push(SettingError { message, is_from_config: unknown == Unknown::Skip });
            match coerce(&setting.kind, value) {
                _ if seen.contains(&&setting.name) => {
                    refuse(format!("`{}` is set twice, once as `{name}` (from {source})\nKeep one.", setting.name));
                }
                Some(value) => self.choose(&setting.name, value, source),
                None => {
                    let accepted = accepted(&setting.kind);
                    refuse(format!(
                        "`{}` cannot be {:.80} (from {source})\nUse {accepted}.",
                        setting.name,
                        value.to_string()
                    ));
                }
            }
            seen.push(&setting.name);
        }
    }

    fn keep_unknown(&mut self, schema: &Schema<'_>, name: &str, value: &Value, source: &str, unknown: Unknown) {
        if unknown == Unknown::Report {
            if let Some(meant) = near_miss(name, schema.names()) {
                let message = format!("unknown setting `{name}` (from {source}); did you mean `{meant}`?\nRename it.");
                return self.errors.push(SettingError { message, is_from_config: false });
            }
            let known = schema.names().collect::<Vec<_>>().join(", ");
            self.warnings.push(format!("the setting `{name:.80}` has no effect\nIts handler knows: {known}."));
        }
        self.choose(name, value.clone(), source);
    }
}

impl Schema<'_> {
    /// The setting with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| same_name(&setting.name, name))
    }

    /// Whether the handler has no settings of its own.
    fn declares_nothing(&self) -> bool {
        self.names().all(|name| name == COOK)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().map(|setting| setting.name.as_str())
    }

    /// `settings`, written for version `from`, as this version spells them.
    pub fn migrated(&self, settings: &Settings, from: u32) -> Result<Settings, String> {
        if from > self.version && !self.declares_nothing() {
            return Err(format!(
                "its settings have handlerVersion {from}, but the handler reads up to {}\nUpgrade assetdb.",
                self.version
            ));
        }
        let mut settings = settings.clone();
        for version in from.max(1)..self.version {
            (self.migrate)(version, &mut settings).map_err(|cause| {
                format!("its settings of handlerVersion {version} cannot be migrated: {cause}\nSet them again.")
            })?;
        }
        Ok(settings)
    }
}

/// `value` in the form that `kind` declares; `None` if it is not one of its values.
pub(crate) fn coerce(kind: &SettingKind, value: &Value) -> Option<Value> {
    let word = || scalar_text(value).map(|text| text.trim().to_ascii_lowercase());
    match kind {
        SettingKind::Bool => match word()?.as_str() {
            "true" | "yes" | "on" | "1" => Some(true.into()),
            "false" | "no" | "off" | "0" => Some(false.into()),
            _ => None,
        },
        SettingKind::Integer(min, max) => {
            whole_number(&word()?).filter(|number| (min..=max).contains(&number)).map(Value::from)
        }
        SettingKind::Number(min, max) => word()?
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && (min..=max).contains(&number))
            .map(Value::from),
        SettingKind::Choice(choices) => {
            let word = word()?;
            let exact = choices.iter().find(|choice| choice.eq_ignore_ascii_case(&word));
            exact
                .or_else(|| choices.iter().find(|choice| same_name(choice, &word)))
                .map(|choice| choice.as_str().into())
        }
        SettingKind::Text => scalar_text(value).map(Value::from),
        SettingKind::List => match value {
            Value::Array(items) => items.iter().map(scalar_text).collect(),
            Value::Object(map) => map
                .iter()
                .map(|(key, value)| match value {
                    Value::Null => Some(key.clone()),
                    _ => Some(format!("{key}={}", scalar_text(value)?)),
                })
                .collect(),
            // ZEngine's settings are all strings, so there a list is JSON inside one.
            _ => scalar_text(value).map(|text| match serde_json::from_str::<Vec<String>>(&text) {
                Ok(items) => items.into(),
                Err(_) => Vec::from_iter(Some(text).filter(|text| !text.is_empty())).into(),
            }),
        },
    }
}

/// The values of `kind`, in words that can follow "Use".
pub(crate) fn accepted(kind: &SettingKind) -> String {
    match kind {
        SettingKind::Bool => "true or false".to_owned(),
        SettingKind::Integer(min, max) => format!("a whole number from {min} to {max}"),
        SettingKind::Number(min, max) => format!("a number from {min} to {max}"),
        SettingKind::Choice(choices) => format!("one of {}", choices.join(", ")),
        SettingKind::Text => "a single text".to_owned(),
        SettingKind::List => "a list of texts".to_owned(),
    }
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

fn whole_number(text: &str) -> Option<i64> {
    let text = text.replace('_', "");
    if let Some(hex) = text.strip_prefix("0x") {
        return i64::from_str_radix(hex, 16).ok();
    }
    // A point before three digits may be a thousands separator, so `1.000` is not taken for 1.
    let digits = text.strip_suffix(".0").or_else(|| text.strip_suffix(".00")).unwrap_or(&text);
    digits.parse().ok()
}
