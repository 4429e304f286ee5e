//! Which files a walk asks about, where a folder's listing has stamps that may lag, as on NTFS.

use std::ffi::OsString;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Depth, walk};
use crate::model::SidecarFormat;
use crate::model::listing::{Listing, Stamp};
use crate::tree::{Content, FileType, Files, Folder, Layout, Metadata, TreeRules};

/// A project of one folder. Each file has a name, its stamp in the listing, and its true stamp.
struct Flat {
    files: Vec<(&'static str, u64, u64)>,
    opened: Mutex<Vec<String>>,
}

fn metadata(file_type: FileType, stamp: u64) -> Metadata {
    Metadata { file_type, stamp: Stamp(stamp), id: 0, modified: Duration::ZERO, changed: Duration::ZERO }
}

impl Folder for &Flat {
    fn metadata(&self) -> io::Result<Metadata> {
        Ok(metadata(FileType::Folder, 100 + self.files.len() as u64))
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        Ok(self.files.iter().map(|file| file.0.into()).collect())
    }

    fn stat(&self, name: &str) -> io::Result<Metadata> {
        self.opened.lock().push(name.to_owned());
        Ok(metadata(FileType::File, self.files.iter().find(|file| file.0 == name).unwrap().2))
    }

    fn listed(&self, name: &str) -> Option<Metadata> {
        Some(metadata(FileType::File, self.files.iter().find(|file| file.0 == name)?.1))
    }
}

impl Files for Flat {
    fn folder(&self, _path: &str) -> io::Result<Box<dyn Folder + '_>> {
        Ok(Box::new(self))
    }

    fn stat(&self, _path: &str) -> io::Result<Metadata> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn open(&self, _path: &str) -> io::Result<Content> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn real_path(&self, _path: &str) -> Option<String> {
        None
    }

    fn is_working_tree(&self) -> bool {
        true
    }
}

struct Everything;

impl TreeRules for Everything {
    fn sidecar_formats(&self) -> &'static [SidecarFormat] {
        &[]
    }

    fn is_hidden(&self, _name: &str, _is_folder: bool) -> bool {
        false
    }
}

/// The folder's new listing, if it has changed, and the files that were opened to find out.
fn pass(old: Option<&Listing>, files: &[(&'static str, u64, u64)]) -> (Option<Listing>, String) {
    let flat = Flat { files: files.to_vec(), opened: Mutex::default() };
    let roots = vec![String::new()];
    let layout = Layout { rules: &Everything, sources: roots.clone(), roots, follow_links: false, excluded: vec![] };
    let mut walked = walk(&flat, &layout, &|_| old.cloned().map(Arc::new), &[(String::new(), Depth::Deep)]);
    (walked.changed.pop().map(|changed| changed.listing), flat.opened.into_inner().join(" "))
}

#[test]
fn only_a_file_whose_stamp_the_listing_does_not_confirm_is_opened() {
    let (first, opened) = pass(None, &[("a", 2, 2), ("b", 3, 3)]);
    assert_eq!(opened, "a b");

    assert_eq!(pass(first.as_ref(), &[("a", 2, 2), ("b", 3, 3)]), (None, String::new()));
    assert_eq!(pass(first.as_ref(), &[("a", 2, 2), ("b", 4, 4), ("c", 5, 5)]).1, "b c");
}

#[test]
fn a_file_whose_listing_lags_is_asked_on_every_pass() {
    let (first, _) = pass(None, &[("linked", 2, 3)]);
    assert_eq!(pass(first.as_ref(), &[("linked", 2, 3)]), (None, "linked".to_owned()));

    let (edited, _) = pass(first.as_ref(), &[("linked", 2, 4)]);

    assert_eq!(edited.unwrap().entries().next().unwrap().stamp, Stamp(4));
}
