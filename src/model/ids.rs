//! The numbers by which the catalog knows things. None of them leaves the crate.

/// An asset's row. It lasts while the asset is catalogued, and differs between two catalogs of one tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AssetId(pub i64);

impl AssetId {
    /// Its place in a table that has an entry for each id.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The id `count` rows further on.
    pub fn plus(self, count: usize) -> Self {
        Self(self.0 + count as i64)
    }
}

/// A hash of a team cache's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CacheId(pub i64);

/// A hash of a path in any case, or of a GUID, which an asset may wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LookupKey(pub i64);

/// What a stored scan was made by. Bit 1 is set for a real scan, and bit 0 where the handler
/// lives in some program's code, so that another program may lack it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScanKey(pub i64);

impl ScanKey {
    /// No handler has scanned the file.
    pub const NONE: Self = Self(0);
    /// The file has changed since a handler that this program lacks scanned it.
    pub const OUTDATED: Self = Self(1);

    pub fn is_from_code(self) -> bool {
        self.0 & 1 == 1
    }
}
