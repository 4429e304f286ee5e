//! What a handler learns from a source without cooking it.
//!
//! A scan depends on a file's bytes and extension, never on its folder: references stay as
//! written, and the catalog resolves them. So a scan outlives the moves of the files it names.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{EdgeKind, FilePattern, Guid, PathHint, ProblemCode, TextureRole, scan_v1};

/// How a path is escaped where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Escaping {
    /// Not at all.
    Plain,
    /// Inside a JSON string.
    Json,
    /// Percent-encoded inside a JSON string, as in glTF.
    Uri,
    /// Inside an XML attribute.
    Xml,
    /// Not at all, and with no quotes around it, so that a space or a mark may end it.
    Unquoted,
}

/// The bytes of a source that spell a path, so that a move can replace those and no others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// The offset of the first byte, from the start of the file.
    pub start: u64,
    /// The offset just past the last byte.
    pub end: u64,
    /// How a replacement must be escaped.
    pub escaping: Escaping,
}

/// A reference as a source writes it. A GUID that names an asset outranks the paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reference {
    /// The GUID it names.
    pub guid: Option<Guid>,
    /// Where the file may be, best first.
    pub paths: Vec<PathHint>,
    /// The text to show when it leads nowhere. Empty means the GUID.
    pub written: String,
    /// Why the target is needed.
    pub kind: EdgeKind,
    /// Whether leading nowhere is a problem. An optional one becomes so once its target is deleted.
    pub required: bool,
    /// The line, from 1.
    pub line: Option<u32>,
    /// Where the path is spelled, if a move may rewrite it.
    pub span: Option<Span>,
    /// Unity's `fileID`.
    pub file_id: Option<i64>,
    pub(crate) role: Option<TextureRole>,
    /// Set for a path that was found in text by its looks. Each hint is then an ending of what is written.
    pub(crate) is_detected: bool,
}

impl Reference {
    /// A required run-time reference to a GUID.
    pub fn to_guid(guid: Guid) -> Self {
        Self { guid: Some(guid), ..Self::to_path(String::new(), Vec::new()) }
    }

    /// A required run-time reference to the first of `paths` that exists.
    pub fn to_path(written: impl Into<String>, paths: Vec<PathHint>) -> Self {
        Self {
            guid: None,
            paths,
            written: written.into(),
            kind: EdgeKind::Reference,
            required: true,
            line: None,
            span: None,
            file_id: None,
            role: None,
            is_detected: false,
        }
    }

    /// Marks the target's content as an input of the cook.
    pub fn input(self) -> Self {
        Self { kind: EdgeKind::Input, ..self }
    }

    /// Marks text that may or may not be a reference, such as any GUID in a document.
    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// Says what the material slot that makes this reference uses the image for.
    pub(crate) fn used_as(self, role: TextureRole) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Sets the line, from 1.
    pub fn on_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Sets the bytes that spell the path.
    pub fn spanning(self, bytes: std::ops::Range<usize>, escaping: Escaping) -> Self {
        Self { span: Some(Span { start: bytes.start as u64, end: bytes.end as u64, escaping }), ..self }
    }
}

/// The references, properties and parts of one source.
///
/// How it and its parts serialise is internal, and may change in any release.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scan {
    pub(crate) references: Vec<Reference>,
    pub(crate) properties: BTreeMap<String, f64>,
    /// Kind and name, in source order.
    pub(crate) sub_assets: Vec<(String, String)>,
    pub(crate) problems: Vec<(ProblemCode, Option<u32>, String)>,
    /// What the built-in cook will leave out, by line. It concerns no file that is shipped some other way.
    pub(crate) cook_warnings: Vec<(Option<u32>, String)>,
    /// An id that the file carries in its own header, and its spelling.
    pub(crate) own_id: Option<(Guid, String)>,
    /// Other GUIDs that mean this asset, such as [`Guid::named`] for a class that it declares.
    pub aliases: Vec<Guid>,
    /// Set for a file that is never cooked alone, such as a shader include.
    pub skip_cook: bool,
    pub(crate) patterns: Vec<FilePattern>,
    /// Set for a file that may hold references, in a format that nothing here reads.
    pub(crate) is_opaque: bool,
    /// For a file that others know by its file name after a prefix, as a shader graph is, that prefix.
    pub(crate) name_prefix: Option<String>,
    /// Whether it holds coordinates, in pixels, into the images that it refers to.
    pub(crate) addresses_pixels: bool,
    #[serde(skip)]
    seen: HashSet<(Guid, Option<i64>, bool)>,
}

impl Scan {
    /// The most references one file may make.
    pub(crate) const MAX_REFERENCES: usize = 1_000_000;

    /// Begins a stored scan: a padded zero, which the first release's never begin with, and the version.
    const MARK: [u8; 3] = [0x80, 0, 2];

    /// As [`MARK`](Self::MARK), before an LZ4 block. References repeat their paths, so it saves two thirds.
    const COMPRESSED_MARK: [u8; 3] = [0x80, 0, 3];
    const WORTH_COMPRESSING: usize = 192;

    /// The bytes to store. A scan that found nothing has none.
    pub(crate) fn encode(&self) -> Box<[u8]> {
        // Writing plain data to a vector has no way to fail.
        let bytes = postcard::to_stdvec(self).unwrap_or_default();
        // The copy has no room to spare, unlike the buffer. A first index holds a million of them.
        if bytes.iter().all(|&byte| byte == 0) {
            Box::default()
        } else if bytes.len() < Self::WORTH_COMPRESSING {
            [&Self::MARK[..], &bytes].concat().into()
        } else {
            [&Self::COMPRESSED_MARK[..], &lz4_flex::compress_prepend_size(&bytes)].concat().into()
        }
    }

    pub(crate) fn decode(stored: &[u8]) -> Self {
        let scan = if stored.is_empty() {
            None
        } else if let Some(bytes) = stored.strip_prefix(&Self::MARK) {
            postcard::from_bytes(bytes).ok()
        } else if let Some(block) = stored.strip_prefix(&Self::COMPRESSED_MARK) {
            lz4_flex::decompress_size_prepended(block).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok())
        } else {
            scan_v1::decode(stored).ok()
        };
        scan.unwrap_or_default()
    }

    /// Adds a reference. Of several to one GUID only the first is kept, so a huge scene stays small.
    pub fn refer(&mut self, reference: Reference) {
        if self.references.len() >= Self::MAX_REFERENCES {
            let message = "it makes more than 1,000,000 references, and the rest are not recorded\nSplit the file.";
            if !self.problems.iter().any(|(.., text)| text == message) {
                self.report(ProblemCode::Unsupported, None, message);
            }
            return;
        }
        let repeated = reference.paths.is_empty()
            && reference.guid.is_some_and(|guid| !self.seen.insert((guid, reference.file_id, reference.required)));
        if !repeated {
            self.references.push(reference);
        }
    }

    /// Sets a number that searches can compare, such as `width`. Non-finite values are dropped.
    pub fn set_property(&mut self, name: &str, value: impl Into<f64>) {
        let value = value.into();
        if value.is_finite() {
            self.properties.insert(name.to_owned(), value);
        }
    }

    /// Adds a named part. Its GUID is [`Guid::sub_asset`] of the kind, the name, and the number of
    /// earlier parts with that kind and name.
    pub fn add_sub_asset(&mut self, kind: &str, name: &str) {
        self.sub_assets.push((kind.to_owned(), name.to_owned()));
    }

    /// Reports something wrong that does not stop the scan: the cause, a new line, the remedy.
    pub fn report(&mut self, code: ProblemCode, line: Option<u32>, message: impl Into<String>) {
        self.problems.push((code, line, message.into()));
    }

    /// The references added so far.
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    /// The value of a property.
    pub fn property(&self, name: &str) -> Option<f64> {
        self.properties.get(name).copied()
    }

    pub(crate) fn is_lfs_pointer(&self) -> bool {
        self.problems.iter().any(|(code, ..)| *code == ProblemCode::LfsPointer)
    }

    /// The parts, with the GUIDs they have inside `parent`.
    pub(crate) fn sub_assets_of(&self, parent: Guid) -> Vec<super::SubAsset> {
        let mut earlier = BTreeMap::new();
        self.sub_assets
            .iter()
            .map(|(kind, name)| {
                let ordinal = earlier.entry((kind, name)).and_modify(|count| *count += 1).or_insert(0);
                super::SubAsset { guid: parent.sub_asset(kind, name, *ordinal), name: name.clone(), kind: kind.clone() }
            })
            .collect()
    }
}
