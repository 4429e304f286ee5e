//! The references, parts and size of a glTF, from its JSON alone. No buffer is read or decoded.

use std::borrow::Cow;
use std::io::Read;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{container, slots, uri};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::roles::{self, Usages};
use crate::handlers::model::scan_builder::{Part, ScanBuilder};
use crate::import::{ImportError, ScanContext};
use crate::model::{Escaping, Reference, Scan};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Outline<'a> {
    asset: Option<IgnoredAny>,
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
        self.uri.map(RawValue::get).filter(|raw| raw.strip_prefix('"').is_some_and(|text| !uri::is_data(text)))
    }
}

pub(in crate::handlers::model) fn scan(source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
    let size = source.size();
    let mut reader = source.reader()?;
    if let Some(chunk) = container::json_chunk(reader.fill_buf()?, size)? {
        let mut head = Vec::with_capacity(chunk.end);
        reader.take(chunk.end as u64).read_to_end(&mut head)?;
        return scan_json(&container::json_text(head.get(chunk).unwrap_or_default()), Origin::Binary);
    }
    drop(reader);
    let bytes = source.bytes()?;
    match container::json_text(bytes) {
        Cow::Borrowed("") => Err(damaged("the file is empty")),
        Cow::Borrowed(json) => scan_json(json, Origin::Text(json.as_ptr().addr() - bytes.as_ptr().addr())),
        Cow::Owned(json) => scan_json(&json, Origin::Transcoded),
    }
}

/// How places in the JSON relate to places in the file.
#[derive(Clone, Copy)]
enum Origin {
    /// The JSON starts at this offset, so a move can rewrite its paths.
    Text(usize),
    /// Only the lines are the same.
    Transcoded,
    Binary,
}

fn scan_json(json: &str, origin: Origin) -> Result<Scan, ImportError> {
    let outline: Outline<'_> = container::parse(json)?;
    if outline.asset.is_none() {
        return Err(damaged("it is JSON, but not glTF: it has no `asset`"));
    }
    let mut builder = ScanBuilder::default();
    add_references(&outline, json, origin, &mut builder.scan)?;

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

fn add_references(outline: &Outline<'_>, json: &str, origin: Origin, scan: &mut Scan) -> Result<(), ImportError> {
    let buffers = outline.buffers.iter().filter_map(|buffer| Some((buffer.file()?, true, Usages::default())));
    let usages = slots::image_usages(&outline.materials, &outline.textures, outline.images.len());
    let images = outline.images.iter().zip(usages).filter_map(|(image, usages)| Some((image.file()?, false, usages)));
    let mut files: Vec<_> = buffers.chain(images).collect();
    // In file order, so that the lines are counted in one pass.
    files.sort_unstable_by_key(|(raw, ..)| raw.as_ptr());

    let (mut line, mut counted) = (1u32, 0);
    let mut references = Vec::new();
    for (raw, is_buffer, usages) in files {
        let start = raw.as_ptr().addr() - json.as_ptr().addr();
        line = line.saturating_add(memchr::memchr_iter(b'\n', &json.as_bytes()[counted..start]).count() as u32);
        counted = start;

        let written: String =
            serde_json::from_str(raw).map_err(|error| damaged(format!("the URI {raw} is not valid: {error}")))?;
        if written.is_empty() {
            continue;
        }
        let hints = uri::hints(&written);
        let reference = Reference::to_path(written, hints);
        let reference = if is_buffer { reference.input() } else { reference };
        let reference = match origin {
            Origin::Text(offset) => {
                reference.on_line(line).spanning(offset + start + 1..offset + start + raw.len() - 1, Escaping::Uri)
            }
            Origin::Transcoded => reference.on_line(line),
            Origin::Binary => reference,
        };
        references.push((reference, usages));
    }
    roles::add_references(references, scan);
    Ok(())
}
