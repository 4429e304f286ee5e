//! Changes to a document's text that touch as few bytes as they can, and drop no comment.
//!
//! Each gives the new text, or `None` if the document has a form that it does not know.

use std::ops::Range;

use super::layout::{Collection, Entry, Layout};
use crate::config::names::same_name;
use crate::model::{SidecarFormat, Value};

/// A document to change.
pub(super) struct Splicer<'a> {
    layout: Layout<'a>,
    is_json: bool,
}

impl<'a> Splicer<'a> {
    pub fn new(format: SidecarFormat, text: &'a str) -> Self {
        Self { layout: Layout::new(text), is_json: format == SidecarFormat::Json }
    }

    /// Sets the value at a path of keys, and adds the maps on the way that are missing.
    pub fn put(&self, path: &[&str], value: &Value) -> Option<String> {
        self.put_in(&self.layout.root()?, path, value)
    }

    /// Removes the entry at a path of keys, and the block maps that this leaves empty.
    pub fn delete(&self, path: &[&str]) -> Option<String> {
        let mut trail: Vec<(Collection, usize)> = Vec::new();
        let mut next = self.layout.root();
        for key in path {
            let collection = next?;
            let (index, entry) = self.find(&collection, key)?;
            next = self.layout.collection(entry.value);
            trail.push((collection, index));
        }
        let (collection, index) =
            trail.iter().rfind(|(collection, _)| collection.is_flow || collection.items.len() > 1)?;
        self.remove(collection, *index)
    }

    /// Adds an item to the list under a top-level key.
    pub fn push(&self, key: &str, item: &Value) -> Option<String> {
        let list = self.list(key)?;
        let item = self.inline(item);
        self.append(&list, &if list.is_flow { item } else { format!("- {item}") })
    }

    /// Removes an item from the list under a top-level key.
    pub fn remove_item(&self, key: &str, index: usize) -> Option<String> {
        let list = self.list(key)?;
        if !list.is_flow && list.items.len() == 1 { self.delete(&[key]) } else { self.remove(&list, index) }
    }

    fn list(&self, key: &str) -> Option<Collection> {
        let (_, entry) = self.find(&self.layout.root()?, key)?;
        self.layout.collection(entry.value).filter(|list| list.is_list)
    }

    /// The entry for `key` in a map, or in ZEngine's list of `key` and `value` pairs.
    fn find(&self, collection: &Collection, key: &str) -> Option<(usize, Entry<'a>)> {
        let entry_of = |item: &Range<usize>| {
            if !collection.is_list {
                return self.layout.entry(item);
            }
            let pair = self.layout.collection(item.clone()).filter(|pair| !pair.is_list)?;
            let name = self.layout.text.get(self.find(&pair, "key")?.1.value)?.trim_matches(['"', '\'']);
            Some(Entry { key: name, ..self.find(&pair, "value")?.1 })
        };
        let entries = collection.items.iter().enumerate().filter_map(|(index, item)| Some((index, entry_of(item)?)));
        entries.filter(|(_, entry)| same_name(entry.key, key)).max_by_key(|(_, entry)| entry.key == key)
    }

    fn put_in(&self, collection: &Collection, path: &[&str], value: &Value) -> Option<String> {
        let (&key, rest) = path.split_first()?;
        let indent = self.layout.indent(collection.span.start).unwrap_or_default();
        let Some((_, entry)) = self.find(collection, key) else {
            let item = match collection.is_list {
                true => pair(key, value),
                false => self.inline(&key.into()) + ":" + &self.after_colon(collection.is_flow, indent, path, value),
            };
            return self.append(collection, &item);
        };
        if !rest.is_empty()
            && let Some(inner) = self.layout.collection(entry.value.clone())
            && (self.is_json || !inner.items.is_empty())
        {
            return self.put_in(&inner, rest, value);
        }
        let new = self.after_colon(collection.is_flow, indent, path, value);
        let (after_colon, line_end) = (entry.colon + 1, self.layout.line_end(entry.colon));
        let is_on_keys_line = collection.is_flow || entry.value.end <= line_end;
        if rest.is_empty() && !entry.value.is_empty() && is_on_keys_line {
            self.splice(&[(entry.value, new.trim_start())])
        } else if is_on_keys_line && (rest.is_empty() || collection.is_flow) {
            self.splice(&[(after_colon..entry.value.end, &new)])
        } else if is_on_keys_line {
            self.splice(&[(after_colon..entry.value.end, ""), (line_end..line_end, &new)])
        } else {
            let old = after_colon..self.layout.line_end(entry.value.end);
            let comments =
                self.comments(old.clone()).map(|comment| [self.layout.line_break(), indent, comment].concat());
            self.splice(&[(old, &(new + &comments.collect::<String>()))])
        }
    }

    /// What follows the colon of the first key of `path`, when nothing is there yet.
    fn after_colon(&self, is_flow: bool, indent: &str, path: &[&str], value: &Value) -> String {
        match path {
            [] | [_] => format!(" {}", self.inline(value)),
            ["settings", key] if self.is_json => format!(" [{}]", pair(key, value)),
            [_, key, ..] => {
                let indent = format!("{indent}  ");
                let entry = self.inline(&(*key).into()) + ":" + &self.after_colon(is_flow, &indent, &path[1..], value);
                if is_flow { format!(" {{{entry}}}") } else { [self.layout.line_break(), &indent, &entry].concat() }
            }
        }
    }

    fn inline(&self, value: &Value) -> String {
        match value {
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|item| self.inline(item)).collect::<Vec<_>>().join(", "))
            }
            Value::String(text) if !self.is_json && needs_no_quotes(text) => text.clone(),
            _ => value.to_string(),
        }
    }

    fn append(&self, collection: &Collection, item: &str) -> Option<String> {
        let Some(last) = collection.items.last() else {
            let inside = collection.span.start + 1;
            return self.splice(&[(inside..inside, item)]);
        };
        let (end, line_end) = (last.end, self.layout.line_end(last.end));
        let own_line = self.layout.indent(last.start).map(|indent| [self.layout.line_break(), indent, item].concat());
        match own_line {
            Some(line) if !collection.is_flow => self.splice(&[(line_end..line_end, &line)]),
            None if !collection.is_flow => None,
            Some(line) if self.layout.marks[end..line_end].trim_ascii().is_empty() => {
                self.splice(&[(end..end, ","), (line_end..line_end, &line)])
            }
            Some(line) => self.splice(&[(end..end, &format!(",{line}"))]),
            None => self.splice(&[(end..end, &format!(", {item}"))]),
        }
    }

    fn remove(&self, collection: &Collection, index: usize) -> Option<String> {
        let Layout { text, marks } = &self.layout;
        let item = collection.items.get(index)?.clone();
        if !collection.is_flow {
            let (indent, line_break) = (self.layout.indent(item.start)?, self.layout.line_break());
            let mut lines = self.layout.line_start(item.start)..self.layout.line_end(item.end);
            let comments: Vec<_> = self.comments(lines.clone()).map(|comment| [indent, comment].concat()).collect();
            if comments.is_empty() && text.get(lines.end..)?.starts_with(line_break) {
                lines.end += line_break.len();
            } else if comments.is_empty() {
                lines.start = lines.start.saturating_sub(line_break.len());
            }
            return self.splice(&[(lines, &comments.join(line_break))]);
        }
        let comma_in =
            |gap: Range<usize>| marks[gap.clone()].iter().position(|&mark| mark == b',').map(|at| gap.start + at);
        let next = collection.items.get(index + 1).map_or(collection.span.end - 1, |next| next.start);
        let previous = index.checked_sub(1).map_or(collection.span.start + 1, |index| collection.items[index].end);
        let has_comment = self.comments(previous..next).next().is_some();
        match comma_in(item.end..next).or_else(|| comma_in(previous..item.start)) {
            Some(comma) if has_comment && comma < item.start => self.splice(&[(comma..comma + 1, ""), (item, "")]),
            Some(comma) if has_comment => self.splice(&[(item, ""), (comma..comma + 1, "")]),
            None if has_comment => self.splice(&[(item, "")]),
            _ if collection.items.len() == 1 => self.splice(&[(previous..next, "")]),
            _ if index + 1 < collection.items.len() => self.splice(&[(item.start..next, "")]),
            _ => self.splice(&[(previous..item.end, "")]),
        }
    }

    /// The comments in `span`: whatever the skeleton blanks, from there to the end of its line.
    fn comments(&self, span: Range<usize>) -> impl Iterator<Item = &'a str> {
        let Layout { text, marks } = &self.layout;
        let mut at = span.start;
        std::iter::from_fn(move || {
            let start = (at..span.end).find(|&at| marks[at] == b' ' && !text.as_bytes()[at].is_ascii_whitespace())?;
            at = self.layout.line_end(start);
            text.get(start..at)
        })
    }

    /// Replaces spans, which are in order and do not overlap.
    fn splice(&self, changes: &[(Range<usize>, &str)]) -> Option<String> {
        let (mut text, mut at) = (String::new(), 0);
        for (span, new) in changes {
            text.extend([self.layout.text.get(at..span.start)?, new]);
            at = span.end;
        }
        Some(text + self.layout.text.get(at..)?)
    }
}

/// One of ZEngine's settings.
fn pair(key: &str, value: &Value) -> String {
    format!("{{\"key\": {}, \"value\": {value}}}", Value::from(key))
}

/// Whether every YAML reader, of version 1.1 too, takes the bare word for text.
fn needs_no_quotes(text: &str) -> bool {
    const RESERVED: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.' | '/' | '='))
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text))
}
