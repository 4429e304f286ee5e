//! An asset database for game engines: stable GUIDs, a dependency graph, search and incremental cooking.
//!
//! | To | Start at |
//! |---|---|
//! | Embed it in an editor or a tool | `AssetDb` |
//! | Cook a format of your own | `import::Handler` |
//! | Load assets in a game | `runtime` |
//! | Serve the HTTP API and the asset browser | `http` |
//! | Build the command line with your own handlers | `cli::run` |
//!
//! One bad file is never an [`Error`]: it is a [`Problem`], and the other assets go on.
//!
//! Items that are hidden from this documentation serve assetdb's own front ends, and may change in any release.

// Code that only some features use is judged by the full build, rather than gated item by item.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports))]

#[cfg(feature = "catalog")]
mod analysis;
#[cfg(feature = "catalog")]
mod cache;
#[cfg(feature = "capi")]
mod capi;
#[cfg(feature = "catalog")]
mod catalog;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "catalog")]
mod config;
#[cfg(feature = "catalog")]
mod cook;
#[cfg(feature = "catalog")]
mod db;
#[cfg(feature = "catalog")]
mod documents;
#[cfg(feature = "catalog")]
mod edit;
#[cfg(feature = "catalog")]
mod engines;
mod format;
#[cfg(fuzzing)]
#[path = "../fuzz/targets/mod.rs"]
pub mod fuzzing;
#[cfg(feature = "catalog")]
mod handlers;
#[cfg(feature = "server")]
pub mod http;
#[cfg(feature = "catalog")]
pub mod import;
#[cfg(feature = "mcp")]
mod mcp;
mod model;
#[cfg(feature = "catalog")]
mod pack;
#[cfg(feature = "catalog")]
mod pass;
#[cfg(feature = "catalog")]
mod query;
#[cfg(feature = "catalog")]
mod reconcile;
#[cfg(feature = "catalog")]
mod registry;
#[cfg(feature = "catalog")]
mod revisions;
#[cfg(feature = "runtime")]
pub mod runtime;
#[cfg(feature = "catalog")]
mod ship;
#[cfg(feature = "catalog")]
mod sidecar;
#[cfg(feature = "catalog")]
mod snapshot;
#[cfg(feature = "catalog")]
mod sync;
#[cfg(feature = "catalog")]
mod tree;
#[cfg(feature = "catalog")]
mod wire;
#[cfg(feature = "catalog")]
mod workspace;

/// The channels of [`Watcher`] are this crate's, for a `select!` with channels of your own.
#[cfg(feature = "catalog")]
pub use crossbeam_channel;
pub use format::{ArtifactHeader, PayloadType};
pub use model::{
    Asset, AssetPath, AssetRef, AssetType, Blocker, BlockerKind, Edge, EdgeKind, Error, Event, EventKind, Guid, Hash,
    Problem, ProblemCode, ProjectKind, Result, Severity, Status, SubAsset,
};
#[cfg(feature = "catalog")]
pub use model::{
    Change, ChangeKind, Direction, Escaping, MissingReference, PathHint, Reference, Report, Scan, Setting, SettingKind,
    Settings, Span, Value,
};
#[cfg(feature = "catalog")]
pub use {
    analysis::browse::{BrowseOptions, BrowseOrder, Folder, Neighbor, Neighbors, Page, SizeKind, SizeNode, Totals},
    analysis::dupes::{AssetUsage, Duplicate},
    analysis::info::Info,
    analysis::search::{Search, SearchResults, SearchWarning},
    analysis::shipped::{SharedAsset, Shipped, ShippedGroup},
    analysis::sites::{Site, Sites},
    analysis::size::{Branch, Size},
    analysis::unused::{SetApart, Unused, UnusedOptions},
    analysis::why::Chain,
    db::{AssetDb, CheckOptions, OpenOptions, Snapshot},
    edit::merge_driver::{MergeOutcome, merge_files},
    edit::{EditOptions, Edited, FixOptions, SidecarEdit, Step, StepKind},
    model::{Cancel, Progress, Reason, SyncOptions},
    revisions::impact::{AssetChange, Impact},
    ship::extract::{Extracted, extract_packed},
    ship::loose::LooseSource,
    ship::options::PackOptions,
    ship::pack::{PackOutcome, PackReport},
    ship::payload::Payload,
    ship::write::PackSize,
    sync::watch::{Notice, WatchOptions, Watcher},
    workspace::Storage,
    workspace::git_advice::GitAdvice,
    workspace::trust::ProjectCommand,
};

/// Compiles the manual's examples.
#[cfg(all(doctest, feature = "catalog"))]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
