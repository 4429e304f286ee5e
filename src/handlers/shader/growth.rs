//! Works out how large GLSL's macros would make a program, without expanding them.
//!
//! naga has no limit of its own, and forty macros that each name the next twice would fill any memory.

use std::collections::HashMap;

use super::preprocess::{MAX_DEPTH, MAX_TEXT, Program, TOO_LARGE};
use super::source::{directive, split_word, tokens};
use crate::import::ImportError;

pub(super) fn check(program: &Program) -> Result<(), ImportError> {
    let mut meter =
        Meter { macros: HashMap::new(), inside: Vec::new(), copies: Vec::new(), next_copies: 1, budget: MAX_TEXT };
    for (line, place) in &program.lines {
        match directive(line).map(|(name, argument)| (name, split_word(argument))) {
            Some(("define", (name, rest))) => {
                let (parameters, body) =
                    rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
                meter.macros.insert(name, (parameters, body));
            }
            Some(("undef", (name, _))) => drop(meter.macros.remove(name)),
            Some(_) => {}
            None => drop(meter.walk(line, "").ok_or_else(|| program.error(*place, TOO_LARGE))?),
        }
    }
    Ok(())
}

struct Meter<'a> {
    /// The parameters and the body of each.
    macros: HashMap<&'a str, (&'a str, &'a str)>,
    inside: Vec<&'a str>,
    /// For each open bracket, how often the text inside it is repeated.
    copies: Vec<usize>,
    /// How often the macro just passed repeats its arguments.
    next_copies: usize,
    budget: usize,
}

impl<'a> Meter<'a> {
    /// Returns how often `text` repeats its most used parameter; `None` once the budget is spent.
    fn walk(&mut self, text: &'a str, parameters: &str) -> Option<usize> {
        let mut uses: HashMap<_, _> = parameters.split(',').map(|name| (name.trim(), 0)).collect();
        let outside = self.copies.last().copied().unwrap_or(1);
        self.budget = self.budget.checked_sub(parameters.len())?;
        for token in tokens(text).filter(|token| !token.trim().is_empty()) {
            let (copies, next_copies) =
                (self.copies.last().copied().unwrap_or(1), std::mem::replace(&mut self.next_copies, 1));
            self.budget = self.budget.checked_sub(copies.checked_mul(token.len())?)?;
            match (token, uses.get_mut(token), self.macros.get(token)) {
                ("(", ..) => self.copies.push(copies.checked_mul(next_copies)?),
                (")", ..) => drop(self.copies.pop()),
                (_, Some(count), _) => *count += copies / outside,
                (_, _, Some(&(parameters, body))) if !self.inside.contains(&token) => {
                    (self.inside.len() < MAX_DEPTH).then(|| self.inside.push(token))?;
                    self.next_copies = self.walk(body, parameters)?.max(self.next_copies);
                    self.inside.pop();
                }
                _ => {}
            }
        }
        uses.into_values().max()
    }
}
