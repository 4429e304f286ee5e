//! Assembly definitions (`.asmdef`) and references to them (`.asmref`).

use super::pointers::is_built_in;
use crate::documents::code::{Comments, Token, tokens};
use crate::engines::damage::report_cut_short;
use crate::model::{Guid, Reference, Scan};

/// Scans by tokens, because Unity accepts JSON that a strict parser would not.
pub(crate) fn scan_assembly(text: &str, scan: &mut Scan) {
    let (mut key, mut depth) = ("", 0u32);
    let mut tokens = tokens(text, Comments::Slashes).peekable();
    while let Some((token, line)) = tokens.next() {
        match token {
            Token::Mark(b'{') => depth += 1,
            Token::Mark(b'}') => depth = depth.saturating_sub(1),
            Token::Text(name) if matches!(tokens.peek(), Some((Token::Mark(b':'), _))) => key = name,
            Token::Text(value) if depth == 1 && !value.is_empty() => match key {
                "name" => scan.aliases.push(Guid::named("assembly", value)),
                "references" | "reference" => {
                    if let Some(reference) = assembly_reference(value) {
                        scan.refer(reference.on_line(line));
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }
    if depth > 0 {
        report_cut_short(scan, None);
    }
}

fn assembly_reference(value: &str) -> Option<Reference> {
    match value.strip_prefix("GUID:") {
        Some(digits) => Guid::from_hex(digits.as_bytes()).filter(|&guid| !is_built_in(guid)).map(Reference::to_guid),
        // A name may be that of an assembly that comes with Unity.
        None => Some(
            Reference { written: value.to_owned(), ..Reference::to_guid(Guid::named("assembly", value)) }.optional(),
        ),
    }
}
