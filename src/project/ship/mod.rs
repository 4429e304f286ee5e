//! Getting assets into a game: packs for shipping, loose files for development, and the local store's upkeep.

mod gc;
mod item;
mod loose;
mod obstacles;
mod options;
mod pack;
mod select;
mod write;

pub use loose::LooseSource;
pub use options::PackOptions;
pub use pack::{PackReport, PackSize};

use super::{AssetDb, SyncOptions};
use crate::model::{Report, Result};

impl AssetDb {
    /// One of a series of cooks. A team cache that gives trouble is dropped from `options`, so
    /// that the series waits for it, and warns of it, only once.
    fn cook_step(&self, ids: &[i64], options: &mut SyncOptions, report: &mut Report) -> Result<()> {
        let notes = report.notes.len();
        self.cook_only(ids, options, report)?;
        options.cache.take_if(|_| report.notes.len() > notes);
        Ok(())
    }
}
