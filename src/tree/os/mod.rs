//! Everything that differs between operating systems, with a portable path beside it.
//!
//! Linux, macOS and Windows take a fast path. Everything else takes the portable one, as do they when
//! `ASSETDB_PORTABLE_IO` is set, which is how it is tested.

#[cfg(windows)]
mod job;
mod portable;
mod process;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(crate) use portable::{is_locked, retry_while_locked};
pub(crate) use process::{Group, Running, crashed, find_program, programs_in, was_stopped};

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
use portable as fast;
#[cfg(any(target_os = "linux", target_os = "macos"))]
use unix as fast;
#[cfg(windows)]
use windows as fast;

use super::{Folder, Metadata};

static IS_PORTABLE: LazyLock<bool> = LazyLock::new(|| std::env::var_os("ASSETDB_PORTABLE_IO").is_some());

/// Calls the function of that name in the module for this system.
macro_rules! dispatch {
    ($function:ident($($argument:expr),*)) => {
        if *IS_PORTABLE { portable::$function($($argument),*) } else { fast::$function($($argument),*) }
    };
}

/// Follows links.
pub(crate) fn stat(path: &Path) -> io::Result<Metadata> {
    dispatch!(stat(path))
}

/// Tells a file from one that has taken its place. `None` if there is no file.
pub(crate) fn file_id(path: &Path) -> Option<u64> {
    stat(path).ok().map(|found| found.id)
}

pub(super) fn open_folder(path: &Path) -> io::Result<Box<dyn Folder>> {
    dispatch!(open_folder(path))
}

/// Opens a file for reading, without blocking if it has been swapped for a pipe.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    dispatch!(open_file(path))
}

/// Renames a file or folder, failing with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    dispatch!(rename_new(from, to))
}

/// Removes a file, read-only or not.
pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    return windows::remove_file(path);
    #[cfg(not(windows))]
    std::fs::remove_file(path)
}

/// Makes what was written to `file` durable.
pub(crate) fn flush(file: &File) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    return unix::flush(file);
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    file.sync_data()
}

/// Makes newly written `files` durable, at once where the system can.
pub(super) fn flush_all(files: &[PathBuf]) -> io::Result<()> {
    dispatch!(flush_all(files))
}

/// Gives `new` the owner, group and extended attributes of the file at `old`, as far as this
/// system and this user can.
pub(super) fn copy_attributes(old: &Path, new: &File) {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    unix::copy_attributes(old, new);
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    let _ = (old, new);
}

/// Whether the system reports every change below `folder`, and in one order with those in other folders.
///
/// Only inotify does, and only on a disk that no other machine writes to.
pub(crate) fn reports_changes_in_order(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        // ext2 to ext4, XFS, Btrfs, F2FS, ZFS, bcachefs, tmpfs and overlayfs.
        const LOCAL: [u32; 8] =
            [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0xca45_1a4e, 0x0102_1994, 0x794c_7630];
        rustix::fs::statfs(folder).is_ok_and(|found| LOCAL.contains(&(found.f_type as u32)))
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = folder;
        false
    }
}

/// How many files and sockets this process may have open; `None` if there is no such limit.
#[cfg(feature = "server")]
pub(crate) fn open_file_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(not(unix))]
    None
}

/// The absolute path with links resolved, in the spelling that other programs accept.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize()?;
    // Windows answers with `\\?\C:\…`, which git and most tools refuse. The standard library adds
    // the prefix again by itself wherever a path is long.
    let plain = path.to_str().filter(|_| cfg!(windows)).and_then(|text| match text.strip_prefix(r"\\?\UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => text.strip_prefix(r"\\?\").map(str::to_owned),
    });
    Ok(plain.map_or(path, PathBuf::from))
}

/// Waits until no other process has `folder` locked. `None` where the file system has no locks.
pub(crate) fn lock_folder(folder: &Path) -> Option<File> {
    #[cfg(not(windows))]
    let file = File::open(folder);
    // A folder cannot be locked there, so a file in it stands in, which goes when its last user does.
    #[cfg(windows)]
    let file = retry_while_locked(|| {
        use std::os::windows::fs::OpenOptionsExt;
        use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .custom_flags(FILE_FLAG_DELETE_ON_CLOSE)
            .open(folder.join(".assetdb-lock"))
    });
    file.ok().filter(|file| file.lock().is_ok())
}

/// Where this user's programs keep their settings.
pub(crate) fn config_folder() -> Option<PathBuf> {
    let home = || Some(folder_from("HOME")?.join(".config"));
    folder_from("XDG_CONFIG_HOME").or_else(|| folder_from("APPDATA")).or_else(home)
}

/// The folder in an environment variable, if it is absolute. A relative one would lie wherever the
/// command was started, which is often the project.
pub(crate) fn folder_from(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Where a path leads through links and `..`, though its last folders may not exist yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    use std::path::Component;
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => real = canonical(&real.join(name)).unwrap_or_else(|_| real.join(name)),
            other => real.push(other),
        }
    }
    real
}
