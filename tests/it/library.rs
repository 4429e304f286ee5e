//! What an editor that embeds the library relies on, and what other tools read in the catalog.

use assetdb::{AssetDb, Direction, Error, EventKind, Guid, OpenOptions, Storage};
use rusqlite::Connection;

use crate::support::TestProject;

fn paths(assets: assetdb::Result<Vec<assetdb::Asset>>) -> Vec<String> {
    assets.unwrap().into_iter().map(|asset| asset.path.file_name().to_owned()).collect()
}

/// `a` and `b` use each other, and `b` uses the texture.
fn with_cycle() -> TestProject {
    let project = TestProject::with(["Assets/a.scene", "Assets/b.prefab", "Assets/wall.png"]).synced();
    let [a, b, wall] = ["Assets/a.scene", "Assets/b.prefab", "Assets/wall.png"].map(|path| project.guid(path));
    project
        .write("Assets/a.scene", format!("child: {b}\n"))
        .write("Assets/b.prefab", format!("home: {a}\nskin: {wall}\n"));
    project.synced()
}

#[test]
fn the_database_can_be_shared_between_threads() {
    let project = with_cycle();
    let db = project.db();
    std::thread::scope(|scope| {
        let owned = db.clone();
        scope.spawn(move || {
            (0..20).for_each(|_| drop(owned.sync_with(&assetdb::SyncOptions::new().rehash(true)).unwrap()))
        });
        for _ in 0..4 {
            scope.spawn(|| (0..200).for_each(|_| assert_eq!(paths(db.users("Assets/wall.png")), ["b.prefab"])));
        }
    });
}

#[test]
fn not_indexed_yet_is_told_from_not_found() {
    let project = TestProject::with(["Assets/hero.png"]);
    assert!(matches!(project.db().asset("Assets/hero.png"), Err(Error::NotIndexed)));
    assert!(matches!(project.db().path_of(Guid::random()), Err(Error::NotIndexed)));
    project.sync();
    assert!(matches!(project.db().path_of(Guid::random()), Err(Error::NotFound { .. })));
    assert_eq!(project.db().guid_of("Assets/villain.png").unwrap(), None);
    for typed in ["Assets/hreo.png", "hero.png", "Assets/hero", "Assets/hero.png.gmeta"] {
        let error = project.db().asset(typed).unwrap_err();
        assert!(error.to_string().ends_with("did you mean Assets/hero.png?"), "{error}");
    }
}

#[test]
fn opening_answers_from_the_stored_catalog_without_looking_at_the_tree() {
    let project = TestProject::with(["Assets/hero.png"]).synced();
    let guid = project.guid("Assets/hero.png");
    let db = AssetDb::open(project.remove("Assets/hero.png").path("Assets")).unwrap();
    assert_eq!(db.path_of(guid).unwrap(), "Assets/hero.png");
    for name in [guid.to_string().to_uppercase(), guid.to_string().replace('-', ""), r"Assets\hero.png".to_owned()] {
        assert_eq!(db.asset(&name).unwrap().guid, guid);
    }
}

#[test]
fn ensure_guid_gets_one_or_creates_one() {
    let project = TestProject::with(["Assets/old.txt"]).synced();
    let (db, old) = (project.db(), project.guid("Assets/old.txt"));
    assert_eq!(db.ensure_guid("Assets/old.txt").unwrap(), old);

    project.write("Assets/new/one.txt", "new").rename("Assets/old.txt", "Assets/moved/old.txt");
    assert_eq!(db.ensure_guid("Assets/moved/old.txt").unwrap(), old);
    let new = db.ensure_guid("Assets/new/one.txt").unwrap();
    assert_eq!(project.text("Assets/new/one.txt.gmeta"), format!("guid: {new}\n"));
    assert!(matches!(db.ensure_guid("Assets/absent.txt"), Err(Error::NotFound { .. })));
    assert!(matches!(db.ensure_guid("../outside.txt"), Err(Error::Invalid(_))));
}

#[test]
fn walks_of_the_graph_end_at_cycles() {
    let project = with_cycle();
    let db = project.db();
    assert_eq!(paths(db.deps("Assets/a.scene")), ["b.prefab"]);
    assert_eq!(paths(db.all_deps("Assets/a.scene")), ["b.prefab", "wall.png"]);
    assert_eq!(paths(db.all_users("Assets/wall.png")), ["a.scene", "b.prefab"]);
    let nearest_first = ["Assets/b.prefab", "Assets/a.scene"].map(|path| project.guid(path));
    assert_eq!(db.reach("Assets/wall.png", Direction::Users).unwrap(), nearest_first);
    assert_eq!(db.edges_of("Assets/wall.png", Direction::Users).unwrap()[0].line, Some(2));

    project.write("Assets/a.scene", "child: none\n").sync();
    assert_eq!(db.reach("Assets/wall.png", Direction::Users).unwrap(), nearest_first[..1]);
}

#[test]
fn a_client_can_ask_what_changed_since_and_what_to_reload() {
    let project = with_cycle();
    let seq = project.db().last_seq().unwrap();
    project.write("Assets/wall.png", crate::support::png(4, 4, 9)).rename("Assets/a.scene", "Assets/c.scene").sync();
    let events = AssetDb::open(project.root()).unwrap().events_since(seq, 100).unwrap();
    let summary = Vec::from_iter(
        events.iter().map(|event| (event.seq - seq, event.kind, event.path.as_ref().unwrap().file_name())),
    );
    assert_eq!(
        summary,
        [(1, EventKind::Moved, "c.scene"), (2, EventKind::Modified, "wall.png"), (3, EventKind::Imported, "wall.png")]
    );
    assert_eq!(events[2].dependents, [project.guid("Assets/b.prefab")]);
    assert_eq!(project.db().events_since(seq + 99, 100).unwrap()[0].kind, EventKind::Reset);
}

#[test]
fn the_library_can_lie_elsewhere_or_in_memory() {
    let project = TestProject::with(["Assets/a.png"]);
    let in_memory = OpenOptions::new().storage(Storage::Memory).open(project.root()).unwrap();
    assert_eq!(in_memory.refresh().unwrap().assets, 1);
    assert!(matches!(in_memory.sync(), Err(Error::Refused(_))));
    assert_eq!(
        OpenOptions::new().library(project.outside("cache")).open(project.root()).unwrap().sync().unwrap().imported,
        1
    );
    assert!(project.outside("cache/AssetDB.sqlite").exists() && !project.exists("Library"));
}

#[test]
fn other_tools_can_read_the_views() {
    let project = with_cycle();
    let sql = Connection::open(project.path("Library/AssetDB.sqlite")).unwrap();
    let wall = project.db().asset("Assets/wall.png").unwrap();
    let query = "SELECT guid, handler, content_hash, length(settings_hash), imported_at > 0, properties ->> 'width' FROM v_assets WHERE path = ?1";
    let row: (String, String, String, u32, bool, f64) =
        sql.query_row(query, [wall.path.as_str()], |row| row.try_into()).unwrap();
    assert_eq!(row, (wall.guid.to_string(), "TextureAssetHandler".into(), wall.hash.to_string(), 64, true, 8.0));

    let query = "SELECT from_guid, from_path, kind FROM v_edges WHERE to_guid = ?1";
    let row: (String, String, String) = sql.query_row(query, [wall.guid.to_string()], |row| row.try_into()).unwrap();
    assert_eq!(row, (project.guid("Assets/b.prefab").to_string(), "Assets/b.prefab".into(), "reference".into()));
}

#[test]
fn schema_sql_is_what_the_migrations_make() {
    let schema = |sql: &Connection| -> Vec<String> {
        let mut all = sql.prepare("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name").unwrap();
        all.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    let readable = Connection::open_in_memory().unwrap();
    readable.execute_batch(include_str!("../../schema.sql")).unwrap();
    let project = TestProject::new().synced();
    assert_eq!(schema(&Connection::open(project.path("Library/AssetDB.sqlite")).unwrap()), schema(&readable));
}
