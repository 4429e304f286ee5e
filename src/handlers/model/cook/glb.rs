//! Lays a [`Model`] out as a GLB: one buffer, and one tightly packed view for each accessor.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::handlers::model::document::{
    Array, Attributes, ImageSource, Mesh, Model, POSITION, Primitive, SourceData, Stream,
};
use crate::handlers::model::errors::{damaged, too_large};
use crate::handlers::model::{images, json};
use crate::import::ImportError;

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

pub(super) fn write(model: Model) -> Result<Vec<u8>, ImportError> {
    let Model { json: mut root, meshes, images, arrays, source_data, .. } = model;
    let mut buffer = Buffer::default();
    // These come first, because the JSON already refers to them by number.
    buffer.source_data(source_data);
    for array in &arrays {
        buffer.array(array)?;
    }
    write_meshes(&mut root, meshes, &mut buffer);
    for mut image in images {
        if let ImageSource::Embedded(bytes) = &image.source {
            let declared = image.json["mimeType"].as_str();
            image.json["mimeType"] =
                images::media_type(bytes).or(declared).unwrap_or("application/octet-stream").into();
            image.json["bufferView"] = buffer.shared_view(bytes, None).into();
        }
        json::push(&mut root["images"], image.json);
    }

    root["accessors"] = buffer.accessors;
    root["bufferViews"] = buffer.views;
    if !buffer.bytes.is_empty() {
        root["buffers"] = json!([{ "byteLength": buffer.bytes.len() }]);
    }
    root["asset"]["version"] = "2.0".into();
    root["asset"]["generator"] = "assetdb".into();
    declare_extensions(&mut root);
    remove_empty_lists(&mut root);
    container(&root, &buffer.bytes)
}

/// Leaves out empty meshes, which glTF forbids, and appends levels of detail as `MSFT_lod` describes them.
fn write_meshes(root: &mut Value, meshes: Vec<Mesh>, buffer: &mut Buffer) {
    let (mut written, mut coarser) = (Vec::new(), Vec::new());
    let first_coarser = meshes.iter().filter(|mesh| !mesh.primitives.is_empty()).count();
    let mut places = Vec::new();
    for Mesh { json: mut mesh, primitives, .. } in meshes {
        let Some(levels) = primitives.first().map(|primitive| primitive.lods.len()) else {
            places.push(None);
            continue;
        };
        mesh["primitives"] = primitives.iter().map(|primitive| buffer.primitive(primitive)).collect();
        let lods: Vec<usize> = (0..levels).map(|level| first_coarser + coarser.len() + level).collect();
        for level in 0..levels {
            let mut lod = mesh.clone();
            lod["name"] = format!("{}_LOD{}", mesh["name"].as_str().unwrap_or_default(), level + 1).into();
            ["guid", "lods"].iter().for_each(|key| drop(json::remove(&mut lod["extras"], key)));
            for (written, primitive) in json::items_mut(&mut lod["primitives"]).iter_mut().zip(&primitives) {
                written["indices"] = buffer.indices(&primitive.lods[level]).into();
            }
            coarser.push(lod);
        }
        if levels > 0 {
            mesh["extras"]["lods"] = lods.clone().into();
        }
        places.push(Some((written.len(), lods)));
        written.push(mesh);
    }
    written.append(&mut coarser);
    root["meshes"] = written.into();
    point_nodes_at_meshes(&mut root["nodes"], &places);
}

/// `places` holds each mesh's new index and those of its levels of detail.
fn point_nodes_at_meshes(nodes: &mut Value, places: &[Option<(usize, Vec<usize>)>]) {
    for index in 0..json::items(nodes).len() {
        let Some(mesh) = json::index(&nodes[index]["mesh"]) else { continue };
        let Some((mesh, lods)) = &places[mesh] else {
            ["mesh", "skin", "weights"].iter().for_each(|key| drop(json::remove(&mut nodes[index], key)));
            continue;
        };
        nodes[index]["mesh"] = (*mesh).into();
        if lods.is_empty() || !nodes[index]["extensions"]["MSFT_lod"].is_null() {
            continue;
        }
        let mut ids = Vec::new();
        for &lod in lods {
            let mut node = json!({ "mesh": lod });
            for key in ["matrix", "translation", "rotation", "scale", "skin", "weights"] {
                nodes[index].get(key).into_iter().for_each(|value| node[key] = value.clone());
            }
            for name in ["KHR_node_visibility", "EXT_mesh_gpu_instancing"] {
                if let Some(extension) = nodes[index]["extensions"].get(name) {
                    node["extensions"][name] = extension.clone();
                }
            }
            ids.push(json::push(nodes, node));
        }
        json::object_at(&mut nodes[index], "extensions")["MSFT_lod"] = json!({ "ids": ids });
    }
}

/// Lists the extensions that objects use, and those that the reader left in the list.
fn declare_extensions(root: &mut Value) {
    let declared = json::items(&root["extensionsUsed"]).iter().filter_map(Value::as_str);
    let mut used: BTreeSet<String> = declared.map(str::to_owned).collect();
    json::for_each_member(root, &mut |key, member| {
        if key == "extensions" {
            used.extend(member.as_object().into_iter().flat_map(|extensions| extensions.keys().cloned()));
        }
    });
    let required = json::items(&root["extensionsRequired"]).iter().filter_map(Value::as_str);
    root["extensionsRequired"] = required.filter(|name| used.contains(*name)).collect();
    root["extensionsUsed"] = used.into_iter().collect();
}

/// glTF wants a list left out rather than empty.
fn remove_empty_lists(root: &mut Value) {
    let tidy = |object: &mut Value| {
        if let Value::Object(members) = object {
            members.retain(|_, member| !member.is_null() && member.as_array().is_none_or(|list| !list.is_empty()));
        }
    };
    for list in ["scenes", "nodes"] {
        json::items_mut(&mut root[list]).iter_mut().for_each(tidy);
    }
    tidy(root);
}

fn container(root: &Value, binary: &[u8]) -> Result<Vec<u8>, ImportError> {
    let text = root.to_string();
    let chunks = [(b"JSON", text.as_bytes(), b' '), (b"BIN\0", binary, 0)];
    let chunks = chunks.iter().filter(|(_, content, _)| !content.is_empty());
    let size = 12 + chunks.clone().map(|(_, content, _)| 8 + content.len().next_multiple_of(4)).sum::<usize>();
    let stated =
        u32::try_from(size).map_err(|_| too_large("it cooks to more than 4 GiB, the most that a GLB holds"))?;

    let mut glb = Vec::with_capacity(size);
    glb.extend([*b"glTF", 2u32.to_le_bytes(), stated.to_le_bytes()].as_flattened());
    for &(kind, content, padding) in chunks {
        glb.extend([(content.len().next_multiple_of(4) as u32).to_le_bytes(), *kind].as_flattened());
        glb.extend(content);
        glb.resize(glb.len().next_multiple_of(4), padding);
    }
    Ok(glb)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Value,
    accessors: Value,
    /// Meshes that differ only in their materials share their accessors.
    shared: FxHashMap<blake3::Hash, usize>,
    /// Where shared bytes start. An image may also be a view that is kept from the source.
    offsets: FxHashMap<blake3::Hash, usize>,
}

impl Buffer {
    /// glTF's lists can have no gaps, so the smallest valid object fills each.
    fn source_data(&mut self, data: SourceData) {
        for view in data.views {
            match view {
                Some(view) => self.shared_view(&view.bytes, view.stride),
                None => self.shared_view(&[0], None),
            };
        }
        for accessor in data.accessors {
            let filler = || json!({ "componentType": FLOAT, "count": 1, "type": "SCALAR" });
            json::push(&mut self.accessors, accessor.unwrap_or_else(filler));
        }
    }

    fn array(&mut self, array: &Array) -> Result<usize, ImportError> {
        match array {
            Array::Floats(stream)
                if !stream.values.is_empty() && stream.values.iter().all(|value| value.is_finite()) =>
            {
                Ok(self.accessor(describe(stream, stream.width == 1), &float_bytes(stream), None))
            }
            Array::Bytes(bytes) if !bytes.is_empty() => {
                let description = json!({ "componentType": UNSIGNED_BYTE, "count": bytes.len(), "type": "SCALAR" });
                Ok(self.accessor(description, bytes, None))
            }
            _ => Err(damaged("an animation or a skin is empty, or holds something that is not a finite number")),
        }
    }

    fn primitive(&mut self, primitive: &Primitive) -> Value {
        let mut written = primitive.json.clone();
        written["attributes"] = self.attributes(&primitive.attributes);
        written["indices"] = self.indices(&primitive.indices).into();
        written["mode"] = (primitive.topology as u32).into();
        if !primitive.targets.is_empty() {
            written["targets"] = primitive.targets.iter().map(|target| self.attributes(target)).collect();
        }
        written
    }

    fn attributes(&mut self, attributes: &Attributes) -> Value {
        // assimp refuses `TEXCOORD_10` before `TEXCOORD_2`.
        let mut attributes: Vec<_> = attributes.iter().collect();
        attributes.sort_by_key(|(name, _)| name.len());
        let accessors = attributes.into_iter().map(|(name, stream)| {
            let mut description = describe(stream, name == POSITION);
            let bytes = if name.starts_with("JOINTS_") {
                description["componentType"] = UNSIGNED_SHORT.into();
                stream.values.iter().flat_map(|&joint| (joint as u16).to_le_bytes()).collect()
            } else {
                float_bytes(stream)
            };
            (name.clone(), self.shared_accessor(description, &bytes, VERTEX_BUFFER))
        });
        accessors.collect()
    }

    fn indices(&mut self, indices: &[u32]) -> usize {
        // The largest value of the type would restart the primitive.
        let (component, bytes): (_, Vec<u8>) = if indices.iter().all(|&index| index < u16::MAX.into()) {
            (UNSIGNED_SHORT, indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect())
        } else {
            (UNSIGNED_INT, indices.iter().flat_map(|index| index.to_le_bytes()).collect())
        };
        let description = json!({ "componentType": component, "count": indices.len(), "type": "SCALAR" });
        self.shared_accessor(description, &bytes, INDEX_BUFFER)
    }

    fn shared_accessor(&mut self, description: Value, bytes: &[u8], target: u32) -> usize {
        let key = blake3::Hasher::new().update(description.to_string().as_bytes()).update(bytes).finalize();
        if let Some(&accessor) = self.shared.get(&key) {
            return accessor;
        }
        let accessor = self.accessor(description, bytes, Some(target));
        self.shared.insert(key, accessor);
        accessor
    }

    fn accessor(&mut self, mut description: Value, bytes: &[u8], target: Option<u32>) -> usize {
        description["bufferView"] = self.view(bytes, target).into();
        json::push(&mut self.accessors, description)
    }

    /// A view of bytes that are stored only once. Extensions may need them aligned for 64-bit numbers.
    fn shared_view(&mut self, bytes: &[u8], stride: Option<usize>) -> usize {
        let offset = *self.offsets.entry(blake3::hash(bytes)).or_insert_with(|| {
            let offset = self.bytes.len().next_multiple_of(8);
            self.bytes.resize(offset, 0);
            self.bytes.extend_from_slice(bytes);
            offset
        });
        let mut view = json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() });
        if let Some(stride) = stride {
            view["byteStride"] = stride.into();
        }
        json::push(&mut self.views, view)
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let mut view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.bytes.extend_from_slice(bytes);
        json::push(&mut self.views, view)
    }
}

fn describe(stream: &Stream, with_bounds: bool) -> Value {
    let shape = match stream.width {
        1 => "SCALAR",
        2 => "VEC2",
        3 => "VEC3",
        4 => "VEC4",
        _ => "MAT4",
    };
    let mut description = json!({ "componentType": FLOAT, "count": stream.count(), "type": shape });
    if with_bounds {
        let bound = |pick: fn(f32, f32) -> f32| -> Value {
            (0..stream.width)
                .map(|at| stream.values.iter().skip(at).step_by(stream.width).copied().reduce(pick))
                .collect()
        };
        description["min"] = bound(f32::min);
        description["max"] = bound(f32::max);
    }
    description
}

fn float_bytes(stream: &Stream) -> Vec<u8> {
    stream.values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
