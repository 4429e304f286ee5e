//! From the names that a caller gives to the assets and files that an edit concerns.

use std::collections::HashSet;
use std::fs;

use super::{Editing, refused};
use crate::catalog::Reader;
use crate::model::listing::{child, up_to_root};
use crate::model::record::Record;
use crate::model::{AssetPath, AssetRef, Error, Guid, Result, SidecarFormat};
use crate::project::pass::MAX_SIDECAR;
use crate::registry::is_same_path;
use crate::sidecar;

/// One asset, or one folder with the assets below it.
pub(super) struct Selected {
    pub path: AssetPath,
    pub is_folder: bool,
    /// Whether it was named by a path in another letter case.
    pub is_miscased: bool,
    /// By path.
    pub assets: Vec<Record>,
}

/// Everything below a folder, catalogued or not, by path. Links are not followed.
#[derive(Default)]
pub(super) struct Contents {
    /// Starting with the folder itself.
    pub folders: Vec<AssetPath>,
    pub files: Vec<AssetPath>,
    /// Links, special files, and names that are not Unicode.
    pub others: Vec<String>,
}

/// What `targets` name, in their order, less those that another one covers.
pub(super) fn select(reader: &Reader, targets: &[AssetRef]) -> Result<Vec<Selected>> {
    let mut all = targets.iter().map(|&target| select_one(reader, target)).collect::<Result<Vec<_>>>()?;
    let folders: HashSet<_> = all.iter().filter(|each| each.is_folder).map(|each| each.path.clone()).collect();
    let mut seen = HashSet::new();
    all.retain(|each| {
        !ancestors(each.path.folder()).any(|above| folders.contains(above)) && seen.insert(each.path.clone())
    });
    Ok(all)
}

fn select_one(reader: &Reader, target: AssetRef) -> Result<Selected> {
    let (path, guid) = match target {
        AssetRef::Guid(guid) => (None, Some(guid)),
        AssetRef::Text(text) => (AssetPath::new(text).ok(), text.parse::<Guid>().ok()),
    };
    if let Some(path) = path.clone()
        && reader.listing(path.as_str())?.is_some()
    {
        return Ok(Selected {
            assets: reader.records_below(path.as_str())?,
            path,
            is_folder: true,
            is_miscased: false,
        });
    }
    let record = reader.record(reader.resolve(target)?)?.ok_or(Error::NotIndexed)?;
    if guid.is_some_and(|guid| guid != record.guid) {
        return refused(format!("{target} is only a part of {}; name the file to edit it whole", record.path));
    }
    let is_miscased = guid.is_none() && path.is_some_and(|path| !is_same_path(&path, &record.path));
    Ok(Selected { path: record.path.clone(), is_folder: false, is_miscased, assets: vec![record] })
}

/// `path`, then each folder above it, short of the project root.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    up_to_root(path).take_while(|path| !path.is_empty())
}

impl Editing<'_> {
    /// Refuses to move or remove a source directory, whose absence would stop every pass.
    pub(super) fn require_movable(&self, selected: &[Selected]) -> Result<()> {
        match selected.iter().find(|each| self.setup.layout.roots.iter().any(|root| each.path == root.as_str())) {
            Some(root) => refused(format!("{} is a source directory; name what is inside it instead", root.path)),
            None => Ok(()),
        }
    }

    /// The outermost symbolic link within `selected` on the way to `asset`, which may be that itself.
    pub(super) fn link_to<'p>(&self, selected: &Selected, asset: &'p AssetPath) -> Option<&'p str> {
        let way = ancestors(asset.as_str()).take_while(|step| step.len() >= selected.path.as_str().len());
        way.filter(|step| self.setup.layout.follow_links && self.on_disk(step).is_symlink()).last()
    }

    /// The formats of the sidecars that lie beside `path`, whether or not they can be understood.
    pub(super) fn sidecars_beside(&self, path: &AssetPath) -> Vec<SidecarFormat> {
        let formats = self.setup.layout.sidecars().iter().copied();
        formats.filter(|format| self.is_sidecar(&format.path_for(path))).collect()
    }

    pub(super) fn is_sidecar(&self, path: &AssetPath) -> bool {
        if path.as_str().ends_with(SidecarFormat::Yaml.suffix()) {
            return self.exists(path);
        }
        // Only its content says whether a `.meta` is a sidecar.
        path.as_str().ends_with(SidecarFormat::Json.suffix())
            && self.files.read(path.as_str(), MAX_SIDECAR).is_ok_and(|bytes| sidecar::sniff_meta(&bytes).is_some())
    }

    pub(super) fn contents(&self, folder: &AssetPath) -> Result<Contents> {
        let mut contents = Contents::default();
        let mut pending = vec![folder.clone()];
        while let Some(folder) = pending.pop() {
            let failed = || Error::io("list", self.on_disk(&folder));
            for entry in fs::read_dir(self.on_disk(&folder)).map_err(failed())? {
                let entry = entry.map_err(failed())?;
                let (name, file_type) = (entry.file_name(), entry.file_type().map_err(failed())?);
                let path = child(folder.as_str(), &name.to_string_lossy());
                match name.to_str() {
                    Some(_) if file_type.is_dir() => pending.push(AssetPath::trusted(path)),
                    Some(_) if file_type.is_file() => contents.files.push(AssetPath::trusted(path)),
                    _ => contents.others.push(path),
                }
            }
            contents.folders.push(folder);
        }
        contents.folders.sort_unstable();
        contents.files.sort_unstable();
        contents.others.sort_unstable();
        Ok(contents)
    }
}
