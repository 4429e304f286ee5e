//! Searching by import settings and by use, and what is said of a filter that names nothing.

use crate::engines::fixtures::{import, meta, paths};
use crate::support::{TestProject, png};

#[track_caller]
fn expect(project: &TestProject, cases: &[(&str, &[&str])]) {
    let db = project.fresh();
    for (query, names) in cases {
        let found = db.search_with_warnings(query, 0, 50).unwrap();
        assert_eq!(Vec::from_iter(found.assets.iter().map(|asset| asset.path.file_name())), *names, "{query}");
        assert_eq!(found.warnings, [], "{query}");
    }
}

/// Each query must get one warning, with this suggestion.
#[track_caller]
fn expect_warnings(project: &TestProject, cases: &[(&str, Option<&str>)]) {
    let db = project.fresh();
    for (query, suggestion) in cases {
        let warnings = db.search_with_warnings(query, 0, 50).unwrap().warnings;
        assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.suggestion.as_deref())), [*suggestion], "{query}");
    }
}

#[test]
fn native_settings_are_searched_as_they_take_effect() {
    let project = TestProject::with(["Assets/UI/a.png", "Assets/b.png", "Assets/c.png", "Assets/lod=1.txt"]).synced();
    let rule = "[[rules]]\nglob = \"UI/**\"\nsettings = { generateMipmaps = false, maxSize = 64 }\n";
    project.write("Assets.toml", format!("{rule}[variants.mobile.caps]\nmaxSize = 512\n"));
    project.cli(&["set", "Assets/b.png", "maxSize=4096", "wrapMode=Clamp"]).assert().success();

    expect(
        &project,
        &[
            ("generateMipmaps=false", &["a.png"]),
            ("generate_mipmaps=1", &["b.png", "c.png"]),
            ("maxSize>2048", &["b.png"]),
            ("maxsize=2048", &["c.png"]),
            ("wrapMode=clamp", &["b.png"]),
            ("mobile.maxSize=512", &["b.png", "c.png"]),
            ("lod=1", &["lod=1.txt"]),
            ("triangles>0", &[]),
        ],
    );
    expect_warnings(
        &project,
        &[
            ("maxSzie>1", Some("maxSize>1")),
            ("mobil.maxSize>1", Some("mobile.maxSize>1")),
            ("wrapMode=Clmap", Some("wrapMode=Clamp")),
            ("maxSize=big", None),
            ("generateMipmaps=no", None),
        ],
    );
}

#[test]
fn a_unity_setting_is_the_one_that_the_inspector_shows() {
    let project = TestProject::unity();
    let importer = |readable, size, overridden| {
        format!(
            "TextureImporter:\n  mipmaps:\n    enableMipMap: {readable}\n  isReadable: {readable}\n  maxTextureSize: 2048\n  \
             platformSettings:\n  - serializedVersion: 3\n    buildTarget: DefaultTexturePlatform\n    maxTextureSize: {size}\n  \
             - serializedVersion: 3\n    buildTarget: iPhone\n    maxTextureSize: 8192\n    overridden: {overridden}\n  \
             spritePackingTag: ui {size}\n"
        )
    };
    let audio =
        "AudioImporter:\n  defaultSettings:\n    loadType: 0\n  platformSettingOverrides:\n    7:\n      loadType: 2\n";
    project.write("Assets/a.png", png(2, 2, 1)).write("Assets/b.png", png(2, 2, 2)).write("Assets/c.ogg", "");
    project.write("Assets/a.png.meta", meta("a", &importer(1, 256, 0)).replace('\n', "\r\n"));
    project.write("Assets/b.png.meta", meta("b", &importer(0, 4096, 1))).write("Assets/c.ogg.meta", meta("c", audio));

    expect(
        &project,
        &[
            ("isReadable=1", &["a.png"]),
            ("isreadable=false", &["b.png"]),
            ("enableMipMap=1", &["a.png"]),
            ("maxTextureSize>=2048", &["b.png"]),
            ("iOS.maxTextureSize=8192", &["b.png"]),
            ("iOS.overridden=0", &["a.png"]),
            ("spritePackingTag=\"ui 256\"", &["a.png"]),
            ("loadType=2", &[]),
            ("Android.loadType=2", &["c.ogg"]),
            ("t:PrefabVariant", &[]),
        ],
    );
    expect_warnings(
        &project,
        &[("readable=1", Some("isReadable=1")), ("isReadable=yes", None), ("is:addressable", None)],
    );
}

#[test]
fn a_godot_setting_has_the_name_in_its_import_file() {
    let project = TestProject::godot();
    project
        .write("a.png", png(2, 2, 1))
        .write("a.png.import", import("uid://b", "compress/mode=2\nmipmaps/generate=true"));
    project.write("b.png", png(2, 2, 2)).write("b.png.import", import("uid://c", "compress/mode=0"));

    expect(&project, &[("compress/mode=0", &["b.png"]), ("importer=texture mipmaps/generate=true", &["a.png"])]);
    expect_warnings(&project, &[("compres/mode=0", Some("compress/mode=0"))]);
}

#[test]
fn a_filter_that_names_nothing_never_reads_as_a_clean_audit() {
    let project = TestProject::with(["Assets/Art/Props/a.png"]);
    project.write("Assets.toml", "[[rules]]\nglob = \"*.png\"\nlabels = [\"approved\"]\n");

    expect_warnings(
        &project,
        &[
            ("widht>2048", Some("width>2048")),
            ("lable:approved", Some("label:approved")),
            ("-label:aproved", Some("label:approved")),
            ("in:Props", Some("in:Assets/Art/Props")),
            ("in:Assets/Art/Porps", Some("in:Assets/Art/Props")),
            ("isSRGB = 1", None),
            ("isSRGB!=1", None),
            ("is:unused", None),
        ],
    );
    expect(&project, &[("\"widht>2048\"", &[]), ("label:approved in:Assets/Art width>8", &[])]);
    for (query, exit, said) in
        [("widht>1", 0, "`width>1`"), ("is:unsued", 2, "`is:unused`"), ("t:textrue", 2, "`texture`")]
    {
        let output = project.cli(&["--json", "search", query]).output().unwrap();
        assert_eq!(output.status.code(), Some(exit));
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("did you mean {said}")), "{output:?}");
    }
}

#[test]
fn uses_takes_a_folder_and_is_unused_agrees_with_unused() {
    let project = TestProject::new();
    project.write("Assets.toml", "roots = [\"Assets/main.yaml\"]\n");
    project.document("main.yaml", 0, &["Old/Deep/a.yaml"]).document("other.yaml", 0, &["Older/b.yaml"]);
    project.document("Old/Deep/a.yaml", 0, &[]).document("Older/b.yaml", 0, &[]);

    expect(&project, &[("uses:Assets/Old", &["main.yaml"]), ("uses:assets\\older\\", &["other.yaml"])]);
    assert_eq!(paths(&project.db().search("is:unused", 9).unwrap()), project.unused_paths());
    assert_eq!(project.unused_paths().len(), 2);
    assert_eq!(project.json(&["-C", "Assets/Old", "search", "uses:Deep"])[0]["path"], "Assets/main.yaml");
    assert_eq!(project.json(&["search", "uses:Deep"])["error"]["suggestions"][0], "Assets/Old/Deep");
}
