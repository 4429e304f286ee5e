//! Patches, and mounting them over their base.

use std::path::{Path, PathBuf};

use assetdb::runtime::{AssetSource, Compression, Pack, Vfs};
use assetdb::{Error, PackOptions};

use super::game::*;
use crate::support::png;

fn mounted(dirs: &[&PathBuf]) -> Result<Vfs, Error> {
    let mut vfs = Vfs::open(dirs[0])?;
    dirs[1..].iter().try_for_each(|dir| vfs.mount(Pack::open(dir)?))?;
    Ok(vfs)
}

/// The player with the patches must have what a new player with the full pack has.
fn assert_same_game(patched: &Vfs, full: &Path) {
    let whole = Vfs::open(full).unwrap();
    for entry in Pack::open(full).unwrap().entries().unwrap() {
        let found = patched.entry(&entry.path).unwrap();
        assert_eq!((found.guid, found.labels, found.dependencies), (entry.guid, entry.labels, entry.dependencies));
        for name in entry.variants.iter().map(|variant| Some(variant.name.as_str())) {
            assert_eq!(patched.read(entry.guid, name).unwrap(), whole.read(entry.guid, name).unwrap());
        }
    }
}

#[test]
fn a_patch_holds_only_what_changed_or_was_removed() {
    let project = game();
    let options = || PackOptions::new().variant("low");
    let base = pack(&project, "1.0", options());
    project.write(GRASS, png(64, 64, 8));
    add(&project, "Assets/credits.txt", "Thanks");
    project.remove(NOTES);

    let patch = pack(&project, "1.1", options().base(&base));

    assert_eq!(paths_in(&patch), [GRASS, "Assets/credits.txt"]);
    assert_eq!(Pack::open(&patch).unwrap().removed().unwrap(), [id(NOTES)]);
    let vfs = mounted(&[&base, &patch]).unwrap();
    assert_same_game(&vfs, &pack(&project, "full", options()));
    assert!(matches!(vfs.entry(id(NOTES)), Err(Error::NotFound { .. })));
    assert!(matches!(vfs.entry(NOTES), Err(Error::NotFound { .. })));
    assert_eq!(digest(&patch), digest(&pack(&project, "again", options().base(&base))));
}

#[test]
fn a_moved_asset_keeps_its_payload_in_the_base_through_a_chain_of_patches() {
    let project = game();
    let base = pack(&project, "1.0", PackOptions::new().compression(Compression::Zstd));
    project.rename(NOTES, "Assets/todo.txt");
    project.rename(&format!("{NOTES}.gmeta"), "Assets/todo.txt.gmeta");
    let first = pack(&project, "1.1", PackOptions::new().base(&base));
    project.write("Assets/todo.txt.gmeta", format!("guid: {}\nlabels: [urgent]\n", id(NOTES)));
    let second = pack(&project, "1.2", PackOptions::new().base(&base).base(&first));

    let [entry] = &Pack::open(&second).unwrap().entries().unwrap()[..] else { panic!("one asset changed") };
    assert_eq!(entry.variants[0].source, AssetSource::Base);
    let vfs = mounted(&[&base, &first, &second]).unwrap();
    assert_same_game(&vfs, &pack(&project, "full", PackOptions::new()));
    assert!(matches!(vfs.entry(NOTES), Err(Error::NotFound { .. })), "the old path leads nowhere");
    assert!(Vfs::open(&second).unwrap().read(id(NOTES), None).unwrap_err().to_string().contains("mount"));
}

#[test]
fn a_part_that_a_patch_took_out_of_a_model_is_gone() {
    let project = game();
    let base = pack(&project, "1.0", PackOptions::new());
    let mesh = project.db().info(ROCK).unwrap().sub_assets.into_iter().find(|part| part.kind == "mesh").unwrap().guid;
    project.write(ROCK, "o Boulder\nv 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n");
    let patch = pack(&project, "1.1", PackOptions::new().base(&base));

    assert_eq!(mounted(&[&base]).unwrap().entry(mesh).unwrap().guid, id(ROCK));
    assert!(matches!(mounted(&[&base, &patch]).unwrap().entry(mesh), Err(Error::NotFound { .. })));
}

#[test]
fn a_patch_mounts_only_over_the_pack_it_was_made_from() {
    let project = game();
    let (base, other) =
        (pack(&project, "1.0", PackOptions::new()), pack(&project, "demo", PackOptions::new().root(ROCK)));
    let empty = pack(&project, "1.1", PackOptions::new().base(&base));
    project.write(NOTES, "Bread too.");
    let rival = pack(&project, "1.2", PackOptions::new().base(&base));

    assert!(paths_in(&empty).is_empty());
    for stack in [&[&other, &rival][..], &[&rival, &base], &[&base, &empty, &rival]] {
        assert!(matches!(mounted(stack), Err(Error::Refused(_))), "{stack:?}");
    }
    for (dir, options) in [("1.0", PackOptions::new().base(&base)), ("1.3", PackOptions::new().base(&rival))] {
        assert!(matches!(project.db().pack(project.path(dir), &options), Err(Error::Refused(_))), "{dir}");
    }
}
