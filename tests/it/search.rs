//! The query language, and that its shortcuts never change an answer.

use assetdb::{AssetDb, Error, Guid};

use crate::support::{TestProject, png};

fn add(project: &TestProject, path: &str, content: impl AsRef<[u8]>, labels: &[&str]) {
    let sidecar = format!("guid: {}\nlabels: {}\n", Guid::named("file", path), serde_json::json!(labels));
    project.write(&format!("Assets/{path}"), content.as_ref());
    project.write(&format!("Assets/{path}.gmeta"), sidecar);
}

fn indexed(project: &TestProject) -> AssetDb {
    project.db().refresh().unwrap();
    project.db().clone()
}

/// A project of empty files, with enough others that its indexes are worth using.
fn named(paths: &[&str]) -> TestProject {
    let project = TestProject::new();
    paths.iter().for_each(|path| add(&project, path, "", &[]));
    (0..40).for_each(|serial| add(&project, &format!("0/{serial}"), "", &[]));
    project
}

#[track_caller]
fn found(db: &AssetDb, query: &str) -> Vec<String> {
    let assets = db.search(query, 50).unwrap_or_else(|error| panic!("{query}: {error}"));
    assets.iter().map(|asset| asset.path.as_str().replacen("Assets/", "", 1)).collect()
}

#[track_caller]
fn expect(db: &AssetDb, cases: &[(&str, &[&str])]) {
    for (query, paths) in cases {
        assert_eq!(found(db, query), *paths, "{query}");
    }
}

#[test]
fn a_word_matches_anywhere_in_any_case_however_short() {
    let project = named(&["Weapons/HeroSword01.dat", "UI/button.dat", "q.dat"]);
    let sword: &[&str] = &["Weapons/HeroSword01.dat"];
    expect(
        &indexed(&project),
        &[
            ("sword", sword),
            ("SWORD weap", sword),
            ("pons/hero", sword),
            ("weapons\\hero", sword),
            ("sword button", &[]),
            ("ui", &["UI/button.dat"]),
            ("q", &["q.dat"]),
        ],
    );
}

#[test]
fn a_name_is_found_in_either_unicode_form() {
    let project = named(&["Cafe\u{301}.dat", "\u{c9}p\u{e9}e.dat", "ΟΔΟΣ.dat", "剣.dat"]);
    expect(
        &indexed(&project),
        &[
            ("CAF\u{c9}", &["Cafe\u{301}.dat"]),
            ("e\u{301}pe\u{301}e", &["\u{c9}p\u{e9}e.dat"]),
            ("οδος", &["ΟΔΟΣ.dat"]),
            ("剣", &["剣.dat"]),
        ],
    );
}

#[test]
fn punctuation_is_text_and_never_syntax() {
    let names = ["sci-fi.dat", "a.b.dat", "100%_done", "it's (old)", "NEAR(a,b)", "^x+y{z}", "AND NOT", "lod=high"];
    let project = named(&names);
    let db = indexed(&project);
    for name in names {
        assert_eq!(found(&db, name), [name]);
    }
    let hostile = ["\"", "\"\"", "a\"b\"c", "***", "name:abc", "{name}:", "'; DROP TABLE assets; --", "%%", "ab\0cd"];
    for query in hostile {
        assert!(found(&db, query).is_empty(), "{query}");
    }
}

#[test]
fn phrases_exclusions_and_alternatives_combine() {
    let project = named(&["red axe.dat", "axe red.dat", "red sword.dat", "blue sword.dat"]);
    expect(
        &indexed(&project),
        &[
            ("\"red axe\"", &["red axe.dat"]),
            ("red -axe", &["red sword.dat"]),
            ("red -\"red axe\"", &["red sword.dat", "axe red.dat"]),
            ("blue OR axe", &["axe red.dat", "blue sword.dat", "red axe.dat"]),
            ("sword blue OR axe", &["blue sword.dat"]),
            ("blue or axe", &[]),
            ("\"blue sw", &["blue sword.dat"]),
        ],
    );
}

#[test]
fn a_file_names_match_outranks_a_labels_and_that_a_folders() {
    let project = named(&["Sword/a.dat", "old_sword.dat", "swordfish.dat", "sword.dat"]);
    add(&project, "b.dat", "", &["Sword"]);
    let best_first = ["sword.dat", "swordfish.dat", "old_sword.dat", "b.dat", "Sword/a.dat"];
    assert_eq!(found(&indexed(&project), "sword"), best_first);
}

#[test]
fn each_filter_takes_what_it_says() {
    let project = TestProject::new();
    add(&project, "Env/big.png", png(64, 8, 1), &["Hero", "two words"]);
    add(&project, "Env/Deep/small.PNG", png(8, 8, 2), &["heroic"]);
    add(&project, "Envy/broken.png", "not a picture", &[]);
    add(&project, "wall.mtl", format!("newmtl a\nmap_Kd Env/big.png\n#{}", " ".repeat(1 << 20)), &[]);
    let db = indexed(&project);
    let (big, small, broken, wall) = ("Env/big.png", "Env/Deep/small.PNG", "Envy/broken.png", "wall.mtl");
    expect(&db, &[("is:new -broken", &[big, small]), ("is:up-to-date", &[wall])]);

    db.sync().unwrap();
    expect(
        &db,
        &[
            ("label:hero", &[big]),
            ("l:\"Two Words\"", &[big]),
            ("hero", &[big, small]),
            ("t:texture -l:hero", &[broken, small]),
            ("type:material OR is:failed", &[broken, wall]),
            ("ext:png", &[big, broken, small]),
            ("ext:.MTL", &[wall]),
            ("in:Assets/Env", &[big, small]),
            ("in:assets\\env\\deep\\", &[small]),
            ("uses:Assets/Env/big.png", &[wall]),
            ("size>1mb", &[wall]),
            ("size>1.1MB", &[]),
            ("width>=64", &[big]),
            ("width<64 height=8", &[small]),
            ("triangles>0", &[]),
        ],
    );

    project.write("Assets/Env/big.png", png(64, 8, 3));
    db.refresh().unwrap();
    assert_eq!(found(&db, "is:stale"), [big]);
}

#[test]
fn a_filter_that_cannot_take_its_value_says_what_it_can() {
    let project = named(&["hero.dat"]);
    let db = indexed(&project);
    let (long, many) = ("a".repeat(20_000), "a ".repeat(300));
    let wrong = [
        ("type:picture", "texture, model"),
        ("is:broken", "failed"),
        ("label: hero", "no space"),
        ("size>big", "size>1mb"),
        ("in:../x", "project root"),
        (&long, "shorten"),
        (&many, "shorten"),
    ];
    for (query, remedy) in wrong {
        assert!(matches!(db.search(query, 1), Err(Error::Invalid(message)) if message.contains(remedy)), "{query}");
    }
    assert!(matches!(db.search("uses:Assets/hreo.dat", 1), Err(Error::NotFound { .. })));
}

#[test]
fn an_old_name_or_label_is_forgotten() {
    let project = named(&[]);
    add(&project, "goblin.dat", "", &["draft"]);
    let db = indexed(&project);
    let sidecar = format!("guid: {}\nlabels: [final]\n", Guid::named("file", "goblin.dat"));
    project.remove("Assets/goblin.dat.gmeta");
    project.rename("Assets/goblin.dat", "Assets/troll.dat");
    project.write("Assets/troll.dat.gmeta", sidecar);
    db.refresh().unwrap();
    expect(&db, &[("goblin OR draft", &[]), ("troll final", &["troll.dat"])]);
}

#[test]
fn an_empty_catalog_is_told_from_one_that_is_not_indexed_yet() {
    let project = TestProject::new();
    assert!(matches!(project.db().search("a", 1), Err(Error::NotIndexed)));
    assert!(found(&indexed(&project), "a").is_empty());
}

#[test]
fn every_page_is_a_slice_of_the_full_ranking() {
    const WORDS: [&str; 12] = ["a", "e", "ui", "zq", "axe", "orc", "sword", "stone", "hero", "wall", "é", "rare"];
    let mut rng = fastrand::Rng::with_seed(7);
    // Early words are common and late ones rare, so that every shortcut is taken and given up.
    let word = |rng: &mut fastrand::Rng| WORDS[(rng.f64().powi(3) * WORDS.len() as f64) as usize];
    let project = TestProject::new();
    for serial in 0..1200 {
        let [folder, inner, first, second, label] = [(); 5].map(|()| word(&mut rng));
        let name = [format!("{first}.{serial}"), format!("{first}_{second}{serial}.txt")];
        let labels = &[label][..usize::from(serial % 5 == 0)];
        add(&project, &format!("{folder}/{inner}/{}", name[usize::from(serial % 9 > 0)]), "", labels);
    }
    let db = indexed(&project);
    let all = db.assets().unwrap();

    for _ in 0..300 {
        let [a, b] = [(); 2].map(|()| WORDS[rng.usize(..WORDS.len())]);
        let forms = [a.into(), format!("{a} {b}"), format!("{a} -{b}"), format!("{a} OR {b}"), format!("{a}/{b}")];
        let form = rng.usize(..forms.len());
        let filter = ["", "", " ext:txt", &format!(" l:{b}"), &format!(" in:Assets/{b}")][rng.usize(..5)].to_owned();
        let query = format!("{}{filter}", forms[form]);

        let full = db.search(&query, usize::MAX).unwrap();
        assert_eq!(db.search_count(&query).unwrap(), full.len(), "{query}");
        for (offset, limit) in [(0, 1), (0, 10), (7, 40)] {
            let slice: Vec<_> = full.iter().skip(offset).take(limit).cloned().collect();
            assert_eq!(db.search_page(&query, offset, limit).unwrap(), slice, "{query} from {offset}");
        }
        if filter.is_empty() {
            let matches = all.iter().filter(|asset| {
                let text = format!("{} {}", asset.path, asset.labels.join(" ")).to_lowercase();
                let (has_a, has_b) = (text.contains(a), text.contains(b));
                [has_a, has_a && has_b, has_a && !has_b, has_a || has_b, text.contains(&query)][form]
            });
            assert_eq!(full.len(), matches.count(), "{query}");
        }
    }
}

#[test]
fn matches_by_folder_come_once_each_and_in_name_order() {
    let folders = ["Castle", "Castle/castle_keep", "Castle 2", "Town/OldCastle", "Town"];
    let mut paths: Vec<_> =
        (0..400).map(|n| format!("{}/{}{}.txt", folders[n % 5], ["a", "B"][n % 2], n / 8)).collect();
    paths.push("Castle/z_castle.txt".into());
    let db = indexed(&named(&paths.iter().map(String::as_str).collect::<Vec<_>>()));

    let full = db.search("castle", usize::MAX).unwrap();
    assert_eq!(full.len(), 321);
    for (offset, limit) in [(0, 1), (0, 3), (5, 20)] {
        assert_eq!(db.search_page("castle", offset, limit).unwrap(), full[offset..offset + limit]);
    }
}
