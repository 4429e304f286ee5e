//! Which assets a string in a script or a data file may name.
//!
//! These are guesses, so they are never edges. They only keep an asset off the list of unused ones.

use std::collections::HashMap;

use crate::catalog::analysis::Node;
use crate::documents::code::{Comments, Token, tokens};
use crate::model::{AssetId, AssetType, Guid, fold};

/// Shorter text matches by chance.
const SHORTEST: usize = 3;
/// A folder with more assets than this is a base for longer paths, not one that is loaded whole.
const BROAD: usize = 500;

/// The assets in question, by each end of their paths that starts with a whole name.
pub(super) struct Names<'a> {
    /// Folded, and sorted.
    endings: Vec<(String, &'a Node)>,
    aliases: HashMap<Guid, AssetId>,
    /// The source directories, folded. Naming one says nothing.
    sources: Vec<String>,
}

impl<'a> Names<'a> {
    pub fn new(nodes: impl Iterator<Item = &'a Node>, aliases: HashMap<Guid, AssetId>, sources: &[String]) -> Self {
        let mut endings = Vec::new();
        for node in nodes {
            let path = fold(node.path.as_str());
            let starts = path.match_indices('/').map(|(slash, _)| slash + 1).chain([0]);
            endings.extend(starts.map(|start| (path[start..].to_owned(), node)));
        }
        endings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self { endings, aliases, sources: sources.iter().map(|source| fold(source)).collect() }
    }

    /// The assets that the string literals of a script may name, each with the line.
    pub fn in_code(&self, source: &str, extension: &str) -> Vec<(AssetId, u32)> {
        let mut found = Vec::new();
        let mut tokens = tokens(source, Comments::of(extension)).peekable();
        while let Some((token, line)) = tokens.next() {
            let Token::Text(literal) = token else { continue };
            let goes_on = matches!(tokens.peek(), Some((Token::Mark(b'+'), _)));
            found.extend(self.aliases.get(&Guid::named("shader", literal)).map(|&id| (id, line)));
            found.extend(self.named_by(literal, goes_on).into_iter().map(|id| (id, line)));
        }
        found
    }

    /// The assets whose whole file names a data file holds, each with the line.
    pub fn in_data(&self, source: &str) -> Vec<(AssetId, u32)> {
        let mut found = Vec::new();
        for (text, line) in source.lines().zip(1..).filter(|(text, _)| text.contains('.')) {
            for value in text.split(['"', '\'', '<', '>', ',', ';', '=', ':', '[', ']', '{', '}', '\t']) {
                if value.contains('.') && value.contains(char::is_alphabetic) {
                    let path = fold(&as_path(value.trim().trim_start_matches("- ")));
                    let exact = self.starting_with(&path).iter().take_while(|(ending, _)| *ending == path);
                    found.extend(exact.map(|(_, node)| (node.id, line)));
                }
            }
        }
        found
    }

    fn starting_with(&self, prefix: &str) -> &[(String, &'a Node)] {
        let from = &self.endings[self.endings.partition_point(|(ending, _)| ending.as_str() < prefix)..];
        &from[..from.partition_point(|(ending, _)| ending.starts_with(prefix))]
    }

    /// `goes_on` says that more text is added to the end of `literal`.
    fn named_by(&self, literal: &str, goes_on: bool) -> Vec<AssetId> {
        let path = as_path(literal);
        let mut pieces = fixed_pieces(&path);
        pieces.extend(goes_on.then_some(""));
        // `{folder}/hero.png` is matched as `hero.png`.
        while let [first, second, ..] = pieces[..]
            && first.is_empty()
            && let Some(rest) = second.strip_prefix('/')
        {
            pieces.splice(..2, [rest]);
        }
        let (first, folded) = (pieces[0], pieces.iter().map(|piece| fold(piece)).collect::<Vec<_>>());
        if first.len() < SHORTEST
            || self.sources.iter().any(|source| source == folded[0].trim_end_matches('/'))
                && folded[1..].concat().is_empty()
        {
            return Vec::new();
        }

        let is_path = path.contains('/') || literal.contains('/');
        let mut found: Vec<_> = self.starting_with(&folded[0]).iter().collect();
        found.retain(|(ending, node)| {
            let rest = &ending[folded[0].len()..];
            let is_below = rest.starts_with('/') || first.ends_with('/');
            // A bare word is common in code, so it must be spelled as the file's name is.
            let is_alike = is_path || path.contains('.') || node.path.file_name().starts_with(first);
            match &folded[1..] {
                _ if !is_alike || !is_path && ending.contains('/') => false,
                [] => rest.is_empty() || is_extension(rest) || is_below,
                later => fits(rest, later) || rest.rsplit_once('.').is_some_and(|(stem, _)| fits(stem, later)),
            }
        });
        if found.len() > BROAD {
            found.retain(|(ending, _)| !ending[folded[0].len()..].trim_start_matches('/').contains('/'));
        }
        let mut ids: Vec<_> = found.into_iter().map(|(_, node)| node.id).collect();
        // A shader graph is called by its category and its file name.
        if let Some((_, name)) = path.rsplit_once('/') {
            let graphs = self.starting_with(&format!("{}.shadergraph", fold(name))).iter();
            ids.extend(graphs.filter(|(_, node)| node.asset_type == AssetType::Shader).map(|(_, node)| node.id));
        }
        ids
    }
}

/// A literal without its scheme, and without the part that depends on where it is used.
fn as_path(literal: &str) -> String {
    let path = literal.replace("\\\\", "/").replace('\\', "/");
    let mut rest = path.strip_prefix("res:").unwrap_or(&path);
    while let Some(shorter) = ["/", "./", "../"].iter().find_map(|start| rest.strip_prefix(start)) {
        rest = shorter;
    }
    rest.to_owned()
}

/// The text around `{name}`, `${name}`, `%s`, `%02d` and `*`. There is always one piece.
fn fixed_pieces(mut template: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(start) = template.find(['{', '%', '*']) {
        let length = match template.as_bytes()[start] {
            b'{' => template[start..].find('}'),
            b'%' => template[start..].find(|letter: char| letter.is_ascii_alphabetic()),
            _ => Some(0),
        };
        let Some(length) = length else { break };
        pieces.push(template[..start].trim_end_matches('$'));
        template = &template[start + length + 1..];
    }
    pieces.push(template);
    pieces
}

fn is_extension(rest: &str) -> bool {
    rest.strip_prefix('.').is_some_and(|extension| !extension.contains(['.', '/']))
}

/// Whether `text` holds `pieces` in order, and ends with the last.
fn fits(text: &str, pieces: &[String]) -> bool {
    let Some((last, earlier)) = pieces.split_last() else { return text.is_empty() };
    let rest = earlier.iter().try_fold(text, |rest, piece| Some(rest.split_once(piece.as_str())?.1));
    rest.is_some_and(|rest| rest.ends_with(last.as_str()))
}
