//! Measures or decodes audio of any kind, by handing it to its reader.

use std::io::Read;

use super::compressed;
use super::kind::Kind;
use super::spec::{Sink, Spec};
use super::wav_reader::Layout;
use crate::import::{ImportError, ScanContext};

/// The format and the number of frames, without decoding.
pub(super) fn measure(source: &mut ScanContext<'_>) -> Result<(Spec, u64), ImportError> {
    let (extension, size) = (source.extension(), source.size());
    let mut reader = source.reader()?;
    let mut head = Vec::with_capacity(12);
    reader.by_ref().take(12).read_to_end(&mut head)?;
    let kind = Kind::of(extension, &head)?;
    if kind == Kind::Wav {
        // Only its headers are read.
        return Layout::read(&mut reader, size).map(|layout| (layout.spec, layout.frames));
    }
    drop(reader);
    compressed::measure(kind, source.bytes()?)
}

/// As [`measure`], for a file that is in memory.
pub(super) fn measure_bytes(kind: Kind, bytes: &[u8]) -> Result<(Spec, u64), ImportError> {
    match kind {
        Kind::Wav => Layout::of(bytes).map(|layout| (layout.spec, layout.frames)),
        _ => compressed::measure(kind, bytes),
    }
}

/// Decodes the whole sound into `sink`, a piece at a time.
pub(super) fn samples(kind: Kind, bytes: &[u8], sink: &mut Sink<'_>) -> Result<Spec, ImportError> {
    if kind != Kind::Wav {
        return compressed::decode(kind, bytes, sink);
    }
    let layout = Layout::of(bytes)?;
    layout.decode(bytes, sink)?;
    Ok(layout.spec)
}
