//! Trims the local store.

use crate::model::{Error, Result};
use crate::project::AssetDb;

impl AssetDb {
    /// Removes superseded artifacts, those used longest ago first, and returns the bytes freed.
    ///
    /// It keeps `limit` bytes of them, or with `None` the `store_limit` of `Assets.toml`. Current
    /// artifacts are never touched.
    ///
    /// # Errors
    /// [`Error::Config`], or [`Error::Io`] if the store cannot be changed.
    pub fn gc(&self, limit: Option<u64>) -> Result<u64> {
        let limit = limit.map_or_else(|| self.reload_setup().map(|setup| setup.config.store_limit), Ok)?;
        self.store().trim(limit).map_err(Error::io("trim the store in", self.library()))
    }
}
