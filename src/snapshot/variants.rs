//! The variants that a project declares.

use std::collections::BTreeSet;

use crate::config::names::suggestion;
use crate::model::{Error, Result};
use crate::workspace::{AssetConfig, Workspace};

/// The names in `Assets.toml` and in the sidecars, sorted.
pub(crate) fn variants(workspace: &Workspace) -> Result<Vec<String>> {
    let setup = workspace.setup()?;
    let mut names: BTreeSet<_> = setup.config.variants.keys().cloned().collect();
    workspace.read(|catalog| {
        for id in catalog.sidecars_holding("variants")? {
            if let Some(asset) = catalog.record(id)? {
                names.extend(AssetConfig::of(&setup, &asset).sidecar.variants.into_keys());
            }
        }
        Ok(Vec::from_iter(names))
    })
}

/// Refuses a name that is no variant's. It needs no pass if `Assets.toml` declares them all.
pub(crate) fn check_variants(workspace: &Workspace, names: &[String]) -> Result<()> {
    let setup = workspace.setup()?;
    if names.iter().all(|name| setup.config.variants.contains_key(name)) {
        return Ok(());
    }
    let known = variants(workspace)?;
    let Some(unknown) = names.iter().find(|name| !known.contains(name)) else { return Ok(()) };
    let remedy = if known.is_empty() {
        format!("\nDeclare it in Assets.toml, as [variants.{unknown}].")
    } else {
        suggestion(unknown, &Vec::from_iter(known.iter().map(String::as_str)))
    };
    Err(Error::invalid(format!("there is no variant `{unknown}`{remedy}")))
}
