//! `then`: the handler that takes a program's output as if it were the source.

use std::sync::Arc;

use super::files::extension_of;
use super::others::OtherHandlers;
use crate::config::CommandSpec;
use crate::config::names::{same_name, suggestion};
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{Setting, Severity};
use crate::sidecar::{accepted, coerce};

pub(super) struct Chain {
    pub handler: Arc<dyn Handler>,
    /// Of the program's output.
    pub extension: String,
}

impl Chain {
    /// `None` for a command without `then`. An error says why none of the command's assets can be cooked.
    pub fn new(spec: &CommandSpec, others: &OtherHandlers) -> Result<Option<Self>, ImportError> {
        let Some(name) = &spec.then else { return Ok(None) };
        let mut names: Vec<_> = others.by_name.keys().map(String::as_str).collect();
        names.sort_unstable();
        let spelled = names.iter().find(|known| same_name(known, name)).copied();
        let Some(handler) = others.by_name.get(name).or_else(|| others.by_name.get(spelled?)) else {
            // Another program that opens the project may have it.
            return Err(ImportError::unsupported(format!(
                "the command `{}` has then = \"{name}\", and this program has no such handler{}",
                spec.name,
                suggestion(name, &names)
            )));
        };
        let chain = Self { handler: Arc::clone(handler), extension: extension_of(&spec.output) };
        chain.check(spec)?;
        Ok(Some(chain))
    }

    fn check(&self, spec: &CommandSpec) -> Result<(), ImportError> {
        let extensions = self.handler.extensions();
        let takes = |known: &&str| *known == "*" || known.trim_start_matches('.').eq_ignore_ascii_case(&self.extension);
        if !extensions.iter().any(takes) {
            return Err(ImportError::failed(format!(
                "the command `{}` writes .{}, which {} does not read\nIn Assets.toml, set its `output` to one of: {}.",
                spec.name,
                self.extension,
                self.handler.name(),
                extensions.join(", ")
            )));
        }
        let settings = self.handler.settings();
        for (name, value) in spec.settings.iter() {
            let setting = settings.iter().find(|setting| same_name(&setting.name, name));
            if let Some(setting) = setting.filter(|setting| coerce(&setting.kind, value).is_none()) {
                return Err(ImportError::failed(format!(
                    "`{name}` cannot be {value} (from the command `{}`)\nUse {}.",
                    spec.name,
                    accepted(&setting.kind)
                )));
            }
        }
        Ok(())
    }

    /// The handler's settings, with the defaults that the command gives them.
    pub fn settings(&self, spec: &CommandSpec) -> Vec<Setting> {
        let mut settings = self.handler.settings();
        for setting in &mut settings {
            let given = spec.settings.iter().find(|(name, _)| same_name(name, &setting.name));
            if let Some(default) = given.and_then(|(_, value)| coerce(&setting.kind, value)) {
                setting.default = default;
            }
        }
        settings
    }

    /// Scans the output for its references and sub-assets, and cooks it if the handler has a cook step.
    pub fn cook(&self, context: &mut CookContext<'_>, output: Vec<u8>) -> Result<Cooked, ImportError> {
        let scan =
            self.handler.scan(&mut ScanContext::new(&self.extension, &output)).map_err(|error| self.blame(error))?;
        if let Some((.., message)) = scan.problems.iter().find(|(code, ..)| code.severity() == Severity::Error) {
            return Err(self.blame(ImportError::failed(message)));
        }
        context.findings().add_scan(scan);
        if !self.handler.cooks() {
            return Ok(Cooked::new(PayloadType::new(&self.extension), output));
        }
        context
            .with_source(&self.extension, &output, |context| self.handler.cook(context))
            .map_err(|error| self.blame(error))
    }

    pub fn thumbnail(
        &self,
        context: &mut CookContext<'_>,
        output: &[u8],
        size: u32,
    ) -> Result<Option<Vec<u8>>, ImportError> {
        let drawn = context.with_source(&self.extension, output, |context| self.handler.thumbnail(context, size));
        drawn.map_err(|error| self.blame(error))
    }

    /// Says that `error` is about the program's output, since the source may be sound.
    fn blame(&self, error: ImportError) -> ImportError {
        let about_output = |message| format!("in the .{} that the command wrote: {message}", self.extension);
        match error {
            ImportError::Failed(message) => ImportError::Failed(about_output(message)),
            ImportError::Unsupported(message) => ImportError::Unsupported(about_output(message)),
            other => other,
        }
    }
}
