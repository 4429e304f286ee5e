//! Finds the best matches of a query while looking at as few assets as it can.
//!
//! [`Query::rank`] alone decides what matches, and ties go by name, then path. The three ways of
//! choosing assets for it therefore differ only in speed, and are tried in this order:
//!
//! 1. If an index narrows the query to a few assets, rank those.
//! 2. Rank the assets in which a word has a rare good place. That bounds the rank of all others,
//!    so a walk in name order can stop as soon as it has enough at that rank.
//! 3. Rank every asset.

mod probe;
mod sets;

use std::collections::{BinaryHeap, HashMap};

use rusqlite::{Connection, Row};

use self::probe::Probe;
use super::Reader;
use crate::model::{Asset, AssetId, Result};
use crate::query::{Candidate, Ids, Place, Query, Test};

/// With more words than this, probing for each costs more than ranking every asset.
const MAX_PROBED_WORDS: usize = 8;

const EVERY_ASSET: &str = "SELECT id, name, folder, tags, type, size, properties, path FROM assets";
const ONE_ASSET: &str = "SELECT id, name, folder, tags, type, size, properties, path FROM assets WHERE id = ?1";

impl Reader<'_> {
    /// The matches from `offset` on, best first.
    pub fn search(&self, query: &Query<Ids>, offset: usize, limit: usize) -> Result<Vec<Asset>> {
        let mut ranking = Ranking::new(self.sql, query, offset.saturating_add(limit));
        let probe = Probe::new(self.sql, query, ranking.wanted)?;
        if limit > 0 && !ranking.narrow(&probe)? && !ranking.walk(&probe)? {
            ranking.scan()?;
        }
        self.assets(ranking.best.into_sorted_vec().iter().skip(offset).map(|hit| hit.id))
    }

    pub fn count_matches(&self, query: &Query<Ids>) -> Result<usize> {
        Ok(self.rank_all(query, 0)?.matches)
    }

    /// Every match, with its rank. The lowest is the best.
    pub fn ranks(&self, query: &Query<Ids>) -> Result<HashMap<AssetId, u32>> {
        Ok(self.rank_all(query, usize::MAX)?.best.into_iter().map(|hit| (hit.id, hit.rank)).collect())
    }

    /// Looks at every match, and keeps the best `wanted`.
    fn rank_all<'q>(&'q self, query: &'q Query<Ids>, wanted: usize) -> Result<Ranking<'q>> {
        let mut ranking = Ranking::new(self.sql, query, wanted);
        if !ranking.narrow(&Probe::new(self.sql, query, usize::MAX)?)? {
            ranking.scan()?;
        }
        Ok(ranking)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    rank: u32,
    name: String,
    path: String,
    id: AssetId,
}

/// The best matches among the assets looked at so far.
struct Ranking<'a> {
    sql: &'a Connection,
    query: &'a Query<Ids>,
    wanted: usize,
    /// The worst is on top.
    best: BinaryHeap<Hit>,
    seen: Ids,
    matches: usize,
}

impl<'a> Ranking<'a> {
    fn new(sql: &'a Connection, query: &'a Query<Ids>, wanted: usize) -> Self {
        Self { sql, query, wanted, best: BinaryHeap::new(), seen: Ids::default(), matches: 0 }
    }

    /// The first way. Returns whether the ranking is now complete.
    fn narrow(&mut self, probe: &Probe) -> Result<bool> {
        let Some(ids) = probe.superset(self.query)? else { return Ok(false) };
        self.look_up(ids)?;
        Ok(true)
    }

    /// The second way. Returns whether the ranking is now complete.
    fn walk(&mut self, probe: &Probe) -> Result<bool> {
        let words = self.query.clauses.iter().flat_map(|clause| clause.words()).count();
        if self.wanted > probe.few || words > MAX_PROBED_WORDS {
            return Ok(false);
        }
        // No asset that is still unseen ranks better than the floor, and one that ranks at it has
        // a name with this start and this part.
        let (mut floor, mut start, mut part) = (0, "", "");
        for (clause, best) in self.query.placed_clauses() {
            let Some(best) = best else { continue };
            let mut place = (clause.words().count() < clause.terms.len()).then_some(Place::Folder);
            for word in clause.words() {
                place = place.into_iter().chain(self.exhaust_rare_places(probe, word, best)?).min();
            }
            let Some(place) = place else { return Ok(true) };
            floor += place as u32;
            match clause.required() {
                Some(Test::Word(word)) if place < Place::Name => start = word,
                Some(Test::Word(word)) if place == Place::Name && word.len() > part.len() => part = word,
                _ => {}
            }
        }

        let mut names = self.sql.prepare_cached(
            "SELECT id, name FROM assets INDEXED BY idx_asset_name
             WHERE name >= ?1 AND name < ?1 || x'ff' AND instr(name, ?2) ORDER BY name",
        )?;
        let mut names = names.query([start, part])?;
        for _ in 0..2 * probe.few {
            let Some(row) = names.next()? else { return Ok(self.is_full_before(floor + 1, "")) };
            if self.is_full_before(floor, text(row, 1)?) {
                return Ok(true);
            }
            self.look_up([row.get(0)?])?;
        }
        Ok(false)
    }

    /// The third way.
    fn scan(&mut self) -> Result<()> {
        let mut statement = self.sql.prepare_cached(EVERY_ASSET)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if !self.seen.contains(&row.get(0)?) {
                self.consider(row)?;
            }
        }
        Ok(())
    }

    /// Ranks the assets that have `word` in each place from `best` down, until a place has too
    /// many. Returns that place; `None` if no asset with the word is left.
    fn exhaust_rare_places(&mut self, probe: &Probe, word: &str, best: Place) -> Result<Option<Place>> {
        for place in Place::ALL.into_iter().filter(|&place| place >= best) {
            match probe.with_word(word, place)? {
                Some(ids) => self.look_up(ids)?,
                None => return Ok(Some(place)),
            }
        }
        Ok(None)
    }

    /// Whether enough matches are known that all come before this rank and name.
    fn is_full_before(&self, rank: u32, name: &str) -> bool {
        let worst = self.best.peek().filter(|_| self.best.len() == self.wanted);
        worst.is_some_and(|worst| (worst.rank, worst.name.as_str()) < (rank, name))
    }

    fn look_up(&mut self, ids: impl IntoIterator<Item = AssetId>) -> Result<()> {
        let mut statement = self.sql.prepare_cached(ONE_ASSET)?;
        for id in ids {
            if self.seen.insert(id)
                && let Some(row) = statement.query([id])?.next()?
            {
                self.consider(row)?;
            }
        }
        Ok(())
    }

    fn consider(&mut self, row: &Row) -> Result<()> {
        let asset = Candidate {
            id: row.get(0)?,
            name: text(row, 1)?,
            folder: text(row, 2)?,
            tags: text(row, 3)?,
            asset_type: text(row, 4)?,
            size: row.get::<_, i64>(5)? as u64,
            properties: text(row, 6)?,
        };
        let Some(rank) = self.query.rank(&asset) else { return Ok(()) };
        self.matches += 1;
        if self.wanted > 0 && !self.is_full_before(rank, asset.name) {
            self.best.push(Hit { rank, name: asset.name.to_owned(), path: row.get(7)?, id: asset.id });
            if self.best.len() > self.wanted {
                self.best.pop();
            }
        }
        Ok(())
    }
}

/// A column's text without a copy; empty for NULL.
fn text<'row>(row: &'row Row, column: usize) -> rusqlite::Result<&'row str> {
    Ok(row.get_ref(column)?.as_str_or_null()?.unwrap_or_default())
}
