//! Cooked data, from a project or from a pack.

use std::fmt::Display;

use super::project::{Project, db};
use super::status::{Out, Status, close, deliver, guard, produce};
use super::values::{Argument, Array, Text, required};
use crate::Error;
use crate::runtime::{self, Bytes, Pack, Vfs};

#[repr(C)]
struct Payload {
    r#type: Text,
    data: *const u8,
    size: usize,
    /// Past the end of what C sees; it keeps `data` alive.
    _owner: Bytes,
}

impl Payload {
    fn new(payload_type: impl Display, bytes: Bytes) -> Self {
        Self { r#type: Text::new(payload_type), data: bytes.as_ptr(), size: bytes.len(), _owner: bytes }
    }
}

#[repr(C)]
struct Entry {
    guid: Text,
    path: Text,
    r#type: Text,
    labels: Array<Text>,
    dependencies: Array<Text>,
    variants: Array<Text>,
}

impl From<runtime::Entry> for Entry {
    fn from(entry: runtime::Entry) -> Self {
        Self {
            guid: Text::new(entry.guid),
            path: Text::new(entry.path),
            r#type: Text::new(entry.asset_type),
            labels: Array::of_text(entry.labels),
            dependencies: Array::of_text(entry.dependencies),
            variants: Array::of_text(entry.variants.iter().map(|variant| &variant.name)),
        }
    }
}

#[repr(C)]
struct EntryList {
    entries: Array<Box<Entry>>,
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_read(
    project: Option<&Project>,
    asset: Argument,
    variant: Argument,
    out: Out<Box<Payload>>,
) -> Status {
    produce(out, || {
        let payload = db(project)?.payload(asset.required("asset")?, variant.optional("variant")?)?;
        Ok(Payload::new(payload.payload_type, payload.bytes.into()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_thumbnail(project: Option<&Project>, asset: Argument, out: Out<Box<Payload>>) -> Status {
    deliver(out, || {
        let Some(file) = db(project)?.thumbnail(asset.required("asset")?)? else { return Ok(None) };
        let png = std::fs::read(&file).map_err(Error::io("read", &file))?;
        Ok(Some(Box::new(Payload::new("png", png.into()))))
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_payload_free(payload: Option<Box<Payload>>) {
    drop(payload);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_pack_open(dir: Argument, out: Out<Box<Vfs>>) -> Status {
    produce(out, || Vfs::open(dir.required("dir")?))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_pack_mount(pack: Option<&mut Vfs>, dir: Argument) -> Status {
    guard(|| required(pack, "pack")?.mount(Pack::open(dir.required("dir")?)?))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_pack_find(pack: Option<&Vfs>, asset: Argument, out: Out<Box<Entry>>) -> Status {
    produce(out, || required(pack, "pack")?.entry(asset.required("asset")?).map(Entry::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_pack_entries(pack: Option<&Vfs>, out: Out<Box<EntryList>>) -> Status {
    produce(out, || Ok(EntryList { entries: Array::of(required(pack, "pack")?.entries()?) }))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_entry_list_free(list: Option<Box<EntryList>>) {
    drop(list);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_entry_free(entry: Option<Box<Entry>>) {
    drop(entry);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_pack_read(
    pack: Option<&Vfs>,
    asset: Argument,
    variant: Argument,
    out: Out<Box<Payload>>,
) -> Status {
    produce(out, || {
        let (pack, name) = (required(pack, "pack")?, variant.optional("variant")?);
        let entry = pack.entry(asset.required("asset")?)?;
        let variant = entry.required_variant(name)?;
        Ok(Payload::new(variant.payload_type, pack.read_variant(&entry, variant)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_pack_close(pack: Option<Box<Vfs>>) {
    close(pack);
}
