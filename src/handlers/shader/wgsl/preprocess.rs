//! Joins a shader and its includes into one text, and remembers where each line came from.
//!
//! WGSL has no preprocessor of its own. This one has C's conditions, and macros without parameters.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;

use super::condition;
use crate::handlers::shader::errors::{include_cycle, missing_include, needs_other_compiler};
use crate::handlers::shader::limits::{MAX_DEPTH, MAX_INCLUDES, MAX_TEXT, TOO_LARGE, TOO_MANY_INCLUDES};
use crate::handlers::shader::source::{Include, Language, Source, directive, split_word, tokens};
use crate::import::{CookContext, ImportError};
use crate::model::AssetPath;

/// A file, by its position in [`Program::files`], and a line of it.
type Place = (usize, u32);

pub(super) struct Program {
    pub lines: Vec<(String, Place)>,
    /// The macros that stood at the end.
    pub macros: BTreeMap<String, String>,
    files: Vec<AssetPath>,
}

impl Program {
    /// `FILE:LINE` for a place, or the file alone for a line that the settings added.
    pub fn name(&self, (file, line): Place) -> String {
        let file = &self.files[file];
        if line == 0 { format!("{file} (in its defines)") } else { format!("{file}:{line}") }
    }

    pub fn error(&self, place: Place, message: impl Display) -> ImportError {
        ImportError::failed(format!("{}: {message}", self.name(place)))
    }
}

pub(super) fn expand(context: &mut CookContext<'_>) -> Result<Program, ImportError> {
    let files = vec![context.path().clone()];
    let program = Program { lines: Vec::new(), macros: BTreeMap::new(), files };
    let (source, defines) = (context.source(), context.settings().list("defines"));
    let mut expander = Expander { context, program, once: HashSet::new(), chain: Vec::new(), budget: MAX_TEXT };
    for define in defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        expander.define(&format!("{} {}", name.trim(), value.replace(['\n', '\r'], " ")), (0, 0))?;
    }
    expander.file(0, source)?;
    Ok(expander.program)
}

/// How far an `#if` has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taking,
    Seeking,
    /// One was taken already, or the whole `#if` lies in a branch that was not.
    Done,
}

struct Expander<'a, 'b> {
    context: &'a mut CookContext<'b>,
    program: Program,
    once: HashSet<AssetPath>,
    /// The `#include` lines that led here.
    chain: Vec<Place>,
    budget: usize,
}

impl Expander<'_, '_> {
    fn spend(&mut self, bytes: usize, place: Place) -> Result<(), ImportError> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| self.program.error(place, TOO_LARGE))?;
        Ok(())
    }

    fn file(&mut self, file: usize, bytes: &[u8]) -> Result<(), ImportError> {
        self.spend(bytes.len(), (file, 1))?;
        let mut open: Vec<(Branch, Place)> = Vec::new();
        for line in Source::new(bytes, Language::Wgsl).lines() {
            let place = (file, line.number);
            let is_active = open.last().is_none_or(|(branch, _)| *branch == Branch::Taking);
            match directive(&line.text) {
                Some((name @ ("if" | "ifdef" | "ifndef"), argument)) => {
                    open.push((if is_active { self.branch(name, argument, place)? } else { Branch::Done }, place));
                }
                Some((name @ ("elif" | "else" | "endif"), argument)) => {
                    let stray =
                        || self.program.error(place, format_args!("#{name} has no #if\nRemove it, or add one."));
                    let (branch, start) = open.pop().ok_or_else(stray)?;
                    match (name, branch) {
                        ("endif", _) => {}
                        (_, Branch::Seeking) => open.push((self.branch(name, argument, place)?, start)),
                        _ => open.push((Branch::Done, start)),
                    }
                }
                _ if !is_active => {}
                Some((name, argument)) => self.directive(name, argument, &line.text, place)?,
                None => self.emit(&line.text, place)?,
            }
        }
        match open.last() {
            Some(&(_, start)) => Err(self.program.error(start, "this #if has no #endif\nAdd one.")),
            None => Ok(()),
        }
    }

    fn is_defined(&self, name: &str) -> bool {
        self.program.macros.contains_key(name)
    }

    fn branch(&mut self, name: &str, argument: &str, place: Place) -> Result<Branch, ImportError> {
        let is_taken = match name {
            "ifdef" => self.is_defined(split_word(argument).0),
            "ifndef" => !self.is_defined(split_word(argument).0),
            "else" if argument.is_empty() => true,
            "else" => {
                return Err(needs_other_compiler(format_args!(
                    "{}: #else takes no condition",
                    self.program.name(place)
                )));
            }
            _ => self.condition(argument, place)?,
        };
        Ok(if is_taken { Branch::Taking } else { Branch::Seeking })
    }

    fn condition(&mut self, argument: &str, place: Place) -> Result<bool, ImportError> {
        let (mut text, mut is_asked) = (String::new(), false);
        for token in tokens(argument) {
            match token {
                "defined" => is_asked = true,
                _ if is_asked && !split_word(token).0.is_empty() => {
                    text.push(if self.is_defined(token) { '1' } else { '0' });
                    is_asked = false;
                }
                _ => self.substitute(token, &mut text, &mut Vec::new(), place)?,
            }
        }
        let malformed =
            || self.program.error(place, format_args!("`{argument}` is no whole-number condition\nCorrect it."));
        condition::evaluate(&text).ok_or_else(malformed)
    }

    /// Appends a token, or what it stands for. A macro is not expanded inside itself.
    fn substitute(
        &mut self,
        token: &str,
        out: &mut String,
        inside: &mut Vec<String>,
        place: Place,
    ) -> Result<(), ImportError> {
        let is_free = inside.len() < MAX_DEPTH && !inside.iter().any(|name| name == token);
        let Some(value) = self.program.macros.get(token).filter(|_| is_free).cloned() else {
            out.push_str(token);
            return Ok(());
        };
        self.spend(value.len() + 1, place)?;
        inside.push(token.to_owned());
        tokens(&value).try_for_each(|token| self.substitute(token, out, inside, place))?;
        inside.pop();
        Ok(())
    }

    fn emit(&mut self, line: &str, place: Place) -> Result<(), ImportError> {
        let mut text = String::with_capacity(line.len());
        let mut previous = "";
        for token in tokens(line) {
            // A define that names an `override` gives it its value, so the declaration must keep the name.
            if previous == "override" {
                text.push_str(token);
            } else {
                self.substitute(token, &mut text, &mut Vec::new(), place)?;
            }
            previous = if token.trim().is_empty() { previous } else { token };
        }
        self.program.lines.push((text, place));
        Ok(())
    }

    fn directive(&mut self, name: &str, argument: &str, line: &str, place: Place) -> Result<(), ImportError> {
        match name {
            "include" => self.include(line, place)?,
            "define" => self.define(argument, place)?,
            "undef" => drop(self.program.macros.remove(split_word(argument).0)),
            "error" => return Err(self.program.error(place, format_args!("#error {argument}\nChange its defines."))),
            "pragma" if argument == "once" => drop(self.once.insert(self.program.files[place.0].clone())),
            "" | "pragma" | "line" | "extension" => {}
            "import" | "define_import_path" => {
                return Err(needs_other_compiler(format_args!(
                    "{}: #{name} is not built in",
                    self.program.name(place)
                )));
            }
            _ => return Err(self.program.error(place, format_args!("#{name} is no directive\nCorrect or remove it."))),
        }
        Ok(())
    }

    fn define(&mut self, definition: &str, place: Place) -> Result<(), ImportError> {
        let (name, value) = split_word(definition);
        if name.is_empty() || name.starts_with(char::is_numeric) {
            return Err(self
                .program
                .error(place, format_args!("`{definition}` does not start with a name\nCorrect it.")));
        }
        if value.starts_with('(') {
            return Err(self.program.error(place, "a WGSL macro cannot have parameters\nMake it a function."));
        }
        self.program.macros.insert(name.to_owned(), value.trim().to_owned());
        Ok(())
    }

    fn include(&mut self, line: &str, place: Place) -> Result<(), ImportError> {
        let error = |message: &dyn Display| self.program.error(place, message);
        let include = Include::parse(line).ok_or_else(|| error(&"#include names no file\nWrite #include \"PATH\"."))?;
        // An include guard stops a second visit before it gets here, so reaching one line twice is endless.
        let files = &self.program.files;
        if self.chain.iter().any(|&(file, line)| line == place.1 && files[file] == files[place.0]) {
            return Err(error(&include_cycle(self.chain.iter().chain([&place]).map(|&(file, _)| &files[file]))));
        }
        if self.chain.len() >= MAX_DEPTH || files.len() > MAX_INCLUDES {
            return Err(error(&TOO_MANY_INCLUDES));
        }
        let Some(input) = self.context.read(&files[place.0], &include.hints())? else {
            return Err(error(&missing_include(include.path)));
        };
        let is_wanted = !self.once.contains(&input.path);
        self.program.files.push(input.path);
        if is_wanted {
            self.chain.push(place);
            self.file(self.program.files.len() - 1, &input.bytes)?;
            self.chain.pop();
        }
        Ok(())
    }
}
