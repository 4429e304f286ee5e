//! FBX, binary and text, from version 3000 on.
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
mod morphs;
mod nodes;
mod outline;
mod properties;
mod read;
mod scan;
mod skin;
mod slots;
mod text;
mod visibility;

pub(super) use read::read;
pub(super) use scan::scan;
