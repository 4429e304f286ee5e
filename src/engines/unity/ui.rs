//! UI Toolkit's documents (`.uxml`) and style sheets (`.uss`, `.tss`), which refer by URL.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;

use super::pointers::is_built_in;
use crate::model::text::{Encoding, decode_fragment, decode_lines};
use crate::model::window::Window;
use crate::model::{Escaping, Guid, PathHint, Reference, Scan};

/// What stands before a URL. A `project:` URL counts wherever it is.
const OPENERS: [&[u8]; 4] = [b"url(", b" src=", b"@import", b"project:/"];

pub(crate) fn scan_ui(file: &[u8], extension: &str, scan: &mut Scan) {
    // Every byte keeps its place, so that spans hold.
    let text = " ".repeat(Encoding::of(file).utf8_bom_length()) + &decode_lines(file);
    let (text, open, close) = match extension {
        "uxml" => (text.replace("&apos;", "     '").replace("&quot;", "     \""), "<!--", "-->"),
        _ => (text, "/*", "*/"),
    };
    let live = urls(&blank_comments(&text, open, close));
    // A GUID in a rule that is switched off still names its asset, but nothing breaks without it.
    let named: HashSet<_> = live.iter().filter_map(|found| found.guid).collect();
    let is_switched_off = |found: &Reference| found.guid.is_some_and(|guid| !named.contains(&guid));
    let switched_off: Vec<_> = urls(&text).into_iter().filter(is_switched_off).map(Reference::optional).collect();
    live.into_iter().chain(switched_off).for_each(|reference| scan.refer(reference));
}

fn urls(text: &str) -> Vec<Reference> {
    let mut window = Window::whole(text.as_bytes());
    let mut starts: Vec<usize> = Vec::new();
    for opener in OPENERS {
        let length = if opener == b"project:/" { 0 } else { opener.len() };
        starts.extend(window.find(opener).filter_map(|at| {
            let lead = window.after(at + length).iter().take_while(|byte| b" \"'".contains(byte)).count();
            // `@import url(…)` is found by its `url(`.
            (!window.after(at + length + lead).starts_with(b"url(")).then_some(at + length + lead)
        }));
    }
    starts.sort_unstable();
    starts.dedup();
    let read = |start| {
        let closer = window.before(start).last().copied().filter(|byte| b"\"'".contains(byte)).unwrap_or(b')');
        let url = window.rest_of_line(start).split(|&byte| byte == closer).next().unwrap_or_default();
        Some(url_reference(decode_fragment(url).trim_end(), start)?.on_line(window.line_at(start)))
    };
    starts.into_iter().filter_map(read).collect()
}

/// Puts spaces in place of comments, but keeps their line ends.
fn blank_comments(mut text: &str, open: &str, close: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some((before, rest)) = text.split_once(open) {
        let after = rest.split_once(close).map_or("", |(_, after)| after);
        let comment = &text[before.len()..text.len() - after.len()];
        kept.push_str(before);
        kept.extend(comment.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        text = after;
    }
    kept + text
}

/// Reads `project://database/Assets/a.png?fileID=1&guid=…#a`, `/Assets/a.png` or `../a.png`, which is at `offset`.
fn url_reference(url: &str, offset: usize) -> Option<Reference> {
    let url = url.split('#').next()?;
    let (location, query) = url.split_once('?').unwrap_or((url, ""));
    let field = |name: &str| query.split(['&', ';']).find_map(|pair| pair.strip_prefix(name));
    let guid = field("guid=").and_then(|digits| Guid::from_hex(digits.as_bytes()));
    if location.is_empty() || guid.is_some_and(is_built_in) {
        return None;
    }
    let rooted = ["project://database/", "project:", "/"].iter().find_map(|start| location.strip_prefix(start));
    let (spelled, hint): (_, fn(String) -> PathHint) = match rooted {
        Some(path) => (path.trim_start_matches('/'), PathHint::Root),
        None if location.contains(':') => return None,
        None => (location, PathHint::Beside),
    };
    let path = percent_decode_str(spelled).decode_utf8_lossy().replace("&amp;", "&");
    let written = if guid.is_some() { "" } else { &path };
    let end = offset + location.len();
    Some(Reference {
        guid,
        file_id: field("fileID=").and_then(|number| number.parse().ok()),
        required: guid.is_some() || !path.starts_with("Packages/"),
        ..Reference::to_path(written, vec![hint(path.clone())]).spanning(end - spelled.len()..end, Escaping::Uri)
    })
}
