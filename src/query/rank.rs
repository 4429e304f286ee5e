//! Whether one asset matches a query, and how well.

use std::cmp::Ordering;

use super::{Clause, Comparison, Condition, Filter, Ids, Operator, Query, Test};
use crate::config::names::same_name;
use crate::model::{AssetId, fold};

/// One asset as a search sees it. Names, folders and labels are folded.
pub(crate) struct Candidate<'a> {
    pub id: AssetId,
    pub name: &'a str,
    pub folder: &'a str,
    /// The labels, each between two line feeds.
    pub tags: &'a str,
    pub asset_type: &'a str,
    pub size: u64,
    /// A flat JSON object of numbers, or nothing.
    pub properties: &'a str,
}

/// Where a word was found, best first. An asset's rank is the sum of these numbers over the words.
///
/// The gap after `Name` keeps an asset with every word in its name ahead of all that have not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    /// It is the file name, or the part before a dot.
    Stem = 0,
    /// The file name starts with it.
    Prefix = 1,
    Name = 2,
    Label = 5,
    Folder = 6,
}

impl Place {
    pub const ALL: [Self; 5] = [Self::Stem, Self::Prefix, Self::Name, Self::Label, Self::Folder];
}

impl<Set> Query<Set> {
    /// Each clause, with the best place that counts for it. Only the first word is rewarded for
    /// starting the name, and a clause of filters has no place.
    pub fn placed_clauses(&self) -> impl Iterator<Item = (&Clause<Set>, Option<Place>)> {
        let mut best = Place::Stem;
        self.clauses
            .iter()
            .map(move |clause| (clause, clause.words().next().map(|_| std::mem::replace(&mut best, Place::Name))))
    }
}

impl Query<Ids> {
    /// `None` if the asset does not match; else its rank, where lower is better.
    pub fn rank(&self, asset: &Candidate) -> Option<u32> {
        self.placed_clauses().try_fold(0, |rank, (clause, best)| {
            let found = clause.terms.iter().filter_map(|term| {
                let place = match &term.test {
                    Test::Word(word) => asset.place_of(word),
                    Test::Filter(filter) => asset.passes(filter).then_some(Place::Folder),
                    Test::Member(ids) => ids.contains(&asset.id).then_some(Place::Folder),
                };
                if term.negated { place.is_none().then_some(Place::Folder) } else { place }
            });
            let place = found.min()?;
            Some(rank + best.map_or(0, |best| place.max(best) as u32))
        })
    }
}

impl Candidate<'_> {
    fn place_of(&self, word: &str) -> Option<Place> {
        match self.name.strip_prefix(word) {
            Some(rest) if rest.is_empty() || rest.starts_with('.') => Some(Place::Stem),
            Some(_) => Some(Place::Prefix),
            None if self.name.contains(word) => Some(Place::Name),
            None if self.tags.contains(word) && !word.contains('\n') => Some(Place::Label),
            None if word.contains(['/', '\\']) => self.path_contains(word).then_some(Place::Folder),
            None => self.folder.contains(word).then_some(Place::Folder),
        }
    }

    /// For a word with a slash of either kind, which may run from the folder into the name.
    fn path_contains(&self, word: &str) -> bool {
        !self.folder.is_empty() && [self.folder, "/", self.name].concat().contains(&word.replace('\\', "/"))
    }

    fn passes(&self, filter: &Filter) -> bool {
        match filter {
            Filter::Label(label) => self.tags.split('\n').any(|tag| tag == label),
            Filter::Type(asset_type) => self.asset_type == asset_type.as_str(),
            Filter::Extension(ending) => self.name.ends_with(ending),
            Filter::In(folder) => {
                let below = self.folder.strip_prefix(folder);
                folder.is_empty() || below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            }
            Filter::Size(comparison) => comparison.holds_for(self.size as f64),
            Filter::Property(name, comparison) => self.property(name).is_some_and(|value| comparison.holds_for(value)),
        }
    }

    /// Reads the object in place: a parser would allocate for every asset of a scan.
    fn property(&self, name: &str) -> Option<f64> {
        self.properties.trim_matches(['{', '}']).split(',').find_map(|member| {
            let (key, value) = member.rsplit_once(':')?;
            key.trim_matches('"').eq_ignore_ascii_case(name).then(|| value.parse().ok())?
        })
    }
}

impl Condition {
    /// Whether a setting with this value meets it.
    pub fn holds_for(&self, value: &str) -> bool {
        match (self.number, as_number(value)) {
            (Some(comparison), Some(number)) => comparison.holds_for(number),
            _ => self.text.as_ref().is_some_and(|text| same_name(&fold(text), &fold(value))),
        }
    }
}

/// A setting's value as a number. Unity writes 1 and 0 where others write `true` and `false`.
pub(crate) fn as_number(value: &str) -> Option<f64> {
    match value {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => value.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

impl Comparison {
    fn holds_for(self, value: f64) -> bool {
        let test = match self.operator {
            Operator::Less => Ordering::is_lt,
            Operator::AtMost => Ordering::is_le,
            Operator::Equal => Ordering::is_eq,
            Operator::AtLeast => Ordering::is_ge,
            Operator::Greater => Ordering::is_gt,
        };
        value.partial_cmp(&self.value).is_some_and(test)
    }
}
