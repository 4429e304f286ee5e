//! References in documents and in Tiled's files, and the edges of the real project.

use std::collections::BTreeSet;

use assetdb::{Guid, SyncOptions};

use crate::sidecars::savings;
use crate::support::{TestProject, codes, corpus_folder, sync_until_nothing_is_read};

/// The edges out of `path`, as the target's file name and the line.
fn edges(project: &TestProject, path: &str) -> Vec<(String, u32)> {
    let all = project.db().edges().unwrap().into_iter().filter(|edge| edge.from == path);
    all.map(|edge| (edge.to.file_name().to_owned(), edge.line.unwrap_or(0))).collect()
}

fn names(project: &TestProject, path: &str) -> Vec<String> {
    edges(project, path).into_iter().map(|(name, _)| name).collect()
}

fn missing(project: &TestProject) -> Vec<String> {
    let all = project.db().missing_references().unwrap();
    all.iter().map(|missing| format!("{} {}", missing.file.file_name(), missing.written)).collect()
}

#[test]
fn a_guid_is_found_in_any_syntax_whatever_the_file_is_called() {
    let project = TestProject::with(["Assets/sky.txt", "Assets/old.txt"]).synced();
    let (sky, old) = (project.guid("Assets/sky.txt"), project.guid("Assets/old.txt"));
    let (upper, bare) = (sky.to_string().to_uppercase(), sky.to_string().replace('-', ""));
    let documents = [
        ("yaml.scene", format!("# was {old}\nsky: {sky}\n")),
        ("json.prefab", format!("{{ // {old}\n\"sky\": \"{{{upper}}}\", \"url\": \"http://x\"}}")),
        ("ron.material", format!("Material( /* {old} */\n sky: Handle(\"{bare}\"))")),
        ("toml.level", format!("[sky] # {old}\ntexture = 'asset:{sky}'\n")),
        ("xml.layout", format!("<ui><!-- {old} -->\n<image src=\"{sky}\"/></ui>")),
        ("no-extension", format!("{{\"cut short\": [\n\"{sky}\", ")),
    ];
    let mut paths = Vec::new();
    for (name, text) in documents {
        for (index, bytes) in savings(&text).into_iter().enumerate() {
            paths.push(format!("Assets/{index}/{name}"));
            project.write(&format!("Assets/{index}/{name}"), bytes);
        }
    }
    project
        .write("Assets/README.md", format!("The sky is {sky}."))
        .write("Assets/blob.bin", format!("\0\u{1}\0\0{sky}"));

    assert_eq!(project.sync().problems, []);

    for path in &paths {
        assert_eq!(edges(&project, path), [("sky.txt".to_owned(), 2)], "{path}");
    }
    assert_eq!(project.db().users(sky).unwrap().len(), paths.len());
}

#[test]
fn an_entitys_own_id_is_no_missing_reference_but_a_reference_key_is() {
    let project = TestProject::new();
    let [entity, lost, other, declared] = [(); 4].map(|()| Guid::random());
    project.write("Assets.toml", "reference_keys = [\"mesh\"]\n");
    project.write("Assets/a.scene", format!("- id: {entity}\n  mesh:\n    guid: {lost}\n  parent: {other}\n"));
    project
        .write("Assets/b.scene", format!("{{\"id\": \"{entity}\", \"mesh\": [\"{lost}\"], \"parent\": \"{other}\"}}"));
    project.write("Assets/c.scene", format!("<e id=\"{entity}\"><mesh>{lost}</mesh><p>{other}</p></e>"));
    project.write("Assets/c.scene.gmeta", format!("guid: {}\ndependencies: [{declared}]\n", Guid::random()));

    assert_eq!(codes(&project.sync().problems), ["missing-reference"; 4]);

    let expected = [("a.scene", lost), ("b.scene", lost), ("c.scene", lost), ("c.scene.gmeta", declared)];
    assert_eq!(BTreeSet::from_iter(missing(&project)), expected.map(|(file, guid)| format!("{file} {guid}")).into());
}

#[test]
fn a_guid_whose_asset_is_deleted_becomes_a_missing_reference_and_heals_on_its_return() {
    let project = TestProject::with(["Assets/sky.txt"]).synced();
    let (sky, sidecar) = (project.guid("Assets/sky.txt"), project.read("Assets/sky.txt.gmeta"));
    project.write("Assets/a.scene", format!("sky: {sky}\n")).sync();

    let problems = project.remove("Assets/sky.txt").remove("Assets/sky.txt.gmeta").sync().problems;
    assert!(codes(&problems) == ["missing-reference"] && problems[0].message.contains("Assets/sky.txt"));

    assert_eq!(project.write("Assets/night.txt", "new").write("Assets/night.txt.gmeta", sidecar).sync().problems, []);
    assert_eq!(names(&project, "Assets/a.scene"), ["night.txt"]);
}

#[test]
fn a_guid_is_found_across_the_pieces_of_a_document_too_large_to_hold() {
    let project = TestProject::with(["Assets/sky.txt"]).synced();
    let padding = " ".repeat((17 << 20) - 20);
    project.write("Assets/huge.json", format!("[{padding}\"{}\"]", project.guid("Assets/sky.txt"))).sync();
    assert_eq!(names(&project, "Assets/huge.json"), ["sky.txt"]);
}

#[test]
fn tiled_files_name_their_tile_sets_images_templates_and_properties() {
    let project = TestProject::with(["Assets/a & b.txt", "Assets/theme.txt"]);
    let xml = "<?xml version=\"1.0\"?>\n<map tilewidth=\"8\">\n<tileset firstgid=\"1\" source=\"../set.tsx\"/>\n\
               <!-- <image source=\"gone.png\"/> -->\n<group><imagelayer><image source=\"../a &amp; b.txt\"/></imagelayer></group>\n\
               <objectgroup><object template=\"../door.tx\"><properties><property name=\"m\" type=\"file\" value=\"../theme.txt\"/>\n\
               <property name=\"n\" value=\"gone.png\"/><property name=\"d\" type=\"file\" value=\".\"/></properties></object></objectgroup></map>\n";
    let json = r#"{"type": "map", "tilewidth": 8, "tilesets": [{"source": "..\/set.tsx"}], "layers": [{"layers": [
        {"image": "..\/a \u0026 b.txt"}, {"objects": [{"template": "../door.tx", "properties": [
        {"type": "file", "value": "../theme.txt"}, {"type": "string", "value": "gone.png"}]}]}]}]}"#;
    project.write("Assets/set.tsx", "<tileset tilewidth=\"8\"><tile><image source=\"theme.txt\"/></tile></tileset>");
    project.write("Assets/door.tx", "<template><tileset source=\"set.tsx\"/><object/></template>");
    project.write("Assets/all.world", r#"{"type": "world", "maps": [{"fileName": "0/a.tmx"}]}"#);
    let mut maps = Vec::new();
    for (name, text) in [("a.tmx", xml), ("a.tmj", json), ("a.json", json), ("a.xml", xml)] {
        for (index, bytes) in savings(text).into_iter().enumerate() {
            maps.push(format!("Assets/{index}/{name}"));
            project.write(&format!("Assets/{index}/{name}"), bytes);
        }
    }

    assert_eq!(project.sync().problems, []);

    for map in maps {
        assert_eq!(names(&project, &map), ["a & b.txt", "door.tx", "set.tsx", "theme.txt"], "{map}");
    }
    let firsts = ["set.tsx", "door.tx", "all.world"].map(|name| names(&project, &format!("Assets/{name}")).concat());
    assert_eq!(firsts, ["theme.txt", "set.tsx", "a.tmx"]);
}

#[test]
fn a_file_that_only_shares_an_extension_with_tiled_is_no_problem_but_a_cut_map_is() {
    let project = TestProject::new();
    project.write("Assets/button.tsx", "export const Button = () => <image source=\"gone.png\"/>;");
    project.write("Assets/data.json", r#"{"image": "gone.png", "template": "x", "fileName": "y"}"#);
    project.write("Assets/cut.tmx", "<map tilewidth=\"8\"><layer>");

    let problems = project.sync().problems;

    assert_eq!(Vec::from_iter(problems.iter().map(|problem| problem.path.as_str())), ["Assets/cut.tmx"]);
}

#[test]
#[ignore = "needs the corpus"]
fn every_expected_edge_of_the_corpus_is_found_and_no_source_changes() {
    #[derive(serde::Deserialize)]
    struct Expected {
        edges: BTreeSet<(String, String)>,
        missing: BTreeSet<(String, String)>,
    }
    let expected = std::fs::read(corpus_folder().join("expected/mixed.json")).unwrap();
    let expected: Expected = serde_json::from_slice(&expected).unwrap();
    let project = TestProject::corpus("mixed");
    let (sources, db, options) = (project.snapshot(), project.db(), SyncOptions::new().import(false));

    let first = db.sync_with(&options).unwrap();

    assert!(!first.has_errors(), "{:#?}", first.problems);
    let edges = db.edges().unwrap().into_iter().map(|edge| (edge.from.to_string(), edge.to.to_string())).collect();
    assert_eq!(&expected.edges - &edges, BTreeSet::new());
    let missing =
        db.missing_references().unwrap().into_iter().map(|each| (each.from.to_string(), each.written)).collect();
    assert!(expected.missing.is_subset(&missing), "{missing:#?}");

    let synced = project.snapshot();
    assert!(sources.iter().all(|(path, bytes)| synced[path] == *bytes));
    let again = db.sync_with(&options).unwrap();
    assert_eq!((again.unchanged, again.sidecars_written), (first.assets, 0));
    assert_eq!(sync_until_nothing_is_read(db, &options).unchanged, first.assets);
    assert!(project.snapshot() == synced);
}

#[test]
fn one_name_has_one_decoding_in_every_format() {
    let project = TestProject::new();
    project.write("Assets/Bob\u{2019}s caf\u{e9}.txt", "named by all");
    project.write("Assets/a.mtl", b"newmtl m\nmap_Kd Bob\x92s caf\xe9.txt\n");
    project.write("Assets/b.tmx", b"<map><imagelayer><image source=\"Bob\x92s caf\xe9.txt\"/></imagelayer></map>");
    project.write("Assets/c.glsl", b"#include \"Bob\x92s caf\xe9.txt\"\n");
    // Half of this name was typed in an editor that saves UTF-8, and half in one that does not.
    project.write("Assets/d.mtl", b"newmtl m\nmap_Kd Bob\x92s caf\xc3\xa9.txt\n");
    project.sync();

    let users = project.db().users("Assets/Bob\u{2019}s caf\u{e9}.txt").unwrap();
    let paths: Vec<_> = users.iter().map(|user| user.path.as_str()).collect();
    assert_eq!(paths, ["Assets/a.mtl", "Assets/b.tmx", "Assets/c.glsl", "Assets/d.mtl"]);
}
