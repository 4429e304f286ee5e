//! `extract`, `thumbnail` and `allow`.

use std::path::PathBuf;

use serde_json::json;

use super::human::{bytes, counted};
use super::{Context, Exit};
use crate::model::{Error, Result, Value};
use crate::runtime::{Pack, Vfs};
use crate::wire;
use crate::{ProjectCommand, Storage, extract_packed};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write an asset's cooked payload as a standard file
    Extract(Extract),
    /// Draw thumbnails, and print where they are
    Thumbnail(Thumbnail),
    /// Show the programs that Assets.toml names, and let them run
    Allow(Allow),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Extract(command) => command.run(context),
            Self::Thumbnail(command) => command.run(context),
            Self::Allow(command) => command.run(context),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Extract {
    /// A path or a GUID
    asset: String,
    /// The file to write; .dds or .ktx2 picks a texture's container
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Take this variant instead of the default one
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Read from the pack in DIR instead of the project; give a base first, then its patch
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pack: Vec<PathBuf>,
}

impl Extract {
    fn run(self, context: &Context) -> Result<Exit> {
        let (out, to, variant) = (&context.out, context.file(&self.output), self.variant.as_deref());
        let extracted = match self.pack.split_first() {
            Some((base, patches)) => {
                let mut packs = Vfs::open(context.file(base))?;
                patches.iter().try_for_each(|patch| packs.mount(Pack::open(context.file(patch))?))?;
                extract_packed(&packs, &self.asset, variant, &to)?
            }
            None => {
                let db = context.fresh_for_cooking()?;
                db.extract(&context.asset(&db, &self.asset)?, variant, &to)?
            }
        };
        let (kind, file) = (extracted.payload_type.as_str(), self.output.to_string_lossy());
        if to.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case(kind)) {
            out.warn(format!("{file} holds a .{kind} file, whatever its name says"));
        }
        if out.is_json() {
            out.json(&json!({"path": extracted.asset.as_str(), "file": file, "format": kind, "size": extracted.size}));
        } else {
            // On stderr, since the file may be stdout.
            out.note(format!("wrote {file} ({})", bytes(extracted.size)));
        }
        Ok(Exit::Done)
    }
}

#[derive(clap::Args)]
pub(super) struct Thumbnail {
    /// Paths or GUIDs
    #[arg(required = true, value_name = "ASSET")]
    assets: Vec<String>,
}

impl Thumbnail {
    fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.fresh_for_cooking()?, &context.out);
        let (assets, mut exit) = context.assets(&db, &self.assets)?;
        let mut listed = Vec::new();
        for asset in assets {
            let absent = || Error::Refused(format!("{} has no thumbnail", asset.path));
            let thumbnail = match db.thumbnail(&asset).and_then(|drawn| drawn.ok_or_else(absent)) {
                Ok(path) => Some(wire::from_root(&db, &path)),
                Err(error) if Exit::of(&error) == Exit::No => {
                    out.error(error);
                    exit = Exit::No;
                    None
                }
                Err(error) => return Err(error),
            };
            thumbnail.iter().filter(|_| !out.is_json()).for_each(|path| out.line(path));
            listed.push(json!({"guid": asset.guid_text, "path": asset.path.as_str(), "thumbnail": thumbnail}));
        }
        if out.is_json() {
            out.json(&listed);
        }
        Ok(exit)
    }
}

#[derive(clap::Args)]
pub(super) struct Allow {
    /// Only show them
    #[arg(long, conflicts_with = "revoke")]
    dry_run: bool,
    /// Take back all that was allowed in this project
    #[arg(long)]
    revoke: bool,
}

impl Allow {
    fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.open_with(Storage::Memory)?, &context.out);
        let commands = db.commands()?;
        if self.revoke {
            db.revoke_commands()?;
        } else if !self.dry_run && !commands.is_empty() {
            db.allow_commands()?;
        }
        let is_allowed = db.commands_allowed()?;
        if out.is_json() {
            out.json(&json!({"allowed": is_allowed, "commands": commands.iter().map(describe).collect::<Vec<_>>()}));
        } else if commands.is_empty() {
            out.note("Assets.toml names no commands");
        } else {
            for command in &commands {
                let extensions = match command.extensions.join(", .") {
                    list if list.is_empty() => list,
                    list => format!(" (.{list})"),
                };
                out.line(format!("{}{extensions}: {}", command.name, json!(command.arguments)));
                command.settings.iter().for_each(|(name, value)| out.line(format!("  {name} = {value}")));
            }
            let state = if is_allowed { "may run" } else { "may not run; `assetdb allow` allows it" };
            out.note(format!("{} {state}", counted(commands.len() as u64, "command")));
        }
        Ok(Exit::Done)
    }
}

fn describe(command: &ProjectCommand) -> Value {
    json!({"name": command.name, "extensions": command.extensions, "command": command.arguments, "settings": command.settings})
}
