//! The fast path: look-ups relative to an open folder, and renames that cannot overwrite.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{self, AtFlags, CWD, Mode, OFlags, RenameFlags, Stat, XattrFlags};
use rustix::io::Errno;

use super::portable;
pub(super) use super::portable::stat;
use crate::model::listing::Stamp;
use crate::tree::{FileType, Folder, Metadata};

struct OpenFolder(OwnedFd);

impl Folder for OpenFolder {
    fn metadata(&self) -> io::Result<Metadata> {
        Ok(metadata(&fs::fstat(&self.0)?))
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        let mut names = Vec::new();
        for entry in fs::Dir::read_from(&self.0)? {
            let entry = entry?;
            let name = entry.file_name().to_bytes();
            if name != b"." && name != b".." {
                names.push(OsStr::from_bytes(name).to_owned());
            }
        }
        Ok(names)
    }

    fn stat(&self, name: &str) -> io::Result<Metadata> {
        Ok(metadata(&fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
    }
}

#[allow(clippy::unnecessary_cast, reason = "the widths of these fields differ between systems")]
fn metadata(stat: &Stat) -> Metadata {
    let modified = Duration::new(stat.st_mtime.max(0) as u64, stat.st_mtime_nsec as u32);
    let changed = Duration::new(stat.st_ctime.max(0) as u64, stat.st_ctime_nsec as u32);
    let id = stat.st_ino as u64;
    let file_type = match fs::FileType::from_raw_mode(stat.st_mode) {
        fs::FileType::RegularFile => FileType::File,
        fs::FileType::Directory => FileType::Folder,
        fs::FileType::Symlink => FileType::Link,
        _ => FileType::Special,
    };
    let stamp = Stamp::of(&[stat.st_size as u64, modified.as_nanos() as u64, changed.as_nanos() as u64, id]);
    Metadata { file_type, stamp, id, modified, changed }
}

pub(super) fn open_folder(path: &Path) -> io::Result<Box<dyn Folder>> {
    Ok(Box::new(OpenFolder(fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)))
}

pub(super) fn open_file(path: &Path) -> io::Result<File> {
    Ok(fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?.into())
}

pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Network and FUSE file systems often lack the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => portable::rename_new(from, to),
        outcome => Ok(outcome?),
    }
}

pub(super) fn flush(file: &File) -> io::Result<()> {
    // On macOS the standard library asks for `F_FULLFSYNC`, which SMB shares refuse.
    const REFUSALS: [Errno; 4] = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY];
    match file.sync_data() {
        Err(error) if Errno::from_io_error(&error).is_some_and(|code| REFUSALS.contains(&code)) => Ok(fs::fsync(file)?),
        outcome => outcome,
    }
}

pub(super) fn flush_all(files: &[PathBuf]) -> io::Result<()> {
    // Flushing the whole volume also waits for other programs' writes, so it pays only in bulk.
    #[cfg(target_os = "linux")]
    if let Some(folder) = files.get(256).and_then(|file| file.parent()) {
        return Ok(fs::syncfs(File::open(folder)?)?);
    }
    // There the standard library has the drive empty its cache for each file. Once, at the end, is enough.
    #[cfg(target_os = "macos")]
    if let [others @ .., last] = files {
        for path in others {
            match open_file(path) {
                Err(error) if crate::tree::is_absent(&error) => {}
                file => fs::fsync(file?)?,
            }
        }
        return portable::flush_all(std::slice::from_ref(last));
    }
    portable::flush_all(files)
}

pub(super) fn copy_attributes(old: &Path, new: &File) {
    if let Ok(found) = old.metadata()
        && fchown(new, Some(found.uid()), Some(found.gid())).is_err()
    {
        // Only root may give a file away, but any member of a group may give it to that group.
        let _ = fchown(new, None, Some(found.gid()));
    }
    let names = read_sized(|buffer| fs::listxattr(old, buffer)).unwrap_or_default();
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Some(value) = read_sized(|buffer| fs::getxattr(old, name, buffer)) {
            let _ = fs::fsetxattr(new, name, &value, XattrFlags::empty());
        }
    }
}

/// Makes a call that fills a buffer, with larger ones until its answer fits.
fn read_sized(read: impl Fn(&mut [u8]) -> rustix::io::Result<usize>) -> Option<Vec<u8>> {
    // Only a resource fork on macOS needs the last.
    for size in [1 << 10, 64 << 10, 16 << 20] {
        let mut buffer = vec![0; size];
        match read(&mut buffer) {
            // macOS cuts a resource fork short and reports no error.
            Ok(length) if length < size => {
                buffer.truncate(length);
                return Some(buffer);
            }
            Ok(_) | Err(Errno::RANGE) => {}
            Err(_) => return None,
        }
    }
    None
}
