//! Finds the references in any text document, whatever its extension. Handlers of every engine use it.
//!
//! It scans rather than parses, so an engine's own dialect of YAML, JSON, RON, TOML or XML works
//! too, a syntax error hides nothing, and memory does not grow with the file.

pub(crate) mod code;
mod formats;
mod guids;
mod keyed;
mod lex;
pub(crate) mod outline;
mod paths;
mod prose;
pub(crate) mod rules;
mod scan;
pub(crate) mod spellings;
mod syntax;
mod types;
mod xml;

pub(crate) use lex::without_comments;
pub(crate) use prose::{is_for_people, is_notice, is_prose, is_prose_format, may_be_code};
pub(crate) use scan::{scan_document, scan_paths};
pub(crate) use syntax::is_shell_script;
pub(crate) use types::asset_type;
