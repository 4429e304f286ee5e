//! What a `label` or a `set` asks for, and whether that makes sense.

use super::{Editing, refused};
use crate::config::names::{same_name, suggestion};
use crate::model::record::Record;
use crate::model::{AssetPath, DEFAULT_VARIANT, Result, Value};
use crate::project::handlers::Registered;
use crate::project::setup::{CONFIG_FILE, Choice};

/// The name that chooses the handler, rather than one of its settings.
pub(super) const HANDLER: &str = "handler";

/// Changes to labels and settings, for [`AssetDb::edit`](crate::AssetDb::edit).
///
/// ```
/// use assetdb::SidecarEdit;
///
/// let shrink = SidecarEdit::new().add_label("ui").variant("mobile").set("maxSize", 256);
/// ```
#[derive(Clone, Debug, Default)]
pub struct SidecarEdit {
    /// Each with whether it is added.
    pub(super) labels: Vec<(String, bool)>,
    pub(super) settings: Vec<(String, Option<Value>)>,
    pub(super) variant: Option<String>,
}

impl SidecarEdit {
    /// No change yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a label.
    pub fn add_label(mut self, label: &str) -> Self {
        self.labels.push((label.trim().to_owned(), true));
        self
    }

    /// Takes a label away.
    pub fn remove_label(mut self, label: &str) -> Self {
        self.labels.push((label.trim().to_owned(), false));
        self
    }

    /// Sets a setting. Text such as `"1024"` or `"true"` is converted, and a list takes every value
    /// that is set for it. The name `handler` chooses the handler.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.settings.push((name.trim().to_owned(), Some(value.into())));
        self
    }

    /// Takes a setting out of the sidecar, so that rules and the default apply again.
    pub fn unset(mut self, name: &str) -> Self {
        self.settings.push((name.trim().to_owned(), None));
        self
    }

    /// Makes the settings of this edit hold for one variant only.
    pub fn variant(self, name: &str) -> Self {
        Self { variant: (name != DEFAULT_VARIANT).then(|| name.to_owned()), ..self }
    }
}

impl Editing<'_> {
    /// Refuses what is wrong whatever the asset.
    pub(super) fn check_request(&self, edit: &SidecarEdit) -> Result<()> {
        if let Some((label, _)) =
            edit.labels.iter().find(|(label, _)| label.is_empty() || label.contains(char::is_control))
        {
            return refused(format!("{label:?} cannot be a label; use one line of text"));
        }
        let variants: Vec<_> = self.setup.config.variants.keys().map(String::as_str).collect();
        let is_setting = edit.settings.iter().any(|(_, value)| value.is_some());
        if let Some(name) = edit.variant.as_deref().filter(|name| is_setting && !variants.contains(name)) {
            let hint = match variants.is_empty() {
                true => format!("\nAdd a [variants.{name}] table to it."),
                false => suggestion(name, &variants),
            };
            return refused(format!("{CONFIG_FILE} has no variant `{name}`{hint}"));
        }
        match chosen_handler(edit) {
            Some(_) if edit.variant.is_some() => {
                refused("an asset has one handler in every variant; leave the variant out")
            }
            Some(Some(name)) if self.handler_named(name).is_none() => {
                let names: Vec<_> = self.setup.handlers.names().collect();
                refused(format!("there is no handler {name}{}", suggestion(name.as_str().unwrap_or_default(), &names)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a name that means nothing to any of `assets`.
    pub(super) fn check_names(&self, path: &AssetPath, assets: &[Record], edit: &SidecarEdit) -> Result<()> {
        for (name, value) in edit.settings.iter().filter(|(name, _)| !same_name(name, HANDLER)) {
            let mut known = Vec::new();
            let is_known = assets.iter().any(|asset| {
                let sidecar = self.setup.profile(&asset.path, asset.sidecar.as_ref()).sidecar;
                let mut written = sidecar.variants.values().chain([&sidecar.settings]).flat_map(|all| all.0.keys());
                let settings = self.handler_after(asset, edit).map_or(&[][..], |handler| &handler.traits.settings);
                for setting in settings.iter().map(|setting| setting.name.as_str()) {
                    known.extend((!known.contains(&setting)).then_some(setting));
                }
                known.iter().any(|known| same_name(known, name))
                    || value.is_none() && written.any(|old| same_name(old, name))
            });
            if !is_known {
                let hint = if known.is_empty() { "; it has none at all".to_owned() } else { suggestion(name, &known) };
                return refused(format!("{path} has no setting `{name}`{hint}"));
            }
        }
        Ok(())
    }

    fn handler_named(&self, name: &Value) -> Option<&Registered> {
        let (handlers, name) = (&self.setup.handlers, name.as_str()?);
        handlers.named(name).or_else(|| handlers.named(handlers.names().find(|known| same_name(known, name))?))
    }

    /// The handler that `asset` has once `edit` is made; `None` if this program lacks it.
    pub(super) fn handler_after(&self, asset: &Record, edit: &SidecarEdit) -> Option<&Registered> {
        match chosen_handler(edit) {
            None => self.setup.handlers.named(&asset.handler),
            Some(Some(name)) => self.handler_named(name),
            Some(None) => match self.setup.profile(&asset.path, None).handler(&asset.path.extension(), None) {
                Choice::Have(handler) => Some(handler),
                Choice::Lack(_) => None,
            },
        }
    }
}

/// `Some(None)` if the edit leaves the choice to the extension again.
pub(super) fn chosen_handler(edit: &SidecarEdit) -> Option<Option<&Value>> {
    edit.settings.iter().rfind(|(name, _)| same_name(name, HANDLER)).map(|(_, value)| value.as_ref())
}
