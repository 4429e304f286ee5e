//! What lies in a folder.

use super::assets::{Asset, RECURSIVE};
use super::project::{Project, db};
use super::status::{Out, Status, produce};
use super::values::{Argument, Array, Text, known_flags};
use crate::{BrowseOptions, BrowseOrder, Error};

const BY_NAME: u32 = 2;
const BY_TYPE: u32 = 4;
const BY_SIZE: u32 = 8;

#[repr(C)]
struct Folder {
    path: Text,
    assets: u64,
    size: u64,
    has_folders: u32,
}

impl From<crate::Folder> for Folder {
    fn from(folder: crate::Folder) -> Self {
        Self {
            path: Text::new(folder.path),
            assets: folder.assets as u64,
            size: folder.size,
            has_folders: folder.has_folders.into(),
        }
    }
}

#[repr(C)]
struct Listing {
    folders: Array<Box<Folder>>,
    assets: Array<Box<Asset>>,
    total: u64,
    seq: u64,
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_list_folder(
    project: Option<&Project>,
    folder: Argument,
    flags: u32,
    offset: usize,
    limit: usize,
    out: Out<Box<Listing>>,
) -> Status {
    produce(out, || {
        let order = match known_flags(flags, RECURSIVE | BY_NAME | BY_TYPE | BY_SIZE)? & !RECURSIVE {
            0 => BrowseOrder::Path,
            BY_NAME => BrowseOrder::Name,
            BY_TYPE => BrowseOrder::Type,
            BY_SIZE => BrowseOrder::Size,
            _ => return Err(Error::invalid("`flags` names several orders; choose one")),
        };
        let range = offset..offset.saturating_add(limit);
        let options = BrowseOptions::new().recursive(flags & RECURSIVE != 0).order(order).range(range);
        let folder = folder.required("folder")?;
        db(project)?.snapshot(|now| {
            let page = now.browse(folder, &options)?;
            Ok(Listing {
                folders: Array::of(now.folders(folder)?),
                assets: Array::of(page.assets),
                total: page.total as u64,
                seq: now.last_seq()?,
            })
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_listing_free(listing: Option<Box<Listing>>) {
    drop(listing);
}
