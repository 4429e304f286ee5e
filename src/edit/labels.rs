//! `label` in a project whose engine keeps labels in its own sidecars.

use super::draft::Draft;
use super::request::{Obstacle, SidecarEdit};
use crate::engines::{EditRules, parse_sidecar};
use crate::model::ParseError;
use crate::model::record::{Record, SidecarText};
use crate::model::text::{self, Encoding};

/// `None` if the edit changes nothing.
pub(super) fn draft_labels(
    rules: &dyn EditRules,
    asset: &Record,
    edit: &SidecarEdit,
) -> Result<Option<Draft>, Obstacle> {
    let Some(old) = &asset.sidecar else { return Err(ParseError::new(None, "it has none").into()) };
    let mut meaning = parse_sidecar(old)?;
    let mut labels = meaning.labels.clone();
    for (label, is_added) in &edit.labels {
        if !is_added {
            labels.retain(|other| other != label);
        } else if !labels.contains(label) {
            labels.push(label.clone());
        }
    }
    if labels == meaning.labels {
        return Ok(None);
    }

    let (old_text, encoding) = (text::decode(&old.bytes), Encoding::of(&old.bytes));
    let is_reversible = encoding.encode(&old_text).is_some_and(|again| again == old.bytes);
    let bytes = rules.with_labels(&old_text, &labels).and_then(|text| encoding.encode(&text)).unwrap_or_default();
    let new = SidecarText { format: old.format, bytes };
    meaning.labels = labels;
    let is_as_meant =
        parse_sidecar(&new).is_ok_and(|found| (found.guid, found.labels) == (meaning.guid, meaning.labels));
    if !is_reversible || !is_as_meant {
        return Err(ParseError::new(None, "its labels cannot be written safely").into());
    }
    Ok(Some(Draft { path: old.format.path_for(&asset.path), old: Some(old.bytes.clone()), new: new.bytes }))
}
