//! A YAML or JSON document as a tree that keeps each scalar's spelling.
//!
//! The libraries' own trees turn the label `1.10` into `1.1`, let duplicate keys pass and expand
//! aliases without bound. This one does none of that.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, VariantAccess, Visitor};

use super::skeleton::{skeleton, without_json_extras};
use crate::config::names::same_name;
use crate::model::{ParseError, SidecarFormat, Value};

/// What each value costs besides its text, in the unit of [`BUDGET`].
const NODE_COST: usize = 32;
/// Roughly the bytes that a document may take once its aliases are expanded.
const BUDGET: usize = 32 << 20;
const MAX_DEPTH: usize = 128;

/// One value of a document.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Text(String),
    /// A null, a boolean or a number, and how it is written.
    Typed(Value, String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn parse(format: SidecarFormat, text: &str) -> Result<Self, ParseError> {
        match format {
            SidecarFormat::Json => from_json(text).or_else(|_| from_json(&without_json_extras(text))),
            _ => from_yaml(text),
        }
    }

    /// The value of a key, in any letter case. A key with no value counts as absent.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()
            .iter()
            .find(|(name, _)| same_name(name, key))
            .map(|(_, node)| node)
            .filter(|node| !node.is_null())
    }

    pub fn entries(&self) -> &[(String, Self)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Typed(Value::Null, _))
    }

    /// A scalar as it is written.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Typed(_, text) => Some(text),
            _ => None,
        }
    }

    /// A number that would lose its spelling stays text: only its setting knows which was meant.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Typed(Value::Number(number), text) if number.to_string() != *text => text.as_str().into(),
            Self::Typed(value, _) => value.clone(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_value())).collect(),
        }
    }

    fn has_typed(&self) -> bool {
        match self {
            Self::Text(_) => false,
            Self::Typed(..) => true,
            Self::List(items) => items.iter().any(Self::has_typed),
            Self::Map(entries) => entries.iter().any(|(_, node)| node.has_typed()),
        }
    }
}

fn from_json(text: &str) -> Result<Node, ParseError> {
    let mut source = serde_json::Deserializer::from_str(text);
    let node = Shape(&Cell::new(BUDGET)).deserialize(&mut source).and_then(|node| source.end().map(|()| node));
    node.map_err(|error| {
        let cause = if error.is_eof() { "the file is cut short".to_owned() } else { format!("invalid JSON: {error}") };
        ParseError::new(u32::try_from(error.line()).ok(), cause)
    })
}

fn from_yaml(text: &str) -> Result<Node, ParseError> {
    // The parser's time grows with the square of the depth, and it checks the depth only afterwards.
    if text.len() > MAX_DEPTH && bracket_depth(text.as_bytes()).max(bracket_depth(&skeleton(text))) > MAX_DEPTH {
        return Err(ParseError::new(None, format!("it nests more than {MAX_DEPTH} levels deep")));
    }
    let invalid = |error: serde_yaml::Error| {
        let line = error.location().map(|location| location.line());
        let is_tabbed =
            line.and_then(|line| text.lines().nth(line.saturating_sub(1))).is_some_and(|l| l.starts_with('\t'));
        let cause = match error.to_string() {
            _ if is_tabbed => "invalid YAML: a line is indented with a tab, where YAML needs spaces".to_owned(),
            // serde_yaml has no kinds of error. This only rewords one.
            message if message.contains("repetition limit") => "its aliases expand to too many values".to_owned(),
            message => format!("invalid YAML: {message}"),
        };
        ParseError::new(line.and_then(|line| line.try_into().ok()), cause)
    };
    let budget = Cell::new(BUDGET);
    let mut documents = serde_yaml::Deserializer::from_str(text).map(|document| Shape(&budget).deserialize(document));
    let mut root = documents.next().transpose().map_err(invalid)?.unwrap_or(Node::Map(Vec::new()));
    for later in documents {
        if !later.map_err(invalid)?.is_null() {
            return Err(ParseError::new(None, "it holds more than one YAML document"));
        }
    }
    if matches!(root, Node::Map(_))
        && root.has_typed()
        && let Some(document) = serde_yaml::Deserializer::from_str(text).next()
    {
        Spelling(&mut root).deserialize(document).map_err(invalid)?;
    }
    Ok(root)
}

fn bracket_depth(bytes: &[u8]) -> usize {
    let depths = bytes.iter().scan(0usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// The first reading: builds the tree, within what is left of the budget.
#[derive(Clone, Copy)]
struct Shape<'a>(&'a Cell<usize>);

impl Shape<'_> {
    fn spend<E: de::Error>(self, cost: usize) -> Result<(), E> {
        let left =
            self.0.get().checked_sub(cost).ok_or_else(|| E::custom("it expands to more than 32 MB of values"))?;
        self.0.set(left);
        Ok(())
    }
}

fn typed<E>(value: impl Into<Value>) -> Result<Node, E> {
    let value = value.into();
    let text = value.to_string();
    Ok(Node::Typed(value, text))
}

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Node, D::Error> {
        self.spend(NODE_COST)?;
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        typed(())
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        typed(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        typed(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        typed(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        typed(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        typed(value as f64)
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        typed(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        // JSON has no infinity. Any other number will do, since the spelling then outranks it.
        typed(if value.is_finite() { value } else { 0.0 })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.spend(text.len())?;
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut source: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut source: A) -> Result<Node, A::Error> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        while let Some(key) = source.next_key::<String>()? {
            self.spend(key.len())?;
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format_args!("duplicate key `{key}`")));
            }
            entries.push((key, source.next_value_seed(self)?));
        }
        Ok(Node::Map(entries))
    }

    /// A YAML `!tag`, which means nothing here.
    fn visit_enum<A: de::EnumAccess<'de>>(self, source: A) -> Result<Node, A::Error> {
        source.variant::<String>()?.1.newtype_variant_seed(self)
    }
}

/// The second reading. The parser gives a scalar's spelling only to a caller who asks for text,
/// and only the first reading tells where the scalars are.
struct Spelling<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        match self.0 {
            Node::Text(_) => IgnoredAny::deserialize(source).map(drop),
            Node::Typed(_, text) => String::deserialize(source).map(|written| *text = written),
            Node::List(_) => source.deserialize_seq(self),
            Node::Map(_) => source.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what the first reading found")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        if let Node::List(items) = self.0 {
            for item in items {
                source.next_element_seed(Spelling(item))?;
            }
        }
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        if let Node::Map(entries) = self.0 {
            for (_, node) in entries {
                source.next_entry_seed(std::marker::PhantomData::<IgnoredAny>, Spelling(node))?;
            }
        }
        Ok(())
    }
}
