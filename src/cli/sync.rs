//! `sync`, `status` and `reimport`.

use std::num::NonZeroUsize;

use clap::builder::FalseyValueParser;

use super::human::{counted, grouped};
use super::{Context, Exit, advice};
use crate::model::{ChangeKind, Error, Guid, Report, Result};
use crate::wire;
use crate::{Storage, SyncOptions};

/// The hidden command that tries one cook apart, after a codec took a whole process down.
pub(super) const IMPORT_ALONE: &str = "import-alone";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Find what changed, then import it
    Sync {
        #[command(flatten)]
        pass: PassOptions,
        #[command(flatten)]
        import: ImportOptions,
        /// Cook only share K of N, counted from 1, into the team cache
        #[arg(long, value_name = "K/N", value_parser = shard)]
        shard: Option<(u32, u32)>,
    },
    /// Show what `sync` would do, and write nothing
    Status {
        #[command(flatten)]
        pass: PassOptions,
        /// Count the imports of this variant too
        #[arg(long = "variant", value_name = "NAME")]
        variants: Vec<String>,
    },
    /// Cook assets again, even if nothing changed
    Reimport {
        /// An asset, or a folder of them
        #[arg(value_name = "ASSET", required = true)]
        assets: Vec<String>,
        #[command(flatten)]
        import: ImportOptions,
    },
    #[command(name = IMPORT_ALONE, hide = true)]
    ImportAlone { guid: Guid, variant: Option<String> },
}

#[derive(clap::Args)]
pub(super) struct PassOptions {
    /// Update the catalog, but cook nothing
    #[arg(long)]
    no_import: bool,
    /// Read every source again, trusting no timestamp
    #[arg(long)]
    rehash: bool,
}

impl PassOptions {
    pub fn apply(&self, options: SyncOptions) -> SyncOptions {
        options.import(!self.no_import).rehash(self.rehash)
    }
}

#[derive(clap::Args)]
pub(super) struct ImportOptions {
    /// Cook on N threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Cook this variant too; may be repeated
    #[arg(long = "variant", value_name = "NAME")]
    variants: Vec<String>,
    /// The team cache: a file://, http(s):// or s3:// address
    // The address may hold a password, which `--help` must not show.
    #[arg(long, value_name = "URL", env = "ASSETDB_CACHE", hide_env_values = true)]
    cache: Option<String>,
    /// Download from the team cache, but never upload
    #[arg(long, env = "ASSETDB_CACHE_READ_ONLY", hide_env_values = true, value_parser = FalseyValueParser::new())]
    cache_read_only: bool,
}

impl ImportOptions {
    pub fn apply(&self, options: SyncOptions) -> SyncOptions {
        let mut options =
            self.variants.iter().fold(options, SyncOptions::variant).cache_read_only(self.cache_read_only);
        if let Some(jobs) = self.jobs {
            options = options.jobs(jobs.get());
        }
        // CI systems pass an unset secret as an empty variable.
        if let Some(url) = self.cache.as_ref().filter(|url| !url.is_empty()) {
            options = options.cache(url);
        }
        options
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Sync { pass, import, shard } => {
                let mut options = import.apply(pass.apply(context.sync_options()));
                if let Some((share, shares)) = shard {
                    options = options.shard(share, shares);
                }
                let db = context.open()?;
                let report = db.sync_with(&options).map_err(|error| match error {
                    Error::Invalid(_) if shard.is_some() => advice::added_to(error, advice::SHARD),
                    other => other,
                })?;
                let hints: Vec<_> = advice::for_fix(&report.problems).collect();
                let exit = context.out.report(report, context.elapsed());
                if db.is_editable() && !context.out.is_json() {
                    hints.into_iter().for_each(|hint| context.out.hint(Some(hint)));
                }
                Ok(exit)
            }
            Self::Status { pass, variants } => {
                let options = variants.iter().fold(pass.apply(SyncOptions::new()), SyncOptions::variant);
                Ok(print_status(context, context.open_with(Storage::DiskIfPresent)?.status(&options)?))
            }
            Self::Reimport { assets, import } => {
                let db = context.fresh_for_cooking()?;
                let (folders, files): (Vec<_>, _) = assets.into_iter().partition(|name| context.is_folder(&db, name));
                let (mut assets, lookups) = context.assets(&db, &files)?;
                for folder in folders {
                    assets.extend(db.assets_in(context.path(&db, &folder)?.as_str())?);
                }
                let assets = Vec::from_iter(assets.iter().map(Into::into));
                let report = db.reimport(&assets, &import.apply(context.sync_options()))?;
                Ok(context.out.report(report, context.elapsed()).max(lookups))
            }
            Self::ImportAlone { guid, variant } => {
                context.open()?.import_alone(guid, variant.as_deref().filter(|name| !name.is_empty()))?;
                Ok(Exit::Done)
            }
        }
    }
}

fn print_status(context: &Context, report: Report) -> Exit {
    let out = &context.out;
    if out.is_json() {
        let exit = out.remarks(&report);
        out.json(&wire::Report::with_changes(report));
        return exit;
    }
    for change in &report.changes {
        let text = match (&change.detail, change.kind) {
            (Some(old), ChangeKind::Moved) => format!("{old} -> {}", change.path),
            (Some(reason), _) => format!("{} ({reason})", change.path),
            (None, _) => change.path.to_string(),
        };
        out.captioned(format!("{:<9}", change.kind), text);
    }
    let exit = out.remarks(&report);
    let parts: Vec<String> = ChangeKind::ALL
        .iter()
        .map(|&kind| (kind, report.changes.iter().filter(|change| change.kind == kind).count() as u64))
        .filter(|&(_, count)| count > 0)
        .map(|(kind, count)| match kind {
            ChangeKind::Sidecar => format!("{} to write", counted(count, "sidecar")),
            ChangeKind::Import => format!("{} to import", grouped(count)),
            _ => format!("{} {kind}", grouped(count)),
        })
        .collect();
    let pending = if parts.is_empty() { "nothing to do".to_owned() } else { parts.join(", ") };
    out.line(format!("{}: {pending}", counted(report.assets, "asset")));
    exit
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    text.split_once('/')
        .and_then(|(share, shares)| Some((share.parse().ok()?, shares.parse().ok()?)))
        .filter(|(share, shares)| (1..=*shares).contains(share))
        .ok_or("expected K/N with K from 1 to N, such as 2/4")
}
