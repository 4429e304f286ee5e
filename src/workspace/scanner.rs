//! Scans one file as the project wants it: by its handler, then by the `[[references]]` rules for its path.

use super::handlers::Registered;
use super::setup::Setup;
use crate::config::{Matcher, ReferenceRule};
use crate::documents;
use crate::import::{ImportError, ScanContext};
use crate::model::{AssetPath, Scan, ScanKey};

pub(crate) struct Scanner<'a> {
    setup: &'a Setup,
    handler: &'a Registered,
    rules: Vec<&'a ReferenceRule>,
    detects_paths: bool,
}

impl Setup {
    /// Whether paths in this file count, which they do not in a notice or under a rule with `ignore`.
    pub fn detects_paths_in(&self, path: &AssetPath) -> bool {
        let ignores =
            |rule: &ReferenceRule| matches!(rule.matcher, Matcher::Ignore) && rule.files.matches(path.as_str());
        !self.config.references.iter().any(ignores) && !documents::is_for_people(path.file_name())
    }
}

impl<'a> Scanner<'a> {
    pub fn new(setup: &'a Setup, handler: &'a Registered, path: &AssetPath) -> Self {
        let all_rules = setup.config.references.iter();
        let rules: Vec<_> = all_rules.filter(|rule| rule.files.matches(path.as_str())).collect();
        Self { setup, handler, rules, detects_paths: setup.detects_paths_in(path) }
    }

    /// Changes whenever the same bytes might scan differently.
    pub fn key(&self, extension: &str) -> ScanKey {
        if self.rules.is_empty() && self.detects_paths {
            return self.handler.scan_key(extension);
        }
        let rules: Vec<_> = self.rules.iter().map(|rule| rule.signature()).collect();
        self.handler.scan_key(&format!("{extension} {} {rules:?}", self.detects_paths))
    }

    pub fn scan(&self, source: ScanContext<'a>) -> Result<Scan, ImportError> {
        let mut source = source.with_reference_keys(&self.setup.config.reference_keys);
        if !self.detects_paths {
            source = source.ignoring_paths();
        }
        let mut scan = self.handler.call(|handler| handler.scan(&mut source))?;
        documents::rules::apply(&self.rules, &mut source, &mut scan)?;
        Ok(scan)
    }
}
