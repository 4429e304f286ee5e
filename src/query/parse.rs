//! Reads search text.
//!
//! Whatever is not plainly a filter is a word, so that any file name can be typed as it is. Only a
//! filter with a value that it cannot take is an error.

use super::{Clause, Comparison, Condition, Filter, Operator, Query, Relation, Term, Test, as_number};
use crate::config::names::near_miss;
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

/// The properties that the built-in handlers find.
pub(crate) const PROPERTIES: [&str; 16] = [
    "width",
    "height",
    "layers",
    "mipmaps",
    "channels",
    "bits",
    "frames",
    "frame_width",
    "frame_height",
    "triangles",
    "vertices",
    "meshes",
    "materials",
    "animations",
    "duration",
    "sample_rate",
];

/// The filters that take a colon, by their full names.
pub(crate) const FILTERS: [&str; 7] = ["label", "type", "ext", "in", "uses", "variantof", "is"];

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
    quoted: Option<String>,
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
            && (bare.is_empty() || takes_value(bare))
        {
            let inside = &text[start + bare.len() + 1..];
            let (quoted, rest) = phrase(inside);
            if !quoted.is_empty() || !bare.is_empty() {
                self.0 = rest;
                return Some(Token { negated, bare, quoted: Some(quoted) });
            }
        }
        self.0 = &text[end..];
        Some(Token { negated, bare: word, quoted: None })
    }
}

/// The text up to the closing quote, and what follows that. A doubled quote stands for one.
fn phrase(mut rest: &str) -> (String, &str) {
    let mut phrase = String::new();
    while let Some((before, after)) = rest.split_once('"') {
        phrase.push_str(before);
        let Some(more) = after.strip_prefix('"') else { return (phrase, after) };
        phrase.push('"');
        rest = more;
    }
    (phrase + rest, "")
}

/// Whether `text` is a filter up to its value: `label:` or `assetBundleName=`.
fn takes_value(text: &str) -> bool {
    text.strip_suffix(':').and_then(filter_named).is_some()
        || matches!(split_comparison(text), Some((_, Operator::Equal, "")))
}

impl Token<'_> {
    fn is_or(&self) -> bool {
        !self.negated && self.bare == "OR"
    }

    fn term(&self) -> Result<Term<Relation>> {
        let quoted = self.quoted.as_deref();
        let test = if let Some((name, value)) = self.bare.split_once(':')
            && let Some(filter) = filter_named(name)
        {
            match quoted.unwrap_or(value) {
                "" => return Err(Error::invalid(format!("`{name}:` needs a value, with no space after the colon"))),
                value => filter(value)?,
            }
        } else if let Some(filter) = comparison(self.bare, quoted)? {
            filter
        } else if is_filter_like(self.bare) {
            Test::Member(Relation::FilterLike(self.bare.to_owned()))
        } else {
            Test::Word(fold(quoted.unwrap_or(self.bare)))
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
        "variantof" => |value| Ok(Test::Member(Relation::VariantOf(value.to_owned()))),
        "is" => |value| state(value).map(Test::Member),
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

fn state(value: &str) -> Result<Relation> {
    let statuses = Status::ALL.iter().map(|&status| (status.as_str(), Relation::Is(status)));
    let all: Vec<_> = statuses.chain([("unused", Relation::Unused), ("addressable", Relation::Addressable)]).collect();
    if let Some((_, relation)) = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)) {
        return Ok(relation.clone());
    }
    let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
    Err(Error::invalid(match near_miss(value, names.iter().copied()) {
        Some(meant) => format!("`{value}` is not a status; did you mean `is:{meant}`?"),
        None => format!("`{value}` is not a status; use {}", names.join(", ")),
    }))
}

fn folder(value: &str) -> Result<String> {
    let path = join("", value.trim_start_matches(['/', '\\'])).ok_or_else(|| {
        Error::invalid(format!("`in:{value}` is not a folder of the project; give it from the project root"))
    })?;
    Ok(fold(&path))
}

/// The three parts of `name>=value`. A name may be a path, as `compress/mode` and `Android.maxTextureSize` are.
fn split_comparison(text: &str) -> Option<(&str, Operator, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-./".contains(c))?);
    let (operator, value) =
        OPERATORS.iter().find_map(|&(sign, operator)| Some((operator, rest.strip_prefix(sign)?)))?;
    name.starts_with(|c: char| c.is_ascii_alphabetic()).then_some((name, operator, value))
}

/// Reads `name>number` or `name=value`; `None` if the text is some other word.
fn comparison(bare: &str, quoted: Option<&str>) -> Result<Option<Test<Relation>>> {
    let Some((name, operator, value)) = split_comparison(bare) else { return Ok(None) };
    let value = quoted.unwrap_or(value);
    let (lower_name, lower_value) = (name.to_ascii_lowercase(), value.to_ascii_lowercase());
    let number = quantity(&lower_name, &lower_value).or_else(|| as_number(&lower_value));
    let number = number.map(|value| Comparison { operator, value });
    let is_text = operator == Operator::Equal && (quoted.is_some() || !value.is_empty());
    Ok(Some(match number {
        Some(number) if lower_name == "size" => Test::Filter(Filter::Size(number)),
        Some(number) if PROPERTIES.contains(&lower_name.as_str()) => Test::Filter(Filter::Property(lower_name, number)),
        None if WELL_KNOWN.contains(&lower_name.as_str()) => {
            return Err(Error::invalid(format!(
                "`{bare}` needs a number, as in `size>1mb` or `width>=2048`; put it in quotes to look for that text"
            )));
        }
        None if !is_text => return Ok(None),
        _ => Test::Member(Relation::Compare(Condition {
            written: quoted.map_or_else(|| bare.to_owned(), |quoted| format!("{bare}\"{quoted}\"")),
            name: name.to_owned(),
            number,
            text: is_text.then(|| value.to_owned()),
        })),
    }))
}

/// Whether a word looks like `name:value`, or like a part of a comparison.
fn is_filter_like(word: &str) -> bool {
    match word.split_once(':') {
        Some((name, value)) => {
            !name.is_empty() && name.chars().all(char::is_alphabetic) && !value.starts_with(['/', '\\'])
        }
        None => word.contains(['<', '=', '>']),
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
