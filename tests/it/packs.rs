//! What a pack ships, how it is laid out, and when packing refuses.

mod command;
mod damage;
pub mod game;
mod patches;

use std::fs;

use assetdb::import::{CookContext, Cooked, Handler, ImportError};
use assetdb::runtime::{AssetSource, Compression, Pack, Variant, Vfs};
use assetdb::{AssetType, Cancel, Error, OpenOptions, PackOptions, PathHint, PayloadType, ProblemCode, SyncOptions};
use game::*;

use crate::support::{TestProject, png, symlink};

fn place(variant: &Variant) -> (u64, u64) {
    let AssetSource::Packed { offset, size } = variant.source else { panic!("{variant:?} is not packed") };
    (offset, size)
}

fn refusal(project: &TestProject, options: PackOptions) -> String {
    match project.db().pack(project.path("refused"), &options) {
        Err(Error::Refused(message)) => {
            assert!(!project.path("refused/data.pack").exists());
            message
        }
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn a_pack_holds_what_the_project_would_serve() {
    let project = game();
    project.write(&format!("{GRASS}.gmeta"), format!("guid: {}\nlabels: [ground]\n", id(GRASS)));
    let dir = pack(&project, "build", PackOptions::new().variant("low"));

    assert_eq!(paths_in(&dir), [GRASS, MATERIAL, ROCK, STONE, LEVEL, NOTES]);
    let (db, vfs) = (project.db(), Vfs::open(&dir).unwrap());
    for path in paths_in(&dir) {
        for variant in [None, Some("low")] {
            let payload = db.payload(&path, variant).unwrap();
            assert_eq!(*vfs.read(id(&path), variant).unwrap(), *payload.bytes, "{path} {variant:?}");
        }
    }
    let grass = vfs.entry(GRASS).unwrap();
    assert_eq!(
        (grass.guid, grass.asset_type, &grass.labels[..]),
        (id(GRASS), AssetType::Texture, &["ground".to_owned()][..])
    );
    let [full, low] = &grass.variants[..] else { panic!("{grass:?}") };
    assert_eq!((full.name.as_str(), low.name.as_str(), low.payload_type), ("default", "low", PayloadType::KTX2));
    assert!(low.memory_cost < full.memory_cost);

    let parts = db.info(ROCK).unwrap().sub_assets;
    assert_eq!(vfs.entry(parts[0].guid).unwrap().sub_assets, parts);
    Pack::open(&dir).unwrap().verify().unwrap();
}

#[test]
fn a_root_ships_its_inputs_references_but_not_its_inputs() {
    let project = game();
    add(&project, "Assets/unused.png", png(8, 8, 3));
    let report = project.db().pack(project.path("build"), &PackOptions::new().root(LEVEL)).unwrap();

    assert_eq!(paths_in(&project.path("build")), [GRASS, ROCK, STONE, LEVEL]);
    assert_eq!(report.cooking.imported, 3, "only what is shipped is cooked");
    let vfs = Vfs::open(project.path("build")).unwrap();
    assert_eq!(vfs.entry(LEVEL).unwrap().dependencies, ids(&[GRASS, ROCK]));
    assert_eq!(vfs.entry(ROCK).unwrap().dependencies, [id(STONE)]);
    assert!(matches!(vfs.entry(id(NOTES)), Err(Error::NotFound { .. })));
}

#[test]
fn roots_may_be_guids_folders_globs_or_configured() {
    let project = game();
    let shipped = |options| paths_in(&pack(&project, "build", options));
    assert_eq!(shipped(PackOptions::new().root(id(ROCK))), [ROCK, STONE]);
    assert_eq!(shipped(PackOptions::new().root("Assets/Levels")), [GRASS, ROCK, STONE, LEVEL]);
    assert_eq!(shipped(PackOptions::new().root("*.png").root(NOTES)), [GRASS, STONE, NOTES]);

    project.write("Assets.toml", "roots = [\"Assets/Art/rock.obj\"]\n");
    assert_eq!(shipped(PackOptions::new()), [ROCK, STONE]);
    assert_eq!(shipped(PackOptions::new().root(NOTES)), [NOTES]);
    assert_eq!(shipped(PackOptions::new().everything(true)).len(), 6);

    let typo = project.db().pack(project.path("build"), &PackOptions::new().root("Assets/Art/gras.png")).unwrap_err();
    assert!(matches!(typo, Error::NotFound { .. }) && typo.to_string().contains(GRASS), "{typo}");
}

#[test]
fn an_excluded_asset_takes_along_what_only_it_reaches() {
    let project = game();
    let dir = pack(&project, "build", PackOptions::new().root(LEVEL).exclude("*.obj"));
    assert_eq!(paths_in(&dir), [GRASS, LEVEL]);
    assert_eq!(Vfs::open(&dir).unwrap().entry(LEVEL).unwrap().dependencies, [id(GRASS)]);

    let dir = pack(&project, "build", PackOptions::new().root(ROCK).exclude("*.mtl"));
    assert_eq!(paths_in(&dir), [ROCK, STONE], "the material is cooked into the rock, so its texture is still needed");
}

#[test]
fn a_guid_that_only_the_cook_found_is_shipped_too() {
    struct Linker;
    impl Handler for Linker {
        fn name(&self) -> &str {
            "Linker"
        }
        fn extensions(&self) -> Vec<&str> {
            vec!["link"]
        }
        fn cooks(&self) -> bool {
            true
        }
        fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
            let target = PathHint::Root(String::from_utf8_lossy(context.source()).into_owned());
            let guid = context.guid_of(context.path(), &[target])?.unwrap();
            Ok(Cooked::new(PayloadType::new("link"), guid.as_bytes().to_vec()))
        }
    }
    let project = game();
    add(&project, "Assets/start.link", ROCK);
    let db = OpenOptions::new().handler(Linker).open(project.root()).unwrap();
    db.pack(project.path("build"), &PackOptions::new().root("Assets/start.link")).unwrap();
    assert_eq!(paths_in(&project.path("build")), [ROCK, STONE, "Assets/start.link"]);

    let message = refusal(&project, PackOptions::new());
    assert!(message.contains("start.link") && message.contains("Linker"), "a program without the handler: {message}");
}

#[test]
fn history_threads_and_option_order_never_change_a_packs_bytes() {
    let (fresh, lived_in) = (game(), game());
    add(&lived_in, "Assets/aaa.png", png(8, 8, 9));
    lived_in.write(GRASS, png(16, 16, 7));
    lived_in.rename("Assets/Art", "Assets/Old");
    lived_in.sync();
    lived_in.rename("Assets/Old", "Assets/Art");
    lived_in.remove("Assets/aaa.png");
    lived_in.write(GRASS, png(64, 64, 1));

    for compression in [Compression::None, Compression::Lz4, Compression::Zstd] {
        let options = |jobs| PackOptions::new().compression(compression).sync(SyncOptions::new().jobs(jobs));
        let one = pack(&fresh, "build", options(1).variant("low").root(LEVEL).root(NOTES));
        let other = pack(&lived_in, "build", options(8).root(NOTES).root(LEVEL).variant("low").variant("default"));
        assert_eq!(digest(&one), digest(&other), "{compression}");
    }
}

#[test]
fn payloads_are_aligned_and_equal_ones_are_stored_once() {
    let project = game();
    add(&project, "Assets/twin.png", png(64, 64, 1));
    add(&project, "Assets/large.dat", vec![7; 70_000]);
    add(&project, "Assets/zz-empty.dat", "");
    let report = project.db().pack(project.path("build"), &PackOptions::new()).unwrap();

    let pack = Pack::open(project.path("build")).unwrap();
    pack.verify().unwrap();
    assert!(pack.entries().unwrap().iter().all(|entry| place(&entry.variants[0]).0.is_multiple_of(256)));
    let vfs = Vfs::new(pack);
    let place_of = |path| place(&vfs.entry(path).unwrap().variants[0]);
    assert_eq!(place_of("Assets/twin.png"), place_of(GRASS));
    assert_eq!(vfs.read("Assets/large.dat", None).unwrap().as_ptr().addr() % 4096, 0);
    assert!(vfs.read("Assets/zz-empty.dat", None).unwrap().is_empty());

    let (textures, one) = (report.by_type[&AssetType::Texture], place_of(GRASS).1);
    assert_eq!((textures.assets, textures.payload_bytes, textures.stored_bytes), (3, 3 * one, 2 * one));
    assert_eq!(report.by_folder["Assets/Levels"].stored_bytes, place_of(LEVEL).1);
    assert_eq!(report.data_size, fs::metadata(project.path("build/data.pack")).unwrap().len());
}

#[test]
fn only_payloads_that_shrink_are_compressed() {
    let project = game();
    let mut noise = vec![0; 5000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    add(&project, "Assets/noise.dat", &noise);
    for compression in [Compression::Lz4, Compression::Zstd] {
        let vfs = Vfs::open(pack(&project, "build", PackOptions::new().compression(compression))).unwrap();
        let notes = vfs.entry(NOTES).unwrap().variants.remove(0);
        assert!(notes.compression == compression && place(&notes).1 < notes.size / 2);
        assert_eq!(*vfs.read(NOTES, None).unwrap(), fs::read(project.path(NOTES)).unwrap());
        assert_eq!(vfs.entry("Assets/noise.dat").unwrap().variants[0].compression, Compression::None);
        assert_eq!(*vfs.read("Assets/noise.dat", None).unwrap(), noise);
    }
}

#[test]
fn a_source_too_large_to_hold_is_streamed_whole() {
    let project = TestProject::new();
    let film = b"\0frame 1".repeat(2_200_000);
    add(&project, "Assets/intro.mp4", &film);
    let vfs = Vfs::open(pack(&project, "build", PackOptions::new())).unwrap();
    assert!(*vfs.read("Assets/intro.mp4", None).unwrap() == *film);
}

#[test]
#[cfg(target_pointer_width = "64")]
#[cfg_attr(windows, ignore = "NTFS would write out the 6 GiB of holes")]
fn the_last_entry_of_a_pack_past_4_gib_loads() {
    let project = game();
    // The gaps are holes in the file, so this writes only a few pages.
    let vfs = Vfs::open(pack(&project, "build", PackOptions::new().alignment(1 << 30))).unwrap();
    assert_eq!(place(&vfs.entry(NOTES).unwrap().variants[0]).0, 6 << 30);
    assert_eq!(*vfs.read(NOTES, None).unwrap(), fs::read(project.path(NOTES)).unwrap());
}

#[test]
fn one_platforms_pack_leaves_the_default_variant_out() {
    let project = game();
    let vfs = Vfs::open(pack(&project, "build", PackOptions::new().variant("low").default_variant(false))).unwrap();
    assert_eq!(vfs.entry(GRASS).unwrap().variants.len(), 1);
    assert_eq!(*vfs.read(GRASS, None).unwrap(), *project.db().payload(GRASS, Some("low")).unwrap().bytes);
}

#[test]
fn a_pack_without_the_default_variant_does_not_cook_it() {
    let project = TestProject::with(["Assets/a.png"]);
    project.write("Assets.toml", "[variants.low]\n");
    let options = PackOptions::new().variant("low").default_variant(false);

    let report = project.db().pack(project.path("build"), &options).unwrap();

    assert_eq!((report.assets, report.cooking.imported + report.cooking.from_cache), (1, 1));
    assert_eq!(project.db().asset("Assets/a.png").unwrap().status, assetdb::Status::New);
}

#[test]
fn references_are_inherited_along_chains_and_cycles_of_inputs() {
    let project = TestProject::with(["Assets/end.txt", "Assets/middle.txt"]);
    project.write("Assets/a.probe", "read b.probe").write("Assets/b.probe", "read c.probe\nread middle.json");
    project.write("Assets/c.probe", "read b.probe\nread end.json").write("Assets/d.probe", "read end.json");
    project.write("Assets/middle.json", r#"["middle.txt"]"#).write("Assets/end.json", r#"["end.txt"]"#);
    let db = crate::support::Probe::default().open(&project);

    db.pack(project.path("build"), &PackOptions::new()).unwrap();

    let vfs = Vfs::open(project.path("build")).unwrap();
    let needs = |name: &str| {
        let guids = vfs.entry(format!("Assets/{name}").as_str()).unwrap().dependencies.clone();
        let mut paths: Vec<_> = guids.into_iter().map(|guid| db.asset(guid).unwrap().path.to_string()).collect();
        paths.sort();
        paths
    };
    for name in ["a.probe", "b.probe", "c.probe"] {
        assert_eq!(needs(name), ["Assets/end.txt", "Assets/middle.txt"], "{name}");
    }
    assert_eq!(needs("d.probe"), ["Assets/end.txt"]);
}

#[test]
fn packing_cooks_what_is_stale_and_writes_no_sidecar() {
    let project = game();
    project.sync();
    let before = project.db().payload(GRASS, None).unwrap().bytes;
    project.write(GRASS, png(32, 32, 5));
    project.write("Assets/new.png", png(8, 8, 6));

    let report = project.db().pack(project.path("build"), &PackOptions::new()).unwrap();

    assert_eq!(report.cooking.imported, 2);
    let vfs = Vfs::open(project.path("build")).unwrap();
    assert_ne!(*vfs.read(GRASS, None).unwrap(), *before);
    assert!(!project.path("Assets/new.png.gmeta").exists());
    assert!(matches!(&report.cooking.notes[..], [note] if note.contains("1 of the packed assets")));
    project.sync();
    assert_eq!(vfs.entry("Assets/new.png").unwrap().guid, project.guid("Assets/new.png"));
}

#[test]
fn a_damaged_or_lost_artifact_is_cooked_again_rather_than_shipped() {
    let project = game();
    let good = digest(&pack(&project, "build", PackOptions::new()));
    let artifact = |path| project.path(&format!("Library/Imports/{}.imported", id(path)));
    let mut bytes = fs::read(artifact(GRASS)).unwrap();
    bytes[1000] ^= 1;
    fs::write(artifact(GRASS), bytes).unwrap();
    fs::remove_file(artifact(ROCK)).unwrap();
    assert_eq!(digest(&pack(&project, "build", PackOptions::new())), good);
}

#[test]
fn an_asset_that_now_fails_never_ships_its_last_good_artifact() {
    let project = game();
    let good = digest(&pack(&project, "build", PackOptions::new()));
    project.write(GRASS, &png(64, 64, 1)[..60]);

    assert!(refusal(&project, PackOptions::new()).contains(GRASS));
    assert!(project.db().pack(project.path("build"), &PackOptions::new()).is_err());
    assert_eq!(digest(&project.path("build")), good);

    assert_eq!(paths_in(&pack(&project, "a", PackOptions::new().root(ROCK))), [ROCK, STONE]);
    assert!(!paths_in(&pack(&project, "b", PackOptions::new().exclude("grass.png"))).contains(&GRASS.to_owned()));
    let report = project.db().pack(project.path("c"), &PackOptions::new().root(LEVEL).allow_missing(true)).unwrap();
    assert_eq!(paths_in(&project.path("c")), [ROCK, STONE, LEVEL]);
    assert!(
        matches!(&report.cooking.problems[..], [one] if one.path == GRASS && one.code == ProblemCode::ImportFailed)
    );
}

#[test]
fn a_missing_asset_is_named_whether_it_was_a_guid_or_an_inputs_path() {
    let project = game();
    project.sync();
    for path in [GRASS, STONE] {
        project.remove(path);
        project.remove(&format!("{path}.gmeta"));
    }
    let message = refusal(&project, PackOptions::new().root(LEVEL));
    assert!([LEVEL, GRASS, MATERIAL, "stone.png"].iter().all(|name| message.contains(name)), "{message}");

    assert_eq!(paths_in(&pack(&project, "a", PackOptions::new().root(LEVEL).exclude("*.png"))), [ROCK, LEVEL]);
    let vfs = Vfs::open(pack(&project, "b", PackOptions::new().root(LEVEL).allow_missing(true))).unwrap();
    assert_eq!(vfs.entry(LEVEL).unwrap().dependencies, [id(ROCK)]);
}

#[test]
fn an_asset_whose_identity_or_content_is_in_doubt_is_refused() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "a".repeat(64));
    let cases = [
        (NOTES.to_owned(), pointer, "git lfs pull"),
        (format!("{NOTES}.gmeta"), "<<<<<<< ours\nguid: 1\n=======\n>>>>>>> theirs\n".to_owned(), "conflict"),
        (format!("{NOTES}.gmeta"), format!("guid: {}\n", id(GRASS)), "assetdb fix"),
        (format!("{GRASS}.gmeta"), format!("guid: {}\nsettings: {{maxSize: huge}}\n", id(GRASS)), "maxSize"),
    ];
    for (path, content, cause) in cases {
        let project = game();
        project.write(&path, content);
        let message = refusal(&project, PackOptions::new());
        assert!(message.contains(path.trim_end_matches(".gmeta")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_pack_is_never_written_among_the_sources() {
    let project = game();
    let mut places = vec!["Assets", "Assets/new/pack", "build/../Assets/pack"];
    if cfg!(unix) {
        symlink(project.path("Assets/Art"), project.path("shortcut"));
        places.push("shortcut/pack");
    }
    for place in places {
        let outcome = project.db().pack(project.path(place), &PackOptions::new());
        assert!(matches!(outcome, Err(Error::Refused(_))), "{place}: {outcome:?}");
    }
    assert!(!project.path("Assets/new").exists());
}

#[test]
fn senseless_options_are_explained() {
    let project = game();
    for (options, cause) in [
        (PackOptions::new().alignment(100), "power of two"),
        (PackOptions::new().alignment(0), "power of two"),
        (PackOptions::new().variant("lwo"), "lwo"),
        (PackOptions::new().default_variant(false), "variant"),
        (PackOptions::new().exclude("a[b"), "a[b"),
    ] {
        let error = project.db().pack(project.path("build"), &options).unwrap_err();
        assert!(matches!(&error, Error::Invalid(message) if message.contains(cause)), "{error:?}");
    }
}

#[test]
fn a_cancelled_pack_leaves_the_old_one() {
    let project = game();
    let good = digest(&pack(&project, "build", PackOptions::new()));
    project.write(GRASS, png(8, 8, 4));
    let cancel = Cancel::new();
    let trigger = cancel.clone();
    let options = PackOptions::new().sync(SyncOptions::new().cancel(cancel).progress(move |_| trigger.cancel()));
    assert!(matches!(project.db().pack(project.path("build"), &options), Err(Error::Cancelled)));
    assert_eq!(digest(&project.path("build")), good);
    assert_eq!(fs::read_dir(project.path("build")).unwrap().count(), 2);
}

#[test]
fn a_unity_folder_stands_for_its_files_which_ship_as_they_are() {
    let project = TestProject::new();
    project.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.1f1\n");
    project.write("Assets/Art.meta", format!("fileFormatVersion: 2\nguid: {}\nfolderAsset: yes\n", "a1".repeat(16)));
    project.write(GRASS, png(8, 8, 1));
    project.write(&format!("{GRASS}.meta"), format!("fileFormatVersion: 2\nguid: {}\n", "b2".repeat(16)));
    let dir = pack(&project, "build", PackOptions::new().root("Assets/Art"));
    assert_eq!(paths_in(&dir), [GRASS]);
    assert_eq!(*Vfs::open(dir).unwrap().read(&"b2".repeat(16), None).unwrap(), png(8, 8, 1));
}

#[test]
fn an_empty_project_gives_an_empty_pack() {
    let project = TestProject::new();
    let pack = Pack::open(pack(&project, "build", PackOptions::new())).unwrap();
    pack.verify().unwrap();
    assert!(pack.is_empty());
}
