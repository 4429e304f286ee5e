//! The messages that the audio readers share.

use std::fmt::Display;

use crate::import::ImportError;

pub(super) fn damaged(cause: impl Display) -> ImportError {
    ImportError::failed(format!("{cause}\nExport or copy the file again."))
}

pub(super) fn cut_short() -> ImportError {
    damaged("the file is cut short")
}

pub(super) fn unknown_codec() -> ImportError {
    ImportError::unsupported(
        "its codec cannot be decoded\nExport it as PCM, Vorbis, FLAC or MP3. An Ogg file can also set streaming.",
    )
}
