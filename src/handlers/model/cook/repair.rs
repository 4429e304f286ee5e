//! Brings vertex data within glTF's rules, where exporters are careless.

use serde_json::Value;

use crate::handlers::model::document::{Attributes, COLOR, Primitive, Stream, texcoord};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::ImportError;

/// The most sets of texture coordinates that are made up for a material's sake.
const MAX_UV_SETS: usize = 8;

pub(super) fn repair(primitive: &mut Primitive, material: &Value) -> Result<(), ImportError> {
    if !primitive.positions().values.iter().all(|value| value.is_finite()) {
        return Err(damaged("a vertex's position is not a finite number"));
    }
    for stream in primitive.streams_mut() {
        // Adding zero turns -0 into 0, so that equal vertices have equal bits.
        stream.values.iter_mut().for_each(|value| *value = if value.is_finite() { *value + 0.0 } else { 0.0 });
    }
    // glTF limits only the first set of colours. The others often hold data for a shader.
    if let Some(colors) = primitive.attributes.get_mut(COLOR) {
        colors.values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
    }
    add_missing_uvs(primitive, material);
    normalise_weights(&mut primitive.attributes);
    Ok(())
}

/// A mesh must have every set that its material's textures use.
fn add_missing_uvs(primitive: &mut Primitive, material: &Value) {
    let mut sets = 0;
    json::for_each_member(material, &mut |key, texture| {
        if key.ends_with("Texture") {
            sets = sets.max(json::texcoord_set(texture).saturating_add(1));
        }
    });
    let count = primitive.positions().count();
    for set in 0..sets.min(MAX_UV_SETS) {
        primitive.attributes.entry(texcoord(set)).or_insert_with(|| Stream::zeros(2, count));
    }
}

/// Makes each vertex's weights sum to one, with no joint named twice or named for no weight.
fn normalise_weights(attributes: &mut Attributes) {
    let names = |set: usize| (format!("JOINTS_{set}"), format!("WEIGHTS_{set}"));
    let take = |(joints, weights): (String, String)| Some((attributes.remove(&joints)?, attributes.remove(&weights)?));
    let mut sets: Vec<(Stream, Stream)> = (0..).map(names).map_while(take).collect();
    // What is left has no partner, or follows a gap.
    attributes.retain(|name, _| !name.starts_with("JOINTS_") && !name.starts_with("WEIGHTS_"));

    let mut influences: Vec<(f32, f32)> = Vec::new();
    for vertex in 0..sets.first().map_or(0, |(joints, _)| joints.count() as u32) {
        influences.clear();
        for (&joint, &weight) in
            sets.iter().flat_map(|(joints, weights)| joints.get(vertex).iter().zip(weights.get(vertex)))
        {
            match influences.iter_mut().find(|(known, _)| *known == joint) {
                _ if weight <= 0.0 => {}
                Some((_, total)) => *total += weight,
                None => influences.push((joint, weight)),
            }
        }
        if influences.is_empty() {
            influences.push((sets[0].0.get(vertex)[0], 1.0));
        }
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = influences.iter().map(|(_, weight)| f64::from(*weight)).sum();
        let mut influences = influences.iter().map(|&(joint, weight)| (joint, (f64::from(weight) / total) as f32));
        for (joints, weights) in &mut sets {
            for at in (0..4).map(|slot| vertex as usize * 4 + slot) {
                (joints.values[at], weights.values[at]) = influences.next().unwrap_or_default();
            }
        }
    }
    for (set, (joints, weights)) in sets.into_iter().enumerate() {
        let (joints_name, weights_name) = names(set);
        attributes.extend([(joints_name, joints), (weights_name, weights)]);
    }
}
