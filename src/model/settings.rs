//! Import settings: their values, and what a handler accepts.

use std::collections::BTreeMap;

/// The value of a setting. It is `serde_json`'s own type, so `json!` builds one.
pub use serde_json::Value;

/// Settings by name.
///
/// Those that a handler receives are checked against its [`Setting`] list and filled with
/// defaults, so the getters return a zero value only for a name that it never declared.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Settings(pub(crate) BTreeMap<String, Value>);

impl Settings {
    /// The value of `name`, of any type.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// Sets `name`.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    /// Takes `name` out.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        self.0.remove(name)
    }

    /// Every setting, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// A [`SettingKind::Bool`].
    pub fn bool(&self, name: &str) -> bool {
        self.get(name).and_then(Value::as_bool).unwrap_or_default()
    }

    /// A [`SettingKind::Integer`].
    pub fn integer(&self, name: &str) -> i64 {
        self.get(name).and_then(Value::as_i64).unwrap_or_default()
    }

    /// A [`SettingKind::Number`].
    pub fn number(&self, name: &str) -> f64 {
        self.get(name).and_then(Value::as_f64).unwrap_or_default()
    }

    /// A [`SettingKind::Text`], or a [`SettingKind::Choice`] in its declared spelling.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// A [`SettingKind::List`].
    pub fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
    }
}

/// The values that a setting takes.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SettingKind {
    /// True or false.
    Bool,
    /// A whole number in this inclusive range.
    Integer(i64, i64),
    /// Any number in this inclusive range.
    Number(f64, f64),
    /// One of these words, in any letter case.
    Choice(Vec<String>),
    /// Any text.
    Text,
    /// A list of texts. One text counts as a list of one, and a map as a list of `KEY=VALUE`.
    List,
}

/// One setting that a handler understands.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// Its name. Files may write it in any letter case.
    pub name: String,
    /// The values it takes.
    pub kind: SettingKind,
    /// Its value when no one has chosen another.
    pub default: Value,
    /// One sentence on what it does.
    pub help: String,
}

impl Setting {
    /// Declares a setting.
    pub fn new(name: &str, kind: SettingKind, default: impl Into<Value>, help: &str) -> Self {
        Self { name: name.to_owned(), kind, default: default.into(), help: help.to_owned() }
    }

    /// Declares a choice among `words`, with `default` among them.
    pub fn choice(name: &str, words: &[&str], default: &str, help: &str) -> Self {
        Self::new(name, SettingKind::Choice(words.iter().map(|&word| word.to_owned()).collect()), default, help)
    }
}
