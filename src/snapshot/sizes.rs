//! What an asset really weighs.

use crate::model::{AssetPath, text};
use crate::tree::Files;

/// No Git LFS pointer is longer.
const LONGEST_POINTER: u64 = 1024;

/// `size`, the length of the file at `path`; or that of the file which it is a Git LFS pointer to.
pub(crate) fn true_size(files: &dyn Files, path: &AssetPath, size: u64) -> u64 {
    let claimed = || {
        let bytes = files.read(path.as_str(), LONGEST_POINTER).ok().filter(|bytes| text::is_lfs_pointer(bytes))?;
        let claimed = text::decode(&bytes).lines().find_map(|line| line.strip_prefix("size ")?.parse::<i64>().ok())?;
        u64::try_from(claimed).ok()
    };
    if (1..=LONGEST_POINTER).contains(&size) { claimed().unwrap_or(size) } else { size }
}
