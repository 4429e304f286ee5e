//! What people take out of a project, thumbnails and extracted files, and which of its commands
//! they let run.

mod trust;

pub use trust::ProjectCommand;
pub(crate) use trust::commands_allowed;
