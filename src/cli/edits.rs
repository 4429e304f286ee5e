//! `label`, `set`, `mv`, `cp`, `rm`, `replace`, `fix` and `lock`.

use std::io::Write;
use std::path::Path;

use super::{Context, Exit, advice};
use crate::model::{AssetRef, Error, Guid, Result};
use crate::wire;
use crate::{AssetDb, EditOptions, Edited, FixOptions, SidecarEdit, Step, StepKind, Storage};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add or remove labels
    #[command(subcommand)]
    Label(Label),
    /// Change import settings
    #[command(override_usage = "assetdb set [OPTIONS] <ASSET>... <KEY=VALUE>...")]
    Set {
        /// Assets or folders, then settings; `handler=NAME` chooses the handler
        #[arg(value_name = "ASSET|KEY=VALUE", required = true)]
        words: Vec<String>,
        /// Take a setting out of the sidecar
        #[arg(long, value_name = "KEY")]
        unset: Vec<String>,
        /// Change the settings of this variant only
        #[arg(long, value_name = "NAME")]
        variant: Option<String>,
        #[command(flatten)]
        mode: Mode,
    },
    /// Move or rename assets and folders, keeping GUIDs and repairing paths
    Mv(Transfer),
    /// Copy assets and folders, with new GUIDs
    Cp(Transfer),
    /// Delete assets and folders that nothing else uses
    Rm {
        #[arg(value_name = "ASSET", required = true)]
        assets: Vec<String>,
        /// Delete them even if something does
        #[arg(short, long)]
        force: bool,
        #[command(flatten)]
        mode: Mode,
    },
    /// Point every reference to one asset at another
    Replace {
        /// The asset that is used now; it stays
        from: String,
        /// The asset to use in its place
        to: String,
        /// Go on even if the two differ in type, or some references cannot be rewritten
        #[arg(short, long)]
        force: bool,
        #[command(flatten)]
        mode: Mode,
    },
    /// Repair duplicate GUIDs, damaged or missing sidecars, and paths to files that were moved by hand
    Fix {
        /// This file, or each in this folder, keeps its GUID where others claim it too
        #[arg(long, value_name = "ASSET")]
        keep: Vec<String>,
        /// Also delete the sidecars that have no file
        #[arg(long)]
        orphans: bool,
        #[command(flatten)]
        mode: Mode,
    },
    /// Write the registry for committing, AssetRegistry.ron
    Lock,
}

#[derive(clap::Subcommand)]
pub(super) enum Label {
    /// Add labels to an asset, or to each in a folder
    Add(Labels),
    /// Remove labels from an asset, or from each in a folder
    #[command(alias = "rm")]
    Remove(Labels),
}

#[derive(clap::Args)]
pub(super) struct Labels {
    #[arg(value_name = "ASSET")]
    asset: String,
    /// Labels; further assets or folders may come before them
    #[arg(value_name = "LABEL", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Args)]
pub(super) struct Transfer {
    /// Assets or folders
    #[arg(value_name = "FROM", required = true)]
    from: Vec<String>,
    /// The new path; or the folder to go into, if it exists, ends in a slash or has to take several
    #[arg(value_name = "TO")]
    to: String,
    /// In a Unity or Godot project: go on even if some references cannot be rewritten
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    mode: Mode,
}

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct Mode {
    /// List what would be done, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// With --dry-run: show the changes to text as a unified diff
    #[arg(long, requires = "dry_run")]
    diff: bool,
}

impl Mode {
    fn open(self, context: &Context) -> Result<AssetDb> {
        let db = context.open_for_edit(self.dry_run)?;
        if !self.dry_run {
            db.require_editable().map_err(|refusal| advice::added_to(refusal, advice::WRITE))?;
        }
        Ok(db)
    }

    fn options(self) -> EditOptions {
        EditOptions::new().dry_run(self.dry_run).diff(self.diff)
    }
}

impl Context {
    /// A dry run makes no library, and nor does an edit that is bound to be refused.
    fn open_for_edit(&self, is_dry_run: bool) -> Result<AssetDb> {
        let db = self.open_with(Storage::DiskIfPresent)?;
        if is_dry_run || db.require_editable().is_err() { Ok(db) } else { self.open() }
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Label(Label::Add(labels)) => labels.run(context, SidecarEdit::add_label),
            Self::Label(Label::Remove(labels)) => labels.run(context, SidecarEdit::remove_label),
            Self::Set { words, unset, variant, mode } => {
                let db = context.open_for_edit(mode.dry_run)?;
                let count =
                    1 + words[1..].iter().take_while(|word| !word.contains('=') || is_path(context, &db, word)).count();
                let mut edit = unset.iter().fold(SidecarEdit::new(), |edit, name| edit.unset(name));
                for word in &words[count..] {
                    let (name, value) = word.split_once('=').ok_or_else(|| no_value(word))?;
                    edit = edit.set(name, value);
                }
                if count == words.len() && unset.is_empty() {
                    return Err(no_value(&words[count - 1]));
                }
                let edit = variant.iter().fold(edit, |edit, name| edit.variant(name));
                edit_sidecars(context, &db, &words[..count], &edit, mode)
            }
            Self::Mv(transfer) => transfer.run(context, AssetDb::mv_with),
            Self::Cp(transfer) => transfer.run(context, AssetDb::cp_with),
            Self::Rm { assets, force, mode } => {
                let db = mode.open(context)?;
                let names = targets(context, &db, &assets);
                let remove = |options| db.rm_with(&references(&names), &options);
                match remove(mode.options().force(force)) {
                    Ok(edited) => Ok(show(context, edited, mode)),
                    Err(refusal @ Error::Refused(_))
                        if !force && remove(EditOptions::new().force(true).dry_run(true)).is_ok() =>
                    {
                        Err(advice::added_to(refusal, advice::FORCE))
                    }
                    Err(error) => Err(error),
                }
            }
            Self::Replace { from, to, force, mode } => {
                let db = mode.open(context)?;
                let names = targets(context, &db, &[from, to]);
                let replace = |options| db.replace(&names[0], &names[1], &options);
                match replace(mode.options().force(force)) {
                    Ok(edited) => Ok(show(context, edited, mode)),
                    Err(refusal @ Error::Refused(_))
                        if !force && replace(EditOptions::new().force(true).dry_run(true)).is_ok() =>
                    {
                        Err(advice::added_to(refusal, advice::FORCE_REPLACE))
                    }
                    Err(error) => Err(error),
                }
            }
            Self::Fix { keep, orphans, mode } => {
                let db = mode.open(context)?;
                let options = FixOptions::new().dry_run(mode.dry_run).diff(mode.diff).orphans(orphans);
                let options = targets(context, &db, &keep).iter().fold(options, |options, path| options.keep(path));
                let edited = db.fix(&options)?;
                let is_undecided = edited.has_errors();
                let exit = show(context, edited, mode);
                context.out.hint(is_undecided.then_some(advice::FIX));
                Ok(exit)
            }
            Self::Lock => Ok(show(context, context.open_for_edit(false)?.write_registry()?, Mode::default())),
        }
    }
}

/// `dupes --merge`.
pub(super) fn merge_dupes(context: &Context, force: bool, mode: Mode) -> Result<Exit> {
    Ok(show(context, mode.open(context)?.merge_dupes(&mode.options().force(force))?, mode))
}

impl Labels {
    fn run(self, context: &Context, change: fn(SidecarEdit, &str) -> SidecarEdit) -> Result<Exit> {
        let db = self.mode.open(context)?;
        // A label may be a folder's bare name, such as `ui`, but a mistyped path must not become one.
        let is_asset = |word: &&String| {
            let path = context.path(&db, word).map(|path| db.root().join(path));
            let is_in_project = match word.trim_end_matches(['/', '\\']) {
                trimmed if trimmed.contains(['/', '\\']) => {
                    path.is_ok_and(|path| path.parent().is_some_and(Path::is_dir))
                }
                trimmed => path.is_ok_and(|path| path.is_file() || trimmed != *word),
            };
            is_in_project || word.parse::<Guid>().is_ok()
        };
        let (assets, labels) = self.words.split_at(self.words.iter().take_while(is_asset).count());
        if labels.is_empty() {
            return Err(Error::invalid("all of these name assets; give a label after them"));
        }
        let edit = labels.iter().fold(SidecarEdit::new(), |edit, label| change(edit, label));
        edit_sidecars(context, &db, &[&[self.asset], assets].concat(), &edit, self.mode)
    }
}

impl Transfer {
    fn run(
        self,
        context: &Context,
        transfer: fn(&AssetDb, &[AssetRef], &str, &EditOptions) -> Result<Edited>,
    ) -> Result<Exit> {
        let db = self.mode.open(context)?;
        let slash = if wire::names_a_folder(&self.to) { "/" } else { "" };
        let (from, to) = (targets(context, &db, &self.from), format!("{}{slash}", context.path(&db, &self.to)?));
        let transfer = |options| transfer(&db, &references(&from), &to, &options);
        match transfer(self.mode.options().force(self.force)) {
            Ok(edited) => Ok(show(context, edited, self.mode)),
            Err(refusal @ Error::Refused(_))
                if !self.force
                    && !db.is_editable()
                    && transfer(EditOptions::new().force(true).dry_run(true)).is_ok() =>
            {
                Err(advice::added_to(refusal, advice::FORCE_TRANSFER))
            }
            Err(error) => Err(error),
        }
    }
}

fn no_value(word: &str) -> Error {
    Error::invalid(format!("`{word}` is not a setting; write KEY=VALUE after the assets, or --unset KEY"))
}

fn is_path(context: &Context, db: &AssetDb, argument: &str) -> bool {
    context.path(db, argument).is_ok_and(|path| db.root().join(path).exists())
}

/// Each argument as a path from the project root if it names a file or folder, else as it is.
fn targets(context: &Context, db: &AssetDb, arguments: &[String]) -> Vec<String> {
    let existing = |argument| context.path(db, argument).ok().filter(|path| db.root().join(path).exists());
    arguments
        .iter()
        .map(|argument| existing(argument).map_or_else(|| argument.clone(), |path| path.to_string()))
        .collect()
}

fn references(names: &[String]) -> Vec<AssetRef<'_>> {
    names.iter().map(Into::into).collect()
}

fn edit_sidecars(
    context: &Context,
    db: &AssetDb,
    arguments: &[String],
    edit: &SidecarEdit,
    mode: Mode,
) -> Result<Exit> {
    let names = targets(context, db, arguments);
    let mut edited = db.edit(&references(&names), edit, &mode.options())?;
    let is_one_asset = matches!(&names[..], [name] if !db.root().join(name).is_dir());
    if context.out.is_json()
        && is_one_asset
        && !(mode.dry_run || edited.has_errors())
        && let Some(asset) = edited.assets.pop()
    {
        context.out.json(&wire::Asset::from(asset));
        return Ok(Exit::Done);
    }
    Ok(show(context, edited, mode))
}

fn show(context: &Context, edited: Edited, mode: Mode) -> Exit {
    let (out, exit) = (&context.out, Exit::no_if(edited.has_errors()));
    if out.is_json() {
        out.json(&wire::Edited::from(edited));
        return exit;
    }
    edited.steps.iter().for_each(|step| out.line(describe(step, mode)));
    if let Some(diff) = &edited.diff {
        out.write(|to| to.write_all(diff.as_bytes()));
    }
    out.complain(&edited.problems);
    if edited.steps.is_empty() && exit == Exit::Done {
        out.note("nothing to change");
    }
    exit
}

fn describe(step: &Step, mode: Mode) -> String {
    let (done, planned) = match step.kind {
        StepKind::Moved => ("moved", "would move"),
        StepKind::Copied => ("copied", "would copy"),
        StepKind::Removed => ("removed", "would remove"),
        StepKind::Repaired => ("repaired", "would repair"),
        StepKind::Written => ("wrote", "would write"),
        StepKind::Kept => ("kept", "would keep"),
    };
    let (verb, path) = (if mode.dry_run { planned } else { done }, &step.path);
    match (step.kind, &step.detail) {
        (StepKind::Moved | StepKind::Copied, Some(from)) => format!("{verb} {from} -> {path}"),
        (_, Some(detail)) => format!("{verb} {path}: {detail}"),
        (_, None) => format!("{verb} {path}"),
    }
}
