//! Validation by content, and the committed registry.

use super::AssetDb;
use super::library::TreeLock;
use crate::model::{Problem, Result};

impl AssetDb {
    pub(super) fn keep_registry_current(&self, _lock: &TreeLock) -> Result<Vec<Problem>> {
        Ok(Vec::new())
    }
}
