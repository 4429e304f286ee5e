//! Counting things by kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How often each item occurs, commonest first.
pub(crate) fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
    commonest_first(counts)
}

pub(crate) fn commonest_first<T>(counts: impl IntoIterator<Item = (T, usize)>) -> Vec<(T, usize)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}
