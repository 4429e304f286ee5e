//! Fingerprints one source and has its handler scan it, unless the stored scan still holds.

use std::io;
use std::sync::Arc;

use super::context::Pass;
use crate::documents;
use crate::import::{ImportError, ScanContext};
use crate::model::record::Record;
use crate::model::{AssetPath, AssetType, Fingerprint, Guid, ProblemCode, Scan, ScanKey, text};
use crate::tree::Content;
use crate::workspace::{AssetConfig, HandlerChoice, Origin, Registered, Scanner};

/// What reading a source gave. A first index holds a million of these at once.
#[derive(Clone, Debug)]
pub(super) struct Scanned {
    pub content: Fingerprint,
    pub handler: Arc<str>,
    pub asset_type: AssetType,
    pub key: ScanKey,
    /// See [`Scan::encode`].
    pub scan: Box<[u8]>,
    pub own_id: Option<Guid>,
    pub is_lfs_pointer: bool,
    pub was_hashed: bool,
}

impl Scanned {
    fn new(content: Fingerprint, handler: Arc<str>, asset_type: AssetType, key: ScanKey, scan: &Scan) -> Self {
        Self {
            content,
            handler,
            asset_type,
            key,
            scan: scan.encode(),
            own_id: scan.own_id.as_ref().map(|(guid, _)| *guid),
            is_lfs_pointer: scan.is_lfs_pointer(),
            was_hashed: false,
        }
    }

    pub fn folder() -> Self {
        Self::new(Fingerprint::of(&[]), "FolderAssetHandler".into(), AssetType::Folder, ScanKey::NONE, &Scan::default())
    }
}

/// `trusted` is the file's fingerprint, if its stamp vouches for one. Then it may not be read at all.
pub(super) fn scan(
    pass: &Pass,
    path: &AssetPath,
    config: &AssetConfig,
    previous: Option<&Record>,
    trusted: Option<Fingerprint>,
) -> io::Result<Scanned> {
    let extension = path.extension();
    let previous = if pass.request.rehash { None } else { previous };
    let handler = match config.handler(&extension, previous) {
        HandlerChoice::Available(handler) => handler,
        HandlerChoice::Missing(name) => return without_handler(pass, path, &name, previous, trusted),
    };
    let scanner = Scanner::new(pass.setup, handler, path);
    let key = scanner.key(&extension);
    let asset_type = handler.asset_type(&extension).unwrap_or(AssetType::Other);
    let scanned = |content, scan: &Scan| Scanned::new(content, Arc::clone(&handler.name), asset_type, key, scan);
    let stored_scan = |content| {
        previous.filter(|old| old.content == content && old.scan_key == key).map(|old| Scan::decode(&old.scan))
    };

    if let Some(content) = trusted
        && let Some(scan) = stored_scan(content)
    {
        return Ok(scanned(content, &scan));
    }
    let source = pass.files.open(path.as_str())?;
    let content = source.fingerprint()?;
    let scan = match stored_scan(content) {
        Some(scan) => scan,
        None => run_handler(&scanner, handler, &extension, &source)?,
    };
    Ok(Scanned { was_hashed: true, ..scanned(content, &scan) })
}

/// Keeps what the program that has the handler found, and notes whether that is still current.
fn without_handler(
    pass: &Pass,
    path: &AssetPath,
    handler: &str,
    previous: Option<&Record>,
    trusted: Option<Fingerprint>,
) -> io::Result<Scanned> {
    let content = match trusted {
        Some(content) => content,
        None => pass.files.open(path.as_str())?.fingerprint()?,
    };
    let scanned = match previous {
        None => Scanned::new(
            content,
            handler.into(),
            documents::asset_type(&path.extension()),
            ScanKey::NONE,
            &Scan::default(),
        ),
        Some(old) => {
            let key = if old.handler != handler || old.scan_key == ScanKey::NONE {
                ScanKey::NONE
            } else if old.content == content {
                old.scan_key
            } else {
                ScanKey::OUTDATED
            };
            Scanned::new(content, handler.into(), old.asset_type, key, &Scan::decode(&old.scan))
        }
    };
    Ok(Scanned { was_hashed: trusted.is_none(), ..scanned })
}

/// What is wrong with the file is among the scan's problems. `Err` means that the machine was at fault.
fn run_handler(scanner: &Scanner, handler: &Registered, extension: &str, source: &Content) -> io::Result<Scan> {
    let context = match source {
        Content::Small(bytes) if text::is_lfs_pointer(bytes) => {
            return Ok(failed_scan(
                ProblemCode::LfsPointer,
                "it is a Git LFS pointer, not the file itself\nRun `git lfs pull`.",
            ));
        }
        Content::Small(bytes) => ScanContext::new(extension, bytes),
        Content::Large(file, size) => ScanContext::over_file(extension, file, *size),
    };
    let size = context.size();
    match handler.asset_type(extension).and_then(|_| scanner.scan(context)) {
        Ok(mut scan) => {
            if handler.traits.cooks
                && let Err(panic) = handler.memory_needed(size, &scan)
            {
                scan.report(ProblemCode::ImportFailed, None, panic.to_string());
            }
            if handler.origin == Origin::Borrowed {
                for reference in &mut scan.references {
                    reference.required = false;
                }
            }
            Ok(scan)
        }
        Err(ImportError::Transient(message)) => Err(io::Error::other(message.lines().next().unwrap_or_default())),
        Err(ImportError::Failed(message)) if handler.traits.cooks => {
            Ok(failed_scan(ProblemCode::ImportFailed, &message))
        }
        // An engine may well read what a borrowed handler cannot.
        Err(ImportError::Failed(message)) if handler.origin != Origin::Borrowed => {
            Ok(failed_scan(ProblemCode::Unreadable, &message))
        }
        Err(error) => Ok(failed_scan(ProblemCode::Unsupported, &error.to_string())),
    }
}

fn failed_scan(code: ProblemCode, message: &str) -> Scan {
    let mut scan = Scan::default();
    scan.report(code, None, message);
    scan
}
