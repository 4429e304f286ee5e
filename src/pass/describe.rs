//! Turns what was read and decided about one file into its record and its problems.

use super::context::Pass;
use super::read::{FileDetails, SidecarCause, SidecarError};
use super::request::Mode;
use super::scan::{Scanned, scan};
use crate::config::names::near_miss;
use crate::model::listing::CONFIG_FILE;
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, AssetType, Hash, IdFormat, Problem, ProblemCode, Scan};
use crate::reconcile::{Decision, LiveFile};
use crate::workspace::{AssetConfig, HandlerChoice, Registered, Setup};

/// One changed file, with its identity decided.
pub(super) struct DecidedFile {
    pub file: LiveFile,
    pub details: FileDetails,
    pub decision: Decision,
}

/// A record with its scan and its sidecar parsed, which is worth doing on all cores.
pub(super) struct Parsed<'a> {
    pub record: Record,
    pub scan: Scan,
    pub config: AssetConfig<'a>,
}

impl<'a> Parsed<'a> {
    pub fn new(setup: &'a Setup, record: Record) -> Self {
        Self { scan: Scan::decode(&record.scan), config: AssetConfig::of(setup, &record), record }
    }
}

/// `previous` is the record that had the decided GUID, at whatever path.
pub(super) fn describe<'a>(
    pass: &Pass<'a>,
    decided: DecidedFile,
    previous: Option<&Record>,
) -> (Parsed<'a>, Vec<Problem>) {
    let DecidedFile { file, details, decision } = decided;
    let path = file.path;
    let mut problems = Vec::from_iter(match &details.sidecar_error {
        Some(error) => Some(sidecar_problem(pass, &path, &decision, error)),
        None => identity_problem(pass, &path, &decision, file.sidecar.is_some()),
    });
    let sidecar = file.sidecar.or(decision.inherited.map(|text| *text));
    let config = AssetConfig::new(pass.setup, &path, sidecar.as_ref());

    let mut scanned = details.scanned;
    let mut settings_hash = None;
    let mut ships_as_is = false;
    if scanned.asset_type != AssetType::Folder {
        let choice = config.handler(&path.extension(), if pass.request.rehash { None } else { previous });
        if needs_another_scan(&choice, &scanned, &path, previous)
            && let Ok(again) = scan(pass, &path, &config, previous, Some(scanned.content))
        {
            scanned = again;
        }
        match choice {
            HandlerChoice::Available(handler) if pass.workspace.engine.cooks() => {
                let sidecar_path = || sidecar.as_ref().map_or_else(|| path.clone(), |text| text.format.path_for(&path));
                problems.extend(setting_problems(pass, &config, handler, &path, sidecar_path));
                settings_hash = hash_settings(&config, handler);
                ships_as_is = config.ships_as_is(handler);
            }
            HandlerChoice::Available(_) => {}
            HandlerChoice::Missing(name) => {
                problems.push(missing_handler(pass, &path, &name));
                settings_hash = previous.and_then(|old| old.settings_hash);
            }
        }
    }
    let scan = Scan::decode(&scanned.scan);
    problems.extend(scan_problems(&scan, &path, ships_as_is));

    // Only a `uid://` has several spellings, and only an unusual one need be kept.
    let mut spelling = None;
    if pass.workspace.engine.id_format() == IdFormat::Uid && decision.identity == Identity::Saved {
        let written =
            config.sidecar.spelling.clone().or_else(|| scan.own_id.as_ref().map(|(_, written)| written.clone()));
        spelling = written.filter(|written| *written != decision.guid.spelled(IdFormat::Uid));
    }
    let record = Record {
        id: previous.map(|old| old.id).unwrap_or_default(),
        guid: decision.guid,
        asset_type: scanned.asset_type,
        handler: scanned.handler.to_string(),
        content: scanned.content,
        labels: config.labels(),
        properties: (!scan.properties.is_empty()).then(|| serde_json::to_string(&scan.properties).unwrap_or_default()),
        spelling,
        identity: decision.identity,
        claimed: decision.claimed,
        copied_from: decision.copied_from,
        sidecar,
        settings_hash,
        scan_key: scanned.key,
        scan: scanned.scan.into(),
        role: previous.and_then(|old| old.role),
        path,
    };
    (Parsed { config: config.completed_by(&record), scan, record }, problems)
}

fn scan_problems(scan: &Scan, path: &AssetPath, ships_as_is: bool) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (code, line, message) in &scan.problems {
        let problem = if ships_as_is && *code == ProblemCode::ImportFailed {
            // The game may well read what the handler cannot.
            let cause = message.lines().next().unwrap_or_default();
            let remedy = "It ships as it is. List what it needs under `dependencies` in its sidecar.";
            Problem::new(ProblemCode::Unsupported, path, format!("its references cannot be read: {cause}\n{remedy}"))
        } else {
            Problem::new(*code, path, message)
        };
        problems.push(problem.at(*line));
    }
    if !ships_as_is {
        let warnings = scan.cook_warnings.iter();
        problems
            .extend(warnings.map(|(line, message)| Problem::new(ProblemCode::Unsupported, path, message).at(*line)));
    }
    problems
}

/// A file that turns out to have moved brings its own choice of handler, and its stored scan.
fn needs_another_scan(choice: &HandlerChoice, scanned: &Scanned, path: &AssetPath, previous: Option<&Record>) -> bool {
    let has_moved = previous.is_some_and(|old| old.path != *path);
    choice.name() != &*scanned.handler || has_moved && choice.available().is_none()
}

fn hash_settings(config: &AssetConfig, handler: &Registered) -> Option<Hash> {
    if !handler.traits.has_own_settings && !config.ships_as_is(handler) {
        return None;
    }
    Some(match config.settings_json(handler, "") {
        Ok(json) => Hash::of(json.as_bytes()),
        Err(message) => Hash::of(message.as_bytes()),
    })
}

fn setting_problems(
    pass: &Pass,
    config: &AssetConfig,
    handler: &Registered,
    path: &AssetPath,
    sidecar_path: impl Fn() -> AssetPath,
) -> Vec<Problem> {
    let variants = pass.setup.config.variants.keys().chain(config.sidecar.variants.keys()).map(String::as_str);
    let mut problems = Vec::new();
    for variant in [""].into_iter().chain(variants).filter(|variant| config.has_overrides(variant)) {
        let effective = config.settings(handler, variant);
        let errors = effective.errors.into_iter().map(|error| {
            if error.is_from_config {
                Problem::new(ProblemCode::BadSetting, path, format!("in {CONFIG_FILE}, {}", error.message))
            } else {
                Problem::new(ProblemCode::BadSetting, sidecar_path(), error.message)
            }
        });
        let warnings = effective
            .warnings
            .into_iter()
            .map(|message| Problem::new(ProblemCode::Unsupported, sidecar_path(), message));
        for problem in errors.chain(warnings) {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    problems
}

fn missing_handler(pass: &Pass, path: &AssetPath, name: &str) -> Problem {
    let hint = near_miss(name, pass.setup.handlers.names()).map(|meant| format!("; did you mean `{meant}`?"));
    let message = format!(
        "this program has no handler `{name}`, so the asset's references and artifact are left as they are{}\n\
         Sync with a program that has it. If it is retired, name another in the sidecar, or rehash the project.",
        hint.unwrap_or_default()
    );
    Problem::new(ProblemCode::Unsupported, path, message)
}

fn sidecar_problem(pass: &Pass, path: &AssetPath, decision: &Decision, error: &SidecarError) -> Problem {
    let engine = pass.workspace.engine;
    let guid = decision.guid.spelled(engine.id_format());
    let kept = match decision.identity {
        Identity::Saved => format!("The file is untouched, and {path} keeps GUID {guid}."),
        _ => format!("The file is untouched, and {path} has a stand-in GUID until it is fixed."),
    };
    let problem = |code, message: String| Problem::new(code, error.format.path_for(path), message);
    match &error.cause {
        SidecarCause::Damaged(damage) => {
            let remedy = if damage.is_merge_conflict {
                "Resolve the conflict, then run `assetdb sync`."
            } else {
                engine.remedies().damaged_sidecar
            };
            problem(ProblemCode::BadSidecar, format!("{}\n{kept}\n{remedy}", damage.cause)).at(damage.line)
        }
        SidecarCause::Unreadable(cause) => {
            problem(ProblemCode::Unreadable, format!("it cannot be read: {cause}\n{kept}\nCheck its permissions."))
        }
        SidecarCause::LfsPointer => problem(
            ProblemCode::LfsPointer,
            format!("it is a Git LFS pointer, not the sidecar itself\n{kept}\nRun `git lfs pull`."),
        ),
        SidecarCause::Unwritable(cause) => problem(
            ProblemCode::Unreadable,
            format!("it cannot be written: {cause}\nGUID {guid} waits in the catalog, and the next sync tries again."),
        ),
    }
}

/// The problem of a file whose GUID is not in a sidecar of its own.
fn identity_problem(pass: &Pass, path: &AssetPath, decision: &Decision, has_sidecar: bool) -> Option<Problem> {
    let missing = |message: &str| Some(Problem::new(ProblemCode::MissingSidecar, path, message));
    match decision.identity {
        Identity::Unsaved if has_sidecar => Some(Problem::new(
            ProblemCode::DuplicateGuid,
            path,
            "it is a copy, and its sidecar does not yet hold its own GUID\nRun `assetdb sync` once git is idle.",
        )),
        Identity::Unsaved if pass.request.mode == Mode::Refresh => {
            missing("it has no sidecar\nRun `assetdb sync`, and commit the sidecar with the file.")
        }
        Identity::Unsaved => missing(
            "its sidecar is not written yet, because git is at work or something else has that name\nRun `assetdb sync` again when that is no longer so.",
        ),
        Identity::Withheld => missing(
            "a change of branch took its sidecar away\nIt keeps its GUID, and nothing is written, so that git can switch back. To keep it on this branch, run `assetdb fix`.",
        ),
        Identity::Provisional => missing(&format!(
            "it has no sidecar, and the orphan {} may be its own\nNo GUID is minted. Run `assetdb fix` to reunite them. Delete the orphan only if it was another file's.",
            decision.held_by.as_ref()?
        )),
        Identity::Derived if pass.setup.layout.is_code(path.as_str()) => None,
        Identity::Derived if !has_sidecar => missing(pass.workspace.engine.missing_sidecar_message(path)?),
        Identity::Saved | Identity::Derived | Identity::Contested => None,
    }
}
