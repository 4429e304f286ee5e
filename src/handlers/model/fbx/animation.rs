//! Bakes an FBX animation stack, with its layers, pivots and Euler curves, into linear glTF channels.

use std::collections::BTreeMap;

use glam::Quat;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::convert::{quat, vec3};
use super::geometry::blend_channels;
use super::load::{import_error, memory_limit};
use crate::handlers::model::document::{Model, SizeBudget, Stream};
use crate::handlers::model::json;
use crate::import::ImportError;

/// Adds the animation to `model`, unless it moves nothing.
pub(super) fn read(
    scene: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    model: &mut Model,
    budget: &mut SizeBudget,
) -> Result<(), ImportError> {
    let scene_size = scene.metadata.result_memory_used;
    let options = ufbx::BakeOpts {
        temp_allocator: memory_limit(scene_size),
        result_allocator: memory_limit(scene_size),
        trim_start_time: true,
        key_reduction_enabled: true,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(import_error)?;
    let json = json!({ "name": &*stack.element.name });
    let mut animation = Animation { model, budget, json, inputs: BTreeMap::new() };

    for node in &baked.nodes {
        for (path, keys) in [("translation", &node.translation_keys), ("scale", &node.scale_keys)] {
            let values = Stream::of(keys.iter().map(|key| vec3(key.value)));
            animation.add(node.typed_id, path, keys.iter().map(|key| key.time), &values)?;
        }
        // Of the two quaternions for a rotation, each key takes the one nearer to the last.
        let rotations = node.rotation_keys.iter().scan(Quat::IDENTITY, |last, key| {
            let rotation = quat(key.value);
            *last = if rotation.dot(*last) < 0.0 { -rotation } else { rotation };
            Some(last.to_array())
        });
        animation.add(
            node.typed_id,
            "rotation",
            node.rotation_keys.iter().map(|key| key.time),
            &Stream::of(rotations),
        )?;
    }
    animation.add_weights(scene, &baked)?;

    if !animation.json["channels"].is_null() {
        animation.model.push("animations", animation.json);
    }
    Ok(())
}

struct Animation<'a> {
    model: &'a mut Model,
    budget: &'a mut SizeBudget,
    json: Value,
    /// The accessors of key times, which most channels share.
    inputs: BTreeMap<Vec<u32>, usize>,
}

impl Animation<'_> {
    /// glTF animates all of a mesh's weights in one channel, so each is sampled at the keys of all.
    fn add_weights(&mut self, scene: &ufbx::Scene, baked: &ufbx::BakedAnim) -> Result<(), ImportError> {
        let curves: FxHashMap<u32, &[ufbx::BakedVec3]> = baked
            .elements
            .iter()
            .filter_map(|element| {
                Some((element.element_id, &*element.props.iter().find(|prop| prop.name == "DeformPercent")?.keys))
            })
            .filter(|(_, keys)| !keys.is_empty())
            .collect();
        for mesh in scene.meshes.iter().filter(|mesh| mesh.num_triangles > 0) {
            let channels = blend_channels(mesh);
            let curve = |channel: &ufbx::BlendChannel| curves.get(&channel.element.element_id).copied();
            let mut times: Vec<f64> =
                channels.iter().filter_map(|channel| curve(channel)).flatten().map(|key| key.time).collect();
            times.sort_by(f64::total_cmp);
            times.dedup();
            self.budget.spend(times.len(), channels.len())?;
            let weight = |channel: &ufbx::BlendChannel, time: f64| {
                curve(channel).map_or(channel.weight, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0) as f32
            };
            let values = times.iter().flat_map(|&time| channels.iter().map(move |channel| weight(channel, time)));
            let weights = Stream { width: channels.len(), values: values.collect() };
            for node in &mesh.element.instances {
                self.add(node.element.typed_id, "weights", times.iter().copied(), &weights)?;
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        node: u32,
        path: &str,
        times: impl Iterator<Item = f64>,
        values: &Stream,
    ) -> Result<(), ImportError> {
        // Times must start at zero or later and rise strictly, as 32-bit floats. Of equals, the last key stays.
        let times: Vec<f32> = times.map(|time| (time as f32).max(0.0) + 0.0).collect();
        let is_kept = |&key: &u32| times.get(key as usize + 1).is_none_or(|&next| next > times[key as usize]);
        let kept: Vec<u32> = (0..times.len() as u32).filter(is_kept).collect();
        if kept.is_empty() {
            return Ok(());
        }
        self.budget.spend(kept.len(), values.width + 1)?;
        let times = Stream { width: 1, values: times }.gather(&kept);
        let bits = times.values.iter().map(|time| time.to_bits()).collect();
        let input = *self.inputs.entry(bits).or_insert_with(|| self.model.push_array(times));
        let mut values = values.gather(&kept);
        if path == "weights" {
            values.width = 1;
        }
        let output = self.model.push_array(values);
        let sampler = json::push(&mut self.json["samplers"], json!({ "input": input, "output": output }));
        json::push(&mut self.json["channels"], json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        Ok(())
    }
}
