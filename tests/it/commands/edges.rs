//! The edges of an asset that a program cooks: from its source, its depfile and its list of references.

use assetdb::runtime::Pack;
use assetdb::{EdgeKind, EventKind};

use super::Studio;
use crate::support::png;

/// The source is a script for the program: `read PATH` takes an input, and `use NAME` lists a reference.
/// `use` adds `.png`, so that no scan of the source can find the path.
const LISTS: &str = r#"echo >> "$(dirname "$0")/runs"; : > "$2"
while read -r verb name; do case $verb in
    read) echo "out: Assets/$name.txt" >> "$2"; cat "Assets/$name.txt" || exit 1;;
    use) echo "$name$4.png" >> "$3";;
    guid) echo "$name" | tr g-v 0-9a-f >> "$3";;
esac; done < "$1""#;
const TABLE: &str = "command = ['tools/cook', '{input}', '{depfile}', '{references}', '{setting.suffix}']\n\
                     settings = { suffix = '' }";

fn cave() -> Studio {
    let studio = Studio::allowed(LISTS, TABLE);
    studio.write("Assets/a.lvl", "read tiles\nuse moss\n").write("Assets/tiles.txt", "tiles");
    studio.write("Assets/moss.png", png(4, 4, 1)).write("Assets/spare.png", png(4, 4, 2));
    studio
}

fn deps(studio: &Studio) -> Vec<String> {
    studio.paths(&["deps", "Assets/a.lvl"])
}

fn packed(studio: &Studio, more: &[&str]) -> Vec<String> {
    studio.cli(&[&["pack", "--root", "Assets/a.lvl", "-o", "Build"], more].concat()).assert().success();
    let entries = Pack::open(studio.path("Build")).unwrap().entries().unwrap();
    let mut paths: Vec<_> = entries.iter().map(|entry| entry.path.file_name().to_owned()).collect();
    paths.sort();
    paths
}

#[test]
fn a_command_keeps_the_references_in_its_source() {
    let studio = Studio::new("echo cooked", "command = ['tools/cook']");
    studio.write("Assets/moss.png", png(4, 4, 1)).json(&["sync"]);
    studio.write("Assets/a.lvl", format!("floor: {}\n", studio.guid("Assets/moss.png")));

    assert_eq!(deps(&studio), ["moss.png"], "even before the command is allowed");
    studio.json(&["allow"]);
    assert_eq!(packed(&studio, &[]), ["a.lvl", "moss.png"]);
}

#[test]
fn a_command_that_takes_over_models_keeps_their_edges_and_may_cook_what_the_scanner_rejects() {
    let studio = Studio::new("echo cooked", "command = ['tools/cook']");
    studio.write("Assets.toml", "[[commands]]\nextensions = ['obj', 'gltf']\ncommand = ['tools/cook']\n");
    studio.write("Assets/rock.obj", "mtllib rock.mtl\nv 0 0 0\n").write("Assets/rock.mtl", "newmtl a\n");
    studio.write("Assets/odd.gltf", "our own dialect").json(&["allow"]);

    studio.cli(&["sync"]).assert().success();

    assert_eq!(studio.paths(&["deps", "Assets/rock.obj"]), ["rock.mtl"]);
    assert_eq!(studio.payload("Assets/odd.gltf"), "cooked\n");
    assert!(studio.complaints().contains("its references cannot be read"));
}

#[test]
fn every_query_sees_what_the_program_listed() {
    let studio = cave();
    assert_eq!(studio.complaints(), "[]");

    let edges = studio.json(&["export"])["edges"].clone();
    let mut kinds: Vec<_> = edges.as_array().unwrap().iter().map(|edge| edge["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, [EdgeKind::Input.as_str(), EdgeKind::Reference.as_str()]);
    assert_eq!(deps(&studio), ["moss.png", "tiles.txt"]);
    assert_eq!(studio.paths(&["users", "Assets/tiles.txt"]), ["a.lvl"]);
    assert_eq!(studio.paths(&["why", "Assets/a.lvl", "Assets/moss.png"]), ["a.lvl", "moss.png"]);
    let unused = studio.json(&["unused", "--root", "Assets/a.lvl"]);
    assert_eq!(
        (unused["unused"].as_array().unwrap().len(), &unused["unused"][0]["path"]),
        (1, &"Assets/spare.png".into())
    );
    assert_eq!(unused["incomplete"].to_string(), "[]");
    studio.cli(&["rm", "Assets/moss.png"]).assert().code(1);
    studio.cli(&["rm", "Assets/tiles.txt"]).assert().code(1);
    studio.assert_equals_fresh_cook();
}

#[test]
fn a_first_pack_ships_the_references_and_not_the_inputs() {
    assert_eq!(packed(&cave(), &[]), ["a.lvl", "moss.png"]);
}

#[test]
fn events_name_the_asset_that_listed_a_file_and_announce_its_import_once() {
    let studio = cave();
    studio.json(&["sync"]);
    let level = studio.guid("Assets/a.lvl");
    let events = studio.db().events_since(0, 100).unwrap();
    assert_eq!(events.iter().filter(|event| event.kind == EventKind::Imported && event.guid == Some(level)).count(), 1);

    let seq = studio.db().last_seq().unwrap();
    studio.write("Assets/moss.png", png(4, 4, 3)).json(&["sync"]);

    assert_eq!(studio.db().events_since(seq, 100).unwrap()[0].dependents, [level]);
}

#[test]
fn until_the_program_has_run_nothing_passes_for_unused() {
    let studio = cave();

    assert_eq!(studio.json(&["unused", "--root", "Assets/a.lvl"])["incomplete"][0]["path"], "Assets/a.lvl");
}

#[test]
fn an_artifact_from_the_store_or_the_team_cache_brings_its_edges() {
    let studio = cave();
    let cache = studio.outside("cache");
    std::fs::create_dir(&cache).unwrap();
    let address = format!("file://{}", cache.display());
    let sync = ["sync", "--cache", &address];
    studio.json(&sync);
    studio.write("Assets/a.lvl", "use spare\n").json(&["sync"]);
    assert_eq!(deps(&studio), ["spare.png"]);

    assert_eq!(studio.write("Assets/a.lvl", "read tiles\nuse moss\n").json(&["sync"])["from_cache"], 1);
    assert_eq!(deps(&studio), ["moss.png", "tiles.txt"]);

    let teammate = studio.allowed_clone();
    assert_eq!(teammate.json(&sync)["imported"], 0);
    assert_eq!(deps(&teammate), ["moss.png", "tiles.txt"]);
    assert_eq!(teammate.read("tools/runs").len(), 2);
}

#[test]
fn a_listed_path_breaks_when_its_file_goes_and_heals_when_it_returns() {
    let studio = cave();
    studio.json(&["sync"]);

    let moved = studio.json(&["mv", "Assets/moss.png", "Assets/old.png"]).to_string();
    assert!(moved.contains("names Assets/moss.png, and that path is not repaired"), "{moved}");
    assert!(studio.complaints().contains("it refers to moss.png"));
    studio.cli(&["pack", "--root", "Assets/a.lvl", "-o", "Build"]).assert().code(1);
    studio.assert_equals_fresh_cook();

    studio.cli(&["mv", "Assets/old.png", "Assets/moss.png"]).assert().success();
    assert_eq!(deps(&studio), ["moss.png", "tiles.txt"]);

    studio.cli(&["rm", "--force", "Assets/tiles.txt"]).output().unwrap();
    assert_eq!(studio.counts(), [0, 1]);
    studio.assert_equals_fresh_cook();

    studio.write("Assets/tiles.txt", "new tiles");
    assert_eq!((studio.counts(), deps(&studio)), ([1, 0], vec!["moss.png".to_owned(), "tiles.txt".to_owned()]));
}

#[test]
fn a_listed_guid_follows_its_asset() {
    let studio = cave();
    studio.json(&["sync"]);
    // In letters that no scanner takes for a GUID.
    let hide = |digit: char| digit.to_digit(16).map_or(digit, |value| char::from(b'g' + value as u8));
    let hidden: String = studio.guid("Assets/spare.png").to_string().chars().map(hide).collect();
    studio.write("Assets/a.lvl", format!("guid {hidden}\n")).json(&["sync"]);

    studio.cli(&["mv", "Assets/spare.png", "Assets/Art/floor.png"]).assert().success();

    assert_eq!((studio.counts(), deps(&studio)), ([0, 0], vec!["Art/floor.png".to_owned()]));
    studio.assert_equals_fresh_cook();
}

#[test]
fn a_variant_ships_what_its_own_cook_listed_and_a_stale_one_keeps_no_edges() {
    let studio = cave();
    studio.configure(&format!("{TABLE}\n[variants.low]\nsuffix = '_low'")).write("Assets/moss_low.png", png(4, 4, 3));
    assert_eq!(packed(&studio, &["--variant", "low"]), ["a.lvl", "moss.png", "moss_low.png"]);

    studio.write("Assets/a.lvl", "use spare\n").json(&["sync"]);
    assert_eq!(deps(&studio), ["spare.png"]);

    studio.write("Assets/a.lvl", "read tiles\nuse moss\n").json(&["sync"]);
    assert_eq!(deps(&studio), ["moss.png", "moss_low.png", "tiles.txt"]);
}

#[test]
fn what_a_program_listed_goes_when_it_no_longer_cooks_the_asset() {
    let as_is = format!(
        "[[commands]]\nname = 'level'\nextensions = ['lvl']\n{TABLE}\n[[rules]]\nglob = '*.lvl'\nsettings.cook = false"
    );
    for configuration in ["", &as_is] {
        let studio = cave();
        studio.json(&["sync"]);

        studio.write("Assets.toml", configuration);

        assert_eq!(deps(&studio), [""; 0]);
        studio.assert_equals_fresh_cook();
    }
}
