//! `check`.

use std::collections::HashMap;
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::human::{counted, grouped};
use super::{Context, Exit};
use crate::model::{Problem, ProblemCode, Result, Severity};
use crate::wire;
use crate::{CheckOptions, Storage};

#[derive(clap::Args)]
pub(super) struct Check {
    /// Report only what has gone wrong since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check a git commit or tree instead of the files on disk
    #[arg(long, value_name = "REV")]
    at: Option<String>,
    /// Report only problems with this code, even if it is off; may be repeated
    #[arg(long = "code", value_name = "CODE", value_delimiter = ',', value_parser = code_parser(), hide_possible_values = true)]
    codes: Vec<ProblemCode>,
    /// Print at most this many entries, errors before warnings
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How to print problems
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// As annotations for GitHub Actions
    Github,
}

fn code_parser() -> impl TypedValueParser<Value = ProblemCode> {
    PossibleValuesParser::new(ProblemCode::ALL.iter().map(|code| code.as_str()))
        .try_map(|name| ProblemCode::from_name(&name).ok_or("there is no such code"))
}

impl Check {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.open_with(Storage::Memory)?, &context.out);
        let mut problems = db.check_with(&self.options())?;
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let warnings = problems.len() - errors;
        if out.is_json() {
            self.apply_limit(&mut problems);
            out.json(&json!({ "problems": wire::list::<_, wire::Problem>(problems) }));
            return Ok(Exit::no_if(errors > 0));
        }

        let summaries = if self.codes.is_empty() { condense(&mut problems) } else { Vec::new() };
        if let Format::Text = self.format {
            problems = by_cause(problems);
        }
        let causes = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let left_out = self.apply_limit(&mut problems);
        match self.format {
            Format::Text => problems.iter().for_each(|problem| out.problem(problem)),
            Format::Github => {
                let prefix = path_in_repository(db.root());
                problems.iter().for_each(|problem| out.line(annotation(problem, &prefix)));
            }
        }
        if left_out > 0 {
            out.note(format!("and {} more", grouped(left_out as u64)));
        }
        summaries.iter().for_each(|summary| out.warn(summary));
        if errors + warnings > 0 {
            let from =
                if causes < errors { format!(" from {}", counted(causes as u64, "cause")) } else { String::new() };
            out.note(format!("{}{from}, {}", counted(errors as u64, "error"), counted(warnings as u64, "warning")));
        }
        Ok(Exit::no_if(errors > 0))
    }

    fn options(&self) -> CheckOptions {
        let mut options = self.codes.iter().copied().fold(CheckOptions::new(), CheckOptions::code);
        if let Some(revision) = &self.since {
            options = options.since(revision);
        }
        if let Some(revision) = &self.at {
            options = options.at(revision);
        }
        options
    }

    /// Returns how many it left out.
    fn apply_limit(&self, problems: &mut Vec<Problem>) -> usize {
        let Some(limit) = self.limit.filter(|&limit| limit < problems.len()) else { return 0 };
        problems.sort_by_key(|problem| problem.severity != Severity::Error);
        problems.drain(limit..).count()
    }
}

/// One problem for each cause: the first, with the places of the others added to its message.
fn by_cause(problems: Vec<Problem>) -> Vec<Problem> {
    const PLACES_SHOWN: usize = 3;
    let mut groups: Vec<(Problem, Vec<String>)> = Vec::new();
    let mut positions = HashMap::new();
    for problem in problems {
        let cause = (problem.code, problem.severity, problem.target.clone(), problem.message.clone());
        let position = *positions.entry(cause).or_insert(groups.len());
        match groups.get_mut(position) {
            Some((_, others)) if problem.target.is_some() => {
                others.push(problem.line.map_or(problem.path.clone(), |line| format!("{}:{line}", problem.path)));
            }
            _ => groups.push((problem, Vec::new())),
        }
    }
    let merged = |(mut first, others): (Problem, Vec<String>)| {
        for place in others.iter().take(PLACES_SHOWN) {
            first.message += &format!("\nAlso in {place}");
        }
        if others.len() > PLACES_SHOWN {
            let rest = counted((others.len() - PLACES_SHOWN) as u64, "more place");
            first.message += &format!("\nAlso in {rest}, which `--json` lists");
        }
        first
    };
    groups.into_iter().map(merged).collect()
}

/// Takes out the warnings that come by the thousand from one cause, and gives a line for each cause.
fn condense(problems: &mut Vec<Problem>) -> Vec<String> {
    const FEW: usize = 5;
    let causes = [
        (ProblemCode::ExternalReference, "references lead into packages that are not in this checkout"),
        (ProblemCode::LfsPointer, "files are Git LFS pointers, which `git lfs pull` replaces"),
    ];
    let mut summaries = Vec::new();
    for (code, cause) in causes {
        let is_alike = |problem: &Problem| problem.code == code && problem.severity == Severity::Warning;
        let count = problems.iter().filter(|problem| is_alike(problem)).count();
        if count > FEW {
            problems.retain(|problem| !is_alike(problem));
            summaries.push(format!("{} {cause}; `--json` lists them [{code}]", grouped(count as u64)));
        }
    }
    summaries
}

/// The project's folder from the top of its repository, with a slash after each name.
fn path_in_repository(root: &Path) -> String {
    let top = root.ancestors().find(|folder| folder.join(".git").exists());
    let names = top.and_then(|top| root.strip_prefix(top).ok()).into_iter().flatten();
    names.map(|name| format!("{}/", name.to_string_lossy())).collect()
}

/// A workflow command, which GitHub shows beside the file in a pull request.
fn annotation(problem: &Problem, prefix: &str) -> String {
    let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = escape(&format!("{prefix}{}", problem.path)).replace(':', "%3A").replace(',', "%2C");
    let line = problem.line.map(|line| format!(",line={line}")).unwrap_or_default();
    // The log shows the message alone, so it names the file too.
    let message = escape(&format!("{}: {}", problem.path, problem.message));
    format!("::{} file={file}{line},title={}::{message}", problem.severity, problem.code)
}
