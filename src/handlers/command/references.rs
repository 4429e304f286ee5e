//! Reads the run-time references that a program lists in `{references}`: one path or GUID a line.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::{Root, read_list};
use crate::import::ImportError;
use crate::model::{PathHint, Reference, Scan};

pub(super) fn read(file: &str, root: &Path) -> Result<Vec<Reference>, ImportError> {
    let Some(text) = read_list(file, "list of references")? else { return Ok(Vec::new()) };
    parse(&text, &Root::new(root)?)
}

pub(super) fn parse(text: &str, root: &Root) -> Result<Vec<Reference>, ImportError> {
    // Sorted, so that a program which lists them in any order still gives the same artifact.
    let lines: BTreeSet<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.len() > Scan::MAX_REFERENCES {
        return Err(ImportError::failed("the command lists more than 1,000,000 references\nSplit the source."));
    }
    Ok(lines.into_iter().map(|line| reference(line, root)).collect())
}

fn reference(line: &str, root: &Root) -> Reference {
    if let Ok(guid) = line.parse() {
        return Reference::to_guid(guid);
    }
    // No machine's path may get into the artifact.
    if let Some(inside) = root.strip(line) {
        let path = inside.replace('\\', "/");
        return Reference::to_path(&path, vec![PathHint::Root(path.clone())]);
    }
    let path = line.replace('\\', "/");
    let hints = [PathHint::Root, PathHint::Beside, PathHint::Sources].map(|hint| hint(path.clone()));
    Reference::to_path(path, hints.to_vec())
}
