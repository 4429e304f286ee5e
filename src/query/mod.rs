//! The search language: text to a [`Query`], and how well one asset answers it.
//!
//! Pure: the catalog chooses which assets to look at, and this module judges each of them.

mod parse;
mod rank;

pub(crate) use rank::{Candidate, Place};

use crate::model::{AssetType, Status};

/// A parsed search. An asset must satisfy every clause, so an empty query takes them all.
///
/// `Set` stands for a filter that one asset's row cannot answer. It is a [`Relation`] after
/// parsing, and the ids of the assets in that relation once the catalog has looked them up.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Query<Set = Relation> {
    pub clauses: Vec<Clause<Set>>,
}

/// Terms joined by `OR`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clause<Set> {
    pub terms: Vec<Term<Set>>,
}

/// One word or filter, perhaps with a `-` in front.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term<Set> {
    pub negated: bool,
    pub test: Test<Set>,
}

/// What a term asks of an asset.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test<Set> {
    /// Folded text, anywhere in the path or in a label.
    Word(String),
    Filter(Filter),
    Member(Set),
}

/// A test on the asset's own row. All text is folded.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Filter {
    Label(String),
    Type(AssetType),
    /// The end of the file name, with its dot.
    Extension(String),
    /// A folder from the project root, which holds the asset at any depth.
    In(String),
    Size(Comparison),
    Property(String, Comparison),
}

/// A test on what the catalog knows about the asset.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Relation<Target = String> {
    /// Refers directly to this asset.
    Uses(Target),
    Is(Status),
    /// Is of this Unity or Godot type, as typed.
    EngineType(String),
}

/// The right-hand side of `width>=2048`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Comparison {
    operator: Operator,
    value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl<Set> Query<Set> {
    /// The same query, with each set replaced by what `resolve` makes of it.
    pub fn resolve<New, E>(self, mut resolve: impl FnMut(Set) -> Result<New, E>) -> Result<Query<New>, E> {
        let mut term = |Term { negated, test }| {
            let test = match test {
                Test::Word(word) => Test::Word(word),
                Test::Filter(filter) => Test::Filter(filter),
                Test::Member(set) => Test::Member(resolve(set)?),
            };
            Ok(Term { negated, test })
        };
        let clauses = self.clauses.into_iter().map(|clause| {
            clause.terms.into_iter().map(&mut term).collect::<Result<_, E>>().map(|terms| Clause { terms })
        });
        Ok(Query { clauses: clauses.collect::<Result<_, E>>()? })
    }
}

impl<Set> Clause<Set> {
    /// The words that the clause looks for, leaving out those it excludes.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| match term {
            Term { negated: false, test: Test::Word(word) } => Some(word.as_str()),
            _ => None,
        })
    }

    /// The test that every match must pass, if the clause is nothing more.
    pub fn required(&self) -> Option<&Test<Set>> {
        match self.terms.as_slice() {
            [Term { negated: false, test }] => Some(test),
            _ => None,
        }
    }
}
