//! The library folder: the catalog file's life, and how processes that share it take turns.
//!
//! Anyone may delete or damage the folder at any time, so each pass checks it before it starts.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Sender, TrySendError};
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::lock_wait::{CANCEL_INTERVAL, LockWait};
use crate::catalog::{self, Catalog, Ending, Opened};
use crate::model::{Cancel, Error, Event, IdFormat, Result, is_disk_full};
use crate::tree::{os, write};

const LOCK: &str = "AssetDB.lock";
/// Written after each commit that has events, for watchers in other processes.
const SIGNAL: &str = "AssetDB.changed";
/// Left by a reader that met damage, for the next pass in any process.
const DAMAGE: &str = "AssetDB.damaged";
/// All that we keep in the folder, besides the files named `AssetDB.*`.
const OWN_NAMES: [&str; 8] =
    [".gitignore", "Imports", "Move.journal", "Replaced", "Store", "Temp", "Thumbnails", "service.json"];
/// In a library outside its project, the path of that project.
const OWNER: &str = "AssetDB.project";
/// Stands for a file's id while there is no file.
const REPLACING: u64 = u64::MAX;

/// Where the catalog is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// In the library folder, which is made if need be.
    #[default]
    Disk,
    /// As `Disk` where a usable catalog is there already, else as `Memory`.
    DiskIfPresent,
    /// In memory, starting empty. Nothing is written to the library, and nothing is cooked.
    Memory,
}

pub(crate) struct Library {
    folder: PathBuf,
    id_format: IdFormat,
    is_on_disk: bool,
    /// With the id of the file that it has open.
    catalog: RwLock<(Arc<Catalog>, u64)>,
    turn: Mutex<()>,
    lock_wait: LockWait,
    notes: Mutex<Vec<String>>,
    listeners: Mutex<Vec<Sender<()>>>,
}

/// The right to run a pass or change the tree. One thread of one process has it at a time.
pub(crate) struct TreeLock<'a> {
    _file: Option<File>,
    _turn: MutexGuard<'a, ()>,
}

impl Library {
    pub fn lock(&self, cancel: &Cancel) -> Result<TreeLock<'_>> {
        let turn = loop {
            match self.turn.try_lock_for(CANCEL_INTERVAL) {
                Some(turn) => break turn,
                None => self.lock_wait.check(cancel)?,
            }
        };
        let file = if self.is_on_disk { Some(lock(&self.folder, &self.lock_wait, cancel)?) } else { None };
        let lock = TreeLock { _file: file, _turn: turn };
        self.reopen_if_replaced(&lock)?;
        Ok(lock)
    }

    /// Whether a pass would have to wait for someone else.
    pub fn is_busy(&self) -> bool {
        let is_locked = |file: File| matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        File::open(self.folder.join(LOCK)).is_ok_and(is_locked) || self.catalog().is_being_written()
    }

    pub fn open(
        folder: PathBuf,
        id_format: IdFormat,
        storage: Storage,
        allows_read_only: bool,
        lock_wait: LockWait,
    ) -> Result<Self> {
        let file = folder.join(catalog::FILE);
        let mut notes = Vec::new();
        let mut ready = None;
        if storage != Storage::Memory && file.exists() {
            let opened = if allows_read_only { Opened::file_even_if_read_only(&file) } else { Opened::file(&file) };
            match opened {
                Ok(opened) if opened.is_current() => ready = Some(opened),
                Err(error) if !catalog::is_damage(&error) => return Err(error),
                // It is migrated or set aside below, under the lock.
                _ => {}
            }
        }
        let is_on_disk = ready.is_some() || storage == Storage::Disk;
        let opened = match ready {
            Some(opened) => opened,
            None if is_on_disk => {
                let _lock = lock(&folder, &lock_wait, &Cancel::new())?;
                create(&folder, &mut notes)?
            }
            None => migrated(Opened::in_memory())?,
        };
        Ok(Self {
            catalog: RwLock::new((Arc::new(opened.into_catalog(id_format)), os::file_id(&file).unwrap_or(0))),
            folder,
            id_format,
            is_on_disk,
            turn: Mutex::default(),
            lock_wait,
            notes: Mutex::new(notes),
            listeners: Mutex::default(),
        })
    }

    /// Replaces an empty catalog in memory with a private copy of the one in the folder. Returns
    /// whether there is one that could be copied.
    pub fn start_from_copy(&self) -> bool {
        let file = self.folder.join(catalog::FILE);
        if self.is_on_disk || !file.exists() || self.folder.join(DAMAGE).exists() {
            return false;
        }
        let Ok(copy) = migrated(Opened::copy_of(&file)) else { return false };
        self.catalog.write().0 = Arc::new(copy.into_catalog(self.id_format));
        true
    }

    /// Refuses a library that another project uses: its GUIDs would be restored onto this one's files.
    pub fn claim_for(&self, root: &Path) -> Result<()> {
        if !self.is_on_disk || self.folder.starts_with(root) {
            return Ok(());
        }
        let (file, own) = (self.folder.join(OWNER), root.to_string_lossy());
        match fs::read_to_string(&file) {
            Ok(owner) if owner != own => Err(Error::invalid(format!(
                "{} is the library of {owner}; choose another folder, or delete that one",
                self.folder.display()
            ))),
            Ok(_) => Ok(()),
            Err(_) => write::replace(&file, own.as_bytes()).map_err(Error::io("write", &file)),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_on_disk(&self) -> bool {
        self.is_on_disk
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.catalog.read().0)
    }

    /// The events after `seq`, from a catalog that is not in the middle of being replaced.
    pub fn events_since(&self, seq: u64, limit: usize) -> Result<Vec<Event>> {
        let (catalog, file) = self.catalog.read().clone();
        if file == REPLACING { Ok(Vec::new()) } else { catalog.read(|reader| reader.events_since(seq, limit)) }
    }

    pub fn signal_file(&self) -> PathBuf {
        self.folder.join(SIGNAL)
    }

    /// What has happened to the catalog that the user should hear of, once.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }

    /// If `error` shows the catalog to be damaged, has the next pass rebuild it.
    pub fn note_if_damaged(&self, error: &Error) {
        if self.is_on_disk && catalog::is_damage(error) {
            let _ = fs::write(self.folder.join(DAMAGE), "");
        }
    }

    /// Wakes `signal` after each commit in this process that has events, until it is disconnected.
    pub fn listen(&self, signal: Sender<()>) {
        self.listeners.lock().push(signal);
    }

    /// Tells listeners, here and in other processes, that there are new events.
    pub fn announce(&self) {
        self.listeners.lock().retain(|signal| !matches!(signal.try_send(()), Err(TrySendError::Disconnected(()))));
        if self.is_on_disk {
            // A listener that misses this hears of the same events with the next ones.
            let _ = File::options().write(true).open(self.signal_file()).and_then(|mut file| file.write_all(b"\n"));
        }
    }

    pub fn reopen_if_replaced(&self, _lock: &TreeLock) -> Result<()> {
        let file = self.folder.join(catalog::FILE);
        let is_damaged = || self.folder.join(DAMAGE).exists();
        if !self.is_on_disk || os::file_id(&file) == Some(self.catalog.read().1) && !is_damaged() {
            return Ok(());
        }
        let last_seq = self.catalog().peek(|reader| reader.last_seq()).unwrap_or(0);
        // Closing the old connections first lets Windows rename the file.
        let stand_in = Arc::new(migrated(Opened::in_memory())?.into_catalog(self.id_format));
        *self.catalog.write() = (stand_in, REPLACING);
        let catalog = create(&self.folder, &mut self.notes.lock())?.into_catalog(self.id_format);
        catalog.write(Ending::Commit, |writer| writer.continue_events_after(last_seq))?;
        *self.catalog.write() = (Arc::new(catalog), os::file_id(&file).unwrap_or(0));
        self.announce();
        Ok(())
    }
}

fn migrated(opened: Result<Opened>) -> Result<Opened> {
    let mut opened = opened?;
    if !opened.is_current() {
        opened.migrate()?;
    }
    Ok(opened)
}

fn lock(folder: &Path, wait: &LockWait, cancel: &Cancel) -> Result<File> {
    let path = folder.join(LOCK);
    let open = || File::options().append(true).create(true).read(true).open(&path);
    let file = open().or_else(|_| fs::create_dir_all(folder).and_then(|()| open())).map_err(|source| {
        let remedy = if is_disk_full(&source) { "the disk is full, so free some space" } else { "make it writable" };
        let source =
            std::io::Error::new(source.kind(), format!("{source}; {remedy}, or choose another library folder"));
        Error::Io { action: "write to", path: folder.to_owned(), source }
    })?;
    wait.lock(file, &path, cancel)
}

/// Opens the catalog in `folder`, making it if it is absent or damaged. The caller holds the lock.
fn create(folder: &Path, notes: &mut Vec<String>) -> Result<Opened> {
    let file = folder.join(catalog::FILE);
    let ignore = folder.join(".gitignore");
    if !ignore.exists() {
        let is_ours =
            |name: &str| name.starts_with("AssetDB.") || OWN_NAMES.contains(&name) || write::is_temporary(name);
        let mut entries = fs::read_dir(folder).map_err(Error::io("read", folder))?.flatten();
        // A folder that someone else uses too must not hide their files from git.
        let rules = if entries.all(|entry| is_ours(&entry.file_name().to_string_lossy())) {
            "*\n".to_owned()
        } else {
            ["AssetDB.*"].iter().chain(&OWN_NAMES).map(|name| format!("/{name}\n")).collect()
        };
        write::create(&ignore, rules.as_bytes()).map_err(Error::io("write", &ignore))?;
    }
    let signal = folder.join(SIGNAL);
    File::options().append(true).create(true).open(&signal).map_err(Error::io("write", &signal))?;

    let size = file.metadata().ok().map(|found| found.len());
    if size.is_some() && !folder.join(DAMAGE).exists() {
        match migrated(Opened::file(&file)) {
            Err(error) if catalog::is_damage(&error) => {}
            outcome => return outcome,
        }
    }
    if size.is_some() {
        let aside = folder.join(format!("{}.damaged", catalog::FILE));
        write::rename_over(&file, &aside).map_err(Error::io("set aside", &file))?;
        notes.push(format!("the catalog was damaged, so it was set aside as {} and rebuilt", aside.display()));
    }
    // A journal left by the old file must never be played into the new one.
    for name in [format!("{}-wal", catalog::FILE), format!("{}-shm", catalog::FILE), DAMAGE.to_owned()] {
        write::remove(&folder.join(&name)).map_err(Error::io("remove", folder.join(&name)))?;
    }
    migrated(Opened::file(&file))
}
