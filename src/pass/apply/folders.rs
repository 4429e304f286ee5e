//! The rows of what is not an asset: folders' listings, orphan sidecars, and the problems of both.

use std::collections::BTreeMap;

use super::transaction::Transaction;
use crate::catalog::guid_key;
use crate::model::{AssetPath, Result};
use crate::pass::list::{Folder, problem_owner};
use crate::pass::read::NonAsset;

/// The files in `distrusted` are stored so that the next pass reads them again.
pub(super) fn store_listings(
    transaction: &Transaction,
    changed: BTreeMap<String, Folder>,
    distrusted: &[AssetPath],
) -> Result<()> {
    let writer = transaction.writer;
    let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in distrusted {
        by_folder.entry(path.folder()).or_default().push(path.file_name());
    }
    for (path, mut folder) in changed {
        if let Some(names) = by_folder.remove(path.as_str()) {
            folder.listing = folder.listing.map(|listing| listing.distrusting(names));
        }
        writer.set_listing(&path, folder.listing.as_ref())?;
        transaction.replace_problems(&problem_owner(&path), &folder.problems)?;
    }
    for (path, names) in by_folder {
        if let Some(listing) = writer.listing(path)? {
            writer.set_listing(path, Some(&listing.distrusting(names)))?;
        }
    }
    Ok(())
}

pub(super) fn store_non_assets(transaction: &mut Transaction, non_assets: &[NonAsset]) -> Result<()> {
    let writer = transaction.writer;
    for NonAsset { path, orphan, problem } in non_assets {
        writer.clear_problems(path.as_str())?;
        writer.add_problems(path.as_str(), problem.as_slice())?;
        transaction.remove_orphan(path)?;
        if let Some(orphan) = orphan {
            writer.add_orphan(orphan)?;
            transaction.queue_waiters(guid_key(orphan.guid))?;
            transaction.note_path(path)?;
        }
    }
    Ok(())
}
