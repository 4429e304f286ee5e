//! GDScript, C# and shaders: the files that they load, and the global classes that they use.

use std::collections::HashSet;

use super::paths::{reference_to, unescape};
use crate::documents::code::Token::{Mark, Text, Word};
use crate::documents::code::{Comments, Token, tokens};
use crate::engines::spans::with_span;
use crate::model::{Guid, PathHint, Reference, Scan, text};

pub(crate) fn scan_script(file: &[u8], extension: &str, scan: &mut Scan) {
    let file = &text::with_line_feeds(file);
    let source = text::decode_lines(file);
    let (tokens, lines): (Vec<_>, Vec<_>) = tokens(&source, Comments::of(extension)).unzip();
    let mut classes = HashSet::new();
    for (at, (token, line)) in tokens.iter().zip(lines).enumerate() {
        match (&tokens[..at], *token) {
            (before, Text(literal)) => {
                if let Some(reference) = literal_reference(before, literal, tokens.get(at + 1)) {
                    scan.refer(with_span(reference, literal, file).on_line(line));
                }
            }
            _ if extension != "gd" => {}
            ([.., Word("class_name")], Word(name)) => {
                classes.insert(name);
                scan.aliases.push(Guid::named("class", name));
            }
            // A member, a node path or a declaration is not a use of a global class.
            ([.., Mark(b'.' | b'$' | b'%' | b'/') | Word("const" | "enum" | "class" | "var" | "func")], _) => {}
            (_, Word(name)) if may_be_class(name) && classes.insert(name) => {
                let class = Reference { written: name.to_owned(), ..Reference::to_guid(Guid::named("class", name)) };
                scan.refer(class.optional().on_line(line));
            }
            _ => {}
        }
    }
}

/// Classes start with a capital. Names like `MAX_SPEED` are constants.
fn may_be_class(name: &str) -> bool {
    name.starts_with(|first: char| first.is_uppercase()) && (!name.contains('_') || name.contains(char::is_lowercase))
}

fn literal_reference(before: &[Token<'_>], literal: &str, next: Option<&Token<'_>>) -> Option<Reference> {
    let is_absolute = literal.starts_with("res://") || literal.starts_with("uid://");
    let is_built_up = matches!(next, Some(Mark(b'+' | b'%'))) || literal.contains(['{', '*']);
    if is_built_up {
        return None;
    }
    let is_whole_argument = matches!(next, Some(Mark(b')' | b',')));
    let reference = || reference_to(&unescape(literal));
    match before {
        [.., Mark(b'#'), Word("include")] => reference().map(Reference::input),
        [.., Word("extends")] | [.., Word("preload"), Mark(b'(')] | [.., Mark(b'@'), Word("icon"), Mark(b'(')] => {
            reference()
        }
        _ if is_whole_argument && is_load(before) && is_absolute => reference(),
        // Unlike `preload`, `load` starts a relative path at the project's root.
        _ if is_whole_argument && is_load(before) => reference().map(|mut found| {
            found.paths.insert(0, PathHint::Root(literal.to_owned()));
            found.optional()
        }),
        _ if is_absolute => reference().map(Reference::optional),
        _ => None,
    }
}

/// Whether the tokens end with the opening of a call that loads a resource.
fn is_load(before: &[Token<'_>]) -> bool {
    match before {
        [
            ..,
            Word("ResourceLoader" | "GD"),
            Mark(b'.'),
            Word("load" | "Load" | "load_threaded_request"),
            Mark(b'('),
        ]
        | [.., Word("Load"), Mark(b'<'), Word(_), Mark(b'>'), Mark(b'(')]
        | [.., Word("change_scene_to_file" | "ChangeSceneToFile"), Mark(b'(')] => true,
        // Any other object's `load` may be reading a file that the game writes.
        [.., Mark(b'.'), Word("load"), Mark(b'(')] => false,
        [.., Word("load"), Mark(b'(')] => true,
        _ => false,
    }
}
