//! Finds the file names in `mtllib` and in texture statements, among options, spaces and comments.

use std::ops::Range;

use super::statements::{Statement, number};
use crate::model::Reference;
use crate::model::text::decode_fragment;

/// A texture statement, such as `map_Kd -s 2 2 1 old wood.png`.
pub(super) struct TextureStatement {
    pub reference: Reference,
    pub offset: [f32; 2],
    pub scale: [f32; 2],
    pub clamp: bool,
    /// The value of `-bm`.
    pub strength: f32,
    /// The value of `-type`, which tells apart the faces of a cube map.
    pub face: Option<String>,
    /// All the options as written, if any is other than `-o`, `-s` and `-clamp`.
    pub options: Option<String>,
}

/// The libraries that `mtllib` names. A space separates two names only after `.mtl` or a quote.
pub(super) fn libraries(statement: &Statement<'_>) -> Vec<Reference> {
    let text = statement.rest;
    let words = words_before_comment(text);
    let mut names = Vec::new();
    let mut start = None;
    for (index, word) in words.iter().enumerate() {
        let first = *start.get_or_insert(word.start);
        let ending = &text[word.end.saturating_sub(4)..word.end];
        if index + 1 == words.len() || ending.eq_ignore_ascii_case(b".mtl") || ending.ends_with(b"\"") {
            names.extend(unquoted(text, first..word.end).map(|name| statement.reference(name).input()));
            start = None;
        }
    }
    names
}

/// The texture that an MTL statement names, if it names one.
pub(super) fn texture(statement: &Statement<'_>) -> Option<TextureStatement> {
    let keyword = statement.keyword;
    let is_map = keyword.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"map_"));
    let is_older_map =
        || [&b"bump"[..], b"disp", b"decal", b"refl", b"norm"].iter().any(|map| keyword.eq_ignore_ascii_case(map));
    // `map_aat on` is a switch, not a file.
    if !(is_map || is_older_map()) || keyword.eq_ignore_ascii_case(b"map_aat") {
        return None;
    }

    let text = statement.rest;
    let words = words_before_comment(text);
    // The last word always belongs to the name, whatever it looks like.
    let (last, leading) = words.split_last()?;
    let word = |at: usize| leading.get(at).map(|word| &text[word.clone()]);
    let is_option = |at: usize| matches!(word(at), Some([b'-', letter, ..]) if letter.is_ascii_alphabetic());
    let (mut offset, mut scale, mut clamp) = ([0.0; 2], [1.0; 2], false);
    let (mut strength, mut face, mut has_other_options) = (1.0, None, false);
    let mut at = 0;
    while let Some(option) = word(at).filter(|_| is_option(at)) {
        at += 1;
        let numbers = |most: usize| (at..at + most).map_while(|at| number(word(at)?).filter(|value| value.is_finite()));
        has_other_options |= !matches!(option, b"-o" | b"-s" | b"-clamp");
        at += match option {
            b"-o" | b"-s" => {
                let target = if option == b"-o" { &mut offset } else { &mut scale };
                target.iter_mut().zip(numbers(2)).for_each(|(slot, value)| *slot = value);
                numbers(3).count()
            }
            b"-t" => numbers(3).count(),
            b"-mm" => numbers(2).count(),
            b"-clamp" => {
                clamp = word(at) == Some(b"on");
                1
            }
            b"-bm" => {
                strength = numbers(1).next().unwrap_or(1.0);
                1
            }
            b"-type" => {
                face =
                    word(at).filter(|shape| shape.starts_with(b"cube_")).map(|face| decode_fragment(face).into_owned());
                1
            }
            b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-colorspace" | b"-imfchan" | b"-texres" => 1,
            _ => match (at..leading.len()).position(is_option) {
                Some(arguments) => arguments,
                None if matches!(word(at), Some(b"on" | b"off")) => 1,
                None => numbers(3).count(),
            },
        };
    }
    let name_start = leading.get(at).unwrap_or(last).start;
    let reference = statement.reference(unquoted(text, name_start..last.end)?);
    let options = has_other_options.then(|| decode_fragment(text[..name_start].trim_ascii_end()).into_owned());
    Some(TextureStatement { reference, offset, scale, clamp, strength, face, options })
}

/// `#` starts a comment only after a whole file name: 3ds Max writes names like `Map #12.png`.
fn words_before_comment(text: &[u8]) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for word in text.split(u8::is_ascii_whitespace) {
        if word.starts_with(b"#") && words.last().map_or(word == b"#", |before| has_extension(&text[before.clone()])) {
            break;
        }
        if !word.is_empty() {
            words.push(start..start + word.len());
        }
        start += word.len() + 1;
    }
    words
}

fn has_extension(word: &[u8]) -> bool {
    word.iter().rposition(|&byte| byte == b'.').and_then(|dot| word.get(dot + 1)).is_some_and(u8::is_ascii_alphabetic)
}

/// `None` for the placeholders that exporters write when there is no file.
fn unquoted(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    match &text[name.clone()] {
        b"\"\"" | b"." => None,
        [b'"', .., b'"'] => Some(name.start + 1..name.end - 1),
        _ => Some(name),
    }
}
