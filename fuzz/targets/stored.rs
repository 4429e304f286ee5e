//! The binary formats that this crate writes: artifacts, pack indexes and payloads.

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::format::artifact::{Artifact, ArtifactHeader};
use crate::format::index::{Checksum, DATA_FILE, DataHeader, Header, INDEX_FILE};
use crate::runtime::{Bytes, DdsTexture, Model, Pack, Shader, Sound, Source, Texture, VorbisSound};

const MAX_DATA: u64 = 16 << 20;

pub(super) fn artifact(bytes: &[u8]) {
    if let Some(header) = ArtifactHeader::parse(bytes) {
        let _ = header.payload_type.as_str();
    }
    if let Some(artifact) = Artifact::parse(bytes) {
        assert_eq!(Artifact::parse(&artifact.to_bytes()), Some(artifact));
    }
}

/// The whole input, and the payload if it is an artifact, as each of the runtime's types.
pub(super) fn payload(bytes: &[u8]) {
    for start in [0, ArtifactHeader::SIZE] {
        let bytes = Bytes::from(bytes.get(start..).unwrap_or_default().to_vec());
        let _ = Texture::parse(bytes.clone()).map(|texture| texture.metadata("KTXwriter").is_some());
        let _ = DdsTexture::parse(bytes.clone());
        let _ = Sound::parse(bytes.clone()).map(|sound| sound.duration());
        let _ = VorbisSound::parse(bytes.clone()).map(|sound| sound.duration());
        let _ = Shader::parse(&bytes);
        let _ = Model::parse(bytes);
    }
}

pub(super) fn pack_index(bytes: &[u8]) {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

    let _ = (Header::parse(bytes, bytes.len() as u64), DataHeader::parse(bytes, bytes.len() as u64));
    let Some(index) = sealed(bytes) else { return };
    let Ok(header) = Header::parse(&index, index.len() as u64) else { return };
    if header.data_size > MAX_DATA {
        return;
    }
    let data = FOLDER.path().join(DATA_FILE);
    fs::write(FOLDER.path().join(INDEX_FILE), &index).unwrap();
    fs::write(&data, DataHeader { id: header.id, size: header.data_size }.to_bytes()).unwrap();
    fs::File::options().write(true).open(&data).unwrap().set_len(header.data_size).unwrap();

    let Ok(pack) = Pack::open(FOLDER.path()) else { return };
    let _ = (pack.removed(), pack.verify());
    for entry in pack.entries().unwrap_or_default() {
        assert!(pack.record(entry.guid).is_ok_and(|found| found.is_some()), "what is listed can be looked up");
        let _ = pack.guid_of(&entry.path);
        entry.variants.iter().for_each(|variant| drop(pack.read(&entry, variant)));
    }
}

/// The index with its size and checksums made right, or no mutation would get past them.
fn sealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let number = |at: usize, size: usize| {
        Some(bytes.get(at..at + size)?.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
    };
    let mut index = bytes.get(..Header::SIZE).and(Some(bytes))?.to_vec();
    index[40..48].copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    let sum = Checksum::of(&index[..76]);
    index[76..80].copy_from_slice(&sum.to_le_bytes());
    for bucket in 0..number(60, 4)? {
        let slot = Header::SIZE + bucket * 16;
        let (offset, length) = (number(slot, 8)?, number(slot + 8, 4)?);
        let records = bytes.get(offset..).and_then(|rest| rest.get(..length)).unwrap_or_default();
        let place = [&bytes[8..24], &(bucket as u32).to_le_bytes(), &bytes[slot..slot + 8]].concat();
        let sum = Checksum::default().with(&place).with(records).finish();
        index.get_mut(slot + 12..slot + 16)?.copy_from_slice(&sum.to_le_bytes());
    }
    Some(index)
}
