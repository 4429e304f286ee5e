//! The open transaction of a pass, and the work that each change in it causes for other assets.

use std::collections::BTreeSet;

use crate::catalog::{ANY_PATH, Wait, Writer, guid_key, name_key, path_key};
use crate::model::{AssetId, AssetPath, Guid, LookupKey, Problem, Result};
use crate::pass::context::Pass;
use crate::pass::events::Events;
use crate::pass::locator::Locator;
use crate::pass::request::PassResult;

pub(super) struct Transaction<'a> {
    pub pass: &'a Pass<'a>,
    pub writer: &'a Writer<'a>,
    pub result: &'a mut PassResult,
    pub events: Events,
    /// The assets whose references must be resolved again.
    pub to_link: BTreeSet<AssetId>,
    /// The new assets that have references, in order.
    pub new_to_link: Vec<AssetId>,
    /// The assets whose import keys must be worked out again.
    pub to_key: BTreeSet<AssetId>,
    /// The textures whose role, or whose warnings about it, may have changed.
    pub used_textures: BTreeSet<AssetId>,
    /// The GUID and variant of each artifact that no asset needs any more.
    pub retired: Vec<(Guid, String)>,
    pub graph_has_changed: bool,
    /// The names of the files that came, went or moved.
    changed_names: BTreeSet<String>,
    /// Set once every asset has its row.
    pub locator: Locator,
}

impl<'a> Transaction<'a> {
    pub fn new(pass: &'a Pass, writer: &'a Writer, result: &'a mut PassResult) -> Self {
        Self {
            pass,
            writer,
            result,
            events: Events::default(),
            to_link: BTreeSet::new(),
            new_to_link: Vec::new(),
            to_key: BTreeSet::new(),
            used_textures: BTreeSet::new(),
            retired: Vec::new(),
            graph_has_changed: false,
            changed_names: BTreeSet::new(),
            locator: Locator::default(),
        }
    }

    /// Queues the assets that wait for the path or GUID with this key.
    pub fn queue_waiters(&mut self, key: LookupKey) -> Result<()> {
        if !self.pass.is_empty {
            self.to_link.extend(self.writer.waiting(key, Wait::Link)?);
            self.to_key.extend(self.writer.waiting(key, Wait::Key)?);
        }
        Ok(())
    }

    /// Notes that a file or its sidecar came to `path`, or left it.
    pub fn note_path(&mut self, path: &AssetPath) -> Result<()> {
        if !self.pass.is_empty {
            self.changed_names.insert(path.file_name().to_owned());
        }
        self.queue_waiters(path_key(path.as_str()))
    }

    /// Queues the assets in which a path or a pattern may now lead elsewhere.
    pub fn queue_path_users(&mut self) -> Result<()> {
        if !self.changed_names.is_empty() {
            self.queue_waiters(ANY_PATH)?;
        }
        for name in std::mem::take(&mut self.changed_names) {
            self.to_link.extend(self.writer.waiting(name_key(&name), Wait::Link)?);
            self.to_link.extend(self.writer.users_of_name(&name)?);
        }
        Ok(())
    }

    /// Takes back the roles that an asset gave to textures.
    pub fn clear_texture_uses(&mut self, user: AssetId) -> Result<()> {
        let textures = self.writer.textures_used_by(user)?;
        if !textures.is_empty() {
            self.used_textures.extend(textures);
            self.writer.clear_texture_uses(user)?;
        }
        Ok(())
    }

    pub fn replace_problems(&self, owner: &str, problems: &[Problem]) -> Result<()> {
        if self.pass.is_indexed {
            self.writer.clear_problems(owner)?;
        }
        self.writer.add_problems(owner, problems)
    }

    pub fn remove_orphan(&mut self, path: &AssetPath) -> Result<()> {
        if let Some(guid) = self.writer.remove_orphan(path)? {
            self.queue_waiters(guid_key(guid))?;
            self.note_path(path)?;
        }
        Ok(())
    }
}
