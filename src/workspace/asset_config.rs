//! What the sidecar, `Assets.toml` and its users together say of one asset: its handler, labels and settings.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::as_is;
use super::handlers::Registered;
use super::setup::Setup;
use crate::config::Rule;
use crate::engines::parse_sidecar;
use crate::handlers::CODE_HANDLER;
use crate::import::key::Recipe;
use crate::model::record::{Record, SidecarText};
use crate::model::{AssetPath, Sidecar, SidecarFormat, TextureRole};
use crate::sidecar::{self, Effective, Layers, Schema, SettingError};

pub(crate) struct AssetConfig<'a> {
    setup: &'a Setup,
    pub sidecar: Sidecar,
    format: Option<SidecarFormat>,
    rules: Vec<&'a Rule>,
    is_code: bool,
    role: Option<TextureRole>,
    /// As in [`Record::properties`].
    properties: Option<String>,
}

/// The handler that an asset should have.
pub(crate) enum HandlerChoice<'a> {
    Available(&'a Registered),
    /// One that this program lacks, by name.
    Missing(String),
}

impl<'a> HandlerChoice<'a> {
    pub fn name(&self) -> &str {
        match self {
            Self::Available(handler) => handler.name(),
            Self::Missing(name) => name,
        }
    }

    pub fn available(&self) -> Option<&'a Registered> {
        match self {
            Self::Available(handler) => Some(handler),
            Self::Missing(_) => None,
        }
    }
}

impl<'a> AssetConfig<'a> {
    /// Of a catalogued asset.
    pub fn of(setup: &'a Setup, asset: &Record) -> Self {
        Self::new(setup, &asset.path, asset.sidecar.as_ref()).completed_by(asset)
    }

    /// With what the asset's users and content say.
    pub fn completed_by(self, asset: &Record) -> Self {
        Self { role: asset.role, properties: asset.properties.clone(), ..self }
    }

    /// Of a file whose users and content are not known, so that nothing is inferred.
    pub fn new(setup: &'a Setup, path: &AssetPath, text: Option<&SidecarText>) -> Self {
        let sidecar = text.and_then(|text| parse_sidecar(text).ok()).unwrap_or_default();
        Self::with_parsed(setup, path, sidecar, text.map(|text| text.format))
    }

    pub fn with_parsed(setup: &'a Setup, path: &AssetPath, sidecar: Sidecar, format: Option<SidecarFormat>) -> Self {
        let is_code = setup.layout.is_code(path.as_str());
        let rules = if is_code { Vec::new() } else { setup.config.rules_for(path) };
        Self { setup, sidecar, format, rules, is_code, role: None, properties: None }
    }

    /// The sidecar's choice, then a rule's, then the handler of `previous` if only another program
    /// has it, then the extension's.
    pub fn handler(&self, extension: &str, previous: Option<&Record>) -> HandlerChoice<'a> {
        let handlers = &self.setup.handlers;
        if self.is_code
            && let Some(handler) = handlers.named(CODE_HANDLER)
        {
            return HandlerChoice::Available(handler);
        }
        // ZEngine names importers of its own, which say nothing about ours.
        let is_zengine = self.format == Some(SidecarFormat::Json);
        let from_sidecar = self.sidecar.handler.as_deref().filter(|name| !is_zengine || handlers.named(name).is_some());
        let from_rules = || self.rules.iter().rev().find_map(|rule| rule.handler.as_deref());
        let from_other_program = || {
            let previous = previous.filter(|old| old.scan_key.is_from_code() && handlers.named(&old.handler).is_none());
            previous.map(|old| old.handler.as_str())
        };
        let name =
            from_sidecar.or_else(from_rules).or_else(from_other_program).or_else(|| handlers.absent_for(extension));
        let found = match name {
            Some(name) => handlers.named(name),
            None => handlers.for_extension(extension),
        };
        match found {
            Some(handler) => HandlerChoice::Available(handler),
            None => HandlerChoice::Missing(name.unwrap_or_default().to_owned()),
        }
    }

    /// The handler of a catalogued asset.
    pub fn handler_of(&self, asset: &Record) -> HandlerChoice<'a> {
        self.handler(&asset.path.extension(), Some(asset))
    }

    pub fn labels(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let all = self.sidecar.labels.iter().chain(self.rules.iter().flat_map(|rule| &rule.labels));
        all.filter(|label| seen.insert(*label)).cloned().collect()
    }

    /// The settings for `variant`, which is empty for the default one.
    pub fn settings(&self, handler: &Registered, variant: &str) -> Effective {
        let mut effective = self.layered_settings(handler, variant);
        if handler.traits.may_ship_as_is {
            if !variant.is_empty() && handler.traits.cooks && as_is::is_chosen(&effective) != self.ships_as_is(handler)
            {
                let is_from_config = !self.sidecar.variants.get(variant).is_some_and(as_is::is_mentioned);
                effective.errors.push(SettingError { message: as_is::variant_error(variant), is_from_config });
            }
            as_is::hide_unless_chosen(&mut effective);
        }
        effective
    }

    /// Whether `cook = false` holds for the asset.
    pub fn ships_as_is(&self, handler: &Registered) -> bool {
        let mut layers = self.rules.iter().map(|rule| &rule.settings).chain([&self.sidecar.settings]);
        handler.traits.may_ship_as_is
            && layers.any(as_is::is_mentioned)
            && as_is::is_chosen(&self.layered_settings(handler, ""))
    }

    fn layered_settings(&self, handler: &Registered, variant: &str) -> Effective {
        let migrate = |from, settings: &mut _| handler.migrate(from, settings);
        let schema =
            Schema { settings: &handler.traits.settings, version: handler.traits.settings_version, migrate: &migrate };
        let property = |name: &str| {
            serde_json::from_str::<BTreeMap<String, f64>>(self.properties.as_deref()?).ok()?.get(name).copied()
        };
        let layers = Layers {
            role: self.role,
            rules: &self.rules,
            sidecar: &self.sidecar,
            format: self.format,
            variant_name: variant,
            variant: self.setup.config.variants.get(variant),
            property: &property,
        };
        sidecar::effective(&schema, &layers)
    }

    pub fn declares_variant(&self, name: &str) -> bool {
        self.setup.config.variants.contains_key(name) || self.sidecar.variants.contains_key(name)
    }

    /// Whether anything that a person wrote overrides a handler's defaults in `variant`.
    pub fn has_overrides(&self, variant: &str) -> bool {
        !variant.is_empty()
            || !self.sidecar.settings.0.is_empty()
            || self.sidecar.handler_version.is_some()
            || self.rules.iter().any(|rule| !rule.settings.0.is_empty())
    }

    /// [`settings`](Self::settings) as the JSON that is hashed, or the first thing wrong with them.
    pub fn settings_json(&self, handler: &Registered, variant: &str) -> Result<Arc<str>, String> {
        let is_default = !self.has_overrides(variant);
        let defaults = &handler.default_settings[self.role.map_or(0, |role| 1 + role as usize)];
        if is_default && let Some(defaults) = defaults.get() {
            return Ok(Arc::clone(defaults));
        }
        let effective = self.settings(handler, variant);
        if let Some(error) = effective.errors.into_iter().next() {
            return Err(error.message);
        }
        let json: Arc<str> = serde_json::to_string(&effective.settings).unwrap_or_default().into();
        if is_default {
            defaults.get_or_init(|| Arc::clone(&json));
        }
        Ok(json)
    }

    /// What is known of an import before it runs; or what is wrong with its settings.
    pub fn recipe(&self, asset: &Record, handler: &Registered, variant: &str) -> Result<Recipe, String> {
        Ok(Recipe {
            handler: handler.name().to_owned(),
            version: handler.traits.version,
            configuration: handler.traits.configuration.clone(),
            extension: asset.path.extension(),
            settings: self.settings_json(handler, variant)?.to_string(),
            source: asset.content,
        })
    }
}
