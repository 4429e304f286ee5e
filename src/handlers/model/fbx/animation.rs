//! Bakes an FBX animation stack, with its layers, pivots and Euler curves, into linear glTF channels.

use std::collections::BTreeMap;

use glam::Quat;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::convert::{index_of, quat, vec3};
use super::load::{import_error, memory_limit};
use super::morphs::MorphTarget;
use super::visibility::{self, NodeTargets};
use super::{geometry, properties};
use crate::handlers::model::document::{Model, SizeBudget, Stream};
use crate::handlers::model::json;
use crate::import::ImportError;

/// Adds the animation to `model`, unless it moves nothing.
pub(super) fn read(
    scene: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    targets: &[NodeTargets],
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
            animation.add(node.typed_id as usize, path, keys.iter().map(|key| key.time), &values)?;
        }
        // Of the two quaternions for a rotation, each key takes the one nearer to the last.
        let rotations = node.rotation_keys.iter().scan(Quat::IDENTITY, |last, key| {
            let rotation = quat(key.value);
            *last = if rotation.dot(*last) < 0.0 { -rotation } else { rotation };
            Some(last.to_array())
        });
        animation.add(
            node.typed_id as usize,
            "rotation",
            node.rotation_keys.iter().map(|key| key.time),
            &Stream::of(rotations),
        )?;
    }
    animation.add_weights(scene, &baked, targets)?;
    animation.add_properties(scene, stack, &baked, targets)?;

    // glTF wants at least one channel, so the root holds still.
    if animation.json["channels"].is_null() && !animation.json["extras"].is_null() {
        let at_rest = Stream::of([vec3(scene.root_node.local_transform.translation)]);
        animation.add(index_of(&scene.root_node), "translation", [0.0].into_iter(), &at_rest)?;
    }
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
    fn add_weights(
        &mut self,
        scene: &ufbx::Scene,
        baked: &ufbx::BakedAnim,
        targets: &[NodeTargets],
    ) -> Result<(), ImportError> {
        let curves: FxHashMap<u32, &[ufbx::BakedVec3]> = baked
            .elements
            .iter()
            .filter_map(|element| {
                Some((element.element_id, &*element.props.iter().find(|prop| prop.name == "DeformPercent")?.keys))
            })
            .filter(|(_, keys)| !keys.is_empty())
            .collect();
        for mesh in scene.meshes.iter().filter(|mesh| geometry::is_drawn(mesh)) {
            let morphs = MorphTarget::all_of(mesh);
            let curve = |morph: &MorphTarget<'_>| curves.get(&morph.channel.element.element_id).copied();
            let mut times = Vec::new();
            for morph in &morphs {
                let keys = curve(morph).unwrap_or_default();
                self.budget.spend(keys.len(), 2)?;
                match morph.in_between_weight() {
                    Some(weight) => times.extend(crossing_times(keys, weight * 100.0)),
                    None => times.extend(keys.iter().map(|key| key.time)),
                }
            }
            times.sort_by(f64::total_cmp);
            times.dedup();
            self.budget.spend(times.len(), morphs.len())?;
            let weight = |morph: &MorphTarget<'_>, time: f64| {
                morph.weight(
                    curve(morph).map_or(morph.channel.weight, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0),
                )
            };
            let values = times.iter().flat_map(|&time| morphs.iter().map(move |morph| weight(morph, time)));
            let weights = Stream { width: morphs.len(), values: values.collect() };
            for node in &mesh.element.instances {
                self.add(targets[index_of(node)].content, "weights", times.iter().copied(), &weights)?;
            }
        }
        Ok(())
    }

    /// Every animated property that is neither a transform nor a blend shape's weight.
    fn add_properties(
        &mut self,
        scene: &ufbx::Scene,
        stack: &ufbx::AnimStack,
        baked: &ufbx::BakedAnim,
        targets: &[NodeTargets],
    ) -> Result<(), ImportError> {
        for baked in &baked.elements {
            let element = &scene.elements[baked.element_id as usize];
            for property in &baked.props {
                match (element.type_, &*property.name) {
                    (ufbx::ElementType::BlendChannel, "DeformPercent") => {}
                    (ufbx::ElementType::Node, "Visibility") => {
                        if let Some(node) = targets[element.typed_id as usize].switch {
                            self.add_visibility(node, visibility_keys(stack, element))?;
                        }
                    }
                    _ => self.add_curve(element, property)?,
                }
            }
        }
        Ok(())
    }

    fn add_visibility(&mut self, node: usize, mut changes: Vec<(f64, bool)>) -> Result<(), ImportError> {
        changes.dedup_by_key(|(_, is_visible)| *is_visible);
        let at_rest = self.model.json["nodes"][node]["extensions"][visibility::EXTENSION]["visible"] != false;
        // Maya keys the visibility of every node that it bakes.
        if changes.iter().all(|&(_, is_visible)| is_visible == at_rest) {
            return Ok(());
        }
        let Some((input, kept)) = self.add_times(changes.iter().map(|(time, _)| *time), 1)? else { return Ok(()) };
        let output = self.model.push_bytes(kept.iter().map(|&key| u8::from(changes[key as usize].1)).collect());
        // A pointer must lead to an object that exists.
        self.model.json["nodes"][node]["extensions"][visibility::EXTENSION] = json!({ "visible": at_rest });
        let pointer = format!("/nodes/{node}/extensions/{}/visible", visibility::EXTENSION);
        self.add_channel(
            json!({ "input": input, "output": output, "interpolation": "STEP" }),
            json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } }),
        );
        Ok(())
    }

    /// Keeps a curve that no glTF channel can drive under `extras.curves`, in the FBX's own terms.
    fn add_curve(&mut self, element: &ufbx::Element, property: &ufbx::BakedProp) -> Result<(), ImportError> {
        let values = if element.props.find_prop(&property.name).is_some_and(properties::is_vector) {
            Stream::of(property.keys.iter().map(|key| vec3(key.value)))
        } else {
            Stream::of(property.keys.iter().map(|key| [key.value.x as f32]))
        };
        if property.constant_value || !values.values.iter().all(|value| value.is_finite()) {
            return Ok(());
        }
        let Some((input, kept)) = self.add_times(property.keys.iter().map(|key| key.time), values.width)? else {
            return Ok(());
        };
        let output = self.model.push_array(values.gather(&kept));
        // A light or a camera is known by its node.
        let object = element.instances.first().map_or(element, |node| &node.element);
        let curve = json!({ "object": &*object.name, "property": &*property.name, "input": input, "output": output });
        json::push(&mut self.json["extras"]["curves"], curve);
        Ok(())
    }

    fn add(
        &mut self,
        node: usize,
        path: &str,
        times: impl Iterator<Item = f64>,
        values: &Stream,
    ) -> Result<(), ImportError> {
        let Some((input, kept)) = self.add_times(times, values.width)? else { return Ok(()) };
        let mut values = values.gather(&kept);
        if path == "weights" {
            values.width = 1;
        }
        let output = self.model.push_array(values);
        self.add_channel(json!({ "input": input, "output": output }), json!({ "node": node, "path": path }));
        Ok(())
    }

    fn add_channel(&mut self, sampler: Value, target: Value) {
        let sampler = json::push(&mut self.json["samplers"], sampler);
        json::push(&mut self.json["channels"], json!({ "sampler": sampler, "target": target }));
    }

    /// Gives the accessor of the times, and which keys it has; `None` if there are no keys.
    fn add_times(
        &mut self,
        times: impl Iterator<Item = f64>,
        value_width: usize,
    ) -> Result<Option<(usize, Vec<u32>)>, ImportError> {
        // Times must start at zero or later and rise strictly, as 32-bit floats. Of equals, the last key stays.
        let times: Vec<f32> = times.map(|time| (time as f32).max(0.0) + 0.0).collect();
        let is_kept = |&key: &u32| times.get(key as usize + 1).is_none_or(|&next| next > times[key as usize]);
        let kept: Vec<u32> = (0..times.len() as u32).filter(is_kept).collect();
        if kept.is_empty() {
            return Ok(None);
        }
        self.budget.spend(kept.len(), value_width + 1)?;
        let times = Stream { width: 1, values: times }.gather(&kept);
        let bits = times.values.iter().map(|time| time.to_bits()).collect();
        let input = *self.inputs.entry(bits).or_insert_with(|| self.model.push_array(times));
        Ok(Some((input, kept)))
    }
}

/// The keys of a node's `Visibility`, from the top layer that has any. Baking is no use here: it
/// adds the layers up, and takes a layer without keys as zero.
fn visibility_keys(stack: &ufbx::AnimStack, node: &ufbx::Element) -> Vec<(f64, bool)> {
    let layers = stack.layers.iter().filter(|layer| layer.weight > 0.0 || layer.weight_is_animated);
    let mut curves =
        layers.filter_map(|layer| layer.find_anim_prop(node, "Visibility")?.anim_value.curves[0].as_deref());
    let Some(curve) = curves.rfind(|curve| !curve.keyframes.is_empty()) else { return Vec::new() };
    // As `trim_start_time` does for the baked keys.
    let start = stack.anim.time_begin.max(0.0);
    curve.keyframes.iter().map(|key| (key.time - start, key.value > 0.0)).collect()
}

/// When a linear curve passes through `value`, between its keys.
fn crossing_times(keys: &[ufbx::BakedVec3], value: f64) -> impl Iterator<Item = f64> {
    keys.windows(2).filter_map(move |pair| {
        let share = (value - pair[0].value.x) / (pair[1].value.x - pair[0].value.x);
        (share > 0.0 && share < 1.0).then_some(pair[0].time + share * (pair[1].time - pair[0].time))
    })
}
