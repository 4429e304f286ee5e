//! Files that are still being written, such as a download. They wait, so that nothing else has to.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

/// A file that never stops changing is read after this long all the same.
const MAX_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct BusyFiles {
    /// When each path first changed since the last pass.
    first_changes: HashMap<String, Instant>,
    busy: HashMap<String, Busy>,
    /// Those that reached [`MAX_WAIT`], and that the next pass must read.
    overdue: BTreeSet<String>,
}

struct Busy {
    since: Instant,
    last_change: Instant,
    /// How long it must be left alone to count as finished.
    quiet: Duration,
}

impl Busy {
    fn due(&self) -> Instant {
        (self.last_change + self.quiet).min(self.since + MAX_WAIT)
    }
}

impl BusyFiles {
    /// Notes a change, and returns whether a pass should wait for `quiet` after it. It should not
    /// for a file that has kept changing for longer than that, which is busy from then on.
    pub fn note_change(&mut self, path: &str, quiet: Duration, now: Instant) -> bool {
        if let Some(busy) = self.busy.get_mut(path) {
            busy.last_change = now;
            busy.quiet = busy.quiet.max(quiet);
            return false;
        }
        if self.overdue.contains(path) {
            return false;
        }
        let since = *self.first_changes.entry(path.to_owned()).or_insert(now);
        if now - since <= quiet {
            return true;
        }
        self.busy.insert(path.to_owned(), Busy { since, last_change: now, quiet });
        false
    }

    /// Takes out the files that are finished, or have waited long enough.
    pub fn take_due(&mut self, now: Instant) -> Vec<String> {
        let mut due = Vec::new();
        for (path, busy) in self.busy.extract_if(|_, busy| busy.due() <= now) {
            if busy.since + MAX_WAIT <= now {
                self.overdue.insert(path.clone());
            }
            due.push(path);
        }
        due
    }

    /// How long until [`take_due`](Self::take_due) has something, if nothing more changes.
    pub fn time_until_due(&self, now: Instant) -> Option<Duration> {
        Some(self.busy.values().map(Busy::due).min()?.saturating_duration_since(now))
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.busy.keys()
    }

    /// A pass has read all that is not busy.
    pub fn note_pass(&mut self) {
        self.first_changes = HashMap::new();
        self.overdue.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIET: Duration = Duration::from_millis(300);

    #[test]
    fn a_file_that_is_saved_again_after_each_pass_is_never_busy() {
        let (mut files, start) = (BusyFiles::default(), Instant::now());
        for step in 0..20 {
            assert!(files.note_change("a", QUIET, start + QUIET / 3 * step));
            files.note_pass();
        }
    }

    #[test]
    fn a_file_that_never_rests_is_read_in_the_end() {
        let (mut files, start) = (BusyFiles::default(), Instant::now());
        let mut now = start;
        while files.take_due(now).is_empty() {
            now += QUIET / 3;
            files.note_change("log", QUIET, now);
        }
        assert!((MAX_WAIT..MAX_WAIT + QUIET).contains(&(now - start)));

        assert!(!files.note_change("log", QUIET, now));
        assert_eq!(files.paths().count(), 0);
    }
}
