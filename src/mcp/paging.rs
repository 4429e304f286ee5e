//! Keeps answers short: a page of one list, the start of each other, and assets in brief. Pure.
//!
//! Nothing is cut without a count beside it, and all that is cut can be asked for.

use std::ops::Range;

use rmcp::model::JsonObject;
use rmcp::schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Error, Result, Value};

const USUAL_LIMIT: usize = 25;
const MAX_LIMIT: usize = 1000;
/// How much is shown of a list that is not the paged one, and of a list inside an item.
const SAMPLE: usize = 5;
/// In characters. A line of a diff may be a whole minified file.
const MAX_TEXT: usize = 1000;

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct Paging {
    /// Items to pass over.
    offset: Option<usize>,
    /// Items to return: 25 by default, 1000 at most.
    limit: Option<usize>,
    /// Page this list of the answer, in place of its first.
    list: Option<String>,
    /// Give each item in full.
    detail: Option<bool>,
}

/// A document in full.
pub(super) struct Answer {
    fields: JsonObject,
    /// The list that is paged unless another is asked for.
    list: &'static str,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    /// The list holds only the wanted page of this many items.
    PageOf(usize),
    /// It cannot be asked for again, so each list gets a page.
    Once,
}

impl Answer {
    /// `document` is an object, of which `list` is one field.
    pub fn new(document: impl Serialize, list: &'static str) -> Self {
        let fields = if let Value::Object(fields) = json!(document) { fields } else { JsonObject::new() };
        Self { fields, list, extent: Extent::Whole }
    }

    pub fn of_list(list: &'static str, items: Vec<impl Serialize>) -> Self {
        Self::new(json!({ list: items }), list)
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), json!(value));
        self
    }

    /// Adds to `warnings`, which is there only if it has any.
    pub fn with_warnings(mut self, warnings: impl IntoIterator<Item = Value>) -> Self {
        for warning in warnings {
            if let Value::Array(all) = self.fields.entry("warnings").or_insert(json!([])) {
                all.push(warning);
            }
        }
        self
    }

    /// For a list that is already cut to [`Paging::range`].
    pub fn page_of(self, total: usize) -> Self {
        Self { extent: Extent::PageOf(total), ..self }
    }

    /// For what an edit did, which a second call would not repeat.
    pub fn once(self) -> Self {
        Self { extent: Extent::Once, ..self }
    }
}

impl Paging {
    pub const NAMES: [&str; 4] = ["offset", "limit", "list", "detail"];

    pub fn range(&self) -> Range<usize> {
        let start = self.offset.unwrap_or(0);
        start..start.saturating_add(self.limit())
    }

    fn limit(&self) -> usize {
        self.limit.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT)
    }

    pub fn apply(&self, Answer { mut fields, list, extent }: Answer) -> Result<Value> {
        let paged = self.list.as_deref().unwrap_or(list);
        // An edit that is made must never be reported as a failure.
        if extent != Extent::Once && !fields.get(paged).is_some_and(Value::is_array) {
            let lists = Vec::from_iter(fields.iter().filter(|(_, value)| value.is_array()).map(|(name, _)| &**name));
            return Err(Error::invalid(format!("this answer has no list `{paged}`; it has {}", lists.join(", "))));
        }
        let mut counts = JsonObject::new();
        let mut next_offset = None;
        for (name, value) in &mut fields {
            let Value::Array(items) = value else { continue };
            let (total, wanted) = match extent {
                Extent::Once => (items.len(), 0..self.limit()),
                Extent::PageOf(total) if name == list => (total, 0..items.len()),
                _ if name == paged => (items.len(), self.range()),
                _ => (items.len(), 0..SAMPLE),
            };
            if extent != Extent::Once && name == paged && self.limit() > 0 && self.range().end < total {
                next_offset = Some(self.range().end);
            }
            if total > 0 {
                counts.insert(name.clone(), total.into());
            }
            items.truncate(wanted.end);
            items.drain(..wanted.start.min(items.len()));
            if self.detail != Some(true) {
                items.iter_mut().for_each(shorten);
            }
        }
        fields.insert("counts".to_owned(), counts.into());
        fields.extend(next_offset.map(|offset| ("next_offset".to_owned(), offset.into())));
        Ok(fields.into())
    }
}

/// A refusal may have thousands of blockers.
pub(super) fn shorten_error(error: &mut Value) {
    let Some(blockers) = error.get_mut("blockers").and_then(Value::as_array_mut) else { return };
    let count = blockers.len();
    blockers.truncate(USUAL_LIMIT);
    error["blockers_count"] = count.into();
}

/// Puts one item of a list in brief.
fn shorten(item: &mut Value) {
    match item {
        Value::String(text) => {
            if let Some((end, _)) = text.char_indices().nth(MAX_TEXT) {
                text.replace_range(end.., "… (`detail` gives the rest)");
            }
        }
        Value::Object(fields) => {
            let is_asset = fields.contains_key("hash") && fields.contains_key("handler");
            fields.retain(|name, value| match name.as_str() {
                "hash" | "handler" if is_asset => false,
                "status" if is_asset => value == "failed",
                _ => !value.is_null() && !value.as_array().is_some_and(Vec::is_empty),
            });
            let mut counts = Vec::new();
            for (name, value) in fields.iter_mut() {
                if let Some(items) = value.as_array_mut().filter(|items| items.len() > SAMPLE) {
                    counts.push((format!("{name}_count"), items.len().into()));
                    items.truncate(SAMPLE);
                }
                shorten(value);
            }
            fields.extend(counts);
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        _ => {}
    }
}
