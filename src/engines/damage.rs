//! Signs of damage that the engines' text formats share: merge markers, and an abrupt end.

use crate::model::text::{self, decode_fragment};
use crate::model::window::Window;
use crate::model::{Guid, ParseError, ProblemCode, Scan};

/// Fails if a merge left markers in a sidecar. `ids` lists the ids in it, so that the asset can
/// keep its identity when both sides agree on one.
pub(super) fn refuse_conflict(text: &str, ids: impl Iterator<Item = Guid>) -> Result<(), ParseError> {
    let may_have_marker = memchr::memchr2(b'<', b'>', text.as_bytes()).is_some();
    if !may_have_marker {
        return Ok(());
    }
    let Some(line) = text::conflict_line(text) else { return Ok(()) };
    let mut ids: Vec<_> = ids.collect();
    ids.dedup();
    let guid = if let [only] = ids[..] { Some(only) } else { None };
    Err(ParseError { guid, ..ParseError::merge_conflict(line) })
}

pub(super) fn report_cut_short(scan: &mut Scan, line: Option<u32>) {
    let message = "the file is cut short, so it may lack references\nRestore it from version control.";
    scan.report(ProblemCode::Unreadable, line, message);
}

/// Reports a scene or resource whose content is not what its extension promises.
pub(super) fn report_unknown_content(scan: &mut Scan, size: u64, remedy: &str) {
    let message = match size {
        0 => "the file is empty\nRestore it from version control, or delete it.".to_owned(),
        _ => format!("its content is in no format that assetdb knows, so its references are unknown\n{remedy}"),
    };
    scan.report(ProblemCode::Unsupported, None, message);
}

/// Watches the windows of a text scene for merge markers and for an abrupt end.
#[derive(Default)]
pub(super) struct Damage {
    conflict: Option<u32>,
    /// The last line and its number, if no line feed ends it. Both editors always write one.
    unfinished: Option<(String, u32)>,
}

impl Damage {
    pub fn look(&mut self, window: &mut Window<'_>) {
        if self.conflict.is_none() {
            let marker = window.find(b"<<<<<<< ").find(|&at| at == 0 || window.bytes[at - 1] == b'\n');
            self.conflict = marker.map(|at| window.line_at(at));
        }
        if window.is_last {
            let end = window.bytes.len();
            let last = decode_fragment(&window.bytes[window.line_start(end)..]);
            self.unfinished = (!last.trim().is_empty()).then(|| (last.into_owned(), window.line_at(end)));
        }
    }

    /// `is_whole` says whether a line could be the last of an intact file.
    pub fn report(self, scan: &mut Scan, is_whole: fn(&str) -> bool) {
        if self.conflict.is_some() {
            let message = "unresolved merge conflict\nThe references of both sides are listed. Resolve the conflict.";
            scan.report(ProblemCode::Unreadable, self.conflict, message);
        }
        match self.unfinished {
            Some((last, line)) if !is_balanced(&last) || !is_whole(last.trim()) => report_cut_short(scan, Some(line)),
            Some((_, line)) => scan.report(
                ProblemCode::Unsupported,
                Some(line),
                "the last line has no line end, so the file may be cut short\n\
                 Restore it from version control, or save it again from the editor.",
            ),
            None => {}
        }
    }
}

/// Whether `line` closes every bracket and quote that it opens.
fn is_balanced(line: &str) -> bool {
    let count = |set: &[char]| line.matches(set).count();
    count(&['{', '[', '(']) <= count(&['}', ']', ')']) && count(&['"']) % 2 == 0
}

/// The text of an engine's sidecar, unless a crash has left it empty.
pub(super) fn sidecar_text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, ParseError> {
    if bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        let cause = if bytes.contains(&0) { "the file is filled with zeros" } else { "the file is empty" };
        return Err(ParseError::new(None, cause));
    }
    Ok(text::decode_lines(bytes))
}
