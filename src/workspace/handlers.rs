//! The handler registry: which handler takes which file.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::as_is;
use crate::config::CommandSpec;
use crate::handlers::{
    self,
    command::{self, OtherHandlers},
};
use crate::import::key::encode;
use crate::import::{Handler, ImportError, guarded};
use crate::model::{AssetType, Error, Hash, Result, Scan, ScanKey, Setting, Settings, TextureRole};

/// Raise this when the encoding of a stored scan changes.
const SCAN_FORMAT: u32 = 2;

/// How a handler came to be registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Code,
    /// A handler for native projects, lent to an engine's for its properties and thumbnails. The
    /// engine may never follow the references that it finds.
    Borrowed,
    /// From `Assets.toml`, so every process has it for as long as the project wants it.
    Command,
}

/// A handler, with the answers that would otherwise be asked of it for every file.
///
/// All calls of a handler's code go through here, so that a panic in it fails only an asset.
pub(crate) struct Registered {
    pub name: Arc<str>,
    pub origin: Origin,
    pub traits: Traits,
    /// Its effective settings as JSON where nothing overrides them: with no role, then for each role.
    pub default_settings: [OnceLock<Arc<str>>; 1 + TextureRole::ALL.len()],
    handler: Arc<dyn Handler>,
    extensions: Vec<String>,
    /// Set if it panicked when it was asked for its traits. Each of its assets fails with this.
    failure: Option<ImportError>,
    signature: Hash,
}

/// What a handler says of itself.
#[derive(Debug, Default)]
pub(crate) struct Traits {
    pub version: u32,
    pub configuration: String,
    /// With `cook`, where the project cooks.
    pub settings: Vec<Setting>,
    pub has_own_settings: bool,
    /// Whether `cook = false` ships its sources as they are.
    pub may_ship_as_is: bool,
    pub settings_version: u32,
    /// Whether it cooks in this project.
    pub cooks: bool,
    pub draws: bool,
}

impl Registered {
    fn new(handler: Arc<dyn Handler>, origin: Origin, may_cook: bool, reference_keys: &[String]) -> Result<Self> {
        // Without these two, no one can say which assets should fail.
        let (name, extensions) = guarded("a handler", || {
            let normal = |extension: &str| extension.trim_start_matches('.').to_ascii_lowercase();
            Ok((Arc::<str>::from(handler.name()), handler.extensions().into_iter().map(normal).collect()))
        })
        .map_err(|error| Error::invalid(error.to_string()))?;
        let traits = guarded(&name, || {
            let mut settings = handler.settings();
            let has_own_settings = !settings.is_empty();
            let may_ship_as_is = may_cook && as_is::declare(&mut settings);
            Ok(Traits {
                version: handler.version(),
                configuration: handler.configuration(),
                settings,
                has_own_settings,
                may_ship_as_is,
                settings_version: handler.settings_version(),
                cooks: may_cook && handler.cooks(),
                draws: handler.draws(),
            })
        });
        let failure = traits.as_ref().err().cloned();
        let traits = traits.unwrap_or_default();
        let signature =
            Hash::of(&encode(&(SCAN_FORMAT, &*name, traits.version, &traits.configuration, reference_keys)));
        Ok(Self { name, origin, traits, default_settings: Default::default(), handler, extensions, failure, signature })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs any of the handler's methods.
    pub fn call<T>(&self, work: impl FnOnce(&dyn Handler) -> Result<T, ImportError>) -> Result<T, ImportError> {
        match &self.failure {
            Some(failure) => Err(failure.clone()),
            None => guarded(&self.name, || work(&*self.handler)),
        }
    }

    pub fn asset_type(&self, extension: &str) -> Result<AssetType, ImportError> {
        self.call(|handler| Ok(handler.asset_type(extension)))
    }

    pub fn memory_needed(&self, source_size: u64, scan: &Scan) -> Result<u64, ImportError> {
        self.call(|handler| Ok(handler.memory_needed(source_size, scan)))
    }

    pub fn migrate(&self, from: u32, settings: &mut Settings) -> Result<(), String> {
        self.call(|handler| handler.migrate(from, settings).map_err(ImportError::Failed))
            .map_err(|error| error.to_string())
    }

    /// Changes whenever a file with this extension might scan differently.
    pub fn scan_key(&self, extension: &str) -> ScanKey {
        let hash = Hash::of(&[self.signature.as_bytes(), extension.as_bytes()].concat());
        ScanKey(hash.to_i64() << 2 | 2 | i64::from(self.origin != Origin::Command))
    }
}

#[derive(Default)]
pub(crate) struct Handlers {
    all: Vec<Registered>,
    by_name: HashMap<String, usize>,
    by_extension: HashMap<String, usize>,
    /// By extension, the built-in handlers that this build lacks.
    absent: HashMap<&'static str, &'static str>,
}

impl Handlers {
    /// Adds a handler, which outranks the earlier ones for its name and extensions.
    pub fn add(
        &mut self,
        handler: Arc<dyn Handler>,
        origin: Origin,
        may_cook: bool,
        reference_keys: &[String],
    ) -> Result<()> {
        self.insert(Registered::new(handler, origin, may_cook, reference_keys)?);
        Ok(())
    }

    /// Adds a handler for each command. They outrank the others, and scan and cook with their help.
    pub fn add_commands(&mut self, specs: &[CommandSpec], allowed: bool, reference_keys: &[String]) -> Result<()> {
        if specs.is_empty() {
            return Ok(());
        }
        let share = |indexes: &HashMap<String, usize>| {
            indexes.iter().map(|(key, &index)| (key.clone(), Arc::clone(&self.all[index].handler))).collect()
        };
        let others = Arc::new(OtherHandlers { by_name: share(&self.by_name), by_extension: share(&self.by_extension) });
        let scanners = self.fingerprint();
        for spec in specs {
            let handler = command::handler(spec, allowed, &others);
            let mut registered = Registered::new(handler, Origin::Command, true, reference_keys)?;
            // A better scanner means a new scan, but no new cook.
            registered.signature = Hash::of(&encode(&(registered.signature, scanners)));
            self.insert(registered);
        }
        Ok(())
    }

    fn insert(&mut self, handler: Registered) {
        let index = self.all.len();
        if let Some(replaced) = self.by_name.insert(handler.name().to_owned(), index) {
            self.by_extension.values_mut().filter(|taken| **taken == replaced).for_each(|taken| *taken = index);
        }
        for extension in &handler.extensions {
            self.by_extension.insert(extension.clone(), index);
        }
        self.all.push(handler);
    }

    /// Reserves the extensions of each built-in handler that was not added, unless another has taken them.
    pub fn note_absent(&mut self) {
        for (name, extensions) in handlers::OPTIONAL {
            if self.named(name).is_none() {
                let free = extensions.iter().filter(|&&extension| !self.by_extension.contains_key(extension));
                self.absent.extend(free.map(|&extension| (extension, name)));
            }
        }
    }

    /// The name of the built-in handler that would take this extension, if this build had it.
    pub fn absent_for(&self, extension: &str) -> Option<&'static str> {
        self.absent.get(extension).copied()
    }

    pub fn named(&self, name: &str) -> Option<&Registered> {
        self.by_name.get(name).map(|&index| &self.all[index])
    }

    pub fn for_extension(&self, extension: &str) -> Option<&Registered> {
        self.by_extension.get(extension).or_else(|| self.by_extension.get("*")).map(|&index| &self.all[index])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(Registered::name)
    }

    /// Changes whenever any asset might be handled differently.
    pub fn fingerprint(&self) -> Hash {
        let describe = |each: &Registered| encode(&(each.signature, &each.extensions, format!("{:?}", each.traits)));
        Hash::of(&self.all.iter().flat_map(describe).collect::<Vec<_>>())
    }
}
