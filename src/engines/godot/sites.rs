//! Names the nodes and properties that use an external resource: `Player/Sprite.texture`. Pure.
//!
//! A scene declares each external resource once, at its top, and uses it by a local id.

use std::collections::HashMap;

use super::paths::unescape;
use crate::documents::code::{Comments, Token, tokens};
use crate::engines::engine::NamedSite;

/// Resources that lie deeper inside each other than this are named without the node that holds them.
const MAX_NESTING: usize = 16;

/// A tag such as `[node …]`, or a property with all the lines of its value.
struct Statement<'a> {
    start: usize,
    text: &'a str,
    /// The offset and the id of each `ExtResource(…)`.
    external: Vec<(usize, &'a str)>,
    /// The id of each `SubResource(…)`.
    internal: Vec<&'a str>,
}

/// What a statement is part of.
#[derive(Default)]
struct Label<'a> {
    /// Such as `Player/Sprite.texture` or `StandardMaterial3D.albedo_texture`.
    text: String,
    /// The id of the resource inside the file that it belongs to.
    sub_resource: Option<&'a str>,
    /// The id of the external resource that it declares.
    declares: Option<&'a str>,
}

/// Nothing unless `text` is a scene or a resource. A declaration gives a site for each use.
pub(super) fn name_sites(text: &str, offsets: &[usize]) -> Vec<NamedSite> {
    let statements = statements(text);
    if !statements.first().is_some_and(|first| first.text.starts_with("[gd_")) {
        return Vec::new();
    }
    let labels = labels(&statements);
    let mut uses = HashMap::<_, Vec<_>>::new();
    let mut first_users = HashMap::new();
    for (position, statement) in statements.iter().enumerate() {
        for &(offset, id) in &statement.external {
            uses.entry(id).or_default().push((offset, position));
        }
        for &id in &statement.internal {
            first_users.entry(id).or_insert(position);
        }
    }
    let context = |position: usize| {
        let user = |&inner: &usize| first_users.get(labels[inner].sub_resource?).copied();
        let chain = std::iter::successors(Some(position), user).take(MAX_NESTING);
        let mut parts: Vec<_> = chain.map(|position| labels[position].text.as_str()).collect();
        parts.reverse();
        parts.join(" > ")
    };

    let mut sites = Vec::new();
    for &reference in offsets {
        let position = statements.partition_point(|statement| statement.start <= reference).saturating_sub(1);
        let itself = vec![(reference, position)];
        for &(offset, position) in labels[position].declares.and_then(|id| uses.get(id)).unwrap_or(&itself) {
            sites.push(NamedSite { reference, offset, context: context(position) });
        }
    }
    sites
}

fn labels<'a>(statements: &[Statement<'a>]) -> Vec<Label<'a>> {
    let (mut root, mut owner, mut sub_resource) = (String::new(), String::new(), None);
    let mut labels = Vec::with_capacity(statements.len());
    for statement in statements {
        let Some(tag) = statement.text.strip_prefix('[') else {
            let key = statement.text.split('=').next().unwrap_or_default().trim().trim_matches('"');
            let text = if owner.is_empty() { key.to_owned() } else { format!("{owner}.{key}") };
            labels.push(Label { text, sub_resource, declares: None });
            continue;
        };
        let kind = tag.split([' ', ']']).next().unwrap_or_default();
        let text_of = |name| attribute(tag, name).map(|value| unescape(value).to_string());
        let mut label = Label { text: kind.to_owned(), ..Label::default() };
        owner.clear();
        sub_resource = None;
        match kind {
            "ext_resource" => label.declares = attribute(tag, "id"),
            "sub_resource" => {
                owner = text_of("type").unwrap_or_default();
                sub_resource = attribute(tag, "id");
            }
            "node" => {
                let name = text_of("name").unwrap_or_default();
                owner = match text_of("parent").as_deref() {
                    None => {
                        root.clone_from(&name);
                        name
                    }
                    Some(".") => format!("{root}/{name}"),
                    Some(parent) => format!("{root}/{parent}/{name}"),
                };
                label.text = format!("{owner}.instance");
            }
            _ => {}
        }
        labels.push(label);
    }
    labels
}

/// The value of `name="…"` in a tag, or of `name=1` as format 2 writes an id.
fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let tokens: Vec<_> = tokens(tag, Comments::Hash).map(|(token, _)| token).collect();
    tokens.windows(3).find_map(|three| match three {
        [Token::Word(key), Token::Mark(b'='), Token::Text(value) | Token::Word(value)] if *key == name => Some(*value),
        _ => None,
    })
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut statements = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        let length = if rest.starts_with(';') {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let statement = statement(rest, text.len() - rest.len());
            let length = statement.text.len();
            statements.push(statement);
            length
        };
        rest = rest[length..].trim_start();
    }
    statements
}

/// The statement that `rest` starts with. It ends with the first line that leaves no string or bracket open.
fn statement(rest: &str, start: usize) -> Statement<'_> {
    let mut found = Statement { start, text: rest, external: Vec::new(), internal: Vec::new() };
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    for (at, byte) in rest.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if is_in_string => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b'(' => {
                depth += 1;
                let id = || rest[at + 1..].split(['(', ')']).next().unwrap_or_default().trim().trim_matches('"');
                if let Some(before) = rest[..at].strip_suffix("ExtResource") {
                    found.external.push((start + before.len(), id()));
                } else if rest[..at].ends_with("SubResource") {
                    found.internal.push(id());
                }
            }
            b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' if depth == 0 => {
                found.text = &rest[..at];
                break;
            }
            _ => {}
        }
    }
    found
}
