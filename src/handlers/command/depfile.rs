//! Reads the list of inputs that compilers write for Make: `out: a.h b\ c.h`, over several lines.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::{Root, read_list};
use crate::import::ImportError;
use crate::model::join;

/// The project paths that the file lists; `None` if the program wrote none. Files outside the
/// project, such as a compiler's own headers, are left out.
pub(super) fn read(depfile: &str, root: &Path) -> Result<Option<BTreeSet<String>>, ImportError> {
    let Some(text) = read_list(depfile, "depfile")? else { return Ok(None) };
    let spellings = Root::new(root)?;
    let in_project = |name: String| {
        join("", spellings.strip(&name).unwrap_or(&name)).filter(|path| !path.is_empty() && !root.join(path).is_dir())
    };
    Ok(Some(names(&text).into_iter().filter_map(in_project).collect()))
}

pub(super) fn names(text: &str) -> Vec<String> {
    text.replace("\r\n", "\n").replace("\\\n", " ").lines().flat_map(prerequisites).collect()
}

/// The names after the colon, or all of them if there is none.
fn prerequisites(line: &str) -> Vec<String> {
    let (mut names, mut name) = (Vec::new(), String::new());
    let mut characters = line.chars().chain([' ']).peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some(' ' | '#' | ':')) | ('$', Some('$')) => name.extend(characters.next()),
            // A drive letter's colon has no space after it.
            (':', Some(' ' | '\t')) => (names, name) = Default::default(),
            ('#', _) if name.is_empty() => break,
            (' ' | '\t', _) => names.extend(Some(std::mem::take(&mut name)).filter(|name| !name.is_empty())),
            _ => name.push(character),
        }
    }
    names
}
