//! Writes `index.bin` and `data.pack`.
//!
//! It is handed finished payloads, and knows nothing of the catalog or of cooking.

mod base;
mod payload;
mod staging;
mod writer;

pub(crate) use base::Base;
pub(crate) use payload::Payload;
pub(crate) use writer::{MAX_ALIGNMENT, MIN_ALIGNMENT, PackWriter};
