//! What `check` says of a snapshot.

use super::{policies, sidecars};
use crate::config::names::{near_miss, same_name};
use crate::model::listing::CONFIG_FILE;
use crate::model::{Problem, ProblemCode, Result, Severity};
use crate::snapshot::{Snapshot, problems, registry};
use crate::workspace::Setup;

/// Every problem, by path, with the severities that the project wants, less those that are off.
/// If there are `codes`, it is the problems with those instead, even if they are off.
pub(crate) fn findings(snapshot: &Snapshot, codes: &[ProblemCode]) -> Result<Vec<Problem>> {
    let setup = snapshot.setup()?;
    let mut problems = problems::problems(snapshot)?;
    problems.extend(snapshot.engine.audit(snapshot.catalog, &*snapshot.files)?.into_iter().map(|fault| fault.problem));
    if !snapshot.engine.writes_sidecars() {
        sidecars::drop_ignored(snapshot, &mut problems);
        sidecars::advise_on_stranded(snapshot, &mut problems)?;
    }
    if snapshot.engine.cooks() {
        problems.extend(unknown_settings(&setup));
    }
    if snapshot.engine.writes_sidecars() {
        problems.extend(registry::problems(snapshot.catalog, &*snapshot.files)?);
    }
    problems.extend(policies::problems(snapshot)?);
    let graded = |problem: Problem| {
        let code = problem.code;
        let severity = match setup.config.severities.get(&code) {
            _ if !codes.is_empty() && !codes.contains(&code) => return None,
            Some(&Some(severity)) => severity,
            Some(None) if codes.is_empty() => return None,
            None if codes.is_empty() && code.is_off_by_default() => return None,
            _ if code == ProblemCode::MissingReference && snapshot.engine.skips_missing_in(&problem.path) => {
                Severity::Warning
            }
            _ => code.check_severity(),
        };
        Some(problem.with_severity(severity))
    };
    let mut problems: Vec<_> = problems.into_iter().filter_map(graded).collect();
    problems.sort_unstable();
    problems.dedup();
    Ok(problems)
}

/// The settings in `Assets.toml` that no handler has. A sync skips them, as it must skip the
/// settings of other handlers.
fn unknown_settings(setup: &Setup) -> Vec<Problem> {
    let handlers = setup.handlers.names().filter_map(|name| setup.handlers.named(name));
    let known: Vec<_> =
        handlers.flat_map(|handler| &handler.traits.settings).map(|setting| setting.name.as_str()).collect();
    let rules = setup.config.rules.iter().map(|rule| (format!("the rule for `{}`", rule.glob), &rule.settings));
    let variants = setup.config.variants.iter().flat_map(|(name, variant)| {
        [&variant.defaults, &variant.settings, &variant.caps]
            .map(|settings| (format!("the variant `{name}`"), settings))
    });
    let mut problems = Vec::new();
    for (place, settings) in rules.chain(variants) {
        for (name, _) in settings.iter().filter(|(name, _)| !known.iter().any(|known| same_name(known, name))) {
            let (code, hint) = match near_miss(name, known.iter().copied()) {
                Some(meant) => (ProblemCode::BadSetting, format!("; did you mean `{meant}`?\nRename it.")),
                None => {
                    (ProblemCode::Unsupported, "\nRemove it, unless it is for a handler of another program.".to_owned())
                }
            };
            problems.push(Problem::new(
                code,
                CONFIG_FILE,
                format!("no handler has the setting `{name}`, which {place} sets{hint}"),
            ));
        }
    }
    problems
}
