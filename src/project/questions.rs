//! The questions that teams ask of the graph.

use super::AssetDb;
use crate::catalog::Reader;
use crate::model::{MissingReference, Result};

impl AssetDb {
    pub(super) fn classify_missing(&self, _reader: &Reader, _missing: &mut [MissingReference]) -> Result<()> {
        Ok(())
    }
}
