//! Which text is a path, and where it leads.

use assetdb::{EventKind, ProblemCode};

use super::{deps, short, utf16, with_images};
use crate::support::{TestProject, codes, png};

/// Each names `Assets/art/a b.png`, or `Assets/art/c.png` where a space would end the path.
const NAMING: &[(&str, &str)] = &[
    ("a.yaml", "image: art/a b.png\n"),
    ("b.yaml", "- &hero !Image /art/a b.png # not art/other.png\n"),
    ("c.yaml", "images: [art/a b.png, none.png]\n"),
    ("d.json", r#"{"image": "art\/a b.png#frame1"}"#),
    ("e.json", r#"{"image": "art\\a\u0020b.png"}"#),
    ("f.ron", r#"Sprite(image: Some("Assets/art/a b.png"))"#),
    ("g.xml", "<a><!-- art/other.png --><b src='art/a%20b.png'/></a>"),
    ("h.xml", "<a>\n<b>art\\a b.png</b></a>"),
    ("i.ini", "[hero]\n; old=art/other.png\nimage=art/a b.png\n"),
    ("j.lua", "-- load('art/other.png')\n--[[\n'art/other.png' ]]\nx = load('art/a b.png')"),
    ("k.lua", "x = [[art/a b.png]]"),
    ("l.sprite", "(sprite (image \"art/a b.png\") ; \"art/other.png\"\n)"),
    ("m.whatever", "texture art/c.png 16 16\n"),
    ("n.whatever", "texture = $DATA/art/c.png;\n"),
    ("o.csv", "name,icon\nhero,art/a b.png\n"),
    ("p.txt", "art/a b.png\nWe no longer use art/other.png\n"),
    ("q.css", "a { color: #fff; background: url(art/c.png) }"),
    ("r.json", r#"{"text": "see [img]asset://art/a b.png[/img]"}"#),
    ("s.cpp", "#define HERO \"./art/a b.png\" // \"art/other.png\"\n"),
    ("u.js", "s.replace(/\\/*$/, '');\ns.replace(/\"/g, ''); load(\"art/a b.png\");"),
    ("v.csv", "# art/other.png\n#ff0000,art/a b.png\n"),
    ("w.whatever", "sprite #1 art/c.png # art/other.png\n"),
    ("x.yaml", "list: [a ; b, art/a b.png]\n"),
    ("y.lua", "--[==[\nx = 'art/other.png'\n]==]\nx = [=[art/a b.png]=]"),
    ("z.lua", "x = [[\n  art/a b.png\n]] -- 'art/other.png'"),
    ("pasted.ini", "image =\u{a0}art/a b.png\n"),
    ("t.py", "load(f'{root}/art/a b.png')  # 'art/other.png'\n"),
];

#[test]
fn a_path_is_an_edge_in_any_format_and_a_comment_is_not() {
    let project = with_images(&["art/a b.png", "art/c.png", "art/other.png"]);
    for (name, text) in NAMING {
        project.write(&format!("Assets/{name}"), text);
        project.write(&format!("Assets/utf16-{name}"), utf16(text));
        project.write(&format!("Assets/crlf-{name}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    for (name, text) in NAMING {
        let wanted = if text.contains("c.png") { "art/c.png" } else { "art/a b.png" };
        for form in ["", "utf16-", "crlf-"] {
            assert_eq!(deps(&project, &format!("Assets/{form}{name}")), [wanted], "{form}{name}");
        }
    }
    assert_eq!(codes(&project.sync().problems), [""; 0]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn what_is_computed_or_written_for_people_is_no_edge() {
    let project = with_images(&["a.png"]);
    let texts = [
        ("README.txt", "a.png\n"),
        ("LICENSE", "a.png: CC0\n"),
        ("notes.md", "a.png\n"),
        ("a.lua", "load(folder .. 'a.png')"),
        ("join.py", "load(os.path.join(here(), 'mods', 'a.png'))"),
        ("b.js", "load(`${folder}/a.png`); a.png"),
        ("c.json", r#"["https://example.com/a.png", "*a.png", "extra.png", "a.png.bak", "not a.png"]"#),
        ("d.json", r#"{"frames": {"a.png": {"frame": {}}}, "meta": {}}"#),
        ("e.svg", r#"<svg inkscape:export-filename="a.png"/>"#),
    ];
    for (name, text) in texts {
        project.write(&format!("Assets/{name}"), text);
    }
    project.sync();
    assert_eq!(short(&project.db().users("Assets/a.png").unwrap()), [""; 0]);
}

#[test]
fn sheets_fonts_levels_and_models_name_their_images() {
    let project = with_images(&["ui/page.png"]);
    let texts = [
        ("ui/a.atlas", "\npage.png\nsize: 4,4\n"),
        ("ui/b.fnt", "info face=\"a\"\npage id=0 file=\"page.png\"\n"),
        ("ui/c.json", r#"{"frames": [{"filename": "x", "frame": {}}], "meta": {"image": "page.png"}}"#),
        ("ui/d.svg", r#"<svg><image xlink:href="page.png"/></svg>"#),
        ("ui/e.dae", "<COLLADA><init_from>file:///C:/Users/art/page.png</init_from></COLLADA>"),
        ("ui/world/f.ldtkl", r#"{"__tilesetRelPath": "page.png"}"#),
    ];
    for (name, text) in texts {
        project.write(&format!("Assets/{name}"), text);
    }
    project.sync();
    assert_eq!(short(&project.db().users("Assets/ui/page.png").unwrap()), texts.map(|(name, _)| name));
}

#[test]
fn a_nearer_file_takes_a_path_over_when_it_arrives_and_gives_it_back() {
    let project = with_images(&["art/a.png"]);
    project.write("Assets/level/one.yaml", "image: art/a.png\n");
    assert_eq!(deps(&project, "Assets/level/one.yaml"), ["art/a.png"]);
    project.write("Assets/level/art/a.png", png(4, 4, 9)).sync();
    assert_eq!(deps(&project, "Assets/level/one.yaml"), ["level/art/a.png"]);
    project.remove("Assets/level/art").sync();
    assert_eq!(deps(&project, "Assets/level/one.yaml"), ["art/a.png"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_path_is_a_break_once_its_target_is_deleted_and_heals_when_it_returns() {
    let project = with_images(&["a.png"]);
    project.write("Assets/game.yaml", "image: a.png\nother: never.png\n").sync();
    let (image, sidecar) = (project.read("Assets/a.png"), project.read("Assets/a.png.gmeta"));
    project.commit();
    let report = project.remove("Assets/a.png").remove("Assets/a.png.gmeta").sync();
    assert_eq!(codes(&report.problems), ["missing-reference"]);
    assert_eq!(project.db().impact("HEAD", None).unwrap().broken.len(), 1);
    assert_eq!(codes(&project.db().check_since("HEAD").unwrap()), ["missing-reference"]);

    let report = project.write("Assets/a.png", image).write("Assets/a.png.gmeta", sidecar).sync();
    assert_eq!(codes(&report.problems), [""; 0]);
    assert_eq!(deps(&project, "Assets/game.yaml"), ["a.png"]);
}

#[test]
fn a_tiled_world_and_a_yarn_project_follow_their_patterns_as_files_come_and_go() {
    let project = TestProject::new();
    let map = r#"<map version="1.10" tilewidth="8"/>"#;
    project.write("Assets/land.world", r#"{"patterns": [{"regexp": "zone-(\\d+)\\.tmx"}], "type": "world"}"#);
    project.write("Assets/zone-1.tmx", map).write("Assets/other.tmx", map);
    project.write("Assets/talk/a.yarnproject", r#"{"sourceFiles": ["**/*.yarn"], "excludeFiles": ["old/*"]}"#);
    project.write("Assets/talk/town/baker.yarn", "a").write("Assets/talk/old/smith.yarn", "b").sync();
    project.write("Assets/zone-2.tmx", map).sync();
    assert_eq!(deps(&project, "Assets/land.world"), ["zone-1.tmx", "zone-2.tmx"]);
    assert_eq!(deps(&project, "Assets/talk/a.yarnproject"), ["talk/town/baker.yarn"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_textures_event_names_the_obj_that_uses_it_through_an_mtl() {
    let project = with_images(&["wood.png"]);
    project.write("Assets/m.mtl", "newmtl m\nmap_Kd wood.png\n");
    project.write("Assets/m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.write("Assets/s.scene", "model: m.obj\n").sync();
    let seq = project.db().last_seq().unwrap();
    project.write("Assets/wood.png", png(4, 4, 9)).sync();
    let events = project.db().events_since(seq, 100).unwrap();
    let modified = events.iter().find(|event| event.kind == EventKind::Modified).unwrap();
    let mut wanted = [project.guid("Assets/m.mtl"), project.guid("Assets/m.obj")];
    wanted.sort_unstable();
    assert_eq!(modified.dependents, wanted);
}

#[test]
fn a_path_is_found_in_the_middle_of_an_enormous_line() {
    let project = with_images(&["a.png"]);
    let filler = "[(x.y, 1.5 ".repeat(100_000);
    project.write("Assets/big.data", format!("{filler} a.png {filler}"));
    assert_eq!(deps(&project, "Assets/big.data"), ["a.png"]);
}

#[test]
fn more_paths_than_the_limit_are_reported() {
    let project = TestProject::new();
    project.write("Assets/big.data", String::from_iter((0..250_001).map(|number| format!("f{number}.png\n"))));
    project.db().refresh().unwrap();
    assert_eq!(project.db().problems().unwrap().iter().filter(|each| each.code == ProblemCode::Unsupported).count(), 1);
}

#[test]
fn a_path_in_its_exact_case_outranks_a_nearer_one_in_another() {
    let project = with_images(&["ui/Art/a.png", "art/a.png"]);
    project.write("Assets/ui/menu.json", r#"{"image": "art/a.png"}"#);
    assert_eq!(deps(&project, "Assets/ui/menu.json"), ["art/a.png"]);

    project.remove("Assets/art/a.png");
    assert_eq!(deps(&project, "Assets/ui/menu.json"), ["ui/Art/a.png"]);

    project.write("Assets/art/a.png", png(4, 4, 9));
    assert_eq!(deps(&project, "Assets/ui/menu.json"), ["art/a.png"]);
}
