//! Fingerprints one source and has its handler scan it, unless the stored scan still holds.

use std::io;
use std::sync::Arc;

use super::Pass;
use super::read::Trouble;
use crate::handlers::document::asset_type;
use crate::import::key::{decode, encode};
use crate::import::{ImportError, ScanContext};
use crate::model::record::Record;
use crate::model::{AssetPath, AssetType, Fingerprint, Guid, ProblemCode, Scan, text};
use crate::project::handlers::{Origin, Registered, ScanKey};
use crate::project::setup::{Choice, Profile};
use crate::tree::Content;

/// What reading a source gave. A first index holds a million of these at once.
#[derive(Clone, Debug)]
pub(super) struct Scanned {
    pub content: Fingerprint,
    pub handler: Arc<str>,
    pub asset_type: AssetType,
    pub key: ScanKey,
    /// Encoded; see [`decode_scan`].
    pub scan: Box<[u8]>,
    pub own_id: Option<Guid>,
    pub is_lfs_pointer: bool,
    pub was_hashed: bool,
    pub trouble: Option<Box<Trouble>>,
}

impl Scanned {
    fn unscanned(content: Fingerprint, handler: Arc<str>, asset_type: AssetType) -> Self {
        let (key, scan) = (ScanKey::NONE, Box::default());
        Self {
            content,
            handler,
            asset_type,
            key,
            scan,
            own_id: None,
            is_lfs_pointer: false,
            was_hashed: false,
            trouble: None,
        }
    }

    pub fn folder() -> Self {
        Self::unscanned(Fingerprint::of(&[]), "FolderAssetHandler".into(), AssetType::Folder)
    }

    fn with_scan(self, key: ScanKey, scan: &Scan) -> Self {
        // The copy below has no room to spare, unlike the buffer that it was encoded in.
        let encoded = encode(scan);
        Self {
            key,
            scan: if encoded.iter().all(|&byte| byte == 0) { Box::default() } else { encoded.as_slice().into() },
            own_id: scan.own_id.as_ref().map(|(guid, _)| *guid),
            is_lfs_pointer: scan.is_lfs_pointer(),
            ..self
        }
    }
}

/// A stored scan. One that found nothing is stored as no bytes.
pub(crate) fn decode_scan(bytes: &[u8]) -> Scan {
    if bytes.is_empty() { Scan::default() } else { decode(bytes).unwrap_or_default() }
}

impl Pass<'_> {
    /// `trusted` is the file's fingerprint, if its stamp vouches for one.
    pub(super) fn scan(
        &self,
        path: &AssetPath,
        profile: &Profile,
        previous: Option<&Record>,
        trusted: Option<Fingerprint>,
    ) -> io::Result<Scanned> {
        let extension = path.extension();
        let previous = previous.filter(|_| !self.request.rehash);
        let choice = profile.handler(&extension, previous);
        let (name, asset_type) = match &choice {
            Choice::Have(handler) => (handler.name.clone(), handler.asset_type(&extension).unwrap_or(AssetType::Other)),
            Choice::Lack(name) => {
                (name.as_str().into(), previous.map_or_else(|| asset_type(&extension), |old| old.asset_type))
            }
        };
        let stored = |content| {
            let blank = Scanned::unscanned(content, name.clone(), asset_type);
            let key = match (&choice, previous) {
                (Choice::Lack(_), None) => return Some(blank),
                (Choice::Lack(_), Some(old)) if *old.handler != *name => ScanKey::NONE,
                (Choice::Lack(_), Some(old)) if old.content == content || old.scan_key == ScanKey::NONE.0 => {
                    ScanKey(old.scan_key)
                }
                (Choice::Lack(_), Some(_)) => ScanKey::OUTDATED,
                (Choice::Have(handler), old) => {
                    let key = handler.scan_key(&extension);
                    old.filter(|old| old.content == content && old.scan_key == key.0).map(|_| key)?
                }
            };
            Some(blank.with_scan(key, &decode_scan(&previous?.scan)))
        };
        if let Some(scanned) = trusted.and_then(stored) {
            return Ok(scanned);
        }

        let source = self.files.open(path.as_str())?;
        let content = source.fingerprint()?;
        let scanned = match (stored(content), &choice) {
            (Some(scanned), _) => scanned,
            (None, Choice::Lack(_)) => Scanned::unscanned(content, name, asset_type),
            (None, Choice::Have(handler)) => {
                let scan = self.run_scan(handler, &extension, &source)?;
                Scanned::unscanned(content, name, asset_type).with_scan(handler.scan_key(&extension), &scan)
            }
        };
        Ok(Scanned { was_hashed: true, ..scanned })
    }

    fn run_scan(&self, handler: &Registered, extension: &str, source: &Content) -> io::Result<Scan> {
        let mut failed = Scan::default();
        let context = match source {
            Content::Small(bytes) if text::is_lfs_pointer(bytes) => {
                failed.report(
                    ProblemCode::LfsPointer,
                    None,
                    "it is a Git LFS pointer, not the file itself\nRun `git lfs pull`.",
                );
                return Ok(failed);
            }
            Content::Small(bytes) => ScanContext::new(extension, bytes),
            Content::Large(file, size) => ScanContext::over_file(extension, file, *size),
        };
        let mut context = context.with_reference_keys(&self.setup.config.reference_keys);
        match handler.asset_type(extension).and_then(|_| handler.call(|handler| handler.scan(&mut context))) {
            Ok(mut scan) => {
                if let (true, Err(panic)) = (handler.traits.cooks, handler.memory_needed(context.size(), &scan)) {
                    scan.report(ProblemCode::ImportFailed, None, panic.to_string());
                }
                if handler.origin == Origin::Borrowed {
                    scan.references.iter_mut().for_each(|reference| reference.required = false);
                }
                return Ok(scan);
            }
            Err(ImportError::Transient(message)) => {
                return Err(io::Error::other(message.lines().next().unwrap_or_default()));
            }
            Err(ImportError::Failed(message)) if handler.traits.cooks => {
                failed.report(ProblemCode::ImportFailed, None, message)
            }
            // An engine may well read what a borrowed handler cannot.
            Err(ImportError::Failed(message)) if handler.origin != Origin::Borrowed => {
                failed.report(ProblemCode::Unreadable, None, message)
            }
            Err(error) => failed.report(ProblemCode::Unsupported, None, error.to_string()),
        }
        Ok(failed)
    }
}
