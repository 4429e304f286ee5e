//! A panic in a user's code fails an asset or ends a watcher, and is never silent.

use assetdb::crossbeam_channel::RecvTimeoutError;
use assetdb::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use assetdb::{
    AssetType, Error, Guid, OpenOptions, PayloadType, Scan, Setting, SettingKind, Settings, Status, SyncOptions,
    WatchOptions,
};

use crate::support::{PATIENCE, TestProject};

/// Panics in the method that it names.
struct Fragile(&'static str);

impl Fragile {
    fn answer<T>(&self, method: &str, answer: T) -> T {
        assert!(self.0 != method, "a bug in {method}");
        answer
    }
}

impl Handler for Fragile {
    fn name(&self) -> &str {
        self.answer("name", "Fragile")
    }

    fn version(&self) -> u32 {
        self.answer("version", 1)
    }

    fn configuration(&self) -> String {
        self.answer("configuration", String::new())
    }

    fn extensions(&self) -> Vec<&str> {
        self.answer("extensions", vec!["odd"])
    }

    fn asset_type(&self, _: &str) -> AssetType {
        self.answer("asset_type", AssetType::Data)
    }

    fn settings(&self) -> Vec<Setting> {
        self.answer("settings", vec![Setting::new("loud", SettingKind::Bool, false, "")])
    }

    fn settings_version(&self) -> u32 {
        self.answer("settings_version", 2)
    }

    fn migrate(&self, _: u32, _: &mut Settings) -> Result<(), String> {
        self.answer("migrate", Ok(()))
    }

    fn scan(&self, _: &mut ScanContext) -> Result<Scan, ImportError> {
        self.answer("scan", Ok(Scan::default()))
    }

    fn cooks(&self) -> bool {
        self.answer("cooks", true)
    }

    fn memory_needed(&self, _: u64, _: &Scan) -> u64 {
        self.answer("memory_needed", 1)
    }

    fn cook(&self, _: &mut CookContext) -> Result<Cooked, ImportError> {
        self.answer("cook", Ok(Cooked::new(PayloadType::new("txt"), Vec::new())))
    }

    fn draws(&self) -> bool {
        self.answer("draws", false)
    }
}

#[test]
fn a_panic_in_any_method_of_a_handler_fails_only_its_asset() {
    let methods =
        "version configuration asset_type settings settings_version migrate scan cooks memory_needed cook draws";
    for method in methods.split(' ') {
        let project = TestProject::with(["Assets/a.odd", "Assets/b.png"]);
        project.write("Assets/a.odd.gmeta", format!("guid: {}\nsettings: {{ loud: true }}", Guid::random()));
        let db = OpenOptions::new().handler(Fragile(method)).open(project.root()).unwrap();

        let report = db.sync().unwrap();

        assert!(report.has_errors(), "{method}");
        assert!(report.problems.iter().all(|problem| problem.path.starts_with("Assets/a.odd")), "{method}");
        assert!(
            report.problems.iter().any(|problem| problem.message.contains(&format!("a bug in {method}"))),
            "{method}"
        );
        assert_eq!(db.asset("Assets/b.png").unwrap().status, Status::UpToDate);
    }
}

#[test]
fn a_handler_that_cannot_say_what_it_takes_is_an_error() {
    for method in ["name", "extensions"] {
        let project = TestProject::with(["Assets/a.odd"]);
        let db = OpenOptions::new().handler(Fragile(method)).open(project.root()).unwrap();
        assert!(matches!(db.sync(), Err(Error::Invalid(message)) if message.contains(method)));
    }
}

#[test]
fn a_watcher_whose_thread_dies_says_so_and_hangs_up() {
    let project = TestProject::with(["Assets/a.png"]);
    let options = SyncOptions::new().progress(|_| panic!("a bug in the progress bar"));
    let watcher = project.db().watch_with(WatchOptions::new().sync(options)).unwrap();

    let notice = watcher.notices().recv_timeout(PATIENCE).unwrap();

    assert!(notice.message.contains("has stopped") && notice.message.contains("the progress bar"), "{notice}");
    assert_eq!(watcher.notices().recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
    while watcher.events().recv_timeout(PATIENCE).is_ok() {}
    assert!(watcher.events().try_recv().is_err_and(|error| error.is_disconnected()));
}
