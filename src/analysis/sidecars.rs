//! What `check` makes of a missing sidecar in a project where the engine's editor writes them.

use std::collections::HashMap;

use crate::model::{AssetPath, Problem, ProblemCode, Result};
use crate::snapshot::Snapshot;
use crate::snapshot::stranded::stranded_sidecars;
use crate::tree::git::Git;

/// A sidecar that git ignores is absent from every clone on purpose.
pub(super) fn drop_ignored(snapshot: &Snapshot, problems: &mut Vec<Problem>) {
    let sidecar_of = |problem: &Problem| {
        let path = AssetPath::trusted(&problem.path);
        let sidecar = snapshot.engine.sidecar_format_for(&path).path_for(&path).to_string();
        (problem.code == ProblemCode::MissingSidecar).then_some(sidecar)
    };
    let sidecars: Vec<_> = problems.iter().filter_map(sidecar_of).collect();
    if sidecars.is_empty() {
        return;
    }
    let Some(git) = Git::find(&snapshot.workspace.root) else { return };
    let ignored = git.ignored(&sidecars);
    problems.retain(|problem| !sidecar_of(problem).is_some_and(|sidecar| ignored.contains(&sidecar)));
}

/// For a file that moved without its sidecar, the usual advice is wrong: the editor would delete the
/// orphan and make a new id, and so make the break permanent.
pub(super) fn advise_on_stranded(snapshot: &Snapshot, problems: &mut [Problem]) -> Result<()> {
    let catalog = snapshot.catalog;
    let orphans = catalog.orphans()?;
    if orphans.is_empty() {
        return Ok(());
    }
    // By the path of the file, the path of its sidecar, and its id.
    let mut advice_for = HashMap::new();
    for problem in problems.iter().filter(|problem| problem.code == ProblemCode::MissingSidecar) {
        let path = AssetPath::trusted(&problem.path);
        let [orphan] = stranded_sidecars(snapshot, &path, &orphans, &|_, _| false)?[..] else { continue };
        let (from, to) = (orphan.format.path_for(&orphan.path), orphan.format.path_for(&path));
        let advice = format!(
            "{} seems to have moved to {path} without its sidecar. Move {from} to {to} before you open {}.",
            orphan.path,
            snapshot.engine.name()
        );
        for key in [path.to_string(), from.to_string(), orphan.guid.spelled(snapshot.engine.id_format())] {
            advice_for.insert(key, advice.clone());
        }
    }
    for problem in problems {
        let key = match problem.code {
            ProblemCode::MissingSidecar | ProblemCode::OrphanSidecar => Some(&problem.path),
            ProblemCode::MissingReference => problem.target.as_ref(),
            _ => None,
        };
        if let Some(advice) = key.and_then(|key| advice_for.get(key)) {
            problem.message = format!("{}\n{advice}", problem.message.lines().next().unwrap_or_default());
        }
    }
    Ok(())
}
