//! Works out how large macros would make each file, without expanding them.
//!
//! glslang has no limit of its own, and forty macros that each name the next twice would fill any
//! memory. This is an estimate: it takes every branch, and the longest definition of each macro.

use std::collections::HashMap;

use super::files::{Files, Place};
use crate::handlers::shader::limits::{
    MAX_BRACKET_DEPTH, MAX_DEPTH, MAX_TEXT, MAX_TOKENS, TOO_LARGE, TOO_MANY_BRACKETS,
};
use crate::handlers::shader::source::{directive, split_word, tokens};
use crate::import::ImportError;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub bytes: usize,
    pub tokens: usize,
}

impl Size {
    /// Adds `other`, unless that passes a limit.
    pub fn grow(&mut self, other: Self) -> Result<(), &'static str> {
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.tokens = self.tokens.saturating_add(other.tokens);
        if self.bytes > MAX_TEXT || self.tokens > MAX_TOKENS { Err(TOO_LARGE) } else { Ok(()) }
    }
}

/// The expanded size of each file. `defines` are those of the settings, each as `NAME VALUE`.
pub(super) fn measure(files: &Files, defines: &[String]) -> Result<Vec<Size>, ImportError> {
    let written = files.directives("define");
    let mut macros: HashMap<&str, Macro<'_>> = HashMap::new();
    for definition in defines.iter().chain(written.iter().map(|(_, definition)| definition)) {
        let (name, rest) = split_word(definition);
        let (parameters, body) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
        if macros.get(name).is_none_or(|known| known.body.len() < body.len()) {
            macros.insert(name, Macro { parameters, body });
        }
    }

    let mut meter = Meter { macros, inside: Vec::new(), copies: Vec::new(), next_copies: 1, total: Size::default() };
    let mut sizes = Vec::with_capacity(files.all.len());
    for (file, each) in files.all.iter().enumerate() {
        let before = meter.total;
        meter.copies.clear();
        for line in each.source.lines() {
            let code = match directive(&line.text) {
                Some(("if" | "elif", condition)) => condition,
                Some(_) => continue,
                None => &line.text,
            };
            meter.walk(code, "").map_err(|excess| files.error(Place { file, line: line.number }, excess))?;
        }
        sizes.push(Size { bytes: meter.total.bytes - before.bytes, tokens: meter.total.tokens - before.tokens });
    }
    Ok(sizes)
}

#[derive(Clone, Copy)]
struct Macro<'a> {
    parameters: &'a str,
    body: &'a str,
}

struct Meter<'a> {
    macros: HashMap<&'a str, Macro<'a>>,
    /// The macros being expanded, which are not expanded again.
    inside: Vec<&'a str>,
    /// For each open bracket, how often the text inside it is repeated.
    copies: Vec<usize>,
    /// How often the macro just passed repeats its arguments.
    next_copies: usize,
    total: Size,
}

impl Meter<'_> {
    /// Returns how often `text` repeats its most used parameter, or the message of the limit that it passes.
    fn walk(&mut self, text: &str, parameters: &str) -> Result<usize, &'static str> {
        let mut uses: HashMap<_, _> = parameters.split(',').map(|name| (name.trim(), 0)).collect();
        let outside = self.copies.last().copied().unwrap_or(1);
        self.total.grow(Size { bytes: parameters.len(), tokens: 0 })?;
        for token in tokens(text).filter(|token| !token.trim().is_empty()) {
            let copies = self.copies.last().copied().unwrap_or(1);
            let next_copies = std::mem::replace(&mut self.next_copies, 1);
            self.total.grow(Size { bytes: copies.saturating_mul(token.len()), tokens: copies })?;
            if token == "(" {
                if self.copies.len() == MAX_BRACKET_DEPTH {
                    return Err(TOO_MANY_BRACKETS);
                }
                self.copies.push(copies.saturating_mul(next_copies));
            } else if token == ")" {
                self.copies.pop();
            } else if let Some(count) = uses.get_mut(token) {
                *count += copies / outside;
            } else if let Some((&name, &Macro { parameters, body })) = self.macros.get_key_value(token)
                && !self.inside.contains(&name)
            {
                if self.inside.len() == MAX_DEPTH {
                    return Err(TOO_LARGE);
                }
                self.inside.push(name);
                self.next_copies = self.walk(body, parameters)?.max(self.next_copies);
                self.inside.pop();
            }
        }
        Ok(uses.into_values().max().unwrap_or(0))
    }
}
