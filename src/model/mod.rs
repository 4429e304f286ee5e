//! The vocabulary that every other module speaks.
//!
//! Pure: no disk, clock or database, and no import from the rest of the crate.

mod asset;
mod error;
mod event;
mod fingerprint;
#[cfg(feature = "catalog")]
pub(crate) mod graph;
#[cfg(feature = "catalog")]
pub(crate) mod guess;
mod guid;
#[cfg(feature = "catalog")]
mod ids;
#[cfg(feature = "catalog")]
pub(crate) mod listing;
#[cfg(feature = "catalog")]
mod options;
mod path;
#[cfg(feature = "catalog")]
mod path_hint;
mod problem;
#[cfg(feature = "catalog")]
mod reason;
#[cfg(feature = "catalog")]
pub(crate) mod record;
#[cfg(feature = "catalog")]
mod report;
#[cfg(feature = "catalog")]
mod scan;
#[cfg(feature = "catalog")]
mod scan_v1;
#[cfg(feature = "catalog")]
mod settings;
#[cfg(feature = "catalog")]
mod sidecar;
#[cfg(feature = "catalog")]
pub(crate) mod text;
#[cfg(feature = "catalog")]
mod texture_role;
#[cfg(feature = "catalog")]
pub(crate) mod window;

pub use asset::{Asset, AssetRef, AssetType, Edge, EdgeKind, ProjectKind, Status, SubAsset};
pub(crate) use error::panic_message;
pub use error::{Error, Result};
#[cfg(feature = "catalog")]
pub(crate) use error::{is_disk_full, name_full_disk};
pub use event::{Event, EventKind};
pub(crate) use fingerprint::Fingerprint;
pub use fingerprint::Hash;
#[cfg(feature = "catalog")]
pub use graph::Direction;
pub use guid::Guid;
pub(crate) use guid::IdFormat;
#[cfg(feature = "catalog")]
pub(crate) use ids::{AssetId, CacheId, LookupKey, ScanKey};
#[cfg(feature = "catalog")]
pub use options::{Cancel, Progress, SyncOptions};
pub use path::AssetPath;
#[cfg(feature = "catalog")]
pub(crate) use path::{below_root, fold, is_absolute, join, relative};
#[cfg(feature = "catalog")]
pub(crate) use path_hint::FilePattern;
#[cfg(feature = "catalog")]
pub use path_hint::PathHint;
pub use problem::{Problem, ProblemCode, Severity};
#[cfg(feature = "catalog")]
pub use reason::Reason;
#[cfg(feature = "catalog")]
pub use report::{Change, ChangeKind, MissingReference, Report};
#[cfg(feature = "catalog")]
pub use scan::{Escaping, Reference, Scan, Span};
#[cfg(feature = "catalog")]
pub use settings::{Setting, SettingKind, Settings, Value};
#[cfg(feature = "catalog")]
pub(crate) use sidecar::{ParseError, Sidecar, SidecarFormat};
#[cfg(feature = "catalog")]
pub(crate) use texture_role::TextureRole;

/// What users call the variant that no `[variants.NAME]` table changes.
pub(crate) const DEFAULT_VARIANT: &str = "default";

/// The catalog's name for a variant, which for the default one is empty.
pub(crate) fn stored_variant(name: &str) -> &str {
    if name == DEFAULT_VARIANT { "" } else { name }
}

/// Declares an enum whose variants each have one stable name, used in JSON and in the catalog.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* #[serde(rename = $text)] $variant,)* }

        impl $name {
            /// Every value, in declaration order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The stable name, as JSON and the command line spell it.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The value with this stable name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use named_enum;
