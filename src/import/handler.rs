//! The trait behind every importer, built in or a studio's own.

use std::fmt;

use super::{CookContext, ScanContext};
use crate::format::PayloadType;
use crate::model::{AssetType, Scan, Setting, Settings, panic_message};

/// Scans and cooks one family of formats.
///
/// [`scan`](Self::scan) is cheap and runs during the diff pass; [`cook`](Self::cook) is costly and
/// runs on the worker pool. Both read only through their context, and must give the same result
/// for the same input. A panic in any method fails only the assets that it concerns.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let game = folder.path();
/// # std::fs::create_dir(game.join("Assets"))?;
/// # std::fs::write(game.join("Assets/gate.dialogue"), "Halt!")?;
/// use assetdb::import::{CookContext, Cooked, Handler, ImportError};
/// use assetdb::{OpenOptions, PayloadType};
///
/// struct Shouting;
///
/// impl Handler for Shouting {
///     fn name(&self) -> &str {
///         "ShoutingHandler"
///     }
///
///     fn extensions(&self) -> Vec<&str> {
///         vec!["dialogue"]
///     }
///
///     fn cooks(&self) -> bool {
///         true
///     }
///
///     fn cook(&self, context: &mut CookContext) -> Result<Cooked, ImportError> {
///         Ok(Cooked::new(PayloadType::new("txt"), context.source().to_ascii_uppercase()))
///     }
/// }
///
/// let db = OpenOptions::new().handler(Shouting).open(game)?;
/// db.sync()?;
/// assert_eq!(db.payload("Assets/gate.dialogue", None)?.bytes, b"HALT!");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Handler: Send + Sync + 'static {
    /// The name that sidecars choose it by, such as `TextureAssetHandler`.
    fn name(&self) -> &str;

    /// Raise this when the same input would scan or cook differently. Its assets are then
    /// scanned and cooked again, once.
    fn version(&self) -> u32 {
        1
    }

    /// Anything else that decides the output, such as a program's arguments. Part of the import key.
    fn configuration(&self) -> String {
        String::new()
    }

    /// The extensions it takes, in lower case and without the dot.
    fn extensions(&self) -> Vec<&str>;

    /// What a file with this extension is.
    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Data
    }

    /// The settings it understands.
    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }

    /// The version of its settings, which a sidecar records as `handlerVersion`.
    fn settings_version(&self) -> u32 {
        1
    }

    /// Rewrites settings of version `from` as version `from + 1`, in memory only.
    ///
    /// # Errors
    /// A message for the user, if the old settings cannot be expressed any more.
    fn migrate(&self, _from: u32, _settings: &mut Settings) -> Result<(), String> {
        Ok(())
    }

    /// Finds references, properties and sub-assets.
    ///
    /// # Errors
    /// If the source is not what its extension says.
    fn scan(&self, _source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        Ok(Scan::default())
    }

    /// Whether it has a cook step. Without one, assets are served from their sources.
    fn cooks(&self) -> bool {
        false
    }

    /// Roughly the most memory that a cook will hold, so that the pool can keep to its budget.
    fn memory_needed(&self, source_size: u64, _scan: &Scan) -> u64 {
        source_size.saturating_mul(4)
    }

    /// Turns the source into what the game loads. Called only if [`cooks`](Self::cooks) says so.
    ///
    /// # Errors
    /// If the source or its inputs cannot be cooked.
    fn cook(&self, _context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        Err(ImportError::unsupported(format!("{} has no cook step", self.name())))
    }

    /// Whether it has thumbnails. Without them, no source is read to ask for one.
    fn draws(&self) -> bool {
        false
    }

    /// A PNG of the asset, at most `size` pixels on a side; `None` if it has no image. Called
    /// only if [`draws`](Self::draws) says so.
    ///
    /// # Errors
    /// If the source cannot be read.
    fn thumbnail(&self, _context: &mut CookContext<'_>, _size: u32) -> Result<Option<Vec<u8>>, ImportError> {
        Ok(None)
    }
}

/// The result of a cook.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cooked {
    /// The container that `payload` is in.
    pub payload_type: PayloadType,
    /// What the game loads.
    pub payload: Vec<u8>,
    /// The bytes it takes once loaded. It starts as the payload's length.
    pub memory_cost: u64,
}

impl Cooked {
    /// Wraps a payload.
    pub fn new(payload_type: PayloadType, payload: Vec<u8>) -> Self {
        Self { payload_type, memory_cost: payload.len() as u64, payload }
    }
}

/// Why one asset could not be scanned or cooked.
///
/// Give the cause on the first line, in lower case, and the remedy on the next. The asset's path
/// is added for you.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportError {
    /// The input is wrong. It is not tried again until an input changes.
    Failed(String),
    /// The input is valid but uses something that the handler lacks. A warning, not an error.
    Unsupported(String),
    /// The machine was at fault, not the input. The next run tries again.
    Transient(String),
    /// The work was no longer wanted. See [`CookContext::check_cancelled`].
    Cancelled,
}

impl ImportError {
    /// A [`Failed`](Self::Failed) error.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// An [`Unsupported`](Self::Unsupported) error.
    pub fn unsupported(message: impl fmt::Display) -> Self {
        Self::Unsupported(message.to_string())
    }
}

impl From<std::io::Error> for ImportError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::failed("the file is cut short\nExport or copy it again."),
            std::io::ErrorKind::InvalidData => Self::failed(format!("{error}\nExport or copy the file again.")),
            _ => Self::Transient(format!("{error}\nThe next sync tries again.")),
        }
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(message) | Self::Unsupported(message) | Self::Transient(message) => f.write_str(message),
            Self::Cancelled => f.write_str("interrupted"),
        }
    }
}

impl std::error::Error for ImportError {}

/// Runs a handler's code, and turns a panic into a failure of that one asset.
pub(crate) fn guarded<T>(name: &str, work: impl FnOnce() -> Result<T, ImportError>) -> Result<T, ImportError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        Err(ImportError::failed(format!(
            "{name} panicked: {}\nThe file may be damaged; if it is not, report this to the handler's authors.",
            panic_message(&*panic)
        )))
    })
}
