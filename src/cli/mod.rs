//! The command line.
//!
//! A studio gets the whole `assetdb` command, with its own handlers added, from one call:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let options = assetdb::OpenOptions::new(); // .handler(MyHandler)
//!     assetdb::cli::run(options)
//! }
//! ```
//!
//! Each file here parses arguments, calls [`AssetDb`](crate::AssetDb) and prints. None decides
//! anything about assets.

mod advice;
mod analysis;
mod check;
mod completions;
mod context;
mod edits;
mod export;
mod graph;
mod human;
mod info;
mod init;
mod interrupt;
mod lookups;
mod man;
#[cfg(feature = "mcp")]
mod mcp;
mod media;
mod merge_driver;
mod output;
mod progress;
#[cfg(feature = "server")]
mod serve;
mod ship;
mod sync;
mod watch;
mod weight;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::context::{Context, GlobalOptions};
use crate::OpenOptions;
use crate::model::{Error, Result};
use crate::wire::ErrorCode;

/// Runs the command that the process's arguments name, opening projects with `options`.
///
/// The exit code is 0 when done, 1 when the answer is no, and 2 when the command could not run.
/// Commands that run long take over the process's Ctrl-C handler.
pub fn run(options: OpenOptions) -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) => {
            // With the stream closed, there is nowhere left to say so.
            let _ = usage.print();
            return if usage.use_stderr() { Exit::CannotRun } else { Exit::Done }.into();
        }
    };
    let context = Context::new(arguments.global, options);
    let exit = arguments.command.run(&context).unwrap_or_else(|error| context.out.fail(&error));
    context.out.finish(exit).into()
}

/// An asset database for game engines: stable GUIDs, a dependency graph, search and incremental cooking
#[derive(Parser)]
#[command(name = "assetdb", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(flatten)]
    global: GlobalOptions,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
An ASSET is a path, from the current folder or the project root, or a GUID.
Exit codes: 0 done; 1 the answer is no, or errors were found; 2 wrong usage, or it could not run.";

#[derive(Subcommand)]
enum Command {
    /// Make this folder a project
    Init,
    #[command(flatten)]
    Sync(sync::Command),
    /// Keep syncing, and print an event for each change
    Watch(watch::Watch),
    /// Keep syncing, and serve the HTTP API and the asset browser
    #[cfg(feature = "server")]
    Serve(serve::Serve),
    /// Serve the queries, and with --write the edits, to a coding agent over MCP
    #[cfg(feature = "mcp")]
    Mcp,
    #[command(flatten)]
    Lookups(lookups::Command),
    /// Show all that is known about an asset
    Info(info::Info),
    #[command(flatten)]
    Graph(graph::Command),
    #[command(flatten)]
    Analysis(analysis::Command),
    /// Print the whole catalog, sorted
    Export(export::Export),
    #[command(flatten)]
    Edits(edits::Command),
    /// Validate the project by content, writing nothing
    Check(check::Check),
    /// Merge a sidecar or the registry, as a git merge driver
    MergeDriver(merge_driver::MergeDriver),
    #[command(flatten)]
    Media(media::Command),
    #[command(flatten)]
    Ship(ship::Command),
    /// Print a completion script for a shell
    Completions(completions::Completions),
    /// Write the man pages
    #[command(hide = true)]
    Man(man::Man),
}

impl Command {
    fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Init => init::run(context),
            Self::Sync(command) => command.run(context),
            Self::Watch(command) => command.run(context),
            #[cfg(feature = "server")]
            Self::Serve(command) => command.run(context),
            #[cfg(feature = "mcp")]
            Self::Mcp => mcp::run(context),
            Self::Lookups(command) => command.run(context),
            Self::Info(command) => command.run(context),
            Self::Graph(command) => command.run(context),
            Self::Analysis(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Check(command) => command.run(context),
            Self::MergeDriver(command) => command.run(context),
            Self::Edits(command) => command.run(context),
            Self::Media(command) => command.run(context),
            Self::Ship(command) => command.run(context),
            Self::Completions(command) => Ok(command.run(context)),
            Self::Man(command) => command.run(context),
        }
    }
}

/// How a command ended. The numbers are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// Not found, refused, or errors stand. Whatever could be done was done.
    No = 1,
    CannotRun = 2,
}

impl Exit {
    fn no_if(condition: bool) -> Self {
        if condition { Self::No } else { Self::Done }
    }

    fn of(error: &Error) -> Self {
        match ErrorCode::of(error) {
            ErrorCode::NotFound | ErrorCode::Refused | ErrorCode::ImportFailed => Self::No,
            _ => Self::CannotRun,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
