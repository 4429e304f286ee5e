//! Answers glslang's `#include` from the files that were read, within the limits.
//!
//! glslang knows each file by its position, so no path reaches the payload. The answers are given
//! in a forked child, so all that they need is allocated beforehand.

use std::collections::HashMap;
use std::ffi::{CStr, CString};

use serde::{Deserialize, Serialize};

use super::files::File;
use super::growth::Size;
use crate::handlers::shader::limits::{MAX_DEPTH, MAX_INCLUDES};
use crate::handlers::shader::source::directive;

/// Why an include was not served.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Refusal {
    Missing,
    Cycle,
    TooMany,
    TooLarge,
}

/// A file, ready to be included.
pub(super) struct Header<'a> {
    name: CString,
    pub text: String,
    includes: &'a HashMap<String, usize>,
    /// With its macros expanded.
    pub size: Size,
    has_pragma_once: bool,
    has_guard: bool,
}

impl<'a> Header<'a> {
    pub fn new(file: &'a File, position: usize, size: Size) -> Self {
        let first = file.source.lines().find(|line| !line.text.trim().is_empty());
        Self {
            name: CString::new(position.to_string()).unwrap_or_default(),
            text: file.text_to_compile(position),
            includes: &file.includes,
            size,
            has_pragma_once: file.directives("pragma").any(|(_, argument)| argument == "once"),
            has_guard: first.is_some_and(|line| matches!(directive(&line.text), Some(("if" | "ifndef", _)))),
        }
    }
}

pub(super) struct Includer<'a> {
    headers: &'a [Header<'a>],
    was_served: Vec<bool>,
    count: usize,
    total: Size,
    /// The files that are open, starting with the shader.
    pub chain: Vec<usize>,
    pub refusal: Option<Refusal>,
}

impl<'a> Includer<'a> {
    /// The shader itself is the first of `headers`.
    pub fn new(headers: &'a [Header<'a>]) -> Self {
        let mut chain = Vec::with_capacity(MAX_DEPTH + 1);
        chain.push(0);
        let was_served = (0..headers.len()).map(|position| position == 0).collect();
        Self { headers, was_served, count: 0, total: headers[0].size, chain, refusal: None }
    }

    /// The name and the text of an include. `depth` is 1 for one that the shader itself names.
    pub fn include(&mut self, path: &str, depth: usize) -> Option<(&'a CStr, &'a str)> {
        // After a local include is refused, glslang asks for a system one.
        if self.refusal.is_some() {
            return None;
        }
        let served = self.serve(path, depth);
        self.refusal = served.err();
        served.ok()
    }

    fn serve(&mut self, path: &str, depth: usize) -> Result<(&'a CStr, &'a str), Refusal> {
        self.chain.truncate(depth);
        let from = self.chain.last().copied().unwrap_or(0);
        let &position = self.headers[from].includes.get(path).ok_or(Refusal::Missing)?;
        let header = &self.headers[position];
        let is_repeat = std::mem::replace(&mut self.was_served[position], true);
        if is_repeat && header.has_pragma_once {
            return Ok((&header.name, ""));
        }
        // An include guard stops a second visit before it gets here, so taking one step twice is endless.
        if self.chain.windows(2).any(|step| step == [from, position]) {
            return Err(Refusal::Cycle);
        }
        self.count += 1;
        if depth > MAX_DEPTH || self.count > MAX_INCLUDES {
            return Err(Refusal::TooMany);
        }
        let expanded = if is_repeat && header.has_guard { Size::default() } else { header.size };
        let size = Size { bytes: expanded.bytes.max(header.text.len()), ..expanded };
        self.total.grow(size).map_err(|_| Refusal::TooLarge)?;
        self.chain.push(position);
        Ok((&header.name, &header.text))
    }
}
