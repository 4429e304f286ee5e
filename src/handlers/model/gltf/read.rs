//! Reads a glTF or GLB into a [`Model`].

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::accessors::Accessors;
use super::buffers::Buffers;
use super::{container, extensions, links, source_data, uri, version};
use crate::handlers::model::document::{
    Attributes, Image, ImageSource, Mesh, Model, POSITION, Primitive, SizeBudget, Topology,
};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::{CookContext, ImportError};
use crate::model::{AssetPath, Reference};

const MAX_ATTRIBUTES: usize = 64;

/// Where accessors are used, outside meshes.
const ARRAYS: [&str; 4] = [
    "skins/*/inverseBindMatrices",
    "animations/*/samplers/*/input",
    "animations/*/samplers/*/output",
    "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
];

pub(in crate::handlers::model) fn read(context: &mut CookContext<'_>) -> Result<Model, ImportError> {
    let (text, binary_chunk) = container::split(context.source())?;
    let mut root: Value = container::parse(&text)?;
    if !root["asset"].is_object() {
        return Err(damaged("it is JSON, but not glTF: it has no `asset`"));
    }
    version::check(&root["asset"])?;
    extensions::check_required(&root)?;
    links::check(&mut root)?;
    extensions::remove_invalidated(&mut root);
    let possible_indices = source_data::possible_indices(&root);
    let numbering_extension = extensions::that_may_number_meshes(&root);

    let mut budget = SizeBudget::for_source(context.source());
    let buffers = Buffers::load(&mut root, binary_chunk, context, &mut budget)?;
    let mut model = Model {
        source_data: source_data::keep(&possible_indices, &root["accessors"], &buffers, &mut budget)?,
        extension_files: source_data::extension_files(&root),
        ..Model::default()
    };
    let mut accessors = Accessors::new(json::remove(&mut root, "accessors"), &buffers, budget);
    for mesh in json::items_mut(&mut json::remove(&mut root, "meshes")) {
        context.check_cancelled()?;
        let mut primitives = Vec::new();
        for primitive in json::items_mut(&mut json::remove(mesh, "primitives")) {
            let has_fixed_order = extensions::has_unknown(mesh) || extensions::has_unknown(primitive);
            match (read_primitive(primitive.take(), has_fixed_order, &mut accessors)?, &numbering_extension) {
                (Some(primitive), _) => primitives.push(primitive),
                (None, None) => {}
                // Leaving it out would give the meshes after it other numbers.
                (None, Some(name)) => {
                    return Err(ImportError::unsupported(format!(
                        "mesh {} has a primitive without geometry, which the extension {name} may rely on\n\
                         Export it without empty meshes, or without that extension.",
                        model.meshes.len()
                    )));
                }
            }
        }
        model.meshes.push(Mesh { json: mesh.take(), primitives, is_sub_asset: true });
    }
    for image in json::items_mut(&mut json::remove(&mut root, "images")) {
        model.images.push(read_image(image.take(), context.path(), &buffers, &mut accessors.budget)?);
    }

    let mut renumbered = FxHashMap::default();
    for path in ARRAYS {
        json::visit(&mut root, path, &mut |accessor| {
            let old = json::index(accessor);
            let new = match renumbered.get(&old) {
                Some(&new) => new,
                None => match accessors.bytes(accessor)? {
                    Some(bytes) => model.push_bytes(bytes),
                    None => model.push_array(accessors.all(accessor)?),
                },
            };
            renumbered.insert(old, new);
            *accessor = new.into();
            Ok::<_, ImportError>(())
        })?;
    }
    Ok(Model { json: root, ..model })
}

fn read_image(
    mut json: Value,
    from: &AssetPath,
    buffers: &Buffers<'_>,
    budget: &mut SizeBudget,
) -> Result<Image, ImportError> {
    let source = match json::remove(&mut json, "uri").as_str() {
        Some(data) if uri::is_data(data) => ImageSource::Embedded(uri::decode_data(data)?),
        Some(file) => ImageSource::File { from: from.clone(), reference: Reference::to_path(file, uri::hints(file)) },
        None => {
            let (bytes, _) =
                buffers.view(&json).ok_or_else(|| damaged("an image has neither a URI nor a buffer view"))?;
            budget.spend(bytes.len() / 4, 1)?;
            ImageSource::Embedded(bytes.to_vec())
        }
    };
    json::remove(&mut json, "bufferView");
    Ok(Image { json, source })
}

/// `None` if it draws nothing.
fn read_primitive(
    mut json: Value,
    has_fixed_order: bool,
    accessors: &mut Accessors<'_>,
) -> Result<Option<Primitive>, ImportError> {
    let [attributes, indices, mode, targets] =
        ["attributes", "indices", "mode", "targets"].map(|key| json::remove(&mut json, key));
    let Some(positions) = attributes.get(POSITION) else { return Ok(None) };
    let indices = if indices.is_null() {
        let count = accessors.count(positions)?;
        accessors.budget.spend(count, 1)?;
        (0..count as u32).collect()
    } else {
        accessors.indices(&indices)?
    };
    let (topology, mut indices) = to_list(json::index(&mode).unwrap_or(Topology::Triangles as usize), indices)?;
    if indices.is_empty() {
        return Ok(None);
    }

    let mut used = indices.clone();
    if has_fixed_order {
        let count = accessors.count(positions)?;
        accessors.budget.spend(count, 1)?;
        used.extend(0..count as u32);
    }
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        indices.iter_mut().for_each(|index| *index = used.partition_point(|used| used < index) as u32);
    }
    let attributes = read_attributes(&attributes, &used, 4, accessors)?;
    let targets = json::items(&targets).iter().map(|target| read_attributes(target, &used, 3, accessors));
    let targets = targets.collect::<Result<_, _>>()?;
    Ok(Some(Primitive { json, targets, has_fixed_order, ..Primitive::new(topology, indices, attributes, None) }))
}

fn read_attributes(
    names: &Value,
    used: &[u32],
    tangent_width: usize,
    accessors: &mut Accessors<'_>,
) -> Result<Attributes, ImportError> {
    let mut attributes = Attributes::new();
    for (name, accessor) in names.as_object().into_iter().flatten() {
        let family = name.split_once('_').filter(|(_, set)| set.parse::<u8>().is_ok()).map(|(family, _)| family);
        let widths = match (name.as_str(), family) {
            ("POSITION" | "NORMAL", _) => 3..=3,
            ("TANGENT", _) => tangent_width..=tangent_width,
            (_, Some("TEXCOORD")) => 2..=2,
            (_, Some("COLOR")) => 3..=4,
            (_, Some("JOINTS" | "WEIGHTS")) => 4..=4,
            // An application's own attribute, or an extension's.
            _ if name.starts_with('_') || name.contains(':') => 1..=16,
            _ => continue,
        };
        let stream = accessors.some(accessor, used)?;
        if !widths.contains(&stream.width) {
            return Err(damaged(format!("{name} has {} components in accessor {accessor}", stream.width)));
        }
        if attributes.len() == MAX_ATTRIBUTES {
            return Err(ImportError::unsupported("a mesh has more than 64 vertex attributes\nExport it with fewer."));
        }
        attributes.insert(name.clone(), stream);
    }
    Ok(attributes)
}

/// Rewrites strips, fans and loops as plain lists.
fn to_list(mode: usize, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>), ImportError> {
    let mut whole = |size: usize| {
        indices.truncate(indices.len() / size * size);
        std::mem::take(&mut indices)
    };
    Ok(match mode {
        0 => (Topology::Points, whole(1)),
        1 => (Topology::Lines, whole(2)),
        4 => (Topology::Triangles, whole(3)),
        2 | 3 => {
            if mode == 2 && indices.len() > 1 {
                indices.push(indices[0]);
            }
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        5 => {
            // Every other triangle of a strip winds the other way.
            let strip = indices.windows(3).enumerate().flat_map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]);
            (Topology::Triangles, strip.collect())
        }
        6 => {
            (Topology::Triangles, indices.windows(2).skip(1).flat_map(|edge| [edge[0], edge[1], indices[0]]).collect())
        }
        _ => return Err(damaged(format!("a primitive has the unknown mode {mode}"))),
    })
}
