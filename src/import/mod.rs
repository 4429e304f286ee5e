//! How sources become artifacts: the [`Handler`] trait, what a handler may see, and the keys
//! that say when its work is out of date.
//!
//! It knows no particular file format, and neither the catalog nor the tree.

mod budget;
mod cook_context;
mod findings;
mod handler;
pub(crate) mod key;
mod scan_context;
pub(crate) mod trailer;

pub(crate) use budget::{Budget, Share};
pub(crate) use cook_context::Inputs;
pub use cook_context::{CookContext, Input};
pub(crate) use findings::Findings;
pub(crate) use handler::guarded;
pub use handler::{Cooked, Handler, ImportError};
pub(crate) use scan_context::{MAX_WHOLE_FILE, check_whole_size};
pub use scan_context::{ScanContext, SourceReader};
