//! The references, parts and size of a glTF, from its JSON alone. No buffer is read or decoded.

use std::borrow::Cow;
use std::io::Read;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::file_references::{self, FileKind, Origin};
use super::{container, extensions, slots, version};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::handlers::model::scan_builder::{Part, ScanBuilder};
use crate::import::{ImportError, ScanContext};
use crate::model::{ProblemCode, Scan};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Outline<'a> {
    asset: Value,
    #[serde(rename = "extensionsUsed")]
    extensions_used: Value,
    extensions: Option<&'a RawValue>,
    accessors: Vec<Accessor>,
    meshes: Vec<Item<'a>>,
    materials: Vec<Value>,
    textures: Vec<Value>,
    animations: Vec<Item<'a>>,
    buffers: Vec<Item<'a>>,
    images: Vec<Item<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Accessor {
    count: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    name: Option<String>,
    /// Left raw, which gives its place in the file and spares copying a data URI.
    uri: Option<&'a RawValue>,
    primitives: Vec<Primitive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Primitive {
    attributes: Attributes,
    indices: Option<f64>,
    mode: Option<f64>,
}

#[derive(Default, Deserialize)]
struct Attributes {
    #[serde(rename = "POSITION")]
    position: Option<f64>,
}

impl Item<'_> {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The URI with its quotes, if it names a file.
    fn file(&self) -> Option<&str> {
        self.uri.and_then(file_references::file)
    }
}

pub(in crate::handlers::model) fn scan(source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
    let size = source.size();
    let mut reader = source.reader()?;
    let head = reader.fill_buf()?;
    let other_version = container::check_version(head).err();
    let chunk = container::json_chunk(head, size).map_err(|error| other_version.clone().unwrap_or(error))?;
    if let Some(chunk) = chunk {
        let mut head = Vec::with_capacity(chunk.end);
        reader.take(chunk.end as u64).read_to_end(&mut head)?;
        let json = container::json_text(head.get(chunk).unwrap_or_default());
        return match other_version {
            Some(error) => scan_other_version(&json, Origin::Binary, &error),
            None => scan_json(&json, Origin::Binary),
        };
    }
    drop(reader);
    let bytes = source.bytes()?;
    match container::json_text(bytes) {
        Cow::Borrowed("") => Err(damaged("the file is empty")),
        Cow::Borrowed(json) => scan_json(json, Origin::Text(json.as_ptr().addr() - bytes.as_ptr().addr())),
        Cow::Owned(json) => scan_json(&json, Origin::Transcoded),
    }
}

fn scan_json(json: &str, origin: Origin) -> Result<Scan, ImportError> {
    let parsed =
        container::parse(json).and_then(|outline: Outline<'_>| version::check(&outline.asset).map(|()| outline));
    let outline = match parsed {
        Err(error @ ImportError::Unsupported(_)) => return scan_other_version(json, origin, &error),
        parsed => parsed?,
    };
    if outline.asset.is_null() {
        return Err(damaged("it is JSON, but not glTF: it has no `asset`"));
    }
    let mut builder = ScanBuilder::default();
    file_references::add(files(&outline), json, origin, &mut builder.scan)?;
    if json::items(&outline.extensions_used).iter().any(|name| name == extensions::MANIFOLD) {
        builder.warn_left_out(None, extensions::MANIFOLD, "Export it without that extension.");
    }

    let count = |accessor: Option<f64>| Some(outline.accessors.get(accessor? as usize)?.count as u32);
    for primitive in outline.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let Some(vertices) = count(primitive.attributes.position) else { continue };
        let corners = count(primitive.indices).unwrap_or(vertices);
        builder.vertices += u64::from(vertices);
        builder.triangles += u64::from(match primitive.mode.map_or(4, |mode| mode as u32) {
            4 => corners / 3,
            5 | 6 => corners.saturating_sub(2),
            _ => 0,
        });
    }
    for mesh in &outline.meshes {
        builder.add(Part::Mesh, mesh.name())?;
    }
    for material in &outline.materials {
        builder.add(Part::Material, material["name"].as_str().unwrap_or_default())?;
    }
    for animation in &outline.animations {
        builder.add(Part::Animation, animation.name())?;
    }
    for image in outline.images.iter().filter(|image| image.file().is_none()) {
        builder.add(Part::Texture, image.name())?;
    }
    Ok(builder.finish())
}

fn files<'a>(outline: &'a Outline<'_>) -> Vec<(&'a str, FileKind)> {
    let mut files: Vec<_> =
        outline.buffers.iter().filter_map(Item::file).map(|file| (file, FileKind::Buffer)).collect();
    let usages = slots::image_usages(&outline.materials, &outline.textures, outline.images.len());
    for (image, usages) in outline.images.iter().zip(usages) {
        files.extend(image.file().map(|file| (file, FileKind::Image(usages))));
    }
    for extension in outline.extensions.into_iter().flat_map(|all| file_references::members(all).into_values()) {
        let lists = file_references::members(extension).into_values().filter(|list| list.get().starts_with('['));
        files.extend(lists.flat_map(file_references::files_in).map(|file| (file, FileKind::Other)));
    }
    files
}

/// It cannot be cooked, but the files that its top-level lists name are still in use.
fn scan_other_version(json: &str, origin: Origin, error: &ImportError) -> Result<Scan, ImportError> {
    let mut scan = Scan::default();
    scan.report(ProblemCode::Unsupported, None, error.to_string());
    let lists = serde_json::from_str(json).map(file_references::members).unwrap_or_default().into_values();
    let files = lists.flat_map(file_references::files_in).map(|file| (file, FileKind::Other)).collect();
    file_references::add(files, json, origin, &mut scan)?;
    Ok(scan)
}
