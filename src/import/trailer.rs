//! What an artifact records of its inputs, so that it can be reused with no catalog.
//!
//! What a cook will read is known only afterwards. So a store keeps, under each base key, the
//! lists of queries that earlier cooks made; today's answers to one of them give a full key.

use serde::{Deserialize, Serialize};

use super::key::{InputQuery, Recorded, decode, encode};
use crate::model::Hash;

/// The most lists of queries that are kept under one base key.
const MAX_LISTS: usize = 8;

/// The end of an artifact: enough to tell whether it is still right.
#[derive(Serialize, Deserialize)]
pub(crate) struct Trailer {
    pub base: Hash,
    pub recorded: Recorded,
}

impl Trailer {
    /// The trailer as an artifact holds it: followed by the cook's encoded findings, if it has any.
    pub fn encode_with(&self, findings: &[u8]) -> Vec<u8> {
        [&encode(self), findings].concat()
    }

    /// The findings among the bytes that [`encode_with`](Self::encode_with) gave.
    pub fn findings_in(bytes: &[u8]) -> &[u8] {
        postcard::take_from_bytes::<Self>(bytes).map_or(&[], |(_, rest)| rest)
    }
}

/// The lists in what a store has under a base key, the latest first.
pub(crate) fn query_lists(stored: Option<Vec<u8>>) -> Vec<Vec<InputQuery>> {
    let mut lists: Vec<_> = stored.and_then(|bytes| decode(&bytes)).unwrap_or_default();
    lists.truncate(MAX_LISTS);
    lists
}

/// What to store so that the queries of `recorded` are among the lists; `None` if nothing need change.
pub(crate) fn with_queries_of(recorded: &Recorded, stored: impl FnOnce() -> Option<Vec<u8>>) -> Option<Vec<u8>> {
    // The empty list is always tried, so it need not be stored.
    if recorded.0.is_empty() {
        return None;
    }
    let queries = Vec::from_iter(recorded.0.keys().cloned());
    let mut lists = query_lists(stored());
    if lists.contains(&queries) {
        return None;
    }
    lists.insert(0, queries);
    lists.truncate(MAX_LISTS);
    Some(encode(&lists))
}
