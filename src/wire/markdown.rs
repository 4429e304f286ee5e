//! An [`Impact`] as a comment on a pull request.

use crate::Impact;
use crate::model::{AssetPath, MissingReference};

/// The most bytes of one list. GitHub refuses a comment of more than 65,536 characters.
const LONGEST_LIST: usize = 12_000;

impl Impact {
    /// A report in GitHub's Markdown: what needs attention, then the long lists, folded and cut to
    /// fit one comment.
    pub fn markdown(&self) -> String {
        if self.changes.is_empty() && self.broken.is_empty() {
            return "### Asset impact\n\nNo asset changed.\n".to_owned();
        }
        let mut text = format!(
            "### Asset impact\n\n\
             | Changed | Affected | Scenes | Broken references | GUIDs changed | Size |\n\
             |--:|--:|--:|--:|--:|--:|\n\
             | {} | {} | {} | {} | {} | {} |\n",
            self.changes.len(),
            self.affected.len(),
            self.scenes.len(),
            self.broken.len(),
            self.guid_changed.len(),
            signed_bytes(self.bytes_gained),
        );
        let paths = |paths: &[AssetPath]| paths.iter().map(|path| code(path.as_str())).collect::<Vec<_>>();
        let broken = self.broken.iter().map(broken).collect();
        for (title, items) in [("Broken references", broken), ("GUIDs that changed", paths(&self.guid_changed))] {
            if !items.is_empty() {
                text += &format!("\n**{title}**\n\n{}", list(&items));
            }
        }

        let mut heaviest: Vec<_> = self.changes.iter().collect();
        heaviest.sort_by_key(|change| std::cmp::Reverse(change.bytes_gained.unsigned_abs()));
        let changes = heaviest.into_iter().map(|change| {
            let from = change.from.as_ref().map_or_else(String::new, |from| format!(" from {}", code(from.as_str())));
            let size = if change.bytes_gained == 0 {
                String::new()
            } else {
                format!(", {}", signed_bytes(change.bytes_gained))
            };
            format!("{} {}{from}{size}", code(change.path.as_str()), change.kind)
        });
        for (title, items) in
            [("Scenes", paths(&self.scenes)), ("Changed", changes.collect()), ("Affected", paths(&self.affected))]
        {
            if !items.is_empty() {
                text += &format!(
                    "\n<details><summary>{title} ({})</summary>\n\n{}\n</details>\n",
                    items.len(),
                    list(&items)
                );
            }
        }
        text
    }
}

fn broken(reference: &MissingReference) -> String {
    let line = reference.line.map_or_else(String::new, |line| format!(":{line}"));
    let history = reference.history(|path| code(path.as_str()));
    format!("{} refers to {}{history}", code(&format!("{}{line}", reference.file)), code(&reference.written))
}

fn list(items: &[String]) -> String {
    let mut text = String::new();
    for (shown, item) in items.iter().enumerate() {
        if text.len() + item.len() > LONGEST_LIST {
            return text + &format!("- and {} more\n", items.len() - shown);
        }
        text += &format!("- {item}\n");
    }
    text
}

/// A code span that no file name can break out of.
fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    match text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn signed_bytes(count: i64) -> String {
    match count.unsigned_abs().max(1).ilog(1024).min(3) {
        0 => format!("{count:+} B"),
        unit => {
            format!("{:+.1} {}", count as f64 / 1024_f64.powi(unit as i32), ["KiB", "MiB", "GiB"][unit as usize - 1])
        }
    }
}

impl MissingReference {
    /// A clause that says what it led to and where that is now, or nothing if neither is known.
    pub(crate) fn history(&self, show: impl Fn(&AssetPath) -> String) -> String {
        match (&self.was, &self.now) {
            (Some(was), Some(now)) if was == now => format!(", the old GUID of {}", show(was)),
            (Some(was), Some(now)) => format!(", which was {} and is now {}", show(was), show(now)),
            (Some(was), None) => format!(", which was {}", show(was)),
            (None, _) => String::new(),
        }
    }
}
