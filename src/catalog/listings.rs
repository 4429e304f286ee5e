//! Stored stamps: of folders, and of the files outside the catalog that cooks have read.

use super::{Reader, Writer, columns};
use crate::model::Result;
use crate::model::listing::{Listing, Stamp};

/// The page cache for reading every listing. No page is read twice, so a larger one would only cost page faults.
const READ_ONCE_KIB: i64 = 256;

impl Reader<'_> {
    pub fn listing(&self, folder: &str) -> Result<Option<Listing>> {
        Ok(self.value("SELECT listing FROM directories WHERE path = ?1", [folder])?.map(Listing))
    }

    /// The listings of `folder` and of all below it.
    pub fn listings_within(&self, folder: &str) -> Result<Vec<(String, Listing)>> {
        let pair = |row: &rusqlite::Row| Ok((row.get(0)?, Listing(row.get(1)?)));
        if folder.is_empty() {
            return self.with_cache(READ_ONCE_KIB, || self.rows("SELECT path, listing FROM directories", [], pair));
        }
        let mut found = self.rows(
            "SELECT path, listing FROM directories WHERE path > ?1 AND path < ?2",
            columns::below(folder),
            pair,
        )?;
        found.extend(self.listing(folder)?.map(|listing| (folder.to_owned(), listing)));
        Ok(found)
    }

    pub fn outside_inputs(&self) -> Result<Vec<(String, Stamp)>> {
        self.rows("SELECT path, stamp FROM outside_inputs", [], |row| {
            Ok((row.get(0)?, Stamp(row.get::<_, i64>(1)? as u64)))
        })
    }
}

impl Writer<'_> {
    pub fn set_listing(&self, folder: &str, listing: Option<&Listing>) -> Result<()> {
        match listing {
            Some(listing) => self.run(
                "INSERT INTO directories VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET listing = ?2",
                (folder, &listing.0),
            ),
            None => self.run("DELETE FROM directories WHERE path = ?1", [folder]),
        }
    }

    /// Where two cooks saw different stamps, neither is trusted, so both are keyed again.
    pub fn note_outside_input(&self, path: &str, stamp: Stamp) -> Result<()> {
        self.run(
            "INSERT INTO outside_inputs VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET stamp = iif(stamp = ?2, stamp, 0)",
            (path, stamp.0 as i64),
        )
    }

    pub fn forget_outside_input(&self, path: &str) -> Result<()> {
        self.run("DELETE FROM outside_inputs WHERE path = ?1", [path])
    }
}
