//! Handlers that cook by running a program, one for each `[[commands]]` table in `Assets.toml`.
//!
//! No shell is involved. Whether the user has allowed the program is decided elsewhere.

mod arguments;
mod chain;
mod depfile;
mod files;
mod others;
mod process;
mod references;
mod run;

use std::sync::Arc;

pub(crate) use others::OtherHandlers;

use crate::config::CommandSpec;
use crate::config::names::same_name;
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext, guarded};
use crate::model::{AssetType, Scan, Setting, SettingKind, Settings, Value};
use chain::Chain;

/// The memory that a chained cook is taken to need for an output whose size nobody knows yet.
const OUTPUT_ALLOWANCE: u64 = 256 << 20;

/// The handler for one table. Unless `allowed`, it runs nothing and says how to allow it.
pub(crate) fn handler(spec: &CommandSpec, allowed: bool, others: &Arc<OtherHandlers>) -> Arc<dyn Handler> {
    let chain = guarded("the handler in `then`", || Chain::new(spec, others));
    Arc::new(CommandHandler { spec: spec.clone(), allowed, others: Arc::clone(others), chain })
}

/// Reads `text` as each of the lists that a program may write.
#[cfg(fuzzing)]
pub(crate) fn parse_lists(text: &str) -> Result<(), ImportError> {
    depfile::names(text);
    references::parse(text, &files::Root::new(&std::env::temp_dir())?).map(drop)
}

struct CommandHandler {
    spec: CommandSpec,
    allowed: bool,
    others: Arc<OtherHandlers>,
    /// An error here fails each cook.
    chain: Result<Option<Chain>, ImportError>,
}

impl CommandHandler {
    fn chain(&self) -> Option<&Chain> {
        self.chain.as_ref().ok()?.as_ref()
    }

    /// Runs the program, if it can and may run here.
    fn output(&self, context: &mut CookContext<'_>) -> Result<Vec<u8>, ImportError> {
        let name = &self.spec.name;
        if let Err(error) = &self.chain {
            return Err(error.clone());
        }
        if self.spec.command.is_empty() {
            let system = std::env::consts::OS;
            return Err(ImportError::unsupported(format!(
                "the command `{name}` in Assets.toml names no program for {system}\n\
                 Add `command.{system}` or `command.default`, or sync with a team cache that has the result."
            )));
        }
        if !self.allowed {
            return Err(ImportError::unsupported(format!(
                "the command `{name}` in Assets.toml is not allowed to run\nRead it, then run `assetdb allow`."
            )));
        }
        run::run(&self.spec, context)
    }
}

impl Handler for CommandHandler {
    fn name(&self) -> &str {
        &self.spec.name
    }

    fn version(&self) -> u32 {
        self.spec.version
    }

    fn configuration(&self) -> String {
        let CommandSpec { command, by_system, output, timeout, .. } = &self.spec;
        // Every system's program is in the key, so that all systems share one artifact.
        let programs =
            if by_system.is_empty() { Value::from(command.clone()) } else { by_system.clone().into_iter().collect() };
        // A refusal and a time-out are recorded under the key, so lifting either must change it.
        let mut text = format!("{programs} to {output} in {} ms", timeout.as_millis());
        if !self.allowed {
            text += ", not allowed";
        }
        // The first release's artifacts have no findings, and knew no `{references}`.
        if ["{depfile}", "{references}"].iter().any(|list| text.contains(list)) {
            text += ", with edges";
        }
        match &self.chain {
            Ok(None) => text,
            Ok(Some(Chain { handler, .. })) => {
                format!("{text}, then {} {} {}", handler.name(), handler.version(), handler.configuration())
            }
            Err(error) => format!("{text}, then {error}"),
        }
    }

    fn extensions(&self) -> Vec<&str> {
        self.spec.extensions.iter().map(String::as_str).collect()
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        let of_output = || self.chain().map(|chain| chain.handler.asset_type(&chain.extension));
        self.spec.asset_type.or_else(of_output).unwrap_or(AssetType::Data)
    }

    fn settings(&self) -> Vec<Setting> {
        let mut settings = self.chain().map(|chain| chain.settings(&self.spec)).unwrap_or_default();
        let chained = settings.len();
        for (name, default) in self.spec.settings.iter() {
            if !settings[..chained].iter().any(|setting| same_name(&setting.name, name)) {
                settings.push(own_setting(name, default));
            }
        }
        settings
    }

    fn settings_version(&self) -> u32 {
        self.chain().map_or(1, |chain| chain.handler.settings_version())
    }

    fn migrate(&self, from: u32, settings: &mut Settings) -> Result<(), String> {
        self.chain().map_or(Ok(()), |chain| chain.handler.migrate(from, settings))
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        self.others.scan(&self.spec, source)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, scan: &Scan) -> u64 {
        match self.chain() {
            Some(chain) => chain.handler.memory_needed(source_size, scan).saturating_add(OUTPUT_ALLOWANCE),
            None => source_size.saturating_mul(4),
        }
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let output = self.output(context)?;
        match self.chain() {
            Some(chain) => chain.cook(context, output),
            None => Ok(Cooked::new(PayloadType::new(&self.spec.output), output)),
        }
    }

    fn draws(&self) -> bool {
        self.chain().is_some_and(|chain| chain.handler.draws())
    }

    fn thumbnail(&self, context: &mut CookContext<'_>, size: u32) -> Result<Option<Vec<u8>>, ImportError> {
        let Some(chain) = self.chain() else { return Ok(None) };
        let output = self.output(context)?;
        chain.thumbnail(context, &output, size)
    }
}

/// A setting that only the program knows. Its default gives its kind.
fn own_setting(name: &str, default: &Value) -> Setting {
    let kind = match default {
        Value::Bool(_) => SettingKind::Bool,
        Value::Number(number) if number.is_i64() => SettingKind::Integer(i64::MIN, i64::MAX),
        Value::Number(_) => SettingKind::Number(f64::MIN, f64::MAX),
        Value::Array(_) | Value::Object(_) => SettingKind::List,
        _ => SettingKind::Text,
    };
    Setting::new(name, kind, default.clone(), "Passed to the command in Assets.toml.")
}
