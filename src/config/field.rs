//! One value of a TOML document, read as a Rust value or refused with its line.

use std::time::Duration;

use toml::Spanned;
use toml::de::DeValue;

use super::names::{same_name, suggestion};
use super::pattern::Pattern;
use crate::model::{Settings, Value};

const SIZE_UNITS: [(&str, f64); 5] =
    [("", 1.0), ("k", 1024.0), ("m", 1048576.0), ("g", 1073741824.0), ("t", 1099511627776.0)];

/// A value, with the key it is under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub node: &'a Spanned<DeValue<'a>>,
    /// The whole document.
    pub source: &'a str,
}

/// The line, from 1, of a byte of `source`.
pub(super) fn line_at(source: &str, offset: usize) -> usize {
    1 + source.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// A number of bytes, with or without a unit. Units are powers of 1,024.
pub(crate) fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = quantity(text)?;
    let prefix = unit.strip_suffix("ib").or_else(|| unit.strip_suffix('b')).unwrap_or(&unit);
    SIZE_UNITS.iter().find(|(name, _)| *name == prefix).map(|(_, factor)| (number * factor) as u64)
}

/// A number, and its unit in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim().replace('_', "").to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    number.parse().ok().map(|number| (number, unit.trim().to_owned()))
}

impl<'a> Field<'a> {
    pub fn error(self, message: impl std::fmt::Display) -> String {
        format!("line {}: {message}", line_at(self.source, self.node.span().start))
    }

    pub fn expected(self, what: &str) -> String {
        self.error(format_args!("`{}` must be {what}", self.key))
    }

    pub fn unknown_key(self, known: &[&str]) -> String {
        self.error(format_args!("unknown key `{}`{}", self.key, suggestion(self.key, known)))
    }

    pub fn glob(self, source_directories: &[String]) -> Result<Pattern, String> {
        Pattern::new(self.text()?, source_directories)
            .map_err(|cause| self.error(format_args!("{cause}\nWrite one like \"Assets/UI/**/*.png\".")))
    }

    pub fn is_table(self) -> bool {
        matches!(self.node.get_ref(), DeValue::Table(_))
    }

    pub fn entries(self) -> Result<Vec<Self>, String> {
        match self.node.get_ref() {
            DeValue::Table(table) => {
                Ok(table.iter().map(|(key, node)| Self { key: key.get_ref(), node, ..self }).collect())
            }
            _ => Err(self.expected("a table of `name = value` pairs")),
        }
    }

    /// The items of an array. Any other value counts as an array of one.
    pub fn items(self) -> Vec<Self> {
        match self.node.get_ref() {
            DeValue::Array(items) => items.iter().map(|node| Self { node, ..self }).collect(),
            _ => vec![self],
        }
    }

    /// A string, or any other scalar as it is written, so that the label `1.10` keeps its zero.
    pub fn text(self) -> Result<&'a str, String> {
        match self.node.get_ref() {
            DeValue::String(text) => Ok(text),
            DeValue::Array(_) | DeValue::Table(_) => Err(self.expected("a single value")),
            _ => Ok(self.source.get(self.node.span()).unwrap_or_default()),
        }
    }

    pub fn texts(self) -> Result<Vec<String>, String> {
        self.items().into_iter().map(|item| item.text().map(str::to_owned)).collect()
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, String> {
        let word = self.text()?.trim();
        choices.iter().find(|(name, _)| same_name(name, word)).map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.error(format_args!("`{}` cannot be `{word}`{}", self.key, suggestion(word, &names)))
        })
    }

    pub fn whole_number(self) -> Result<u32, String> {
        self.text()?.trim().parse().map_err(|_| self.expected("a whole number"))
    }

    pub fn size(self) -> Result<u64, String> {
        parse_size(self.text()?).ok_or_else(|| self.expected("a size, such as \"512 MB\" or \"10 GB\""))
    }

    /// A number of seconds, or a number with a unit.
    pub fn duration(self) -> Result<Duration, String> {
        const A_YEAR: f64 = 365.0 * 86_400.0;
        let seconds = quantity(self.text()?).and_then(|(number, unit)| match unit.as_str() {
            "ms" => Some(number / 1000.0),
            "" | "s" | "sec" => Some(number),
            "m" | "min" => Some(number * 60.0),
            "h" => Some(number * 3600.0),
            _ => None,
        });
        let seconds = seconds.filter(|seconds| *seconds > 0.0 && *seconds <= A_YEAR);
        seconds.map(Duration::from_secs_f64).ok_or_else(|| self.expected("a time, such as 30, \"30 s\" or \"5 min\""))
    }

    pub fn settings(self) -> Result<Settings, String> {
        self.entries()?
            .into_iter()
            .map(|field| Ok((field.key.to_owned(), field.value()?)))
            .collect::<Result<_, _>>()
            .map(Settings)
    }

    /// The TOML parser limits nesting, and so this recursion.
    pub fn value(self) -> Result<Value, String> {
        let out_of_range = || self.expected("a number in range");
        match self.node.get_ref() {
            DeValue::Boolean(value) => Ok((*value).into()),
            DeValue::Integer(number) => {
                i64::from_str_radix(number.as_str(), number.radix()).map(Value::from).map_err(|_| out_of_range())
            }
            DeValue::Float(number) => number
                .as_str()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map(Value::from)
                .ok_or_else(out_of_range),
            DeValue::Array(_) => self.items().into_iter().map(Self::value).collect(),
            DeValue::Table(_) => Ok(self.settings()?.0.into_iter().collect()),
            DeValue::String(_) | DeValue::Datetime(_) => self.text().map(Value::from),
        }
    }
}
