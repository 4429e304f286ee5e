//! How the model's types are stored in columns.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Row, ToSql};

use super::Outcome;
use crate::model::record::{Identity, SidecarText};
use crate::model::{
    AssetId, AssetPath, AssetType, CacheId, EdgeKind, EventKind, Fingerprint, Guid, Hash, LookupKey, ProblemCode,
    ScanKey, SidecarFormat, Status, TextureRole, fold,
};

macro_rules! column {
    ($($type:ty),* => |$this:ident| $store:expr, |$value:ident| $load:expr) => {$(
        impl ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                let $this = self;
                Ok($store.into())
            }
        }

        impl FromSql for $type {
            fn column_result($value: ValueRef<'_>) -> FromSqlResult<Self> {
                $load.ok_or(FromSqlError::InvalidType)
            }
        }
    )*};
}

column!(Guid, Hash => |this| this.as_bytes().as_slice(), |value| value.as_blob()?.try_into().ok().map(Self::from_bytes));
column!(AssetId, CacheId, LookupKey, ScanKey => |this| this.0, |value| Some(Self(value.as_i64()?)));
column!(AssetPath => |this| this.as_str(), |value| Some(Self::trusted(value.as_str()?)));
column!(AssetType, EdgeKind, EventKind, ProblemCode, Status => |this| this.as_str(), |value| Self::from_name(value.as_str()?));
column!(Identity, SidecarFormat, Outcome, TextureRole => |this| *this as i64, |value| {
    let number = value.as_i64()?;
    Self::ALL.into_iter().find(|variant| *variant as i64 == number)
});

/// The fingerprint whose size is in column `at` and whose hash is in the next.
pub(super) fn fingerprint(row: &Row, at: usize) -> rusqlite::Result<Fingerprint> {
    Ok(Fingerprint { size: row.get::<_, i64>(at)? as u64, hash: row.get(at + 1)? })
}

/// The sidecar whose format is in column `at` and whose bytes are in the next.
pub(super) fn sidecar(row: &Row, at: usize) -> rusqlite::Result<Option<SidecarText>> {
    let (format, bytes): (Option<_>, Option<_>) = (row.get(at)?, row.get(at + 1)?);
    Ok(format.zip(bytes).map(|(format, bytes)| SidecarText { format, bytes }))
}

pub(super) fn labels(row: &Row, at: usize) -> rusqlite::Result<Vec<String>> {
    let json = row.get_ref(at)?.as_str_or_null()?;
    Ok(json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default())
}

/// The bounds, for `path > ?1 AND path < ?2`, of everything below `folder`.
pub(super) fn below(folder: &str) -> [String; 2] {
    if folder.is_empty() {
        [String::new(), char::MAX.to_string()]
    } else {
        [format!("{folder}/"), format!("{folder}0")]
    }
}

/// The same number for every case and Unicode form of `path`.
pub(crate) fn path_key(path: &str) -> LookupKey {
    let folded = fold(path);
    // Files of one folder share the upper half, so their index entries lie together.
    let folder = folded.rsplit_once('/').map_or("", |(folder, _)| folder);
    LookupKey((fnv(folder.as_bytes()) & !0xffff_ffff | fnv(folded.as_bytes()) & 0xffff_ffff) as i64)
}

/// The same number for every file with this name, in any case and any folder.
pub(crate) fn name_key(file_name: &str) -> LookupKey {
    LookupKey(fnv(fold(file_name).as_bytes()) as i64)
}

/// What an asset waits for if any file that comes or goes may change its edges.
pub(crate) const ANY_PATH: LookupKey = LookupKey(0);

pub(crate) fn guid_key(guid: Guid) -> LookupKey {
    LookupKey(fnv(guid.as_bytes()) as i64)
}

/// FNV-1a. These keys are stored, so the function must never change; a collision costs only time.
fn fnv(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
