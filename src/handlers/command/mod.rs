//! Handlers that cook by running a program, one for each `[[commands]]` table in `Assets.toml`.
//!
//! No shell is involved. Whether the user has allowed the program is decided elsewhere.

mod arguments;
mod depfile;
mod process;

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use crate::config::CommandSpec;
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError};
use crate::model::{AssetType, PathHint, Setting, SettingKind, Value};
use arguments::Files;

/// The most that a program may produce.
const MAX_OUTPUT: u64 = 2 << 30;

/// The handler for one table. Unless `allowed`, it runs nothing and says how to allow it.
pub(crate) fn handler(spec: &CommandSpec, allowed: bool) -> Arc<dyn Handler> {
    Arc::new(CommandHandler { spec: spec.clone(), allowed })
}

struct CommandHandler {
    spec: CommandSpec,
    allowed: bool,
}

impl Handler for CommandHandler {
    fn name(&self) -> &str {
        &self.spec.name
    }

    fn version(&self) -> u32 {
        self.spec.version
    }

    fn configuration(&self) -> String {
        // A refusal and a time-out are recorded under the key, so lifting either must change it.
        let CommandSpec { command, output, timeout, .. } = &self.spec;
        let refusal = if self.allowed { "" } else { ", not allowed" };
        format!("{} to {output} in {} ms{refusal}", Value::from(command.clone()), timeout.as_millis())
    }

    fn extensions(&self) -> Vec<&str> {
        self.spec.extensions.iter().map(String::as_str).collect()
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        self.spec.asset_type
    }

    fn settings(&self) -> Vec<Setting> {
        let declare = |(name, default): (&str, &Value)| {
            let kind = match default {
                Value::Bool(_) => SettingKind::Bool,
                Value::Number(number) if number.is_i64() => SettingKind::Integer(i64::MIN, i64::MAX),
                Value::Number(_) => SettingKind::Number(f64::MIN, f64::MAX),
                Value::Array(_) | Value::Object(_) => SettingKind::List,
                _ => SettingKind::Text,
            };
            Setting::new(name, kind, default.clone(), "Passed to the command in Assets.toml.")
        };
        self.spec.settings.iter().map(declare).collect()
    }

    #[cfg(feature = "shaders")]
    fn scan(&self, source: &mut crate::import::ScanContext<'_>) -> Result<crate::model::Scan, ImportError> {
        super::shader::scan_includes(source)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        if !self.allowed {
            return Err(ImportError::unsupported(format!(
                "the command `{}` in Assets.toml is not allowed to run\nRead it, then run `assetdb allow`.",
                self.spec.name
            )));
        }
        context.depend_on_path();
        let folder = tempfile::Builder::new().prefix("assetdb-").tempdir()?;
        let files = Files::new(context.path(), folder.path(), &self.spec.output)?;
        let arguments = arguments::expand(&self.spec, &files, context.settings())?;

        let started = SystemTime::now();
        let outcome = process::run(&arguments, &files, self.spec.timeout, context);
        let knows_inputs = record_inputs(context, &files, started)? || !self.mentions("{depfile}");
        match outcome {
            // Nothing would notice the repair of an input that the program never got to name.
            Err(ImportError::Failed(message)) if !knows_inputs => Err(ImportError::Transient(message)),
            Err(error) => Err(error),
            Ok(()) => {
                let payload = read_output(if self.mentions("{output}") { &files.output } else { &files.stdout })?;
                Ok(Cooked::new(PayloadType::new(&self.spec.output), payload))
            }
        }
    }
}

impl CommandHandler {
    fn mentions(&self, placeholder: &str) -> bool {
        self.spec.command.iter().any(|argument| argument.contains(placeholder))
    }
}

/// Makes the files that the program read part of the import key. Returns whether they are known.
fn record_inputs(context: &mut CookContext<'_>, files: &Files, started: SystemTime) -> Result<bool, ImportError> {
    let (source, root) = (context.path(), context.project_root());
    // The program reads the files for itself, so what is fingerprinted here may be newer than what it saw.
    let changed =
        |path: &str| ImportError::Transient(format!("{path} changed during the import\nThe next sync tries again."));
    if fs::read(root.join(source))? != context.source() {
        return Err(changed(source.as_str()));
    }
    let listed = depfile::read(Path::new(&files.depfile), root)?;
    let is_known = listed.is_some();
    for path in listed.into_iter().flatten().filter(|path| path != source.as_str()) {
        let Some(input) = context.read(source, &[PathHint::Root(path)])? else { continue };
        let modified = fs::metadata(root.join(&input.path))?.modified()?;
        if started < modified && modified <= SystemTime::now() {
            return Err(changed(input.path.as_str()));
        }
    }
    #[cfg(feature = "shaders")]
    let is_known = is_known || super::shader::read_includes(context)?;
    Ok(is_known)
}

fn read_output(path: &str) -> Result<Vec<u8>, ImportError> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.len() > MAX_OUTPUT => {
            Err(ImportError::failed("the command produced more than 2 GiB\nSplit the source."))
        }
        Ok(metadata) if metadata.is_file() => Ok(fs::read(path)?),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
        _ => Err(ImportError::failed(
            "the command succeeded but wrote no file at {output}\nCorrect its arguments in Assets.toml.",
        )),
    }
}
