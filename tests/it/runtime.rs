//! Loading assets in a game: typed handles, sharing, dependencies and the memory budget.

mod reload;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use assetdb::runtime::{
    Assets, Bytes, DdsTexture, LoadError, LoadOptions, LoadState, Model, Shader, Sound, Texture, Vfs,
};
use assetdb::{Error, PackOptions, PayloadType, SyncOptions};
use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::packs::game::*;
use crate::support::{TestProject, png};

/// The project as a game sees it in development, then as it is shipped.
fn both_ways(project: &TestProject) -> [Vfs; 2] {
    let loose = Vfs::new(project.db().loose_source_with(&SyncOptions::new().variant("low")));
    [loose, Vfs::open(pack(project, "build", PackOptions::new().variant("low"))).unwrap()]
}

fn shipped(project: &TestProject) -> Vfs {
    Vfs::open(pack(project, "build", PackOptions::new().variant("low"))).unwrap()
}

#[derive(Debug)]
struct Text(String);

/// A server whose [`Text`] loader says that it has begun, then waits to be let through.
fn gated(vfs: Vfs, threads: usize) -> (Assets, Receiver<String>, Sender<()>) {
    let ((began, beginnings), (gate, let_through)) = (unbounded(), unbounded());
    let builder = Assets::builder(vfs).threads(threads).loader(&[], move |context| {
        began.send(context.entry.path.to_string())?;
        let_through.recv()?;
        Ok(Text(String::from_utf8(context.bytes.to_vec())?))
    });
    (builder.build(), beginnings, gate)
}

#[test]
fn loose_files_and_a_pack_describe_and_serve_the_same_assets() {
    let project = game();
    let [loose, packed] = both_ways(&project);
    let mesh = packed.entry(ROCK).unwrap().sub_assets[0].guid;
    for guid in ids(&[LEVEL, GRASS, ROCK, MATERIAL, STONE, NOTES]).into_iter().chain([mesh]) {
        let (mut a, mut b) = (loose.entry(guid).unwrap(), packed.entry(guid).unwrap());
        let (variants, twins) = (std::mem::take(&mut a.variants), std::mem::take(&mut b.variants));
        assert_eq!((&a, variants.len()), (&b, twins.len()));
        for (one, twin) in variants.iter().zip(&twins) {
            assert!(matches!(&one.source, assetdb::runtime::AssetSource::Path(file) if file.is_file()));
            assert_eq!(
                (&one.name, one.payload_type, one.size, one.memory_cost),
                (&twin.name, twin.payload_type, twin.size, twin.memory_cost)
            );
            assert_eq!(loose.read(&a.path, Some(&one.name)).unwrap(), packed.read(guid, Some(&one.name)).unwrap());
        }
    }
    for vfs in [loose, packed] {
        assert!(matches!(vfs.entry(id("nothing")), Err(Error::NotFound { .. })));
        assert!(matches!(vfs.entry("Assets/nothing.png"), Err(Error::NotFound { .. })));
        assert!(vfs.read(GRASS, Some("ultra")).unwrap_err().to_string().contains("default, low"));
    }
}

#[test]
fn a_loose_load_cooks_on_demand_in_a_project_that_was_never_synced() {
    let project = game();
    let assets = Assets::new(Vfs::new(project.db().loose_source()));
    assert_eq!(assets.load::<Texture>(id(GRASS)).unwrap().get().unwrap().width, 64);
    assert_eq!(project.db().sync().unwrap().imported, 2, "only the grass was cooked before");
}

#[test]
fn every_built_in_payload_has_a_loader() {
    let project = game();
    let samples = [0_i16, 1000, -1000, 500].map(i16::to_le_bytes).concat();
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0";
    add(&project, "Assets/beep.wav", [b"RIFF\x2c\0\0\0", &format[..], b"data\x08\0\0\0", &samples].concat());
    add(&project, "Assets/fill.wgsl", "@compute @workgroup_size(1) fn main() {}\n");
    project.write(&format!("{STONE}.gmeta"), format!("guid: {}\nsettings: {{container: DDS}}\n", id(STONE)));

    for assets in both_ways(&project).map(Assets::new) {
        let texture = assets.load::<Texture>(id(GRASS)).unwrap().get().unwrap();
        assert_eq!((texture.width, texture.height, texture.levels.len(), texture.levels[0].len()), (64, 64, 7, 4096));
        assert!(texture.metadata("KTXwriter").is_some() && texture.metadata("absent").is_none());
        let dds = assets.load::<DdsTexture>(id(STONE)).unwrap().get().unwrap();
        assert_eq!(
            (dds.width, dds.levels, dds.data.len()),
            (64, 7, texture.levels.iter().map(|level| level.len()).sum())
        );

        let model = assets.load::<Model>(id(ROCK)).unwrap().get().unwrap();
        let document: serde_json::Value = serde_json::from_slice(&model.json).unwrap();
        assert_eq!(
            document["buffers"][0]["byteLength"].as_u64().unwrap().next_multiple_of(4),
            model.buffer.len() as u64
        );
        let sound = assets.load::<Sound>(id("Assets/beep.wav")).unwrap().get().unwrap();
        assert_eq!((sound.sample_rate, sound.channels, &*sound.samples), (8000, 1, &samples[..]));
        assert_eq!(sound.duration().as_micros(), 500);
        assert_eq!(assets.load::<Shader>(id("Assets/fill.wgsl")).unwrap().get().unwrap().words[0], 0x0723_0203);
        assert!(assets.load::<String>(id(NOTES)).unwrap().get().unwrap().starts_with("Remember"));

        for whole in [&texture.bytes, &model.bytes, &sound.bytes] {
            for cut in (0..whole.len() as u64).step_by(7).map(|length| whole.slice(0, length).unwrap()) {
                assert!(Texture::parse(cut.clone()).is_err() && Sound::parse(cut.clone()).is_err());
                assert!(Model::parse(cut.clone()).is_err(), "{} bytes", cut.len());
                assert!(DdsTexture::parse(cut).is_err());
            }
        }
    }
}

#[test]
fn a_failed_load_says_why_and_holds_no_memory() {
    struct Unknown;
    struct Fragile;
    let project = game();
    let assets = Assets::builder(shipped(&project)).loader::<Fragile>(&[], |_| panic!("bad day")).build();

    assert!(matches!(assets.load::<Unknown>(id(NOTES)), Err(LoadError::NoLoader(_))));
    assert!(matches!(assets.load::<Bytes>(id("nothing")), Err(LoadError::Source(_))));
    assert!(assets.load::<Texture>(id(NOTES)).unwrap_err().to_string().contains(NOTES));
    let handle = assets.load_in_background::<Fragile>(id(NOTES));
    assert!(handle.wait().is_err_and(|error| error.to_string().contains("bad day")));
    assert!(matches!(handle.state(), LoadState::Failed(_)));
    assert_eq!((assets.usage().assets, assets.usage().bytes), (0, 0));
}

#[test]
fn concurrent_loads_of_one_asset_do_the_work_once() {
    let project = game();
    let (assets, beginnings, gate) = gated(shipped(&project), 2);
    let first = assets.load_in_background::<Text>(id(NOTES));
    beginnings.recv().unwrap();
    assert!(matches!(first.state(), LoadState::Loading) && first.get().is_none());

    let everyone_has_asked = Barrier::new(9);
    std::thread::scope(|scope| {
        let ask = || {
            let handle = assets.load_in_background::<Text>(id(NOTES));
            everyone_has_asked.wait();
            (assets.load::<Text>(id(NOTES)).unwrap().get().unwrap(), handle)
        };
        let threads: Vec<_> = (0..8).map(|_| scope.spawn(ask)).collect();
        everyone_has_asked.wait();
        gate.send(()).unwrap();
        drop(gate);
        for (text, handle) in threads.into_iter().map(|thread| thread.join().unwrap()) {
            assert!(Arc::ptr_eq(&text, &first.wait().unwrap()) && handle == first);
        }
    });
    assert!(beginnings.is_empty() && first.get().unwrap().0.starts_with("Remember"));
}

#[test]
fn a_blocking_load_never_waits_behind_the_queue_and_a_dropped_handle_cancels_its_load() {
    let project = game();
    let (assets, beginnings, gate) = gated(shipped(&project), 1);
    let _busy = assets.load_in_background::<Text>(id(NOTES));
    assert_eq!(beginnings.recv().unwrap(), NOTES);
    drop(assets.load_in_background::<Text>(id(MATERIAL)));
    let _last = assets.load_in_background::<Text>(id(LEVEL));

    let queued = assets.load_in_background::<Texture>(id(GRASS));
    assets.load::<Texture>(id(GRASS)).unwrap();
    assert!(matches!(queued.state(), LoadState::Loaded));

    gate.send(()).unwrap();
    assert_eq!(beginnings.recv().unwrap(), LEVEL);
}

#[test]
fn an_asset_is_freed_with_its_last_handle() {
    let project = game();
    let assets = Assets::new(shipped(&project));
    let handle = assets.load::<String>(id(NOTES)).unwrap();
    let (content, clone) = (Arc::downgrade(&handle.get().unwrap()), handle.clone());
    drop(handle);
    assert_eq!((assets.usage().assets, assets.usage().bytes), (1, 380));
    drop(clone);
    assert!(content.upgrade().is_none());
    assert_eq!((assets.usage().assets, assets.usage().bytes, assets.usage().peak_bytes), (0, 0, 380));
}

#[test]
fn loading_and_dropping_from_many_threads_leaves_nothing_charged() {
    let project = game();
    let assets = Assets::new(shipped(&project));
    let churn = || {
        (0..300)
            .for_each(|_| drop(assets.load_with::<Bytes>(id(LEVEL), LoadOptions::new().with_dependencies()).unwrap()))
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(churn))));
    assert_eq!((assets.usage().assets, assets.usage().bytes), (0, 0));
}

#[test]
fn dependencies_load_on_request_and_even_a_cycle_is_freed() {
    let project = game();
    add(&project, LEVEL, refer_to(&[GRASS, ROCK, "Assets/cave.level"]));
    add(&project, "Assets/cave.level", refer_to(&[LEVEL]));
    for vfs in both_ways(&project) {
        let caves = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&caves);
        let assets =
            Assets::builder(vfs).loader(&[PayloadType::new("level")], move |_| Ok(counter.fetch_add(1, SeqCst)));
        let assets = assets.manual_reload().build();
        let alone = assets.load::<String>(id(LEVEL)).unwrap();
        assert_eq!(assets.usage().assets, 1);

        let level = assets.load_with::<String>(id(LEVEL), LoadOptions::new().with_dependencies()).unwrap();
        let usage = assets.usage();
        assert_eq!((usage.assets, caves.load(SeqCst)), (5, 1));
        let stone = assets.load::<Texture>(id(STONE)).unwrap();
        assert_eq!(assets.usage(), usage, "it came with the level");

        drop((alone, level, stone));
        assert_eq!(assets.usage().assets, 0);
    }
}

#[test]
fn a_level_is_not_loaded_until_its_dependencies_are() {
    let project = game();
    add(&project, LEVEL, refer_to(&[NOTES]));
    let ((began, beginnings), (gate, let_through)) = (unbounded(), unbounded::<()>());
    let slow = move |_: assetdb::runtime::LoadContext<'_>| Ok(began.send(()).map(|()| let_through.recv())??);
    let assets = Assets::builder(shipped(&project)).loader(&[PayloadType::new("txt")], slow).build();

    let level = assets.load_with::<String>(id(LEVEL), LoadOptions::new().with_dependencies().in_background()).unwrap();
    beginnings.recv().unwrap();
    assert!(matches!(level.state(), LoadState::Loading));
    drop(gate);
    assert!(level.wait().unwrap_err().to_string().contains(NOTES));
    assert!(matches!(level.state(), LoadState::Failed(_)));
}

#[test]
fn a_sub_assets_guid_loads_its_parent_and_tells_the_loader_which_part() {
    let project = game();
    for vfs in both_ways(&project) {
        let part = vfs.entry(ROCK).unwrap().sub_assets.pop().unwrap();
        let assets = Assets::builder(vfs).loader(&[], |context| Ok(context.sub_asset.cloned())).build();
        let handle = assets.load::<Option<assetdb::SubAsset>>(part.guid).unwrap();
        assert_eq!((handle.entry().unwrap().guid, &*handle.get().unwrap()), (id(ROCK), &Some(part)));
    }
}

#[test]
fn under_a_budget_each_load_takes_the_best_variant_that_fits() {
    let project = game();
    add(&project, "Assets/sky.png", png(64, 64, 3));
    for vfs in both_ways(&project) {
        let [full, low] = [0, 1].map(|at| vfs.entry(GRASS).unwrap().variants[at].memory_cost);
        let assets = Assets::builder(vfs).budget(full + low).manual_reload().build();

        let (grass, stone) = (assets.load::<Texture>(id(GRASS)).unwrap(), assets.load::<Texture>(id(STONE)).unwrap());
        assert_eq!((grass.variant().unwrap().as_str(), grass.get().unwrap().width), ("default", 64));
        assert_eq!((stone.variant().unwrap().as_str(), stone.get().unwrap().width), ("low", 32));
        assert_eq!((assets.usage().bytes, assets.usage().budget), (full + low, Some(full + low)));
        let sky = || assets.load::<Texture>(id("Assets/sky.png"));
        assert!(matches!(sky(), Err(LoadError::OverBudget { needed, available: 0, .. }) if needed == low));

        drop(stone);
        assert_eq!(sky().unwrap().variant().unwrap(), "low");
        assets.set_budget(None);
        assert_eq!(sky().unwrap().variant().unwrap(), "default");
    }
}

#[test]
fn a_machine_gets_only_the_variants_that_it_names() {
    let project = game();
    let assets = Assets::builder(shipped(&project)).variants(["mobile", "low"]).build();
    assert_eq!(assets.load::<Texture>(id(GRASS)).unwrap().get().unwrap().width, 32);
    assert_eq!(assets.load::<String>(id(NOTES)).unwrap().variant().unwrap(), "default");
}
