//! Which assets a string in a script or a data file may name.
//!
//! These are guesses, so they are never edges. They keep an asset off the list of unused ones, and
//! make an edit stop or warn.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::literals::{self, Literal, Purpose};
use super::view::Snapshot;
use crate::catalog::analysis::Node;
use crate::documents::without_comments;
use crate::model::{AssetId, AssetType, Guid, Result, fold, text};

/// Shorter text matches by chance.
const SHORTEST: usize = 3;
const LONGEST: usize = 512;
/// A folder with more assets than this is a base for longer paths, not one that is loaded whole.
const BROAD: usize = 500;

/// A string that may name an asset.
#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub id: AssetId,
    pub line: u32,
    pub text: String,
    /// If not, the two only look alike.
    pub is_strong: bool,
}

/// What of an asset's path a string spells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    FileName,
    /// The file name without its extension.
    Stem,
    Folder,
    /// The start of the file name, or parts of the path around what is computed.
    Template,
}

/// The assets in question, by each end of their paths that starts with a whole name.
pub(crate) struct Names<'a> {
    /// Folded, and sorted.
    endings: Vec<(String, &'a Node)>,
    aliases: HashMap<Guid, AssetId>,
    /// The source directories, folded. Naming one says nothing.
    sources: Vec<String>,
    loads_by_bare_name: bool,
}

impl<'a> Names<'a> {
    pub fn new(snapshot: &Snapshot, nodes: impl Iterator<Item = &'a Node>) -> Result<Self> {
        let mut endings = Vec::new();
        for node in nodes {
            let path = fold(node.path.as_str());
            let starts = path.match_indices('/').map(|(slash, _)| slash + 1).chain([0]);
            endings.extend(starts.map(|start| (path[start..].to_owned(), node)));
        }
        endings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Self {
            endings,
            aliases: snapshot.catalog.aliases()?.into_iter().collect(),
            sources: snapshot.setup()?.layout.sources.iter().map(|source| fold(source)).collect(),
            loads_by_bare_name: snapshot.engine.loads_by_bare_name(),
        })
    }

    /// The assets that the string literals of a script may name.
    pub fn in_code(&self, source: &str, extension: &str) -> Vec<Match> {
        let mut found = Vec::new();
        for literal in literals::in_code(source, extension) {
            if literal.purpose == Purpose::Module {
                found.extend(self.modules(&literal).into_iter().map(|id| literal.matching((id, true))));
                continue;
            }
            let shader = self.aliases.get(&Guid::named("shader", literal.text)).map(|&id| (id, true));
            let template = with_braces(literal.text, extension);
            let named = self.named_by(&Literal { text: &template, ..literal }, true);
            found.extend(shader.into_iter().chain(named).map(|named| literal.matching(named)));
        }
        if self.loads_by_bare_name {
            for (words, line) in literals::members(source, extension) {
                for length in 2..=words.len() {
                    let named = self.spelled_by_members(&words[1..length]).into_iter();
                    found.extend(named.map(|id| Match { id, line, text: words[..length].join("."), is_strong: true }));
                }
            }
        }
        found
    }

    /// The scripts that a module's name may mean. It has dots or slashes between its folders.
    fn modules(&self, name: &Literal) -> Vec<AssetId> {
        let path = fold(name.text.replace('.', "/").trim_start_matches('/'));
        let is_meant = |rest: &str| name.goes_on || is_extension(rest.strip_prefix("/init").unwrap_or(rest));
        let mut found = Vec::new();
        for (ending, node) in self.starting_with(&path) {
            if !path.is_empty() && node.asset_type == AssetType::Script && is_meant(&ending[path.len()..]) {
                found.push(node.id);
            }
        }
        found
    }

    /// The assets whose path `members` spell, with or without its extension. A `_` stands for any mark.
    fn spelled_by_members(&self, members: &[&str]) -> Vec<AssetId> {
        let written = fold(&members.join("/"));
        // One word is a file at the top, unless it is written as HaxeFlixel's `hero__png` is.
        let may_be_anywhere = members.len() > 1 || written.contains("__");
        let written = written.replace("__", "_");
        let is_spelled =
            |path: &str| path.replace(|letter: char| !letter.is_alphanumeric() && letter != '/', "_") == written;
        let start = written.split('_').next().unwrap_or_default();
        if start.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (ending, node) in self.starting_with(start) {
            let stem = ending.rsplit_once('.').map_or(ending.as_str(), |(stem, _)| stem);
            if (is_spelled(ending) || is_spelled(stem)) && (may_be_anywhere || self.lies_at_top(node, ending)) {
                found.push(node.id);
            }
        }
        found
    }

    /// The assets that the values in a file of the game's own data may name.
    pub fn in_data(&self, source: &str, extension: &str) -> Vec<Match> {
        self.in_values(&text::decode_fragment(&without_comments(source.as_bytes(), extension)), |_| true)
    }

    /// As [`in_data`](Self::in_data) for an engine's scene, where a word without a slash names an object.
    pub fn in_scene(&self, source: &str) -> Vec<Match> {
        self.in_values(source, |text| text.contains('/'))
    }

    fn in_values(&self, source: &str, is_wanted: impl Fn(&str) -> bool + Copy) -> Vec<Match> {
        let mut found = Vec::new();
        let values = literals::in_data(source, is_wanted);
        for value in values.filter(|value| is_wanted(value.text) && value.text.contains(char::is_alphabetic)) {
            found.extend(self.named_by(&value, false).into_iter().map(|named| value.matching(named)));
        }
        found
    }

    fn starting_with(&self, prefix: &str) -> &[(String, &'a Node)] {
        let from = &self.endings[self.endings.partition_point(|(ending, _)| ending.as_str() < prefix)..];
        &from[..from.partition_point(|(ending, _)| ending.starts_with(prefix))]
    }

    /// Each asset that `literal` may name, and whether the match is strong.
    fn named_by(&self, literal: &Literal, is_code: bool) -> Vec<(AssetId, bool)> {
        let is_url = literal.text.contains("://") && !literal.text.starts_with("res://");
        if is_url || literal.text.len() > LONGEST {
            return Vec::new();
        }
        let path = as_path(literal.text);
        let mut pieces = fixed_pieces(&path);
        pieces.extend(literal.goes_on.then_some(""));
        // `{folder}/hero.png` is matched as `hero.png`.
        let mut has_unknown_start = literal.text.starts_with('/');
        while let [first, second, ..] = pieces[..]
            && first.is_empty()
            && let Some(rest) = second.strip_prefix('/')
        {
            pieces.splice(..2, [rest]);
            has_unknown_start = true;
        }
        let (first, folded) = (pieces[0], pieces.iter().map(|piece| fold(piece)).collect::<Vec<_>>());
        let is_source = |source: &String| *source == folded[0].trim_end_matches('/');
        if first.len() < SHORTEST
            || self.sources.iter().any(is_source) && folded[1..].concat().trim_matches('/').is_empty()
        {
            return Vec::new();
        }

        let is_path = literal.text.contains(['/', '\\']);
        let is_loaded = literal.purpose == Purpose::Loading;
        let mut found = Vec::new();
        for (ending, node) in self.starting_with(&folded[0]) {
            let rest = &ending[folded[0].len()..];
            let Some(likeness) = likeness(first, rest, &folded[1..]) else { continue };
            let has_same_case = node.path.as_str().contains(first);
            let is_strong = match likeness {
                Likeness::FileName => literal.purpose != Purpose::NotLoading || is_path,
                _ if literal.purpose == Purpose::NotLoading => continue,
                // A bare word is common in code, so it must be spelled as the name is.
                _ if !is_path && !has_same_case && !path.contains('.') => continue,
                Likeness::Template if !is_path && ending.contains('/') => continue,
                Likeness::Folder if !is_path && !is_loaded && !self.lies_at_top(node, ending) => continue,
                _ if is_loaded => true,
                Likeness::Stem if !is_path => is_code && self.loads_by_bare_name,
                Likeness::Folder if !is_path => false,
                // Such as `{host}/news`, which is more often an address than a folder.
                Likeness::Folder if has_unknown_start && !first.contains('/') && !has_same_case => continue,
                Likeness::Folder if has_unknown_start && !first.contains('/') => false,
                Likeness::Folder => has_same_case,
                Likeness::Stem | Likeness::Template => true,
            };
            found.push((node.id, is_strong, rest.trim_start_matches('/').contains('/')));
        }
        let is_broad = found.len() > BROAD;
        let mut found: Vec<_> =
            found.into_iter().map(|(id, is_strong, is_deep)| (id, is_strong && !(is_broad && is_deep))).collect();
        // A shader graph is called by its category and its file name.
        if let Some((_, name)) = path.rsplit_once('/').filter(|_| is_code) {
            let graphs = self.starting_with(&format!("{}.shadergraph", fold(name))).iter();
            found.extend(
                graphs.filter(|(_, node)| node.asset_type == AssetType::Shader).map(|(_, node)| (node.id, true)),
            );
        }
        found
    }

    /// Whether `ending` is all of the asset's path below its source directory.
    fn lies_at_top(&self, node: &Node, ending: &str) -> bool {
        let path = fold(node.path.as_str());
        path.strip_suffix(ending)
            .is_some_and(|above| self.sources.iter().any(|source| source == above.trim_end_matches('/')))
    }
}

impl Literal<'_> {
    fn matching(&self, (id, is_strong): (AssetId, bool)) -> Match {
        Match { id, line: self.line, text: self.text.to_owned(), is_strong }
    }
}

/// How a string that begins with `first` is like a path that goes on with `rest`. `later` has its other pieces.
fn likeness(first: &str, rest: &str, later: &[String]) -> Option<Likeness> {
    let is_open_ended = later.iter().all(String::is_empty);
    if later.is_empty() && rest.is_empty() {
        Some(Likeness::FileName)
    } else if later.is_empty() && is_extension(rest) {
        Some(Likeness::Stem)
    } else if is_open_ended && (rest.starts_with('/') || first.ends_with('/')) {
        Some(Likeness::Folder)
    } else if later.is_empty() {
        // A constant such as `"sfx/step_"`, to which a number is added elsewhere.
        let is_prefix =
            first.ends_with(['_', '-']) || first.contains('/') && rest.starts_with(|next: char| next.is_ascii_digit());
        is_prefix.then_some(Likeness::Template)
    } else {
        let without_extension = rest.rsplit_once('.').map_or(rest, |(stem, _)| stem);
        (fits(rest, later) || fits(without_extension, later)).then_some(Likeness::Template)
    }
}

/// A literal without its scheme, and without the part that depends on where it is used.
fn as_path(literal: &str) -> String {
    let path = literal.replace("\\\\", "/").replace('\\', "/");
    let mut rest = path.split_once(':').map_or(path.as_str(), |(_, rest)| rest);
    if path.find('{').is_some_and(|brace| brace < path.len() - rest.len()) {
        // The colon is part of a placeholder, such as `{n:02}`.
        rest = &path;
    }
    while let Some(shorter) = ["/", "./", "../"].iter().find_map(|start| rest.strip_prefix(start)) {
        rest = shorter;
    }
    rest.to_owned()
}

/// `literal` with `{}` for each `$name` or `\(name)`, in the languages that put a value there.
fn with_braces<'a>(literal: &'a str, extension: &str) -> Cow<'a, str> {
    static PLACEHOLDER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$[A-Za-z_][A-Za-z0-9_]*|\\\([^)]*\)").ok());
    if matches!(extension, "kt" | "dart" | "scala" | "swift" | "jl")
        && let Some(placeholder) = &*PLACEHOLDER
    {
        return placeholder.replace_all(literal, "{}");
    }
    literal.into()
}

/// The text around `{name}`, `${name}`, `#{name}`, `%s`, `%02d` and `*`. There is always one piece.
fn fixed_pieces(mut template: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(start) = template.find(['{', '%', '*']) {
        let length = match template.as_bytes()[start] {
            b'{' => template[start..].find('}'),
            b'%' => template[start..].find(|letter: char| letter.is_ascii_alphabetic()),
            _ => Some(0),
        };
        let Some(length) = length else { break };
        pieces.push(template[..start].trim_end_matches(['$', '#']));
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
