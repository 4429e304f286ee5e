//! Numbers and text as a person reads them in a terminal.

use std::borrow::Cow;
use std::time::Duration;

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

/// `312 B`, `1.5 MiB`
pub(super) fn bytes(size: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    match (size.max(1).ilog(1024) as usize).min(UNITS.len() - 1) {
        0 => format!("{size} B"),
        unit => format!("{:.1} {}", size as f64 / 1024_f64.powi(unit as i32), UNITS[unit]),
    }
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
