//! What a variant changes, and what it must leave alone.

use assetdb::runtime::{Pack, Sound, Texture, Vfs};
use assetdb::{Error, PackOptions, Status, SyncOptions, Value};
use serde_json::json;

use crate::packs::game::{GRASS, NOTES, game, pack, paths_in};
use crate::support::{TestProject, codes, png};

const IMAGE: &str = "Assets/t.png";

fn project(config: &str, sidecar: &str) -> TestProject {
    let project = TestProject::new();
    project.write("Assets.toml", config).write(IMAGE, png(64, 64, 1));
    project.write("Assets/t.png.gmeta", format!("guid: {}\n{sidecar}\n", assetdb::Guid::random()));
    project
}

/// A setting of the image, and who chose it.
fn setting(project: &TestProject, variant: &str, name: &str) -> (Value, String) {
    project.db().refresh().unwrap();
    let info = project.db().variant_info(IMAGE, variant).unwrap();
    (info.settings.get(name).unwrap().clone(), info.settings_from[name].clone())
}

#[test]
fn each_source_of_a_setting_outranks_those_before_it() {
    let mut config = String::new();
    let mut sidecar = String::new();
    for (in_config, in_sidecar, size, from) in [
        ("[variants.m.defaults]\nmaxSize = 10\n", "", 10, "variant m defaults"),
        ("[[rules]]\nglob = '*.png'\nsettings.maxSize = 20\n", "", 20, "rule *.png"),
        ("[[rules]]\nglob = 't.*'\nvariant = 'M'\nsettings.maxSize = 30\n", "", 30, "rule t.*"),
        ("", "settings: {maxSize: 40}\n", 40, "sidecar"),
        ("[variants.m.settings]\nmaxSize = 50\n", "", 50, "variant m"),
        ("[variants.m.caps]\nmaxSize = 45\n", "", 45, "variant m caps"),
        ("", "variants: {m: {maxSize: 60}}\n", 60, "sidecar variant m"),
    ] {
        config += in_config;
        sidecar += in_sidecar;
        assert_eq!(setting(&project(&config, &sidecar), "m", "maxSize"), (json!(size), from.to_owned()));
    }
}

#[test]
fn the_manuals_variant_neither_enlarges_an_icon_nor_compresses_a_height_map() {
    let manual = include_str!("../../docs/configuration.md");
    let example = manual.split("### Variants").nth(1).unwrap().split("```").nth(1).unwrap().trim_start_matches("toml");
    let cooked = |sidecar| {
        let project = project(example, sidecar).synced();
        let texture = Texture::parse(project.db().payload(IMAGE, Some("mobile")).unwrap().bytes.into()).unwrap();
        (ktx2::Format::new(texture.vk_format).unwrap(), texture.width)
    };

    assert_eq!(cooked("settings: {maxSize: 16}"), (ktx2::Format::ASTC_6x6_SRGB_BLOCK, 16));
    assert_eq!(cooked("settings: {format: R16, textureType: SingleChannel}"), (ktx2::Format::R16_UNORM, 64));
    assert_eq!(setting(&project(example, "settings: {maxSize: 4096}"), "mobile", "maxSize").0, 1024);
}

#[test]
fn a_cap_never_raises_a_number_or_touches_another_variant() {
    let project = project("[variants.m.caps]\nmax_size = 1_000_000\nalphaCutoff = '0.25'\nlodCount = 1\n", "");

    assert_eq!(setting(&project, "m", "maxSize"), (json!(2048), "default".to_owned()));
    assert_eq!(setting(&project, "m", "alphaCutoff").0, 0.25);
    assert_eq!(setting(&project, "default", "alphaCutoff").0, 0.5);
    assert_eq!(project.sync().problems, []);
}

#[test]
fn a_cap_on_the_sample_rate_lowers_the_sources_own_and_never_resamples_upwards() {
    let project = TestProject::new();
    project.write("Assets.toml", "[variants.m.caps]\nsampleRate = 22050\n");
    for (rate, wanted) in [(48_000_u32, 22_050), (11_025, 11_025)] {
        let format = [&[1, 0, 1, 0][..], &rate.to_le_bytes(), &(2 * rate).to_le_bytes(), &[2, 0, 16, 0]].concat();
        let wav = [&b"RIFF\xec\0\0\0WAVEfmt \x10\0\0\0"[..], &format, b"data\xc8\0\0\0", &[0; 200]].concat();
        project.write("Assets/a.wav", wav).sync();

        let payload = project.db().payload("Assets/a.wav", Some("m")).unwrap();
        assert_eq!(Sound::parse(payload.bytes.into()).unwrap().sample_rate, wanted);
    }
}

#[test]
fn a_cap_that_cannot_apply_is_reported_and_blocks_only_its_variant() {
    for cap in ["format = 7", "maxSize = 0", "maxSize = 1.024"] {
        let project = project(&format!("[variants.m.caps]\n{cap}\n"), "");
        let report = project.db().sync_with(&SyncOptions::new().variant("m")).unwrap();

        assert_eq!((codes(&report.problems), report.imported), (vec!["bad-setting"], 1), "{cap}");
        assert_eq!(project.db().variant_info(IMAGE, "m").unwrap().asset.status, Status::Failed);
    }
}

#[test]
fn a_rule_for_one_variant_declares_it_and_cooks_only_that_one_again() {
    let rule = |variant, size| format!("[[rules]]\nglob = '*.png'\nvariant = '{variant}'\nsettings.maxSize = {size}\n");
    let project = project(&(rule("low", 8) + &rule("default", 32)), "");
    project.write("Assets/u.png", png(4, 4, 2));
    let both = SyncOptions::new().variant("low");
    project.db().sync_with(&both).unwrap();
    assert_eq!([setting(&project, "low", "maxSize").0, setting(&project, "default", "maxSize").0], [8, 32]);

    project.write("Assets.toml", rule("low", 16) + &rule("default", 32));
    assert_eq!(project.db().sync_with(&both).unwrap().imported, 2);
    assert_eq!(project.db().variants().unwrap(), ["low"]);
    project.assert_equals_fresh_rebuild();
}

#[test]
fn a_slip_in_a_variants_keys_is_refused_with_its_line() {
    for (config, said) in [
        ("[variants.m.default]\nmaxSize = 1", "line 1: unknown table `default`; did you mean `defaults`?"),
        ("[variants.m.cap]\nmaxSize = 1", "did you mean `caps`?"),
        ("[variants.m.caps]\nformat = 'BC1'", "line 2: the cap on `format` must be a number"),
        ("[variants.m.caps]\nroots = ['a']", "line 2: `roots` is inside a table"),
        ("[variants.mobile]\n[[rules]]\nglob = 'a'\nvariant = 'moblie'", "line 4: there is no variant `moblie`"),
        ("[[rules]]\nglob = 'a'\nvariant = '../a'", "line 3: `../a` cannot name a variant"),
        ("[[rules]]\nglob = 'a'\nvariant = 'm'\nlabels = ['x']", "the same labels and handler in every variant"),
    ] {
        let output = project(config, "").cli(&["sync"]).assert().code(2).get_output().clone();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn check_finds_a_misspelled_setting_among_defaults_and_caps() {
    let project = project("[variants.m.defaults]\nfromat = 'BC1'\n[variants.m.caps]\nmaxSise = 8\n", "").synced();

    let found = project.json(&["check"]).to_string();

    assert!(found.contains("did you mean `format`") && found.contains("did you mean `maxSize`"), "{found}");
}

#[test]
fn info_shows_one_variants_settings_status_and_artifact() {
    let project = project("[variants.m.caps]\nmaxSize = 8\n", "").synced();
    let info = || project.json(&["info", IMAGE, "--variant", "m"]);
    let before = info();
    assert_eq!((&before["status"], &before["artifact"]), (&json!("new"), &Value::Null));
    assert_eq!(before["settings"]["maxSize"], 8);

    project.cli(&["sync", "--variant", "m"]).assert().success();
    let after = info();
    assert_eq!(after["status"], "up-to-date");
    assert_ne!(after["artifact"], project.json(&["info", IMAGE])["artifact"]);
    assert!(project.exists(after["artifact"].as_str().unwrap()));

    project.write(IMAGE, png(64, 64, 2)).sync();
    assert_eq!(info()["status"], "stale");
    assert!(matches!(project.db().variant_info(IMAGE, "other"), Err(Error::Invalid(_))));
}

#[test]
fn a_patch_takes_the_variants_of_its_base() {
    for has_default in [false, true] {
        let project = game();
        let base = pack(&project, "1.0", PackOptions::new().variant("low").default_variant(has_default));
        project.write(GRASS, png(64, 64, 9));

        for options in [PackOptions::new(), PackOptions::new().variant("low")] {
            let patch = pack(&project, "1.1", options.base(&base));

            assert_eq!(paths_in(&patch), [GRASS]);
            let mut vfs = Vfs::open(&base).unwrap();
            vfs.mount(Pack::open(&patch).unwrap()).unwrap();
            assert_eq!(vfs.entry(GRASS).unwrap().variants.len(), 1 + usize::from(has_default));
            assert_eq!(
                *vfs.read(GRASS, Some("low")).unwrap(),
                *project.db().payload(GRASS, Some("low")).unwrap().bytes
            );
        }
    }
}

#[test]
fn a_patch_that_would_take_a_variant_from_the_installed_game_is_refused() {
    let project = game();
    project.write("Assets.toml", "[variants.low]\n[variants.high]\n");
    let base = pack(&project, "1.0", PackOptions::new().variant("low"));

    for options in [PackOptions::new().variant("high"), PackOptions::new().variant("low").default_variant(false)] {
        let outcome = project.db().pack(project.path("1.1"), &options.base(&base));
        assert!(matches!(outcome, Err(Error::Refused(_))), "{outcome:?}");
        assert!(!project.exists("1.1"));
    }
    let wider = pack(&project, "1.1", PackOptions::new().variant("low").variant("high").base(&base));
    assert!(paths_in(&wider).contains(&GRASS.to_owned()) && !paths_in(&wider).contains(&NOTES.to_owned()));
}
