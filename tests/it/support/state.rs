//! The two invariants that hold after every story.

use std::collections::BTreeSet;

use assetdb::{AssetDb, AssetPath, Hash, Status};

use super::TestProject;

impl TestProject {
    /// Asserts that another sync does nothing, and that the catalog equals the one that a copy of
    /// the tree builds with no library.
    pub fn assert_equals_fresh_rebuild(&self) {
        let files = self.snapshot();
        let remembered = remembered_breaks(self.db());
        let before = state(self.db(), &remembered);
        let again = self.sync();
        let work = [again.added, again.modified, again.moved, again.removed, again.sidecars_written];
        assert_eq!((work, again.imported, again.from_cache, again.failed), ([0; 5], 0, 0, 0), "a second sync had work");
        assert!(self.snapshot() == files, "a second sync changed a file");

        let clone = self.fresh_clone().synced();
        let rebuilt = state(clone.db(), &remembered);
        let (only_here, only_there) =
            (Vec::from_iter(before.difference(&rebuilt)), Vec::from_iter(rebuilt.difference(&before)));
        assert!(before == rebuilt, "only in the catalog: {only_here:#?}\nonly in the rebuilt one: {only_there:#?}");
    }
}

/// The missing references whose targets history knows. Any mention of such a GUID or path is a
/// break, which a rebuilt catalog cannot know.
fn remembered_breaks(db: &AssetDb) -> BTreeSet<(AssetPath, String)> {
    let missing = db.missing_references().unwrap().into_iter();
    missing.filter(|missing| missing.was.is_some()).map(|missing| (missing.from, missing.written)).collect()
}

/// One line for each fact that is not history.
fn state(db: &AssetDb, remembered: &BTreeSet<(AssetPath, String)>) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for asset in db.assets().unwrap() {
        let info = db.info(&asset).unwrap();
        let is_cooked = asset.status == Status::UpToDate && info.artifact.is_some();
        let payload = is_cooked.then(|| Hash::of(&std::fs::read(info.artifact.as_ref().unwrap()).unwrap()));
        facts.insert(format!("{asset:?} {:?} {:?} {:?} {payload:?}", info.settings, info.properties, info.sub_assets));
    }
    facts.extend(db.edges().unwrap().iter().map(|edge| format!("{edge:?}")));
    let mut missing = db.missing_references().unwrap();
    missing.retain(|missing| !remembered.contains(&(missing.from.clone(), missing.written.clone())));
    facts.extend(missing.iter().map(|missing| format!("{} lacks {}", missing.from, missing.written)));
    let problems =
        db.problems().unwrap().into_iter().filter(|problem| problem.code != assetdb::ProblemCode::MissingReference);
    facts.extend(problems.map(|problem| format!("{} has {}", problem.path, problem.code)));
    facts
}
