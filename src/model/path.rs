//! Paths inside a project, as text. Nothing here touches a disk.

use std::borrow::Borrow;
use std::fmt;

use super::{Error, Result};

/// A path relative to the project root, with `/` between names and no `.` or `..`.
///
/// It keeps the case and Unicode form that the name has on disk.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct AssetPath(String);

impl AssetPath {
    /// Normalises a project-relative path written with either slash.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the path is empty, absolute, or leads out of the project.
    pub fn new(text: &str) -> Result<Self> {
        join("", text).filter(|path| !path.is_empty()).map(Self).ok_or_else(|| {
            Error::invalid(format!("`{text}` is not a path inside the project; give it relative to the project root"))
        })
    }

    /// As [`new`](Self::new), for a file that is to be made.
    #[cfg(feature = "catalog")]
    pub(crate) fn of_file(text: &str) -> Result<Self> {
        let path = Self::new(text)?;
        if names_a_folder(text) {
            return Err(Error::invalid(format!("`{text}` names a folder; add the name of the file")));
        }
        Ok(path)
    }

    /// Wraps text that is already in normal form, such as a path read from the catalog.
    #[cfg(feature = "catalog")]
    pub(crate) fn trusted(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last name in the path.
    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The folder that holds this path; empty at the project root.
    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// What follows the last dot of the file name, in lower case; empty if there is none.
    pub fn extension(&self) -> String {
        self.file_name().rsplit_once('.').map_or_else(String::new, |(_, end)| end.to_ascii_lowercase())
    }

    /// Whether this path lies somewhere below `folder`. Everything lies below the empty folder.
    pub fn is_under(&self, folder: &str) -> bool {
        folder.is_empty() || self.0.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }
}

impl TryFrom<String> for AssetPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::new(&text)
    }
}

impl AsRef<str> for AssetPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl AsRef<std::path::Path> for AssetPath {
    fn as_ref(&self) -> &std::path::Path {
        self.0.as_ref()
    }
}

impl Borrow<str> for AssetPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for AssetPath {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// Whether `path` starts at a root or a drive, on any system.
pub(crate) fn is_absolute(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    has_drive || path.starts_with(['/', '\\'])
}

/// Whether `path` ends as only a folder's can: with a slash, `.` or `..`.
#[cfg(feature = "catalog")]
pub(crate) fn names_a_folder(path: &str) -> bool {
    matches!(path.rsplit(['/', '\\']).next(), Some("" | "." | ".."))
}

/// Follows `path` from `folder`. `None` if it is absolute or climbs out of the project.
pub(crate) fn join(folder: &str, path: &str) -> Option<String> {
    if is_absolute(path) || path.contains('\0') {
        return None;
    }
    let mut joined = String::with_capacity(folder.len() + path.len() + 1);
    joined.push_str(folder);
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            // On Windows a name like `C:x` would replace the root it is joined to.
            _ if cfg!(windows) && name.contains(':') => return None,
            _ => {
                if !joined.is_empty() {
                    joined.push('/');
                }
                joined.push_str(name);
            }
        }
    }
    Some(joined)
}

/// The way from `folder` to `target`, both relative to the project root.
#[cfg(feature = "catalog")]
pub(crate) fn relative(folder: &str, target: &str) -> String {
    let from: Vec<_> = folder.split('/').filter(|name| !name.is_empty()).collect();
    let to: Vec<_> = target.split('/').filter(|name| !name.is_empty()).collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let mut names = vec![".."; from.len() - shared];
    names.extend(&to[shared..]);
    names.join("/")
}

/// A system's `path` from `root`, with `/` between names. `None` if it does not begin with `root`.
#[cfg(feature = "catalog")]
pub(crate) fn below_root(root: &std::path::Path, path: &std::path::Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The form in which names are compared whatever their case or Unicode form: lower case, NFC.
#[cfg(feature = "catalog")]
pub(crate) fn fold(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Letter by letter and through upper case, so that a final sigma folds like any other.
    text.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}
