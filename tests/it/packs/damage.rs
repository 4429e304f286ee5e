//! A cut-off, mismatched or corrupt pack gives an error: never a panic, and never wrong bytes.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use assetdb::runtime::{Compression, Pack, Vfs};
use assetdb::{Error, PackOptions};

use super::game::*;
use crate::support::TestProject;

const FILES: [&str; 2] = ["index.bin", "data.pack"];
const CONTENTS: [(&str, &str); 3] = [
    ("Assets/a.txt", "short"),
    ("Assets/b.txt", "again and again and again and again and again and again and again and again"),
    ("Assets/c.txt", "the end"),
];

fn small_pack(compression: Compression) -> (TestProject, PathBuf) {
    let project = TestProject::new();
    CONTENTS.iter().for_each(|(path, text)| add(&project, path, text));
    let dir = pack(&project, "build", PackOptions::new().alignment(16).compression(compression));
    (project, dir)
}

fn overwrite(file: &Path, at: usize, bytes: &[u8]) {
    let mut file = File::options().write(true).open(file).unwrap();
    file.seek(SeekFrom::Start(at as u64)).and_then(|_| file.write_all(bytes)).unwrap();
}

#[test]
fn a_file_cut_off_at_any_length_fails_to_open() {
    let (_project, dir) = small_pack(Compression::None);
    for file in FILES.map(|name| dir.join(name)) {
        let whole = fs::read(&file).unwrap();
        for length in (0..whole.len()).rev().chain([whole.len() + 1]) {
            File::options().write(true).open(&file).unwrap().set_len(length as u64).unwrap();
            let outcome = Pack::open(&dir);
            assert!(matches!(outcome, Err(Error::Corrupt { .. })), "{file:?} at {length}: {outcome:?}");
        }
        fs::write(&file, whole).unwrap();
    }
}

#[test]
fn any_changed_byte_is_noticed_and_never_looks_like_an_absent_asset() {
    for compression in [Compression::None, Compression::Lz4, Compression::Zstd] {
        let (_project, dir) = small_pack(compression);
        for file in FILES.map(|name| dir.join(name)) {
            for (at, byte) in fs::read(&file).unwrap().into_iter().enumerate() {
                overwrite(&file, at, &[byte ^ (1 << (at % 8))]);
                if let Ok(pack) = Pack::open(&dir) {
                    assert!(pack.verify().is_err(), "{file:?} at {at}");
                    let vfs = Vfs::new(pack);
                    for (path, text) in CONTENTS {
                        for outcome in [vfs.read(id(path), None), vfs.read(path, None)] {
                            match outcome {
                                Ok(bytes) => assert_eq!(&*bytes, text.as_bytes(), "{file:?} at {at}"),
                                Err(error) => assert!(matches!(error, Error::Corrupt { .. }), "{at}: {error}"),
                            }
                        }
                    }
                }
                overwrite(&file, at, &[byte]);
            }
        }
    }
}

/// As another tool's faulty writer might make it. The layout is that of `docs/formats.md`.
#[test]
fn nonsense_under_a_valid_checksum_never_panics_or_gives_other_bytes() {
    for compression in [Compression::None, Compression::Lz4, Compression::Zstd] {
        let (_project, dir) = small_pack(compression);
        let (file, mut refused) = (dir.join("index.bin"), 0);
        let good = fs::read(&file).unwrap();
        let number = |at: usize| u32::from_le_bytes(*good[at..].first_chunk().unwrap());
        for bucket in 0..number(60) {
            let slot = 80 + 16 * bucket as usize;
            let records = number(slot) as usize..(number(slot) + number(slot + 8)) as usize;
            for (at, value) in records.clone().flat_map(|at| [(at, 0), (at, 0xff)]) {
                let mut index = good.clone();
                index[at] = value;
                let covered = [&good[8..24], &bucket.to_le_bytes(), &good[slot..slot + 8], &index[records.clone()]];
                let checksum = crc32fast::hash(&covered.concat());
                index[slot + 12..slot + 16].copy_from_slice(&checksum.to_le_bytes());
                overwrite(&file, 0, &index);

                let pack = Pack::open(&dir).unwrap();
                let is_sound = pack.verify().is_ok();
                assert!(is_sound || good[at] != value, "the documented checksum is the real one");
                refused += usize::from(!is_sound);
                let vfs = Vfs::new(pack);
                for (path, text) in CONTENTS {
                    assert!(vfs.read(id(path), None).ok().is_none_or(|bytes| *bytes == *text.as_bytes()), "{at}");
                }
            }
        }
        assert!(refused > 0);
    }
}

#[test]
fn files_from_two_builds_are_refused_even_at_equal_length() {
    let (project, old) = small_pack(Compression::None);
    project.write("Assets/a.txt", "SHORT");
    let new = pack(&project, "new", PackOptions::new().alignment(16));
    fs::copy(new.join("data.pack"), old.join("data.pack")).unwrap();
    let error = Pack::open(&old).unwrap_err();
    assert!(matches!(error, Error::Corrupt { .. }) && error.to_string().contains("one build"), "{error}");
}

#[test]
fn a_pack_from_a_later_release_says_so() {
    let (_project, dir) = small_pack(Compression::None);
    overwrite(&dir.join("index.bin"), 4, &2_u32.to_le_bytes());
    assert!(matches!(Pack::open(&dir), Err(Error::TooNew { found: 2, .. })));
}

#[test]
fn a_writer_killed_between_its_renames_leaves_a_whole_pack() {
    let (project, dir) = small_pack(Compression::None);
    project.write("Assets/a.txt", "new");
    let new = pack(&project, "new", PackOptions::new());
    let read = || Vfs::open(&dir).unwrap().read("Assets/a.txt", None).unwrap().to_vec();

    fs::write(dir.join(".half.pack-tmp"), "ADBP").unwrap();
    fs::copy(new.join("index.bin"), dir.join("index.bin.next")).unwrap();
    assert_eq!(read(), b"short");
    fs::copy(new.join("data.pack"), dir.join("data.pack")).unwrap();
    assert_eq!(read(), b"new");

    pack(&project, "build", PackOptions::new());
    assert_eq!(digest(&dir), digest(&new));
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
}

#[test]
fn a_writer_killed_while_mapped_data_makes_way_leaves_a_whole_pack() {
    for is_switched in [false, true] {
        let (project, dir) = small_pack(Compression::None);
        project.write("Assets/a.txt", "new");
        let new = pack(&project, "new", PackOptions::new());
        fs::copy(new.join("index.bin"), dir.join("index.bin.next")).unwrap();
        fs::rename(dir.join("data.pack"), dir.join("data.pack.replaced")).unwrap();
        if is_switched {
            fs::copy(new.join("data.pack"), dir.join("data.pack")).unwrap();
        }

        Pack::open(&dir).unwrap().verify().unwrap();

        pack(&project, "build", PackOptions::new());
        assert_eq!(digest(&dir), digest(&new));
        assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
    }
}

#[test]
fn a_running_game_keeps_its_pack_when_a_build_replaces_it() {
    let (project, dir) = small_pack(Compression::None);
    let running = Vfs::open(&dir).unwrap();
    let read = |game: &Vfs| game.read("Assets/c.txt", None).unwrap().to_vec();

    let later = ["second", "third"].map(|text| {
        project.write("Assets/c.txt", text);
        Vfs::open(pack(&project, "build", PackOptions::new())).unwrap()
    });

    assert_eq!([read(&running), read(&later[0]), read(&later[1])], [&b"the end"[..], b"second", b"third"]);
    drop((running, later));
    pack(&project, "build", PackOptions::new());
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
}
