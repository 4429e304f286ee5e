//! `mv`, `cp`, `replace`, `dupes --merge` and `fix` change the bytes of a reference, and no others.

use assetdb::{EditOptions, Error, FixOptions};

use super::{deps, utf16, with_images};
use crate::support::{codes, png};

#[test]
fn a_move_keeps_each_spelling() {
    let before = [
        ("rooted.yaml", "a: /art/a.png # art/a.png\nb: &x /art/a.png\n"),
        ("sub/relative.json", r#"["..\/art\/a.png#1", "..\\art\\a.png"]"#),
        ("sub/sourced.ini", "a=art\\a.png\n"),
        ("sub/whole.lua", "load('Assets/art/a.png') load('res://art/a.png')"),
        ("sub/variable.cfg", "a = $DATA/art/a.png\n"),
        ("dotted.xml", r#"<a b="./art/a.png">art/a.png</a>"#),
    ];
    let project = with_images(&["art/a.png"]);
    for (name, text) in before {
        project.write(&format!("Assets/{name}"), text);
    }
    project.sync();
    assert_eq!(project.db().mv("Assets/art", "Assets/gfx").unwrap().problems, []);
    for (name, text) in before {
        assert_eq!(project.text(&format!("Assets/{name}")), text.replace("art", "gfx").replace("# gfx", "# art"));
    }
    project.sync();
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_move_keeps_the_encoding_or_says_that_it_cannot() {
    let project = with_images(&["a.png"]);
    project.write("Assets/wide.yaml", utf16("n: 𝄞é\nimage: a.png\n"));
    project.write("Assets/old.ini", b"n=\xe9\nimage=a.png\n").sync();
    project.db().mv("Assets/a.png", "Assets/é.png").unwrap();
    assert_eq!(project.read("Assets/wide.yaml"), utf16("n: 𝄞é\nimage: é.png\n"));
    assert_eq!(project.read("Assets/old.ini"), b"n=\xe9\nimage=\xe9.png\n");

    let edited = project.db().mv("Assets/é.png", "Assets/森.png").unwrap();
    assert_eq!(Vec::from_iter(edited.problems.iter().map(|problem| &problem.path)), ["Assets/old.ini"]);
    assert_eq!(project.read("Assets/old.ini"), b"n=\xe9\nimage=\xe9.png\n");
}

#[test]
fn a_name_that_would_break_the_syntax_is_escaped_or_left_with_a_warning() {
    let project = with_images(&["a.png"]);
    project.write("Assets/a.xml", r#"<a b="a.png"/>"#).write("Assets/b.yaml", "image: a.png\n");
    project.write("Assets/c.words", "texture a.png 16\n").sync();
    let edited = project.db().mv("Assets/a.png", "Assets/r & b.png").unwrap();
    assert_eq!(project.text("Assets/a.xml"), r#"<a b="r &amp; b.png"/>"#);
    assert_eq!(project.text("Assets/b.yaml"), "image: r & b.png\n");
    assert_eq!(project.text("Assets/c.words"), "texture a.png 16\n");
    assert_eq!(Vec::from_iter(edited.problems.iter().map(|problem| &problem.path)), ["Assets/c.words"]);
}

#[test]
fn a_relative_path_stays_relative_even_where_it_would_still_be_found() {
    let project = with_images(&["level/art/a.png", "shared.png"]);
    project.write("Assets/level/one.yaml", "a: art/a.png\nb: shared.png\n").sync();
    project.db().cp("Assets/level/one.yaml", "Assets/copy.yaml").unwrap();
    project.db().mv("Assets/level/one.yaml", "Assets/level/old/").unwrap();
    assert_eq!(project.text("Assets/level/old/one.yaml"), "a: ../art/a.png\nb: shared.png\n");
    assert_eq!(project.text("Assets/copy.yaml"), "a: level/art/a.png\nb: shared.png\n");
}

#[test]
fn a_file_that_moves_in_front_of_a_namesake_does_not_take_its_users() {
    let project = with_images(&["a.png", "other/a.png"]);
    project.write("Assets/level/one.yaml", "image: a.png\n").sync();
    project.db().mv("Assets/other/a.png", "Assets/level/").unwrap();
    assert_eq!(deps(&project, "Assets/level/one.yaml"), ["a.png"]);
}

#[test]
fn replace_rewrites_every_path_and_guid_and_shows_a_diff_first() {
    let project = with_images(&["old.png", "art/new.png"]).synced();
    let (old, new) = (project.guid("Assets/old.png"), project.guid("Assets/art/new.png"));
    let scene = |guid: assetdb::Guid, path| {
        format!("# {old}\na: {guid}\nb: {}\nc: {path}\n", guid.to_string().replace('-', "").to_uppercase())
    };
    project.write("Assets/s.scene", scene(old, "old.png")).sync();

    let before = project.snapshot();
    let shown = project.json(&["replace", "Assets/old.png", "Assets/art/new.png", "--dry-run", "--diff"]);
    let diff = shown["diff"].as_str().unwrap();
    assert!(diff.starts_with("--- a/Assets/s.scene\n+++ b/Assets/s.scene\n") && diff.contains("\n+c: art/new.png\n"));
    assert!(project.snapshot() == before);

    project.db().replace(old, new, &EditOptions::new()).unwrap();
    assert_eq!(project.text("Assets/s.scene"), scene(new, "art/new.png"));
    assert_eq!(project.db().users(old).unwrap(), []);
}

#[test]
fn replace_changes_nothing_if_one_reference_cannot_be_rewritten() {
    let project = with_images(&["old.png", "new one.png"]);
    project.write("Assets/a.yaml", "image: old.png\n").write("Assets/b.words", "texture old.png 16\n").sync();
    let before = project.snapshot();
    let replace = |options| project.db().replace("Assets/old.png", "Assets/new one.png", &options);
    assert!(matches!(replace(EditOptions::new()), Err(Error::Refused(text)) if text.contains("b.words")));
    assert!(project.snapshot() == before);
    assert_eq!(replace(EditOptions::new().force(true)).unwrap().problems.len(), 1);
    assert_eq!(project.text("Assets/a.yaml"), "image: new one.png\n");
}

#[test]
fn merging_spares_copies_with_other_settings_and_those_that_code_may_load() {
    let project = with_images(&[]);
    for name in ["a.png", "b.png", "small.png", "coded.png", "named.png"] {
        project.write(&format!("Assets/{name}"), png(4, 4, 1));
    }
    project.write("Assets/s.scene", "[a.png, b.png, small.png]").write("Assets/x.lua", "Image('coded') Image('named')");
    project.sync();
    project.db().set("Assets/small.png", "maxSize", 2).unwrap();
    project.cli(&["dupes", "--merge"]).assert().success();
    assert_eq!(project.text("Assets/s.scene"), "[coded.png, coded.png, small.png]");
    let exist = ["a.png", "a.png.gmeta", "b.png", "small.png", "named.png"]
        .map(|name| project.exists(&format!("Assets/{name}")));
    assert_eq!(exist, [false, false, false, true, true]);
    assert_eq!(codes(&project.sync().problems), [""; 0]);
}

#[test]
fn fix_repairs_the_paths_to_a_file_that_was_moved_by_hand() {
    let project = with_images(&["art/a.png"]);
    project.write("Assets/game.yaml", "a: /art/a.png\nb: /art/a.png\n");
    project.write("Assets/m.mtl", "newmtl m\nmap_Kd art/a.png\n").sync();
    let report = project.rename("Assets/art", "Assets/gfx").sync();
    assert_eq!(codes(&report.problems), ["missing-reference"; 2]);
    assert!(report.problems[0].message.contains("Assets/gfx/a.png"));

    project.db().fix(&FixOptions::new()).unwrap();
    assert_eq!(project.text("Assets/game.yaml"), "a: /gfx/a.png\nb: /gfx/a.png\n");
    assert_eq!(project.text("Assets/m.mtl"), "newmtl m\nmap_Kd gfx/a.png\n");
    assert_eq!(codes(&project.sync().problems), [""; 0]);
}

#[test]
fn a_moved_file_is_repaired_even_where_a_guess_would_still_find_its_target() {
    let project = with_images(&["art/a.png"]);
    project.write("Assets/m.mtl", "newmtl m\nmap_Kd art/a.png\n").sync();
    project.db().mv("Assets/m.mtl", "Assets/art/m.mtl").unwrap();
    assert_eq!(project.text("Assets/art/m.mtl"), "newmtl m\nmap_Kd a.png\n");
}

#[test]
fn character_data_takes_no_escapes_and_a_programs_string_no_dollar() {
    let project = with_images(&["a.png"]);
    project.write("Assets/a.xml", "<a><![CDATA[a.png]]></a>").write("Assets/b.kt", "load(\"a.png\")").sync();
    let edited = project.db().mv("Assets/a.png", "Assets/a&$b.png").unwrap();
    assert_eq!(project.text("Assets/a.xml"), "<a><![CDATA[a&$b.png]]></a>");
    assert_eq!(Vec::from_iter(edited.problems.iter().map(|problem| &problem.path)), ["Assets/b.kt"]);
}

#[test]
fn merging_never_gives_a_map_one_key_twice() {
    let project = with_images(&[]);
    let map = r#"{"a.png": 1, "b.png": 2}"#;
    project.write("Assets/a.png", png(4, 4, 1)).write("Assets/b.png", png(4, 4, 1)).write("Assets/m.json", map).sync();
    let edited = project.db().merge_dupes(&EditOptions::new()).unwrap();
    assert!(edited.steps.is_empty() && edited.problems[0].message.contains("that key twice"));
    assert_eq!(project.text("Assets/m.json"), map);
}

#[test]
fn a_computed_path_is_warned_of_even_beside_a_plain_one() {
    let project = with_images(&["art/a.png"]);
    project.write("Assets/a.py", "load(os.path.join('art', name))\nload('art/a.png')\n").sync();
    let edited = project.db().mv("Assets/art", "Assets/gfx").unwrap();
    assert_eq!(Vec::from_iter(edited.problems.iter().map(|problem| problem.line)), [Some(1)]);
}

#[test]
fn a_copy_that_hides_a_namesake_is_warned_of() {
    let project = with_images(&["a.png", "b.png"]);
    project.write("Assets/level/one.yaml", "image: a.png\n").sync();
    assert_eq!(
        project.db().cp("Assets/b.png", "Assets/level/a.png").unwrap().problems[0].path,
        "Assets/level/one.yaml"
    );
}
