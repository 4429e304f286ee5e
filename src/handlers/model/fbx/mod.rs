//! FBX, binary and text, from version 6100 on.
//!
//! The cook goes through ufbx. The scan does not, because ufbx builds the whole scene in memory:
//! it streams the file, and steps over everything but names, paths and polygon indices.

mod animation;
mod binary;
mod convert;
mod file_name;
mod geometry;
mod load;
mod materials;
mod outline;
mod read;
mod scan;
mod slots;
mod text;

pub(super) use read::read;
pub(super) use scan::scan;
