//! `check`: validation by content, for CI and hooks. It trusts no catalog and writes nothing.

mod registry;

use super::AssetDb;
use super::pass::{Mode, Request};
use super::setup::{CONFIG_FILE, Setup};
use crate::config::names::{near_miss, same_name};
use crate::model::{Problem, ProblemCode, ProjectKind, Result};

impl AssetDb {
    /// Everything that is wrong with the project, by path, with the severities of `check`.
    ///
    /// Every file is read afresh into a catalog in memory, so the answer is the one that a fresh
    /// clone gets. Nothing is written, minted or cooked.
    ///
    /// # Errors
    /// If the configuration or a source directory cannot be read.
    pub fn check(&self) -> Result<Vec<Problem>> {
        let fresh = self.in_memory()?;
        fresh.pass(&fresh.lock_tree()?, &Request::new(Mode::Question))?;
        fresh.recall_losses()?;
        fresh.findings()
    }

    /// What [`check`](Self::check) says of the files that this catalog has seen.
    pub(crate) fn findings(&self) -> Result<Vec<Problem>> {
        let mut problems = self.problems()?;
        if self.kind() == ProjectKind::Native {
            problems.extend(unknown_settings(&*self.setup()?));
            problems.extend(self.registry_problems()?);
        }
        self.graded(problems)
    }

    /// `problems` in order, with the severities that the project wants, less those it turns off.
    pub(crate) fn graded(&self, problems: Vec<Problem>) -> Result<Vec<Problem>> {
        let chosen = &self.setup()?.config.severities;
        let grade = |problem: Problem| {
            let severity = chosen.get(&problem.code).copied().unwrap_or(Some(problem.code.check_severity()))?;
            Some(Problem { severity, ..problem })
        };
        let mut problems: Vec<_> = problems.into_iter().filter_map(grade).collect();
        problems.sort_unstable();
        problems.dedup();
        Ok(problems)
    }
}

/// The settings in `Assets.toml` that no handler has. A sync skips them, as it must skip the
/// settings of other handlers.
fn unknown_settings(setup: &Setup) -> Vec<Problem> {
    let handlers = setup.handlers.names().filter_map(|name| setup.handlers.named(name));
    let known: Vec<_> =
        handlers.flat_map(|handler| &handler.traits.settings).map(|setting| setting.name.as_str()).collect();
    let rules = setup.config.rules.iter().map(|rule| (format!("the rule for `{}`", rule.glob), &rule.settings));
    let variants = setup.config.variants.iter().map(|(name, settings)| (format!("the variant `{name}`"), settings));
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
