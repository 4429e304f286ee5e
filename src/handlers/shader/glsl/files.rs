//! A shader and every file that it may include, read before glslang starts.
//!
//! Only glslang knows which branches are taken, so the includes of all branches are read. That
//! lets macros be measured beforehand, and keeps the cook context off the compiler's thread.

use std::collections::HashMap;
use std::fmt::Display;

use crate::handlers::shader::limits::{MAX_INCLUDES, MAX_TEXT, TOO_LARGE, TOO_MANY_INCLUDES};
use crate::handlers::shader::source::{Include, Language, Source, directive};
use crate::import::{CookContext, ImportError};
use crate::model::{AssetPath, text};

/// A file, by its position in [`Files::all`], and a line of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub file: usize,
    pub line: u32,
}

pub(super) struct File {
    pub path: AssetPath,
    /// With its comments, and with plain line feeds.
    text: String,
    /// Without its comments.
    pub source: Source,
    /// The position of each include that exists, by its path as written.
    pub includes: HashMap<String, usize>,
}

pub(super) struct Files {
    /// The shader itself comes first.
    pub all: Vec<File>,
}

impl Files {
    pub fn read(context: &mut CookContext<'_>) -> Result<Self, ImportError> {
        let mut size = context.source().len();
        if size > MAX_TEXT {
            return Err(ImportError::failed(TOO_LARGE));
        }
        let mut files = Self { all: vec![File::new(context.path().clone(), context.source())] };
        let mut positions = HashMap::from([(context.path().clone(), 0)]);
        let (mut file, mut reads) = (0, 0);
        while file < files.all.len() {
            let lines = files.all[file].source.lines().filter(|line| Include::parse(&line.text).is_some());
            let lines: Vec<_> =
                lines.take(MAX_INCLUDES + 1).map(|line| (line.text.into_owned(), line.number)).collect();
            for (text, line) in lines {
                let Some(include) = Include::parse(&text) else { continue };
                reads += 1;
                if reads > MAX_INCLUDES {
                    return Err(files.error(Place { file, line }, TOO_MANY_INCLUDES));
                }
                let Some(input) = context.read(&files.all[file].path, &include.hints())? else { continue };
                let position = *positions.entry(input.path.clone()).or_insert(files.all.len());
                if position == files.all.len() {
                    size += input.bytes.len();
                    if size > MAX_TEXT {
                        return Err(files.error(Place { file, line }, TOO_LARGE));
                    }
                    files.all.push(File::new(input.path, &input.bytes));
                }
                files.all[file].includes.insert(include.path.to_owned(), position);
            }
            file += 1;
        }
        Ok(files)
    }

    /// The argument of each directive with this name, in any file and any branch.
    pub fn directives(&self, name: &str) -> Vec<(Place, String)> {
        let mut found = Vec::new();
        for (file, each) in self.all.iter().enumerate() {
            found.extend(each.directives(name).map(|(line, argument)| (Place { file, line }, argument)));
        }
        found
    }

    /// The path that the `#include` on this line names.
    pub fn include_at(&self, place: Place) -> Option<String> {
        let line = self.all[place.file].source.lines().take_while(|line| line.number <= place.line).last()?;
        Include::parse(&line.text).map(|include| include.path.to_owned())
    }

    /// An `#if` that has no `#endif` in its file.
    pub fn unclosed_condition(&self) -> Option<Place> {
        self.all.iter().enumerate().find_map(|(file, each)| {
            let mut open = Vec::new();
            for line in each.source.lines() {
                match directive(&line.text) {
                    Some(("if" | "ifdef" | "ifndef", _)) => open.push(Place { file, line: line.number }),
                    Some(("endif", _)) => drop(open.pop()),
                    _ => {}
                }
            }
            open.pop()
        })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.all.iter().any(|file| file.source.mentions(word))
    }

    /// `FILE:LINE`.
    pub fn name(&self, place: Place) -> String {
        format!("{}:{}", self.all[place.file].path, place.line)
    }

    pub fn error(&self, place: Place, message: impl Display) -> ImportError {
        ImportError::failed(format!("{}: {message}", self.name(place)))
    }
}

impl File {
    fn new(path: AssetPath, bytes: &[u8]) -> Self {
        let text = text::decode_lines(bytes).replace("\r\n", "\n");
        let source = Source::new(text.as_bytes(), Language::Glsl);
        Self { path, text, source, includes: HashMap::new() }
    }

    /// The line and the argument of each directive with this name.
    pub fn directives(&self, name: &str) -> impl Iterator<Item = (u32, String)> {
        self.source.lines().filter_map(move |line| {
            let (found, argument) = directive(&line.text)?;
            (found == name).then(|| (line.number, argument.to_owned()))
        })
    }

    /// The text to give glslang, with the same lines.
    ///
    /// `#version` is written once, ahead of all files, and `#line` would make errors name lines that
    /// do not exist. Each becomes a macro that nothing uses, which leaves a comment after it whole.
    pub fn text_to_compile(&self, position: usize) -> String {
        let mut unwanted = HashMap::new();
        for name in ["version", "line"] {
            unwanted.extend(self.directives(name).map(|(line, _)| (line, name)));
        }
        let mut text = String::with_capacity(self.text.len() + 1);
        for (line, number) in self.text.lines().zip(1..) {
            if line.contains('\0') {
                text.push_str("#error it holds a NUL byte, so it is not text");
            } else if let Some(name) = unwanted.get(&number) {
                text.push_str(&line.replacen(name, &format!("define assetdb_unused_{position}_{number} "), 1));
            } else {
                text.push_str(line);
            }
            text.push('\n');
        }
        text
    }
}
