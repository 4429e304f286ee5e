//! The bytes of one record. No count or length in them is trusted further than the bytes that follow.

use super::{AssetSource, Compression, Entry, MAX_COMPRESSED_PAYLOAD, Record, Variant};
use crate::format::PayloadType;
use crate::model::{AssetPath, AssetType, Guid, Hash, SubAsset};

const ASSET: u8 = 0;
const ALIAS: u8 = 1;
const REMOVED: u8 = 2;
/// A compression is stored as its position here.
const COMPRESSIONS: [Compression; 3] = [Compression::None, Compression::Lz4, Compression::Zstd];
/// No payload starts at zero, where the header is, so that offset stands for [`AssetSource::Base`].
const IN_BASE: u64 = 0;

/// Takes little-endian fields off the front of some bytes; `None` when they run out.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn guid(&mut self) -> Option<Guid> {
        self.array().map(Guid::from_bytes)
    }

    /// A length, then that many bytes.
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.u32()? as usize;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<&'a str> {
        std::str::from_utf8(self.bytes()?).ok()
    }

    /// A count, then that many items. The list grows only as items are really found.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        const USUAL_MOST: u32 = 16;
        let count = self.u32()?;
        let mut items = Vec::with_capacity(count.min(USUAL_MOST) as usize);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Some(items)
    }
}

/// Reads the body of the record filed under `guid`.
pub(super) fn parse(guid: Guid, body: &[u8]) -> Option<Record> {
    let mut fields = Cursor(body);
    let record = match fields.u8()? {
        ASSET => Record::Asset(parse_entry(guid, &mut fields)?),
        ALIAS => Record::Alias(fields.guid()?),
        REMOVED => Record::Removed,
        _ => return None,
    };
    fields.0.is_empty().then_some(record)
}

/// One variant of an asset's record, as [`Entry::variant`] would choose it, without its name. It
/// allocates nothing. `None` leaves every unusual case to [`parse`].
pub(crate) fn variant_in(body: &[u8], wanted: Option<&str>) -> Option<Variant> {
    let mut fields = Cursor(body.strip_prefix(&[ASSET])?);
    let is_cooked = fields.u8()? != 0;
    let wanted = wanted.filter(|_| is_cooked).unwrap_or(Variant::DEFAULT);
    for _ in 0..fields.u32()? {
        let (name, variant) = (fields.bytes()?, parse_nameless_variant(&mut fields)?);
        if name == wanted.as_bytes() {
            return Some(variant);
        }
    }
    None
}

fn parse_entry(guid: Guid, fields: &mut Cursor<'_>) -> Option<Entry> {
    let entry = Entry {
        guid,
        is_cooked: fields.u8()? != 0,
        variants: fields.list(|fields| {
            let name = fields.text()?.to_owned();
            Some(Variant { name, ..parse_nameless_variant(fields)? })
        })?,
        // Checked, because tools join it to a folder when they unpack.
        path: AssetPath::new(fields.text()?).ok()?,
        asset_type: AssetType::from_name(fields.text()?).unwrap_or(AssetType::Other),
        labels: fields.list(|fields| fields.text().map(str::to_owned))?,
        dependencies: fields.list(Cursor::guid)?,
        sub_assets: fields.list(|fields| {
            Some(SubAsset { guid: fields.guid()?, kind: fields.text()?.to_owned(), name: fields.text()?.to_owned() })
        })?,
    };
    (!entry.variants.is_empty()).then_some(entry)
}

fn parse_nameless_variant(fields: &mut Cursor<'_>) -> Option<Variant> {
    let variant = Variant {
        name: String::new(),
        payload_type: PayloadType::new(fields.text()?),
        source: match (fields.u64()?, fields.u64()?) {
            (IN_BASE, _) => AssetSource::Base,
            (offset, size) => AssetSource::Packed { offset, size },
        },
        size: fields.u64()?,
        memory_cost: fields.u64()?,
        compression: *COMPRESSIONS.get(usize::from(fields.u8()?))?,
        checksum: fields.u32()?,
        hash: Hash::from_bytes(fields.array()?),
        mount: 0,
    };
    let is_sound = match (&variant.source, variant.compression) {
        (AssetSource::Packed { size, .. }, Compression::None) => *size == variant.size,
        (AssetSource::Packed { .. }, _) => variant.size <= MAX_COMPRESSED_PAYLOAD,
        _ => true,
    };
    is_sound.then_some(variant)
}

#[cfg(feature = "catalog")]
pub(super) use write::append;

#[cfg(feature = "catalog")]
mod write {
    use super::{ALIAS, ASSET, AssetSource, COMPRESSIONS, Entry, Guid, IN_BASE, REMOVED, Record, Variant};

    /// Appends a whole record: its GUID, the length of its body, and the body.
    pub fn append(out: &mut Vec<u8>, guid: Guid, record: &Record) {
        let mut body = Vec::new();
        match record {
            Record::Asset(asset) => entry(&mut body, asset),
            Record::Alias(target) => body.extend([ALIAS].iter().chain(target.as_bytes())),
            Record::Removed => body.push(REMOVED),
        }
        out.extend(guid.as_bytes());
        bytes(out, &body);
    }

    fn entry(out: &mut Vec<u8>, entry: &Entry) {
        out.extend([ASSET, entry.is_cooked.into()]);
        list(out, &entry.variants, variant);
        bytes(out, entry.path.as_str());
        bytes(out, entry.asset_type.as_str());
        list(out, &entry.labels, |out, label| bytes(out, label));
        list(out, &entry.dependencies, |out, guid| out.extend(guid.as_bytes()));
        list(out, &entry.sub_assets, |out, part| {
            out.extend(part.guid.as_bytes());
            bytes(out, &part.kind);
            bytes(out, &part.name);
        });
    }

    fn variant(out: &mut Vec<u8>, variant: &Variant) {
        bytes(out, &variant.name);
        bytes(out, variant.payload_type.as_str());
        let (offset, stored) = match variant.source {
            AssetSource::Packed { offset, size } => (offset, size),
            AssetSource::Base | AssetSource::Path(_) | AssetSource::Custom => (IN_BASE, 0),
        };
        out.extend([offset, stored, variant.size, variant.memory_cost].into_iter().flat_map(u64::to_le_bytes));
        out.push(COMPRESSIONS.iter().take_while(|known| **known != variant.compression).count() as u8);
        out.extend(variant.checksum.to_le_bytes());
        out.extend(variant.hash.as_bytes());
    }

    /// A length past 32 bits makes its bucket too large as well, which the builder refuses.
    fn bytes(out: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
        out.extend((bytes.as_ref().len() as u32).to_le_bytes());
        out.extend(bytes.as_ref());
    }

    fn list<T>(out: &mut Vec<u8>, items: &[T], item: impl Fn(&mut Vec<u8>, &T)) {
        out.extend((items.len() as u32).to_le_bytes());
        items.iter().for_each(|each| item(out, each));
    }
}
