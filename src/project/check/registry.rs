//! The committed registry: what it should list, writing it, and where it disagrees with the tree.

use std::collections::{HashMap, HashSet};
use std::io;

use crate::catalog::{Ending, Fact, Reader, Wait, guid_key};
use crate::model::listing::Stamp;
use crate::model::{AssetPath, Error, Fault, Problem, ProblemCode, Result, Severity};
use crate::project::library::TreeLock;
use crate::project::pass::{Mode, Request};
use crate::project::{AssetDb, Edited, Step, StepKind};
use crate::registry::{self, Entry, FILE};
use crate::tree::git::Git;
use crate::tree::{is_absent, now, write};

const RUN_LOCK: &str = "Run `assetdb lock`, and commit the registry.";

impl AssetDb {
    /// Writes `AssetRegistry.ron`, a list of each asset's GUID, path and content for committing.
    /// From then on, syncs keep it current and [`check`](Self::check) compares the tree with it.
    ///
    /// Missing sidecars are written as in a sync. A registry that means
    /// the same already keeps its bytes; one with merge markers is replaced. The result's problems
    /// are the files whose GUID or content is not known.
    ///
    /// # Errors
    /// [`Error::TooNew`] for a later release's registry; [`Error::Refused`] in a Unity or Godot
    /// project.
    pub fn lock(&self) -> Result<Edited> {
        self.require_writable(false)?;
        let lock = self.lock_tree()?;
        let failed = |action| Error::io(action, self.root().join(FILE));
        let before = self.registry_bytes().map_err(failed("read"))?;
        if let Some(found) = before.as_deref().and_then(registry::newer_version) {
            return Err(Error::TooNew { path: self.root().join(FILE), found, supported: registry::VERSION });
        }
        self.pass(&lock, &Request::new(Mode::Sync))?;

        let current = self.registry_bytes().map_err(failed("read"))?;
        let listed = current.as_deref().map(registry::parse).and_then(Result::ok);
        let old = listed.clone().unwrap_or_else(|| registry::salvage(current.as_deref().unwrap_or_default()));
        let wanted = self.read(|reader| wanted(reader, &old))?;
        let (count, is_current) = (wanted.len(), listed.is_some_and(|listed| is_equivalent(&listed, &wanted)));
        if !is_current {
            write::replace(&self.root().join(FILE), &registry::render(wanted)).map_err(failed("write"))?;
        }

        let mut edited = Edited { problems: self.problems()?, ..Edited::default() };
        edited.problems.retain(|problem| {
            use ProblemCode::{BadSidecar, DuplicateGuid, LfsPointer, MissingSidecar, Unreadable};
            matches!(problem.code, BadSidecar | DuplicateGuid | LfsPointer | MissingSidecar | Unreadable)
        });
        if !is_current || current != before {
            let detail = format!("{count} asset{}", if count == 1 { "" } else { "s" });
            edited.steps.push(Step::new(StepKind::Written, &AssetPath::trusted(FILE)).detailed(detail));
        }
        Ok(edited)
    }

    /// Rewrites the registry, if there is one and it no longer means what the catalog does.
    pub(crate) fn keep_registry_current(&self, _lock: &TreeLock) -> Result<Vec<Problem>> {
        let Ok(file) = self.files().stat(FILE) else { return Ok(Vec::new()) };
        let (generation, agreed) =
            self.read(|reader| Ok((reader.fact(Fact::Generation)?, reader.fact(Fact::Registry)?)))?;
        let stamp = file.trusted_stamp(now());
        let state = (stamp != Stamp::UNTRUSTED).then(|| Stamp::of(&[generation.unwrap_or(0) as u64, stamp.0]).0 as i64);
        if state.is_some() && state == agreed || Git::find(self.root()).is_some_and(|git| git.activity().is_busy()) {
            return Ok(Vec::new());
        }
        let warning = |problem| Ok(vec![Problem { severity: Severity::Warning, ..problem }]);
        let old = match self.read_registry() {
            Ok(Some(old)) => old,
            Ok(None) => return Ok(Vec::new()),
            Err(problem) => return warning(problem),
        };
        let wanted = self.read(|reader| with_those_still_named(reader, wanted(reader, &old)?, &old))?;
        if !is_equivalent(&old, &wanted) {
            if let Err(error) = write::replace(&self.root().join(FILE), &registry::render(wanted)) {
                return warning(stale(
                    FILE,
                    format!("it cannot be brought up to date: {error}\nThe next sync tries again."),
                ));
            }
        } else if let Some(state) = state {
            self.0.library.catalog().write(Ending::Commit, |writer| writer.set_fact(Fact::Registry, state))?;
        }
        Ok(Vec::new())
    }

    /// What the registry lists; nothing if it is absent or cannot be used.
    pub(crate) fn registered(&self) -> Vec<Entry> {
        self.read_registry().ok().flatten().unwrap_or_default()
    }

    /// Each way in which the registry differs from the catalog.
    pub(super) fn registry_problems(&self) -> Result<Vec<Problem>> {
        match self.read_registry() {
            Ok(None) => Ok(Vec::new()),
            Ok(Some(listed)) => Ok(differences(&listed, &self.read(|reader| wanted(reader, &listed))?)),
            Err(problem) => Ok(vec![problem]),
        }
    }

    fn read_registry(&self) -> Result<Option<Vec<Entry>>, Problem> {
        let bytes = self
            .registry_bytes()
            .map_err(|error| stale(FILE, format!("it cannot be read: {error}\nCheck its permissions.")))?;
        let Some(bytes) = bytes else { return Ok(None) };
        registry::parse(&bytes).map(Some).map_err(|Fault { cause, line, .. }| {
            let remedy = if registry::newer_version(&bytes).is_some() {
                "Upgrade assetdb."
            } else {
                "Run `assetdb lock` to write it again."
            };
            stale(FILE, format!("{cause}\nThe file is untouched. {remedy}")).at(line)
        })
    }

    fn registry_bytes(&self) -> io::Result<Option<Vec<u8>>> {
        match self.files().read(FILE, registry::MAX_BYTES) {
            Err(error) if is_absent(&error) => Ok(None),
            bytes => bytes.map(Some),
        }
    }
}

fn stale(path: impl std::fmt::Display, message: String) -> Problem {
    Problem::new(ProblemCode::StaleRegistry, path, message)
}

/// What the registry should list. Where this checkout cannot know a file's GUID or content, what
/// `old` says of it stands.
fn wanted(reader: &Reader, old: &[Entry]) -> Result<Vec<Entry>> {
    let by_guid: HashMap<_, _> = old.iter().map(|entry| (entry.guid, entry)).collect();
    let pointers: HashSet<_> =
        reader.problem_files(ProblemCode::LfsPointer)?.into_iter().map(|(_, path)| path).collect();
    let mut unknown: HashSet<_> =
        reader.problem_files(ProblemCode::Unreadable)?.into_iter().map(|(_, path)| path).collect();
    let mut entries = Vec::with_capacity(old.len());
    for (guid, path, content, is_saved) in reader.identities()? {
        if !is_saved {
            unknown.insert(path.to_string());
        } else if !pointers.contains(path.as_str()) {
            entries.push(Entry { guid, path, content });
        } else if let Some(entry) = by_guid.get(&guid) {
            entries.push(Entry { guid, path, content: entry.content });
        }
    }
    if !unknown.is_empty() {
        let mut guids: HashSet<_> = entries.iter().map(|entry| entry.guid).collect();
        let mut paths: HashSet<_> = entries.iter().map(|entry| entry.path.clone()).collect();
        let is_unknown = |entry: &&Entry| {
            let path = entry.path.as_str();
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            unknown.contains(path) || folders.any(|folder| unknown.contains(folder))
        };
        entries.extend(
            old.iter()
                .filter(is_unknown)
                .filter(|entry| paths.insert(entry.path.clone()) && guids.insert(entry.guid))
                .cloned(),
        );
    }
    Ok(entries)
}

/// `entries`, and those of `old` that are gone while something still names their GUID. Only the
/// registry can tell a fresh clone that such a GUID was an asset, so only `lock` drops them.
fn with_those_still_named(reader: &Reader, mut entries: Vec<Entry>, old: &[Entry]) -> Result<Vec<Entry>> {
    let mut guids: HashSet<_> = entries.iter().map(|entry| entry.guid).collect();
    for entry in old.iter().filter(|entry| guids.insert(entry.guid)) {
        let is_named = !reader.waiting(guid_key(entry.guid), Wait::Link)?.is_empty();
        if is_named && reader.id_at(entry.path.as_str())?.is_none() {
            entries.push(entry.clone());
        }
    }
    Ok(entries)
}

/// Whether both list the same, in whatever order and Unicode form.
fn is_equivalent(listed: &[Entry], wanted: &[Entry]) -> bool {
    listed.len() == wanted.len() && differences(listed, wanted).is_empty()
}

fn differences(listed: &[Entry], wanted: &[Entry]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut unmatched = HashMap::with_capacity(listed.len());
    for entry in listed {
        if unmatched.insert(entry.guid, entry).is_some() {
            problems.push(stale(FILE, format!("it lists GUID {} more than once\n{RUN_LOCK}", entry.guid)));
        }
    }
    let mut unlisted = HashMap::new();
    for entry in wanted {
        let cause = match unmatched.remove(&entry.guid) {
            None => {
                unlisted.insert(&entry.path, entry.guid);
                continue;
            }
            Some(old) if !registry::is_same_path(&old.path, &entry.path) => {
                format!("the registry lists it at {}", old.path)
            }
            Some(old) if old.content != entry.content => "its content is not what the registry lists".to_owned(),
            Some(_) => continue,
        };
        problems.push(stale(&entry.path, format!("{cause}\n{RUN_LOCK}")));
    }
    for old in unmatched.into_values() {
        problems.push(match unlisted.remove(&old.path) {
            Some(new) => stale(
                &old.path,
                format!("its GUID is {new}, but the registry lists {}\nRestore its sidecar; or, if the change is meant, run `assetdb lock`.", old.guid),
            ),
            None => stale(&old.path, format!("the registry lists it with GUID {}, but it is gone\nRestore it; or, if it is meant to go, run `assetdb lock`.", old.guid)),
        });
    }
    problems.extend(unlisted.into_keys().map(|path| stale(path, format!("the registry does not list it\n{RUN_LOCK}"))));
    problems
}
