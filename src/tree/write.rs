//! Atomic changes to files. Only the `replace` functions and [`rename_over`] can overwrite.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::os;
use crate::model::name_full_disk;

const TEMPORARY_PREFIX: &str = ".assetdb-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// How old a temporary file must be to be taken for a dead process's, where no lock can tell.
pub(crate) const TEMPORARY_LIFETIME: std::time::Duration = std::time::Duration::from_secs(60);

/// Whether `name` is one that [`Temporary`] gives out.
pub(crate) fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

fn temporary_path(folder: &Path) -> PathBuf {
    use std::sync::atomic::{AtomicU64, Ordering};
    static RUN: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| uuid::Uuid::new_v4().as_u64_pair().1);
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    folder.join(format!("{TEMPORARY_PREFIX}{:x}-{number:x}{TEMPORARY_SUFFIX}", *RUN))
}

/// A file that is removed unless it is renamed into place.
pub(crate) struct Temporary(Option<PathBuf>);

impl Temporary {
    /// Creates an empty file in `folder`, with the permissions that any new file gets. It is
    /// locked for as long as it is open, which shows that its process is alive.
    pub fn create(folder: &Path) -> io::Result<(Self, File)> {
        loop {
            let path = temporary_path(folder);
            let file = File::create_new(&path).map_err(name_full_disk)?;
            // Until it is locked, another process may take it for abandoned and remove it.
            let is_lost = match file.try_lock() {
                Ok(()) => path.symlink_metadata().is_err_and(|error| super::is_absent(&error)),
                Err(TryLockError::WouldBlock) => true,
                Err(TryLockError::Error(_)) => false,
            };
            if !is_lost {
                return Ok((Self(Some(path)), file));
            }
        }
    }

    /// A file in `folder` that holds `bytes`, not yet flushed.
    pub fn holding(folder: &Path, bytes: &[u8]) -> io::Result<(Self, File)> {
        let (temporary, mut file) = Self::create(folder)?;
        file.write_all(bytes).map_err(name_full_disk)?;
        Ok((temporary, file))
    }

    /// Gives the file at `path` a temporary name. It is not locked, so the caller keeps passes out.
    pub fn take(path: &Path) -> io::Result<Self> {
        let temporary = temporary_path(folder_of(path));
        rename_over(path, &temporary)?;
        Ok(Self(Some(temporary)))
    }

    /// As [`take`](Self::take), but the file keeps its own name too.
    pub fn duplicate(path: &Path) -> io::Result<Self> {
        let name = temporary_path(folder_of(path));
        let temporary = Self(Some(name.clone()));
        // On Windows, removing one name of a read-only file can leave the other writable.
        let needs_copy = cfg!(windows) && path.metadata()?.permissions().readonly();
        if needs_copy || fs::hard_link(path, &name).is_err() {
            fs::copy(path, &name).map_err(name_full_disk)?;
        }
        Ok(temporary)
    }

    /// Renames it to `path`, which must not exist.
    pub fn become_new(self, path: &Path) -> io::Result<()> {
        self.finish(|from| os::rename_new(from, path))
    }

    /// Renames it over `path`.
    pub fn replace(self, path: &Path) -> io::Result<()> {
        self.finish(|from| rename_over(from, path))
    }

    fn finish(mut self, rename: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        self.0.as_deref().map_or(Ok(()), rename).map_err(name_full_disk)?;
        self.0 = None;
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            let _ = os::remove_file(path);
        }
    }
}

/// Keeps a temporary file open, and so locked, through its rename. On Windows the lock would keep
/// readers out, so there it is closed first.
fn rename_while_locked(file: File, rename: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    if cfg!(windows) {
        drop(file);
    }
    rename()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates `path`, durably. Fails with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (temporary, file) = Temporary::holding(folder_of(path), bytes)?;
    os::flush(&file).map_err(name_full_disk)?;
    rename_while_locked(file, || temporary.become_new(path))
}

/// As [`create`], for many files: the caller ends with one [`flush_all`].
pub(crate) fn create_unflushed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (temporary, file) = Temporary::holding(folder_of(path), bytes)?;
    rename_while_locked(file, || temporary.become_new(path))
}

pub(crate) fn flush_all(files: &[PathBuf]) -> io::Result<()> {
    os::flush_all(files).map_err(name_full_disk)
}

/// Gives `path` new content, durably, and keeps its permissions, and where it can its owner and
/// extended attributes. It is created if absent.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (temporary, file) = replacement(path, bytes)?;
    rename_while_locked(file, || temporary.replace(path))
}

/// As [`replace`], if `path` still holds `old`. Returns whether it did.
pub(crate) fn replace_if_unchanged(path: &Path, old: &[u8], new: &[u8]) -> io::Result<bool> {
    let (temporary, file) = replacement(path, new)?;
    // Looked at last, since flushing takes long enough for someone to save.
    let mut current = Vec::with_capacity(old.len() + 1);
    os::open_file(path)?.take(old.len() as u64 + 1).read_to_end(&mut current)?;
    if current != old {
        return Ok(false);
    }
    rename_while_locked(file, || temporary.replace(path))?;
    Ok(true)
}

/// A flushed file that is ready to take the place of `path`.
fn replacement(path: &Path, bytes: &[u8]) -> io::Result<(Temporary, File)> {
    let permissions = path.metadata().ok().map(|old| old.permissions());
    // Perforce and Git LFS mark what is not checked out or locked this way.
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            "it is read-only; check it out or make it writable",
        ));
    }
    let (temporary, file) = Temporary::holding(folder_of(path), bytes)?;
    if let Some(permissions) = permissions {
        // First, since a change of owner clears some permission bits.
        os::copy_attributes(path, &file);
        file.set_permissions(permissions)?;
    }
    os::flush(&file).map_err(name_full_disk)?;
    Ok((temporary, file))
}

/// Creates `to` with the content and permissions of `from`, durably. Fails rather than overwrite.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    copy_with(from, to, |_| true)
}

/// As [`copy`], but that of a read-only file is like any new file: it needs no checking out.
pub(crate) fn copy_writable(from: &Path, to: &Path) -> io::Result<()> {
    copy_with(from, to, |permissions| !permissions.readonly())
}

fn copy_with(from: &Path, to: &Path, keeps: fn(&fs::Permissions) -> bool) -> io::Result<()> {
    let mut source = os::open_file(from)?;
    let (temporary, mut file) = Temporary::create(folder_of(to))?;
    io::copy(&mut source, &mut file).map_err(name_full_disk)?;
    let permissions = source.metadata()?.permissions();
    if keeps(&permissions) {
        file.set_permissions(permissions)?;
    }
    os::flush(&file).map_err(name_full_disk)?;
    rename_while_locked(file, || temporary.become_new(to))
}

/// Renames a file or folder. Fails with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match os::rename_new(from, to) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && is_respelling(from, to) => rename_over(from, to)?,
        outcome => outcome?,
    }
    // Some systems find the same file under both names, do nothing, and call that success.
    if is_respelling(from, to) {
        os::rename_new(to, &halfway_to(to))?;
        finish_respelling(to)?;
    }
    Ok(())
}

/// Not a [`Temporary`]'s name, since a file that is left under one of those gets removed.
fn halfway_to(path: &Path) -> PathBuf {
    path.with_added_extension("assetdb-rename")
}

/// Takes the second step of a [`rename`] that changes only case. Fails if the first was not taken.
pub(crate) fn finish_respelling(to: &Path) -> io::Result<()> {
    os::rename_new(&halfway_to(to), to)
}

/// Renames a file, over `to` if that exists.
pub(crate) fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    os::retry_while_locked(|| fs::rename(from, to))
}

/// Whether `to` exists only as another spelling of `from`, on a volume that ignores case.
pub(crate) fn is_respelling(from: &Path, to: &Path) -> bool {
    let folded = |path: &Path| crate::model::fold(&path.to_string_lossy());
    let is_listed = |mut entries: fs::ReadDir| {
        entries.any(|entry| entry.map_or(true, |entry| Some(entry.file_name().as_os_str()) == to.file_name()))
    };
    folded(from) == folded(to) && !fs::read_dir(folder_of(to)).map_or(true, is_listed)
}

/// Removes a file. One that is already gone is no error.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match os::retry_while_locked(|| os::remove_file(path)) {
        Err(error) if super::is_absent(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Removes a temporary file among the project's own, unless the process that writes it is alive.
pub(crate) fn remove_if_abandoned(path: &Path) {
    let file = os::open_file(path);
    let is_abandoned = match file.as_ref().map(File::try_lock_shared) {
        Ok(Ok(())) => true,
        Ok(Err(TryLockError::WouldBlock)) => false,
        Ok(Err(TryLockError::Error(_))) | Err(_) => is_old(path),
    };
    if is_abandoned {
        let _ = os::remove_file(path);
    }
}

/// As [`remove_if_abandoned`], for each temporary file in `folder`.
pub(crate) fn sweep_abandoned(folder: &Path) {
    temporaries_in(folder).for_each(|path| remove_if_abandoned(&path));
}

/// Removes the old temporary files in a folder of the library. There a closed file may still be
/// waiting for its commit, so its lock says nothing.
pub(crate) fn sweep(folder: &Path) {
    for path in temporaries_in(folder).filter(|path| is_old(path)) {
        let _ = os::remove_file(&path);
    }
}

fn temporaries_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| is_temporary(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
}

fn is_old(path: &Path) -> bool {
    let modified = path.symlink_metadata().and_then(|found| found.modified());
    modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age >= TEMPORARY_LIFETIME))
}
