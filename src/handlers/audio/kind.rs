//! Tells what kind of audio a file holds.

use super::errors::damaged;
use crate::import::ImportError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Wav,
    Ogg,
    Flac,
    Mp3,
}

impl Kind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Ogg => "ogg",
            Self::Flac => "flac",
            Self::Mp3 => "mp3",
        }
    }

    fn named(extension: &str) -> Option<Self> {
        [Self::Wav, Self::Ogg, Self::Flac, Self::Mp3].into_iter().find(|kind| kind.extension() == extension)
    }

    /// What the file holds. Only where that is unclear does its name count.
    pub fn of(extension: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        let is_wav = |magic: &[u8; 4]| bytes.starts_with(magic) && bytes.get(8..12) == Some(b"WAVE");
        if [b"RIFF", b"RF64", b"BW64"].into_iter().any(is_wav) {
            return Ok(Self::Wav);
        }
        match (bytes, Self::named(extension)) {
            ([], _) => Err(damaged("the file is empty")),
            ([b'O', b'g', b'g', b'S', ..], _) => Ok(Self::Ogg),
            ([b'f', b'L', b'a', b'C', ..], _) | ([b'I', b'D', b'3', ..], Some(Self::Flac)) => Ok(Self::Flac),
            ([b'I', b'D', b'3', ..] | [0xFF, 0xE0..=0xFF, ..], _) | (_, Some(Self::Mp3)) => Ok(Self::Mp3),
            ([b'R', b'I', b'F', b'X', ..] | [b'r', b'i', b'f', b'f', ..], _) => Err(ImportError::unsupported(
                "big-endian WAV and Wave64 files are not supported\nExport a plain WAV file.",
            )),
            _ => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds no sound of a known kind\nExport it again, or correct its extension."
            ))),
        }
    }

    /// Refuses a file whose extension promises another kind, which other tools would trip over.
    pub fn check_name(self, extension: &str) -> Result<(), ImportError> {
        match Self::named(extension) {
            Some(named) if named != self => Err(ImportError::failed(format!(
                "it is named .{extension}, but holds {} audio\nChange its extension to .{} with `assetdb mv`.",
                self.extension().to_uppercase(),
                self.extension()
            ))),
            _ => Ok(()),
        }
    }
}

/// What follows the ID3 tag that an MP3 file, and sometimes a FLAC file, starts with.
pub(super) fn after_id3(file: &[u8]) -> &[u8] {
    let Some(([b'I', b'D', b'3', _, _, _, size @ ..], rest)) = file.split_first_chunk::<10>() else { return file };
    // Seven bits in each byte.
    let size = size.iter().fold(0, |sum, &byte| sum << 7 | usize::from(byte));
    rest.get(size..).unwrap_or_default()
}
