//! Atomic changes to files. Only [`replace`] and [`rename_over`] can overwrite.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::os;

const TEMPORARY_PREFIX: &str = ".assetdb-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// How old a temporary file must be before it is taken for a dead process's.
pub(crate) const TEMPORARY_LIFETIME: std::time::Duration = std::time::Duration::from_secs(60);

/// Whether `name` is one that [`Temporary`] gives out.
pub(crate) fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// A file that is removed unless it is renamed into place.
pub(crate) struct Temporary(Option<PathBuf>);

impl Temporary {
    /// Creates an empty file in `folder`, with the permissions that any new file gets.
    pub fn create(folder: &Path) -> io::Result<(Self, File)> {
        use std::sync::atomic::{AtomicU64, Ordering};
        static RUN: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| uuid::Uuid::new_v4().as_u64_pair().1);
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let path = folder.join(format!("{TEMPORARY_PREFIX}{:x}-{number:x}{TEMPORARY_SUFFIX}", *RUN));
        let file = File::create_new(&path)?;
        Ok((Self(Some(path)), file))
    }

    /// A file in `folder` that holds `bytes`, not yet flushed.
    pub fn holding(folder: &Path, bytes: &[u8]) -> io::Result<(Self, File)> {
        let (temporary, mut file) = Self::create(folder)?;
        file.write_all(bytes)?;
        Ok((temporary, file))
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
        self.0.as_deref().map_or(Ok(()), rename)?;
        self.0 = None;
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            let _ = fs::remove_file(path);
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates `path`, durably. Fails with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (temporary, file) = Temporary::holding(folder_of(path), bytes)?;
    file.sync_data()?;
    drop(file);
    temporary.become_new(path)
}

/// As [`create`], for many files: the caller ends with one [`flush_all`].
pub(crate) fn create_unflushed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (temporary, _) = Temporary::holding(folder_of(path), bytes)?;
    temporary.become_new(path)
}

pub(crate) fn flush_all(files: &[PathBuf]) -> io::Result<()> {
    os::flush_all(files)
}

/// Gives `path` new content, durably, and keeps its permissions. It is created if absent.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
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
        file.set_permissions(permissions)?;
    }
    file.sync_data()?;
    drop(file);
    temporary.replace(path)
}

/// Creates `to` with the content and permissions of `from`, durably. Fails rather than overwrite.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = os::open_file(from)?;
    let (temporary, mut file) = Temporary::create(folder_of(to))?;
    io::copy(&mut source, &mut file)?;
    file.set_permissions(source.metadata()?.permissions())?;
    file.sync_data()?;
    drop(file);
    temporary.become_new(to)
}

/// Renames a file or folder. Fails with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match os::rename_new(from, to) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && is_respelling(from, to) => rename_over(from, to),
        outcome => outcome,
    }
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
    match os::retry_while_locked(|| fs::remove_file(path)) {
        Err(error) if super::is_absent(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Removes the temporary files in `folder` that a dead process left behind.
pub(crate) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_temporary(&entry.file_name().to_string_lossy()) && age().is_some_and(|age| age >= TEMPORARY_LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
