//! What to say of a filter that names nothing, so that a slip does not read as a clean audit.

use std::collections::BTreeSet;

use crate::config::names::near_miss;
use crate::model::{Result, fold};
use crate::query::{Clause, Condition, FILTERS, Filter, Ids, PROPERTIES, Query, Term, Test};
use crate::snapshot::Snapshot;

/// A term of a search that names nothing in the project, or whose answer is incomplete.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SearchWarning {
    /// The term and the cause, with the suggestion if there is one.
    pub message: String,
    /// The term that was most likely meant.
    pub suggestion: Option<String>,
    #[serde(skip)]
    pub(crate) doubt: Doubt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The term cannot be what was meant.
    Mistake,
    /// No asset has the label, or one like it.
    AbsentLabel,
    /// The term may be right, and the project has nothing for it today.
    Other,
}

impl SearchWarning {
    pub(super) fn new(doubt: Doubt, mut message: String, suggestion: Option<String>) -> Self {
        if let Some(meant) = &suggestion {
            message += &format!("; did you mean `{meant}`?");
        }
        Self { message, suggestion, doubt }
    }
}

pub(super) fn matches_any(snapshot: &Snapshot, test: &Test<Ids>) -> Result<bool> {
    let query = Query { clauses: vec![Clause { terms: vec![Term { negated: false, test: test.clone() }] }] };
    Ok(!snapshot.catalog.search(&query, 0, 1)?.is_empty())
}

/// The warning for a label or a folder that no asset has.
pub(super) fn about_test(snapshot: &Snapshot, test: &Test<Ids>) -> Result<Option<SearchWarning>> {
    Ok(match test {
        Test::Filter(Filter::Label(label)) if !matches_any(snapshot, test)? => {
            let labels = snapshot.catalog.folded_labels()?;
            let meant = near_miss(label, labels.iter().map(String::as_str)).map(|meant| term("label", meant));
            let doubt = if meant.is_some() { Doubt::Other } else { Doubt::AbsentLabel };
            Some(SearchWarning::new(doubt, format!("no asset has the label `{label}`"), meant))
        }
        Test::Filter(Filter::In(folder)) if !folder.is_empty() && !matches_any(snapshot, test)? => {
            let meant = similar_folder(snapshot, folder)?.map(|meant| term("in", &meant));
            Some(SearchWarning::new(Doubt::Other, format!("no asset is in the folder `{folder}`"), meant))
        }
        _ => None,
    })
}

/// The folder that `folded` is the end of, or else a slip for.
pub(super) fn similar_folder(snapshot: &Snapshot, folded: &str) -> Result<Option<String>> {
    let mut folders = snapshot.catalog.folder_paths()?;
    folders.retain(|folder| fold(folder) != folded);
    let ending = format!("/{folded}");
    let longer = folders.iter().map(String::as_str).filter(|folder| fold(folder).ends_with(&ending));
    let meant = longer.min_by_key(|folder| folder.len());
    Ok(meant.or_else(|| near_miss(folded, folders.iter().map(String::as_str))).map(str::to_owned))
}

/// For a word that no asset has, and that looks like `name:value` or like a part of a comparison.
pub(super) fn unknown_filter(word: &str) -> SearchWarning {
    let Some((name, value)) = word.split_once(':') else {
        let message = format!(
            "`{word}` is no comparison, and no asset has that text\n\
             Write one without spaces, as in `width>=2048` or `format=BC7`, and negate it with `-` in front."
        );
        return SearchWarning::new(Doubt::Mistake, message, None);
    };
    match near_miss(name, FILTERS) {
        Some(meant) => {
            SearchWarning::new(Doubt::Mistake, format!("there is no filter `{name}:`"), Some(term(meant, value)))
        }
        None => {
            let message = format!(
                "there is no filter `{name}:`\nUse one of {}:, or compare a setting, as in `{name}={value}`.",
                FILTERS.join(":, ")
            );
            SearchWarning::new(Doubt::Mistake, message, None)
        }
    }
}

/// For a comparison whose name is none of the `known` settings and properties.
pub(super) fn unknown_name(condition: &Condition, known: &BTreeSet<String>) -> SearchWarning {
    let name = &condition.name;
    let all = || known.iter().map(String::as_str).chain(PROPERTIES).chain(["size"]);
    let slip_for = near_miss(name, all());
    // `readable` for `isReadable`, or `mode` for `compress/mode`.
    let longer = || all().filter(|known| fold(known).contains(&fold(name))).min_by_key(|known| known.len());
    let meant = slip_for.or_else(longer).filter(|meant| !meant.eq_ignore_ascii_case(name));
    let suggestion = meant.map(|meant| format!("{meant}{}", &condition.written[name.len()..]));
    let message = if meant.is_none() && slip_for.is_some() {
        format!("`{}` matches nothing: `{name}` takes a number", condition.written)
    } else {
        format!("no asset has a property or an import setting `{name}`")
    };
    SearchWarning::new(if slip_for.is_some() { Doubt::Mistake } else { Doubt::Other }, message, suggestion)
}

fn term(filter: &str, value: &str) -> String {
    if value.contains([' ', '"']) {
        return format!("{filter}:\"{}\"", value.replace('"', "\"\""));
    }
    format!("{filter}:{value}")
}
