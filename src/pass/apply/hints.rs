//! Tells the user of sources that look as if they should be cooked, and that no handler cooks.
//!
//! Each kind is mentioned once in the life of a library, by the pass that meets the first such file.

use super::transaction::Transaction;
use crate::catalog::Fact;
use crate::model::record::Record;
use crate::model::{AssetType, Result};
use crate::workspace::AssetConfig;

/// Formats that games seldom load, by extension. A place in this list is a stored bit: add only at the end.
const COOKABLE: [&str; 31] = [
    "svg", "blend", "drc", "xcf", "kra", "psb", "gif", "avif", "qoi", "dae", "3ds", "max", "ma", "mb", "c4d", "ply",
    "stl", "abc", "usd", "usda", "usdc", "usdz", "vox", "vrm", "aif", "aiff", "opus", "m4a", "aac", "afdesign",
    "afphoto",
];

/// Adds a note to the report if `asset` is the first of its kind.
pub(super) fn note_if_uncooked(transaction: &mut Transaction, asset: &Record) -> Result<()> {
    let Transaction { pass, writer, .. } = *transaction;
    if !pass.workspace.engine.cooks() || asset.asset_type == AssetType::Folder {
        return Ok(());
    }
    let Some((_, extension)) = asset.path.file_name().rsplit_once('.') else { return Ok(()) };
    let Some(kind) = COOKABLE.iter().position(|known| known.eq_ignore_ascii_case(extension)) else { return Ok(()) };
    let Some(handler) = pass.setup.handlers.named(&asset.handler).filter(|handler| !handler.traits.cooks) else {
        return Ok(());
    };
    let mentioned = writer.fact(Fact::HintedKinds)?.unwrap_or(0);
    if mentioned & (1 << kind) != 0 || AssetConfig::of(pass.setup, asset).ships_as_is(handler) {
        return Ok(());
    }
    transaction.result.report.notes.push(format!(
        "nothing cooks .{} files, such as {}, so they ship as they are\n\
         To convert them, add a [[commands]] table with `then` to Assets.toml: see \"Recipes\" in docs/handlers.md.",
        COOKABLE[kind], asset.path
    ));
    writer.set_fact(Fact::HintedKinds, mentioned | (1 << kind))
}
