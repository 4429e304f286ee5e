//! Turns what was read and decided about one file into its record and its problems.

use super::read::Trouble;
use super::scan::Scanned;
use super::{Mode, Pass, decode_scan};
use crate::config::names::near_miss;
use crate::model::record::{Identity, Record};
use crate::model::{AssetPath, AssetType, Hash, Problem, ProblemCode, ProjectKind, SidecarFormat};
use crate::project::setup::{CONFIG_FILE, Choice, Profile};
use crate::reconcile::{Decision, Seen};

impl Pass<'_> {
    /// `previous` is the record that had the decided GUID, at whatever path.
    pub(super) fn describe(
        &self,
        file: Seen,
        mut scanned: Scanned,
        decision: Decision,
        previous: Option<&Record>,
    ) -> (Record, Vec<Problem>) {
        let path = file.path;
        let mut problems = Vec::from_iter(self.identity_problem(&path, &decision, &scanned, file.sidecar.is_some()));
        let text = file.sidecar.or(decision.inherited.map(|text| *text));
        let profile = self.setup.profile(&path, text.as_ref());

        let choice = (scanned.asset_type != AssetType::Folder)
            .then(|| profile.handler(&path.extension(), previous.filter(|_| !self.request.rehash)));
        // A file that turns out to have moved brings its own choice of handler.
        let is_other_handler = match &choice {
            Some(Choice::Have(handler)) => handler.name != scanned.handler,
            Some(Choice::Lack(name)) => **name != *scanned.handler || previous.is_some_and(|old| old.path != path),
            None => false,
        };
        if is_other_handler && let Ok(again) = self.scan(&path, &profile, previous, Some(scanned.content)) {
            scanned = again;
        }

        let scan = decode_scan(&scanned.scan);
        let sidecar_path = || text.as_ref().map_or_else(|| path.clone(), |text| text.format.path_for(&path));
        let settings_hash = match &choice {
            Some(Choice::Have(handler)) if self.db.kind() == ProjectKind::Native => {
                problems.extend(self.setting_problems(&profile, handler, &path, sidecar_path));
                let json = (!handler.traits.settings.is_empty()).then(|| profile.settings_json(handler, ""));
                json.map(|json| json.map_or_else(|error| Hash::of(error.as_bytes()), |json| Hash::of(json.as_bytes())))
            }
            Some(Choice::Lack(name)) => {
                problems.push(self.lacking_handler(&path, name));
                previous.and_then(|old| old.settings_hash)
            }
            _ => None,
        };
        problems
            .extend(scan.problems.iter().map(|(code, line, message)| Problem::new(*code, &path, message).at(*line)));

        let written =
            profile.sidecar.spelling.clone().or_else(|| scan.own_id.as_ref().map(|(_, spelling)| spelling.clone()));
        let is_unusual = |spelling: &String| {
            decision.identity == Identity::Saved && *spelling != decision.guid.spelled(ProjectKind::Godot)
        };
        let record = Record {
            id: previous.map_or(0, |old| old.id),
            guid: decision.guid,
            asset_type: scanned.asset_type,
            handler: scanned.handler.to_string(),
            content: scanned.content,
            labels: profile.labels(),
            properties: (!scan.properties.is_empty())
                .then(|| serde_json::to_string(&scan.properties).unwrap_or_default()),
            spelling: written.filter(|_| self.db.kind() == ProjectKind::Godot).filter(is_unusual),
            identity: decision.identity,
            claimed: decision.claimed,
            copied_from: decision.copied_from,
            sidecar: text,
            settings_hash,
            scan_key: scanned.key.0,
            scan: scanned.scan.into(),
            path,
        };
        (record, problems)
    }

    fn setting_problems(
        &self,
        profile: &Profile,
        handler: &crate::project::handlers::Registered,
        path: &AssetPath,
        sidecar_path: impl Fn() -> AssetPath,
    ) -> Vec<Problem> {
        let variants = self.setup.config.variants.keys().chain(profile.sidecar.variants.keys()).map(String::as_str);
        let mut problems = Vec::new();
        for variant in [""].into_iter().chain(variants).filter(|variant| profile.overrides(variant)) {
            let effective = profile.settings(handler, variant);
            let errors = effective.errors.into_iter().map(|message| (ProblemCode::BadSetting, message));
            for (code, message) in
                errors.chain(effective.warnings.into_iter().map(|message| (ProblemCode::Unsupported, message)))
            {
                let is_configured = message.contains("(from rule ") || message.contains("(from variant ");
                let (file, message) = match is_configured {
                    true => (path.clone(), format!("in {CONFIG_FILE}, {message}")),
                    false => (sidecar_path(), message),
                };
                let problem = Problem::new(code, file, message);
                if !problems.contains(&problem) {
                    problems.push(problem);
                }
            }
        }
        problems
    }

    fn lacking_handler(&self, path: &AssetPath, name: &str) -> Problem {
        let hint = near_miss(name, self.setup.handlers.names()).map(|meant| format!("; did you mean `{meant}`?"));
        let hint = hint.unwrap_or_default();
        let message = format!(
            "this program has no handler `{name}`, so the asset's references and artifact are left as they are{hint}\n\
             Sync with the program that has it. If it is retired, name another in the sidecar, or run `assetdb sync --rehash`."
        );
        Problem::new(ProblemCode::Unsupported, path, message)
    }

    fn identity_problem(
        &self,
        path: &AssetPath,
        decision: &Decision,
        scanned: &Scanned,
        has_sidecar: bool,
    ) -> Option<Problem> {
        let kind = self.db.kind();
        let kept = || match decision.identity {
            Identity::Saved => format!("The file is untouched, and {path} keeps GUID {}.", decision.guid.spelled(kind)),
            _ => format!("The file is untouched, and {path} has a stand-in GUID until it is mended."),
        };
        let at =
            |code, format: &SidecarFormat, message: String| Some(Problem::new(code, format.path_for(path), message));
        let missing = |message: &str| Some(Problem::new(ProblemCode::MissingSidecar, path, message));
        match (scanned.trouble.as_deref(), decision.identity) {
            (Some(Trouble::Damaged(format, fault)), _) => {
                let remedy = match kind {
                    _ if fault.cause.contains("conflict") => "Resolve the conflict, then run `assetdb sync`.",
                    ProjectKind::Native => "Correct it, restore it from version control, or run `assetdb fix`.",
                    _ => "Correct it, or restore it from version control.",
                };
                at(ProblemCode::BadSidecar, format, format!("{}\n{}\n{remedy}", fault.cause, kept()))
                    .map(|problem| problem.at(fault.line))
            }
            (Some(Trouble::Unreadable(format, cause)), _) => at(
                ProblemCode::Unreadable,
                format,
                format!("it cannot be read: {cause}\n{}\nCheck its permissions.", kept()),
            ),
            (Some(Trouble::LfsPointer(format)), _) => at(
                ProblemCode::LfsPointer,
                format,
                format!("it is a Git LFS pointer, not the sidecar itself\n{}\nRun `git lfs pull`.", kept()),
            ),
            (Some(Trouble::Unwritable(format, cause)), _) => at(
                ProblemCode::Unreadable,
                format,
                format!(
                    "it cannot be written: {cause}\nGUID {} waits in the catalog, and the next sync tries again.",
                    decision.guid
                ),
            ),
            (None, Identity::Unsaved) if has_sidecar => Some(Problem::new(
                ProblemCode::DuplicateGuid,
                path,
                "it is a copy, and its sidecar does not yet hold its own GUID\nRun `assetdb sync` once git is idle.",
            )),
            (None, Identity::Unsaved) if self.request.mode == Mode::Question => {
                missing("it has no sidecar\nRun `assetdb sync`, and commit the sidecar with the file.")
            }
            (None, Identity::Unsaved) => missing(
                "its sidecar is not written yet, because git is at work or something else has that name\nRun `assetdb sync` again when that is no longer so.",
            ),
            (None, Identity::Withheld) => missing(
                "a change of branch took its sidecar away\nIt keeps its GUID, and nothing is written, so that git can switch back. To keep it on this branch, run `assetdb fix`.",
            ),
            (None, Identity::Provisional) => missing(&format!(
                "it has no sidecar, and the orphan {} may be its own\nNo GUID is minted. Run `assetdb fix` to reunite them, or delete the orphan.",
                decision.held_by.as_ref()?
            )),
            (None, Identity::Derived) if !has_sidecar && expects_sidecar(kind, path) => missing(match kind {
                ProjectKind::Unity => {
                    "it has no .meta file, so each checkout will give it a different GUID\nOpen the project in Unity, and commit the .meta."
                }
                ProjectKind::Godot => {
                    "it has no .import file, so each checkout will give it a different id\nOpen the project in Godot, and commit the .import."
                }
                _ => {
                    "it has no sidecar, and no GUID is minted from a Git LFS pointer\nRun `git lfs pull`, then `assetdb sync`."
                }
            }),
            _ => None,
        }
    }
}

/// Whether the engine would give this file a sidecar.
fn expects_sidecar(kind: ProjectKind, path: &AssetPath) -> bool {
    const UNITY_BUNDLES: [&str; 6] =
        [".bundle", ".framework", ".xcframework", ".plugin", ".androidlib", ".androidpack"];
    const GODOT_IMPORTS: [&str; 20] = [
        "png", "jpg", "jpeg", "webp", "svg", "tga", "bmp", "exr", "hdr", "wav", "ogg", "mp3", "glb", "gltf", "fbx",
        "dae", "ttf", "otf", "woff", "woff2",
    ];
    match kind {
        ProjectKind::Native => true,
        ProjectKind::Unity => {
            path.is_under("Assets")
                && !path.folder().split('/').any(|name| UNITY_BUNDLES.iter().any(|end| name.ends_with(end)))
        }
        ProjectKind::Godot => GODOT_IMPORTS.contains(&path.extension().as_str()),
    }
}
