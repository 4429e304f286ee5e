//! Which projects' commands this user has allowed to run.
//!
//! The record is kept in the user's own configuration folder. Anything inside the project, even
//! in `Library/`, could have come with a clone.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::config::CommandSpec;
use crate::import::key::encode;
use crate::model::{Error, Hash, Result, Settings, Value};
use crate::tree::{os, write};

/// Set to `1`, it allows every project's commands. It is meant for CI.
const ALLOW_VARIABLE: &str = "ASSETDB_ALLOW_COMMANDS";
/// Names another folder for the record.
const FOLDER_VARIABLE: &str = "ASSETDB_CONFIG_DIR";

/// A program that `Assets.toml` asks to run.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ProjectCommand {
    /// The name of its handler.
    pub name: String,
    /// The extensions of the files it cooks.
    pub extensions: Vec<String>,
    /// The program and its arguments on this system, with their placeholders. Empty if it has none here.
    pub arguments: Vec<String>,
    /// The defaults of the settings that its arguments name.
    pub settings: Settings,
}

impl ProjectCommand {
    pub(crate) fn new(spec: &CommandSpec) -> Self {
        Self {
            name: spec.name.clone(),
            extensions: spec.extensions.clone(),
            arguments: spec.command.clone(),
            settings: spec.settings.clone(),
        }
    }
}

/// Lets `specs` run in the project at `root`, until one of them changes.
pub(crate) fn allow(root: &Path, specs: &[CommandSpec]) -> Result<()> {
    let path = record_path(root)?;
    let mut record = fs::read_to_string(&path).unwrap_or_else(|_| format!("# {}\n", root.display()));
    // Earlier ones stay, so that switching back to a branch asks nothing.
    for digest in specs.iter().map(digest) {
        if !record.lines().any(|line| line == digest) {
            record += &format!("{digest}\n");
        }
    }
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    write::replace(&path, record.as_bytes()).map_err(Error::io("write", &path))
}

/// Takes back all that was allowed in the project at `root`.
pub(crate) fn revoke(root: &Path) -> Result<()> {
    let path = record_path(root)?;
    write::remove(&path).map_err(Error::io("remove", &path))
}

pub(crate) fn are_allowed(root: &Path, specs: &[CommandSpec]) -> bool {
    if specs.is_empty() || env::var(ALLOW_VARIABLE).is_ok_and(|value| matches!(value.as_str(), "1" | "true")) {
        return true;
    }
    let record = record_path(root).ok().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    specs.iter().map(digest).all(|digest| record.lines().any(|line| line == digest))
}

/// Covers all that decides what runs on this system, and on what. A new version or time limit asks
/// nothing, nor does a change to another system's program.
fn digest(spec: &CommandSpec) -> String {
    let settings = Value::from_iter(spec.settings.iter().map(|(name, value)| (name, value.clone())));
    Hash::of(&encode(&(&spec.command, &spec.extensions, settings.to_string()))).to_string()
}

fn record_path(root: &Path) -> Result<PathBuf> {
    let own =
        os::folder_from(FOLDER_VARIABLE).or_else(|| Some(os::config_folder()?.join("assetdb"))).ok_or_else(|| {
            Error::invalid(format!("this user has no configuration folder; set {FOLDER_VARIABLE} to an absolute path"))
        })?;
    let root = root.canonicalize().map_err(Error::io("find", root))?;
    Ok(own.join("allowed").join(Hash::of(root.as_os_str().as_encoded_bytes()).to_string()))
}
