//! Wavefront OBJ and MTL.
//!
//! Neither format has a way to quote, so the hard part is telling where a file name starts and
//! ends. The scan and the cook share that code, and so always agree on which file is meant.

mod contents;
mod file_names;
mod grouping;
mod mtl;
mod obj;
mod polygon;
mod scan;
mod slots;
mod statements;

pub(super) use mtl::read_mtl;
pub(super) use obj::read_obj;
pub(super) use scan::{scan_mtl, scan_obj};
