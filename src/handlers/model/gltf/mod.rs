//! glTF 2.0, as text or in a GLB container.
//!
//! The JSON is read directly, not through a typed model of the format, because a cook must carry
//! over the extensions that it does not know.

mod accessors;
mod buffers;
mod compression;
mod container;
mod extensions;
mod file_references;
mod links;
mod read;
mod scan;
mod slots;
mod source_data;
mod uri;
mod version;

pub(super) use read::read;
pub(super) use scan::scan;
