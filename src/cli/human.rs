//! Numbers and text as a person reads them in a terminal.

use std::borrow::Cow;
use std::time::Duration;

pub(super) use crate::wire::bytes;

/// Spells out control characters, so that a file name can neither drive a terminal nor add a line.
pub(super) fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut spelled = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if character.is_control() {
            spelled.extend(character.escape_default());
        } else {
            spelled.push(character);
        }
    }
    spelled.into()
}

/// `2,418`
pub(super) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 asset`, `2,418 assets`
pub(super) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `7 ms`, `0.41 s`, `3 min 12 s`
pub(super) fn duration(time: Duration) -> String {
    match time.as_millis() {
        milliseconds @ 0..100 => format!("{milliseconds} ms"),
        100..60_000 => format!("{:.2} s", time.as_secs_f64()),
        _ => format!("{} min {} s", time.as_secs() / 60, time.as_secs() % 60),
    }
}

/// An estimate: `12 s`, `4 min`, `1 h 20 min`
pub(super) fn roughly(time: Duration) -> String {
    match time.as_secs() {
        seconds @ 0..90 => format!("{} s", seconds + 1),
        seconds @ 90..3600 => format!("{} min", seconds.div_ceil(60)),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}
