//! A file read and scanned again, for the place of each reference in it. The catalog keeps only the first line.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::view::Snapshot;
use crate::documents::without_comments;
use crate::import::{MAX_WHOLE_FILE, ScanContext};
use crate::model::record::Record;
use crate::model::{AssetPath, Fingerprint, Guid, Reference, Scan, text};
use crate::workspace::{Scanner, Setup};

/// What may be a GUID or a Godot id.
static ID: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)[[:xdigit:]]{32,}|[[:xdigit:]]{8,}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12,}|uid://[a-z0-9]+").ok()
});

pub(crate) struct Source {
    pub bytes: Vec<u8>,
    /// Its text, if that is not stored as UTF-8.
    pub decoded: Option<String>,
    /// Each occurrence of a path, and each GUID once. Their spans are of [`text`](Self::text).
    pub references: Vec<Reference>,
    pub extension: String,
}

impl Source {
    /// `Err` is why the file cannot be read as the catalog knows it.
    pub fn read(snapshot: &Snapshot, setup: &Setup, asset: &Record) -> Result<Self, String> {
        let bytes = snapshot.files.read(asset.path.as_str(), MAX_WHOLE_FILE).map_err(|error| error.to_string())?;
        if Fingerprint::of(&bytes) != asset.content {
            return Err("the file is being changed".to_owned());
        }
        Self::scan(setup, asset, bytes)
    }

    /// `asset` as it would be with these bytes.
    pub fn scan(setup: &Setup, asset: &Record, bytes: Vec<u8>) -> Result<Self, String> {
        let Some(handler) = setup.handlers.named(&asset.handler) else {
            return Err(format!("this program has no handler `{}`", asset.handler));
        };
        let scanner = Scanner::new(setup, handler, &asset.path);
        let mut source = Self::with_references(&asset.path, bytes, Vec::new());
        let scan = |text: &[u8], extension: &str| {
            scanner.scan(ScanContext::new(extension, text).with_every_site()).unwrap_or_default().references
        };
        source.references = scan(source.text(), &source.extension);
        // A custom handler may read only its own encoding.
        if source.decoded.is_some() && source.references.len() < Scan::decode(&asset.scan).references.len() {
            source.decoded = None;
            source.references = scan(&source.bytes, &source.extension);
        }
        Ok(source)
    }

    pub fn with_references(path: &AssetPath, bytes: Vec<u8>, references: Vec<Reference>) -> Self {
        let decoded = match (!text::is_binary(&bytes)).then(|| text::decode(&bytes)) {
            Some(Cow::Owned(decoded)) => Some(decoded),
            _ => None,
        };
        Self { bytes, decoded, references, extension: path.extension() }
    }

    pub fn text(&self) -> &[u8] {
        self.decoded.as_ref().map_or(&self.bytes, |decoded| decoded.as_bytes())
    }

    /// The text with spaces in place of its comments; empty for a binary file.
    pub fn without_comments(&self) -> Vec<u8> {
        if text::is_binary(self.text()) { Vec::new() } else { without_comments(self.text(), &self.extension) }
    }
}

/// Each GUID and Godot id in `text`, with its place.
pub(crate) fn ids_in(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Guid)> {
    ID.iter().flat_map(|id| id.find_iter(text)).filter_map(|found| {
        let guid =
            Guid::from_hex(found.as_bytes()).or_else(|| Guid::from_uid(str::from_utf8(found.as_bytes()).ok()?))?;
        Some((found.range(), guid))
    })
}
