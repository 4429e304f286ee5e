//! Which variants a pack ships. A patch follows its base.

use super::item::catalog_names;
use super::options::PackOptions;
use crate::model::{Error, Result};
use crate::pack::Base;
use crate::runtime::Variant;

/// The catalog's names for the variants to ship.
///
/// A patch's entry hides its base's, so a patch that lacked one of the base's variants would take
/// that variant away from the installed game.
pub(super) fn shipped_variants(options: &PackOptions, base: &Base) -> Result<Vec<String>> {
    let in_base = base.variants();
    let mut wanted: Vec<_> = options.variants.iter().chain(&options.sync.variants).map(String::as_str).collect();
    if wanted.is_empty() {
        wanted.extend(in_base.iter().copied().filter(|name| *name != Variant::DEFAULT));
    }
    let is_default_usual = in_base.is_empty() || in_base.contains(Variant::DEFAULT);
    if options.default_variant.unwrap_or(is_default_usual) {
        wanted.push(Variant::DEFAULT);
    }
    if let Some(lacking) = in_base.iter().find(|name| !wanted.contains(name)) {
        return Err(Error::refused(format!(
            "the patch would lack the variant `{lacking}`, which a game with its base may load\n\
             Name no variant, and the patch takes those of its base: {}.",
            Vec::from_iter(in_base.iter().copied()).join(", ")
        )));
    }
    if wanted.is_empty() {
        return Err(Error::invalid("a pack without the default variant needs another; name one"));
    }
    Ok(catalog_names(wanted))
}
