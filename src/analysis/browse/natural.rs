//! The order in which people expect names: in any case, and `frame2` before `frame10`. Pure.

use crate::model::fold;

/// A key that sorts a name or a path in that order, with what a folder holds kept together.
pub(super) fn natural_key(text: &str) -> Vec<u8> {
    let folded = fold(text);
    let mut key = Vec::with_capacity(folded.len() + 4);
    for run in folded.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            // A longer number is a larger one.
            key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
            key.extend(digits);
        } else {
            key.extend(run.iter().map(|&byte| if byte == b'/' { 0 } else { byte }));
        }
    }
    key
}
