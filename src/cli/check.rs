//! `check`.

use std::path::Path;

use serde_json::json;

use super::human::{counted, grouped};
use super::{Context, Exit};
use crate::Storage;
use crate::model::{Problem, ProblemCode, Result, Severity};
use crate::wire;

#[derive(clap::Args)]
pub(super) struct Check {
    /// Report only what has gone wrong since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check a git commit or tree instead of the files on disk
    #[arg(long, value_name = "REV", conflicts_with = "since")]
    at: Option<String>,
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

impl Check {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.open_with(Storage::Memory)?, &context.out);
        let problems = match (&self.since, &self.at) {
            (Some(revision), _) => db.check_since(revision)?,
            (_, Some(revision)) => db.at_revision(revision)?.findings()?,
            _ => db.check()?,
        };
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let warnings = problems.len() - errors;
        if out.is_json() {
            out.json(&json!({ "problems": wire::list::<_, wire::Problem>(problems) }));
            return Ok(Exit::no_if(errors > 0));
        }
        let (problems, summaries) = condensed(problems);
        match self.format {
            Format::Text => problems.iter().for_each(|problem| out.problem(problem)),
            Format::Github => {
                let prefix = path_in_repository(db.root());
                problems.iter().for_each(|problem| out.line(annotation(problem, &prefix)));
            }
        }
        summaries.iter().for_each(|summary| out.warn(summary));
        if errors + warnings > 0 {
            out.note(format!("{}, {}", counted(errors as u64, "error"), counted(warnings as u64, "warning")));
        }
        Ok(Exit::no_if(errors > 0))
    }
}

/// Takes out the warnings that come by the thousand from one cause, and gives a line for each cause.
fn condensed(mut problems: Vec<Problem>) -> (Vec<Problem>, Vec<String>) {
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
    (problems, summaries)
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
