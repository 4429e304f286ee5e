//! Quantities as messages spell them.

/// `312 B`, `1.5 MiB`
pub(crate) fn bytes(size: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    match (size.max(1).ilog(1024) as usize).min(UNITS.len() - 1) {
        0 => format!("{size} B"),
        unit => format!("{:.1} {}", size as f64 / 1024_f64.powi(unit as i32), UNITS[unit]),
    }
}
