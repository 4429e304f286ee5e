//! Tiled's maps, tile sets, templates and worlds, as XML or JSON. They are scanned, not cooked.

mod json;
mod xml;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::document;
use crate::import::{Handler, ImportError, ScanContext};
use crate::model::window::Window;
use crate::model::{AssetType, Escaping, PathHint, Reference, Scan, text};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(TiledHandler)]
}

struct TiledHandler;

impl Handler for TiledHandler {
    fn name(&self) -> &str {
        "TiledAssetHandler"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["tmx", "tsx", "tx", "tmj", "tsj", "tj", "world"]
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Map
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let mut scan = Scan::default();
        match source.extension() {
            // TypeScript, textures and other engines' levels use these extensions too.
            "tsx" | "tx" | "world" => scan_if_tiled(source, &mut scan)?,
            _ => read(source.bytes()?, &mut scan)?,
        }
        document::scan_guids(source, &mut scan)?;
        Ok(scan)
    }
}

/// Adds the references of a file whose content shows that Tiled wrote it.
pub(super) fn scan_if_tiled(source: &mut ScanContext<'_>, scan: &mut Scan) -> Result<(), ImportError> {
    let is_shared_extension = matches!(source.extension(), "json" | "xml" | "world");
    let Some(mut reader) = text::reader(source.reader()?)? else { return Ok(()) };
    let is_tiled = match reader.fill_buf()?.trim_ascii_start() {
        head @ [b'<', ..] => xml::is_tiled(head),
        [b'{', ..] => json::may_be_tiled(&mut reader)?,
        _ => false,
    };
    drop(reader);
    match is_tiled.then(|| read(source.bytes()?, scan)) {
        // It may be some other program's file after all, in a dialect that only that program reads.
        Some(Err(ImportError::Failed(_))) if is_shared_extension => Ok(()),
        outcome => outcome.unwrap_or(Ok(())),
    }
}

fn read(bytes: &[u8], scan: &mut Scan) -> Result<(), ImportError> {
    let text = text::decode(bytes);
    let offset = matches!(text, Cow::Borrowed(_)).then(|| bytes.len() - text.len());
    let mut found = Found { scan, lines: Window::whole(text.as_bytes()), offset };
    let outcome =
        if text.trim_start().starts_with('<') { xml::read(&text, &mut found) } else { json::read(&text, &mut found) };
    outcome.map_err(|cause| {
        ImportError::failed(format!("it is not a valid Tiled file: {cause}\nRestore it, or save it again from Tiled."))
    })
}

/// Why a file names a path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A tile set, image, template or map.
    Part,
    /// The value of a custom property, which may also name a folder.
    Property,
}

/// Turns the paths that a parser finds into references.
struct Found<'a> {
    scan: &'a mut Scan,
    lines: Window<'a>,
    /// Where the text starts in the file; `None` if it was transcoded, so that no span holds.
    offset: Option<usize>,
}

impl Found<'_> {
    /// Adds `path`, which `raw`, a slice of the text, spells.
    fn add(&mut self, path: &str, raw: &str, escaping: Escaping, role: Role) {
        // `:/` and `qrc:` name files built into Tiled, and `ext:` those of its extensions.
        let is_url = path.contains("://") || [":/", "qrc:", "ext:", "data:"].iter().any(|s| path.starts_with(s));
        let Some(Range { start, end }) = self.range_of(raw).filter(|_| !path.is_empty() && !is_url) else { return };
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        let hints = if is_absolute { PathHint::authored(path) } else { vec![PathHint::Beside(path.to_owned())] };
        let mut reference = Reference::to_path(path, hints).on_line(self.lines.line_at(start));
        reference.required = role == Role::Part || std::path::Path::new(path).extension().is_some();
        self.scan.refer(match self.offset {
            Some(offset) => reference.spanning(offset + start..offset + end, escaping),
            None => reference,
        });
    }

    fn range_of(&self, raw: &str) -> Option<Range<usize>> {
        let start = raw.as_ptr().addr().checked_sub(self.lines.bytes.as_ptr().addr())?;
        (start + raw.len() <= self.lines.bytes.len()).then(|| start..start + raw.len())
    }
}
