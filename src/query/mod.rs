//! The search language: text to a [`Query`], and how well one asset answers it.
//!
//! Pure: the catalog chooses which assets to look at, and this module judges each of them.

mod parse;
mod rank;

pub(crate) use parse::{FILTERS, PROPERTIES};
pub(crate) use rank::{Candidate, Place, as_number};

use rustc_hash::FxHashSet;

use crate::model::{AssetId, AssetType, Status};

pub(crate) type Ids = FxHashSet<AssetId>;

/// A parsed search. An asset must satisfy every clause, so an empty query takes them all.
///
/// `Set` stands for a filter that one asset's row cannot answer. It is a [`Relation`] after
/// parsing, and the ids of the assets in that relation once they have been looked up.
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

/// A test that needs more than the asset's own row. Its text is as typed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Relation {
    /// Refers directly to this asset, or to one in this folder.
    Uses(String),
    /// Is a prefab variant of this asset, however indirectly.
    VariantOf(String),
    Is(Status),
    Unused,
    Addressable,
    /// Is of this Unity or Godot type.
    EngineType(String),
    Compare(Condition),
    /// A word that is a mistyped filter, unless some asset has it.
    FilterLike(String),
}

/// A comparison whose name only the project can explain, such as `isReadable=1`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    /// The whole term.
    pub written: String,
    pub name: String,
    /// Set if the value is a number, `true` or `false`.
    pub number: Option<Comparison>,
    /// The value, if the operator is `=`.
    pub text: Option<String>,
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
    pub fn resolve<New, E>(self, mut resolve: impl FnMut(Set) -> Result<Test<New>, E>) -> Result<Query<New>, E> {
        let mut term = |Term { negated, test }| {
            let test = match test {
                Test::Word(word) => Test::Word(word),
                Test::Filter(filter) => Test::Filter(filter),
                Test::Member(set) => resolve(set)?,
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
