//! Leaves files that are still being written, with their sidecars, as the last pass knew them.

use std::collections::BTreeSet;

use crate::model::listing::{Entry, EntryKind, Listing, Stamp, child};
use crate::tree::Layout;

pub(super) struct Postponed<'a> {
    layout: &'a Layout,
    /// The paths of assets, never of sidecars.
    files: BTreeSet<String>,
}

impl<'a> Postponed<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, files: BTreeSet::new() }
    }

    /// Puts the `old` entries of each of `busy` back into the `new` listing of `folder`. A file is not
    /// postponed if it or its sidecar is gone, since that may be half of a move.
    pub fn hold_back(&mut self, busy: &[String], folder: &str, old: &Listing, new: &mut Listing) {
        let owner = |name| self.layout.owner_of(name).unwrap_or(name);
        let prefix = child(folder, "");
        let mut names: BTreeSet<&str> = BTreeSet::new();
        for path in busy {
            names.extend(path.strip_prefix(&prefix).filter(|name| !name.contains('/')).map(owner));
        }
        if names.is_empty() {
            return;
        }
        let files: BTreeSet<&str> =
            new.entries().filter(|entry| entry.kind == EntryKind::File).map(|entry| entry.name).collect();
        names.retain(|name| files.contains(name));
        for gone in old.entries().filter(|entry| entry.kind != EntryKind::File || !files.contains(entry.name)) {
            names.remove(self.layout.owner_of(gone.name).unwrap_or(gone.name));
        }
        if names.is_empty() {
            return;
        }
        let is_held = |entry: &Entry| names.contains(self.layout.owner_of(entry.name).unwrap_or(entry.name));
        let entries = new.entries().filter(|entry| !is_held(entry)).chain(old.entries().filter(is_held));
        *new = Listing::new(Stamp::UNTRUSTED, entries.collect());
        self.files.extend(names.iter().map(|name| child(folder, name)));
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains(path)
    }
}
