//! Writes a cooked payload as a standard file, for other tools to open.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use super::payload::payload;
use crate::documents::asset_type;
use crate::format::PayloadType;
use crate::model::AssetType;
use crate::model::listing::{CONFIG_FILE, IGNORE_FILE};
use crate::model::{Asset, AssetPath, AssetRef, Error, Result, SidecarFormat};
use crate::registry;
use crate::runtime::Vfs;
use crate::tree::{os, write};
use crate::workspace::{Options, Storage, Workspace};

/// The file that [`AssetDb::extract`](crate::AssetDb::extract) or [`extract_packed`] wrote.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Extracted {
    /// The asset that it came from.
    pub asset: AssetPath,
    /// What kind of file it is.
    pub payload_type: PayloadType,
    /// Its length in bytes.
    pub size: u64,
}

pub(crate) fn extract(workspace: &Workspace, asset: &Asset, variant: &str, to: &Path) -> Result<Extracted> {
    let payload = payload(workspace, asset.into(), variant)?;
    save(asset.path.clone(), payload.payload_type, &payload.bytes, to)
}

/// As [`AssetDb::extract`](crate::AssetDb::extract), from the packs mounted in `packs`. It needs no project.
///
/// # Errors
/// As for [`Vfs::read`], and [`Error::Refused`] as for [`AssetDb::extract`](crate::AssetDb::extract).
pub fn extract_packed<'a>(
    packs: &Vfs,
    asset: impl Into<AssetRef<'a>>,
    variant: Option<&str>,
    to: impl AsRef<Path>,
) -> Result<Extracted> {
    let entry = packs.entry(asset)?;
    let bytes = packs.read(entry.guid, variant)?;
    let payload_type = entry.variant(variant).map_or(PayloadType::new(""), |variant| variant.payload_type);
    save(entry.path, payload_type, &bytes, to.as_ref())
}

fn save(asset: AssetPath, stored_as: PayloadType, payload: &[u8], to: &Path) -> Result<Extracted> {
    refuse_project_file(to)?;
    let is_named =
        |container: &PayloadType| to.extension().is_some_and(|name| name.eq_ignore_ascii_case(container.as_str()));
    let payload_type = [PayloadType::KTX2, PayloadType::DDS].into_iter().find(is_named).unwrap_or(stored_as);
    let mut bytes = Cow::Borrowed(payload);
    if payload_type != stored_as {
        let refusal = |cause| {
            Error::refused(format!(
                "{asset} cannot be written as .{payload_type}: {cause}\nName the file .{stored_as}."
            ))
        };
        bytes = Cow::Owned(repackage(payload, payload_type).map_err(refusal)?);
    }
    write_file(to, &bytes).map_err(Error::io("write", to))?;
    Ok(Extracted { asset, payload_type, size: bytes.len() as u64 })
}

/// Refuses to write over a file that a project keeps, under the name given or where its links lead.
fn refuse_project_file(to: &Path) -> Result<()> {
    let given = std::path::absolute(to).map_err(Error::io("write", to))?;
    if is_project_file(&given) || is_project_file(&os::resolved(to)) {
        let to = to.display();
        return Err(Error::Refused(format!("{to} is one of a project's own files; choose another file to write")));
    }
    Ok(())
}

fn is_project_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let suffixes = SidecarFormat::ALL.map(SidecarFormat::suffix);
    // Even a new file of such a name would be read as a damaged sidecar.
    let would_be_sidecar =
        |suffix: &&str| name.strip_suffix(suffix).is_some_and(|owner| path.with_file_name(owner).exists());
    if suffixes.iter().any(would_be_sidecar) {
        return true;
    }
    if !path.is_file() {
        return false;
    }
    let has_sidecar = suffixes.iter().any(|suffix| path.with_file_name(format!("{name}{suffix}")).exists());
    has_sidecar || [CONFIG_FILE, IGNORE_FILE, registry::FILE].contains(&&*name) || is_among_sources(path)
}

/// Whether `path` lies in a source directory of any project above it.
fn is_among_sources(path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| {
        let Ok(project) = Workspace::open(folder, Options { storage: Storage::Memory, ..Options::default() }) else {
            return false;
        };
        // With a broken configuration, any folder of the project may hold sources.
        let Ok(setup) = project.setup() else { return true };
        let is_in = |folders: &[String]| folders.iter().any(|folder| path.starts_with(project.on_disk(folder)));
        let is_script = path.extension().is_some_and(|end| asset_type(&end.to_string_lossy()) == AssetType::Script);
        is_in(&setup.layout.sources) || is_script && is_in(&setup.layout.roots)
    })
}

fn write_file(to: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A file is replaced, since a hard link may make it a source too. A pipe or a device is written to.
    if to.is_file() {
        return write::replace(&os::canonical(to)?, bytes);
    }
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(to, bytes)
}

#[cfg(feature = "textures")]
fn repackage(payload: &[u8], wanted: PayloadType) -> Result<Vec<u8>, String> {
    let cause = |error: crate::import::ImportError| error.to_string().lines().next().unwrap_or_default().to_owned();
    crate::handlers::texture::repackage(payload, wanted).map_err(cause)
}

#[cfg(not(feature = "textures"))]
fn repackage(_payload: &[u8], _wanted: PayloadType) -> Result<Vec<u8>, String> {
    Err("this build lacks the `textures` feature".to_owned())
}
