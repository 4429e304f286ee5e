//! The files of one run, and reading back those that the program wrote.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::import::ImportError;
use crate::model::{AssetPath, text};
use crate::tree::program::path_argument;

/// The most that a program may produce.
pub(super) const MAX_OUTPUT: u64 = 2 << 30;
/// The most that a list of inputs or references may hold.
const MAX_LIST: u64 = 16 << 20;

/// The files of one run, as the program is told of them.
pub(super) struct Files {
    /// Relative to the project root, so that no machine's path gets into the output.
    pub input: String,
    pub output: String,
    pub depfile: String,
    pub references: String,
    pub stdout: String,
    pub stderr: String,
}

impl Files {
    pub fn new(source: &AssetPath, scratch: &Path, output_type: &str) -> Result<Self, ImportError> {
        let named = |name: &str| {
            let unnamed = "the temporary folder's path is not Unicode\nSet TMPDIR to another folder.";
            scratch.join(name).into_os_string().into_string().map_err(|_| ImportError::Transient(unnamed.to_owned()))
        };
        Ok(Self {
            input: path_argument(source),
            // Some programs choose their format by the extension.
            output: named(&format!("output.{}", extension_of(output_type)))?,
            depfile: named("inputs.d")?,
            references: named("references.txt")?,
            stdout: named("stdout")?,
            stderr: named("stderr")?,
        })
    }
}

/// A command's `output`, as the extension of a file.
pub(super) fn extension_of(output_type: &str) -> String {
    output_type.chars().filter(char::is_ascii_alphanumeric).collect()
}

pub(super) fn read_output(path: &str) -> Result<Vec<u8>, ImportError> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.len() > MAX_OUTPUT => {
            Err(ImportError::failed("the command produced more than 2 GiB\nSplit the source."))
        }
        Ok(metadata) if metadata.is_file() => Ok(fs::read(path)?),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
        _ => Err(ImportError::failed(
            "the command succeeded but wrote no file at {output}\nCorrect its arguments in Assets.toml.",
        )),
    }
}

/// The text of a list; `None` if the program wrote none. `what` names it in an error.
pub(super) fn read_list(path: &str, what: &str) -> Result<Option<String>, ImportError> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?.take(MAX_LIST + 1).read_to_end(&mut bytes)?,
    };
    if bytes.len() as u64 > MAX_LIST {
        return Err(ImportError::failed(format!("the command's {what} is larger than 16 MiB\nList fewer files.")));
    }
    Ok(Some(text::decode_lines(&bytes).into_owned()))
}

/// The project root, as it was given and as a program may spell it.
pub(super) struct Root([PathBuf; 2]);

impl Root {
    pub fn new(root: &Path) -> io::Result<Self> {
        Ok(Self([root.to_owned(), root.canonicalize()?]))
    }

    /// What follows the root in an absolute path; `None` for any other.
    pub fn strip<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.0.iter().find_map(|root| Path::new(path).strip_prefix(root).ok()?.to_str())
    }
}
