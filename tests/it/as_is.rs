//! Sources that ship uncooked: by the setting `cook = false`, or because nothing cooks their kind.

use assetdb::runtime::{Pack, Vfs};
use assetdb::{EventKind, PackOptions, ProblemCode};

use crate::cooking::assert_problem;
use crate::support::{TestProject, codes, png};

const GLTF: &str = r#"{"asset": {"version": "2.0"}, "extensionsUsed": ["EXT_mesh_manifold"],
    "buffers": [{"uri": "crate.bin", "byteLength": 4}], "images": [{"uri": "wood.png"}]}"#;

fn rule(glob: &str) -> String {
    format!("[[rules]]\nglob = '{glob}'\nsettings = {{ cook = false }}\n")
}

#[test]
fn packs_loose_files_and_extract_give_the_source_and_all_that_it_needs() {
    let project = TestProject::with(["Assets/Raw/wood.png", "Assets/Raw/spare.png"]);
    project.write("Assets/Raw/crate.gltf", GLTF).write("Assets/Raw/crate.bin", "data");
    project.write("Assets/Raw/glow.frag", "#include \"light.glsl\"\nextern number time;\nvec4 effect() {}\n");
    project.write("Assets/Raw/light.glsl", "// light\n");
    project.write("Assets.toml", format!("roots = ['*.gltf', '*.frag']\n{}", rule("Raw/**")));

    let report = project.sync();
    assert_eq!((report.imported, report.problems), (0, vec![]));

    project.db().pack(project.path("Build"), &PackOptions::new()).unwrap();
    assert_eq!(Pack::open(project.path("Build")).unwrap().entries().unwrap().len(), 5);
    for vfs in [Vfs::open(project.path("Build")).unwrap(), Vfs::new(project.db().loose_source())] {
        for name in ["crate.gltf", "crate.bin", "wood.png", "glow.frag", "light.glsl"] {
            let path = format!("Assets/Raw/{name}");
            assert_eq!(vfs.read(path.as_str(), None).unwrap()[..], project.read(&path)[..]);
        }
        assert_eq!(vfs.entry("Assets/Raw/crate.gltf").unwrap().dependencies.len(), 2);
    }
    project.cli(&["extract", "Assets/Raw/wood.png", "-o", "wood.png"]).assert().success();
    assert_eq!(project.read("wood.png"), project.read("Assets/Raw/wood.png"));
    project.assert_equals_fresh_rebuild();
}

#[test]
fn turning_the_cook_off_and_on_reloads_the_asset_and_cooks_nothing_anew() {
    let project = TestProject::with(["Assets/icon.png"]).synced();
    let cooked = project.cooked("Assets/icon.png");
    let seq = project.db().last_seq().unwrap();

    project.write("Assets.toml", rule("*.png")).sync();
    assert_eq!(project.cooked("Assets/icon.png"), png(8, 8, 1));
    assert_eq!(project.db().events_since(seq, 10).unwrap()[0].kind, EventKind::Modified);
    assert_eq!(project.db().info("Assets/icon.png").unwrap().settings_from["cook"], "rule *.png");

    project.db().set("Assets/icon.png", "cook", true).unwrap();
    assert_eq!(project.sync().imported, 0);
    assert!(project.cooked("Assets/icon.png") == cooked);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_file_that_its_handler_cannot_read_still_ships_with_a_warning() {
    let project = TestProject::new();
    project.write_with("Assets/odd.gltf", "our own dialect", "cook: false");

    assert_problem(&project.sync(), "Assets/odd.gltf", ProblemCode::Unsupported, "its references cannot be read");

    assert_eq!(project.db().pack(project.path("Build"), &PackOptions::new()).unwrap().assets, 1);
}

#[test]
fn a_variant_cannot_turn_the_cook_off() {
    let project = TestProject::with(["Assets/icon.png"]);

    let report = project.write("Assets.toml", "[variants.low]\ncook = false\n").sync();

    assert_eq!(codes(&report.problems), ["bad-setting"]);
}

#[test]
fn each_kind_that_nothing_cooks_gets_one_hint() {
    let project = TestProject::with(["Assets/a.svg", "Assets/b.SVG", "Assets/c.blend", "Assets/d.ttf", "Assets/e.dae"]);
    project.write("Assets.toml", rule("*.dae"));

    let mut notes = project.sync().notes;
    notes.sort();
    assert!(matches!(&notes[..], [blend, svg] if blend.contains("c.blend") && svg.contains(".svg files")), "{notes:?}");

    assert_eq!(project.write("Assets/f.svg", "more").sync().notes, [""; 0]);
    assert_eq!(project.write("Assets/g.kra", "new").sync().notes.len(), 1);
}
