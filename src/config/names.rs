//! Compares the names that people type with the names that exist.

use crate::model::text::NO_BREAK_SPACE;

/// Whether two names differ only by letter case, `_` and `-`, as `max_size` and `maxSize` do.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// The known name that `name` is most likely a slip for.
pub(crate) fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = letters(name).collect();
    let allowed = match typed.len() {
        0..=3 => 0,
        4..=7 => 1,
        _ => 2,
    };
    known
        .into_iter()
        .map(|known| (letters(known).collect::<String>(), known))
        .filter(|(plain, _)| plain.len().abs_diff(typed.len()) <= allowed)
        .map(|(plain, known)| (strsim::osa_distance(&typed, &plain), known))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, known)| known)
}

/// Ends a message about an unknown name: a guess if there is one, and else every known name.
pub(crate) fn suggestion(name: &str, known: &[&str]) -> String {
    let typed: String = letters(name).collect();
    let shares_start = |known: &&str| typed.len() >= 4 && letters(known).take(4).eq(typed.chars().take(4));
    let all = format!("\nUse one of: {}.", known.join(", "));
    match near_miss(name, known.iter().copied()).or_else(|| known.iter().copied().find(shares_start)) {
        Some(meant) => format!("; did you mean `{meant}`?{all}"),
        None => all,
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|letter| !matches!(*letter, '_' | '-' | NO_BREAK_SPACE))
        .map(|letter| letter.to_ascii_lowercase())
}
