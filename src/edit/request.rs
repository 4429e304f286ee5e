//! What a `label` or a `set` asks for, and whether that makes sense.

use super::planner::Planner;
use crate::config::names::{same_name, suggestion};
use crate::model::listing::CONFIG_FILE;
use crate::model::record::Record;
use crate::model::{AssetPath, DEFAULT_VARIANT, Error, ParseError, Result, Value};
use crate::workspace::{AssetConfig, Registered};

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

    pub(crate) fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    /// Makes the settings of this edit hold for one variant only.
    pub fn variant(self, name: &str) -> Self {
        Self { variant: (name != DEFAULT_VARIANT).then(|| name.to_owned()), ..self }
    }
}

/// Refuses what is wrong whatever the asset.
pub(super) fn check_request(planner: &Planner, edit: &SidecarEdit) -> Result<()> {
    if let Some((label, _)) = edit.labels.iter().find(|(label, _)| label.is_empty() || label.contains(char::is_control))
    {
        return Err(Error::refused(format!("{label:?} cannot be a label; use one line of text")));
    }
    let variants: Vec<_> = planner.setup.config.variants.keys().map(String::as_str).collect();
    let is_setting = edit.settings.iter().any(|(_, value)| value.is_some());
    if let Some(name) = edit.variant.as_deref().filter(|name| is_setting && !variants.contains(name)) {
        let hint = if variants.is_empty() {
            format!("\nAdd a [variants.{name}] table to it.")
        } else {
            suggestion(name, &variants)
        };
        return Err(Error::refused(format!("{CONFIG_FILE} has no variant `{name}`{hint}")));
    }
    match handler_change(edit) {
        HandlerChange::Set(_) | HandlerChange::Unset if edit.variant.is_some() => {
            Err(Error::refused("an asset has one handler in every variant; leave the variant out"))
        }
        HandlerChange::Set(name) if handler_named(planner, name).is_none() => {
            let names: Vec<_> = planner.setup.handlers.names().collect();
            Err(Error::refused(format!(
                "there is no handler {name}{}",
                suggestion(name.as_str().unwrap_or_default(), &names)
            )))
        }
        _ => Ok(()),
    }
}

/// Refuses a name that means nothing to any of `assets`.
pub(super) fn check_names(planner: &Planner, path: &AssetPath, assets: &[Record], edit: &SidecarEdit) -> Result<()> {
    let mut known = Vec::new();
    for handler in assets.iter().filter_map(|asset| handler_after(planner, asset, edit)) {
        for setting in &handler.traits.settings {
            if !known.contains(&setting.name.as_str()) {
                known.push(setting.name.as_str());
            }
        }
    }
    let is_written = |name: &str, asset: &Record| {
        let sidecar = AssetConfig::of(&planner.setup, asset).sidecar;
        sidecar
            .variants
            .values()
            .chain([&sidecar.settings])
            .flat_map(|all| all.0.keys())
            .any(|old| same_name(old, name))
    };
    for (name, value) in edit.settings.iter().filter(|(name, _)| !same_name(name, HANDLER)) {
        // A name that no handler knows can still be taken out of a sidecar that has it.
        let is_removable = || value.is_none() && assets.iter().any(|asset| is_written(name, asset));
        if !known.iter().any(|known| same_name(known, name)) && !is_removable() {
            let hint = if known.is_empty() { "; it has none at all".to_owned() } else { suggestion(name, &known) };
            return Err(Error::refused(format!("{path} has no setting `{name}`{hint}")));
        }
    }
    Ok(())
}

fn handler_named<'a>(planner: &'a Planner, name: &Value) -> Option<&'a Registered> {
    let handlers = &planner.setup.handlers;
    let name = name.as_str()?;
    handlers.named(name).or_else(|| handlers.named(handlers.names().find(|known| same_name(known, name))?))
}

/// The handler that `asset` has once `edit` is made; `None` if this program lacks it.
pub(super) fn handler_after<'a>(planner: &'a Planner, asset: &Record, edit: &SidecarEdit) -> Option<&'a Registered> {
    match handler_change(edit) {
        HandlerChange::Keep => planner.setup.handlers.named(&asset.handler),
        HandlerChange::Set(name) => handler_named(planner, name),
        HandlerChange::Unset => {
            AssetConfig::new(&planner.setup, &asset.path, None).handler(&asset.path.extension(), None).available()
        }
    }
}

pub(super) enum HandlerChange<'a> {
    Keep,
    Set(&'a Value),
    /// The choice is left to the rules and the extension again.
    Unset,
}

pub(super) fn handler_change(edit: &SidecarEdit) -> HandlerChange<'_> {
    match edit.settings.iter().rfind(|(name, _)| same_name(name, HANDLER)) {
        None => HandlerChange::Keep,
        Some((_, Some(name))) => HandlerChange::Set(name),
        Some((_, None)) => HandlerChange::Unset,
    }
}

/// Why one asset's sidecar is left as it is.
pub(super) enum Obstacle {
    /// The request is wrong, so no asset is edited.
    Request(String),
    Sidecar(ParseError),
}

impl From<ParseError> for Obstacle {
    fn from(error: ParseError) -> Self {
        Self::Sidecar(error)
    }
}
