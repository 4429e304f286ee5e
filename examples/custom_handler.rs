//! A studio's own format, cooked by its own build of the `assetdb` command.
//!
//! ```text
//! cargo run --example custom_handler -- -C MyGame sync
//! ```
//!
//! A `.dialogue` file has one spoken line on each line, with an optional recording:
//!
//! ```text
//! Guard: Halt! Who goes there? | voices/halt.wav
//! Hero: A friend.
//! ```
//!
//! It cooks to JSON in which each recording is a GUID and each line has a time on screen.

use std::process::ExitCode;

use assetdb::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use assetdb::{Escaping, OpenOptions, PathHint, PayloadType, Reference, Scan, Setting, SettingKind, Settings};

fn main() -> ExitCode {
    assetdb::cli::run(OpenOptions::new().handler(DialogueHandler))
}

/// Scans and cooks `.dialogue` files.
pub struct DialogueHandler;

impl Handler for DialogueHandler {
    fn name(&self) -> &str {
        "DialogueHandler"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["dialogue"]
    }

    fn settings(&self) -> Vec<Setting> {
        vec![Setting::new("wordsPerMinute", SettingKind::Number(10.0, 1000.0), 150.0, "How fast players read.")]
    }

    fn settings_version(&self) -> u32 {
        2
    }

    /// Version 1 had `secondsPerWord`. Old sidecars keep working, and stay as they are on disk.
    fn migrate(&self, from: u32, settings: &mut Settings) -> Result<(), String> {
        if from == 1
            && let Some(old) = settings.remove("secondsPerWord")
        {
            let seconds = old.as_f64().filter(|seconds| *seconds > 0.0).ok_or("secondsPerWord must be above zero")?;
            settings.insert("wordsPerMinute", 60.0 / seconds);
        }
        Ok(())
    }

    /// What the scan finds makes `deps`, `users`, `mv` and `search lines>100` work before any cook.
    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let lines = parse(source.bytes()?)?;
        let mut scan = Scan::default();
        scan.set_property("lines", lines.len() as f64);
        for line in lines {
            if let Some((start, path)) = line.recording {
                let reference = Reference::to_path(path, vec![PathHint::Beside(path.to_owned())]);
                scan.refer(reference.on_line(line.number).spanning(start..start + path.len(), Escaping::Plain));
            }
        }
        Ok(scan)
    }

    fn cooks(&self) -> bool {
        true
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let seconds_per_word = 60.0 / context.settings().number("wordsPerMinute");
        let mut cooked = Vec::new();
        for line in parse(context.source())? {
            // Asking through the context puts the answer in the import key.
            let recording = match line.recording {
                Some((_, path)) => context.guid_of(context.path(), &[PathHint::Beside(path.to_owned())])?,
                None => None,
            };
            cooked.push(serde_json::json!({
                "speaker": line.speaker,
                "text": line.text,
                "seconds": line.text.split_whitespace().count() as f64 * seconds_per_word,
                "recording": recording.map(|guid| guid.to_string()),
            }));
        }
        Ok(Cooked::new(PayloadType::new("json"), serde_json::Value::from(cooked).to_string().into_bytes()))
    }
}

struct Line<'a> {
    number: u32,
    speaker: &'a str,
    text: &'a str,
    /// The path, and where in the file it starts.
    recording: Option<(usize, &'a str)>,
}

fn parse(bytes: &[u8]) -> Result<Vec<Line<'_>>, ImportError> {
    let text = str::from_utf8(bytes).map_err(|_| ImportError::failed("it is not UTF-8\nSave it as UTF-8."))?;
    let (mut lines, mut next_start) = (Vec::new(), 0);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let end = next_start + line.trim_end().len();
        next_start += line.len();
        if line.trim().is_empty() {
            continue;
        }
        let (speaker, rest) = line
            .split_once(':')
            .ok_or_else(|| ImportError::failed(format!("line {number} has no speaker\nWrite it as `Name: text`.")))?;
        let (text, path) = rest.split_once('|').unwrap_or((rest, ""));
        let recording = Some(path.trim()).filter(|path| !path.is_empty()).map(|path| (end - path.len(), path));
        lines.push(Line { number, speaker: speaker.trim(), text: text.trim(), recording });
    }
    Ok(lines)
}
