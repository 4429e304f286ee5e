//! Unity's formats. Its YAML is not valid YAML, so everything here scans rather than parses.

mod assembly;
mod binary;
mod meta;
mod packages;
mod pointers;
mod shader;
mod text;
mod ui;

pub(crate) use assembly::scan_assembly;
pub(crate) use binary::scan_binary;
pub(super) use meta::read_meta;
pub(crate) use packages::{Pointee, listed_packages};
pub(crate) use shader::scan_shader;
pub(crate) use text::{scan_json, scan_yaml};
pub(crate) use ui::scan_ui;

use crate::model::Guid;

/// Whether `guid` means nothing, or one of the resources built into Unity.
fn is_built_in(guid: Guid) -> bool {
    // Only the seventeenth digit is ever set: `d`, `e` and `f` for the resource files, and
    // lower ones for other files of the editor's own.
    u128::from_be_bytes(*guid.as_bytes()) & !(0xf << 60) == 0
}
