//! What people take out of a project, thumbnails and extracted files, and which of its commands
//! they let run.

mod extract;
mod thumbnail;
mod trust;

pub use extract::{Extracted, extract_packed};
pub use trust::ProjectCommand;
pub(crate) use trust::commands_allowed;
