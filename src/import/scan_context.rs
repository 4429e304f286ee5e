//! What a handler sees while it scans: one file's bytes, and nothing about where the file is.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

use super::ImportError;

/// The most that is ever read into memory from one file.
pub(crate) const MAX_WHOLE_FILE: u64 = 2 << 30;

/// A buffered, seekable view of a source.
pub trait SourceReader: BufRead + Seek {}

impl<T: BufRead + Seek> SourceReader for T {}

enum Content<'a> {
    Memory(&'a [u8]),
    /// The bytes are loaded only if a handler asks for all of them.
    File(&'a File, Option<Vec<u8>>),
}

/// The source being scanned. Small files are already in memory; large ones are streamed.
pub struct ScanContext<'a> {
    extension: &'a str,
    reference_keys: &'a [String],
    wants_every_site: bool,
    detects_paths: bool,
    size: u64,
    content: Content<'a>,
}

impl<'a> ScanContext<'a> {
    /// A context over bytes in memory, for testing a handler. `extension` is in lower case.
    pub fn new(extension: &'a str, bytes: &'a [u8]) -> Self {
        Self::over(extension, bytes.len() as u64, Content::Memory(bytes))
    }

    pub(crate) fn over_file(extension: &'a str, file: &'a File, size: u64) -> Self {
        Self::over(extension, size, Content::File(file, None))
    }

    fn over(extension: &'a str, size: u64, content: Content<'a>) -> Self {
        Self { extension, reference_keys: &[], wants_every_site: false, detects_paths: true, size, content }
    }

    /// Asks for each occurrence of a path, with its span. A scan that is stored has each path once.
    pub(crate) fn with_every_site(self) -> Self {
        Self { wants_every_site: true, ..self }
    }

    pub(crate) fn wants_every_site(&self) -> bool {
        self.wants_every_site
    }

    pub(crate) fn ignoring_paths(self) -> Self {
        Self { detects_paths: false, ..self }
    }

    /// Whether text that looks like a path is taken for one.
    pub(crate) fn detects_paths(&self) -> bool {
        self.detects_paths
    }

    pub(crate) fn with_reference_keys(self, reference_keys: &'a [String]) -> Self {
        Self { reference_keys, ..self }
    }

    /// The file's extension, in lower case.
    pub fn extension(&self) -> &'a str {
        self.extension
    }

    /// The keys whose GUIDs and paths must name an asset: `reference_keys` in `Assets.toml`.
    pub fn reference_keys(&self) -> &'a [String] {
        self.reference_keys
    }

    /// The file's length in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A reader at the start of the file. Prefer it to [`bytes`](Self::bytes) where files can be huge.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn reader(&mut self) -> io::Result<Box<dyn SourceReader + '_>> {
        Ok(match &mut self.content {
            Content::Memory(bytes) => Box::new(Cursor::new(*bytes)),
            Content::File(file, _) => {
                file.rewind()?;
                Box::new(BufReader::with_capacity(256 << 10, *file))
            }
        })
    }

    /// The whole file.
    ///
    /// # Errors
    /// If it cannot be read, or is larger than 2 GiB.
    pub fn bytes(&mut self) -> Result<&[u8], ImportError> {
        match &mut self.content {
            Content::Memory(bytes) => Ok(bytes),
            Content::File(_, Some(bytes)) => Ok(bytes),
            Content::File(file, loaded) => {
                check_whole_size(self.size)?;
                let mut bytes = Vec::with_capacity(self.size as usize);
                file.rewind()?;
                file.take(MAX_WHOLE_FILE).read_to_end(&mut bytes)?;
                Ok(loaded.insert(bytes))
            }
        }
    }
}

/// Refuses a file that is too large to hold in memory.
pub(crate) fn check_whole_size(size: u64) -> Result<(), ImportError> {
    if size > MAX_WHOLE_FILE {
        return Err(ImportError::failed(format!(
            "it is {} MiB, and a file of this kind may be at most 2,048 MiB\nSplit it, or list it in .ghostignore.",
            size >> 20
        )));
    }
    Ok(())
}
