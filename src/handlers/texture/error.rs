//! The errors that every reader gives, each with its remedy.

use std::io;

use image::ImageError;

use crate::import::ImportError;

pub(super) fn damaged(cause: impl std::fmt::Display) -> ImportError {
    ImportError::failed(format!("{cause}\nExport or copy the file again."))
}

pub(super) fn cut_short() -> ImportError {
    damaged("the file is cut short")
}

pub(super) fn decoding_failed(error: ImageError) -> ImportError {
    match error {
        ImageError::IoError(error) if error.raw_os_error().is_some() => error.into(),
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => cut_short(),
        ImageError::Unsupported(error) => {
            ImportError::unsupported(format!("it cannot be decoded: {error}\nExport it as a plain RGB or RGBA image."))
        }
        error => damaged(format_args!("it is damaged or cut short: {}", error.to_string().replace('\n', " ").trim())),
    }
}

pub(super) fn unknown_format(name: impl std::fmt::Display) -> ImportError {
    ImportError::unsupported(format!("its pixel format, {name}, is not supported\nSave it as RGBA, BC or ASTC."))
}
