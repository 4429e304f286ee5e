//! A project's configuration, with the layout and the handlers that follow from it.

use std::path::Path;
use std::sync::Arc;

use super::handlers::{Handlers, Origin};
use super::trust;
use crate::config::Config;
use crate::engines::{self, Engine};
use crate::handlers;
use crate::import::Handler;
use crate::import::key::encode;
use crate::model::listing::{CONFIG_FILE, IGNORE_FILE, ancestors, child, is_within};
use crate::model::{Error, Hash, Result, below_root};
use crate::registry;
use crate::tree::{Files, Layout, is_absent};

pub(crate) const MAX_CONFIG: u64 = 4 << 20;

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

impl Setup {
    /// Whether a cook may read `path`: no link may lead it out of the project unless the project says so.
    pub fn may_read(&self, files: &dyn Files, path: &str) -> bool {
        self.layout.follow_links || files.is_inside(path)
    }
}

/// All that a [`Setup`] is made from.
pub(super) struct SetupSource<'a> {
    pub root: &'a Path,
    pub library: &'a Path,
    pub engine: &'static dyn Engine,
    pub files: &'a dyn Files,
    pub custom_handlers: &'a [Arc<dyn Handler>],
}

impl SetupSource<'_> {
    /// Gives `last` back if nothing that it was made from has changed.
    pub fn load(&self, last: Option<&Arc<Setup>>) -> Result<Arc<Setup>> {
        let text = self.read(CONFIG_FILE)?;
        if let Some(last) = last
            && last.source == self.hash(&text, &last.config)?
            && last.commands_allowed == self.may_run_commands(&last.config)
        {
            return Ok(Arc::clone(last));
        }
        let bad_config = |message| Error::Config { path: self.root.join(CONFIG_FILE), message };
        let config = Config::parse(&text).map_err(bad_config)?;
        let layout = self.layout(&config).map_err(bad_config)?;
        let source = self.hash(&text, &config)?;
        let commands_allowed = self.may_run_commands(&config);
        let handlers = self.handlers(&config, commands_allowed)?;
        let fingerprint = Hash::of(&encode(&(source, handlers.fingerprint(), self.engine.kind()))).to_i64();
        Ok(Arc::new(Setup { config, layout, handlers, fingerprint, source, commands_allowed }))
    }

    /// A file that is absent reads as empty.
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        match self.files.read(path, MAX_CONFIG) {
            Err(error) if is_absent(&error) => Ok(Vec::new()),
            outcome => outcome.map_err(Error::io("read", self.root.join(path))),
        }
    }

    fn hash(&self, text: &[u8], config: &Config) -> Result<Hash> {
        // The walk starts at the source directories, so it never sees the ignore files above them.
        let mut ignore_files = vec![self.read(IGNORE_FILE)?];
        let directories = config.source_directories.iter().chain(config.code_directories.iter().flatten());
        for folder in directories.flat_map(|source| ancestors(source).skip(1)) {
            ignore_files.push(self.read(&child(folder, IGNORE_FILE))?);
        }
        Ok(Hash::of(&encode(&(env!("CARGO_PKG_VERSION"), text, ignore_files))))
    }

    fn may_run_commands(&self, config: &Config) -> bool {
        !config.commands.is_empty() && trust::are_allowed(self.root, &config.commands)
    }

    fn layout(&self, config: &Config) -> Result<Layout, String> {
        let sources = self.engine.source_directories(config);
        if self.engine.writes_sidecars() {
            for folder in sources.iter().flat_map(|root| ancestors(root)) {
                if let Some(other) = engines::detect(&|marker| self.files.stat(&child(folder, marker)).is_ok()) {
                    let kind = other.kind();
                    return Err(format!(
                        "{folder} is a {kind} project, where no sidecar may be written; run assetdb inside it instead"
                    ));
                }
            }
        }
        let mut excluded = vec![CONFIG_FILE.to_owned(), registry::FILE.to_owned()];
        if let Some(library) = below_root(self.root, self.library) {
            if sources.iter().any(|root| is_within(root, &library)) {
                return Err(format!(
                    "{library} holds sources, so it cannot be the library; choose a folder of its own"
                ));
            }
            excluded.push(library);
        }
        let mut roots = sources.clone();
        for folder in config.code_directories.iter().flatten() {
            if !roots.iter().any(|root| is_within(folder, root)) {
                roots.retain(|root| !is_within(root, folder));
                roots.push(folder.clone());
            }
        }
        Ok(Layout { rules: self.engine, roots, sources, follow_links: config.follow_links, excluded })
    }

    /// Each outranks those before it.
    fn handlers(&self, config: &Config, commands_allowed: bool) -> Result<Handlers> {
        let cooks = self.engine.cooks();
        let mut all = Handlers::default();
        let mut add = |handler, origin| all.add(handler, origin, cooks, &config.reference_keys);
        for handler in handlers::common() {
            add(handler, if cooks { Origin::Code } else { Origin::Borrowed })?;
        }
        for handler in self.engine.handlers().into_iter().chain(self.custom_handlers.iter().cloned()) {
            add(handler, Origin::Code)?;
        }
        if cooks {
            all.add_commands(&config.commands, commands_allowed, &config.reference_keys)?;
        }
        all.note_absent();
        Ok(all)
    }
}
