//! Loop points and cue markers, from each format into WAV and into Ogg.

use assetdb::ProblemCode::Unsupported;
use assetdb::runtime::LoopDirection::{self, Forward, PingPong};
use assetdb::runtime::{AudioCue, AudioLoop};

use super::files::*;
use crate::cooking::assert_problem;
use crate::support::TestProject;

/// Its start, its end, its direction and its play count.
type Loop = (u64, u64, LoopDirection, u32);
/// Its frame, its length and its name.
type Cue<'a> = (u64, u64, &'a str);

/// Cooks the source both ways, and compares what the runtime finds in each.
#[track_caller]
fn assert_markers(name: &str, source: &[u8], settings: &str, loops: &[Loop], cues: &[Cue<'_>]) {
    let project = TestProject::new();
    let (pcm, vorbis) =
        (cook_as_pcm(&project, name, source, settings), cook_as_vorbis(&project, name, source, settings));
    for (container, found_loops, found_cues) in [("WAV", pcm.loops, pcm.cues), ("Ogg", vorbis.loops, vorbis.cues)] {
        let as_loop = |each: &AudioLoop| (each.frames.start, each.frames.end, each.direction, each.play_count);
        assert_eq!(found_loops.iter().map(as_loop).collect::<Vec<_>>(), loops, "{container}");
        let found_cues: Vec<_> = found_cues.iter().map(|cue: &AudioCue| (cue.frame, cue.length, &*cue.name)).collect();
        assert_eq!(found_cues, cues, "{container}");
    }
}

/// Two loops, a marker whose label is in Windows-1252, and a region.
fn marker_chunks() -> [Vec<u8>; 3] {
    let point = |id, frame| words(&[id, frame, u32::from_le_bytes(*b"data"), 0, 0, frame]);
    let label = |name, id: u32, text: &[u8]| chunk(name, &[&id.to_le_bytes(), text, b"\0"].concat());
    let labels = [
        b"adtl".to_vec(),
        label("labl", 9, b"caf\xE9"),
        label("note", 9, b"left foot"),
        chunk("ltxt", &words(&[4, 1000, u32::from_le_bytes(*b"rgn "), 0, 0])),
        label("labl", 4, b"verse"),
    ];
    [
        chunk("cue ", &[words(&[2]), point(9, 123), point(4, 2001)].concat()),
        chunk("LIST", &labels.concat()),
        chunk("smpl", &words(&[0, 0, 125_000, 57, 0, 0, 0, 2, 0, 0, 0, 100, 3999, 0, 0, 1, 1, 10, 19, 0, 3])),
    ]
}

const LOOPS: [Loop; 2] = [(100, 4000, Forward, 0), (10, 20, PingPong, 3)];
const CUES: [Cue<'_>; 2] = [(123, 0, "café"), (2001, 1000, "verse")];

fn marked_wav() -> Vec<u8> {
    wav(PCM, 16, 1, 8000, &[data(sine(200.0, 8000, 4000)), marker_chunks().concat()])
}

#[test]
fn a_wav_files_loops_cues_and_regions_survive_and_move_with_the_rate() {
    assert_markers("a.wav", &marked_wav(), "", &LOOPS, &CUES);
    assert_markers(
        "a.wav",
        &marked_wav(),
        "sampleRate: 16000",
        &[(200, 8000, Forward, 0), (20, 40, PingPong, 3)],
        &[(246, 0, "café"), (4002, 2000, "verse")],
    );
}

#[test]
fn a_wav_file_keeps_its_root_note_and_its_cues_ids_and_notes() {
    let sound = cook(&TestProject::new(), &marked_wav(), "sampleFormat: S24");

    assert!(sound.bytes.ends_with(&marker_chunks()[2]));
    assert_eq!((sound.cues[0].id, &*sound.cues[0].note), (9, "left foot"));
}

#[test]
fn an_ogg_file_that_was_cooked_gives_its_markers_back() {
    let cooked = cook_as_vorbis(&TestProject::new(), "a.wav", &marked_wav(), "");

    assert_eq!(cooked.cues[0].note, "left foot");
    assert_markers("a.ogg", &cooked.bytes, "", &LOOPS, &CUES);
}

#[test]
fn a_loop_to_the_end_still_ends_there_at_a_rate_that_does_not_divide() {
    let sampler = chunk("smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, 0, 1000, 0, 0]));
    let source = wav(PCM, 16, 1, 48_000, &[data(sine(200.0, 48_000, 1001)), sampler]);

    assert_eq!(shorts(&cook(&TestProject::new(), &source, "sampleRate: 11000")).len(), 230);
    assert_markers("a.wav", &source, "sampleRate: 11000", &[(0, 230, Forward, 0)], &[]);
}

#[test]
fn markers_after_samples_that_lack_their_padding_byte_are_found() {
    let mut samples = chunk("data", &[0x80; 4001]);
    samples.pop();

    assert_markers("a.wav", &wav(PCM, 8, 1, 8000, &[samples, marker_chunks().concat()]), "", &LOOPS, &CUES);
}

#[test]
fn each_spelling_of_a_loop_in_ogg_comments_is_read() {
    for (tags, end) in [
        (&[("LOOPSTART", "2000"), ("LOOPLENGTH", "4000")][..], 6000),
        (&[("loop_start", "2000"), ("Loop-End", "6000")], 6000),
        (&[("LOOP_START", "0:00.25"), ("LOOP_END", "00:00:00.750")], 6000),
        (&[("LOOPSTART", "2000")], 8000),
        (&[("LOOPSTART", "2000"), ("LOOPLENGTH", "99999999999")], 8000),
    ] {
        assert_markers("a.ogg", &ogg(8000, tags), "", &[(2000, end, Forward, 0)], &[]);
    }
    assert_markers("a.ogg", &ogg(8000, &[("LOOPSTART", "soon"), ("LOOP", "1")]), "", &[], &[]);
}

#[test]
fn ogg_chapters_are_cues_even_behind_cover_art_that_fills_several_pages() {
    let art = "x".repeat(200_000);
    let tags = [("COVER", &*art), ("CHAPTER001", "00:00:00.500"), ("CHAPTER001NAME", "drop")];

    assert_markers("a.ogg", &ogg(8000, &tags), "", &[], &[(4000, 0, "drop")]);
}

#[test]
fn flac_has_markers_in_comments_in_kept_wav_chunks_or_in_a_cue_sheet() {
    let comments =
        vorbis_comments(&["LOOPSTART=96", "LOOPLENGTH=4000", "CHAPTER001=00:00:00.250", "CHAPTER001NAME=hit"]);
    let tagged = flac(1, 2, 8192, &[(4, comments)]);
    for source in [tagged.clone(), [id3(&[id3_frame("TIT2", b"\0fLaC")]), tagged].concat()] {
        assert_markers("a.flac", &source, "", &[(96, 4096, Forward, 0)], &[(2000, 0, "hit")]);
    }

    let kept = marker_chunks().map(|chunk| (2, [b"riff", &chunk[..]].concat()));
    assert_markers("a.flac", &flac(1, 2, 8192, &kept), "", &LOOPS, &CUES);

    let track = |frame: u64, number, points| [&frame.to_be_bytes()[..], &[number], &[0; 26], &[points]].concat();
    let point = [&5u64.to_be_bytes()[..], &[1, 0, 0, 0]].concat();
    let sheet = [vec![0; 395], vec![2], track(3000, 1, 1), point, track(8192, 255, 0)].concat();
    assert_markers("a.flac", &flac(1, 2, 8192, &[(5, sheet)]), "", &[], &[(3005, 0, "Track 01 index 01")]);
}

#[test]
fn mp3_has_loops_and_chapters_in_its_id3_tag() {
    let times = [100, 150, u32::MAX, u32::MAX].map(u32::to_be_bytes).concat();
    let tag = id3(&[
        id3_frame("TXXX", b"\0LOOPSTART\x001000"),
        id3_frame("TXXX", b"\0LOOPEND\x009000"),
        id3_frame("CHAP", &[b"one\0", &times[..], &id3_frame("TIT2", b"\0intro")].concat()),
    ]);

    let source = [tag, mp3_packets(10, 32)].concat();

    assert_markers("a.mp3", &source, "", &[(1000, 9000, Forward, 0)], &[(4800, 2400, "intro")]);
}

#[test]
fn more_cues_than_can_be_kept_are_never_dropped_in_silence() {
    let cues = chunk("cue ", &[words(&[70_000]), vec![0; 70_000 * 24]].concat());

    let report = TestProject::new().write("Assets/a.wav", wav(PCM, 16, 1, 8000, &[data([0; 8]), cues])).sync();

    assert_problem(&report, "Assets/a.wav", Unsupported, "more than 65,535");
}
