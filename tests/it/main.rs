//! Every integration test, in one binary: one link step is much faster than thirty.

mod support;

mod as_is;
mod audio;
mod blind_spots;
mod capi;
mod checks;
mod cli;
mod commands;
mod cooking;
mod custom_handler;
mod documents;
mod editor;
mod edits;
mod engines;
mod extract;
mod faults;
mod git;
mod http;
mod identity;
mod imports;
mod layering;
mod library;
mod long_running;
mod manual;
mod models;
mod never_stale;
mod packs;
mod panics;
mod queries;
mod references;
mod releases;
mod runtime;
mod scale;
mod search;
mod shaders;
mod sidecars;
mod staleness;
mod team_cache;
mod textures;
mod thumbnails;
mod variants;
mod vcs;
mod watching;
#[cfg(windows)]
mod windows;
