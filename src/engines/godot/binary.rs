//! Binary resources, which are known by their magic number whatever their extension.

use std::io::{self, BufRead, BufReader};

use super::compressed::Blocks;
use super::paths::external_resource;
use super::text::Mentions;
use crate::engines::fields::{Fields, report_damage};
use crate::model::window::slide;
use crate::model::{Guid, IdFormat, ProblemCode, Scan};

const PLAIN: &[u8] = b"RSRC";
const COMPRESSED: &[u8] = b"RSCC";
const HAS_UIDS: u32 = 2;
const HAS_SCRIPT_CLASS: u32 = 8;
const RESERVED_BYTES: u64 = 44;

/// Scans a binary resource. Returns whether it is one.
pub(crate) fn scan_binary(reader: &mut dyn BufRead, scan: &mut Scan) -> io::Result<bool> {
    let head = reader.fill_buf()?;
    let outcome = if head.starts_with(PLAIN) {
        reader.consume(PLAIN.len());
        read_resource(reader, scan)
    } else if head.starts_with(COMPRESSED) {
        reader.consume(COMPRESSED.len());
        Blocks::open(reader).and_then(|blocks| read_resource(&mut BufReader::new(blocks), scan))
    } else {
        return Ok(false);
    };
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {
            let message = format!("{error}, so its references are unknown\nSave it again from Godot 4.");
            scan.report(ProblemCode::Unsupported, None, message);
        }
        _ => report_damage(outcome, scan)?,
    }
    Ok(true)
}

fn read_resource(reader: &mut dyn BufRead, scan: &mut Scan) -> io::Result<()> {
    read_header(&mut Fields::new(reader, false), scan)?;
    let (mut mentions, mut is_whole) = (Mentions::in_binary(), false);
    slide(reader, |window| {
        mentions.collect(window, scan, |_| false);
        is_whole = window.bytes.ends_with(PLAIN);
    })?;
    // Godot writes the magic number again as the last thing it does.
    if is_whole { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn read_header(fields: &mut Fields<'_>, scan: &mut Scan) -> io::Result<()> {
    let is_big_endian = fields.u32()? != 0;
    let _uses_doubles = fields.u32()?;
    fields.is_big_endian = is_big_endian;
    let _versions = fields.array::<12>()?;
    scan.aliases.push(Guid::of_engine_type(&fields.counted_text()?));
    let _import_metadata = fields.u64()?;
    let flags = fields.u32()?;
    let id = valid_id(fields.u64()?).filter(|_| flags & HAS_UIDS != 0);
    scan.own_id = id.map(|id| (id, id.spelled(IdFormat::Uid)));
    if flags & HAS_SCRIPT_CLASS != 0 {
        scan.aliases.push(Guid::of_engine_type(&fields.counted_text()?));
    }
    fields.skip(RESERVED_BYTES)?;
    for _property_name in 0..fields.u32()? {
        let length = fields.u32()?;
        fields.skip(length.into())?;
    }
    for _ in 0..fields.u32()? {
        let _class = fields.counted_text()?;
        let path = fields.counted_text()?;
        let id = if flags & HAS_UIDS != 0 { valid_id(fields.u64()?) } else { None };
        if let Some(reference) = external_resource(&path, id) {
            scan.refer(reference);
        }
    }
    // The table of its own resources may have the path that it was saved at, which Godot never loads.
    for _ in 0..fields.u32()? {
        let _path = fields.counted_text()?;
        let _offset = fields.u64()?;
    }
    Ok(())
}

/// Godot writes -1 for "no id".
fn valid_id(id: u64) -> Option<Guid> {
    (id.cast_signed() > 0).then(|| Guid::from_godot(id))
}
