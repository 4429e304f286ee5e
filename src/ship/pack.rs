//! Packing, from the diff pass to the report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::options::PackOptions;
use super::select::{Selection, select};
use super::variants::shipped_variants;
use super::write::{PackSize, write_payloads};
use crate::model::{AssetId, AssetType, Error, Report, Result, Severity, SyncOptions};
use crate::pack::{Base, PackWriter};
use crate::pass::{Mode, Request};
use crate::runtime::PackId;
use crate::snapshot;
use crate::sync::{imports, passes};
use crate::tree::os;
use crate::workspace::Workspace;

/// What [`AssetDb::pack`](crate::AssetDb::pack) wrote.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PackReport {
    /// The id that ties its two files together.
    pub id: PackId,
    /// For a patch, the pack that it applies to.
    pub base: Option<PackId>,
    /// The assets in it. A patch has only those that were added or changed.
    pub assets: u64,
    /// The assets that a patch takes away from its base.
    pub removed: u64,
    /// The length of `index.bin`.
    pub index_size: u64,
    /// The length of `data.pack`.
    pub data_size: u64,
    /// What each type of asset takes.
    pub by_type: BTreeMap<AssetType, PackSize>,
    /// What each folder's own files take.
    pub by_folder: BTreeMap<String, PackSize>,
    /// What was cooked first. Its problems are those that [`PackOptions::allow_missing`] let pass, and the
    /// packed files whose references could not all be read.
    pub cooking: Report,
}

/// The outcome of [`AssetDb::try_pack`](crate::AssetDb::try_pack).
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub enum PackOutcome {
    /// The pack is in its folder.
    Written(PackReport),
    /// Nothing was written, because of the report's problems.
    Refused(Report),
}

impl PackOutcome {
    /// With a refusal as an error that names each cause.
    pub(crate) fn into_result(self) -> Result<PackReport> {
        match self {
            Self::Written(report) => Ok(report),
            Self::Refused(report) => {
                let causes: String = report.problems.iter().map(|problem| format!("\n{problem}")).collect();
                Err(Error::refused(format!(
                    "nothing was packed; repair or exclude these, or allow what is missing:{causes}"
                )))
            }
        }
    }
}

pub(crate) fn pack(workspace: &Workspace, dir: &Path, options: &PackOptions) -> Result<PackOutcome> {
    let alignment = options.checked_alignment()?;
    check_destination(workspace, dir, &options.bases)?;
    let base = Base::open(&options.bases)?;
    let variants = shipped_variants(options, &base)?;

    let (selection, mut cooking) = cook_selection(workspace, options, &variants)?;
    let severity = if options.allow_missing { Severity::Warning } else { Severity::Error };
    cooking.problems = selection.obstacles.into_iter().map(|problem| problem.with_severity(severity)).collect();
    if cooking.has_errors() {
        return Ok(PackOutcome::Refused(cooking));
    }
    cooking.problems.extend(selection.warnings);

    if selection.unsaved > 0 {
        cooking.notes.push(format!(
            "no sidecar holds the GUID of {} of the packed assets, so another checkout may give them other ones\n\
                 Run `assetdb sync`, and commit the sidecars.",
            selection.unsaved
        ));
    }

    let shipped: FxHashSet<_> = selection.items.iter().map(|item| item.entry.guid).collect();
    let removed: Vec<_> = base.guids().filter(|guid| !shipped.contains(guid)).collect();
    let mut writer = PackWriter::create(dir, alignment)?;
    let written = write_payloads(workspace, &mut writer, selection.items, &variants, &base, options)?;

    let mut by_type = BTreeMap::new();
    let mut by_folder = BTreeMap::new();
    for (entry, size) in &written {
        *by_type.entry(entry.asset_type).or_default() += *size;
        *by_folder.entry(entry.path.folder().to_owned()).or_default() += *size;
    }
    let header = writer.finish(written.into_iter().map(|(entry, _)| entry).collect(), &removed, base.id)?;
    Ok(PackOutcome::Written(PackReport {
        id: header.id,
        base: header.base,
        assets: header.assets.into(),
        removed: removed.len() as u64,
        index_size: header.index_size,
        data_size: header.data_size,
        by_type,
        by_folder,
        cooking,
    }))
}

/// Selects and cooks in turns, since a cook may reveal that its asset needs more.
fn cook_selection(workspace: &Workspace, options: &PackOptions, variants: &[String]) -> Result<(Selection, Report)> {
    let named = variants.iter().filter(|name| !name.is_empty()).cloned().collect();
    let mut sync = SyncOptions { variants: named, shard: None, ..options.sync.clone() };
    let mut report = passes::check_options(workspace, &sync)?;
    report
        .absorb(passes::catch_up(workspace, &workspace.lock()?, &Request::with_options(Mode::Refresh, &sync))?.report);

    let mut tried = FxHashSet::default();
    loop {
        let mut selection = snapshot::read(workspace, |snapshot| select(snapshot, options, variants))?;
        selection.stale.retain(|&id| tried.insert(id));
        if selection.stale.is_empty() {
            return Ok((selection, report));
        }
        let (with_default, without) = split_by_default_variant(workspace, selection.stale, variants)?;
        for (ids, skips_default_variant) in [(with_default, false), (without, true)] {
            if !ids.is_empty() {
                sync.skips_default_variant = skips_default_variant;
                imports::import_in_series(workspace, &ids, &mut sync, &mut report)?;
            }
        }
    }
}

/// Those of `ids` whose default variant must be cooked, and the others. Even if that variant is not
/// shipped, it is the one in which a command finds an asset's parts and references.
fn split_by_default_variant(
    workspace: &Workspace,
    ids: Vec<AssetId>,
    variants: &[String],
) -> Result<(Vec<AssetId>, Vec<AssetId>)> {
    if variants.iter().any(String::is_empty) {
        return Ok((ids, Vec::new()));
    }
    let mut finding = FxHashSet::<AssetId>::default();
    workspace.read(|reader| {
        for command in workspace.setup()?.config.commands.iter().filter(|command| command.has_findings()) {
            for (path, _) in reader.uncooked_by(&command.name)? {
                finding.extend(reader.id_at(path.as_str())?);
            }
        }
        Ok(ids.into_iter().partition(|id| finding.contains(id)))
    })
}

fn check_destination(workspace: &Workspace, dir: &Path, bases: &[PathBuf]) -> Result<()> {
    let real = os::resolved(dir);
    let shown = dir.display();
    if workspace
        .reload_setup()?
        .layout
        .sources
        .iter()
        .any(|root| real.starts_with(os::resolved(&workspace.on_disk(root))))
    {
        return Err(Error::Refused(format!("{shown} is among the project's sources; put the pack in another folder")));
    }
    if bases.iter().any(|base| os::resolved(base) == real) {
        return Err(Error::Refused(format!("a patch in {shown} would replace its own base; choose another folder")));
    }
    Ok(())
}
