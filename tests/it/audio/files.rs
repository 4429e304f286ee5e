//! Builds small audio files of each kind.

use std::f64::consts::TAU;

use assetdb::runtime::{Sound, VorbisSound};
use vorbis_rs::VorbisEncoderBuilder;

use crate::support::TestProject;

pub const PCM: u16 = 1;
pub const MICROSOFT_ADPCM: u16 = 2;
pub const FLOAT: u16 = 3;
pub const A_LAW: u16 = 6;
pub const MU_LAW: u16 = 7;
pub const IMA_ADPCM: u16 = 0x11;

pub fn chunk(name: &str, body: &[u8]) -> Vec<u8> {
    [name.as_bytes(), &(body.len() as u32).to_le_bytes(), body, &vec![0; body.len() % 2]].concat()
}

pub fn wav(tag: u16, bits: u16, channels: u16, rate: u32, chunks: &[Vec<u8>]) -> Vec<u8> {
    let frame = channels * (bits / 8);
    let format = [
        [tag, channels].map(u16::to_le_bytes).concat(),
        [rate, rate * u32::from(frame)].map(u32::to_le_bytes).concat(),
        [frame, bits, 0].map(u16::to_le_bytes).concat(),
    ];
    chunk("RIFF", &[b"WAVE".to_vec(), chunk("fmt ", &format.concat()), chunk("note", b"odd"), chunks.concat()].concat())
}

pub fn data(samples: impl IntoIterator<Item = i16>) -> Vec<u8> {
    chunk("data", &samples.into_iter().flat_map(i16::to_le_bytes).collect::<Vec<_>>())
}

pub fn sine(pitch: f64, rate: u32, frames: u32) -> impl Iterator<Item = i16> {
    (0..frames).map(move |at| (16_000.0 * (TAU * pitch * f64::from(at) / f64::from(rate)).sin()) as i16)
}

pub fn cook(project: &TestProject, source: &[u8], settings: &str) -> Sound {
    Sound::parse(project.cook("Assets/a.wav", source, settings).into()).unwrap()
}

pub fn shorts(sound: &Sound) -> Vec<i16> {
    assert_eq!(sound.bits_per_sample, 16);
    sound.samples.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
}

pub fn cook_as_pcm(project: &TestProject, name: &str, source: &[u8], settings: &str) -> Sound {
    Sound::parse(project.cook(&format!("Assets/{name}"), source, settings).into()).unwrap()
}

pub fn cook_as_vorbis(project: &TestProject, name: &str, source: &[u8], settings: &str) -> VorbisSound {
    let settings = format!("compression: Vorbis, {settings}");
    VorbisSound::parse(project.cook(&format!("Assets/{name}"), source, &settings).into()).unwrap()
}

pub fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(u32::to_le_bytes).collect()
}

/// A WAV file whose format chunk ends in `extension`.
pub fn wav_with(tag: u16, bits: u16, channels: u16, block: u16, extension: &[u8], chunks: &[Vec<u8>]) -> Vec<u8> {
    let format = [
        [tag, channels].map(u16::to_le_bytes).concat(),
        words(&[22_050, 22_050]),
        [block, bits, extension.len() as u16].map(u16::to_le_bytes).concat(),
        extension.to_vec(),
    ];
    chunk("RIFF", &[b"WAVE".to_vec(), chunk("fmt ", &format.concat()), chunks.concat()].concat())
}

/// Sixteen-bit PCM at 22,050 Hz for these speakers, with a note of its own in each channel.
pub fn surround(speakers: u32, frames: u32) -> Vec<u8> {
    let channels = speakers.count_ones() as u16;
    let guid = b"\x01\0\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
    let extension = [&16u16.to_le_bytes()[..], &speakers.to_le_bytes(), guid].concat();
    let notes: Vec<Vec<_>> =
        (0..channels).map(|at| sine(50.0 + 9.0 * f64::from(at), 22_050, frames).collect()).collect();
    let samples = (0..frames as usize).flat_map(|frame| notes.iter().map(move |note| note[frame]));
    wav_with(0xFFFE, 16, channels, channels * 2, &extension, &[data(samples)])
}

/// Mono Ogg Vorbis at 8,000 Hz: noise, so that a long one fills several pages.
pub fn ogg(frames: usize, tags: &[(&str, &str)]) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut builder =
        VorbisEncoderBuilder::new_with_serial(8000.try_into().unwrap(), 1.try_into().unwrap(), Vec::new(), 7);
    let mut encoder = builder.comment_tags(tags.iter().copied()).unwrap().build().unwrap();
    encoder.encode_audio_block([(0..frames).map(|_| random.f32() - 0.5).collect::<Vec<_>>()]).unwrap();
    encoder.finish().unwrap()
}

pub fn vorbis_comments(tags: &[&str]) -> Vec<u8> {
    let fields = tags.iter().flat_map(|tag| [&words(&[tag.len() as u32]), tag.as_bytes()].concat());
    words(&[0, tags.len() as u32]).into_iter().chain(fields).collect()
}

/// A FLAC file at 8,000 Hz with these metadata blocks. It holds `packets` times 4,096 frames of
/// silence, and claims `stated_frames`.
pub fn flac(channels: u8, packets: u8, stated_frames: u64, blocks: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let checksum = |bytes: &[u8], polynomial: u16, top: u16| {
        let step = |sum: u16, _| if sum & top != 0 { sum << 1 ^ polynomial } else { sum << 1 };
        bytes.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ (u16::from(byte) * (top >> 7)), step))
    };
    let format = 8000 << 44 | u64::from(channels - 1) << 41 | 15 << 36 | stated_frames;
    let info = (0, [&[16, 0, 16, 0, 0, 0, 0, 0, 0, 0][..], &format.to_be_bytes(), &[0; 16]].concat());
    let mut file = b"fLaC".to_vec();
    for (at, (kind, body)) in [&info].into_iter().chain(blocks).enumerate() {
        let is_last = at == blocks.len();
        file.push(kind | u8::from(is_last) << 7);
        file.extend(&(body.len() as u32).to_be_bytes()[1..]);
        file.extend(body);
    }
    for number in 0..packets {
        let mut packet = vec![0xFF, 0xF8, 0xC4, (channels - 1) << 4 | 8, number];
        packet.push(checksum(&packet, 7, 0x80) as u8);
        packet.extend([0; 3].repeat(channels.into()));
        packet.extend(checksum(&packet, 0x8005, 0x8000).to_be_bytes());
        file.extend(packet);
    }
    file
}

/// Packets of 1,152 silent frames of mono MP3 at 48,000 Hz, at 32 or 320 kbit/s.
pub fn mp3_packets(count: usize, kilobits: usize) -> Vec<u8> {
    let mut packet = vec![0xFF, 0xFB, if kilobits == 32 { 0x14 } else { 0xE4 }, 0xC0];
    packet.resize(kilobits * 3, 0);
    packet.repeat(count)
}

/// An ID3v2.3 frame.
pub fn id3_frame(name: &str, body: &[u8]) -> Vec<u8> {
    [name.as_bytes(), &(body.len() as u32).to_be_bytes(), &[0, 0], body].concat()
}

pub fn id3(frames: &[Vec<u8>]) -> Vec<u8> {
    let body = frames.concat();
    [&b"ID3\x03\0\0\0\0"[..], &[(body.len() >> 7) as u8, body.len() as u8 & 0x7F], &body].concat()
}
