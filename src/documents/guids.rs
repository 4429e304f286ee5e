//! Picks the GUIDs out of a stream of bytes. The lexers say which bytes count, and how much.

use super::syntax::{Part, Sink};
use crate::model::{Guid, Reference, Scan};

/// The groups of a hyphenated GUID.
const GROUPS: [usize; 5] = [8, 4, 4, 4, 12];
/// A longer run of digits and hyphens is data, not an id with a prefix or suffix.
const LONGEST_RUN: usize = 128;

/// Whether `text` has twelve hex digits in a row, as every GUID does. Most files have none, and
/// this looks at a fraction of their bytes.
pub(super) fn may_hold_guid(text: &[u8]) -> bool {
    let mut start = 0;
    while let Some(twelve) = text.get(start..start + GROUPS[4]) {
        match twelve.iter().rposition(|byte| !byte.is_ascii_hexdigit()) {
            Some(offset) => start += offset + 1,
            None => return true,
        }
    }
    false
}

/// Adds the GUIDs among the bytes it is given to a scan.
pub(super) struct Collector<'a> {
    scan: &'a mut Scan,
    /// The hex digits and hyphens since the last other byte.
    run: Vec<u8>,
    /// Whether a letter came just before `run`, which makes its first group part of a word.
    follows_letter: bool,
    line: u32,
}

impl<'a> Collector<'a> {
    pub fn new(scan: &'a mut Scan) -> Self {
        Self { scan, run: Vec::new(), follows_letter: false, line: 1 }
    }

    fn collect(&mut self, precedes_letter: bool, required: bool) {
        let mut groups: Vec<&[u8]> = self.run.split(|&byte| byte == b'-').collect();
        groups.truncate(groups.len() - usize::from(precedes_letter));
        let groups = groups.get(usize::from(self.follows_letter)..).unwrap_or_default();
        let plain = groups.iter().filter_map(|group| Guid::from_hex(group));
        let hyphenated = groups
            .windows(GROUPS.len())
            .filter(|five| five.iter().map(|group| group.len()).eq(GROUPS))
            .filter_map(|five| Guid::from_hex(&five.concat()));
        for guid in plain.chain(hyphenated).filter(|guid| !guid.is_nil()) {
            self.scan.refer(Reference { required, ..Reference::to_guid(guid) }.on_line(self.line));
        }
    }
}

impl Sink for Collector<'_> {
    #[inline]
    fn push(&mut self, byte: u8, part: Part, is_keyed: bool) {
        let counts = !matches!(part, Part::Comment | Part::Escaped);
        if counts && (byte.is_ascii_hexdigit() || byte == b'-') {
            if self.run.len() <= LONGEST_RUN {
                self.run.push(byte);
            }
            return;
        }
        let is_letter = counts && byte.is_ascii_alphabetic();
        if (32..=LONGEST_RUN).contains(&self.run.len()) {
            self.collect(is_letter, is_keyed);
        }
        self.run.clear();
        self.follows_letter = is_letter;
        self.line = self.line.saturating_add(u32::from(byte == b'\n'));
    }
}
