//! Keeps what an unknown extension may point at.
//!
//! Its schema is unknown, so none of its numbers can be rewritten. Instead, every accessor and
//! buffer view whose index appears in it keeps both that index and its content.

use std::collections::BTreeSet;

use serde_json::Value;

use super::buffers::Buffers;
use super::{extensions, uri};
use crate::handlers::model::document::{ExtensionFile, SizeBudget, SourceData, SourceView};
use crate::handlers::model::json;
use crate::import::ImportError;

/// By glTF's naming conventions, members with these names, or their plurals, point into other lists.
const OTHER_LISTS: [&str; 9] = ["node", "mesh", "material", "texture", "image", "sampler", "camera", "skin", "scene"];

/// The numbers in unknown extensions that could be indices of accessors or buffer views.
pub(super) fn possible_indices(root: &Value) -> BTreeSet<usize> {
    let count = json::items(&root["accessors"]).len().max(json::items(&root["bufferViews"]).len());
    let mut indices = BTreeSet::new();
    extensions::for_each(root, &mut |name, content| {
        if extensions::is_unknown(name) {
            collect(content, "", &mut indices);
        }
    });
    indices.retain(|&index| index < count);
    indices
}

/// `key` is the name of the member that holds `value`, or the list that `value` is in.
fn collect(value: &Value, key: &str, indices: &mut BTreeSet<usize>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, key, indices)),
        Value::Object(members) => {
            // Nested extensions have their own visit.
            for (key, member) in members.iter().filter(|(key, _)| !matches!(key.as_str(), "extras" | "extensions")) {
                collect(member, key, indices);
            }
        }
        _ if OTHER_LISTS.iter().any(|list| matches!(key.strip_prefix(list), Some("" | "s" | "es"))) => {}
        _ => indices.extend(json::index(value)),
    }
}

/// Copies the accessors and views at `indices`, and the views that those accessors use.
pub(super) fn keep(
    indices: &BTreeSet<usize>,
    accessors: &Value,
    buffers: &Buffers<'_>,
    budget: &mut SizeBudget,
) -> Result<SourceData, ImportError> {
    let mut data = SourceData::default();
    let mut views = indices.clone();
    for &index in indices {
        let Some(accessor) = json::items(accessors).get(index) else { break };
        for user in [accessor, &accessor["sparse"]["indices"], &accessor["sparse"]["values"]] {
            views.extend(json::index(&user["bufferView"]));
        }
        data.accessors.resize(index, None);
        data.accessors.push(Some(accessor.clone()));
    }
    for index in views {
        let Some((bytes, stride)) = buffers.whole_view(index) else { break };
        budget.spend(bytes.len() / 4, 1)?;
        data.views.resize_with(index, || None);
        data.views.push(Some(SourceView { bytes: bytes.to_vec(), stride }));
    }
    Ok(data)
}

/// The files that the root's extensions name in their lists, such as light profiles and audio.
pub(super) fn extension_files(root: &Value) -> Vec<ExtensionFile> {
    let mut files = Vec::new();
    for (extension, content) in extensions::of(root) {
        for (list, items) in content.as_object().into_iter().flatten() {
            for (index, item) in json::items(items).iter().enumerate() {
                if let Some(file) = item["uri"].as_str().filter(|file| !uri::is_data(file)) {
                    let paths = uri::hints(file);
                    files.push(ExtensionFile { extension: extension.clone(), list: list.clone(), index, paths });
                }
            }
        }
    }
    files
}
