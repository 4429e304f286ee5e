//! The parts of audio files that both the importer and a game read. No samples are decoded here.

pub(crate) mod markers;
pub(crate) mod ogg;
pub(crate) mod riff;
pub(crate) mod tags;
