//! From two listings of a folder to the files that need reading.

use std::collections::BTreeMap;

use crate::model::listing::{Entry, EntryKind, IGNORE_FILE, Listing, child};
use crate::model::{AssetPath, SidecarFormat};

/// A path that an asset has, had or could have, with what lies there now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ChangedPath {
    pub path: AssetPath,
    pub entry: Option<EntryKind>,
    /// Whether the stored fingerprint can no longer be relied on.
    pub content_changed: bool,
    /// For each of the project's sidecar formats, whether there is such a file.
    pub sidecars: [bool; 2],
}

/// The paths in `folder` in which the file or a sidecar differs between `old` and `new`, and those
/// for which `also` says so, by name.
pub(crate) fn triage(
    folder: &str,
    old: &Listing,
    new: &Listing,
    folders_are_assets: bool,
    formats: &[SidecarFormat],
    also: impl Fn(&str) -> bool,
) -> Vec<ChangedPath> {
    let is_catalogued = |entry: &Entry| entry.kind != EntryKind::Temporary && entry.name != IGNORE_FILE;
    let old: Vec<_> = old.entries().filter(is_catalogued).collect();
    let new: Vec<_> = new.entries().filter(is_catalogued).collect();
    let find = |entries: &[Entry<'_>], name: &str| {
        entries
            .binary_search_by(|entry| entry.name.cmp(name))
            .ok()
            .map(|index| (entries[index].kind, entries[index].stamp))
    };

    let present = new.iter().map(|entry| {
        let same =
            find(&old, entry.name).is_some_and(|(kind, stamp)| kind == entry.kind && stamp.vouches_for(entry.stamp));
        (entry, !same)
    });
    let is_gone = |entry: &&Entry| find(&new, entry.name).is_none_or(|(kind, _)| kind != entry.kind);
    let vanished = old.iter().filter(is_gone).map(|entry| (entry, true));
    let mut touched: BTreeMap<&str, bool> = BTreeMap::new();
    for (entry, changed) in present.chain(vanished) {
        let mut touch = |name, content_changed| {
            if changed || also(name) {
                *touched.entry(name).or_default() |= content_changed;
            }
        };
        let owner = formats.iter().find_map(|format| Some((entry.name.strip_suffix(format.suffix())?, *format)));
        match owner.filter(|(owner, _)| entry.kind == EntryKind::File && !owner.is_empty()) {
            Some((owner, format)) => {
                touch(owner, false);
                // Only its content can say whether a `.meta` in a native project is itself an asset.
                if format == SidecarFormat::Json {
                    touch(entry.name, changed);
                }
            }
            None if entry.kind == EntryKind::Folder && !folders_are_assets => {}
            None => touch(entry.name, changed),
        }
    }

    let mut sidecar = String::new();
    let changed_path = |(name, content_changed): (&str, bool)| {
        let sidecars = [0, 1].map(|index| {
            formats.get(index).is_some_and(|format| {
                name.clone_into(&mut sidecar);
                sidecar.push_str(format.suffix());
                find(&new, &sidecar).is_some_and(|(kind, _)| kind == EntryKind::File)
            })
        });
        let entry = find(&new, name).map(|(kind, _)| kind);
        ChangedPath { path: AssetPath::trusted(child(folder, name)), entry, content_changed, sidecars }
    };
    touched.into_iter().map(changed_path).collect()
}
