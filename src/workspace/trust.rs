//! Which projects' commands this user has allowed to run.
//!
//! The record is kept in the user's own configuration folder. Anything inside the project, even
//! in `Library/`, could have come with a clone.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::config::vcs::VcsCommands;
use crate::config::{CommandSpec, Config};
use crate::import::key::encode;
use crate::model::{Error, Hash, Result, Settings, Value};
use crate::tree::{os, write};

/// Set to `1`, it allows every project's commands. It is meant for CI.
const ALLOW_VARIABLE: &str = "ASSETDB_ALLOW_COMMANDS";
/// Names another folder for the record.
const FOLDER_VARIABLE: &str = "ASSETDB_CONFIG_DIR";

/// A program that `Assets.toml` asks to run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProjectCommand {
    /// The name of its handler; or for a version control command its key, such as `vcs.edit`.
    pub name: String,
    /// The extensions of the files it cooks. A version control command has none.
    pub extensions: Vec<String>,
    /// The program and its arguments on this system, with their placeholders. Empty if it has none here.
    pub arguments: Vec<String>,
    /// The defaults of the settings that its arguments name.
    pub settings: Settings,
}

impl ProjectCommand {
    /// Those that cook, then those of `[vcs]`.
    pub(crate) fn all(config: &Config) -> Vec<Self> {
        let of_vcs = config.vcs.commands.iter().map(|(action, arguments)| Self {
            name: format!("vcs.{}", action.key()),
            extensions: Vec::new(),
            arguments: arguments.clone(),
            settings: Settings::default(),
        });
        config.commands.iter().map(Self::new).chain(of_vcs).collect()
    }

    fn new(spec: &CommandSpec) -> Self {
        Self {
            name: spec.name.clone(),
            extensions: spec.extensions.clone(),
            arguments: spec.command.clone(),
            settings: spec.settings.clone(),
        }
    }
}

/// Lets the commands of `config` run in the project at `root`, until one of them changes.
pub(crate) fn allow(root: &Path, config: &Config) -> Result<()> {
    let path = record_path(root)?;
    let mut record = fs::read_to_string(&path).unwrap_or_else(|_| format!("# {}\n", root.display()));
    // Earlier ones stay, so that switching back to a branch asks nothing.
    for digest in config.commands.iter().map(digest).chain(vcs_digests(&config.vcs)) {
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
    specs.is_empty() || are_recorded(root, specs.iter().map(digest))
}

pub(crate) fn is_vcs_allowed(root: &Path, vcs: &VcsCommands) -> bool {
    vcs.commands.is_empty() || are_recorded(root, vcs_digests(vcs))
}

pub(crate) fn are_all_allowed(root: &Path, config: &Config) -> bool {
    are_allowed(root, &config.commands) && is_vcs_allowed(root, &config.vcs)
}

fn are_recorded(root: &Path, mut digests: impl Iterator<Item = String>) -> bool {
    if env::var(ALLOW_VARIABLE).is_ok_and(|value| matches!(value.as_str(), "1" | "true")) {
        return true;
    }
    let record = record_path(root).ok().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    digests.all(|digest| record.lines().any(|line| line == digest))
}

/// Covers all that decides what runs on this system, and on what. A new version or time limit asks
/// nothing, nor does a change to another system's program.
fn digest(spec: &CommandSpec) -> String {
    let settings = Value::from_iter(spec.settings.iter().map(|(name, value)| (name, value.clone())));
    Hash::of(&encode(&(&spec.command, &spec.extensions, settings.to_string()))).to_string()
}

/// With the key, since a command that is allowed as `delete` must not run as `edit`.
fn vcs_digests(vcs: &VcsCommands) -> impl Iterator<Item = String> {
    vcs.commands.iter().map(|(action, command)| format!("{} {}", action.key(), Hash::of(&encode(command))))
}

fn record_path(root: &Path) -> Result<PathBuf> {
    let own =
        os::folder_from(FOLDER_VARIABLE).or_else(|| Some(os::config_folder()?.join("assetdb"))).ok_or_else(|| {
            Error::invalid(format!("this user has no configuration folder; set {FOLDER_VARIABLE} to an absolute path"))
        })?;
    let root = root.canonicalize().map_err(Error::io("find", root))?;
    Ok(own.join("allowed").join(Hash::of(root.as_os_str().as_encoded_bytes()).to_string()))
}
