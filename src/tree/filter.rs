//! Which names in a project are catalogued. A user's git configuration has no say.

use std::collections::HashMap;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;

use super::{FileType, Files, is_absent};
use crate::model::listing::IGNORE_FILE;
use crate::model::listing::{ancestors, child, is_within, parent};
use crate::model::{SidecarFormat, text};

const MAX_IGNORE_FILE: u64 = 4 << 20;
/// Where the Finder keeps a folder's custom icon.
const FINDER_ICON: &str = "Icon\r";
/// Files that build tools put in the folders that they fill.
const BUILD_MARKERS: [&str; 5] = ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg", "project.assets.json", "build.ninja"];

/// An engine's rules for which files and folders are catalogued.
pub(crate) trait TreeRules: Send + Sync {
    /// The sidecars that a file may have, the one that rules first. There are at most two.
    fn sidecar_formats(&self) -> &'static [SidecarFormat];

    /// Whether a file or folder with this name is left out, unless an ignore file says otherwise.
    fn is_hidden(&self, name: &str, is_folder: bool) -> bool;

    /// Whether folders have GUIDs.
    fn folders_are_assets(&self) -> bool {
        false
    }

    /// What to do with a folder below a source directory; `has` says whether a path exists in it.
    fn judge_folder(&self, _has: &dyn Fn(&str) -> bool) -> FolderRule {
        FolderRule::Walk
    }
}

/// See [`TreeRules::judge_folder`].
pub(crate) enum FolderRule {
    Walk,
    /// As `Walk`, but a change further down may change the rule, so the folder is listed by every pass.
    WalkEachTime,
    /// The engine itself skips it.
    Skip,
    /// It is a project of the named engine, and the user is told that it is skipped.
    OtherProject(&'static str),
}

/// Where a project keeps its assets.
#[derive(Clone)]
pub(crate) struct Layout {
    pub rules: &'static dyn TreeRules,
    /// The folders to walk, none inside another. The empty one is the project root.
    pub roots: Vec<String>,
    /// The source directories. All else that is walked is code.
    pub sources: Vec<String>,
    pub follow_links: bool,
    /// Our own files, where a root would otherwise take them in.
    pub excluded: Vec<String>,
}

impl Layout {
    /// Whether a walked file is read for its references alone: it gets no sidecar, and is never cooked or packed.
    pub fn is_code(&self, path: &str) -> bool {
        !self.sources.iter().any(|source| is_within(path, source))
    }

    /// Whether a folder outside the sources holds what a build made, or other people's packages.
    pub fn is_generated(&self, folder: &str, has: &dyn Fn(&str) -> bool) -> bool {
        let holds_sources = self.sources.iter().any(|source| is_within(source, folder));
        self.is_code(folder)
            && !holds_sources
            && (folder.rsplit('/').next() == Some("node_modules") || BUILD_MARKERS.into_iter().any(has))
    }

    /// The folder of `path`, if a change in it may change the [`FolderRule`] of the folder above.
    pub fn deciding_folder<'a>(&self, path: &'a str) -> Option<&'a str> {
        let folder = parent(path);
        let name = folder.rsplit('/').next()?;
        matches!(self.rules.judge_folder(&|marker| marker == name), FolderRule::WalkEachTime).then_some(folder)
    }

    /// The sidecars that a file may have, the one that rules first.
    pub fn sidecars(&self) -> &'static [SidecarFormat] {
        self.rules.sidecar_formats()
    }

    /// Whether `name` in `folder` would be left out, as it is where an ignore file cannot be used.
    pub fn hides(&self, files: &dyn Files, folder: &str, name: &str, is_folder: bool) -> bool {
        let filter = Filter::new(files, self);
        filter.chain(folder).map_or(true, |chain| filter.hides(&chain, folder, name, is_folder))
    }

    /// Those of the `entries` of `folder` that would not be left out.
    pub fn visible(
        &self,
        files: &dyn Files,
        folder: &str,
        mut entries: Vec<(FileType, String)>,
    ) -> Vec<(FileType, String)> {
        let filter = Filter::new(files, self);
        let chain = filter.chain(folder).unwrap_or_default();
        entries.retain(|(file_type, name)| !filter.hides(&chain, folder, name, *file_type == FileType::Folder));
        entries
    }

    /// Says of a file or folder, which need not exist, whether a walk would take it in.
    pub fn would_walk<'a>(&'a self, files: &'a dyn Files) -> impl Fn(&str, bool) -> bool + 'a {
        let filter = Filter::new(files, self);
        move |path, is_folder| {
            let Some(root) = self.roots.iter().find(|root| is_within(path, root)) else {
                return is_folder && self.roots.iter().any(|root| is_within(root, path));
            };
            !ancestors(path).take_while(|step| step.len() > root.len()).any(|step| {
                let (folder, name) = step.rsplit_once('/').unwrap_or(("", step));
                filter.chain(folder).is_ok_and(|chain| filter.hides(&chain, folder, name, is_folder || step != path))
            })
        }
    }

    /// The first of `files`, all below `from`, that would be left out if that folder were at `to`.
    pub fn first_hidden_at<'a>(
        &self,
        tree: &dyn Files,
        from: &str,
        to: &str,
        mut files: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let filter = Filter { relocated: Some((from, to)), ..Filter::new(tree, self) };
        files.find(|file| {
            let path = format!("{to}{}", &file[from.len()..]);
            let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            ends.filter(|&end| end > to.len()).any(|end| {
                let folder = parent(&path[..end]);
                let name = &path[folder.len() + 1..end];
                filter.chain(folder).map_or(true, |chain| filter.hides(&chain, folder, name, end < path.len()))
            })
        })
    }

    /// The name of the file that `name` would be a sidecar of.
    pub fn owner_of<'a>(&self, name: &'a str) -> Option<&'a str> {
        self.sidecars().iter().find_map(|format| name.strip_suffix(format.suffix())).filter(|owner| !owner.is_empty())
    }
}

/// The `.ghostignore` files of one pass, each read when it is first needed.
pub(super) struct Filter<'a> {
    files: &'a dyn Files,
    layout: &'a Layout,
    chains: Mutex<HashMap<String, Chain>>,
    /// A folder, and the path at which its ignore files are taken to be.
    relocated: Option<(&'a str, &'a str)>,
}

/// The rules that hold in one folder, with the folder that each came from, innermost first.
#[derive(Clone, Default)]
pub(super) struct Chain(Vec<Arc<(String, Gitignore)>>);

impl<'a> Filter<'a> {
    pub fn new(files: &'a dyn Files, layout: &'a Layout) -> Self {
        Self { files, layout, chains: Mutex::default(), relocated: None }
    }

    /// Fails if an ignore file cannot be used: going on would catalogue what it hides.
    pub fn chain(&self, folder: &str) -> Result<Chain, (String, String)> {
        if let Some(chain) = self.chains.lock().get(folder) {
            return Ok(chain.clone());
        }
        let mut chain = if folder.is_empty() { Chain::default() } else { self.chain(parent(folder))? };
        let path = match self.relocated.filter(|(_, to)| is_within(folder, to)) {
            Some((from, to)) => child(&format!("{from}{}", &folder[to.len()..]), IGNORE_FILE),
            None => child(folder, IGNORE_FILE),
        };
        match self.files.read(&path, MAX_IGNORE_FILE) {
            Ok(bytes) => {
                chain.0.insert(0, Arc::new((folder.to_owned(), parse(&bytes).map_err(|cause| (path, cause))?)))
            }
            Err(error) if is_absent(&error) => {}
            Err(error) => return Err((path, format!("cannot be read: {error}"))),
        }
        self.chains.lock().insert(folder.to_owned(), chain.clone());
        Ok(chain)
    }

    /// Whether `name` in `folder` is left out. A `!` rule brings back what is hidden by default.
    pub fn hides(&self, chain: &Chain, folder: &str, name: &str, is_folder: bool) -> bool {
        let is_named = |path: &String| path.ends_with(name) && *path == child(folder, name);
        if name == ".git" || self.layout.excluded.iter().any(is_named) {
            return true;
        }
        for rules in &chain.0 {
            let inside = folder[rules.0.len()..].trim_start_matches('/');
            match rules.1.matched(child(inside, name), is_folder) {
                Match::None => {}
                verdict => return verdict.is_ignore(),
            }
        }
        name == FINDER_ICON || self.layout.rules.is_hidden(name, is_folder)
    }
}

fn parse(bytes: &[u8]) -> Result<Gitignore, String> {
    let mut builder = GitignoreBuilder::new(".");
    for (line, number) in text::decode_lines(bytes).lines().zip(1..) {
        // Git reads braces as plain text; this matcher would take them for alternatives.
        let literal = line.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}");
        builder
            .add_line(None, &literal)
            .map_err(|error| format!("line {number}: {error}; correct or remove that line"))?;
    }
    builder.build().map_err(|error| error.to_string())
}

/// Why Windows could not hold a file of this name, if it could not.
pub(crate) fn windows_objection(name: &str) -> Option<String> {
    if let Some(character) = name.chars().find(|character| r#"<>:"|?*"#.contains(*character)) {
        return Some(format!("Windows does not allow `{character}` in a name"));
    }
    if name.ends_with(['.', ' ']) {
        return Some("Windows does not allow a name to end in a dot or a space".to_owned());
    }
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let is_device = match stem.as_bytes() {
        [word @ .., b'1'..=b'9'] if word.len() == 3 => {
            [b"com", b"lpt"].iter().any(|port| word.eq_ignore_ascii_case(*port))
        }
        word => [b"con", b"prn", b"aux", b"nul"].iter().any(|device| word.eq_ignore_ascii_case(*device)),
    };
    is_device.then(|| format!("Windows reserves the name `{stem}` for a device"))
}
