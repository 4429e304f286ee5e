//! What one folder held when it was last looked at, as one compact blob.

pub(crate) const CONFIG_FILE: &str = "Assets.toml";
pub(crate) const IGNORE_FILE: &str = ".ghostignore";

/// A digest of a file's size, times and id. Equal stamps are taken to mean equal content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(pub u64);

impl Stamp {
    /// Matches nothing, so the file is read again on the next pass.
    pub const UNTRUSTED: Self = Self(0);
    /// For what has no content to go stale: a subfolder's entry, or a file known to be absent.
    pub const CONSTANT: Self = Self(1);

    pub fn of(parts: &[u64]) -> Self {
        // Each step is a bijection, so a change to any one part always changes the state.
        let mixed = parts.iter().fold(0x243f_6a88_85a3_08d3_u64, |state, part| {
            let state = (state ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            state ^ (state >> 29)
        });
        Self(mixed.max(2))
    }

    pub fn vouches_for(self, current: Self) -> bool {
        self != Self::UNTRUSTED && self == current
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Folder,
    /// A temporary file of ours, listed so that it can be removed once it is old.
    Temporary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry<'a> {
    pub name: &'a str,
    pub kind: EntryKind,
    pub stamp: Stamp,
}

/// The folder's own stamp, then for each entry in name order: kind, stamp, name length, name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Listing(pub Vec<u8>);

impl Listing {
    pub fn new(stamp: Stamp, mut entries: Vec<Entry<'_>>) -> Self {
        entries.sort_by(|a, b| a.name.cmp(b.name));
        entries.dedup_by_key(|entry| entry.name);
        let mut bytes = Vec::with_capacity(8 + entries.iter().map(|entry| 11 + entry.name.len()).sum::<usize>());
        bytes.extend(stamp.0.to_le_bytes());
        for entry in entries {
            bytes.push(entry.kind as u8);
            bytes.extend(entry.stamp.0.to_le_bytes());
            bytes.extend((entry.name.len() as u16).to_le_bytes());
            bytes.extend(entry.name.as_bytes());
        }
        Self(bytes)
    }

    pub fn stamp(&self) -> Stamp {
        self.0.first_chunk().map_or(Stamp::UNTRUSTED, |bytes| Stamp(u64::from_le_bytes(*bytes)))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut rest = self.0.get(8..).unwrap_or_default();
        std::iter::from_fn(move || {
            let (kind, tail) = rest.split_first()?;
            let (stamp, tail) = tail.split_first_chunk()?;
            let (length, tail) = tail.split_first_chunk()?;
            let (name, tail) = tail.split_at_checked(u16::from_le_bytes(*length).into())?;
            rest = tail;
            Some(Entry {
                name: std::str::from_utf8(name).ok()?,
                kind: *[EntryKind::File, EntryKind::Folder, EntryKind::Temporary].get(usize::from(*kind))?,
                stamp: Stamp(u64::from_le_bytes(*stamp)),
            })
        })
    }

    /// This listing with the folder and the files `names` marked to be looked at again. Names that
    /// it lacks are added, so that their absence too counts as a change.
    pub fn distrusting<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let doubted = names.into_iter().map(|name| Entry { name, kind: EntryKind::File, stamp: Stamp::UNTRUSTED });
        Self::new(Stamp::UNTRUSTED, doubted.chain(self.entries()).collect())
    }
}

/// The path of `name` inside `folder`, where the empty folder is the project root.
pub(crate) fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// The folder that holds `path`.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `path`, then each folder above it, and last the project root, which is empty.
pub(crate) fn up_to_root(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// Whether `path` is `folder` or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `path`, then each folder above it, short of the project root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    up_to_root(path).take_while(|path| !path.is_empty())
}
