//! The project's files: listing, reading, writing and watching them, on disk or in a git revision.
//!
//! It knows which names are catalogued, but nothing of GUIDs or the database.

mod checkout;
pub(crate) mod differences;
mod disk;
mod filter;
pub(crate) mod git;
pub(crate) mod os;
mod overlay;
pub(crate) mod past;
pub(crate) mod program;
mod revision;
pub(crate) mod walk;
pub(crate) mod watch;
pub(crate) mod write;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::time::{Duration, SystemTime};

pub(crate) use checkout::NotCheckedOut;
pub(crate) use disk::Disk;
pub(crate) use filter::{FolderRule, Layout, TreeRules, windows_objection};
pub(crate) use overlay::{Differing, Overlay};
pub(crate) use revision::Revision;

use crate::model::Fingerprint;
pub(crate) use crate::model::listing::IGNORE_FILE;
use crate::model::listing::Stamp;

/// Files up to this size are read once, whole. Larger ones are streamed.
const SMALL_FILE: u64 = 16 << 20;

/// A tree of files, by paths from the project root.
pub(crate) trait Files: Send + Sync {
    fn folder(&self, path: &str) -> io::Result<Box<dyn Folder + '_>>;

    /// Follows links.
    fn stat(&self, path: &str) -> io::Result<Metadata>;

    fn open(&self, path: &str) -> io::Result<Content>;

    /// The whole file. One longer than `limit` gives [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let too_large =
            || io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MiB", limit >> 20));
        let bytes = match self.open(path)? {
            Content::Small(bytes) => bytes,
            Content::Large(_, size) if size > limit => return Err(too_large()),
            Content::Large(file, size) => {
                let mut bytes = Vec::with_capacity(size as usize);
                file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
                bytes
            }
        };
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    }

    /// `path` with every link followed; `None` if that leads out of the project, or nowhere.
    fn real_path(&self, path: &str) -> Option<String>;

    fn is_inside(&self, path: &str) -> bool {
        self.real_path(path).is_some()
    }

    /// What the repository has and this tree leaves out. It may run git.
    fn not_checked_out(&self) -> NotCheckedOut {
        NotCheckedOut::default()
    }

    fn is_working_tree(&self) -> bool;
}

/// One open folder.
pub(crate) trait Folder: Sync {
    fn metadata(&self) -> io::Result<Metadata>;

    fn names(&self) -> io::Result<Vec<OsString>>;

    /// Does not follow a link.
    fn stat(&self, name: &str) -> io::Result<Metadata>;

    /// What came with the name, on a system where [`stat`](Self::stat) is costly. It may lag behind
    /// the file, so it only serves to confirm a stamp that `stat` gave.
    fn listed(&self, _name: &str) -> Option<Metadata> {
        None
    }
}

pub(crate) enum Content {
    Small(Vec<u8>),
    Large(File, u64),
}

impl Content {
    /// Reads a large file to its end, a piece at a time.
    pub fn fingerprint(&self) -> io::Result<Fingerprint> {
        match self {
            Self::Small(bytes) => Ok(Fingerprint::of(bytes)),
            Self::Large(file, _) => Fingerprint::of_stream(file),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileType {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Metadata {
    pub file_type: FileType,
    pub stamp: Stamp,
    /// Stays the same while the file is edited, and differs once it is replaced.
    pub id: u64,
    /// Since 1970: when the content was last written.
    pub modified: Duration,
    /// Since 1970: when anything about the file last changed.
    pub changed: Duration,
}

impl Metadata {
    /// The stamp, unless the file changed so shortly before `now` that another write could still
    /// leave the same timestamps: git's "racily clean" rule.
    pub fn trusted_stamp(&self, now: Duration) -> Stamp {
        // A timestamp with no fraction may come from a clock as coarse as FAT's two seconds.
        let tick = if self.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(50) };
        let too_recent = self.changed + tick > now && self.changed < now + Duration::from_secs(60);
        if too_recent { Stamp::UNTRUSTED } else { self.stamp }
    }
}

/// The time since 1970.
pub(crate) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Whether `error` says that the path is not there, rather than that it could not be read.
pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_trusted(changed_ms: u64, now_ms: u64) -> bool {
        let changed = Duration::from_millis(changed_ms);
        let file = Metadata { file_type: FileType::File, stamp: Stamp(7), id: 0, modified: changed, changed };
        file.trusted_stamp(Duration::from_millis(now_ms)).vouches_for(Stamp(7))
    }

    #[test]
    fn a_stamp_from_the_current_clock_tick_is_not_trusted() {
        assert!(!is_trusted(10_001, 10_020));
        assert!(is_trusted(10_001, 10_100));
    }

    #[test]
    fn a_whole_second_stamp_waits_out_a_two_second_clock() {
        assert!(!is_trusted(10_000, 11_900));
        assert!(is_trusted(10_000, 12_100));
    }

    #[test]
    fn a_file_dated_next_year_is_not_read_on_every_pass() {
        assert!(is_trusted(900_000_000, 10_000));
    }
}
