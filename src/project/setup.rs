//! A project's configuration and handlers, and what they make of one asset.

use std::sync::Arc;

use super::AssetDb;
use super::handlers::{Handlers, Origin, Registered, ScanKey, number};
use crate::config::{Config, Rule};
use crate::import::key::encode;
use crate::model::listing::{child, is_within};
use crate::model::record::{Record, SidecarText};
use crate::model::{AssetPath, Error, Fault, Hash, ProjectKind, Result, Sidecar, SidecarFormat};
use crate::sidecar::{self, Effective, Schema};
use crate::tree::{Files, IGNORE_FILE, Layout, engine_at, is_absent};
use crate::{engines, handlers};

pub(crate) const CONFIG_FILE: &str = "Assets.toml";
pub(super) const MAX_CONFIG: u64 = 4 << 20;

pub(crate) struct Setup {
    pub config: Config,
    pub layout: Layout,
    pub handlers: Handlers,
    /// When this differs from the catalog's, every asset is looked at again.
    pub fingerprint: i64,
    /// Of the files that it was made from.
    source: Hash,
    commands_allowed: bool,
}

/// What the sidecar and the rules say of one asset.
pub(crate) struct Profile<'a> {
    setup: &'a Setup,
    pub sidecar: Sidecar,
    format: Option<SidecarFormat>,
    rules: Vec<&'a Rule>,
}

/// The handler that an asset should have.
pub(crate) enum Choice<'a> {
    Have(&'a Registered),
    /// One that this program lacks, by name.
    Lack(String),
}

impl AssetDb {
    /// The configuration as of the last pass.
    pub(crate) fn setup(&self) -> Result<Arc<Setup>> {
        let cached = self.0.setup.lock().clone();
        cached.map_or_else(|| self.reload_setup(), Ok)
    }

    pub(super) fn reload_setup(&self) -> Result<Arc<Setup>> {
        let files = self.files();
        let read = |name: &str| match files.read(name, MAX_CONFIG) {
            Err(error) if is_absent(&error) => Ok(Vec::new()),
            outcome => outcome.map_err(Error::io("read", self.root().join(name))),
        };
        let text = read(CONFIG_FILE)?;
        // The walk starts at the source directories, so it never sees the ignore files above them.
        let source = |config: &Config| -> Result<Hash> {
            let above =
                config.source_directories.iter().flat_map(|root| root.match_indices('/').map(|(end, _)| &root[..end]));
            let ignores: Result<Vec<_>> =
                [""].into_iter().chain(above).map(|folder| read(&child(folder, IGNORE_FILE))).collect();
            Ok(Hash::of(&encode(&(env!("CARGO_PKG_VERSION"), &text, ignores?))))
        };
        let is_allowed = |config: &Config| {
            !config.commands.is_empty() && super::media::commands_allowed(self.root(), &config.commands)
        };

        let mut cached = self.0.setup.lock();
        if let Some(setup) = &*cached
            && setup.source == source(&setup.config)?
            && setup.commands_allowed == is_allowed(&setup.config)
        {
            return Ok(Arc::clone(setup));
        }
        let bad_config = |message| Error::Config { path: self.root().join(CONFIG_FILE), message };
        let config = Config::parse(&text).map_err(bad_config)?;
        let layout = self.layout(&config, &*files).map_err(bad_config)?;
        let (source, commands_allowed) = (source(&config)?, is_allowed(&config));
        let handlers = self.handlers(&config, commands_allowed)?;
        let fingerprint = number(Hash::of(&encode(&(source, handlers.fingerprint(), self.kind()))));
        Ok(Arc::clone(cached.insert(Arc::new(Setup {
            config,
            layout,
            handlers,
            fingerprint,
            source,
            commands_allowed,
        }))))
    }

    fn layout(&self, config: &Config, files: &dyn Files) -> Result<Layout, String> {
        let roots = match self.kind() {
            ProjectKind::Native => config.source_directories.clone(),
            ProjectKind::Unity => ["Assets", "Packages", "ProjectSettings"].map(str::to_owned).into(),
            ProjectKind::Godot => vec![String::new()],
        };
        for root in roots.iter().filter(|_| self.kind() == ProjectKind::Native) {
            for folder in root.match_indices('/').map(|(end, _)| &root[..end]).chain([root.as_str()]) {
                if let Some(engine) = engine_at(|marker| files.stat(&format!("{folder}/{marker}")).is_ok()) {
                    return Err(format!(
                        "{folder} is a {engine} project, where no sidecar may be written; run assetdb inside it instead"
                    ));
                }
            }
        }
        let library =
            self.library().strip_prefix(self.root()).ok().and_then(|inside| AssetPath::new(inside.to_str()?).ok());
        if let Some(library) =
            library.as_ref().filter(|library| roots.iter().any(|root| is_within(root, library.as_str())))
        {
            return Err(format!("{library} holds sources, so it cannot be the library; choose a folder of its own"));
        }
        let excluded = library.iter().map(AssetPath::to_string).chain([CONFIG_FILE.to_owned()]).collect();
        Ok(Layout { kind: self.kind(), roots, follow_links: config.follow_links, excluded })
    }

    fn handlers(&self, config: &Config, commands_allowed: bool) -> Result<Handlers> {
        let is_native = self.kind() == ProjectKind::Native;
        let mut all = Handlers::default();
        let mut add = |handler, origin| all.add(handler, origin, is_native, &config.reference_keys);
        handlers::common()
            .into_iter()
            .try_for_each(|handler| add(handler, if is_native { Origin::Code } else { Origin::Borrowed }))?;
        handlers::of_engine(self.kind()).into_iter().try_for_each(|handler| add(handler, Origin::Code))?;
        self.custom_handlers().iter().try_for_each(|handler| add(Arc::clone(handler), Origin::Code))?;
        for spec in config.commands.iter().filter(|_| is_native) {
            add(handlers::command::handler(spec, commands_allowed), Origin::Command)?;
        }
        all.note_absent();
        Ok(all)
    }
}

/// Parses a sidecar of any format.
pub(crate) fn parse_sidecar(text: &SidecarText) -> Result<Sidecar, Fault> {
    match text.format {
        SidecarFormat::Yaml | SidecarFormat::Json => sidecar::parse(text.format, &text.bytes),
        format => engines::read_sidecar(format, &text.bytes),
    }
}

impl Setup {
    /// Whether a cook may read `path`: no link may lead it out of the project unless the project says so.
    pub fn may_read(&self, files: &dyn Files, path: &str) -> bool {
        self.layout.follow_links || files.is_inside(path)
    }

    pub fn profile(&self, path: &AssetPath, text: Option<&SidecarText>) -> Profile<'_> {
        let sidecar = text.and_then(|text| parse_sidecar(text).ok()).unwrap_or_default();
        self.profile_with(path, sidecar, text.map(|text| text.format))
    }

    pub fn profile_with(&self, path: &AssetPath, sidecar: Sidecar, format: Option<SidecarFormat>) -> Profile<'_> {
        Profile { setup: self, sidecar, format, rules: self.config.rules_for(path) }
    }
}

impl<'a> Profile<'a> {
    /// The sidecar's choice, then a rule's, then the handler of `previous` if only another program
    /// has it, then the extension's.
    pub fn handler(&self, extension: &str, previous: Option<&Record>) -> Choice<'a> {
        let handlers = &self.setup.handlers;
        // ZEngine names importers of its own, which say nothing about ours.
        let own = self
            .sidecar
            .handler
            .as_deref()
            .filter(|name| self.format != Some(SidecarFormat::Json) || handlers.named(name).is_some());
        let ruled = || self.rules.iter().rev().find_map(|rule| rule.handler.as_deref());
        let absent =
            || previous.filter(|old| ScanKey(old.scan_key).is_from_code() && handlers.named(&old.handler).is_none());
        let name = own.or_else(ruled).or_else(|| absent().map(|old| old.handler.as_str()));
        let name = name.or_else(|| handlers.absent_for(extension));
        let found = name.map_or_else(|| handlers.for_extension(extension), |name| handlers.named(name));
        found.map_or_else(|| Choice::Lack(name.unwrap_or_default().to_owned()), Choice::Have)
    }

    pub fn labels(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let all = self.sidecar.labels.iter().chain(self.rules.iter().flat_map(|rule| &rule.labels));
        all.filter(|label| seen.insert(*label)).cloned().collect()
    }

    /// The settings for `variant`, which is empty for the default one.
    pub fn settings(&self, handler: &Registered, variant: &str) -> Effective {
        let migrate = |from, settings: &mut _| handler.migrate(from, settings);
        let schema =
            Schema { settings: &handler.traits.settings, version: handler.traits.settings_version, migrate: &migrate };
        let variant = (!variant.is_empty()).then(|| (variant, self.setup.config.variants.get(variant)));
        sidecar::effective(&schema, &self.rules, &self.sidecar, self.format, variant)
    }

    /// Whether anything at all overrides a handler's defaults in `variant`.
    pub fn overrides(&self, variant: &str) -> bool {
        !(variant.is_empty() && self.sidecar.settings.0.is_empty() && self.sidecar.handler_version.is_none())
            || self.rules.iter().any(|rule| !rule.settings.0.is_empty())
    }

    /// [`settings`](Self::settings) as the JSON that is hashed, or the first thing wrong with them.
    pub fn settings_json(&self, handler: &Registered, variant: &str) -> Result<Arc<str>, String> {
        if let Some(defaults) = handler.default_settings.get().filter(|_| !self.overrides(variant)) {
            return Ok(Arc::clone(defaults));
        }
        let effective = self.settings(handler, variant);
        if let Some(error) = effective.errors.into_iter().next() {
            return Err(error);
        }
        let json: Arc<str> = serde_json::to_string(&effective.settings).unwrap_or_default().into();
        if !self.overrides(variant) {
            handler.default_settings.get_or_init(|| Arc::clone(&json));
        }
        Ok(json)
    }
}
