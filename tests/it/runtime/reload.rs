//! Hot reload: a live handle follows its asset.

use std::time::Duration;

use assetdb::runtime::{Assets, Bytes, LoadOptions, LoadState, Model, Texture, Vfs};
use crossbeam_channel::unbounded;

use crate::packs::game::*;
use crate::support::{TestProject, png};

fn developing() -> (TestProject, Assets) {
    let project = game();
    project.sync();
    let assets = Assets::builder(Vfs::new(project.db().loose_source())).manual_reload().build();
    (project, assets)
}

#[test]
fn a_live_handle_sees_what_another_process_imported() {
    let (project, assets) = developing();
    let (grass, notes) = (assets.load::<Texture>(id(GRASS)).unwrap(), assets.load::<String>(id(NOTES)).unwrap());
    let (stone, old) = (assets.load::<Texture>(id(STONE)).unwrap(), grass.get().unwrap());
    project.write(GRASS, png(16, 16, 2));
    project.write(NOTES, "Bread.");
    project.cli(&["sync"]).assert().success();

    assert_eq!(assets.reload_changed().unwrap(), ids(&[GRASS, NOTES]));

    assert_eq!((grass.get().unwrap().width, grass.version(), old.width), (16, 2, 64));
    assert_eq!((notes.get().unwrap().as_str(), stone.version()), ("Bread.", 1));
    let costs = [GRASS, NOTES, STONE].map(|path| assets.vfs().entry(path).unwrap().variants[0].memory_cost);
    assert_eq!(assets.usage().bytes, costs.iter().sum::<u64>());
    assert_eq!(assets.reload_changed().unwrap(), []);
}

#[test]
fn a_saved_file_reaches_the_game_through_the_watcher_with_no_call() {
    let project = game();
    let (db, (loaded, loads)) = (project.db(), unbounded());
    let _watcher = db.watch().unwrap();
    let report_width = move |context: assetdb::runtime::LoadContext<'_>| {
        let width = Texture::parse(context.bytes)?.width;
        loaded.send(width)?;
        Ok(width)
    };
    let assets = Assets::builder(Vfs::new(db.loose_source())).loader(&[], report_width).build();
    let grass = assets.load::<u32>(id(GRASS)).unwrap();

    project.write(GRASS, png(16, 16, 2));

    while loads.recv_timeout(Duration::from_secs(120)).unwrap() != 16 {}
    // This waits for the reload that is under way.
    assets.reload_changed().unwrap();
    assert_eq!(*grass.get().unwrap(), 16);
}

#[test]
fn one_edit_reloads_once_and_a_label_or_a_move_not_at_all() {
    let (project, assets) = developing();
    let grass = assets.load::<Texture>(id(GRASS)).unwrap();
    project.write(GRASS, png(16, 16, 2));
    project.db().refresh().unwrap();
    assert_eq!(assets.reload_changed().unwrap(), [id(GRASS)]);

    project.write(&format!("{GRASS}.gmeta"), format!("guid: {}\nlabels: [ground]\n", id(GRASS)));
    project.rename("Assets/Art", "Assets/World");
    project.sync();
    assert_eq!(assets.reload_changed().unwrap(), []);
    let entry = grass.entry().unwrap();
    assert_eq!((grass.version(), entry.path.as_str(), entry.labels.len()), (2, "Assets/World/grass.png", 1));
}

#[test]
fn a_broken_or_deleted_source_keeps_the_last_good_content_until_it_is_mended() {
    let (project, assets) = developing();
    let grass = assets.load::<Texture>(id(GRASS)).unwrap();
    let settle = || {
        project.db().sync().unwrap();
        assets.reload_changed().unwrap();
        (grass.get().unwrap().width, matches!(grass.state(), LoadState::Failed(_)))
    };
    project.write(GRASS, "half saved");
    assert_eq!(settle(), (64, true));
    project.write(GRASS, png(64, 64, 1));
    assert_eq!(settle(), (64, false));
    project.remove(GRASS);
    assert_eq!(settle(), (64, true));
    project.write(GRASS, png(8, 8, 1));
    assert_eq!(settle(), (8, false));
}

#[test]
fn a_handle_to_an_asset_that_was_not_there_yet_gets_it() {
    let (project, assets) = developing();
    let later = assets.load_in_background::<String>(id("Assets/later.txt"));
    assert!(later.wait().is_err());
    add(&project, "Assets/later.txt", "Here now.");
    project.sync();
    assets.reload_changed().unwrap();
    assert_eq!(later.get().unwrap().as_str(), "Here now.");
}

#[test]
fn a_changed_input_reloads_the_model_and_its_parts() {
    let (project, assets) = developing();
    let part = assets.vfs().entry(ROCK).unwrap().sub_assets[0].guid;
    let handles = [id(ROCK), part].map(|guid| assets.load::<Model>(guid).unwrap());
    let before = handles[0].get().unwrap();
    project.write(MATERIAL, "newmtl stone\nKd 1 0 0\n");
    project.sync();
    assert_eq!(assets.reload_changed().unwrap().len(), 2);
    assert!(handles.iter().all(|handle| handle.get().unwrap().json != before.json));
}

#[test]
fn an_edited_level_loads_its_new_dependencies_and_lets_the_old_ones_go() {
    let (project, assets) = developing();
    let level = assets.load_with::<Bytes>(id(LEVEL), LoadOptions::new().with_dependencies()).unwrap();
    assert_eq!(assets.usage().assets, 4);
    project.write(LEVEL, refer_to(&[NOTES]));
    project.sync();
    assets.reload_changed().unwrap();
    assert_eq!((assets.usage().assets, &level.entry().unwrap().dependencies[..]), (2, &[id(NOTES)][..]));
}

#[test]
fn deleting_the_library_under_a_running_game_loses_no_load_or_reload() {
    let project = game();
    let db = project.db();
    let assets = Assets::builder(Vfs::new(db.loose_source())).manual_reload().build();
    db.sync().unwrap();
    let grass = assets.load::<Texture>(id(GRASS)).unwrap();

    std::fs::remove_dir_all(project.path("Library/Imports")).unwrap();
    assert_eq!(assets.load::<Texture>(id(STONE)).unwrap().get().unwrap().width, 64);

    if cfg!(unix) {
        std::fs::remove_dir_all(project.path("Library")).unwrap();
    }
    project.write(GRASS, png(16, 16, 2));
    db.sync().unwrap();
    assets.reload_changed().unwrap();
    assert_eq!(grass.get().unwrap().width, 16);
}
