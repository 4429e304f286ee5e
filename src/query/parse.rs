//! Reads search text.
//!
//! Whatever is not plainly a filter is a word, so that any file name can be typed as it is. Only a
//! filter with a value that it cannot take is an error.

use super::{Clause, Comparison, Filter, Operator, Query, Relation, Term, Test};
use crate::model::{AssetType, Error, Result, Status, fold, join};

const MAX_BYTES: usize = 16 * 1024;
const MAX_TERMS: usize = 256;

/// Longest first, so that `>=` is not read as `>`.
const OPERATORS: [(&str, Operator); 5] = [
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("=", Operator::Equal),
];

/// A comparison on one of these that has no number is a mistake, not a file name.
const WELL_KNOWN: [&str; 5] = ["size", "width", "height", "triangles", "duration"];

impl Query {
    /// Parses search text. `OR` binds tighter than the space between terms.
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Error::invalid(format!("the query is longer than {MAX_BYTES} bytes; shorten it")));
        }
        let tokens: Vec<Token> = Tokens(text).collect();
        if tokens.len() > MAX_TERMS {
            return Err(Error::invalid(format!("the query has more than {MAX_TERMS} terms; shorten it")));
        }
        let mut clauses: Vec<Clause<Relation>> = Vec::new();
        let mut tokens = tokens.iter();
        while let Some(token) = tokens.next() {
            // With nothing on one side of it, `OR` is a word like any other.
            if token.is_or()
                && let Some(clause) = clauses.last_mut()
                && let Some(alternative) = tokens.next()
            {
                clause.terms.push(alternative.term()?);
            } else {
                clauses.push(Clause { terms: vec![token.term()?] });
            }
        }
        Ok(Self { clauses })
    }
}

/// The text of one term: `-label:"two words"` is negated, with a bare and a quoted part.
struct Token<'a> {
    negated: bool,
    bare: &'a str,
    quoted: Option<&'a str>,
}

struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let text = self.0.trim_start();
        let end = text.find(char::is_whitespace).unwrap_or(text.len());
        let negated = end > 1 && text.starts_with('-');
        let start = usize::from(negated);
        let word = Some(&text[start..end]).filter(|word| !word.is_empty())?;

        // A quote opens a phrase only at the start of a word or of a filter's value.
        if let Some((bare, _)) = word.split_once('"')
            && (bare.is_empty() || bare.strip_suffix(':').and_then(filter_named).is_some())
        {
            let inside = &text[start + bare.len() + 1..];
            let (quoted, rest) = inside.split_once('"').unwrap_or((inside, ""));
            if !quoted.is_empty() || !bare.is_empty() {
                self.0 = rest;
                return Some(Token { negated, bare, quoted: Some(quoted) });
            }
        }
        self.0 = &text[end..];
        Some(Token { negated, bare: word, quoted: None })
    }
}

impl Token<'_> {
    fn is_or(&self) -> bool {
        !self.negated && self.bare == "OR"
    }

    fn term(&self) -> Result<Term<Relation>> {
        let test = if let Some((name, value)) = self.bare.split_once(':')
            && let Some(filter) = filter_named(name)
        {
            match self.quoted.unwrap_or(value) {
                "" => return Err(Error::invalid(format!("`{name}:` needs a value, with no space after the colon"))),
                value => filter(value)?,
            }
        } else if let Some(filter) = comparison(self.bare)? {
            Test::Filter(filter)
        } else {
            Test::Word(fold(self.quoted.unwrap_or(self.bare)))
        };
        Ok(Term { negated: self.negated, test })
    }
}

type ReadFilter = fn(&str) -> Result<Test<Relation>>;

fn filter_named(name: &str) -> Option<ReadFilter> {
    Some(match name.to_ascii_lowercase().as_str() {
        "label" | "l" => |value| Ok(Test::Filter(Filter::Label(fold(value)))),
        "type" | "t" => |value| Ok(type_test(value)),
        "ext" => |value| Ok(Test::Filter(Filter::Extension(format!(".{}", fold(value.trim_start_matches('.')))))),
        "in" => |value| folder(value).map(Filter::In).map(Test::Filter),
        "uses" => |value| Ok(Test::Member(Relation::Uses(value.to_owned()))),
        "is" => |value| one_of("status", value, Status::ALL).map(Relation::Is).map(Test::Member),
        _ => return None,
    })
}

/// A name that is none of our types may be an engine's, which only the catalog can tell.
fn type_test(name: &str) -> Test<Relation> {
    match AssetType::ALL.iter().find(|known| known.as_str().eq_ignore_ascii_case(name)) {
        Some(&known) => Test::Filter(Filter::Type(known)),
        None => Test::Member(Relation::EngineType(name.to_owned())),
    }
}

fn one_of<T: Copy + ToString>(what: &str, value: &str, all: &[T]) -> Result<T> {
    let names: Vec<String> = all.iter().map(T::to_string).collect();
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(value));
    found
        .map(|at| all[at])
        .ok_or_else(|| Error::invalid(format!("`{value}` is not a {what}; use {}", names.join(", "))))
}

fn folder(value: &str) -> Result<String> {
    let path = join("", value.trim_start_matches(['/', '\\'])).ok_or_else(|| {
        Error::invalid(format!("`in:{value}` is not a folder of the project; give it from the project root"))
    })?;
    Ok(fold(&path))
}

/// Reads `name>number`; `None` if the text is some other word.
fn comparison(text: &str) -> Result<Option<Filter>> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0));
    let split = OPERATORS.iter().find_map(|&(sign, operator)| Some((operator, rest.strip_prefix(sign)?)));
    let Some((operator, amount)) = split.filter(|_| name.starts_with(|c: char| c.is_ascii_alphabetic())) else {
        return Ok(None);
    };
    let name = name.to_ascii_lowercase();
    match quantity(&name, &amount.to_ascii_lowercase()).map(|value| Comparison { operator, value }) {
        Some(comparison) if name == "size" => Ok(Some(Filter::Size(comparison))),
        Some(comparison) => Ok(Some(Filter::Property(name, comparison))),
        None if WELL_KNOWN.contains(&name.as_str()) => Err(Error::invalid(format!(
            "`{text}` needs a number, as in `size>1mb` or `width>=2048`; put it in quotes to look for that text"
        ))),
        None => Ok(None),
    }
}

/// A number with an optional unit, in the unit in which the property is stored.
fn quantity(property: &str, text: &str) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let scale = match (property, unit) {
        (_, "") | ("size", "b") | ("duration", "s") => 1.0,
        ("size", "k" | "kb" | "kib") => 1024.0,
        ("size", "m" | "mb" | "mib") => 1024.0_f64.powi(2),
        ("size", "g" | "gb" | "gib") => 1024.0_f64.powi(3),
        ("size", "t" | "tb" | "tib") => 1024.0_f64.powi(4),
        ("duration", "ms") => 0.001,
        ("duration", "m" | "min") => 60.0,
        (_, "k") => 1e3,
        (_, "m") => 1e6,
        _ => return None,
    };
    number.parse::<f64>().ok().map(|number| number * scale).filter(|value| value.is_finite())
}
