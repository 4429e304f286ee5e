//! `why`, `unused` and `impact`, and the arguments of `size` and `dupes`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use super::human::{bytes, counted, grouped};
use super::output::Output;
use super::{Context, Exit, advice, edits, weight};
use crate::model::{AssetPath, Error, Guid, Problem, ProblemCode, Result};
use crate::wire;
use crate::{AssetDb, Impact, Storage, Unused, UnusedOptions};

/// How many of the reasons for doubt are spelled out. `--json` has all.
const DOUBTS_SHOWN: usize = 10;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show the shortest chain of references from one asset to another
    Why {
        /// Where the chain starts; if it is the only asset given, where the chain from a root ends
        from: String,
        /// Where the chain ends
        to: Option<String>,
    },
    /// List the assets that no root reaches
    Unused {
        /// List only what lies in these folders
        #[arg(value_name = "FOLDER")]
        folders: Vec<String>,
        /// Never list what this glob matches, or what that needs; may be repeated
        #[arg(long, value_name = "GLOB")]
        keep: Vec<String>,
        /// Look inside this embedded package or add-on too; may be repeated
        #[arg(long = "own-package", value_name = "GLOB")]
        own_packages: Vec<String>,
        /// List the less certain assets instead, each with the string that resembles it
        #[arg(long, conflicts_with = "set_apart")]
        probably: bool,
        /// Start from this asset or folder, in place of the project's own roots; may be repeated
        #[arg(long = "root", value_name = "ASSET")]
        roots: Vec<String>,
        /// Show sizes, the largest first, even when the output is not a terminal
        #[arg(long)]
        sizes: bool,
        /// List the assets that were set apart instead, each with the reason
        #[arg(long)]
        set_apart: bool,
    },
    /// Show the source bytes that an asset pulls in, or that the game ships
    Size {
        /// A path or a GUID [default: all that ships, by root and by bundle]
        asset: Option<String>,
        /// How many rows of each table to show
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// List files with equal content, by bytes wasted
    Dupes {
        /// Show sizes and which copies are used, even when the output is not a terminal
        #[arg(long, conflicts_with = "merge")]
        sizes: bool,
        /// Keep one of each group whose settings agree, point all references at it, and delete the others
        #[arg(long)]
        merge: bool,
        /// Also delete copies that a computed name or an unreadable file may use
        #[arg(short, long, requires = "merge")]
        force: bool,
        #[command(flatten)]
        mode: edits::Mode,
    },
    /// Show what a git change touches
    Impact {
        /// The revision before the change, or a range such as main...HEAD
        #[arg(value_name = "REV")]
        base: String,
        /// The revision after it [default: the working tree]
        #[arg(value_name = "REV")]
        head: Option<String>,
        /// Plain text, or Markdown for a pull request
        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let out = &context.out;
        match self {
            Self::Why { from, to } => return why(context, &from, to.as_deref()),
            Self::Unused { folders, keep, own_packages, probably, roots, sizes, set_apart } => {
                let db = context.fresh()?;
                let roots = roots.iter().map(|root| root_assets(context, &db, root)).collect::<Result<Vec<_>>>()?;
                let mut options = keep.iter().fold(UnusedOptions::new(), |options, glob| options.keep(glob));
                options = own_packages.iter().fold(options, |options, glob| options.own_package(glob));
                for folder in folders.iter().filter(|folder| *folder != "." || context.dir() != db.root()) {
                    options = options.folder(context.path(&db, folder)?.as_str());
                }
                let roots = Vec::from_iter(roots.into_iter().flatten().map(Into::into));
                let mut answer = db.unused_with(&roots, &options)?;
                if answer.lacks_roots {
                    answer.incomplete[0].message += &format!(" {}", advice::ROOTS);
                }
                if out.is_json() {
                    out.json(&wire::analysis::Unused::from(answer));
                } else {
                    print_unused(out, answer, sizes || out.is_terminal(), set_apart, probably);
                }
            }
            Self::Size { asset: Some(asset), limit } => weight::size(context, &asset, limit)?,
            Self::Size { asset: None, limit } => weight::shipped(context, limit)?,
            Self::Dupes { merge: true, force, mode, .. } => return edits::merge_dupes(context, force, mode),
            Self::Dupes { sizes, .. } => weight::dupes(context, sizes)?,
            Self::Impact { base, head, format } => {
                let impact = context.open_with(Storage::Memory)?.impact(&base, head.as_deref())?;
                match format {
                    _ if out.is_json() => out.json(&wire::analysis::Impact::from(impact)),
                    Format::Markdown => out.write(|to| to.write_all(impact.markdown().as_bytes())),
                    Format::Text => print_impact(out, &impact),
                }
            }
        }
        Ok(Exit::Done)
    }
}

fn why(context: &Context, from: &str, to: Option<&str>) -> Result<Exit> {
    let (db, out) = (context.fresh()?, &context.out);
    let (first, second) = (context.asset(&db, from)?, to.map(|to| context.asset(&db, to)).transpose()?);
    let chain = match &second {
        Some(second) => db.why(&first, second)?,
        None => db.why_used(&first)?,
    };
    let Some(chain) = chain else {
        if out.is_json() {
            out.assets(Vec::new());
        }
        out.note(match second {
            Some(second) if db.why(&second, &first)?.is_some() => {
                format!("{} does not need {}, but is needed by it", first.path, second.path)
            }
            Some(second) => format!("{} does not need {}", first.path, second.path),
            None => wire::analysis::why_unreached(&db.unused(&[])?, &first),
        });
        return Ok(Exit::No);
    };
    if out.is_json() {
        out.json(&wire::analysis::why(chain));
    } else {
        chain.steps.iter().for_each(|step| out.line(place(&step.file, step.line)));
        chain.assets.last().iter().for_each(|last| out.line(&last.path));
    }
    Ok(Exit::Done)
}

fn place(file: &AssetPath, line: Option<u32>) -> String {
    line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
}

/// The asset that a `--root` names, or all those in the folder that it names.
fn root_assets(context: &Context, db: &AssetDb, argument: &str) -> Result<Vec<Guid>> {
    match context.asset(db, argument) {
        Err(error @ Error::NotFound { .. }) => {
            let inside = db.assets_in(context.path(db, argument)?.as_str())?;
            if inside.is_empty() { Err(error) } else { Ok(inside.iter().map(|asset| asset.guid).collect()) }
        }
        found => Ok(vec![found?.guid]),
    }
}

fn print_unused(out: &Output, mut answer: Unused, with_sizes: bool, lists_set_apart: bool, lists_probable: bool) {
    if lists_set_apart || lists_probable {
        let entries = if lists_probable { &answer.probably_unused } else { &answer.set_apart };
        entries.iter().for_each(|entry| out.line(format!("{}  ({})", entry.asset.path, entry.detail())));
    } else if with_sizes {
        answer.unused.sort_by_key(|asset| Reverse(asset.size));
        answer.unused.iter().for_each(|asset| out.captioned(format!("{:>10}  ", bytes(asset.size)), &asset.path));
    } else {
        answer.unused.iter().for_each(|asset| out.line(&asset.path));
    }

    if !answer.roots.is_empty() {
        let total = bytes(answer.unused.iter().map(|asset| asset.size).sum());
        let (unused, roots) =
            (counted(answer.unused.len() as u64, "unused asset"), counted(answer.roots.len() as u64, "root"));
        out.note(format!("{unused}, {total}, from {roots}"));
    }
    if !answer.probably_unused.is_empty() && !lists_probable {
        let total = bytes(answer.probably_unused.iter().map(|entry| entry.asset.size).sum());
        let count = counted(answer.probably_unused.len() as u64, "asset");
        out.note(format!("probably unused too: {count}, {total}\n`--probably` lists them."));
    }
    let mut reasons = BTreeMap::new();
    answer.set_apart.iter().for_each(|entry| *reasons.entry(entry.reason).or_insert(0) += 1);
    if !reasons.is_empty() && !lists_set_apart {
        let reasons: Vec<_> = reasons.iter().map(|(reason, count)| format!("{} {reason}", grouped(*count))).collect();
        out.note(format!("set apart, as they may be needed: {}\n`--set-apart` lists them.", reasons.join(", ")));
    }

    let is_pointer = |problem: &Problem| problem.code == ProblemCode::LfsPointer;
    let (pointers, others): (Vec<_>, Vec<_>) = answer.incomplete.into_iter().partition(is_pointer);
    if !pointers.is_empty() {
        out.warn(format!(
            "the list is incomplete: the references of {} are unknown\nRun `git lfs pull` before you delete anything.",
            counted(pointers.len() as u64, "Git LFS pointer")
        ));
    }
    others
        .iter()
        .take(DOUBTS_SHOWN)
        .for_each(|problem| out.warn(format!("the list is incomplete: {problem}").replace("\n  ", "\n")));
    if others.len() > DOUBTS_SHOWN {
        out.note(format!("and {}; `--json` lists all", counted((others.len() - DOUBTS_SHOWN) as u64, "more warning")));
    }
}

fn print_impact(out: &Output, impact: &Impact) {
    let row = |word: &str, text: String| out.captioned(format!("{word:<10}"), text);
    for change in &impact.changes {
        let from = change.from.as_ref().map_or_else(String::new, |from| format!(" (from {from})"));
        row(change.kind.as_str(), format!("{}{from}", change.path));
    }
    let is_scene = |path: &&AssetPath| impact.scenes.binary_search(path).is_ok();
    impact.affected.iter().filter(|path| !is_scene(path)).for_each(|path| row("affected", path.to_string()));
    impact.scenes.iter().for_each(|path| row("scene", path.to_string()));
    impact.guid_changed.iter().for_each(|path| row("new GUID", path.to_string()));
    for reference in &impact.broken {
        let history = reference.history(AssetPath::to_string);
        row("broken", format!("{} refers to {}{history}", place(&reference.file, reference.line), reference.written));
    }
    out.note(format!(
        "{} changed, {} affected, {}, {}; {} {}",
        grouped(impact.changes.len() as u64),
        grouped(impact.affected.len() as u64),
        counted(impact.scenes.len() as u64, "scene"),
        counted(impact.broken.len() as u64, "broken reference"),
        bytes(impact.bytes_gained.unsigned_abs()),
        if impact.bytes_gained < 0 { "lost" } else { "gained" },
    ));
}
