//! Valid files that a reader could shorten or change in silence, and damaged ones that it could pass.

use assetdb::ProblemCode::{ImportFailed, Unsupported};

use super::files::*;
use crate::cooking::{assert_no_panics, assert_problem, damage, judge};
use crate::support::TestProject;

const STANDARD_COEFFICIENTS: [i16; 14] = [256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232];

/// `size` bytes of noise in blocks of 256 for each channel, with a `fact` chunk if `frames` is given.
fn adpcm(tag: u16, channels: u16, size: usize, frames: Option<u32>) -> Vec<u8> {
    let (mut random, count) = (fastrand::Rng::with_seed(3), usize::from(channels));
    let (header, extension) = match tag {
        IMA_ADPCM => ([0x34, 0x12, 20, 0].repeat(count), 505u16.to_le_bytes().to_vec()),
        _ => (
            [vec![5; count], [16, 0].repeat(count), [0x34, 0x12].repeat(count * 2)].concat(),
            [500, 7].into_iter().chain(STANDARD_COEFFICIENTS).flat_map(i16::to_le_bytes).collect(),
        ),
    };
    // Small steps up and down, as in quiet audio, where rounding matters most.
    let codes = if tag == IMA_ADPCM { [1, 3, 4, 9, 11, 12] } else { [1, 2, 3, 13, 14, 15] };
    let mut byte = || codes[random.usize(..6)] << 4 | codes[random.usize(..6)];
    let samples: Vec<_> =
        (0..size).map(|at| header.get(at % (256 * count)).copied().unwrap_or_else(&mut byte)).collect();
    let fact = frames.map(|frames| chunk("fact", &words(&[frames]))).unwrap_or_default();
    wav_with(tag, 4, channels, 256 * channels, &extension, &[fact, chunk("data", &samples)])
}

/// The frames that it cooks to, which its `duration` must agree with.
fn frames(project: &TestProject, name: &str, source: &[u8]) -> usize {
    let sound = cook_as_pcm(project, name, source, "");
    let frames = shorts(&sound).len() / usize::from(sound.channels);
    let duration = project.property(&format!("Assets/{name}"), "duration");
    assert_eq!((duration * f64::from(sound.sample_rate)).round() as usize, frames, "the duration of {name}");
    frames
}

#[test]
fn adpcm_keeps_a_short_last_block_and_drops_the_padding_of_a_whole_one() {
    let project = TestProject::new();
    for (tag, channels, size, stated, wanted) in [
        (IMA_ADPCM, 1, 256 + 204, None, 505 + 401),
        (IMA_ADPCM, 1, 512, Some(600), 600),
        (IMA_ADPCM, 2, 512 + 24, None, 505 + 17),
        (IMA_ADPCM, 6, 1536, Some(500), 500),
        (MICROSOFT_ADPCM, 1, 256 + 17, None, 500 + 22),
        (MICROSOFT_ADPCM, 2, 1024, Some(777), 777),
        // libsndfile has written half the true count for stereo.
        (IMA_ADPCM, 2, 2048, Some(1010), 2020),
        (IMA_ADPCM, 1, 256 + 3, Some(9000), 505),
    ] {
        assert_eq!(frames(&project, "a.wav", &adpcm(tag, channels, size, stated)), wanted, "{tag}, {size} bytes");
    }
}

#[test]
fn microsoft_adpcm_uses_the_files_own_coefficients() {
    let extension = [4, 1, 128, 0].map(i16::to_le_bytes).concat();
    let block = [&[0][..], &[16, 4000, 9].map(i16::to_le_bytes).concat(), &[0]].concat();
    let source = wav_with(MICROSOFT_ADPCM, 4, 1, 8, &extension, &[chunk("data", &block)]);

    assert_eq!(shorts(&cook(&TestProject::new(), &source, "")), [9, 4000, 2000, 1000]);
}

#[test]
#[ignore = "needs soundfile"]
fn adpcm_and_g711_decode_to_the_very_samples_that_libsndfile_has() {
    let project = TestProject::new();
    let every_code = [chunk("data", &(0..=255).collect::<Vec<u8>>())];
    let sources = [
        adpcm(IMA_ADPCM, 1, 1024, None),
        adpcm(IMA_ADPCM, 2, 1024, None),
        adpcm(MICROSOFT_ADPCM, 1, 1024, None),
        adpcm(MICROSOFT_ADPCM, 2, 1024, None),
        wav(A_LAW, 8, 1, 8000, &every_code),
        wav(MU_LAW, 8, 1, 8000, &every_code),
    ];

    let files = sources.iter().enumerate().flat_map(|(at, source)| {
        let (path, cooked) = (format!("Assets/{at}.wav"), format!("out/{at}.wav"));
        project.write(&cooked, project.cook(&path, source, ""));
        [project.path(&path), project.path(&cooked)]
    });

    judge("audio/judge.py", files);
}

#[test]
fn rf64_and_an_interrupted_recording_keep_their_samples_and_no_more() {
    let project = TestProject::new();
    let samples = [1i16, 2, 3].map(i16::to_le_bytes).concat();
    let sizes = chunk("ds64", &words(&[0, 0, 6, 0, 3, 0, 0]));
    let mut long =
        wav(PCM, 16, 1, 8000, &[sizes, [b"data\xFF\xFF\xFF\xFF", &samples[..]].concat(), chunk("bext", &[7; 8])]);
    long[..8].copy_from_slice(b"RF64\xFF\xFF\xFF\xFF");
    let interrupted = [wav(PCM, 16, 1, 8000, &[data([])]), samples].concat();

    assert_eq!(shorts(&cook(&project, &long, "")), [1, 2, 3]);
    assert_eq!(shorts(&cook(&project, &interrupted, "")), [1, 2, 3]);
    assert_eq!(frames(&project, "a.wav", &wav(PCM, 16, 1, 8000, &[data([]), chunk("bext", &[7; 8])])), 0);
}

#[test]
fn an_mp3_whose_bit_rate_varies_is_not_cut_to_the_length_that_its_start_suggests() {
    let source = [mp3_packets(20, 320), mp3_packets(200, 32)].concat();

    assert_eq!(frames(&TestProject::new(), "a.mp3", &source), 220 * 1152);
}

#[test]
fn an_mp3_is_not_cut_to_its_header_when_another_was_joined_to_it() {
    let mut header = mp3_packets(1, 320);
    header[21..33].copy_from_slice(b"Xing\0\0\0\x01\0\0\0\x0A");

    assert_eq!(frames(&TestProject::new(), "a.mp3", &[header, mp3_packets(30, 32)].concat()), 30 * 1152);
}

#[test]
fn a_flac_files_own_channel_mask_reaches_the_wav_file() {
    let comments = vorbis_comments(&["WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x000B"]);

    let sound = cook_as_pcm(&TestProject::new(), "a.flac", &flac(3, 1, 4096, &[(4, comments)]), "");

    assert_eq!((&sound.bytes[20..22], &sound.bytes[40..44]), (&[0xFE, 0xFF][..], &words(&[0xB])[..]));
}

#[test]
fn a_hole_in_an_ogg_file_or_a_false_length_in_flac_fails_alone() {
    let (project, whole) = (TestProject::new(), ogg(80_000, &[]));
    let pages: Vec<_> = (0..whole.len()).filter(|&at| whole[at..].starts_with(b"OggS")).collect();
    let mut flipped = whole.clone();
    flipped[pages[4] + 400] ^= 1;
    let cases = [
        ("flipped.ogg", flipped, "checksum"),
        ("hole.ogg", [&whole[..pages[4]], &whole[pages[5]..]].concat(), "missing"),
        ("longer.flac", flac(1, 100, 4096, &[]), "longer than its header says"),
        ("endless.flac", flac(8, 1, 1 << 35, &[]), "too long to decode"),
        ("blockless.wav", wav_with(IMA_ADPCM, 4, 1, 0, &[0, 0], &[data([0; 8])]), "hold no samples"),
    ];
    for (name, bytes, _) in &cases {
        project.write(&format!("Assets/{name}"), bytes);
    }

    let report = project.write("Assets/whole.ogg", &whole).sync();

    cases.iter().for_each(|(name, _, cause)| assert_problem(&report, &format!("Assets/{name}"), ImportFailed, cause));
    assert_eq!(report.imported, 1);
}

#[test]
fn valid_files_that_cannot_be_decoded_are_unsupported() {
    let project = TestProject::new();
    let cases = [
        ("gsm.wav", wav_with(0x31, 0, 1, 65, &[0x40, 1], &[data([0; 65])]), "codec"),
        ("three_bits.wav", wav_with(IMA_ADPCM, 3, 1, 256, &[0, 0], &[data([0; 128])]), "codec"),
        ("pieces.wav", wav(PCM, 16, 1, 8000, &[chunk("LIST", &[b"wavl", &data([0; 8])[..]].concat())]), "pieces"),
        ("free.mp3", [&[0xFF, 0xFB, 0x04, 0xC0][..], &[0; 596]].concat().repeat(9), "codec"),
        ("wave64.wav", b"riff\x2E\x91\xCF\x11\xA5\xD6\x28\xDB\x04\xC1\0\0".to_vec(), "Wave64"),
    ];
    for (name, bytes, _) in &cases {
        project.write(&format!("Assets/{name}"), bytes);
    }

    let report = project.sync();

    cases.iter().for_each(|(name, _, cause)| assert_problem(&report, &format!("Assets/{name}"), Unsupported, cause));
}

#[test]
fn damage_to_adpcm_and_to_tags_panics_no_reader() {
    let project = TestProject::new();
    project.write("Assets.toml", "[[rules]]\nglob = '**'\nsettings = { compression = 'Vorbis' }\n");
    damage(&project, "ima.wav", &adpcm(IMA_ADPCM, 2, 1100, Some(1000)));
    damage(&project, "microsoft.wav", &adpcm(MICROSOFT_ADPCM, 2, 1100, Some(1000)));
    damage(&project, "a.ogg", &ogg(2000, &[("LOOPSTART", "5")]));
    damage(&project, "a.flac", &flac(1, 1, 4096, &[(4, vorbis_comments(&["LOOPSTART=5", "CHAPTER001=0:00.1"]))]));

    assert_no_panics(&project.sync());
}
