//! Godot's settings files: `project.godot`, `plugin.cfg`, and the `.import` and `.uid` sidecars.

use super::paths::{reference_to, unescape};
use crate::documents::code::{Comments, Token, tokens};
use crate::engines::damage::refuse_conflict;
use crate::model::{Guid, ParseError, ProblemCode, Reference, Scan, Sidecar, text};

/// Project settings that the engine loads, by section and the start of the key. Any other
/// setting that looks like a path may be an output, or an add-on's own business.
const LOADED: [(&str, &str); 12] = [
    ("application", "run/main_scene"),
    ("application", "config/icon"),
    ("application", "boot_splash/image"),
    ("audio", "buses/default_bus_layout"),
    ("autoload", ""),
    ("display", "mouse_cursor/custom_image"),
    ("editor_plugins", "enabled"),
    ("gui", "theme/custom"),
    ("internationalization", "locale/translation_remaps"),
    ("rendering", "environment/defaults/default_environment"),
    ("shader_globals", ""),
    ("plugin", "script"),
];

/// One string in a settings file.
#[derive(Clone, Copy)]
struct Entry<'a> {
    section: &'a str,
    /// The setting that it belongs to, however deep in that setting's value it lies.
    key: &'a str,
    /// Its key in a dictionary, if it is in one.
    field: &'a str,
    value: &'a str,
    line: u32,
}

impl Entry<'_> {
    fn reference(&self) -> Option<Reference> {
        // A star marks an autoload as a global name.
        let value = self.value.trim_start_matches('*');
        let is_path = value.starts_with("res://") || value.starts_with("uid://");
        let is_plugin_script = (self.section, self.key) == ("plugin", "script");
        (is_path || is_plugin_script).then(|| reference_to(&unescape(value)))?.map(|found| found.on_line(self.line))
    }
}

/// Every string and boolean in the file.
fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut found, mut section, mut key) = (Vec::new(), "", "");
    for (whole, line) in text.lines().map(str::trim).zip(1..) {
        if whole.starts_with(';') {
            continue;
        }
        let is_name = |name: &&str| !name.contains(['"', ',', '[', '{', '(']);
        if let Some(name) = whole.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(is_name) {
            section = name;
            continue;
        }
        let mut rest = whole;
        if let Some((name, value)) = whole.split_once('=').filter(|(name, _)| is_name(name)) {
            (key, rest) = (name.trim_end(), value);
        }
        let (mut field, mut previous) = ("", "");
        for (token, _) in tokens(rest, Comments::Hash) {
            match token {
                Token::Mark(b':') => field = previous,
                Token::Text(value) | Token::Word(value @ ("true" | "false")) => {
                    found.push(Entry { section, key, field, value, line });
                    previous = value;
                }
                _ => {}
            }
        }
    }
    found
}

/// Scans `project.godot` or a `.cfg` file.
pub(crate) fn scan_settings(text: &str, scan: &mut Scan) {
    if let Some(line) = text::conflict_line(text) {
        scan.report(ProblemCode::Unreadable, Some(line), "unresolved merge conflict\nResolve the conflict.");
    }
    for entry in entries(text) {
        if let Some(reference) = entry.reference() {
            let required = LOADED.iter().any(|&(section, key)| entry.section == section && entry.key.starts_with(key));
            scan.refer(Reference { required, ..reference });
        }
    }
}

pub(in crate::engines) fn read_import(text: &str) -> Result<Sidecar, ParseError> {
    let entries = entries(text);
    let mut ids = entries.iter().filter(|entry| (entry.section, entry.key) == ("remap", "uid"));
    refuse_conflict(text, ids.clone().filter_map(|entry| Guid::from_uid(entry.value)))?;
    if !entries.iter().any(|entry| entry.section == "remap") {
        return Err(ParseError::new(None, "it has no `[remap]` section"));
    }
    let mut sidecar = match ids.next() {
        Some(entry) if entry.value == "uid://<invalid>" => Sidecar::default(),
        Some(entry) if !text.contains(&format!("{}\"", entry.value)) => {
            return Err(ParseError::new(Some(entry.line), "the file is cut short"));
        }
        Some(entry) => identified(entry.value, entry.line)?,
        None => Sidecar::default(),
    };

    // Godot sorts the fields, so a material's `enabled` and `fallback_path` come before its `path`.
    let (mut is_enabled, mut fallback) = (true, None);
    for entry in entries.iter().filter(|entry| entry.section == "params") {
        match (entry.field, entry.reference()) {
            ("use_external/enabled", _) => (is_enabled, fallback) = (entry.value == "true", None),
            ("use_external/fallback_path", found) => fallback = found,
            ("use_external/path", Some(mut reference)) => {
                reference.paths.extend(fallback.take().into_iter().flat_map(|fallback| fallback.paths));
                sidecar.references.push(Reference { required: is_enabled, ..reference });
            }
            (_, Some(reference)) => {
                let required = matches!(entry.key, "import_script/path" | "nodes/root_script");
                sidecar.references.push(Reference { required, ..reference });
            }
            (_, None) => {}
        }
    }
    Ok(sidecar)
}

pub(in crate::engines) fn read_uid(text: &str) -> Result<Sidecar, ParseError> {
    refuse_conflict(text, text.lines().filter_map(|line| Guid::from_uid(line.trim())))?;
    identified(text.trim().lines().next().unwrap_or_default().trim(), 1)
}

fn identified(spelling: &str, line: u32) -> Result<Sidecar, ParseError> {
    let guid = Guid::from_uid(spelling).filter(|guid| !guid.is_nil());
    let guid = guid.ok_or_else(|| {
        ParseError::new(Some(line), "its id is not `uid://` followed by lower-case letters and digits")
    })?;
    Ok(Sidecar { guid: Some(guid), spelling: Some(spelling.to_owned()), ..Sidecar::default() })
}
