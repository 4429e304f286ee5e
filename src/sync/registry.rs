//! Writing the committed registry.

use crate::catalog::Fact;
use crate::edit::{Checkout, Edited};
use crate::model::listing::Stamp;
use crate::model::{AssetPath, Error, Problem, Result, Severity};
use crate::registry::{self, FILE};
use crate::snapshot::registry::{bytes, is_equivalent, read, stale, wanted, with_those_still_named};
use crate::tree::git::Git;
use crate::tree::{now, write};
use crate::workspace::{TreeLock, Workspace};

/// Rewrites the registry, if there is one and it no longer means what the catalog does. What keeps it
/// from being rewritten is a warning.
pub(super) fn keep_current(workspace: &Workspace, _lock: &TreeLock) -> Result<Option<Problem>> {
    let files = workspace.files();
    let Ok(file) = files.stat(FILE) else { return Ok(None) };
    let (generation, last_agreed) =
        workspace.read(|reader| Ok((reader.fact(Fact::Generation)?, reader.fact(Fact::Registry)?)))?;
    // One number for the state of both spares comparing them while neither changes.
    let stamp = file.trusted_stamp(now());
    let state = (stamp != Stamp::UNTRUSTED).then(|| Stamp::of(&[generation.unwrap_or(0) as u64, stamp.0]).0 as i64);
    if state.is_some() && state == last_agreed || Git::find(&workspace.root).is_some_and(|git| git.activity().is_busy())
    {
        return Ok(None);
    }
    let old = match read(&*files) {
        Ok(Some(old)) => old,
        Ok(None) => return Ok(None),
        Err(problem) => return Ok(Some(problem.with_severity(Severity::Warning))),
    };
    let new = workspace.read(|reader| with_those_still_named(reader, wanted(reader, &*files, &old)?, &old))?;
    if is_equivalent(&old, &new) {
        if let Some(state) = state {
            workspace.write(|writer| writer.set_fact(Fact::Registry, state))?;
        }
    } else if let Err(error) = write::replace(&workspace.on_disk(FILE), &registry::render(new)) {
        let message = format!("it cannot be brought up to date: {error}\nThe next sync tries again.");
        return Ok(Some(stale(FILE, message).with_severity(Severity::Warning)));
    }
    Ok(None)
}

/// The registry's bytes; `None` if there is none. One that a later release wrote is an error.
pub(super) fn current_bytes(workspace: &Workspace) -> Result<Option<Vec<u8>>> {
    let path = workspace.on_disk(FILE);
    let current = bytes(&*workspace.files()).map_err(Error::io("read", &path))?;
    match current.as_deref().and_then(registry::newer_version) {
        Some(found) => Err(Error::TooNew { path, found, supported: registry::VERSION }),
        None => Ok(current),
    }
}

/// Makes the registry list exactly the catalog's assets, even if it is absent or damaged. Returns their number.
pub(super) fn rewrite(workspace: &Workspace, _lock: &TreeLock, edited: &mut Edited) -> Result<usize> {
    let current = current_bytes(workspace)?;
    let listed = current.as_deref().and_then(|bytes| registry::parse(bytes).ok());
    let old = listed.clone().unwrap_or_else(|| registry::salvage(current.as_deref().unwrap_or_default()));
    let new = workspace.read(|reader| wanted(reader, &*workspace.files(), &old))?;
    let count = new.len();
    if !listed.is_some_and(|listed| is_equivalent(&listed, &new)) {
        let checkout = Checkout::of_file(workspace, AssetPath::trusted(FILE))?;
        checkout.check_out()?;
        let path = workspace.on_disk(FILE);
        write::replace(&path, &registry::render(new)).map_err(Error::io("write", &path))?;
        checkout.add_new_files(edited);
    }
    Ok(count)
}
