//! Audio: decoding, resampling, mixing down and streaming.

mod files;
mod markers;
mod readers;
mod vorbis;

use std::f64::consts::TAU;

use assetdb::ProblemCode::ImportFailed;
use assetdb::runtime::Sound;
use assetdb::{AssetType, Status};

use crate::cooking::{assert_no_panics, assert_problem, damage, judge};
use crate::support::TestProject;
use files::{FLOAT, MU_LAW, PCM, chunk, cook, data, shorts, sine, wav};

/// One compressed file of each kind in the corpus.
const COMPRESSED: [&str; 3] = [
    "Assets/Audio/OGG/Audio/footstep06.ogg",
    "Assets/Audio/FLAC/60 - mono audio.flac",
    "Assets/Audio/MP3/Sounds/wolf_monster.mp3",
];

/// A quarter of a second of one note.
pub fn tone(pitch: f64) -> Vec<u8> {
    wav(PCM, 16, 1, 44_100, &[data(sine(pitch, 44_100, 11_025))])
}

#[test]
fn every_coding_of_a_wav_file_gives_the_same_samples() {
    let project = TestProject::new();
    for (tag, bits, samples) in [
        (PCM, 8, vec![0xC0, 0x00]),
        (PCM, 16, vec![0, 0x40, 0, 0x80]),
        (PCM, 24, vec![0, 0, 0x40, 0, 0, 0x80]),
        (PCM, 32, vec![0, 0, 0, 0x40, 0, 0, 0, 0x80]),
        (FLOAT, 32, [0.5, -1.5].map(f32::to_le_bytes).concat()),
        (FLOAT, 64, [0.5, -1.0].map(f64::to_le_bytes).concat()),
    ] {
        let source = wav(tag, bits, 1, 8000, &[chunk("data", &samples)]);

        assert_eq!(shorts(&cook(&project, &source, "sampleFormat: S16")), [16_384, -32_768], "{bits} bits");
        assert_eq!(cook(&project, &source, "").bits_per_sample, if bits > 16 { 24 } else { 16 });
    }
    assert_eq!(shorts(&cook(&project, &wav(MU_LAW, 8, 1, 8000, &[chunk("data", &[0xFF, 0x80])]), "")), [0, 32_124]);
}

#[test]
fn a_wider_sample_format_loses_nothing() {
    let (project, source) = (TestProject::new(), wav(PCM, 16, 1, 8000, &[data([0x1234, -16_384])]));

    let float = cook(&project, &source, "sampleFormat: F32");

    assert!(float.is_float && float.samples[4..] == (-0.5f32).to_le_bytes());
    assert_eq!(*cook(&project, &source, "sampleFormat: S24").samples, [0, 0x34, 0x12, 0, 0, 0xC0]);
}

#[test]
fn mono_averages_the_channels_and_properties_describe_the_source() {
    let (project, source) = (TestProject::new(), wav(PCM, 16, 2, 8000, &[data([1000, 3000].repeat(2000))]));

    let sound = cook(&project, &source, "mono: true");

    assert_eq!((sound.channels, shorts(&sound)), (1, vec![2000; 2000]));
    assert_eq!(
        ["duration", "channels", "sample_rate"].map(|name| project.property("Assets/a.wav", name)),
        [0.25, 2.0, 8000.0]
    );
}

#[test]
fn resampling_keeps_the_length_the_pitch_and_the_timing() {
    let project = TestProject::new();
    for rate in [48_000, 22_000] {
        let sound = cook(&project, &tone(440.0), &format!("sampleRate: {rate}"));

        let samples = shorts(&sound);
        assert_eq!((sound.sample_rate, samples.len() as u32), (rate, rate / 4));
        let errors = samples.iter().zip(sine(440.0, rate, rate / 4)).map(|(found, wanted)| found.abs_diff(wanted));
        let worst = errors.skip(300).take(samples.len() - 600).max().unwrap();
        // A whole sample early or late is off by more than this.
        assert!(f64::from(worst) < 16_000.0 * TAU * 440.0 / f64::from(rate), "{rate} Hz is off by {worst}");
    }
}

#[test]
fn a_note_too_high_for_the_new_rate_vanishes_instead_of_folding_down() {
    let samples = shorts(&cook(&TestProject::new(), &tone(15_000.0), "sampleRate: 16000"));

    assert!(samples[300..3700].iter().all(|sample| sample.abs() < 16));
}

#[test]
fn loop_points_move_with_the_rate() {
    let sampler = |start, last| {
        chunk("smpl", &[0, 0, 62_500, 60, 0, 0, 0, 1, 0, 0, 0, start, last, 0, 0].map(u32::to_le_bytes).concat())
    };
    let source = wav(PCM, 16, 1, 8000, &[data(sine(100.0, 8000, 800)), sampler(100, 799)]);

    assert!(cook(&TestProject::new(), &source, "sampleRate: 16000").bytes.ends_with(&sampler(200, 1599)));
}

#[test]
fn a_silent_or_empty_sound_is_no_error() {
    let sound = cook(&TestProject::new(), &wav(PCM, 16, 2, 8000, &[data([])]), "sampleRate: 48000, mono: true");

    assert!(sound.samples.is_empty());
}

#[test]
fn cut_off_mislabelled_and_absurd_sounds_fail_alone() {
    let project = TestProject::new();
    let cases = [
        ("cut.wav", tone(440.0)[..5000].to_vec(), "cut short"),
        ("empty.flac", Vec::new(), "empty"),
        ("really_wav.ogg", tone(440.0), "Change its extension to .wav"),
        ("page.wav", b"<html>404 Not Found</html>".to_vec(), "no sound of a known kind"),
        ("page.mp3", b"<html>404 Not Found</html>".to_vec(), "no sound"),
        ("hidden_wav.mp3", [b"junk".to_vec(), wav(PCM, 16, 1, 8000, &[data([0; 8])])].concat(), "no sound"),
        ("choir.wav", wav(PCM, 16, 5000, 8000, &[data([0; 8])]), "5000 channels"),
        ("still.wav", wav(PCM, 16, 1, 0, &[data([0; 8])]), "0 Hz"),
    ];
    for (name, bytes, _) in &cases {
        project.write(&format!("Assets/{name}"), bytes);
    }
    project.write_with("Assets/slow.wav", wav(PCM, 16, 1, 1, &[data([0; 9000])]), "sampleRate: 768000");
    project.write("Assets/good.wav", tone(440.0));

    let report = project.sync();

    cases.iter().for_each(|(name, _, cause)| assert_problem(&report, &format!("Assets/{name}"), ImportFailed, cause));
    assert_problem(&report, "Assets/slow.wav", ImportFailed, "more than 64 times apart");
    assert_eq!(report.imported, 1);
}

#[test]
fn one_worker_or_eight_give_the_same_bytes() {
    let project = TestProject::new();
    for pitch in 1..6 {
        project.write_with(&format!("Assets/{pitch}.wav"), tone(f64::from(pitch) * 100.0), "sampleRate: 8000");
    }

    project.assert_same_bytes_for_any_workers();
}

fn corpus() -> TestProject {
    let project = TestProject::corpus("mixed");
    project.write("Assets.toml", "source_directories = ['Assets/Audio']\n");
    project
}

#[test]
#[ignore = "needs the corpus and soundfile"]
fn every_sound_of_the_corpus_decodes_as_libsndfile_has_it() {
    let project = corpus();

    assert_eq!(project.sync().problems, []);

    let sounds = project.assets_of(AssetType::Audio);
    assert_eq!(sounds.len(), 15);
    let files = sounds.iter().flat_map(|sound| {
        let (path, cooked) = (sound.path.as_str(), project.path(&format!("out/{}.wav", sound.guid)));
        project.db().extract(sound, None, &cooked).unwrap();
        let duration = Sound::parse(project.cooked(path).into()).unwrap().duration().as_secs_f64();
        assert!((project.property(path, "duration") - duration).abs() < 1e-6, "{path} lasts {duration} s");
        [project.path(path), cooked]
    });
    judge("audio/judge.py", files);
}

#[test]
#[ignore = "needs the corpus"]
fn streaming_keeps_a_compressed_file_of_the_corpus_unless_it_is_cut_off() {
    let (corpus, project) = (corpus(), TestProject::new());
    for source in COMPRESSED {
        let (extension, bytes) = (source.rsplit('.').next().unwrap(), corpus.read(source));
        let path = format!("Assets/a.{extension}");

        assert_eq!(project.cook(&path, &bytes, "streaming: true"), bytes);
        assert_eq!(project.db().payload(&path, None).unwrap().payload_type.as_str(), extension);
        for settings in ["streaming: true", ""] {
            assert_problem(
                &project.write_with(&path, &bytes[..bytes.len() * 2 / 3], settings).sync(),
                &path,
                ImportFailed,
                "cut short",
            );
            assert_eq!(project.db().asset(&path).unwrap().status, Status::Failed);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn damage_to_sounds_of_the_corpus_panics_no_decoder() {
    let (corpus, project) = (corpus(), TestProject::new());
    damage(&project, "a.wav", &tone(440.0));
    COMPRESSED.iter().for_each(|path| damage(&project, path.rsplit('/').next().unwrap(), &corpus.read(path)));

    assert_no_panics(&project.sync());
}
