//! Reads `.gmeta` and ZEngine `.meta` files, or names what is wrong with them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::identity::{claims, guid_key, guids_in};
use super::node::Node;
use crate::config::names::same_name;
use crate::model::text::{NO_BREAK_SPACE, conflict_line, decode, is_lfs_pointer};
use crate::model::{DEFAULT_VARIANT, Guid, ParseError, Reference, Settings, Sidecar, SidecarFormat};

const MAX_BYTES: usize = 16 << 20;
const ZENGINE_KEYS: [&str; 6] = ["uuid", "importer", "source_hash", "source_path", "import_time_ns", "artifact_path"];

/// What a `Yaml` or `Json` sidecar says. On success it always has a GUID.
pub(crate) fn parse(format: SidecarFormat, bytes: &[u8]) -> Result<Sidecar, ParseError> {
    if bytes.len() > MAX_BYTES {
        return Err(ParseError::new(None, "it is larger than 16 MB, the most a sidecar may be"));
    }
    if format == SidecarFormat::Yaml
        && let Some(sidecar) = parse_plain(bytes)
    {
        return Ok(sidecar);
    }
    let text = decode(bytes);
    parse_text(format, &text).map_err(|fault| {
        let mut guids = claims(format, &text).map(|(_, guid)| guid);
        let guid = guids.next().filter(|&first| guids.all(|other| other == first));
        ParseError { guid, ..no_break_space(&text).filter(|_| conflict_line(&text).is_none()).unwrap_or(fault) }
    })
}

/// Whose a `.meta` file in a native project is. `None` means that it is no sidecar at all.
pub(crate) fn sniff_meta(bytes: &[u8]) -> Option<SidecarFormat> {
    const UNITY: &str = "fileFormatVersion:";
    let text = decode(bytes);
    let text = text.trim_matches(|letter: char| letter == '\0' || letter.is_whitespace());
    if text.is_empty() {
        return Some(SidecarFormat::Json);
    }
    if UNITY.starts_with(text) || text.lines().any(|line| line.starts_with(UNITY) || line.starts_with("guid: ")) {
        return Some(SidecarFormat::Unity);
    }
    let quotes = |key: &&str| text.contains(&format!("\"{key}\""));
    let is_zengine = match Node::parse(SidecarFormat::Json, text) {
        Ok(Node::Map(entries)) => entries.is_empty() || entries.iter().any(|(key, _)| ZENGINE_KEYS.contains(&&**key)),
        Ok(_) => false,
        Err(_) => text.starts_with('{') || ZENGINE_KEYS.iter().any(quotes),
    };
    is_zengine.then_some(SidecarFormat::Json)
}

/// Nearly every sidecar is a GUID and perhaps a line of simple labels, which need no YAML parser.
fn parse_plain(bytes: &[u8]) -> Option<Sidecar> {
    let (guid, rest) = bytes.strip_prefix(b"guid: ")?.split_at_checked(36)?;
    let guid = Guid::from_hex(guid).filter(|guid| !guid.is_nil())?;
    let mut labels: Vec<String> = Vec::new();
    let rest = rest.trim_ascii_end();
    if !rest.is_empty() {
        let list = rest.strip_prefix(b"\r").unwrap_or(rest).strip_prefix(b"\nlabels: [")?.strip_suffix(b"]")?;
        for label in str::from_utf8(list).ok()?.split_terminator(", ") {
            let is_simple = label.starts_with(|first: char| first.is_ascii_alphanumeric())
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'));
            if !is_simple || labels.len() == 32 || labels.iter().any(|earlier| earlier == label) {
                return None;
            }
            labels.push(label.to_owned());
        }
    }
    Some(Sidecar { guid: Some(guid), labels, ..Sidecar::default() })
}

fn parse_text(format: SidecarFormat, text: &str) -> Result<Sidecar, ParseError> {
    if let Some(damage) = damage(text) {
        return Err(damage);
    }
    let root = Node::parse(format, text)?;
    let fields = Fields { root: &root, text };
    let guid = fields.guid(guid_key(format))?;
    let handler_key = if format == SidecarFormat::Json { "importer" } else { "handler" };
    Ok(Sidecar {
        guid: Some(guid),
        spelling: None,
        handler: fields.scalar(handler_key)?.filter(|name| !name.is_empty()).map(str::to_owned),
        handler_version: fields.version()?,
        settings: root.get("settings").map(|node| fields.settings("settings", node)).transpose()?.unwrap_or_default(),
        variants: fields.variants()?,
        labels: fields.words("labels")?,
        references: fields.dependencies()?,
    })
}

/// What a crash or a merge leaves behind, which a parser would describe less helpfully.
fn damage(text: &str) -> Option<ParseError> {
    if let Some(line) = conflict_line(text) {
        return Some(ParseError::merge_conflict(line));
    }
    let cause = match text.trim() {
        "" => "the file is empty",
        text if text.bytes().all(|byte| byte == 0) => "the file is zero-filled, as after a crash",
        text if text.contains('\0') => "the file is partly zero-filled, or is not text",
        _ if is_lfs_pointer(text.as_bytes()) => "it is a Git LFS pointer, which `git lfs pull` replaces",
        _ => return None,
    };
    Some(ParseError::new(None, cause))
}

/// The likely cause of any other fault, since it looks like the space that the syntax needs there.
fn no_break_space(text: &str) -> Option<ParseError> {
    let is_misplaced = |line: &str| {
        line.trim_start_matches([' ', '-']).starts_with(NO_BREAK_SPACE)
            || line.split_once(':').is_some_and(|(_, value)| value.starts_with(NO_BREAK_SPACE))
    };
    let (_, line) = text.lines().zip(1..).find(|(line, _)| is_misplaced(line))?;
    Some(ParseError::new(Some(line), "it has a no-break space where a plain space is needed"))
}

/// The top level of a parsed sidecar, with its text for finding lines.
struct Fields<'a> {
    root: &'a Node,
    text: &'a str,
}

impl Fields<'_> {
    fn fault(&self, key: &str, cause: String) -> ParseError {
        let starts_with_key = |line: &str| line.trim_start_matches([' ', '\t', '"']).starts_with(key);
        ParseError::new(
            self.text.lines().zip(1..).find(|(line, _)| starts_with_key(line)).map(|(_, number)| number),
            cause,
        )
    }

    fn scalar(&self, key: &str) -> Result<Option<&str>, ParseError> {
        let text = self.root.get(key).map(|node| node.text().map(str::trim));
        text.map(|text| text.ok_or_else(|| self.fault(key, format!("`{key}` must be a single value")))).transpose()
    }

    fn guid(&self, key: &str) -> Result<Guid, ParseError> {
        let mut entries = self.root.entries().iter().filter(|(name, _)| same_name(name, key));
        let cause = match (entries.next().map(|(_, node)| guid_text(node)), entries.next()) {
            (None, _) if self.text.trim_start().starts_with("guid:") => "`guid:` needs a space after it".to_owned(),
            (None, _) => format!("it has no `{key}`, and may be cut short"),
            (_, Some(_)) => format!("duplicate key `{key}`"),
            (Some(""), _) => "its GUID is blank".to_owned(),
            (Some(text), _) => match parse_guid(text) {
                Some(guid) if guid.is_nil() => "its GUID is nil (all zeros)".to_owned(),
                Some(guid) => return Ok(guid),
                None if text.len() < 36 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') => {
                    format!("its GUID `{text}` is cut short")
                }
                None => format!("`{text:.60}` is not a GUID: expected 32 hex digits"),
            },
        };
        Err(self.fault(key, cause))
    }

    fn version(&self) -> Result<Option<u32>, ParseError> {
        const KEY: &str = "handlerVersion";
        let parse = |text: &str| {
            let version = text.strip_suffix(".0").unwrap_or(text).parse();
            version.map_err(|_| self.fault(KEY, format!("`{KEY}` must be a whole number, not `{text:.60}`")))
        };
        self.scalar(KEY)?.map(parse).transpose()
    }

    /// A map, or ZEngine's list of `key` and `value` pairs. `key` is the top-level key it is under.
    fn settings(&self, key: &str, node: &Node) -> Result<Settings, ParseError> {
        let malformed = || self.fault(key, format!("`{key}` must hold `name: value` pairs, and may be cut short"));
        let mut settings = Settings::default();
        match node {
            Node::Map(entries) => {
                // YAML's merge key, and a variant that repeats the `settings:` heading.
                let (nested, own): (Vec<_>, Vec<_>) =
                    entries.iter().partition(|(name, _)| name == "<<" || (key == "variants" && name == "settings"));
                for (_, node) in nested {
                    settings.0.extend(self.settings(key, node)?.0);
                }
                let chosen = own.into_iter().filter(|(_, node)| !node.is_null());
                settings.0.extend(chosen.map(|(name, node)| (name.clone(), node.to_value())));
            }
            Node::List(pairs) => {
                for pair in pairs {
                    let name = pair.get("key").and_then(Node::text).ok_or_else(malformed)?;
                    settings.0.extend(pair.get("value").map(|value| (name.to_owned(), value.to_value())));
                }
            }
            _ if node.is_null() => {}
            _ => return Err(malformed()),
        }
        Ok(settings)
    }

    fn variants(&self) -> Result<BTreeMap<String, Settings>, ParseError> {
        match self.root.get("variants") {
            None => Ok(BTreeMap::new()),
            Some(Node::List(items)) if items.is_empty() => Ok(BTreeMap::new()),
            Some(Node::Map(entries)) if entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(DEFAULT_VARIANT)) => {
                let cause = format!("`{DEFAULT_VARIANT}` cannot name a variant; its settings are the asset's own");
                Err(self.fault("variants", cause))
            }
            Some(Node::Map(entries)) => {
                entries.iter().map(|(name, node)| Ok((name.clone(), self.settings("variants", node)?))).collect()
            }
            Some(_) => Err(self.fault("variants", "`variants` must map each name to its settings".to_owned())),
        }
    }

    /// A list, or one line of words between commas. Blank and repeated words are dropped.
    fn words(&self, key: &str) -> Result<Vec<String>, ParseError> {
        let words: Option<Vec<&str>> = match self.root.get(key) {
            None => Some(Vec::new()),
            Some(Node::List(items)) => items.iter().map(Node::text).collect(),
            Some(node) => node.text().map(|text| text.split(',').collect()),
        };
        let cause = || format!("`{key}` must be a list of words; put quotes around one that has `: ` or brackets");
        let mut seen = HashSet::new();
        let words = words.ok_or_else(|| self.fault(key, cause()))?.into_iter().map(str::trim);
        Ok(words.filter(|word| !word.is_empty() && seen.insert(*word)).map(str::to_owned).collect())
    }

    fn dependencies(&self) -> Result<Vec<Reference>, ParseError> {
        const KEY: &str = "dependencies";
        let written: Vec<&str> = match self.root.get(KEY) {
            None => return Ok(Vec::new()),
            Some(Node::List(items)) => items.iter().map(|item| guid_text(item.get("guid").unwrap_or(item))).collect(),
            Some(node) => guid_text(node).split(',').map(str::trim).collect(),
        };
        let numbered = self.text.lines().zip(1..);
        let lines: HashMap<Guid, u32> =
            numbered.flat_map(|(line, number)| guids_in(line).map(move |(_, guid)| (guid, number))).collect();
        let mut references = Vec::new();
        for text in written.into_iter().filter(|text| !text.is_empty()) {
            let guid = parse_guid(text).ok_or_else(|| {
                self.fault(KEY, format!("the dependency `{text:.60}` is not a GUID of 32 hex digits"))
            })?;
            if !guid.is_nil() {
                references.push(Reference { line: lines.get(&guid).copied(), ..Reference::to_guid(guid) });
            }
        }
        Ok(references)
    }
}

/// To YAML, a GUID in braces is a map with one key.
fn guid_text(node: &Node) -> &str {
    match (node, node.entries()) {
        (_, [(text, value)]) if value.is_null() => text,
        _ if node.is_null() => "",
        _ => node.text().map_or("a list or map", str::trim),
    }
}

fn parse_guid(text: &str) -> Option<Guid> {
    Guid::from_hex(text.trim_start_matches("urn:uuid:").trim_matches(['{', '}']).as_bytes())
}
