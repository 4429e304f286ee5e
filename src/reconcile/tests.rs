//! The identity rules, one at a time, against a history held in memory.

use std::collections::HashSet;

use super::{Claim, Decision, History, LiveFile, Rules, Write, plan};
use crate::config::Mint;
use crate::model::guess::Guess;
use crate::model::record::{FormerAsset, Identity, Orphan, Record, SidecarText};
use crate::model::{AssetId, AssetPath, AssetType, Fingerprint, Guid, IdFormat, Result, ScanKey, SidecarFormat};

const HERO: Guid = Guid::from_bytes([1; 16]);
const COPY: Guid = Guid::from_bytes([2; 16]);

const RULES: Rules = Rules {
    writes_sidecars: true,
    id_format: IdFormat::Uuid,
    mint: Mint::Content,
    namespace: None,
    new_format: SidecarFormat::Yaml,
    settles_duplicates: true,
};

#[derive(Default)]
struct Past {
    catalog: Vec<Record>,
    tombstones: Vec<FormerAsset>,
    orphans: Vec<Orphan>,
    referred_to: Vec<Guid>,
    tracked_by_git: Vec<AssetPath>,
    on_another_branch: Vec<AssetPath>,
}

impl History for Past {
    fn holder(&self, guid: Guid) -> Result<Option<AssetPath>> {
        Ok(self.catalog.iter().find(|record| record.guid == guid).map(|record| record.path.clone()))
    }
    fn has_content(&self, content: Fingerprint) -> Result<bool> {
        Ok(self.catalog.iter().any(|record| record.content == content))
    }
    fn is_named(&self, guid: Guid) -> Result<bool> {
        Ok(self.referred_to.contains(&guid))
    }
    fn last_path(&self, guid: Guid) -> Result<Option<AssetPath>> {
        Ok(self.tombstones.iter().find(|old| old.guid == guid).map(|old| old.path.clone()))
    }
    fn former_assets_with(&self, content: Fingerprint) -> Result<Vec<FormerAsset>> {
        Ok(self.tombstones.iter().filter(|old| old.content == content).cloned().collect())
    }
    fn tombstone_at(&self, path: &AssetPath) -> Result<Option<FormerAsset>> {
        Ok(self.tombstones.iter().find(|old| old.path == *path).cloned())
    }
    fn tombstone(&self, guid: Guid) -> Result<Option<FormerAsset>> {
        Ok(self.tombstones.iter().find(|old| old.guid == guid).cloned())
    }
    fn just_vanished_from(&self, _: &AssetPath) -> Result<Option<FormerAsset>> {
        Ok(None)
    }
    fn guesses_about(&self, _: Guid) -> Result<Vec<Guess>> {
        Ok(Vec::new())
    }
    fn move_from(&self, _: &AssetPath) -> Result<Option<Guess>> {
        Ok(None)
    }
    fn is_leftover(&self, _: &Orphan) -> bool {
        false
    }
    fn orphaned(&self, _: Guid) -> Result<Option<FormerAsset>> {
        Ok(None)
    }
    fn is_on_disk(&self, _: &AssetPath) -> bool {
        false
    }
    fn is_same_file(&self, _: &AssetPath, _: &AssetPath) -> bool {
        false
    }
    fn registered_at(&self, _: &AssetPath) -> Option<Guid> {
        None
    }
    fn orphans(&self) -> Result<Vec<Orphan>> {
        Ok(self.orphans.clone())
    }
    fn tracked(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath> {
        sidecars.iter().filter(|sidecar| self.tracked_by_git.contains(sidecar)).cloned().collect()
    }
    fn left_behind(&self, sidecars: &[AssetPath]) -> HashSet<AssetPath> {
        sidecars.iter().filter(|sidecar| self.on_another_branch.contains(sidecar)).cloned().collect()
    }
}

fn path(text: &str) -> AssetPath {
    AssetPath::trusted(text.to_owned())
}

fn sidecar(guid: Guid) -> SidecarText {
    SidecarText { format: SidecarFormat::Yaml, bytes: format!("guid: {guid}\n").into_bytes() }
}

fn record(at: &str, content: &str, guid: Guid) -> Record {
    Record {
        id: AssetId::default(),
        guid,
        path: path(at),
        asset_type: AssetType::Texture,
        handler: String::new(),
        content: Fingerprint::of(content.as_bytes()),
        labels: Vec::new(),
        properties: None,
        spelling: None,
        identity: Identity::Saved,
        claimed: None,
        copied_from: None,
        sidecar: Some(sidecar(guid)),
        settings_hash: None,
        role: None,
        scan_key: ScanKey(0),
        scan: Vec::new(),
    }
}

fn bare_file(at: &str, content: &str) -> LiveFile {
    let content = Fingerprint::of(content.as_bytes());
    LiveFile {
        path: path(at),
        content,
        is_lfs_pointer: false,
        is_code: false,
        claim: Claim::Nothing,
        sidecar: None,
        known: None,
    }
}

fn file_with_sidecar(at: &str, content: &str, guid: Guid) -> LiveFile {
    LiveFile { claim: Claim::Guid(guid), sidecar: Some(sidecar(guid)), ..bare_file(at, content) }
}

fn decide(file: LiveFile, gone: &[Record], past: &Past) -> Decision {
    plan(&[file], gone, past, RULES).unwrap().remove(0)
}

#[test]
fn the_same_guid_at_another_path_is_a_move_and_writes_nothing() {
    let decision = decide(file_with_sidecar("b.png", "new", HERO), &[record("a.png", "old", HERO)], &Past::default());
    assert_eq!(decision, Decision::new(HERO, Identity::Saved));
}

#[test]
fn a_copy_of_a_known_asset_gets_a_new_guid() {
    let past = Past { catalog: vec![record("a.png", "x", HERO)], ..Past::default() };
    let decision = decide(file_with_sidecar("b.png", "x", HERO), &[], &past);
    assert_ne!(decision.guid, HERO);
    assert_eq!((decision.write, decision.copied_from), (Some(Write::Rewrite), Some(HERO)));
}

#[test]
fn a_copy_that_git_tracks_is_reported_and_not_rewritten() {
    let catalog = vec![record("a.png", "x", HERO)];
    let past = Past { catalog, tracked_by_git: vec![path("b.png.gmeta")], ..Past::default() };
    let decision = decide(file_with_sidecar("b.png", "x", HERO), &[], &past);
    assert_eq!((decision.identity, decision.claimed, decision.write), (Identity::Contested, Some(HERO), None));
}

#[test]
fn two_files_with_one_guid_and_no_history_are_both_left_as_they_are() {
    let files = [file_with_sidecar("a.png", "x", HERO), file_with_sidecar("b.png", "x", HERO)];
    let decisions = plan(&files, &[], &Past::default(), RULES).unwrap();
    assert_eq!(decisions[0], Decision::new(HERO, Identity::Saved));
    assert_eq!((decisions[1].identity, &decisions[1].write), (Identity::Contested, &None));
}

#[test]
fn a_copy_whose_original_vanishes_gets_the_guid_back_unless_something_refers_to_it() {
    let known = Record { copied_from: Some(HERO), ..record("b.png", "x", COPY) };
    let copy = LiveFile { known: Some(Box::new(known)), ..file_with_sidecar("b.png", "x", COPY) };
    let gone = [record("a.png", "x", HERO)];
    assert_eq!(decide(copy.clone(), &gone, &Past::default()).guid, HERO);
    assert_eq!(decide(copy, &gone, &Past { referred_to: vec![COPY], ..Past::default() }).guid, COPY);
}

#[test]
fn a_deleted_sidecar_is_restored_unless_a_change_of_branch_took_it() {
    let file = LiveFile { known: Some(Box::new(record("a.png", "old", HERO))), ..bare_file("a.png", "new") };
    let restored = Decision::writing(HERO, Write::Create).inheriting(Some(sidecar(HERO)));
    assert_eq!(decide(file.clone(), &[], &Past::default()), restored);

    let decision = decide(file, &[], &Past { on_another_branch: vec![path("a.png.gmeta")], ..Past::default() });
    assert_eq!((decision.guid, decision.identity, decision.write), (HERO, Identity::Withheld, None));
}

#[test]
fn a_file_moved_without_its_sidecar_is_followed_by_it() {
    let orphan = Orphan { path: path("a.png"), guid: HERO, format: SidecarFormat::Yaml };
    let past = Past { orphans: vec![orphan.clone()], ..Past::default() };
    let decision = decide(bare_file("b.png", "x"), &[record("a.png", "x", HERO)], &past);
    assert_eq!((decision.guid, decision.write), (HERO, Some(Write::Follow(Box::new(orphan)))));
}

#[test]
fn a_backup_does_not_take_the_guid_of_its_original() {
    assert_ne!(decide(bare_file("a.psd.old", "x"), &[record("a.psd", "x", HERO)], &Past::default()).guid, HERO);
}

#[test]
fn of_two_newcomers_with_a_vanished_assets_content_neither_is_that_asset() {
    let files = [bare_file("b.png", "x"), bare_file("c.png", "x")];
    let decisions = plan(&files, &[record("a.png", "x", HERO)], &Past::default(), RULES).unwrap();
    let guids = HashSet::from([HERO, decisions[0].guid, decisions[1].guid]);
    assert_eq!(guids.len(), 3);
}

#[test]
fn a_file_that_returns_after_its_deletion_has_its_old_guid() {
    let past = Past { tombstones: vec![(&record("a.png", "x", HERO)).into()], ..Past::default() };
    assert_eq!(decide(bare_file("a.png", "x"), &[], &past).guid, HERO);
}

#[test]
fn an_unexplained_orphan_of_the_same_name_holds_back_minting() {
    let orphan = Orphan { path: path("old/a.png"), guid: HERO, format: SidecarFormat::Yaml };
    let decision = decide(bare_file("new/a.png", "x"), &[], &Past { orphans: vec![orphan], ..Past::default() });
    assert_eq!((decision.identity, decision.write), (Identity::Provisional, None));
    assert_eq!(decision.held_by.as_deref(), Some(&path("old/a.png.gmeta")));
}

#[test]
fn a_damaged_sidecar_keeps_its_guid_and_is_not_overwritten() {
    let known = Some(Box::new(record("a.png", "x", HERO)));
    let decision =
        decide(LiveFile { claim: Claim::Damaged(None), known, ..bare_file("a.png", "x") }, &[], &Past::default());
    assert_eq!((decision.guid, decision.write), (HERO, None));
}

#[test]
fn two_machines_mint_the_same_guid_for_the_same_file() {
    let mint = |at, content| decide(bare_file(at, content), &[], &Past::default()).guid;
    assert_eq!(mint("caf\u{e9}.png", "x"), mint("cafe\u{301}.png", "x"));
    assert_ne!(mint("a.png", "x"), mint("a.png", "y"));
    assert_ne!(mint("a.png", "x"), mint("b.png", "x"));
}

#[test]
fn nothing_is_minted_for_an_lfs_pointer_or_in_another_engines_project() {
    let pointer = decide(LiveFile { is_lfs_pointer: true, ..bare_file("a.png", "x") }, &[], &Past::default());
    let rules = Rules { writes_sidecars: false, ..RULES };
    let foreign = plan(&[bare_file("a.png", "x")], &[], &Past::default(), rules).unwrap().remove(0);
    for decision in [pointer, foreign] {
        assert_eq!((decision.identity, decision.write), (Identity::Derived, None));
    }
}
