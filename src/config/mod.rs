//! What `Assets.toml` says.
//!
//! Pure: it neither finds nor opens the file, and knows no handler's settings.

mod field;
pub(crate) mod names;
mod pattern;
mod policies;
mod read;
mod references;
mod variant;
pub(crate) mod vcs;

use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) use field::parse_size;
pub(crate) use pattern::Pattern;
pub(crate) use policies::Policy;
pub(crate) use references::{Matcher, ReferenceRule};
pub(crate) use variant::Variant;

use self::vcs::VcsCommands;
use crate::model::{AssetPath, AssetType, Guid, ProblemCode, Settings, Severity, SidecarFormat};

/// How a file without a sidecar gets its GUID.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mint {
    /// From its path and content, so that teammates who got the same file agree.
    #[default]
    Content,
    /// From its path alone.
    Path,
    Random,
}

/// A project's configuration. The default is that of a project without an `Assets.toml`.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    /// Normalised, and none inside another.
    pub source_directories: Vec<String>,
    /// The folders that are read for references alone; the empty one is the root. `None` if the key is absent.
    pub code_directories: Option<Vec<String>>,
    pub follow_links: bool,
    pub mint: Mint,
    pub namespace: Option<Guid>,
    /// The format of new sidecars.
    pub sidecar_format: SidecarFormat,
    /// Keys in documents whose GUIDs and paths must name an asset.
    pub reference_keys: Vec<String>,
    /// Paths, globs or GUIDs.
    pub roots: Vec<String>,
    pub references: Vec<ReferenceRule>,
    /// Globs for the assets that are never called unused.
    pub keep: Vec<Pattern>,
    /// Globs for the packages and add-ons that are the team's own, and so may hold unused assets.
    pub own_packages: Vec<Pattern>,
    pub rules: Vec<Rule>,
    pub variants: BTreeMap<String, Variant>,
    pub commands: Vec<CommandSpec>,
    pub policies: Vec<Policy>,
    pub vcs: VcsCommands,
    /// The severities that `check` gives; `None` turns a code off.
    pub severities: BTreeMap<ProblemCode, Option<Severity>>,
    /// The bytes that the local store is trimmed to.
    pub store_limit: u64,
    /// The bytes that cooks may hold at once.
    pub memory_budget: Option<u64>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            source_directories: vec!["Assets".to_owned()],
            code_directories: None,
            follow_links: false,
            mint: Mint::default(),
            namespace: None,
            sidecar_format: SidecarFormat::Yaml,
            reference_keys: Vec::new(),
            roots: Vec::new(),
            references: Vec::new(),
            keep: Vec::new(),
            own_packages: Vec::new(),
            rules: Vec::new(),
            variants: BTreeMap::new(),
            commands: Vec::new(),
            policies: Vec::new(),
            vcs: VcsCommands::default(),
            severities: BTreeMap::new(),
            store_limit: 10 << 30,
            memory_budget: None,
        }
    }
}

impl Config {
    /// Reads an `Assets.toml`. An error gives the line, the cause and the remedy.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        read::config(bytes)
    }

    /// The rules that match `path`, in the order in which they apply.
    pub fn rules_for(&self, path: &AssetPath) -> Vec<&Rule> {
        self.rules.iter().filter(|rule| rule.pattern.matches(path.as_str())).collect()
    }
}

/// One `[[rules]]` table: what holds for every asset that a glob matches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    /// As written.
    pub glob: String,
    pub settings: Settings,
    pub labels: Vec<String>,
    pub handler: Option<String>,
    /// The one variant that it is for, which is empty for the default one. Such a rule has only settings.
    pub variant: Option<String>,
    pattern: Pattern,
}

impl Rule {
    pub fn applies_in(&self, variant: &str) -> bool {
        self.variant.as_deref().is_none_or(|only| only == variant)
    }
}

/// One `[[commands]]` table: a program that cooks files.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CommandSpec {
    pub name: String,
    /// In lower case, without the dot.
    pub extensions: Vec<String>,
    /// The program and its arguments on this system, with their placeholders. Empty if it has none here.
    pub command: Vec<String>,
    /// The same for each system, where the table tells them apart.
    pub by_system: BTreeMap<String, Vec<String>>,
    /// The handler that takes the program's output.
    pub then: Option<String>,
    pub version: u32,
    pub timeout: Duration,
    /// The payload type of what it writes.
    pub output: String,
    pub asset_type: Option<AssetType>,
    /// The settings it takes, with their defaults.
    pub settings: Settings,
}

impl CommandSpec {
    /// Whether an argument has this placeholder, such as `{depfile}`.
    pub fn mentions(&self, placeholder: &str) -> bool {
        self.command.iter().any(|argument| argument.contains(placeholder))
    }

    /// Whether its cook may find references or sub-assets that no scan can.
    pub fn has_findings(&self) -> bool {
        self.mentions("{references}") || self.mentions("{depfile}") || self.then.is_some()
    }
}
