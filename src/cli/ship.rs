//! `pack`, `inspect` and `gc`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::human::{bytes, counted, duration, grouped};
use super::output::Output;
use super::sync::ImportOptions;
use super::{Context, Exit};
use crate::model::{Error, Result};
use crate::runtime::{Compression, Pack};
use crate::wire::ship as wire;
use crate::{AssetDb, PackOptions, PackOutcome, PackReport, PackSize};

/// Sizes are added up to folders of this depth, such as `Assets/Props`. The JSON has every folder.
const FOLDER_DEPTH: usize = 2;
const FOLDERS_SHOWN: usize = 12;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write cooked assets to index.bin and data.pack, for a shipped game
    Pack(Box<Packing>),
    /// List what a pack holds
    Inspect {
        /// The folder with index.bin and data.pack
        #[arg(value_hint = ValueHint::DirPath)]
        pack: PathBuf,
        /// Check every byte of both files
        #[arg(long)]
        verify: bool,
    },
    /// Trim the local store of superseded artifacts
    Gc {
        /// Keep this much, such as 2GB [default: store_limit in Assets.toml]
        #[arg(long, value_name = "SIZE", value_parser = size)]
        limit: Option<u64>,
    },
}

#[derive(clap::Args)]
#[command(mut_arg("variants", |option| option.help("Ship this variant too; may be repeated")))]
pub(super) struct Packing {
    /// The folder to write, outside the source directories
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Ship what this asset, folder or glob reaches; may be repeated [default: roots in Assets.toml, or all]
    #[arg(long = "root", value_name = "ASSET")]
    roots: Vec<String>,
    /// Ship every asset, even if Assets.toml has roots
    #[arg(long, conflicts_with = "roots")]
    all: bool,
    /// Leave these out, and whatever only they reach; may be repeated
    #[arg(long = "exclude", value_name = "GLOB")]
    excludes: Vec<String>,
    /// Go on past missing references and assets that failed
    #[arg(long)]
    allow_missing: bool,
    /// Write a patch over this pack; repeat it for each earlier patch, in order
    #[arg(long = "base", value_name = "DIR", value_hint = ValueHint::DirPath)]
    bases: Vec<PathBuf>,
    /// Compress each payload that shrinks by it
    #[arg(long, value_name = "METHOD", default_value = "none", value_parser = compression())]
    compress: Compression,
    /// Start each payload on a multiple of this power of two [default: 256]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    align: Option<u64>,
    /// Ship only the variants named by --variant
    #[arg(long, requires = "variants")]
    no_default_variant: bool,
    #[command(flatten)]
    import: ImportOptions,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Pack(packing) => packing.run(context),
            // Damage is the answer that was asked for, not a failure to run.
            Self::Inspect { pack, verify } => match inspect(context, &context.file(pack), verify) {
                Err(damage @ Error::Corrupt { .. }) => Ok(context.out.fail_with(Exit::No, &damage)),
                outcome => outcome,
            },
            Self::Gc { limit } => gc(context, limit),
        }
    }
}

impl Packing {
    fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.open()?, &context.out);
        let outcome = db.try_pack(context.file(&self.output), &self.options(context, &db))?;
        let exit = out.remarks(match &outcome {
            PackOutcome::Written(report) => &report.cooking,
            PackOutcome::Refused(refusal) => refusal,
        });
        match outcome {
            PackOutcome::Written(report) if out.is_json() => out.json(&wire::Packed::from(report)),
            PackOutcome::Written(report) => print_sizes(context, &self.output, &report),
            PackOutcome::Refused(refusal) => {
                out.error(format!(
                    "nothing was packed, because of {}\nRepair those assets, leave them out with --exclude, or pass --allow-missing.",
                    counted(refusal.problems.len() as u64, "problem")
                ));
                if out.is_json() {
                    out.json(&wire::Packed::from(refusal));
                }
            }
        }
        Ok(exit)
    }

    fn options(&self, context: &Context, db: &AssetDb) -> PackOptions {
        let mut options = PackOptions::new()
            .everything(self.all)
            .allow_missing(self.allow_missing)
            .compression(self.compress)
            .sync(self.import.apply(context.sync_options()));
        if self.no_default_variant {
            options = options.default_variant(false);
        }
        for root in &self.roots {
            // What is neither a file nor a folder is a GUID or a glob.
            let path = context.path(db, root).ok().filter(|path| db.root().join(path).exists());
            options = options.root(path.as_ref().map_or(root.as_str(), |path| path.as_str()));
        }
        options = self.excludes.iter().fold(options, PackOptions::exclude);
        options = self.bases.iter().map(|base| context.file(base)).fold(options, PackOptions::base);
        self.align.into_iter().fold(options, PackOptions::alignment)
    }
}

fn print_sizes(context: &Context, dir: &Path, report: &PackReport) {
    let mut folders = BTreeMap::<_, PackSize>::new();
    for (folder, size) in &report.by_folder {
        let end = folder.match_indices('/').nth(FOLDER_DEPTH - 1).map_or(folder.len(), |(at, _)| at);
        *folders.entry(if folder.is_empty() { "." } else { &folder[..end] }).or_default() += *size;
    }
    let types = report.by_type.iter().map(|(kind, size)| (kind.as_str(), *size));
    print_table(&context.out, "type", types.collect(), usize::MAX);
    print_table(&context.out, "folder", folders.into_iter().collect(), FOLDERS_SHOWN);

    let counts =
        [(report.removed, "removed"), (report.cooking.imported, "imported"), (report.cooking.from_cache, "from cache")];
    let done: String = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!(", {} {what}", grouped(*count)))
        .collect();
    context.out.line(format!(
        "{}: {} of {} with {}{done} in {}",
        dir.display(),
        if report.base.is_some() { "a patch" } else { "a pack" },
        bytes(report.index_size + report.data_size),
        counted(report.assets, "asset"),
        duration(context.elapsed()),
    ));
}

/// The largest rows first; those past `limit` are added up in one.
fn print_table(out: &Output, heading: &str, mut rows: Vec<(&str, PackSize)>, limit: usize) {
    if rows.is_empty() {
        return;
    }
    rows.sort_by_key(|(_, size)| Reverse(size.stored_bytes));
    if rows.len() > limit {
        let mut others = PackSize::default();
        rows.drain(limit - 1..).for_each(|(_, size)| others += size);
        rows.push(("(others)", others));
    }
    out.captioned(format!("{:>10}  {:>10}  {:>8}  {heading}", "stored", "payload", "assets"), "");
    for (name, size) in rows {
        let (stored, payload) = (bytes(size.stored_bytes), bytes(size.payload_bytes));
        out.line(format!("{stored:>10}  {payload:>10}  {:>8}  {name}", grouped(size.assets)));
    }
    out.line("");
}

fn inspect(context: &Context, dir: &Path, verify: bool) -> Result<Exit> {
    let (pack, out) = (Pack::open(dir)?, &context.out);
    if verify {
        pack.verify()?;
    }
    let (entries, removed) = (pack.entries()?, pack.removed()?);
    if out.is_json() {
        out.json(&wire::Contents::new(&pack, entries, &removed));
        return Ok(Exit::Done);
    }
    for entry in &entries {
        if out.is_terminal() {
            let size = entry.variants.iter().fold(0, |sum, variant| variant.size.saturating_add(sum));
            out.captioned(format!("{}  {:>10}  ", entry.guid, bytes(size)), &entry.path);
        } else {
            out.line(&entry.path);
        }
    }
    let assets = counted(entries.len() as u64, "asset");
    let summary = match pack.base() {
        Some(base) => format!("patch {} over {base}: {assets}, {} removed", pack.id(), grouped(removed.len() as u64)),
        None => format!("pack {}: {assets}", pack.id()),
    };
    out.note(format!("{summary}{}", if verify { ", every byte verified" } else { "" }));
    Ok(Exit::Done)
}

fn gc(context: &Context, limit: Option<u64>) -> Result<Exit> {
    let db = context.open()?;
    // The pass moves the artifacts of deleted assets into the store.
    let report = db.refresh()?;
    let freed = db.gc(limit)?;
    let report = crate::Report { problems: db.problems()?, ..report };
    let exit = context.out.remarks(&report);
    if context.out.is_json() {
        context.out.json(&wire::Trimmed { report: report.into(), freed });
    } else {
        context.out.line(format!("freed {}", bytes(freed)));
    }
    Ok(exit)
}

fn compression() -> impl TypedValueParser<Value = Compression> {
    PossibleValuesParser::new(Compression::ALL.iter().map(|method| method.as_str()))
        .try_map(|name| Compression::from_name(&name).ok_or("unknown method"))
}

fn size(text: &str) -> Result<u64, &'static str> {
    crate::wire::parse_size(text).ok_or("expected a size, such as 4096, 512MB or 10GB")
}
