//! Changing the project.

use super::AssetDb;
use crate::edit::{self, EditOptions, Edited, FixOptions, SidecarEdit};
use crate::model::{Asset, AssetPath, AssetRef, Error, Result, Value};
use crate::sync::edits;

/// In a Unity or Godot project, each edit is refused unless it is a dry run, or the project was opened with
/// [`OpenOptions::write`](crate::OpenOptions::write).
impl AssetDb {
    /// Adds labels to an asset.
    ///
    /// # Errors
    /// As [`edit`](Self::edit), and [`Error::Refused`] if the sidecar cannot be edited.
    pub fn add_labels<'a>(&self, asset: impl Into<AssetRef<'a>>, labels: &[&str]) -> Result<Asset> {
        self.edit_one(asset, &labels.iter().copied().fold(SidecarEdit::new(), SidecarEdit::add_label))
    }

    /// Takes labels away from an asset.
    ///
    /// # Errors
    /// As [`add_labels`](Self::add_labels).
    pub fn remove_labels<'a>(&self, asset: impl Into<AssetRef<'a>>, labels: &[&str]) -> Result<Asset> {
        self.edit_one(asset, &labels.iter().copied().fold(SidecarEdit::new(), SidecarEdit::remove_label))
    }

    /// Sets one setting of an asset, as [`SidecarEdit::set`](crate::SidecarEdit::set) does. The next sync cooks it.
    ///
    /// # Errors
    /// As [`add_labels`](Self::add_labels).
    pub fn set<'a>(&self, asset: impl Into<AssetRef<'a>>, name: &str, value: impl Into<Value>) -> Result<Asset> {
        self.edit_one(asset, &SidecarEdit::new().set(name, value))
    }

    /// Edits the sidecars of assets, and of all the assets in folders. Comments, order, unknown
    /// keys, line ends and encoding stay.
    ///
    /// In a folder, each setting goes to the assets whose handler has it. A sidecar that is damaged
    /// or cannot be written is one of the result's problems, and the others are still edited.
    ///
    /// # Errors
    /// [`Error::Refused`], with nothing written, for a bad name or value, which lists the good ones;
    /// for removing a label that a rule gives; for a sidecar that is read-only; for settings in a Unity project; and in a
    /// Godot project.
    pub fn edit(&self, assets: &[AssetRef], edit: &SidecarEdit, options: &EditOptions) -> Result<Edited> {
        edits::edit_sidecars(&self.workspace, assets, edit, options)
    }

    /// Moves or renames one asset or folder. See [`mv_with`](Self::mv_with).
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # std::fs::create_dir(folder.path().join("Assets"))?;
    /// let db = assetdb::AssetDb::open(folder.path())?;
    /// let rock = db.create("Assets/rock.material", b"roughness: 0.9\n")?;
    /// db.mv(&rock, "Assets/Nature/")?;
    /// assert_eq!(db.path_of(rock.guid)?, "Assets/Nature/rock.material");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`mv_with`](Self::mv_with).
    pub fn mv<'a>(&self, from: impl Into<AssetRef<'a>>, to: &str) -> Result<Edited> {
        self.mv_with(&[from.into()], to, &EditOptions::new())
    }

    /// Moves assets and folders with their sidecars, so that every GUID stays.
    ///
    /// They go into `to` if that is a folder, ends in a slash, or has to take several. Missing
    /// folders are made. Paths written in or to them are rewritten, and no other byte; those that
    /// cannot be are the result's problems.
    ///
    /// # Errors
    /// [`Error::Refused`] if a destination is taken or would not be
    /// catalogued. In a Unity or Godot project, also if a path cannot be rewritten, unless
    /// [`EditOptions::force`](crate::EditOptions::force) is set. After an I/O error the move is undone.
    pub fn mv_with(&self, from: &[AssetRef], to: &str, options: &EditOptions) -> Result<Edited> {
        edits::run(&self.workspace, options, |snapshot| edit::plan_move(snapshot, from, to, options.force))
    }

    /// Copies one asset or folder. See [`cp_with`](Self::cp_with).
    ///
    /// # Errors
    /// As [`cp_with`](Self::cp_with).
    pub fn cp<'a>(&self, from: impl Into<AssetRef<'a>>, to: &str) -> Result<Edited> {
        self.cp_with(&[from.into()], to, &EditOptions::new())
    }

    /// Copies assets and folders. Each copy has a random GUID, and its original's settings and labels.
    ///
    /// `to` means what it does for [`mv_with`](Self::mv_with). References among what is copied, by
    /// path or by GUID, lead to the copies; all others lead where they did.
    ///
    /// # Errors
    /// [`Error::Refused`] if a destination is taken or would not be catalogued, or if a sidecar is
    /// damaged. In a Unity or Godot project, also if a reference cannot be rewritten, unless forced. After an I/O error the copies are removed.
    pub fn cp_with(&self, from: &[AssetRef], to: &str, options: &EditOptions) -> Result<Edited> {
        edits::run(&self.workspace, options, |snapshot| edit::plan_copy(snapshot, from, to, options.force))
    }

    /// Makes a new asset that holds `bytes`, with a random GUID. Missing folders are made.
    ///
    /// # Errors
    /// [`Error::Refused`] if the path is taken or would not be catalogued, or in a Unity or Godot
    /// project; [`Error::Invalid`] if it ends as a folder's does, such as with a slash.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<Asset> {
        edits::create(&self.workspace, &AssetPath::of_file(path)?, bytes).map_err(Error::without_blockers)
    }

    /// Deletes one asset or folder that nothing else uses. See [`rm_with`](Self::rm_with).
    ///
    /// # Errors
    /// As [`rm_with`](Self::rm_with).
    pub fn rm<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Edited> {
        self.rm_with(&[asset.into()], &EditOptions::new())
    }

    /// Deletes assets and folders, with their sidecars. Files that are not assets stay, and so do
    /// the folders that hold them.
    ///
    /// # Errors
    /// [`Error::Refused`], naming the users, while anything that stays uses one of them, or may
    /// but cannot be read, unless
    /// [`EditOptions::force`](crate::EditOptions::force) is set.
    pub fn rm_with(&self, assets: &[AssetRef], options: &EditOptions) -> Result<Edited> {
        edits::remove(&self.workspace, assets, options)
    }

    /// Points every reference to `from` at `to`: by GUID, by path, and to a part that `to` has too.
    /// No other byte changes, and `from` stays.
    ///
    /// # Errors
    /// [`Error::Refused`] if the two differ in type or a reference cannot be rewritten, unless
    /// [`EditOptions::force`](crate::EditOptions::force) is set.
    pub fn replace<'a, 'b>(
        &self,
        from: impl Into<AssetRef<'a>>,
        to: impl Into<AssetRef<'b>>,
        options: &EditOptions,
    ) -> Result<Edited> {
        let (from, to) = (from.into(), to.into());
        edits::run(&self.workspace, options, |snapshot| edit::plan_replace(snapshot, from, to, options.force))
    }

    /// Of each group of equal files whose settings, labels and dependencies agree, keeps one, points
    /// the references to the others at it, and deletes those. A copy that may have a use which cannot
    /// be rewritten stays, and is one of the result's problems.
    ///
    /// # Errors
    /// [`Error::Refused`] in a Unity or Godot project that is not opened for writing.
    pub fn merge_dupes(&self, options: &EditOptions) -> Result<Edited> {
        edits::merge_dupes(&self.workspace, options)
    }

    /// Repairs duplicate GUIDs, damaged or missing sidecars, and the paths to files that were moved by hand.
    ///
    /// Of the files that claim one GUID, it stays with the one that [`FixOptions::keep`](crate::FixOptions::keep) names, else
    /// the one that the registry lists, else the one that git saw have it first. What cannot be
    /// decided is left alone, as one of the result's problems.
    ///
    /// # Errors
    /// [`Error::NotFound`] for a `keep` that names nothing; [`Error::Refused`] in a Unity or Godot
    /// project that is not opened for writing.
    pub fn fix(&self, options: &FixOptions) -> Result<Edited> {
        edits::fix(&self.workspace, options)
    }

    /// Writes `AssetRegistry.ron`, a list of each asset's GUID, path and content for committing.
    /// From then on, syncs keep it current and [`check`](Self::check) compares the tree with it.
    ///
    /// Missing sidecars are written as in a sync. A registry that means
    /// the same already keeps its bytes; one with merge markers is replaced. The result's problems
    /// are the files whose GUID or content is not known.
    ///
    /// # Errors
    /// [`Error::TooNew`] for a later release's registry; [`Error::Refused`] in a Unity or Godot
    /// project.
    pub fn write_registry(&self) -> Result<Edited> {
        edits::write_registry(&self.workspace)
    }

    /// [`write_registry`](Self::write_registry), under the name of its command.
    pub fn lock(&self) -> Result<Edited> {
        self.write_registry()
    }

    /// As [`edit`](Self::edit), for one asset, which it returns as it is afterwards.
    ///
    /// # Errors
    /// As [`add_labels`](Self::add_labels).
    #[doc(hidden)]
    pub fn edit_one<'a>(&self, asset: impl Into<AssetRef<'a>>, edit: &SidecarEdit) -> Result<Asset> {
        edits::edit_sidecar(&self.workspace, asset.into(), edit)
    }

    /// Refuses a project that edits may not change, as it was opened.
    ///
    /// # Errors
    /// [`Error::Refused`].
    #[doc(hidden)]
    pub fn require_editable(&self) -> Result<()> {
        edits::require_permission(&self.workspace)
    }

    /// Whether edits can change this kind of project even without [`OpenOptions::write`](crate::OpenOptions::write).
    #[doc(hidden)]
    pub fn is_editable(&self) -> bool {
        self.workspace.engine.is_editable()
    }
}
