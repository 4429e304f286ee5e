//! The messages that all shader languages share.

use std::fmt::Display;

use crate::import::ImportError;
use crate::model::AssetPath;

/// For a valid shader that the built-in compilers cannot take.
pub(super) fn needs_other_compiler(cause: impl Display) -> ImportError {
    ImportError::unsupported(format!(
        "{cause}\nIf the engine compiles it, ship it as it is, with the setting `cook = false`. \
         Or compile it with another compiler, through [[commands]] in Assets.toml."
    ))
}

pub(super) fn missing_include(path: &str) -> String {
    format!("the include {path} does not exist\nAdd it, or correct the path.")
}

pub(super) fn include_cycle<'a>(chain: impl Iterator<Item = &'a AssetPath>) -> String {
    let chain: Vec<_> = chain.map(AssetPath::as_str).collect();
    format!("includes form a cycle: {}\nRemove one of them.", chain.join(" -> "))
}
