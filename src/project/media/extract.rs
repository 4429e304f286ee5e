//! Writes a cooked payload as a standard file, for other tools to open.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use crate::format::PayloadType;
use crate::model::{AssetPath, AssetRef, Error, Result};
use crate::project::AssetDb;
use crate::runtime::Vfs;

/// The file that [`AssetDb::extract`] or [`extract_packed`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extracted {
    /// The asset that it came from.
    pub asset: AssetPath,
    /// What kind of file it is.
    pub payload_type: PayloadType,
    /// Its length in bytes.
    pub size: u64,
}

impl AssetDb {
    /// Writes the asset's [`payload`](Self::payload) to the file `to`, cooking it first if it is stale.
    ///
    /// A name that ends in `.dds` or `.ktx2` picks a texture's container. The texels stay as they are.
    ///
    /// # Errors
    /// As for [`payload`](Self::payload), and [`Error::Refused`] if `to` is the asset's own source
    /// or names a container that cannot hold it.
    pub fn extract<'a>(
        &self,
        asset: impl Into<AssetRef<'a>>,
        variant: Option<&str>,
        to: impl AsRef<Path>,
    ) -> Result<Extracted> {
        let (asset, to) = (self.asset(asset)?, to.as_ref());
        if to
            .canonicalize()
            .is_ok_and(|to| self.root().join(&asset.path).canonicalize().is_ok_and(|source| source == to))
        {
            return Err(Error::Refused(format!("{} is the source itself; choose another file to write", asset.path)));
        }
        let payload = self.payload(&asset, variant)?;
        save(asset.path, payload.payload_type, &payload.bytes, to)
    }
}

/// As [`AssetDb::extract`], from the packs mounted in `packs`. It needs no project.
///
/// # Errors
/// As for [`Vfs::read`], and [`Error::Refused`] if `to` names a container that cannot hold the payload.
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
    let is_named =
        |container: &PayloadType| to.extension().is_some_and(|name| name.eq_ignore_ascii_case(container.as_str()));
    let payload_type = [PayloadType::KTX2, PayloadType::DDS].into_iter().find(is_named).unwrap_or(stored_as);
    let bytes = match payload_type == stored_as {
        true => Cow::Borrowed(payload),
        false => Cow::Owned(repackage(payload, payload_type).map_err(|cause| {
            Error::Refused(format!(
                "{asset} cannot be written as .{payload_type}: {cause}\nName the file .{stored_as}."
            ))
        })?),
    };
    // Written in place, not by rename, so that a link, a pipe or a device stays what it is.
    to.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(to, &bytes))
        .map_err(Error::io("write", to))?;
    Ok(Extracted { asset, payload_type, size: bytes.len() as u64 })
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
