//! The settings that a handler receives: each source of them laid over the one before, in the order of [`Source`].

use std::collections::BTreeMap;
use std::fmt;

use crate::config::names::{near_miss, same_name};
use crate::config::{Rule, Variant};
use crate::model::{Setting, SettingKind, Settings, Sidecar, SidecarFormat, TextureRole, Value};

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

/// The settings where 0 keeps what the source has, each with the property that says what that is.
const ZERO_KEEPS_PROPERTY: [(&str, &str); 1] = [("sampleRate", "sample_rate")];

/// All that has a say in one asset's settings, besides its handler.
pub(crate) struct Layers<'a> {
    pub role: Option<TextureRole>,
    /// Those that match its path, for any variant.
    pub rules: &'a [&'a Rule],
    pub sidecar: &'a Sidecar,
    pub format: Option<SidecarFormat>,
    /// Empty for the default one.
    pub variant_name: &'a str,
    /// What `Assets.toml` says of that variant.
    pub variant: Option<&'a Variant>,
    /// Gives a property of the source.
    pub property: &'a dyn Fn(&str) -> Option<f64>,
}

/// Who chose a setting. Each outranks those before it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Default,
    VariantDefaults(String),
    Role(TextureRole),
    /// With its glob.
    Rule(String),
    Sidecar,
    Variant(String),
    VariantCap(String),
    SidecarVariant(String),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => write!(f, "default"),
            Self::VariantDefaults(name) => write!(f, "variant {name} defaults"),
            Self::Role(role) => write!(f, "used as {role}"),
            Self::Rule(glob) => write!(f, "rule {glob}"),
            Self::Sidecar => write!(f, "sidecar"),
            Self::Variant(name) => write!(f, "variant {name}"),
            Self::VariantCap(name) => write!(f, "variant {name} caps"),
            Self::SidecarVariant(name) => write!(f, "sidecar variant {name}"),
        }
    }
}

/// The outcome of laying each source of settings over the one before.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Effective {
    pub settings: Settings,
    pub from: BTreeMap<String, Source>,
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

/// The settings of one asset in one variant.
pub(crate) fn effective(schema: &Schema<'_>, layers: &Layers<'_>) -> Effective {
    let Layers { sidecar, variant_name: name, .. } = *layers;
    let is_shared = schema.declares_nothing() || layers.format == Some(SidecarFormat::Json);
    let unknown = if is_shared { Unknown::Keep } else { Unknown::Report };
    let overlay_own = |result: &mut Effective, settings: &Settings, source: &Source| {
        if !settings.0.is_empty() {
            match schema.migrated(settings, sidecar.handler_version.unwrap_or(1)) {
                Ok(settings) => result.overlay(schema, &settings, source, unknown),
                Err(message) => result.errors.push(SettingError { message, is_from_config: false }),
            }
        }
    };

    let mut result = Effective::default();
    for setting in schema.settings {
        result.choose(&setting.name, setting.default.clone(), &Source::Default);
    }
    if let Some(variant) = layers.variant {
        result.overlay(schema, &variant.defaults, &Source::VariantDefaults(name.to_owned()), Unknown::Skip);
    }
    if let Some(role) = layers.role {
        result.infer(schema, role);
    }
    for rule in layers.rules.iter().filter(|rule| rule.applies_in(name)) {
        result.overlay(schema, &rule.settings, &Source::Rule(rule.glob.clone()), Unknown::Skip);
    }
    overlay_own(&mut result, &sidecar.settings, &Source::Sidecar);
    if let Some(variant) = layers.variant {
        result.overlay(schema, &variant.settings, &Source::Variant(name.to_owned()), Unknown::Skip);
        result.cap(schema, &variant.caps, &Source::VariantCap(name.to_owned()), layers.property);
    }
    if !name.is_empty()
        && let Some(settings) = sidecar.variants.get(name)
    {
        overlay_own(&mut result, settings, &Source::SidecarVariant(name.to_owned()));
    }
    result.errors.dedup();
    result
}

impl Effective {
    fn choose(&mut self, name: &str, value: Value, source: &Source) {
        self.settings.insert(name, value);
        self.from.insert(name.to_owned(), source.clone());
    }

    /// Nobody wrote these values, so a handler that means something else by a name is not at fault.
    fn infer(&mut self, schema: &Schema<'_>, role: TextureRole) {
        for (name, value) in role.settings().0 {
            if let Some(setting) = schema.find(&name).filter(|setting| setting.kind == SettingKind::Bool) {
                self.choose(&setting.name, value, &Source::Role(role));
            }
        }
    }

    /// Lowers each number that is above its cap.
    fn cap(&mut self, schema: &Schema<'_>, caps: &Settings, source: &Source, property: &dyn Fn(&str) -> Option<f64>) {
        for (name, written) in caps.iter() {
            let Some(setting) = schema.find(name) else { continue };
            match cap_value(setting, written) {
                Ok(cap) if cap.as_f64() < Some(self.number_in_effect(&setting.name, property)) => {
                    self.choose(&setting.name, cap, source);
                }
                Ok(_) => {}
                Err(remedy) => {
                    let message = format!("`{}` cannot be capped at {written} (from {source})\n{remedy}", setting.name);
                    self.errors.push(SettingError { message, is_from_config: true });
                }
            }
        }
    }

    fn number_in_effect(&self, name: &str, property: &dyn Fn(&str) -> Option<f64>) -> f64 {
        let number = self.settings.number(name);
        match ZERO_KEEPS_PROPERTY.iter().find(|(setting, _)| *setting == name) {
            Some((_, kept)) if number == 0.0 => property(kept).unwrap_or(number),
            _ => number,
        }
    }

    fn overlay(&mut self, schema: &Schema<'_>, settings: &Settings, source: &Source, unknown: Unknown) {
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

    fn keep_unknown(&mut self, schema: &Schema<'_>, name: &str, value: &Value, source: &Source, unknown: Unknown) {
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

/// A cap in the form that `setting` declares, or the remedy. One above the range is harmless.
fn cap_value(setting: &Setting, written: &Value) -> Result<Value, String> {
    let without_maximum = match setting.kind {
        SettingKind::Integer(min, _) => SettingKind::Integer(min, i64::MAX),
        SettingKind::Number(min, _) => SettingKind::Number(min, f64::MAX),
        _ => return Err("It is not a number. Put it in the variant's `defaults`.".to_owned()),
    };
    coerce(&without_maximum, written).ok_or_else(|| format!("Use {}.", accepted(&setting.kind)))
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
