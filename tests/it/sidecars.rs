//! Sidecars and `Assets.toml` as people and other engines really write them.

use assetdb::{Error, Guid, Status};
use serde_json::json;

use crate::support::{TestProject, codes, png};

const GUID: &str = "0906f4eb-c3f0-431b-bcea-132c88ab0c3f";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 0.25\nf 1/1 2/2 3/3\n";

/// `text` as various editors save it.
pub fn savings(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        crlf.clone().into(),
        wide(&format!("\u{feff}{crlf}"), u16::to_le_bytes),
        wide(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ]
}

/// One picture for each sidecar, with a GUID of its own.
fn pictures_with(sidecars: impl Fn(Guid) -> Vec<Vec<u8>>) -> (TestProject, Vec<(String, Guid)>) {
    let project = TestProject::new();
    let pictures = (0..sidecars(Guid::random()).len()).map(|index| {
        let (path, guid) = (format!("Assets/{index}.png"), Guid::random());
        project.write(&path, png(4, 4, index as u32)).write(&format!("{path}.gmeta"), &sidecars(guid)[index]);
        (path, guid)
    });
    let pictures = pictures.collect();
    (project, pictures)
}

fn zengine(settings: serde_json::Value) -> String {
    let head = format!("{{\n    \"uuid\": \"{GUID}\",\n    \"importer\": \"AssimpImporter\",\n");
    format!(
        "{head}    \"source_hash\": 18446744073709551615,\n    \"source_path\": \"C:\\\\Game\\\\a.obj\",\n    \
         \"import_time_ns\": 1712345678901234567,\n    \"artifact_path\": \"\",\n    \"studio\": {{\"by\": [1.10]}},\n    \
         \"settings\": {settings}\n}}"
    )
}

#[test]
fn a_sidecar_means_the_same_however_it_was_typed_and_saved_and_can_be_edited() {
    let (project, pictures) = pictures_with(|guid| {
        let (upper, bare) = (guid.to_string().to_uppercase(), guid.to_string().replace('-', ""));
        let mut all = savings(&format!("guid: {guid}\nlabels: [1.10, no]\nsettings:\n  maxSize: 2\n"));
        let typed = [
            format!("# art\n---\nsettings: {{max_size: '2'}} # small\nguid: \"{upper}\"\nlabels:\n- 1.10\n- no\n"),
            format!("guid: {bare}\nlabels: 1.10, no\nsettings:\n    MaxSize: 2\nextra: |\n  labels: [x]\n"),
            format!("{{\"guid\": \"{{{guid}}}\", \"labels\": [\"1.10\", \"no\"], \"settings\": {{\"maxSize\": 2}}}}"),
        ];
        all.extend(typed.map(String::into_bytes));
        all
    });
    let before = project.snapshot();

    assert_eq!(project.sync().problems, []);

    assert_eq!(project.snapshot(), before);
    for (path, guid) in pictures {
        let info = project.db().info(&path).unwrap();
        assert_eq!((info.asset.guid, info.settings.integer("maxSize")), (guid, 2), "{path}");
        assert_eq!(info.asset.labels, ["1.10", "no"], "{path}");

        project.db().set(&path, "isSRGB", false).unwrap();
        project.db().remove_labels(&path, &["no"]).unwrap();
        let odd = ["true", "a, b", "#1", "né: [x]", "0x10"];
        assert_eq!(project.db().add_labels(&path, &odd).unwrap().labels, [&["1.10"][..], &odd].concat(), "{path}");
        let sidecar = format!("{path}.gmeta");
        assert_eq!(project.read(&sidecar)[..4], before[&sidecar][..4], "{path} changed its encoding");
    }
}

#[test]
fn one_label_needs_no_list_and_a_guid_of_digits_is_no_number() {
    let project = TestProject::with(["Assets/a.txt"]);
    project.write("Assets/a.txt.gmeta", "guid: 12345678901234567890123456789e12\nlabels: hero\n").sync();
    let asset = project.db().asset("Assets/a.txt").unwrap();
    assert_eq!(
        (asset.guid_text.as_str(), &asset.labels[..]),
        ("12345678-9012-3456-7890-123456789e12", &["hero".to_owned()][..])
    );
}

#[test]
fn configuration_and_ignore_files_mean_the_same_however_they_were_saved() {
    let config = "# ours\nsource_directories = [\"Art\"]\n\n[[rules]]\nglob = \"*.txt\"\nlabels = \"text\"\n";
    for (config, ignore) in savings(config).into_iter().zip(savings("*.psd\n# scratch\nOld/\n")) {
        let project = TestProject::with(["Art/a.txt", "Art/b.psd", "Art/Old/c.txt"]);
        project.write("Assets.toml", config).write(".ghostignore", ignore).sync();
        let assets = project.db().assets().unwrap();
        assert_eq!(
            Vec::from_iter(assets.iter().map(|asset| (asset.path.as_str(), asset.labels.concat()))),
            [("Art/a.txt", "text".into())]
        );
    }
}

#[test]
fn a_bad_configuration_names_the_line_and_the_remedy() {
    let cases = [
        ("\nsource_directory = [\"Assets\"]\n", "source_directories"),
        ("\nmint = \"sometimes\"\n", "random"),
        ("\nsource_directories = [\"..\"]\n", "outside the project"),
        ("[variants.mobile]\nmint = \"path\"\n", "Move it above"),
        ("\n<<<<<<< HEAD\n", "merge conflict"),
    ];
    for (text, remedy) in cases {
        let project = TestProject::new();
        let error = project.write("Assets.toml", text).db().sync().unwrap_err();
        let message = error.to_string();
        assert!(
            matches!(error, Error::Config { .. }) && message.contains("line 2") && message.contains(remedy),
            "{message}"
        );
    }
}

#[test]
fn settings_are_laid_over_defaults_rules_and_the_sidecar_in_order() {
    let project = TestProject::with(["Assets/UI/a.png"]);
    let rules = "[[rules]]\nglob = \"*.png\"\nsettings = { maxSize = 4, isSRGB = false, generateMipmaps = false }\n\
                 [[rules]]\nglob = \"UI/**\"\nsettings = { maxSize = 2, flipUVs = true }\n";
    project
        .write("Assets.toml", rules)
        .write("Assets/UI/a.png.gmeta", format!("guid: {GUID}\nsettings:\n  isSRGB: true\n"));
    assert_eq!(project.sync().problems, []);

    let from = project.db().info("Assets/UI/a.png").unwrap().settings_from;
    let sources = ["wrapMode", "generateMipmaps", "maxSize", "isSRGB"].map(|name| from[name].as_str());
    assert_eq!(sources, ["default", "rule *.png", "rule UI/**", "sidecar"]);
}

#[test]
fn a_hostile_sidecar_is_refused_quickly_and_left_alone() {
    let (project, pictures) = pictures_with(|guid| {
        let laughs = (1..40).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1));
        let hostile = [
            format!("l0: &l0 [ha, ha]\n{}", String::from_iter(laughs)),
            format!("deep: {}{}\n", "[".repeat(100_000), "]".repeat(100_000)),
            "labels: [a]\nlabels: [b]\n".to_owned(),
        ];
        hostile.map(|rest| format!("guid: {guid}\n{rest}").into_bytes()).into()
    });
    let before = project.snapshot();
    assert_eq!(codes(&project.sync().problems), ["bad-sidecar"; 3]);
    assert!(project.snapshot() == before && pictures.iter().all(|(path, guid)| project.guid(path) == *guid));
}

#[test]
fn an_edit_that_would_reach_through_an_alias_is_refused() {
    let project = TestProject::with(["Assets/a.png"]);
    let text = format!("guid: {GUID}\nsettings: &shared\n  maxSize: 4\nmine: *shared\n");
    project.write("Assets/a.png.gmeta", &text);
    assert!(matches!(project.db().set("Assets/a.png", "maxSize", 2), Err(Error::Refused(_))));
    assert_eq!(project.text("Assets/a.png.gmeta"), text);
}

#[test]
fn a_zengine_sidecar_is_adopted_in_place_and_never_rewritten() {
    let many = (0..500).map(|index| json!({"key": format!("Studio{index}"), "value": "x".repeat(index * 9)}));
    let text = zengine(many.collect());
    let project = TestProject::new();
    project.write("Assets/a.obj", TRIANGLE).write("Assets/a.obj.meta", &text);

    let report = project.sync();
    project.write("Assets/a.obj", "f 1 2 nonsense\n").sync();
    project.write("Assets/a.obj", format!("{TRIANGLE}# edited\n")).sync();

    assert_eq!((report.assets, report.imported, report.sidecars_written, report.problems), (1, 1, 0, vec![]));
    let asset = project.db().asset("Assets/a.obj").unwrap();
    assert_eq!(
        (asset.guid_text.as_str(), asset.handler.as_str(), asset.status),
        (GUID, "ModelAssetHandler", Status::UpToDate)
    );
    assert_eq!((project.text("Assets/a.obj.meta"), project.snapshot().len()), (text, 2));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn zengines_string_settings_take_effect() {
    let project = TestProject::new();
    let payload = |flip: &str| {
        let settings = json!([{"key": "FlipUVs", "value": flip}, {"key": "GenerateLODs", "value": "1"}]);
        project.write("Assets/a.obj", TRIANGLE).write("Assets/a.obj.meta", zengine(settings));
        assert_eq!(project.sync().imported, 1);
        project.db().payload("Assets/a.obj", None).unwrap().bytes
    };
    assert_ne!(payload("false"), payload("true"));
    let settings = project.db().info("Assets/a.obj").unwrap().settings;
    assert!(settings.bool("flipUVs") && settings.bool("generateLODs"));
}

#[test]
fn edits_to_a_zengine_sidecar_write_strings_and_keep_the_rest() {
    let project = TestProject::new();
    let before = zengine(json!([{"key": "FlipUVs", "value": "false"}, {"key": "Studio", "value": "x"}]));
    project.write("Assets/a.obj", TRIANGLE).write("Assets/a.obj.meta", &before);

    project.db().set("Assets/a.obj", "flipUVs", true).unwrap();
    assert_eq!(project.text("Assets/a.obj.meta"), before.replace("\"false\"", "\"true\""));
    project.db().set("Assets/a.obj", "scale", 0.5).unwrap();
    project.db().add_labels("Assets/a.obj", &["prop"]).unwrap();
    project.db().mv("Assets/a.obj", "Assets/b.obj").unwrap();
    let copy = project.db().cp("Assets/b.obj", "Assets/c.obj").unwrap().assets.remove(0);

    let after: serde_json::Value = serde_json::from_slice(&project.read("Assets/c.obj.meta")).unwrap();
    assert_eq!(after["settings"][2], json!({"key": "scale", "value": "0.5"}));
    assert_eq!(
        (&after["source_hash"], &after["uuid"], &after["labels"]),
        (&json!(u64::MAX), &json!(copy.guid), &json!(["prop"]))
    );
    assert_eq!((project.guid("Assets/b.obj").to_string().as_str(), project.snapshot().len()), (GUID, 4));
}

#[test]
fn a_zengine_sidecar_follows_a_move_by_hand_and_a_copy_gets_its_own_uuid() {
    let (project, text) = (TestProject::new(), zengine(json!([])));
    project.write("Assets/x/a.obj", TRIANGLE).write("Assets/x/a.obj.meta", &text).sync();

    project.rename("Assets/x/a.obj", "Assets/x/b.obj").sync();
    project.copy_dir("Assets/x", "Assets/a").sync();

    assert_eq!(project.text("Assets/x/b.obj.meta"), text);
    assert_eq!(project.text("Assets/a/b.obj.meta"), text.replace(GUID, &project.guid("Assets/a/b.obj").to_string()));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn new_json_sidecars_hold_no_hash_time_or_path() {
    let project = TestProject::with(["Assets/a.png"]);
    project.write("Assets.toml", "sidecar_format = \"json\"\n").sync();
    project.db().create("Assets/b.png", &png(4, 4, 9)).unwrap();

    for path in ["Assets/a.png", "Assets/b.png"] {
        let written: serde_json::Value = serde_json::from_slice(&project.read(&format!("{path}.meta"))).unwrap();
        assert_eq!(written, json!({"uuid": project.guid(path), "importer": "TextureAssetHandler", "settings": []}));
        assert!(!project.exists(&format!("{path}.gmeta")));
    }
}

#[test]
fn a_damaged_zengine_sidecar_is_neither_an_asset_nor_replaced() {
    let (project, text) = (TestProject::with(["Assets/a.png"]), zengine(json!([])));
    project.write("Assets/a.png.meta", &text[..90]);

    let report = project.sync();

    assert_eq!((report.assets, codes(&report.problems), project.snapshot().len()), (1, vec!["bad-sidecar"], 2));
    assert_eq!(project.guid("Assets/a.png").to_string(), GUID);
}

#[test]
fn a_unity_meta_in_a_native_project_is_labelled_through_a_sidecar_of_our_own() {
    let project = TestProject::with(["Assets/a.png"]);
    let meta = format!(
        "fileFormatVersion: 2\nguid: {}\nlabels:\n- Store\nTextureImporter:\n  userData:\n",
        GUID.replace('-', "")
    );
    project.write("Assets/a.png.meta", &meta);

    let asset = project.db().add_labels("Assets/a.png", &["ui"]).unwrap();
    project.db().mv("Assets/a.png", "Assets/b.png").unwrap();

    assert_eq!((asset.guid_text.as_str(), asset.labels.join(" ").as_str()), (GUID, "Store ui"));
    assert_eq!(project.text("Assets/b.png.meta"), meta);
    assert_eq!(project.db().check().unwrap(), []);
}

#[test]
fn accents_saved_in_the_windows_code_page_are_not_misread() {
    let project = TestProject::with(["Assets/café.txt", "Assets/thé.txt"]);
    project
        .write(".ghostignore", b"th\xe9.txt\n")
        .write("Assets.toml", b"[[rules]]\nglob = \"caf\xe9.*\"\nlabels = \"\x80\"\n");
    project.write("Assets/café.txt.gmeta", [format!("guid: {GUID}\nlabels: ").as_bytes(), b"\xe9t\xe9\n"].concat());
    project.write("Assets/a.tmx", b"<map><imagelayer><image source=\"caf\xe9.txt\"/></imagelayer></map>");

    let report = project.sync();

    assert_eq!((report.assets, report.problems), (2, vec![]));
    assert_eq!(project.db().deps("Assets/a.tmx").unwrap()[0].labels, ["été", "€"]);
}

#[test]
fn a_tab_or_a_no_break_space_is_named_as_the_cause_and_fix_keeps_the_settings() {
    let (project, pictures) = pictures_with(|guid| {
        let clean = format!("guid: {guid}\nsettings:\n  maxSize: 2\n");
        [("guid: ", "guid:\u{a0}"), ("Size: ", "Size:\u{a0}"), ("  ", "\t")]
            .map(|(old, new)| clean.replace(old, new).into())
            .into()
    });

    let problems = project.sync().problems;
    project.db().fix(&assetdb::FixOptions::new()).unwrap();

    assert_eq!(codes(&problems), ["bad-sidecar"; 3]);
    for ((problem, cause), (path, guid)) in
        problems.iter().zip(["no-break space", "no-break space", "tab"]).zip(pictures)
    {
        assert!(problem.message.contains(cause), "{problem}");
        let info = project.db().info(&path).unwrap();
        assert_eq!((info.asset.guid, info.settings.integer("maxSize")), (guid, 2));
    }
}
