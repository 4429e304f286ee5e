//! Reads the list of inputs that compilers write for Make: `out: a.h b\ c.h`, over several lines.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::import::ImportError;
use crate::model::{join, text};

const MAX_SIZE: u64 = 16 << 20;

/// The project paths that the file lists; `None` if the program wrote none. Files outside the
/// project, such as a compiler's own headers, are left out.
pub(super) fn read(depfile: &Path, root: &Path) -> Result<Option<BTreeSet<String>>, ImportError> {
    let mut bytes = Vec::new();
    match File::open(depfile) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?.take(MAX_SIZE + 1).read_to_end(&mut bytes)?,
    };
    if bytes.len() as u64 > MAX_SIZE {
        return Err(ImportError::failed("the command's depfile is larger than 16 MiB\nList fewer inputs."));
    }
    let text = text::decode(&bytes).replace("\\\r\n", " ").replace("\\\n", " ");
    let real_root = root.canonicalize()?;
    let in_project = |name: String| {
        let path = Path::new(&name);
        let inside = path.strip_prefix(root).or_else(|_| path.strip_prefix(&real_root)).unwrap_or(path);
        join("", inside.to_str()?).filter(|path| !path.is_empty() && !root.join(path).is_dir())
    };
    Ok(Some(text.lines().flat_map(prerequisites).filter_map(in_project).collect()))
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
