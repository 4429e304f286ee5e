//! The two streams: results on stdout, messages on stderr.
//!
//! Printing never fails. A closed pipe is no error, and any other failure is kept for
//! [`Output::finish`] to report, so commands need not check each line.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::human::{counted, duration, grouped, harmless};
use super::interrupt::Interrupt;
use super::progress::Bar;
use super::{Exit, advice};
use crate::model::{Asset, Error, Problem, Report, Severity};
use crate::wire;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const FAINT: Style = Style::new().dimmed();
/// More than this many warnings would push the errors off a terminal's screen.
const WARNINGS_ON_SCREEN: usize = 20;
/// Nobody reads more than this many in a log.
const WARNINGS_IN_A_LOG: usize = 200;

pub(super) struct Output {
    json: bool,
    terminal: bool,
    stdout_colour: bool,
    stderr_terminal: bool,
    bar: Option<Bar>,
    stdout: RefCell<BufWriter<Stdout>>,
    printed: Cell<bool>,
    failure: RefCell<Option<io::Error>>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let (stdout, stderr) = (io::stdout(), io::stderr());
        let terminal = stdout.is_terminal();
        Self {
            json,
            terminal,
            stdout_colour: terminal && AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi,
            stderr_terminal: stderr.is_terminal(),
            bar: stderr.is_terminal().then(Bar::default),
            stdout: RefCell::new(BufWriter::with_capacity(1 << 16, stdout)),
            printed: Cell::new(false),
            failure: RefCell::new(None),
        }
    }

    /// Whether `--json` was given.
    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Whether a person is reading the results.
    pub fn is_terminal(&self) -> bool {
        self.terminal && !self.json
    }

    /// Whether stdout takes no more, so that a command that streams can stop.
    pub fn is_closed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    /// The progress bar, if stderr is a terminal.
    pub fn progress(&self) -> Option<Bar> {
        self.bar.clone()
    }

    /// Writes results in a format that does its own escaping.
    pub fn write(&self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        self.printed.set(true);
        if !self.is_closed() {
            self.without_bar(|| drop(self.failure.replace(write(&mut self.stdout.borrow_mut()).err())));
        }
    }

    /// Sends on what was printed, for a reader that is waiting for it.
    pub fn flush(&self) {
        if self.printed.get() {
            self.write(Write::flush);
        }
    }

    /// Prints one line of the result, with control characters spelled out.
    pub fn line(&self, text: impl Display) {
        self.write(|to| writeln!(to, "{}", harmless(&text.to_string())));
    }

    /// Prints a line that starts with a faint caption.
    pub fn captioned(&self, caption: impl Display, text: impl Display) {
        let (style, caption, text) = (self.on_stdout(FAINT), caption.to_string(), text.to_string());
        self.write(|to| writeln!(to, "{style}{}{style:#}{}", harmless(&caption), harmless(&text)));
    }

    /// Prints the result as one JSON document, indented only on a terminal.
    pub fn json(&self, document: &impl Serialize) {
        if !self.terminal {
            return self.json_line(document);
        }
        self.write(|to| {
            serde_json::to_writer_pretty(&mut *to, document).map_err(Into::into).and_then(|()| writeln!(to))
        });
    }

    /// Prints JSON on exactly one line.
    pub fn json_line(&self, document: &impl Serialize) {
        self.write(|to| serde_json::to_writer(&mut *to, document).map_err(Into::into).and_then(|()| writeln!(to)));
    }

    /// Prints a list of assets: as JSON, or one path a line.
    pub fn assets(&self, assets: Vec<Asset>) {
        if self.json {
            self.json(&wire::list::<_, wire::Asset>(assets));
        } else {
            assets.iter().for_each(|asset| self.line(&asset.path));
        }
    }

    /// Prints a problem as a result, for commands whose answer it is.
    pub fn problem(&self, problem: &Problem) {
        let (style, word) = marking(problem.severity);
        self.write(|to| to.write_all(message(self.on_stdout(style), word, &describe(problem)).as_bytes()));
    }

    /// Prints the outcome of a pass, and gives the exit code that its problems call for.
    pub fn report(&self, report: Report, elapsed: Duration) -> Exit {
        let exit = self.remarks(&report);
        if self.json {
            self.json(&wire::Report::from(report));
        } else {
            self.line(format!("{} in {}", summary(&report), duration(elapsed)));
        }
        exit
    }

    /// Tells of a report's notes and problems on stderr, and gives the exit code they call for.
    pub fn remarks(&self, report: &Report) -> Exit {
        report.notes.iter().for_each(|note| self.warn(note));
        if !self.json {
            self.complain(&report.problems);
        }
        Exit::no_if(report.has_errors())
    }

    /// Tells of problems on stderr, errors last so that they stay in sight.
    pub fn complain(&self, problems: &[Problem]) {
        let (errors, warnings): (Vec<_>, Vec<_>) = problems.iter().partition(|each| each.severity == Severity::Error);
        let shown = warnings.len().min(if self.stderr_terminal { WARNINGS_ON_SCREEN } else { WARNINGS_IN_A_LOG });
        self.say_problems(&warnings[..shown]);
        if shown < warnings.len() {
            self.note(format!("and {}; `--json` lists all", counted((warnings.len() - shown) as u64, "more warning")));
        }
        self.say_problems(&errors);
    }

    /// In one write, since a `sync` with nothing else to do may have hundreds.
    fn say_problems(&self, problems: &[&Problem]) {
        let mut text = String::new();
        for problem in problems {
            let (style, word) = marking(problem.severity);
            text += &message(self.on_stderr(style), word, &describe(problem));
        }
        if !text.is_empty() {
            self.write_to_stderr(&text);
        }
    }

    /// Says something on stderr.
    pub fn note(&self, text: impl Display) {
        self.say(Style::new(), "", &text.to_string());
    }

    /// Names a flag that would help.
    pub fn hint(&self, advice: Option<&str>) {
        if let Some(advice) = advice {
            self.say(FAINT, "hint: ", advice);
        }
    }

    pub fn warn(&self, text: impl Display) {
        let (style, word) = marking(Severity::Warning);
        self.say(style, word, &text.to_string());
    }

    pub fn error(&self, text: impl Display) {
        let (style, word) = marking(Severity::Error);
        self.say(style, word, &text.to_string());
    }

    /// Tells of the error that ended a command, and gives its exit code.
    pub fn fail(&self, error: &Error) -> Exit {
        self.fail_with(Exit::of(error), error)
    }

    /// As [`fail`](Self::fail), for a command to which `error` means something else.
    pub fn fail_with(&self, exit: Exit, error: &Error) -> Exit {
        self.bar.iter().for_each(Bar::end);
        self.error(error);
        self.hint(advice::for_error(error));
        if exit == Exit::No && self.json && !self.printed.get() {
            self.json(&wire::Failure::from(error).command_line_json());
        }
        exit
    }

    /// Flushes the results. A result that was lost, as on a full disk, outranks `exit`.
    pub fn finish(&self, exit: Exit) -> Exit {
        self.bar.iter().for_each(Bar::end);
        self.flush();
        let lost =
            self.failure.borrow().as_ref().filter(|e| e.kind() != io::ErrorKind::BrokenPipe).map(|e| e.to_string());
        lost.map_or(exit, |cause| {
            self.error(format!("cannot write the result: {cause}"));
            Exit::CannotRun
        })
    }

    fn on_stdout(&self, style: Style) -> Style {
        if self.stdout_colour { style } else { Style::new() }
    }

    fn on_stderr(&self, style: Style) -> Style {
        if self.stderr_terminal { style } else { Style::new() }
    }

    fn say(&self, style: Style, word: &str, text: &str) {
        self.write_to_stderr(&message(self.on_stderr(style), word, text));
    }

    fn write_to_stderr(&self, text: &str) {
        // Where both streams go to one place, they must arrive in the order they were written.
        self.flush();
        // With stderr closed, there is nowhere left to say so.
        self.without_bar(|| drop(anstream::stderr().write_all(text.as_bytes())));
    }

    fn without_bar(&self, print: impl FnOnce()) {
        Interrupt::while_printing(|| match &self.bar {
            Some(bar) => bar.aside(print),
            None => print(),
        });
    }
}

/// Says something on stderr from any thread.
pub(super) fn note_from_any_thread(text: &str) {
    // With stderr closed, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(message(Style::new(), "", text).as_bytes());
}

fn marking(severity: Severity) -> (Style, &'static str) {
    match severity {
        Severity::Warning => (WARNING, "warning: "),
        Severity::Error => (ERROR, "error: "),
    }
}

/// A marked first line, and the rest indented below it.
fn message(style: Style, word: &str, text: &str) -> String {
    let lines: Vec<_> = text.lines().map(harmless).collect();
    format!("{style}{word}{style:#}{}\n", lines.join("\n  "))
}

/// `path:line: cause [code]`, then the remedy.
fn describe(problem: &Problem) -> String {
    let (cause, remedy) = problem.message.split_once('\n').unwrap_or((&problem.message, ""));
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {cause} [{}]\n{remedy}", harmless(&problem.path), problem.code)
}

/// `2,418 assets: 3 added, 1 moved, 4 imported`
fn summary(report: &Report) -> String {
    let counts = [
        (report.added, "added"),
        (report.modified, "modified"),
        (report.moved, "moved"),
        (report.removed, "removed"),
        (report.imported, "imported"),
        (report.from_cache, "from cache"),
        (report.failed, "failed"),
    ];
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{} {what}", grouped(*count)))
        .collect();
    let done = if parts.is_empty() { "no changes".to_owned() } else { parts.join(", ") };
    format!("{}: {done}", counted(report.assets, "asset"))
}
