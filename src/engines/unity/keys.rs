//! Follows the keys of Unity's YAML from line to line, by their indentation alone. Pure.

use std::fmt::Write;

/// Keys below this depth are not recorded.
const MAX_DEPTH: usize = 64;

pub(super) struct Key<'a> {
    pub name: &'a str,
    /// If its value is a list, the position of the item that is being read.
    pub item: Option<usize>,
    column: usize,
}

/// The keys that lead to the line that was read last.
#[derive(Default)]
pub(super) struct Keys<'a> {
    /// The outermost first.
    pub open: Vec<Key<'a>>,
    /// The column of the last key or dash, if a value followed it. That value may wrap onto deeper lines.
    value_column: Option<usize>,
}

impl<'a> Keys<'a> {
    /// Reads the next line. If that starts a field, returns the rest of it, from the value on.
    pub fn advance(&mut self, line: &'a str) -> Option<&'a str> {
        let mut rest = line.trim_start_matches(' ');
        let mut column = line.len() - rest.len();
        if self.value_column.is_some_and(|start| column > start) {
            return None;
        }
        if let Some(item) = rest.strip_prefix("- ") {
            // Unity does not indent a list below its key.
            self.close_from(column + 1);
            if let Some(list) = self.open.last_mut() {
                list.item = Some(list.item.map_or(0, |position| position + 1));
            }
            self.value_column = Some(column);
            rest = item;
            column += 2;
        }
        let (name, value) = split_field(rest)?;
        self.close_from(column);
        if self.open.len() < MAX_DEPTH {
            self.open.push(Key { name, item: None, column });
        }
        self.value_column = (!value.trim().is_empty()).then_some(column);
        Some(value)
    }

    /// The innermost key.
    pub fn last(&self) -> &'a str {
        self.open.last().map_or("", |key| key.name)
    }

    /// The path from below the outermost key, which is a class: `m_Materials[1]`.
    pub fn field_path(&self) -> String {
        let mut path = String::new();
        for key in self.open.iter().skip(1) {
            if !path.is_empty() {
                path.push('.');
            }
            path += key.name;
            if let Some(position) = key.item {
                _ = write!(path, "[{position}]");
            }
        }
        path
    }

    fn close_from(&mut self, column: usize) {
        self.open.truncate(self.open.partition_point(|key| key.column < column));
    }
}

fn split_field(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once(':')?;
    let is_field = !name.starts_with(['{', '[', '"', '\'', '%', '#'])
        && (value.is_empty() || value.starts_with([' ', '\r', '\n']));
    is_field.then(|| (name, value.trim_start_matches(' ')))
}
