//! All that is wrong now: what reading found, and what follows from edges and imports.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::checkout::{sidecars_of_absent, without_those_not_checked_out};
use super::view::Snapshot;
use crate::catalog::{FlawedLink, Outcome, Reader};
use crate::import::Findings;
use crate::model::record::Record;
use crate::model::{AssetId, AssetPath, EdgeKind, MissingReference, Problem, ProblemCode, Result};
use crate::tree::FileType;

/// Every problem that stands, by path.
pub(crate) fn problems(snapshot: &Snapshot) -> Result<Vec<Problem>> {
    with_derived(snapshot, snapshot.catalog.stored_problems()?, None)
}

/// What is wrong with one asset or its sidecar.
pub(crate) fn problems_of(snapshot: &Snapshot, asset: &Record) -> Result<Vec<Problem>> {
    with_derived(snapshot, snapshot.catalog.problems_of(asset.path.as_str())?, Some(asset))
}

/// Adds to the `stored` problems of one asset, or of all, those that follow from other rows.
fn with_derived(snapshot: &Snapshot, mut stored: Vec<Problem>, only: Option<&Record>) -> Result<Vec<Problem>> {
    let catalog = snapshot.catalog;
    let lacks_sidecar = |problem: &Problem| problem.code == ProblemCode::MissingSidecar;
    if stored.iter().any(lacks_sidecar) && !snapshot.engine.has_ids(&*snapshot.files) {
        stored.retain(|problem| !lacks_sidecar(problem));
    }
    if stored.iter().any(|problem| problem.code == ProblemCode::OrphanSidecar) {
        let needed: HashSet<_> = sidecars_of_absent(snapshot)?.into_values().collect();
        stored.retain(|problem| problem.code != ProblemCode::OrphanSidecar || !needed.contains(&problem.path));
    }
    let only_id = only.map(|asset| asset.id);
    let links = catalog.flawed_links(only_id)?;
    let mut problems: Vec<_> = links.iter().filter_map(wrong_case).collect();
    for reference in missing_among(snapshot, links)? {
        problems.push(missing_problem(catalog, &reference)?);
    }
    let duplicates = duplicate_guids(snapshot)?.into_iter();
    problems.extend(duplicates.filter(|problem| only.is_none_or(|asset| asset.path == problem.path.as_str())));

    // A source that could not be scanned fails to cook for the same reason.
    let scan_failures =
        stored.iter().filter(|problem| matches!(problem.code, ProblemCode::ImportFailed | ProblemCode::Unsupported));
    let mut reported: HashSet<_> = scan_failures.map(|problem| (problem.path.clone(), problem.code)).collect();
    for (path, variant, outcome, message) in catalog.import_failures(only_id)? {
        let problem = import_problem(&path, &variant, outcome, &message);
        if reported.insert((problem.path.clone(), problem.code)) {
            problems.push(problem);
        }
    }
    if !snapshot.setup()?.config.commands.is_empty() {
        for (path, findings) in catalog.findings_with_warnings(only_id)? {
            let warnings = Findings::decode(&findings).warnings.into_iter();
            problems.extend(warnings.map(|message| Problem::new(ProblemCode::Unsupported, &path, message)));
        }
    }
    problems.extend(stored);
    // They are mostly in order already, which `sort` takes advantage of and `sort_unstable` does not.
    problems.sort();
    problems.dedup();
    Ok(problems)
}

/// The problem of an import that ended in `outcome`.
pub(crate) fn import_problem(path: &AssetPath, variant: &str, outcome: Outcome, message: &str) -> Problem {
    let code = if outcome == Outcome::Unsupported { ProblemCode::Unsupported } else { ProblemCode::ImportFailed };
    let message = if variant.is_empty() { message.to_owned() } else { format!("in variant {variant}: {message}") };
    Problem::new(code, path, message)
}

/// A problem for both files of each pair that shares a GUID.
pub(crate) fn duplicate_guids(snapshot: &Snapshot) -> Result<Vec<Problem>> {
    let remedy = snapshot.engine.remedies().duplicate_guid;
    let mut problems = Vec::new();
    for (copy, guid, keeper) in snapshot.catalog.duplicate_guids()? {
        let guid = guid.spelled(snapshot.engine.id_format());
        for (one, other) in [(&copy, &keeper), (&keeper, &copy)] {
            let message = format!("it has the same GUID as {other}: {guid}\n{remedy}");
            problems.push(Problem::new(ProblemCode::DuplicateGuid, one, message).about(&guid));
        }
    }
    Ok(problems)
}

fn wrong_case(link: &FlawedLink) -> Option<Problem> {
    let MissingReference { written, file, line, .. } = &link.reference;
    let message = format!(
        "`{written}` differs from {} in case or Unicode form\nIt will not be found on every system. Correct the reference, or rename the file.",
        link.found.as_ref()?
    );
    Some(Problem::new(ProblemCode::WrongCase, file, message).at(*line).about(written))
}

/// The references of one asset, or of all, that lead nowhere. Sorted.
pub(crate) fn missing_references(snapshot: &Snapshot, only: Option<AssetId>) -> Result<Vec<MissingReference>> {
    missing_among(snapshot, snapshot.catalog.flawed_links(only)?)
}

fn missing_among(snapshot: &Snapshot, links: Vec<FlawedLink>) -> Result<Vec<MissingReference>> {
    let links = without_those_not_checked_out(snapshot, links)?;
    let mut missing = Vec::new();
    for FlawedLink { mut reference, kind, to_path, .. } in links.into_iter().filter(|link| link.found.is_none()) {
        // An input need not be an asset, and a path may name a folder.
        let on_disk = to_path.as_ref().and_then(|path| snapshot.files.stat(path).ok());
        let needs_no_asset = kind == EdgeKind::Input || snapshot.engine.loads_skipped_files();
        if on_disk.is_some_and(|found| needs_no_asset || found.file_type == FileType::Folder) {
            continue;
        }
        add_history(snapshot.catalog, &mut reference, to_path.as_deref())?;
        missing.push(reference);
    }
    snapshot.engine.classify_missing(snapshot.catalog, &*snapshot.files, &snapshot.workspace.root, &mut missing)?;
    missing.sort_unstable();
    Ok(missing)
}

/// Fills in what `reference` used to lead to, and where that content is now.
fn add_history(catalog: &Reader, reference: &mut MissingReference, to_path: Option<&str>) -> Result<()> {
    let mut former = None;
    if let Some(guid) = reference.guid
        && let Some((asset, part)) = catalog.tombstone(guid)?
    {
        if part.is_some() {
            reference.was = Some(asset.path);
            return Ok(());
        }
        former = Some(asset);
    }
    if let (None, Some(path)) = (&former, to_path) {
        reference.now = catalog.moved_from(path)?;
        if reference.now.is_none() {
            former = catalog.tombstone_at(path)?;
        }
        if former.is_none() && catalog.was_vacated(path)? {
            reference.was = Some(AssetPath::trusted(path));
            return Ok(());
        }
    }
    if let Some(former) = former {
        if former.content.size > 0 {
            reference.now = catalog.path_with(former.content)?;
        }
        reference.was = Some(former.path);
    } else if let Some(guid) = reference.guid {
        reference.was = catalog.orphan_with(guid)?;
    }
    Ok(())
}

pub(crate) fn missing_problem(catalog: &Reader, reference: &MissingReference) -> Result<Problem> {
    let written = &reference.written;
    let (code, message) = if reference.external {
        let message = format!(
            "it refers to {written}, which seems to be in a package that is not in this checkout\nOpen the project in its editor once, and the package is looked in too."
        );
        (ProblemCode::ExternalReference, message)
    } else {
        (
            ProblemCode::MissingReference,
            format!("it refers to {written}, which is not in the project\n{}", remedy(catalog, reference)?),
        )
    };
    Ok(Problem::new(code, &reference.file, message).at(reference.line).about(written))
}

fn remedy(catalog: &Reader, reference: &MissingReference) -> Result<String> {
    let Some(was) = &reference.was else {
        return Ok(match similarly_named(catalog, reference)? {
            Some(path) => format!("Did you mean {path}? Correct the reference, or add the file."),
            None => "Add what it names, or correct the reference.".to_owned(),
        });
    };
    if let Some(guid) = reference.guid
        && let Some((_, Some(part))) = catalog.tombstone(guid)?
    {
        return Ok(format!("It was the {part} of {was}. Bring that back, or correct the reference."));
    }
    Ok(match &reference.now {
        Some(now) if now == was => {
            format!("{was} has another GUID now. Give it back its old one, or correct the reference.")
        }
        Some(now) => format!("It was {was}, and {now} now has that content. Point the reference there."),
        None => format!("It was {was}. Restore that file, or correct the reference."),
    })
}

/// The asset that the problem of `reference` tells the user to point it at.
pub(crate) fn suggested_repair(catalog: &Reader, reference: &MissingReference) -> Result<Option<AssetPath>> {
    if reference.was.is_some() { Ok(reference.now.clone()) } else { similarly_named(catalog, reference) }
}

/// The nearest asset with the file name that `reference` gives, or with that name's stem.
fn similarly_named(catalog: &Reader, reference: &MissingReference) -> Result<Option<AssetPath>> {
    let Some(name) = reference.written.rsplit(['/', '\\']).next().filter(|name| name.contains('.')) else {
        return Ok(None);
    };
    let mut paths = catalog.paths_named(name)?;
    if paths.is_empty() {
        paths = catalog.paths_with_stem(name)?;
    }
    paths.retain(|path| *path != reference.from);
    let from = reference.from.as_str();
    let shared_length = |path: &AssetPath| path.as_str().bytes().zip(from.bytes()).take_while(|(a, b)| a == b).count();
    Ok(paths.into_iter().min_by_key(|path| (Reverse(shared_length(path)), path.clone())))
}
