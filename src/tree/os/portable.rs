//! File operations through the standard library alone.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::model::listing::Stamp;
use crate::tree::{FileType, Folder, Metadata};

pub(super) struct PathFolder {
    pub path: PathBuf,
    pub own: Metadata,
}

impl Folder for PathFolder {
    fn metadata(&self) -> io::Result<Metadata> {
        // FAT and some network shares leave a folder's time alone when its entries change.
        Ok(Metadata { stamp: Stamp::UNTRUSTED, ..self.own })
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        fs::read_dir(&self.path)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn stat(&self, name: &str) -> io::Result<Metadata> {
        fs::symlink_metadata(self.path.join(name)).map(|found| metadata(&found))
    }
}

pub(super) fn stat(path: &Path) -> io::Result<Metadata> {
    Ok(metadata(&fs::metadata(path)?))
}

fn metadata(found: &fs::Metadata) -> Metadata {
    let since_1970 = |time: io::Result<SystemTime>| {
        time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
    };
    let modified = since_1970(found.modified());
    #[cfg(unix)]
    let (id, changed) = {
        use std::os::unix::fs::MetadataExt;
        (found.ino(), Duration::new(found.ctime().max(0) as u64, found.ctime_nsec() as u32))
    };
    // Stable Rust offers neither a change time nor a file id there; the creation time stands in.
    #[cfg(not(unix))]
    let (id, changed) = (since_1970(found.created()).as_nanos() as u64, modified);
    let file_type = match found.file_type() {
        kind if kind.is_symlink() => FileType::Link,
        kind if kind.is_dir() => FileType::Folder,
        kind if kind.is_file() => FileType::File,
        _ => FileType::Special,
    };
    let stamp = Stamp::of(&[found.len(), modified.as_nanos() as u64, changed.as_nanos() as u64, id]);
    Metadata { file_type, stamp, id, modified, changed }
}

pub(super) fn open_folder(path: &Path) -> io::Result<Box<dyn Folder>> {
    let own = stat(path)?;
    if own.file_type != FileType::Folder {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    Ok(Box::new(PathFolder { path: path.to_owned(), own }))
}

pub(super) fn open_file(path: &Path) -> io::Result<File> {
    if cfg!(unix) && !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    retry_while_locked(|| File::open(path))
}

pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    // A hard link is the one portable way to claim a name atomically.
    match fs::hard_link(from, to) {
        Ok(()) => retry_while_locked(|| fs::remove_file(from)).inspect_err(|_| drop(fs::remove_file(to))),
        Err(_) if fs::symlink_metadata(to).is_ok() => Err(io::ErrorKind::AlreadyExists.into()),
        // Folders have no hard links, and nor do some file systems.
        Err(_) => retry_while_locked(|| fs::rename(from, to)),
    }
}

pub(super) fn flush_all(files: &[PathBuf]) -> io::Result<()> {
    use rayon::prelude::*;
    let flush = |path: &Path| match File::options().write(true).open(path) {
        Err(error) if crate::tree::is_absent(&error) => Ok(()),
        // A read-only sidecar was only renamed, so it has no new bytes.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        file => super::flush(&file?),
    };
    files.par_iter().try_for_each(|path| retry_while_locked(|| flush(path)))
}

/// Whether `error` may mean that another program holds the file.
pub(crate) fn is_locked(error: &io::Error) -> bool {
    const DENIED_SHARING_OR_LOCK_VIOLATION: [i32; 3] = [5, 32, 33];
    error.kind() == io::ErrorKind::ResourceBusy
        || cfg!(windows) && error.raw_os_error().is_some_and(|code| DENIED_SHARING_OR_LOCK_VIOLATION.contains(&code))
}

/// Runs `operation` again for up to a second while another program holds the file, as virus
/// scanners and editors briefly do on Windows.
pub(crate) fn retry_while_locked<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut pause = Duration::from_millis(2);
    loop {
        match operation() {
            Err(error) if is_locked(&error) && pause < Duration::from_secs(1) => std::thread::sleep(pause),
            outcome => return outcome,
        }
        pause *= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_locked_for_a_moment_is_waited_for() {
        let mut outcomes =
            vec![Ok(7), Err(io::ErrorKind::ResourceBusy.into()), Err(io::ErrorKind::ResourceBusy.into())];
        assert_eq!(retry_while_locked(|| outcomes.pop().unwrap()).unwrap(), 7);
    }

    #[test]
    fn other_errors_are_not_retried() {
        let mut outcomes = vec![Ok(7), Err(io::ErrorKind::NotFound.into())];
        assert!(retry_while_locked(|| outcomes.pop().unwrap()).is_err());
    }
}
