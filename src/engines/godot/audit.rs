//! Finds ids and paths that have drifted apart, scripts with no `.uid`, and translations that nothing makes.

use std::collections::HashSet;

use super::conventions::{has_uid_file, is_template};
use super::project::Project;
use super::settings::{generated_files, read_import};
use crate::catalog::Reader;
use crate::engines::engine::Fault;
use crate::model::record::{Identity, Record};
use crate::model::{
    AssetPath, Guid, IdFormat, PathHint, Problem, ProblemCode, Reference, Result, Scan, SidecarFormat, text,
};
use crate::tree::Files;

pub(super) fn audit(catalog: &Reader, files: &dyn Files) -> Result<Vec<Fault>> {
    let has_uid_files = Project::read(files).has_uid_files();
    let damaged: HashSet<_> = catalog.problems_with(ProblemCode::BadSidecar)?.into_iter().map(|p| p.path).collect();
    let mut faults = Vec::new();
    for (id, path) in catalog.file_paths()? {
        let Some(asset) = catalog.record(id)?.filter(|_| !is_template(&path)) else { continue };
        let lacks_uid = has_uid_files && has_uid_file(&path) && asset.sidecar.is_none();
        if lacks_uid && !damaged.contains(SidecarFormat::GodotUid.path_for(&path).as_str()) {
            let message = "it has no .uid file, so each checkout will give it a different id\n\
                           Open the project in Godot, and commit the .uid.";
            let problem = Problem::new(ProblemCode::MissingSidecar, &path, message);
            faults.push(Fault { asset: path.clone(), problem, missing: None });
        }

        let mut holders = vec![(path.clone(), Scan::decode(&asset.scan).references)];
        if let Some(import) = import_text(&asset).and_then(|text| read_import(&text).ok()) {
            holders.push((SidecarFormat::GodotImport.path_for(&path), import.references));
        }
        for (file, references) in holders {
            for reference in references.iter().filter(|reference| reference.required) {
                if let Some(problem) = judge(catalog, files, &file, reference)? {
                    let missing = (problem.code == ProblemCode::MissingReference).then(|| reference.written.clone());
                    faults.push(Fault { asset: path.clone(), problem: problem.at(reference.line), missing });
                }
            }
        }
    }
    Ok(faults)
}

fn import_text(asset: &Record) -> Option<String> {
    let import = asset.sidecar.as_ref().filter(|sidecar| sidecar.format == SidecarFormat::GodotImport)?;
    Some(text::decode_lines(&import.bytes).into_owned())
}

/// What is wrong with a reference in `file`, beyond leading nowhere.
fn judge(catalog: &Reader, files: &dyn Files, file: &AssetPath, reference: &Reference) -> Result<Option<Problem>> {
    let candidates = PathHint::candidates(&reference.paths, file.folder(), &[]);
    match (reference.guid, &candidates[..]) {
        (_, [translation, table]) if translation.ends_with(".translation") && files.stat(translation).is_err() => {
            missing_locale(catalog, file, translation, table)
        }
        (Some(id), [path, ..]) => {
            // Only a binary file has no lines, and `fix` cannot rewrite that.
            let save = match reference.line {
                Some(_) => "Run `assetdb fix`, or save this file again in Godot.",
                None => "Save this file again in Godot.",
            };
            drift(catalog, file, id, path, save)
        }
        _ => Ok(None),
    }
}

/// The table stands in for a translation that is not committed, but only for the locales that it has.
fn missing_locale(catalog: &Reader, file: &AssetPath, translation: &str, table: &str) -> Result<Option<Problem>> {
    let Some(import) = catalog.record_at(table)?.as_ref().and_then(import_text) else { return Ok(None) };
    let made = generated_files(&import);
    let is_made = |path: &&str| path.rsplit('/').next() == translation.rsplit('/').next();
    if !made.iter().any(|path| path.ends_with(".translation")) || made.iter().any(is_made) {
        return Ok(None);
    }
    let written = format!("res://{translation}");
    let message = format!(
        "it refers to {written}, which {table} does not make\nAdd that locale's column to the table, or remove the reference."
    );
    Ok(Some(Problem::new(ProblemCode::MissingReference, file, message).about(written)))
}

/// Godot goes by the id where it knows it, and by the path where it does not.
fn drift(catalog: &Reader, file: &AssetPath, id: Guid, path: &str, save: &str) -> Result<Option<Problem>> {
    let uid = id.spelled(IdFormat::Uid);
    let by_id = catalog.path_of(id)?;
    if by_id.as_ref().is_some_and(|found| *found == path) {
        return Ok(None);
    }
    let (code, message, target) = match (by_id, catalog.record_at(path)?) {
        (None, None) => return Ok(None),
        // That is a duplicate id, or one that the checkout does not show.
        (_, Some(by_path)) if by_path.claimed == Some(id) => return Ok(None),
        (None, Some(by_path)) if !shows_its_id(&by_path) => return Ok(None),
        (None, Some(_)) => {
            let message =
                format!("it refers to {path} as {uid}, which no file has\nGodot warns, and uses the path. {save}");
            (ProblemCode::StaleUid, message, uid)
        }
        (Some(by_id), None) => {
            let message =
                format!("it refers to {by_id} as res://{path}, which does not exist\nGodot uses the id. {save}");
            (ProblemCode::StalePath, message, format!("res://{path}"))
        }
        (Some(by_id), Some(_)) => {
            let message = format!(
                "one reference names two files: {by_id} by its id, and {path} by its path\n\
                 Godot loads {by_id}. Correct the path if that is right, and the id if it is not."
            );
            (ProblemCode::StalePath, message, format!("res://{path}"))
        }
    };
    Ok(Some(Problem::new(code, file, message).about(target)))
}

/// Whether the checkout shows what id the file has, or that it has none.
fn shows_its_id(asset: &Record) -> bool {
    let is_text_resource = matches!(asset.path.extension().as_str(), "tscn" | "tres");
    matches!(asset.identity, Identity::Saved | Identity::Contested)
        || is_text_resource && Scan::decode(&asset.scan).problems.is_empty()
}
