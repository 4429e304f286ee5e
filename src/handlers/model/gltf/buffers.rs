//! The bytes behind a glTF's buffer views.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::{compression, container, uri};
use crate::handlers::model::document::SizeBudget;
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::{CookContext, ImportError};

struct View {
    buffer: usize,
    bytes: Range<usize>,
    stride: Option<usize>,
}

/// Every buffer view, checked to lie inside its buffer.
pub(super) struct Buffers<'a> {
    /// The file's own buffers, then one for each view that was decompressed.
    buffers: Vec<Cow<'a, [u8]>>,
    views: Vec<View>,
}

impl<'a> Buffers<'a> {
    /// Takes `buffers` and `bufferViews` out of `root`.
    pub fn load(
        root: &mut Value,
        mut binary_chunk: Option<&'a [u8]>,
        context: &mut CookContext<'_>,
        budget: &mut SizeBudget,
    ) -> Result<Self, ImportError> {
        let mut loaded = Self { buffers: Vec::new(), views: Vec::new() };
        let mut names = Vec::new();
        let mut without_source = Vec::new();
        for (index, buffer) in json::items(&json::remove(root, "buffers")).iter().enumerate() {
            let file = buffer["uri"].as_str().filter(|uri| !uri::is_data(uri));
            names.push(file.map_or_else(|| format!("buffer {index}"), |file| format!("`{file}`")));
            without_source.push(buffer["uri"].is_null() && (index > 0 || !container::is_glb(context.source())));
            loaded.buffers.push(match buffer["uri"].as_str() {
                _ if compression::extension(buffer).is_some_and(|it| it["fallback"] == true) => Cow::default(),
                None => binary_chunk.take().unwrap_or_default().into(),
                Some(data) if uri::is_data(data) => uri::decode_data(data)?.into(),
                Some(file) => {
                    let input = context.read(context.path(), &uri::hints(file))?.ok_or_else(|| missing(file))?;
                    budget.grant(&input.bytes);
                    budget.spend(input.bytes.len() / 4, 1)?;
                    input.bytes.into()
                }
            });
        }
        for (index, view) in json::items(&json::remove(root, "bufferViews")).iter().enumerate() {
            let compressed = compression::extension(view);
            let stored = compressed.unwrap_or(view);
            let (Some(mut buffer), Some(length)) = (
                json::index(&stored["buffer"]).filter(|&buffer| buffer < names.len()),
                json::index(&stored["byteLength"]),
            ) else {
                return Err(damaged(format!("buffer view {index} has no valid buffer or length")));
            };
            if without_source[buffer] && loaded.buffers[buffer].len() < length {
                return Err(ImportError::unsupported(format!(
                    "buffer {buffer} has no URI, so its data must come from an extension or an application\n\
                     Export the model with its data."
                )));
            }
            let start = json::index(&stored["byteOffset"]).unwrap_or(0);
            let mut bytes = start..start.saturating_add(length);
            let whole = &loaded.buffers[buffer];
            let data = whole.get(bytes.clone()).ok_or_else(|| {
                damaged(format!(
                    "{} is cut short: it has {} bytes, and {} are needed",
                    names[buffer],
                    whole.len(),
                    bytes.end
                ))
            })?;
            if let Some(compressed) = compressed {
                let data = compression::decode(compressed, data, budget)?;
                (buffer, bytes) = (loaded.buffers.len(), 0..data.len());
                loaded.buffers.push(data.into());
            }
            loaded.views.push(View {
                buffer,
                bytes,
                stride: json::index(&view["byteStride"]).filter(|&stride| stride > 0),
            });
        }
        Ok(loaded)
    }

    /// The bytes that `user` points at with its `bufferView` and `byteOffset`, and their stride.
    pub fn view(&self, user: &Value) -> Option<(&[u8], Option<usize>)> {
        let (bytes, stride) = self.whole_view(json::index(&user["bufferView"])?)?;
        Some((bytes.get(json::index(&user["byteOffset"]).unwrap_or(0)..)?, stride))
    }

    /// The bytes of a view, and their stride.
    pub fn whole_view(&self, index: usize) -> Option<(&[u8], Option<usize>)> {
        let view = self.views.get(index)?;
        Some((&self.buffers[view.buffer][view.bytes.clone()], view.stride))
    }
}

fn missing(file: &str) -> ImportError {
    if file.starts_with("http://") || file.starts_with("https://") {
        return ImportError::unsupported(format!(
            "its buffer `{file}` is on the web, and nothing is downloaded\nPut that file beside the model."
        ));
    }
    ImportError::failed(format!("its buffer `{file}` is missing\nPut the file back, or export the model again."))
}
