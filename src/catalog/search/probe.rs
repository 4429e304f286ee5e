//! Asks the indexes which assets might match, and gives up as soon as there are many.
//!
//! Every answer may hold assets that do not match, but never lacks one that could be among the best.

use rusqlite::{Connection, Params};
use rustc_hash::FxHashSet;

use super::{Ids, text};
use crate::catalog::columns;
use crate::model::{AssetId, AssetPath, Result, fold};
use crate::query::{Filter, Place, Query, Term, Test};

/// Looking one asset up costs about as much as passing this many in a scan.
const LOOKUP_COST: usize = 8;
/// It costs as much as passing this many names in their index.
const LOOKUP_COST_IN_NAMES: usize = 36;
/// More of a word than this narrows nothing further.
const MAX_PROBED_LETTERS: usize = 64;

pub(super) struct Probe<'a> {
    sql: &'a Connection,
    /// The most ids that an answer holds.
    pub few: usize,
    /// The most that an answer about a part of a name or path holds.
    few_by_text: usize,
    /// How many matches are wanted, if the whole query is one plain word.
    wanted_of_word: Option<usize>,
}

impl<'a> Probe<'a> {
    /// A probe for a search that wants this many matches.
    pub fn new(sql: &'a Connection, query: &Query<Ids>, wanted: usize) -> Result<Self> {
        let mut highest_id = sql.prepare_cached("SELECT coalesce(max(id), 0) FROM assets")?;
        let assets = highest_id.query_row([], |row| row.get::<_, i64>(0))? as usize;
        // With m matches, ranking them all takes m look-ups and a walk wanted × assets / m.
        let few = wanted.saturating_mul(assets).isqrt().min(assets / LOOKUP_COST);
        // A walk for one plain word looks up only the names that hold it, so it wins much sooner.
        let is_plain = |test: &Test<Ids>| matches!(test, Test::Word(word) if !word.contains(['/', '\\']));
        let is_one_word = matches!(query.clauses.as_slice(), [only] if only.required().is_some_and(is_plain));
        let few_by_text = if is_one_word { (few / LOOKUP_COST_IN_NAMES.isqrt()).max(wanted).min(few) } else { few };
        Ok(Self { sql, few, few_by_text, wanted_of_word: is_one_word.then_some(wanted) })
    }

    /// A few assets among which all the matches are.
    pub fn superset(&self, query: &Query<Ids>) -> Result<Option<Vec<AssetId>>> {
        let sets = query.clauses.iter().filter_map(|clause| match clause.required()? {
            Test::Member(ids) => Some(ids),
            _ => None,
        });
        if let Some(ids) = sets.min_by_key(|ids| ids.len()).filter(|ids| ids.len() <= self.few) {
            return Ok(Some(ids.iter().copied().collect()));
        }
        let any_of = |terms: &[Term<Ids>]| {
            let each: Option<Vec<_>> = terms.iter().map(expression).collect();
            Some(format!("({})", each?.join(" OR ")))
        };
        let all: Vec<String> = query.clauses.iter().filter_map(|clause| any_of(&clause.terms)).collect();
        if all.is_empty() { Ok(None) } else { self.matching(&all.join(" AND ")) }
    }

    /// A few assets among which are all that have `word` in `place` and could be among the best.
    pub fn with_word(&self, word: &str, place: Place) -> Result<Option<Vec<AssetId>>> {
        let sql = match place {
            Place::Stem => "SELECT id FROM assets WHERE name = ?1 OR (name >= ?1 || '.' AND name < ?1 || '/')",
            Place::Prefix => "SELECT id FROM assets WHERE name >= ?1 AND name < ?1 || x'ff'",
            Place::Name => return self.with_name_holding(word),
            // Hops from one set of labels to the next, of which there are far fewer than assets.
            Place::Label => {
                "WITH RECURSIVE sets (held) AS (
                     SELECT ''
                     UNION ALL
                     SELECT (SELECT min(tags) FROM assets WHERE tags <> '' AND tags > held)
                     FROM sets WHERE held IS NOT NULL
                 )
                 SELECT id FROM sets CROSS JOIN assets WHERE instr(held, ?1) AND tags <> '' AND tags = held"
            }
            Place::Folder if word.contains(['/', '\\']) => return Ok(None),
            Place::Folder => return self.below_folders_with(word),
        };
        self.ids(sql, [word], self.few)
    }

    fn with_name_holding(&self, word: &str) -> Result<Option<Vec<AssetId>>> {
        let indexed = match trigrams(word) {
            Some(trigrams) => self.matching(&trigrams)?,
            None if word.chars().count() == 2 => {
                let sql = "SELECT doc FROM assets_trigrams WHERE term >= ?1 AND term <= ?1 || char(0x10ffff)";
                self.ids(sql, [word], self.few_by_text)?
            }
            None => None,
        };
        if indexed.is_some() {
            return Ok(indexed);
        }
        // Only ASCII letters tell a name from a folder in the text index, so its "many" settles nothing.
        self.ids("SELECT id FROM assets INDEXED BY idx_asset_name WHERE instr(name, ?1)", [word], self.few_by_text)
    }

    fn below_folders_with(&self, word: &str) -> Result<Option<Vec<AssetId>>> {
        // For one word, paths alone say which come first, so more can be weighed than looked up.
        let most = self.few * if self.wanted_of_word.is_some() { LOOKUP_COST } else { 1 };
        let mut below = self.sql.prepare_cached("SELECT id, path FROM assets WHERE path > ?1 AND path < ?2")?;
        let mut found = Vec::new();
        for folder in self.outermost_folders_with(word)? {
            let mut rows = below.query(columns::below(&folder))?;
            while let Some(row) = rows.next()? {
                if found.len() == most {
                    return Ok(None);
                }
                let path: AssetPath = row.get(1)?;
                found.push((fold(path.file_name()), path, row.get::<_, AssetId>(0)?));
            }
        }
        if let Some(wanted) = self.wanted_of_word.filter(|&wanted| wanted < found.len()) {
            found.select_nth_unstable(wanted);
            found.truncate(wanted);
        }
        Ok(Some(found.into_iter().map(|(_, _, id)| id).collect()))
    }

    fn outermost_folders_with(&self, word: &str) -> Result<Vec<String>> {
        let mut statement = self.sql.prepare_cached("SELECT path FROM directories")?;
        let (mut rows, mut folders) = (statement.query([])?, FxHashSet::default());
        while let Some(row) = rows.next()? {
            let folder = text(row, 0)?;
            if fold(folder).contains(word) {
                folders.insert(folder.to_owned());
            }
        }
        let is_inner = |folder: &str| folder.match_indices('/').any(|(end, _)| folders.contains(&folder[..end]));
        Ok(folders.iter().filter(|folder| !is_inner(folder)).cloned().collect())
    }

    fn matching(&self, expression: &str) -> Result<Option<Vec<AssetId>>> {
        self.ids("SELECT rowid FROM assets_fts WHERE assets_fts MATCH ?1", [expression], self.few_by_text)
    }

    /// The ids that a statement gives; `None` if there are more than `most`.
    fn ids(&self, sql: &str, parameters: impl Params, most: usize) -> Result<Option<Vec<AssetId>>> {
        let mut statement = self.sql.prepare_cached(sql)?;
        let ids: Vec<AssetId> =
            statement.query_map(parameters, |row| row.get(0))?.take(most + 1).collect::<Result<_, _>>()?;
        Ok(Some(ids).filter(|ids| ids.len() <= most))
    }
}

/// An FTS5 expression that all assets passing the term satisfy, if there is one.
fn expression(term: &Term<Ids>) -> Option<String> {
    match &term.test {
        _ if term.negated => None,
        // A word with a slash may lie partly in the folder and partly in the name.
        Test::Word(word) => {
            let parts: Vec<_> = word.split(['/', '\\']).filter_map(anywhere).collect();
            (!parts.is_empty()).then(|| format!("({})", parts.join(" AND ")))
        }
        Test::Filter(Filter::Label(label)) => outside_names(&format!("\n{label}\n")),
        Test::Filter(Filter::Extension(text)) => trigrams(text),
        Test::Filter(Filter::In(text)) => outside_names(text),
        _ => None,
    }
}

fn anywhere(text: &str) -> Option<String> {
    Some(format!("({} OR {})", trigrams(text)?, outside_names(text)?))
}

/// The index has folders and labels in upper case.
fn outside_names(text: &str) -> Option<String> {
    trigrams(&text.to_ascii_uppercase())
}

/// All the trigrams of `text` as FTS5 strings, in which nothing is syntax; `None` if it has none.
fn trigrams(text: &str) -> Option<String> {
    let letters: Vec<char> = text.chars().take(MAX_PROBED_LETTERS).collect();
    let quoted = |trigram: &[char]| format!("\"{}\"", String::from_iter(trigram).replace('"', "\"\""));
    let all: Vec<_> = letters.windows(3).map(quoted).collect();
    (!all.is_empty() && !text.contains('\0')).then(|| format!("({})", all.join(" AND ")))
}
