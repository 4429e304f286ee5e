//! Godot's settings files: `project.godot`, `plugin.cfg`, `.gdextension`, export presets, and the `.import` and `.uid` sidecars.

use super::paths::{generated_alias, reference_to, unescape};
use crate::documents::code::{Comments, Token, tokens};
use crate::engines::damage::refuse_conflict;
use crate::engines::spans::with_span;
use crate::model::{Guid, ParseError, PathHint, ProblemCode, Reference, Scan, Sidecar, text};

/// Project settings that the engine loads, by section and the start of the key; see also [`TRANSLATIONS`].
/// Any other setting that looks like a path may be an output, or an add-on's own business.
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
/// The list of translations. Keys that only start so list the files to extract text from.
const TRANSLATIONS: (&str, &str) = ("internationalization", "locale/translations");
/// Those that only Godot 3 loads. Converting a project to Godot 4 leaves them behind.
const LOADED_BY_GODOT_3: [(&str, &str); 4] = [
    ("audio", "default_bus_layout"),
    ("locale", "translations"),
    ("locale", "translation_remaps"),
    ("rendering", "environment/default_environment"),
];
/// The sections of a `.gdextension`, whose paths may be relative. Its libraries are often built, not committed.
const EXTENSION_SECTIONS: [&str; 3] = ["libraries", "dependencies", "icons"];

/// One string in a settings file.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub section: &'a str,
    /// The setting that it belongs to, however deep in that setting's value it lies.
    pub key: &'a str,
    /// Its key in a dictionary, if it is in one.
    field: &'a str,
    pub value: &'a str,
    line: u32,
}

impl Entry<'_> {
    fn reference(&self) -> Option<Reference> {
        // A star marks an autoload as a global name.
        let value = self.value.trim_start_matches('*');
        let is_path = value.starts_with("res://") || value.starts_with("uid://");
        let may_be_relative = EXTENSION_SECTIONS.contains(&self.section)
            || matches!(
                (self.section, self.key),
                ("plugin", "script") | ("application", "run/main_scene" | "config/icon") | ("autoload", _)
            );
        (is_path || may_be_relative).then(|| reference_to(&unescape(value)))?.map(|found| found.on_line(self.line))
    }

    /// A path that has no extension, such as the folder that an importer writes to.
    fn folder(&self) -> Option<Reference> {
        let path = self.value.strip_prefix("res://")?.trim_end_matches('/');
        Some(Reference::to_path(self.value, vec![PathHint::Root(path.to_owned())]).optional().on_line(self.line))
    }

    fn is_loaded(&self) -> bool {
        (self.section, self.key) == TRANSLATIONS
            || LOADED_BY_GODOT_3.contains(&(self.section, self.key))
            || LOADED.iter().any(|&(section, key)| self.section == section && self.key.starts_with(key))
    }
}

/// Every string and boolean in the file.
pub(super) fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut found, mut section, mut key) = (Vec::new(), "", "");
    for (whole, line) in text.lines().map(str::trim).zip(1..) {
        if whole.starts_with([';', '#']) {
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

/// Scans `project.godot`, a `.cfg` file or a `.gdextension`.
pub(crate) fn scan_settings(file: &[u8], scan: &mut Scan) {
    let file = &text::with_line_feeds(file);
    let text = text::decode_lines(file);
    if let Some(line) = text::conflict_line(&text) {
        scan.report(ProblemCode::Unreadable, Some(line), "unresolved merge conflict\nResolve the conflict.");
    }
    let mut entries = entries(&text);
    if !is_godot_3(&text) {
        entries.retain(|entry| !LOADED_BY_GODOT_3.contains(&(entry.section, entry.key)));
    }
    let mut export_filter = "";
    for (entry, position) in entries.iter().zip(0..) {
        // An export preset may list the files to leave out.
        let is_left_out = match entry.key {
            "export_filter" => {
                export_filter = entry.value;
                false
            }
            "export_files" => export_filter == "exclude",
            "customized_files" => entries.get(position + 1).is_some_and(|mode| mode.value == "remove"),
            "exclude_filter" => true,
            _ => false,
        };
        if let Some(reference) = entry.reference().filter(|_| !is_left_out) {
            let required = reference.required && entry.is_loaded();
            scan.refer(with_span(Reference { required, ..reference }, entry.value, file));
        }
    }
}

/// Every path and id in a settings file, with its span, but for its own id and the editor's cache.
pub(super) fn all_references(file: &[u8]) -> Vec<Reference> {
    let file = &text::with_line_feeds(file);
    let text = text::decode_lines(file);
    let mut found: Vec<Reference> = Vec::new();
    let mut follows_fallback = false;
    for entry in entries(&text).iter().filter(|entry| entry.section != "remap") {
        if generated_alias(entry.value).is_some() {
            continue;
        }
        let Some(reference) = entry.reference().or_else(|| entry.folder()) else { continue };
        match found.last_mut() {
            // The two are one reference, as in an `ext_resource`.
            Some(fallback) if follows_fallback && entry.field.ends_with("/path") && reference.guid.is_some() => {
                fallback.guid = reference.guid;
            }
            _ => found.push(with_span(reference, entry.value, file)),
        }
        follows_fallback = entry.field.ends_with("/fallback_path");
    }
    found
}

/// Whether this is the `project.godot` of Godot 3, which has `config_version` 3 or 4.
pub(super) fn is_godot_3(text: &str) -> bool {
    let version = text.lines().find_map(|line| line.trim().strip_prefix("config_version=")?.parse::<u32>().ok());
    version.is_some_and(|version| version < 5)
}

/// The files that an `.import` file says the editor makes.
pub(super) fn generated_files(text: &str) -> Vec<&str> {
    let is_output = |entry: &Entry| match entry.section {
        "remap" => entry.key.starts_with("path"),
        "deps" => matches!(entry.key, "files" | "dest_files"),
        _ => false,
    };
    entries(text).into_iter().filter(is_output).map(|entry| entry.value).collect()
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
                sidecar.references.push(Reference { required: is_enabled && reference.required, ..reference });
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
