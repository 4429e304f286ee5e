//! The results, as the Markdown table that the docs hold.

use std::fmt;
use std::time::Duration;

/// What a time must be, against its baseline's.
#[derive(Clone, Copy)]
pub enum Target {
    /// At most this share of the baseline.
    AtMost(f64),
    /// At least this many times faster than the baseline.
    Faster(f64),
}

#[derive(Default)]
pub struct Table {
    rows: Vec<String>,
}

impl Table {
    /// Adds a time and the baseline that it was measured beside.
    pub fn compare(&mut self, work: &str, ours: Duration, baseline: &str, theirs: Duration, target: Target) {
        let share = ours.as_secs_f64() / theirs.as_secs_f64();
        let (ratio, target, met) = match target {
            Target::AtMost(most) => (figure(share), format!("at most {most}"), share <= most),
            Target::Faster(times) => {
                (format!("{}× faster", figure(1.0 / share)), format!("{times}×"), share * times <= 1.0)
            }
        };
        self.add([work, &duration(ours), &format!("{baseline}: {}", duration(theirs)), &ratio, &target, verdict(met)]);
    }

    /// Adds a result that is judged by itself, such as memory or quality.
    pub fn judge(&mut self, work: &str, result: &str, target: &str, met: bool) {
        self.add([work, result, "", "", target, verdict(met)]);
    }

    /// Adds a result that has no target.
    pub fn record(&mut self, work: &str, result: &str) {
        self.add([work, result, "", "", "", ""]);
    }

    /// Adds a row for work that could not be measured here.
    pub fn skip(&mut self, work: &str, needs: &str) {
        self.record(work, &format!("not run: needs {needs}"));
    }

    fn add(&mut self, cells: [&str; 6]) {
        let row = format!("| {} |", cells.join(" | "));
        eprintln!("{row}");
        self.rows.push(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| Work | assetdb | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|")?;
        self.rows.iter().try_for_each(|row| write!(f, "\n{row}"))
    }
}

fn verdict(met: bool) -> &'static str {
    if met { "yes" } else { "**no**" }
}

/// Three significant digits.
fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds >= 1.0 => format!("{} s", figure(seconds)),
        seconds if seconds >= 1e-3 => format!("{} ms", figure(seconds * 1e3)),
        seconds => format!("{} µs", figure(seconds * 1e6)),
    }
}

pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
