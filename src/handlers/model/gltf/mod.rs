//! glTF 2.0, as text or in a GLB container.
//!
//! The JSON is read directly, not through a typed model of the format, because a cook must carry
//! over the extensions that it does not know.

mod container;
mod scan;
mod uri;

pub(super) use scan::scan;
