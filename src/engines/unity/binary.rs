//! Unity's binary serialized files, such as terrain and lighting data.
//!
//! Their header lists every other file that the objects point into, so no object is decoded.

use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use super::pointers::is_built_in;
use crate::engines::fields::{Fields, report_damage};
use crate::model::{Guid, Reference, Scan};

/// The layouts read here: Unity 5 to Unity 6.7.
const VERSIONS: RangeInclusive<u32> = 14..=26;
const MONO_BEHAVIOUR: i32 = 114;

/// Scans a serialized file of `size` bytes. Returns whether it is one.
pub(crate) fn scan_binary(reader: &mut dyn BufRead, size: u64, scan: &mut Scan) -> io::Result<bool> {
    let Some(version) = version(reader.fill_buf()?) else { return Ok(false) };
    let outcome = read_header(&mut Fields::new(reader, true), version, size, scan);
    report_damage(outcome, scan).map(|()| true)
}

/// The format has no magic number, but the editor's version, such as `2021.3.4f1`, has a fixed place.
fn version(head: &[u8]) -> Option<u32> {
    let version = u32::from_be_bytes(*head.get(8..)?.first_chunk()?);
    let editor = head.get(if version >= 22 { 48 } else { 20 }..)?.first_chunk::<5>()?;
    (VERSIONS.contains(&version) && editor[0].is_ascii_digit() && editor.contains(&b'.')).then_some(version)
}

fn read_header(fields: &mut Fields<'_>, version: u32, size: u64, scan: &mut Scan) -> io::Result<()> {
    fields.skip(4)?;
    let mut claimed_size = u64::from(fields.u32()?);
    fields.skip(8)?;
    let [byte_order, ..] = fields.array::<4>()?;
    if version >= 22 {
        fields.skip(4)?;
        claimed_size = fields.u64()?;
        fields.skip(16)?;
    }
    fields.is_big_endian = byte_order != 0;
    let _editor_version = fields.terminated_text()?;
    let _platform = fields.u32()?;

    skip_types(fields, version)?;
    let object_size = match version {
        14 => 24,
        15 | 16 => 25,
        17..=21 => 20,
        _ => 24,
    };
    for _ in 0..fields.u32()? {
        fields.align()?;
        fields.skip(object_size)?;
    }
    for _script in 0..fields.u32()? {
        fields.skip(4)?;
        fields.align()?;
        fields.skip(8)?;
    }
    for _ in 0..fields.u32()? {
        fields.terminated_text()?;
        // The two digits of each byte are stored the other way round.
        let guid = Guid::from_bytes(fields.array()?.map(|byte: u8| byte.rotate_left(4)));
        let _kind = fields.u32()?;
        let _path = fields.terminated_text()?;
        if !is_built_in(guid) {
            scan.refer(Reference::to_guid(guid));
        }
    }
    if size < claimed_size { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
}

fn skip_types(fields: &mut Fields<'_>, version: u32) -> io::Result<()> {
    let has_type_trees = fields.array()? != [0];
    for _ in 0..fields.u32()? {
        let class = fields.u32()?.cast_signed();
        let is_script = if version < 16 { class < 0 } else { class == MONO_BEHAVIOUR };
        let flags = match version {
            ..16 => 0,
            16 => 1,
            _ => 3,
        };
        fields.skip(flags + if is_script { 32 } else { 16 })?;
        if has_type_trees {
            skip_type_tree(fields, version)?;
            if version >= 21 {
                let dependencies = u64::from(fields.u32()?);
                fields.skip(dependencies * 4)?;
            }
        }
    }
    Ok(())
}

fn skip_type_tree(fields: &mut Fields<'_>, version: u32) -> io::Result<()> {
    const HASH: u64 = 16;
    if version < 23 {
        let (nodes, text) = (u64::from(fields.u32()?), u64::from(fields.u32()?));
        return fields.skip(nodes * if version >= 19 { 32 } else { 24 } + text);
    }
    fields.skip(HASH)?;
    let size = fields.u32()?;
    // A tree of no size is kept in another file, and the hashes of the subtrees that it shares follow.
    if size == 0 && version >= 26 {
        let subtrees = u64::from(fields.u32()?);
        return fields.skip(subtrees * HASH);
    }
    fields.skip(size.into())
}
