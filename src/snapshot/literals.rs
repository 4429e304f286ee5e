//! The strings of a script or a data file, each with what its surroundings say of its purpose.

use crate::documents::code::{Comments, Token, tokens};

/// Parts of the names of functions that take a file or a folder.
const LOADERS: [&str; 14] = [
    "join",
    "combine",
    "load",
    "open",
    "read",
    "dir",
    "folder",
    "file",
    "path",
    "glob",
    "asset",
    "resource",
    "instantiate",
    "scene",
];
/// The starts of the names of functions that only show their text.
const REPORTERS: [&str; 10] =
    ["log", "print", "eprint", "warn", "error", "assert", "debug", "panic", "push_error", "push_warning"];
/// The objects through which engines offer each asset as a member, such as Heaps's `Res.fonts.title`.
const ASSET_OBJECTS: [&str; 5] = ["Res", "R", "Assets", "assets", "AssetPaths"];
/// More members than this in a row spell no path.
const MAX_MEMBERS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It is given to a function that takes files.
    Loading,
    /// It names a script, as in Lua's `require "enemies.orc"`.
    Module,
    Unknown,
    /// It is a message, a menu's name, or part of a build script.
    NotLoading,
}

pub(super) struct Literal<'a> {
    pub text: &'a str,
    pub line: u32,
    pub purpose: Purpose,
    /// Whether more text is added to its end.
    pub goes_on: bool,
}

pub(super) fn in_code<'a>(source: &'a str, extension: &str) -> Vec<Literal<'a>> {
    let comments = Comments::of(extension);
    let (tokens, lines): (Vec<_>, Vec<_>) = tokens(source, comments).unzip();
    let outermost = if crate::documents::is_shell_script(extension) { Purpose::NotLoading } else { Purpose::Unknown };
    // One for each open bracket.
    let mut purposes = Vec::new();
    let mut literals = Vec::new();
    for (at, (&token, &line)) in tokens.iter().zip(&lines).enumerate() {
        let around = purposes.last().copied().unwrap_or(outermost);
        match token {
            Token::Mark(b'(') => purposes.push(purpose_of_call(&tokens[..at], around)),
            // C# writes its attributes in square brackets, at the start of a line.
            Token::Mark(b'[')
                if extension == "cs" && (at == 0 || lines[at - 1] < line) && is_word(tokens.get(at + 1)) =>
            {
                purposes.push(Purpose::NotLoading);
            }
            Token::Mark(b'[') => purposes.push(around),
            Token::Mark(b'{') => purposes.push(outermost),
            Token::Mark(b')' | b']' | b'}') => _ = purposes.pop(),
            Token::Text(text) => {
                let goes_on =
                    matches!(tokens[at + 1..], [Token::Mark(b'+'), ..] | [Token::Mark(b'.'), Token::Mark(b'.'), ..]);
                let is_module = comments == Comments::Dashes
                    && matches!(
                        tokens[..at],
                        [.., Token::Word("require")] | [.., Token::Word("require"), Token::Mark(b'(')]
                    );
                literals.push(Literal {
                    text,
                    line,
                    purpose: if is_module { Purpose::Module } else { around },
                    goes_on,
                });
            }
            _ => {}
        }
    }
    literals
}

/// Each run of words such as `Res.fonts.title.toFont` that starts with an object of assets, and its line.
pub(super) fn members<'a>(source: &'a str, extension: &str) -> Vec<(Vec<&'a str>, u32)> {
    let (tokens, lines): (Vec<_>, Vec<_>) = tokens(source, Comments::of(extension)).unzip();
    let mut found = Vec::new();
    for (at, &token) in tokens.iter().enumerate() {
        if let Token::Word(object) = token
            && ASSET_OBJECTS.contains(&object)
        {
            let members = tokens[at + 1..].chunks(2).take(MAX_MEMBERS).map_while(|pair| match *pair {
                [Token::Mark(b'.'), Token::Word(member)] => Some(member),
                _ => None,
            });
            found.push(([object].into_iter().chain(members).collect(), lines[at]));
        }
    }
    found
}

fn is_word(token: Option<&Token>) -> bool {
    matches!(token, Some(Token::Word(_)))
}

/// `before` ends with the function's name.
fn purpose_of_call(before: &[Token], around: Purpose) -> Purpose {
    let name = match before {
        [.., Token::Word(name), Token::Mark(b'<'), Token::Word(_), Token::Mark(b'>')]
        | [.., Token::Word(name), Token::Mark(b'!')]
        | [.., Token::Word(name)] => name.to_ascii_lowercase(),
        _ => return around,
    };
    let is_menu = name.contains("menu") && around == Purpose::NotLoading;
    if REPORTERS.iter().any(|start| name.starts_with(start)) && !name.starts_with("logo") || name.ends_with("exception")
    {
        Purpose::NotLoading
    } else if !is_menu && LOADERS.iter().any(|part| name.contains(part)) {
        Purpose::Loading
    } else {
        around
    }
}

/// The values in the lines of a data file that `is_wanted` accepts.
pub(super) fn in_data(source: &str, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Literal<'_>> {
    source.lines().zip(1..).filter(move |(text, _)| is_wanted(text)).flat_map(|(text, line)| {
        let strings = text.split(['"', '\'', '<', '>', ',', ';', '=', '[', ']', '\t']);
        strings.map(move |string| {
            let value = string.rsplit(": ").next().unwrap_or(string).trim().trim_start_matches("- ");
            // A string inside a string ends with the backslash of its closing quote.
            let mut text = value.trim_end_matches('\\');
            if text.matches('{').count() != text.matches('}').count() {
                text = text.trim_matches(['{', '}', ' ']);
            }
            Literal { text, line, purpose: Purpose::Unknown, goes_on: false }
        })
    })
}
