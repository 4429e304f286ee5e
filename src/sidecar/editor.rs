//! Edits a sidecar and keeps all else: comments, order, unknown keys, line ends and encoding.
//!
//! Each edit is made twice, to the text and to the meaning. The text is handed out only if it
//! parses to that meaning, so a form that the splicer misjudges is refused, never damaged.

use std::collections::BTreeSet;

use super::node::Node;
use super::parse;
use super::splice::Splicer;
use crate::config::names::same_name;
use crate::model::text::{Encoding, decode};
use crate::model::{Guid, ParseError, Reference, Settings, Sidecar, SidecarFormat, Value};

const EDITED_KEYS: [&str; 7] =
    ["labels", "dependencies", "settings", "variants", "handler", "importer", "handlerVersion"];

/// A `Yaml` or `Json` sidecar that is being edited.
pub(crate) struct Editor {
    format: SidecarFormat,
    encoding: Encoding,
    text: String,
    original: Node,
    meaning: Sidecar,
}

impl Editor {
    pub fn new(format: SidecarFormat, bytes: &[u8]) -> Result<Self, ParseError> {
        let meaning = parse(format, bytes)?;
        let text = decode(bytes);
        let encoding = Encoding::of(bytes);
        if encoding.encode(&text).is_none_or(|again| again != bytes) {
            return Err(ParseError::new(
                None,
                "some of its bytes are not valid in its encoding, and an edit would change them",
            ));
        }
        Ok(Self { format, encoding, original: Node::parse(format, &text)?, text: text.into_owned(), meaning })
    }

    /// What the sidecar says, with the edits so far.
    pub fn meaning(&self) -> &Sidecar {
        &self.meaning
    }

    pub fn add_label(&mut self, label: &str) -> Result<(), ParseError> {
        if self.meaning.labels.iter().any(|old| old == label) {
            return Ok(());
        }
        self.meaning.labels.push(label.to_owned());
        let all = Value::from(self.meaning.labels.clone());
        self.change(|text| text.push("labels", &label.into()).or_else(|| text.put(&["labels"], &all)))
    }

    pub fn remove_label(&mut self, label: &str) -> Result<(), ParseError> {
        if !self.meaning.labels.iter().any(|old| old == label) {
            return Ok(());
        }
        self.meaning.labels.retain(|old| old != label);
        let rest = Value::from(self.meaning.labels.clone());
        let root = Node::parse(self.format, &self.text)?;
        let Some(Node::List(items)) = root.get("labels") else {
            return self.change(|text| text.put(&["labels"], &rest));
        };
        // From the end, so that the earlier items keep their places.
        for (index, _) in items.iter().enumerate().rev().filter(|(_, item)| item.text().map(str::trim) == Some(label)) {
            self.change(|text| text.remove_item("labels", index).or_else(|| text.put(&["labels"], &rest)))?;
        }
        Ok(())
    }

    pub fn add_dependency(&mut self, guid: Guid) -> Result<(), ParseError> {
        if self.meaning.references.iter().any(|old| old.guid == Some(guid)) {
            return Ok(());
        }
        self.meaning.references.push(Reference::to_guid(guid));
        let all: Value = self.meaning.references.iter().filter_map(|each| Some(each.guid?.to_string())).collect();
        self.change(|text| {
            text.push("dependencies", &guid.to_string().into()).or_else(|| text.put(&["dependencies"], &all))
        })
    }

    pub fn remove_dependency(&mut self, guid: Guid) -> Result<(), ParseError> {
        let Some(index) = self.meaning.references.iter().position(|old| old.guid == Some(guid)) else { return Ok(()) };
        self.meaning.references.remove(index);
        let rest: Value = self.meaning.references.iter().filter_map(|each| Some(each.guid?.to_string())).collect();
        self.change(|text| text.remove_item("dependencies", index).or_else(|| text.put(&["dependencies"], &rest)))
    }

    /// The keys that no edit touches, such as the GUID's, which `other` has changed since `base` and this has not, or not alike.
    pub fn keys_changed_by(&self, other: &Self, base: Option<&Self>) -> BTreeSet<String> {
        let entries = [other].into_iter().chain(base).flat_map(|side| others(&side.original));
        let is_changed = |key: &&String| {
            let theirs = other.original.get(key);
            theirs != self.original.get(key) && theirs != base.and_then(|base| base.original.get(key))
        };
        entries.map(|(key, _)| key).filter(is_changed).cloned().collect()
    }

    /// Sets a setting, or with `None` removes it. A name that is there keeps its spelling.
    pub fn set(&mut self, variant: Option<&str>, name: &str, value: Option<Value>) -> Result<(), ParseError> {
        let has_heading = |variant| self.original.get("variants")?.get(variant)?.get("settings");
        let parent = match variant {
            None => vec!["settings"],
            Some(variant) if has_heading(variant).is_some() => vec!["variants", variant, "settings"],
            Some(variant) => vec!["variants", variant],
        };
        let names = self.settings(variant).0.keys();
        let mut spellings: Vec<String> = names.filter(|old| same_name(old, name)).cloned().collect();
        let kept = value.as_ref().map(|_| spellings.pop().unwrap_or_else(|| name.to_owned()));
        for old in &spellings {
            self.settings(variant).remove(old);
            self.change(|text| text.delete(&[&parent[..], &[old]].concat()))?;
        }
        if let (Some(name), Some(value)) = (kept, value) {
            // ZEngine reads only strings.
            let value =
                if self.format == SidecarFormat::Json && !value.is_string() { value.to_string().into() } else { value };
            if self.settings(variant).get(&name) != Some(&value) {
                self.change(|text| text.put(&[&parent[..], &[&name]].concat(), &value))?;
                self.settings(variant).insert(name, value);
            }
        }
        Ok(())
    }

    /// Chooses the handler, or with `None` leaves the choice to the extension.
    pub fn set_handler(&mut self, handler: Option<&str>) -> Result<(), ParseError> {
        if self.meaning.handler.as_deref() == handler {
            return Ok(());
        }
        self.meaning.handler = handler.map(str::to_owned);
        match (self.format, handler) {
            (SidecarFormat::Json, _) => {
                self.change(|text| text.put(&["importer"], &handler.unwrap_or_default().into()))
            }
            (_, Some(handler)) => self.change(|text| text.put(&["handler"], &handler.into())),
            (_, None) => self.change(|text| text.delete(&["handler"])),
        }
    }

    pub fn set_handler_version(&mut self, version: u32) -> Result<(), ParseError> {
        self.meaning.handler_version = Some(version);
        self.change(|text| text.put(&["handlerVersion"], &version.into()))
    }

    /// The edited file.
    pub fn finish(self) -> Result<Vec<u8>, ParseError> {
        let bytes = self.encoding.encode(&self.text);
        let bytes =
            bytes.ok_or_else(|| ParseError::new(None, "it is not saved as Unicode, and cannot hold this text"))?;
        let is_as_meant = parse(self.format, &bytes).is_ok_and(|read| comparable(read) == comparable(self.meaning))
            && Node::parse(self.format, &self.text).is_ok_and(|root| others(&root).eq(others(&self.original)));
        if is_as_meant { Ok(bytes) } else { Err(too_exotic()) }
    }

    fn settings(&mut self, variant: Option<&str>) -> &mut Settings {
        match variant {
            Some(name) => self.meaning.variants.entry(name.to_owned()).or_default(),
            None => &mut self.meaning.settings,
        }
    }

    fn change(&mut self, change: impl FnOnce(&Splicer<'_>) -> Option<String>) -> Result<(), ParseError> {
        self.text = change(&Splicer::new(self.format, &self.text)).ok_or_else(too_exotic)?;
        Ok(())
    }
}

fn too_exotic() -> ParseError {
    ParseError::new(
        None,
        "it is written in a form, such as with aliases, that cannot be edited without changing something else",
    )
}

/// Without what an edit may change in passing: line numbers, and variants that set nothing.
fn comparable(mut sidecar: Sidecar) -> Sidecar {
    sidecar.references.iter_mut().for_each(|reference| reference.line = None);
    sidecar.variants.retain(|_, settings| !settings.0.is_empty());
    sidecar
}

/// The top-level entries that no edit touches.
fn others(root: &Node) -> impl Iterator<Item = &(String, Node)> {
    root.entries().iter().filter(|(key, _)| !EDITED_KEYS.iter().any(|edited| same_name(key, edited)))
}
