//! Deletes the files of a removal: all of them, or on an error none.
//!
//! Each is first set aside under a temporary name. If the process is killed, the next pass clears those away.

use std::fs;
use std::io;

use super::plan::Removal;
use crate::config::vcs::VcsAction;
use crate::model::{AssetPath, Error, Result, name_full_disk};
use crate::tree::is_absent;
use crate::tree::write::{self, Temporary};
use crate::workspace::Workspace;
use crate::workspace::vcs::Vcs;

pub(super) fn delete(workspace: &Workspace, vcs: &Vcs, removal: &Removal) -> Result<()> {
    // Otherwise the pass would take this for the second half of a move by copy and delete.
    workspace.write(|writer| removal.guids.iter().try_for_each(|&guid| writer.disown_copies(guid)))?;
    let mut aside = Vec::new();
    for (done, path) in removal.files.iter().enumerate() {
        if let Err(error) = set_aside(workspace, vcs, path, &mut aside).map_err(name_full_disk) {
            let mut message = format!("{error}\n{}", put_back(workspace, aside));
            if !vcs.has(VcsAction::Delete) {
                return Err(Error::io("remove", workspace.on_disk(path))(io::Error::new(error.kind(), message)));
            }
            if done > 0 {
                message += "\nVersion control still has these marked for deletion, so revert them:";
                message.extend(removal.files[..done].iter().map(|path| format!("\n{path}")));
            }
            return Err(Error::refused(format!("{path} cannot be removed: {message}")));
        }
    }
    drop(aside);
    for folder in removal.folders.iter().rev() {
        let _ = fs::remove_dir(workspace.on_disk(folder));
    }
    Ok(())
}

fn set_aside<'a>(
    workspace: &Workspace,
    vcs: &Vcs,
    path: &'a AssetPath,
    aside: &mut Vec<(&'a AssetPath, Temporary)>,
) -> io::Result<()> {
    let file = workspace.on_disk(path);
    // The command expects to find the file, and may delete it itself.
    let kept = if vcs.has(VcsAction::Delete) { Temporary::duplicate(&file) } else { Temporary::take(&file) };
    match kept {
        Err(error) if is_absent(&error) => return Ok(()),
        kept => aside.push((path, kept?)),
    }
    if vcs.has(VcsAction::Delete) {
        vcs.run(VcsAction::Delete, &[path])?;
        write::remove(&file)?;
    }
    Ok(())
}

/// Each sidecar returns before its file. Gives a sentence on how that went.
fn put_back(workspace: &Workspace, aside: Vec<(&AssetPath, Temporary)>) -> String {
    let mut gone = Vec::new();
    for (path, kept) in aside.into_iter().rev() {
        let file = workspace.on_disk(path);
        if file.symlink_metadata().is_err() && kept.become_new(&file).is_err() {
            gone.push(path.as_str());
        }
    }
    if gone.is_empty() {
        "Nothing is removed.".to_owned()
    } else {
        format!("These could not be put back, so they are removed: {}.", gone.join(", "))
    }
}
