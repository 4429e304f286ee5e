//! The committed registry: what it lists, what it should list, and where the two disagree.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::io;

use crate::catalog::{Reader, Wait, guid_key};
use crate::model::{ParseError, Problem, ProblemCode, Result};
use crate::registry::{self, Entry, FILE};
use crate::tree::{Files, is_absent};

const RUN_LOCK: &str = "Run `assetdb lock`, and commit the registry.";

/// What the registry lists; `None` if there is none.
pub(crate) fn read(files: &dyn Files) -> Result<Option<Vec<Entry>>, Problem> {
    let unreadable = |error| stale(FILE, format!("it cannot be read: {error}\nCheck its permissions."));
    let Some(bytes) = bytes(files).map_err(unreadable)? else { return Ok(None) };
    registry::parse(&bytes).map(Some).map_err(|ParseError { cause, line, .. }| {
        let remedy = match registry::newer_version(&bytes) {
            Some(_) => "Upgrade assetdb.",
            None => "Run `assetdb lock` to write it again.",
        };
        stale(FILE, format!("{cause}\nThe file is untouched. {remedy}")).at(line)
    })
}

/// What the registry lists; nothing if it is absent or cannot be used.
pub(crate) fn entries(files: &dyn Files) -> Vec<Entry> {
    read(files).ok().flatten().unwrap_or_default()
}

pub(crate) fn bytes(files: &dyn Files) -> io::Result<Option<Vec<u8>>> {
    match files.read(FILE, registry::MAX_BYTES) {
        Err(error) if is_absent(&error) => Ok(None),
        bytes => bytes.map(Some),
    }
}

/// Each way in which the registry differs from the catalog.
pub(crate) fn problems(catalog: &Reader, files: &dyn Files) -> Result<Vec<Problem>> {
    match read(files) {
        Ok(None) => Ok(Vec::new()),
        Ok(Some(listed)) => Ok(differences(&listed, &wanted(catalog, files, &listed)?)),
        Err(problem) => Ok(vec![problem]),
    }
}

pub(crate) fn stale(path: impl std::fmt::Display, message: String) -> Problem {
    Problem::new(ProblemCode::StaleRegistry, path, message)
}

/// What the registry should list. Where this checkout cannot know a file's GUID or content, what
/// `old` says of it stands.
pub(crate) fn wanted(reader: &Reader, files: &dyn Files, old: &[Entry]) -> Result<Vec<Entry>> {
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
    Ok(with_those_not_checked_out(files, entries, old))
}

/// `entries`, and those of `old` that the repository has and this checkout leaves out.
fn with_those_not_checked_out(files: &dyn Files, mut entries: Vec<Entry>, old: &[Entry]) -> Vec<Entry> {
    let mut guids: HashSet<_> = entries.iter().map(|entry| entry.guid).collect();
    let absent = LazyCell::new(|| files.not_checked_out());
    entries
        .extend(old.iter().filter(|entry| guids.insert(entry.guid) && absent.includes(entry.path.as_str())).cloned());
    entries
}

/// `entries`, and those of `old` that are gone while something still names their GUID. Only the
/// registry can tell a fresh clone that such a GUID was an asset, so only `lock` drops them.
pub(crate) fn with_those_still_named(reader: &Reader, mut entries: Vec<Entry>, old: &[Entry]) -> Result<Vec<Entry>> {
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
pub(crate) fn is_equivalent(listed: &[Entry], wanted: &[Entry]) -> bool {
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
