//! Encoding to Ogg Vorbis, and what becomes of it in packs and in a game.

use assetdb::ProblemCode::Unsupported;
use assetdb::runtime::{Assets, Sound, Vfs, VorbisSound};
use assetdb::{PackOptions, PayloadType};

use super::files::*;
use crate::cooking::{assert_problem, judge};
use crate::packs::game::pack;
use crate::support::TestProject;

fn noise(frames: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(5);
    wav(PCM, 16, 2, 44_100, &[data((0..frames * 2).map(|_| random.i16(-8000..8000)))])
}

#[test]
fn one_variant_ships_vorbis_while_another_keeps_pcm() {
    let project = TestProject::new();
    project.write("Assets.toml", "[variants.mobile]\ncompression = 'Vorbis'\nquality = 2\nmono = true\n");
    project.write("Assets/a.wav", noise(44_100)).sync();
    let (guid, extracted) = (project.guid("Assets/a.wav"), project.path("a.ogg"));

    let payload = project.db().payload(guid, Some("mobile")).unwrap();
    project.db().extract(guid, Some("mobile"), &extracted).unwrap();
    let packed = pack(&project, "build", PackOptions::new().root(guid).variant("mobile"));
    let assets = Assets::builder(Vfs::open(packed).unwrap()).variants(["mobile"]).build();

    assert_eq!(payload.payload_type, PayloadType::OGG);
    assert!(payload.bytes.len() * 8 < project.cooked("Assets/a.wav").len());
    assert_eq!(project.read("a.ogg"), payload.bytes);
    let sound = assets.load::<VorbisSound>(guid).unwrap().get().unwrap();
    assert_eq!((sound.sample_rate, sound.channels, sound.duration().as_millis()), (44_100, 1, 1000));
    assert_eq!(*sound.bytes, payload.bytes);
    assert!(Sound::parse(sound.bytes.clone()).unwrap_err().to_string().contains("VorbisSound"));
    for length in (0..sound.bytes.len() as u64).step_by(97) {
        let cut = VorbisSound::parse(sound.bytes.slice(0, length).unwrap());
        assert!(cut.is_err() || cut.is_ok_and(|cut| cut.frames < sound.frames));
    }
}

#[test]
fn a_higher_quality_takes_more_bytes() {
    let project = TestProject::new();

    let sizes = [-1, 4, 10]
        .map(|quality| cook_as_vorbis(&project, "a.wav", &noise(20_000), &format!("quality: {quality}")).bytes.len());

    assert!(sizes[0] < sizes[1] && sizes[1] < sizes[2], "{sizes:?}");
}

#[test]
fn the_length_is_exact_however_short() {
    let project = TestProject::new();
    for frames in [1, 31, 128, 129, 1024, 2049, 4096, 4097, 30_001] {
        let encoded = cook_as_vorbis(&project, "a.wav", &noise(frames), "");

        assert_eq!(encoded.frames, frames as u64);
        assert_eq!(shorts(&cook_as_pcm(&project, "b.ogg", &encoded.bytes, "")).len(), frames * 2);
    }
    assert_eq!(cook_as_vorbis(&project, "a.wav", &noise(0), "").frames, 0);
}

#[test]
fn a_vorbis_source_is_encoded_again_only_to_shrink_or_change_it() {
    let project = TestProject::new();
    let source = cook_as_vorbis(&project, "a.wav", &noise(60_000), "quality: 5").bytes;

    assert_eq!(cook_as_vorbis(&project, "b.ogg", &source, "quality: 8").bytes, source);
    assert!(
        cook_as_vorbis(&project, "b.ogg", &source, "quality: 0, streaming: true").bytes.len() < source.len() * 2 / 3
    );
    assert_eq!(cook_as_vorbis(&project, "b.ogg", &source, "quality: 10, mono: true").channels, 1);
}

#[test]
fn speakers_or_a_rate_that_vorbis_lacks_are_never_changed_in_silence() {
    let project = TestProject::new();
    project.write_with("Assets/two_point_one.wav", surround(0xB, 100), "compression: Vorbis");
    project.write_with("Assets/bat.wav", wav(PCM, 16, 1, 384_000, &[data([0; 99])]), "compression: Vorbis");
    project.write_with("Assets/rumble.wav", wav(PCM, 16, 1, 30, &[data([0; 99])]), "compression: Vorbis");

    let report = project.sync();

    assert_problem(&report, "Assets/rumble.wav", Unsupported, "Set sampleRate");
    assert_problem(&report, "Assets/two_point_one.wav", Unsupported, "no layout for its speakers");
    assert_problem(&report, "Assets/bat.wav", Unsupported, "Set sampleRate");
}

#[test]
#[ignore = "needs soundfile"]
fn libsndfile_hears_each_channel_in_its_place_for_the_whole_length() {
    let project = TestProject::new();

    let files = [0x4, 0x3, 0x7, 0x33, 0x37, 0x3F, 0x70F, 0x63F].into_iter().flat_map(|speakers| {
        let (name, cooked) = (format!("{speakers}.wav"), format!("out/{speakers}.ogg"));
        let encoded = cook_as_vorbis(&project, &name, &surround(speakers, 20_011), "");
        // And back, so that the decoder's order is judged too.
        let (decoded, again) = (format!("out/{speakers}.wav"), format!("again{name}.ogg"));
        project.write(&cooked, &encoded.bytes).write(&decoded, cook_as_pcm(&project, &again, &encoded.bytes, "").bytes);
        [format!("Assets/{name}"), cooked.clone(), cooked, decoded].map(|path| project.path(&path))
    });

    judge("audio/judge.py", files);
}

#[test]
fn one_worker_or_eight_give_the_same_bytes() {
    let project = TestProject::new();
    for at in 1..12 {
        project.write_with(
            &format!("Assets/{at}.wav"),
            noise(at * 1013),
            &format!("compression: Vorbis, quality: {}", at % 10),
        );
    }

    project.assert_same_bytes_for_any_workers();
}
