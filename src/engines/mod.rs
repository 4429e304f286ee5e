//! Unity's and Godot's file formats: bytes in, ids and references out.
//!
//! Pure: no disk, clock or database. Whatever can be huge is read as a stream, in bounded memory.
//! Damage becomes a problem in the scan, and the references found before it are kept.

pub(crate) mod code;
mod fields;
pub(crate) mod godot;
pub(crate) mod unity;

use crate::model::text::decode_fragment;
use crate::model::window::Window;
use crate::model::{Fault, Guid, ProblemCode, ProjectKind, Scan, Sidecar, SidecarFormat, text};

/// Reads a sidecar that Unity or Godot wrote.
pub(crate) fn read_sidecar(format: SidecarFormat, bytes: &[u8]) -> Result<Sidecar, Fault> {
    if bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        return Err(Fault::new(
            None,
            if bytes.contains(&0) { "the file is filled with zeros" } else { "the file is empty" },
        ));
    }
    let mut text = text::decode(bytes);
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    match format {
        SidecarFormat::Unity => unity::read_meta(&text),
        SidecarFormat::GodotImport => godot::read_import(&text),
        SidecarFormat::GodotUid => godot::read_uid(&text),
        SidecarFormat::Yaml | SidecarFormat::Json => {
            Err(Fault::new(None, "neither Unity nor Godot writes this format"))
        }
    }
}

/// Whether the engine itself skips a file or folder with this name.
pub(crate) fn is_hidden(kind: ProjectKind, name: &str, is_dir: bool) -> bool {
    match kind {
        ProjectKind::Native => false,
        ProjectKind::Godot => name.starts_with('.'),
        ProjectKind::Unity => {
            name.starts_with('.')
                || name.ends_with('~')
                || name.eq_ignore_ascii_case("cvs")
                || (!is_dir && name.ends_with(".tmp"))
        }
    }
}

/// Fails if a merge left markers in a sidecar. `ids` lists the ids in it, so that the asset can
/// keep its identity when both sides agree on one.
fn refuse_conflict(text: &str, ids: impl Iterator<Item = Guid>) -> Result<(), Fault> {
    let may_have_marker = memchr::memchr2(b'<', b'>', text.as_bytes()).is_some();
    let Some(line) = may_have_marker.then(|| text::conflict_line(text)).flatten() else { return Ok(()) };
    let mut ids: Vec<_> = ids.collect();
    ids.dedup();
    let guid = if let [only] = ids[..] { Some(only) } else { None };
    Err(Fault { guid, ..Fault::new(Some(line), "unresolved merge conflict") })
}

fn report_cut_short(scan: &mut Scan, line: Option<u32>) {
    let message = "the file is cut short, so it may lack references\nRestore it from version control.";
    scan.report(ProblemCode::Unreadable, line, message);
}

/// Reports a scene or resource whose content is not what its extension promises.
pub(crate) fn report_unknown_content(scan: &mut Scan, size: u64, remedy: &str) {
    let message = match size {
        0 => "the file is empty\nRestore it from version control, or delete it.".to_owned(),
        _ => format!("its content is in no format that assetdb knows, so its references are unknown\n{remedy}"),
    };
    scan.report(ProblemCode::Unsupported, None, message);
}

/// Watches the windows of a text scene for merge markers and for an abrupt end.
#[derive(Default)]
struct Damage {
    conflict: Option<u32>,
    /// The last line and its number, if no line feed ends it. Both editors always write one.
    unfinished: Option<(String, u32)>,
}

impl Damage {
    fn look(&mut self, window: &mut Window<'_>) {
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
    fn report(self, scan: &mut Scan, is_whole: fn(&str) -> bool) {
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
