//! Carries out a move so that stopping at any point loses nothing.
//!
//! A file is never without its sidecar: a copy of that waits at the destination before the file is
//! renamed. So GUIDs are safe even without the journal, which only lets the next run finish the
//! job. Every step looks at the disk first, and so can be taken again, or backwards, from any state.
//!
//! A `[vcs]` command that moves files itself takes a file and its sidecar one after the other. Between
//! the two, it is the journal that keeps them together.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::patch::Patch;
use crate::config::vcs::VcsAction;
use crate::import::key::{decode, encode};
use crate::model::{AssetPath, Error, Fingerprint, Result, is_disk_full};
use crate::tree::{is_absent, os, write};
use crate::workspace::vcs::Vcs;
use crate::workspace::{TreeLock, Workspace};

const FILE: &str = "Move.journal";
const MAGIC: &[u8] = b"assetdb move 1\n";

/// All that one move changes, in order.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// To be made, each before those inside it.
    pub folders: Vec<AssetPath>,
    pub renames: Vec<Rename>,
    pub patches: Vec<Patch>,
    /// For those of `folders` that get a sidecar: the folder, the sidecar and its content. It must stay the last field that is stored.
    pub folder_sidecars: Vec<(AssetPath, AssetPath, Vec<u8>)>,
    /// The folders whose files were moved one by one, each before those inside it. After a kill they stay, empty.
    #[serde(skip)]
    pub emptied: Vec<AssetPath>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rename {
    pub from: AssetPath,
    pub to: AssetPath,
    /// The sidecars that go along, each as a pair of paths.
    pub sidecars: Vec<(AssetPath, AssetPath)>,
}

/// From where, and to where.
type Move<'a> = (&'a AssetPath, &'a AssetPath);

/// Makes the whole move, or on an error none of it.
pub(super) fn carry_out(workspace: &Workspace, lock: &TreeLock, vcs: &Vcs, journal: &Journal) -> Result<()> {
    finish_interrupted_move(workspace, lock)?;
    let file = workspace.library.folder().join(FILE);
    write::create(&file, &[MAGIC, &encode(journal)].concat()).map_err(Error::io("write", &file))?;
    let root = &workspace.root;
    let mut announced = Vec::new();
    let mut outcome = journal.announce(root, vcs, &mut announced).and_then(|()| journal.forward(root));
    if let Err(error) = outcome {
        outcome = match journal.undo(root, vcs, &announced) {
            Ok(remark) => Err(with_remark(error, &remark)),
            Err(second) => {
                let remark = format!(
                    "It cannot be undone either: {second}\nFix that; the next sync then completes the edit or takes it back."
                );
                return Err(with_remark(error, &remark));
            }
        };
    } else {
        for folder in journal.emptied.iter().rev() {
            let _ = fs::remove_dir(root.join(folder));
        }
    }
    // One that stays behind is merely played again, to no effect.
    let _ = write::remove(&file);
    outcome
}

/// `error`, with a last line that says what became of the edit.
pub(super) fn with_remark(error: Error, remark: &str) -> Error {
    match error {
        Error::Io { action, path, source } => {
            Error::Io { action, path, source: io::Error::new(source.kind(), format!("{source}\n{remark}")) }
        }
        Error::Refused(message) => Error::Refused(format!("{message}\n{remark}")),
        Error::Catalog(message) => Error::Catalog(format!("{message}\n{remark}")),
        other => other,
    }
}

/// Completes a move whose process died, or takes it back if no file had moved yet. Returns whether there was one.
pub(crate) fn finish_interrupted_move(workspace: &Workspace, _lock: &TreeLock) -> Result<bool> {
    let file = workspace.library.folder().join(FILE);
    let bytes = match fs::read(&file) {
        Err(error) if is_absent(&error) => return Ok(false),
        bytes => bytes.map_err(Error::io("read", &file))?,
    };
    let roots = &workspace.setup()?.layout.roots;
    let is_among_sources = |path: &AssetPath| roots.iter().any(|root| path.is_under(root));
    // The first release's journal ends before `folder_sidecars`. A zero is an empty list, and is ignored after a full one.
    let journal = bytes.strip_prefix(MAGIC).and_then(|bytes| decode::<Journal>(&[bytes, &[0]].concat()));
    let outcome = match journal.filter(|journal| journal.paths().all(is_among_sources)) {
        Some(journal) if journal.has_begun(&workspace.root) => journal.forward(&workspace.root),
        Some(journal) => journal.backward(&workspace.root),
        None => Ok(()),
    };
    let files_have_changed = matches!(&outcome, Err(Error::Io { source, .. }) if is_absent(source) || source.kind() == ErrorKind::AlreadyExists);
    if outcome.is_ok() || files_have_changed {
        write::remove(&file).map_err(Error::io("remove", &file))?;
    }
    let Err(error) = outcome else { return Ok(true) };
    let remedy = if files_have_changed {
        "the files have changed since, so run `assetdb check`".to_owned()
    } else {
        format!("fix that, or delete {} to leave the files as they are", file.display())
    };
    Err(Error::refused(format!("an interrupted move cannot be finished: {error}; {remedy}")))
}

/// For a project that may not be changed, so that a move in it cannot be finished.
pub(crate) fn require_no_interrupted_move(workspace: &Workspace) -> Result<()> {
    if workspace.library.folder().join(FILE).exists() {
        return Err(Error::refused("an edit was cut short; a sync finishes it if the project is opened for writing"));
    }
    Ok(())
}

impl Journal {
    /// The files that do not hold what their patches should have made of them.
    pub fn unpatched(&self, workspace: &Workspace) -> impl Iterator<Item = &AssetPath> {
        let is_patched = |patch: &Patch| {
            fs::read(workspace.on_disk(&patch.path)).is_ok_and(|bytes| Fingerprint::of(&bytes) == patch.after)
        };
        self.patches.iter().filter(move |patch| !is_patched(patch)).map(|patch| &patch.path)
    }

    fn paths(&self) -> impl Iterator<Item = &AssetPath> {
        let renamed = self.renames.iter().flat_map(Rename::pairs).flat_map(|(from, to)| [from, to]);
        let folder_sidecars = self.folder_sidecars.iter().map(|(_, sidecar, _)| sidecar);
        self.folders.iter().chain(folder_sidecars).chain(renamed).chain(self.patches.iter().map(|patch| &patch.path))
    }

    fn has_begun(&self, root: &Path) -> bool {
        self.renames.iter().any(|rename| Pair::new(root, &rename.from, &rename.to).presence() == (false, true))
    }

    fn make_folders(&self, root: &Path) -> Result<()> {
        for folder in &self.folders {
            fs::create_dir_all(root.join(folder)).map_err(Error::io("make the folder", root.join(folder)))?;
            if let Some((sidecar, bytes)) = self.sidecar_of(root, folder).filter(|(sidecar, _)| !sidecar.exists()) {
                write::create(&sidecar, bytes).map_err(Error::io("write", &sidecar))?;
            }
        }
        Ok(())
    }

    /// Runs the `move` command, if there is one, and lists in `announced` the moves that it accepted.
    fn announce<'a>(&'a self, root: &Path, vcs: &Vcs, announced: &mut Vec<Move<'a>>) -> Result<()> {
        if !vcs.has(VcsAction::Move) {
            return Ok(());
        }
        self.make_folders(root)?;
        for (from, to) in self.renames.iter().flat_map(Rename::pairs) {
            vcs.announce_move(from, to).map_err(|error| Error::refused(format!("{from} cannot be moved: {error}")))?;
            announced.push((from, to));
        }
        Ok(())
    }

    /// Takes back a move that failed, in version control too. Gives a sentence on how that went.
    fn undo(&self, root: &Path, vcs: &Vcs, announced: &[Move]) -> Result<String> {
        self.unpatch(root)?;
        let mut remark = "Every file is as it was.".to_owned();
        for &(from, to) in announced.iter().rev() {
            // The command may have removed a folder that it emptied.
            let made_folder = fs::create_dir_all(root.join(from.folder()));
            if made_folder.and_then(|()| vcs.run(VcsAction::Move, &[to, from])).is_err() {
                remark += &format!("\nVersion control still has {from} as moved to {to}, so revert that.");
            }
        }
        self.backward(root)?;
        Ok(remark)
    }

    pub fn unpatch(&self, root: &Path) -> Result<()> {
        self.patches.iter().try_for_each(|patch| apply(root, &patch.reversed()))
    }

    fn forward(&self, root: &Path) -> Result<()> {
        self.make_folders(root)?;
        for rename in &self.renames {
            let pairs: Vec<_> = rename.pairs().map(|(from, to)| Pair::new(root, from, to)).collect();
            carry(&pairs[0], &pairs[1..]).map_err(Error::io("move", &pairs[0].from))?;
        }
        self.patches.iter().try_for_each(|patch| apply(root, patch))
    }

    fn backward(&self, root: &Path) -> Result<()> {
        self.unpatch(root)?;
        for rename in self.renames.iter().rev() {
            let pairs: Vec<_> = rename.pairs().map(|(from, to)| Pair::new(root, to, from)).collect();
            let outcome = match carry(&pairs[0], &pairs[1..]) {
                // With no room for a copy of the sidecar, it follows its file, and the journal covers the gap.
                Err(error) if is_disk_full(&error) => {
                    carry(&pairs[0], &[]).and_then(|()| carry(&pairs[0], &pairs[1..]))
                }
                outcome => outcome,
            };
            match outcome {
                // Someone else's file is at the destination, and must not get our sidecar.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    pairs[1..].iter().try_for_each(Pair::drop_copy)
                }
                Err(error) if is_absent(&error) => Ok(()),
                outcome => outcome,
            }
            .map_err(Error::io("move back", &pairs[0].from))?;
        }
        for folder in self.folders.iter().rev() {
            write::sweep_abandoned(&root.join(folder));
            let _ = fs::remove_dir(root.join(folder));
            if let Some((sidecar, bytes)) = self.sidecar_of(root, folder)
                && !root.join(folder).exists()
                && fs::read(&sidecar).is_ok_and(|found| found == bytes)
            {
                write::remove(&sidecar).map_err(Error::io("remove", &sidecar))?;
            }
        }
        Ok(())
    }

    fn sidecar_of(&self, root: &Path, folder: &AssetPath) -> Option<(PathBuf, &[u8])> {
        let (_, sidecar, bytes) = self.folder_sidecars.iter().find(|(owner, ..)| owner == folder)?;
        Some((root.join(sidecar), bytes))
    }
}

impl Rename {
    /// The file or folder, then its sidecars.
    pub fn pairs(&self) -> impl Iterator<Item = Move<'_>> {
        [(&self.from, &self.to)].into_iter().chain(self.sidecars.iter().map(|(from, to)| (from, to)))
    }
}

struct Pair {
    from: PathBuf,
    to: PathBuf,
}

impl Pair {
    fn new(root: &Path, from: &AssetPath, to: &AssetPath) -> Self {
        Self { from: root.join(from), to: root.join(to) }
    }

    /// Whether each end exists under exactly its own spelling.
    fn presence(&self) -> (bool, bool) {
        let exists = |path: &Path, other| path.symlink_metadata().is_ok() && !write::is_respelling(other, path);
        (exists(&self.from, &self.to), exists(&self.to, &self.from))
    }

    /// Where a rename is a new link and then a removal, it can stop with both names in place.
    fn is_half_renamed(&self) -> bool {
        let identity = |path: &Path| {
            let found = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
            Some((os::stat(path).ok()?.id, found.modified().ok(), found.len()))
        };
        identity(&self.from).is_some_and(|from| Some(from) == identity(&self.to))
    }

    /// Removes `from` if `to` has the same bytes.
    fn drop_copy(&self) -> io::Result<()> {
        let is_copy = self.presence() == (true, true) && fs::read(&self.from)? == fs::read(&self.to)?;
        if is_copy { write::remove(&self.from) } else { Ok(()) }
    }
}

/// Takes a file and its sidecars the rest of the way, wherever they have got to.
fn carry(file: &Pair, sidecars: &[Pair]) -> io::Result<()> {
    match file.presence() {
        (true, false) => {
            for sidecar in sidecars.iter().filter(|each| each.from.exists() && !each.to.exists()) {
                write::copy(&sidecar.from, &sidecar.to)?;
            }
            write::rename(&file.from, &file.to)?;
        }
        (false, true) => {}
        (true, true) if file.is_half_renamed() => write::remove(&file.from)?,
        (true, true) => return Err(ErrorKind::AlreadyExists.into()),
        (false, false) => write::finish_respelling(&file.to)?,
    }
    sidecars.iter().try_for_each(|sidecar| match sidecar.presence() {
        (true, false) => write::rename(&sidecar.from, &sidecar.to),
        (false, false) => match write::finish_respelling(&sidecar.to) {
            Err(error) if is_absent(&error) => Ok(()),
            outcome => outcome,
        },
        _ => sidecar.drop_copy(),
    })
}

fn apply(root: &Path, patch: &Patch) -> Result<()> {
    patch_file(root, patch).map(drop).map_err(Error::io("repair the references in", root.join(&patch.path)))
}

/// Returns whether it changed the file. One that is not as the patch expects is either done already,
/// or someone's newer work.
pub(super) fn patch_file(root: &Path, patch: &Patch) -> io::Result<bool> {
    let path = root.join(&patch.path);
    match fs::read(&path) {
        Ok(bytes) if Fingerprint::of(&bytes) == patch.before => {
            // Renaming over a link would replace the link, and leave its file as it is.
            write::replace_if_unchanged(&os::canonical(&path)?, &bytes, &patch.applied(&bytes))
        }
        Err(error) if !is_absent(&error) => Err(error),
        _ => Ok(false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_case_that_was_killed_between_its_two_renames_is_finished() {
        for left in [["A.txt.assetdb-rename", "a.txt.gmeta"], ["A.txt", "A.txt.gmeta.assetdb-rename"]] {
            let folder = tempfile::tempdir().unwrap();
            let path = |name: &str| folder.path().join(name);
            left.iter().for_each(|name| fs::write(path(name), "").unwrap());
            let pair = |from: &str, to: &str| Pair { from: path(from), to: path(to) };

            carry(&pair("a.txt", "A.txt"), &[pair("a.txt.gmeta", "A.txt.gmeta")]).unwrap();

            let mut names = Vec::from_iter(folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
            names.sort();
            assert_eq!(names, ["A.txt", "A.txt.gmeta"]);
        }
    }
}
