//! The fast path on Windows: a folder's stamps in bulk, with the change time and file id that the
//! standard library lacks, and renames that cannot overwrite.
//!
//! NTFS keeps a copy of a file's size and times in the folder. It updates that copy late while the
//! file is open, and only for the name by which a hard-linked file was written. So a stamp that is
//! stored always comes from the file itself, and the listing can only confirm it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::mem::offset_of;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_FILE_NOT_FOUND, ERROR_NO_MORE_FILES};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_REPARSE_POINT, FILE_BASIC_INFO,
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_ID_BOTH_DIR_INFO, FILE_LIST_DIRECTORY,
    FILE_READ_ATTRIBUTES, FileBasicInfo, FileIdBothDirectoryInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx, MoveFileExW,
};
use windows_sys::core::BOOL;

pub(super) use super::portable::{flush_all, open_file};
use super::{portable, retry_while_locked};
use crate::model::listing::Stamp;
use crate::tree::{FileType, Folder, Metadata, is_absent};

/// The most that an SMB share gives in one answer.
const LISTING_BYTES: usize = 64 << 10;

struct ListedFolder {
    path: PathBuf,
    own: Metadata,
    /// By name.
    entries: Vec<(OsString, Metadata)>,
}

impl Folder for ListedFolder {
    fn metadata(&self) -> io::Result<Metadata> {
        // FAT and some network shares leave a folder's time alone when its entries change.
        let mut parts = Vec::new();
        for (name, entry) in &self.entries {
            parts.extend(name.encode_wide().map(u64::from));
            parts.extend([0, entry.file_type as u64, entry.id]);
        }
        Ok(Metadata { stamp: Stamp::of(&parts), ..self.own })
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        Ok(self.entries.iter().map(|(name, _)| name.clone()).collect())
    }

    fn stat(&self, name: &str) -> io::Result<Metadata> {
        let opened = open(&self.path.join(name), FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
        match (opened.and_then(|file| metadata(&file)), self.listed(name)) {
            // One file that cannot be opened must not make its whole folder unreadable.
            (Err(error), Some(listed)) if !is_absent(&error) => Ok(Metadata { stamp: Stamp::UNTRUSTED, ..listed }),
            (outcome, _) => outcome,
        }
    }

    fn listed(&self, name: &str) -> Option<Metadata> {
        let index = self.entries.binary_search_by(|(other, _)| other.as_os_str().cmp(OsStr::new(name))).ok()?;
        Some(self.entries[index].1)
    }
}

/// What both a listing and an open file tell. Times are in tenths of a microsecond since 1601.
struct Facts {
    file_type: FileType,
    size: u64,
    id: u64,
    created: i64,
    modified: i64,
    changed: i64,
}

impl Facts {
    fn metadata(&self) -> Metadata {
        const START_OF_1970: i64 = 116_444_736_000_000_000;
        let since_1970 = |time: i64| {
            let ticks = time.saturating_sub(START_OF_1970).max(0) as u64;
            Duration::new(ticks / 10_000_000, (ticks % 10_000_000) as u32 * 100)
        };
        // FAT has no change time, and some network shares have no ids.
        let changed = if self.changed == 0 { self.modified } else { self.changed };
        let id = if self.id == 0 { self.created as u64 } else { self.id };
        Metadata {
            file_type: self.file_type,
            stamp: Stamp::of(&[self.size, self.modified as u64, changed as u64, id]),
            id,
            modified: since_1970(self.modified),
            changed: since_1970(changed),
        }
    }
}

pub(super) fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Opens a file or a folder.
fn open(path: &Path, access: u32, flags: u32) -> io::Result<File> {
    File::options().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags).open(path)
}

fn metadata(file: &File) -> io::Result<Metadata> {
    let mut general = BY_HANDLE_FILE_INFORMATION::default();
    let mut times = FILE_BASIC_INFO::default();
    // SAFETY: the handle is open, and each call is given the structure that it fills.
    unsafe {
        check(GetFileInformationByHandle(file.as_raw_handle(), &raw mut general))?;
        let size = size_of_val(&times) as u32;
        check(GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size))?;
    }
    // A file that a cloud drive holds is a reparse point too.
    let is_link = times.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT != 0 && file.metadata()?.is_symlink();
    let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let facts = Facts {
        file_type: file_type(times.FileAttributes, is_link),
        size: joined(general.nFileSizeHigh, general.nFileSizeLow),
        id: joined(general.nFileIndexHigh, general.nFileIndexLow),
        created: times.CreationTime,
        modified: times.LastWriteTime,
        changed: times.ChangeTime,
    };
    let mut found = facts.metadata();
    if general.nNumberOfLinks > 1 {
        // No listing confirms this stamp, so every pass asks the file.
        found.stamp = Stamp::of(&[found.stamp.0]);
    }
    Ok(found)
}

fn file_type(attributes: u32, is_link: bool) -> FileType {
    if is_link {
        FileType::Link
    } else if attributes & FILE_ATTRIBUTE_DIRECTORY != 0 {
        FileType::Folder
    } else {
        FileType::File
    }
}

pub(super) fn stat(path: &Path) -> io::Result<Metadata> {
    metadata(&open(path, FILE_READ_ATTRIBUTES, 0)?)
}

pub(super) fn open_folder(path: &Path) -> io::Result<Box<dyn Folder>> {
    let folder = open(path, FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES, 0)?;
    let own = metadata(&folder)?;
    if own.file_type != FileType::Folder {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    match entries(&folder) {
        Ok(entries) => Ok(Box::new(ListedFolder { path: path.to_owned(), own, entries })),
        // Not every file system has this kind of listing.
        Err(_) => Ok(Box::new(portable::PathFolder { path: path.to_owned(), own })),
    }
}

fn entries(folder: &File) -> io::Result<Vec<(OsString, Metadata)>> {
    let mut entries = Vec::new();
    // Of `u64`, since the system wants it aligned.
    let mut buffer = vec![0_u64; LISTING_BYTES / 8];
    loop {
        let start = buffer.as_mut_ptr().cast();
        // SAFETY: the handle is open, and the buffer is as long as the call is told.
        let filled = check(unsafe {
            GetFileInformationByHandleEx(folder.as_raw_handle(), FileIdBothDirectoryInfo, start, LISTING_BYTES as u32)
        });
        if let Err(error) = filled {
            // The second is what an empty drive says.
            if !matches!(error.raw_os_error().map(i32::cast_unsigned), Some(ERROR_NO_MORE_FILES | ERROR_FILE_NOT_FOUND))
            {
                return Err(error);
            }
            entries.sort_unstable_by(|a: &(OsString, Metadata), b| a.0.cmp(&b.0));
            return Ok(entries);
        }
        // SAFETY: these are the buffer's own bytes, and all are initialised.
        let bytes = unsafe { std::slice::from_raw_parts(buffer.as_ptr().cast(), LISTING_BYTES) };
        add_entries(bytes, &mut entries).ok_or(io::ErrorKind::InvalidData)?;
    }
}

/// Reads a chain of records. `None` if one runs past the end.
fn add_entries(mut bytes: &[u8], entries: &mut Vec<(OsString, Metadata)>) -> Option<()> {
    const NAME: usize = offset_of!(FILE_ID_BOTH_DIR_INFO, FileName);
    /// The bit of a reparse tag that symbolic links and junctions have.
    const NAME_SURROGATE: u32 = 0x2000_0000;
    loop {
        let mut record = FILE_ID_BOTH_DIR_INFO::default();
        // SAFETY: both have that many bytes, and the record holds only integers.
        unsafe { bytes.get(..NAME)?.as_ptr().copy_to_nonoverlapping((&raw mut record).cast(), NAME) };
        let units = bytes[NAME..].get(..record.FileNameLength as usize)?.as_chunks().0;
        let name = OsString::from_wide(&Vec::from_iter(units.iter().copied().map(u16::from_le_bytes)));
        if name != "." && name != ".." {
            // For a reparse point, `EaSize` holds the tag.
            let is_link =
                record.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT != 0 && record.EaSize & NAME_SURROGATE != 0;
            let facts = Facts {
                file_type: file_type(record.FileAttributes, is_link),
                size: record.EndOfFile as u64,
                id: record.FileId as u64,
                created: record.CreationTime,
                modified: record.LastWriteTime,
                changed: record.ChangeTime,
            };
            entries.push((name, facts.metadata()));
        }
        if record.NextEntryOffset == 0 {
            return Some(());
        }
        bytes = bytes.get(record.NextEntryOffset as usize..)?;
    }
}

pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to) = (unlimited(from)?, unlimited(to)?);
    // SAFETY: both names end in a zero.
    retry_while_locked(|| check(unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) }))
}

/// The standard library gets past the read-only attribute only on NTFS and its kind.
#[allow(clippy::permissions_set_readonly_false, reason = "here it clears one attribute, and grants nothing")]
pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    let Err(error) = fs::remove_file(path) else { return Ok(()) };
    let read_only = match path.symlink_metadata() {
        Ok(found) if found.is_file() && found.permissions().readonly() => found.permissions(),
        _ => return Err(error),
    };
    let mut writable = read_only.clone();
    writable.set_readonly(false);
    fs::set_permissions(path, writable)?;
    fs::remove_file(path).inspect_err(|_| drop(fs::set_permissions(path, read_only)))
}

/// A path as the system takes it, in the spelling that has no limit of 260 characters.
fn unlimited(path: &Path) -> io::Result<Vec<u16>> {
    let path = std::path::absolute(path)?;
    let (prefix, replaced) = match path.components().next() {
        Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::Disk(_)) => (r"\\?\", 0),
        Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::UNC(..)) => (r"\\?\UNC\", 2),
        _ => ("", 0),
    };
    Ok(prefix.encode_utf16().chain(path.as_os_str().encode_wide().skip(replaced)).chain([0]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_confirmed(folder: &Path, name: &str) -> bool {
        let folder = open_folder(folder).unwrap();
        folder.stat(name).unwrap().stamp.vouches_for(folder.listed(name).unwrap().stamp)
    }

    #[test]
    fn a_listing_confirms_a_plain_file_and_never_a_hard_linked_one() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("plain"), "a").unwrap();
        fs::write(folder.path().join("linked"), "b").unwrap();
        fs::hard_link(folder.path().join("linked"), folder.path().join("twin")).unwrap();

        assert!(is_confirmed(folder.path(), "plain"));
        assert!(!is_confirmed(folder.path(), "linked") && !is_confirmed(folder.path(), "twin"));
    }

    #[test]
    fn a_folder_too_long_for_one_answer_is_listed_whole() {
        let folder = tempfile::tempdir().unwrap();
        let names = Vec::from_iter((0..300).map(|number| OsString::from(format!("é{number:0>100}"))));
        for name in &names {
            fs::write(folder.path().join(name), "").unwrap();
        }

        let listed = open_folder(folder.path()).unwrap();

        assert_eq!(listed.names().unwrap(), names);
        assert!(names.iter().all(|name| listed.listed(name.to_str().unwrap()).is_some()));
    }
}
