//! Import keys: the hash of everything that decides a cook's output.
//!
//! The base key covers what is known before the cook; the full key adds what the cook asked
//! for. The values that are hashed also explain why an import ran, so the two cannot disagree.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{AssetPath, Fingerprint, Guid, Hash, PathHint, Value, relative};

/// Raise this when the bytes hashed below change.
const KEY_FORMAT: u32 = 1;

/// What is known of an import before it runs. No label, time or path is here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub handler: String,
    pub version: u32,
    pub configuration: String,
    pub extension: String,
    /// The effective settings as JSON, sorted by name.
    pub settings: String,
    pub source: Fingerprint,
}

impl Recipe {
    pub fn base_key(&self) -> Hash {
        Hash::of(&encode(&(KEY_FORMAT, self)))
    }

    /// Its encoding in two parts: all that comes before the source, and the source.
    pub fn encode_in_parts(&self) -> (Vec<u8>, Vec<u8>) {
        let mut start = encode(self);
        let source = start.split_off(start.len() - encode(&self.source).len());
        (start, source)
    }

    /// How this differs from the recipe of the last import; `None` if it does not.
    pub fn change_from(&self, old: &Self) -> Option<String> {
        if self.handler != old.handler {
            Some(format!("its handler changed from {} to {}", old.handler, self.handler))
        } else if self.source != old.source {
            Some("its source changed".to_owned())
        } else if self.version != old.version {
            Some(format!("{} changed from version {} to {}", self.handler, old.version, self.version))
        } else if self.settings != old.settings {
            let parse = |json: &str| serde_json::from_str::<BTreeMap<String, Value>>(json).unwrap_or_default();
            let (old, new) = (parse(&old.settings), parse(&self.settings));
            let changes: Vec<_> = new
                .iter()
                .filter(|(name, value)| old.get(*name) != Some(value))
                .map(|(name, value)| format!("{name} is now {value}"))
                .collect();
            Some(format!("its settings changed: {}", changes.join(", ")).trim_end_matches([':', ' ']).to_owned())
        } else if self.extension != old.extension {
            Some("its extension changed".to_owned())
        } else {
            (self.configuration != old.configuration).then(|| format!("the configuration of {} changed", self.handler))
        }
    }
}

/// Something a cook asked about the project. Paths are relative to the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum InputQuery {
    Content(Vec<PathHint>),
    Guid(Vec<PathHint>),
    OwnGuid,
    OwnPath,
    /// In which folder the file was found.
    Place(Vec<PathHint>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Answer {
    Absent,
    Content(Fingerprint),
    Guid(Guid),
}

impl Answer {
    /// The answer to [`InputQuery::Place`].
    pub fn place(source: &AssetPath, found: &AssetPath) -> Self {
        Self::Content(Fingerprint::of(relative(source.folder(), found.folder()).as_bytes()))
    }
}

/// All that a cook asked, with the answers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recorded(pub BTreeMap<InputQuery, Answer>);

impl Recorded {
    pub fn insert(&mut self, query: InputQuery, answer: Answer) {
        self.0.insert(query, answer);
    }

    pub fn full_key(&self, base: Hash) -> Hash {
        Hash::of(&encode(&(base, self)))
    }

    /// The GUIDs of other assets that went into the payload.
    pub fn dependencies(&self) -> Vec<Guid> {
        let mut guids: Vec<_> = self
            .0
            .iter()
            .filter_map(|entry| match entry {
                (InputQuery::Guid(_), Answer::Guid(guid)) => Some(*guid),
                _ => None,
            })
            .collect();
        guids.sort_unstable();
        guids.dedup();
        guids
    }

    /// The first answer that differs from `old`, in words.
    pub fn change_from(&self, old: &Self) -> Option<String> {
        let (query, answer) = self.0.iter().find(|(query, answer)| old.0.get(query) != Some(answer))?;
        let paths = match query {
            InputQuery::OwnGuid => return Some("its GUID changed".to_owned()),
            InputQuery::OwnPath => return Some("it moved".to_owned()),
            InputQuery::Content(paths) | InputQuery::Guid(paths) | InputQuery::Place(paths) => paths,
        };
        let name = paths.first()?.text();
        Some(match (old.0.get(query), answer) {
            (_, Answer::Absent) => format!("{name} is gone"),
            (Some(Answer::Absent), _) => format!("{name} appeared"),
            (_, Answer::Guid(_)) => format!("the GUID of {name} changed"),
            (_, Answer::Content(_)) => format!("its input {name} changed"),
        })
    }
}

/// Postcard's wire format is stable, which a stored key needs.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    // Writing plain data to a vector has no way to fail.
    postcard::to_stdvec(value).unwrap_or_default()
}

pub(crate) fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
