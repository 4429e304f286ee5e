//! Hides in glTF exactly what is hidden in an FBX.
//!
//! `KHR_node_visibility` always hides all that is below a node. FBX need not: `Show` is for one
//! node, and a child may decline to inherit `Visibility`. Where the two differ, the node's mesh and
//! light go on a new child, and only that is hidden.

use serde_json::json;
use ufbx::{Exporter, PropFlags};

use super::convert::{index_of, is_helper};
use crate::handlers::model::document::Model;
use crate::handlers::model::json;

pub(super) const EXTENSION: &str = "KHR_node_visibility";

/// Where the parts of one FBX node are among the glTF nodes.
#[derive(Clone, Copy)]
pub(super) struct NodeTargets {
    /// The node for its mesh and its light.
    pub content: usize,
    /// The node that its animated `Visibility` switches, if that can show anything.
    pub switch: Option<usize>,
}

/// Marks the hidden nodes of `model`, whose nodes have the numbers that ufbx gives them.
pub(super) fn apply(scene: &ufbx::Scene, model: &mut Model) -> Vec<NodeTargets> {
    let count = scene.nodes.len();
    // Blender hides each object alone, whatever its files say.
    let is_from_blender = matches!(scene.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
    let inherits = |node: &ufbx::Node| is_helper(node) || (!is_from_blender && is_on(node, "Visibility Inheritance"));
    let mut in_hidden_layer = vec![false; count];
    for node in scene.display_layers.iter().filter(|layer| !layer.visible).flat_map(|layer| &layer.nodes) {
        in_hidden_layer[index_of(node)] = true;
    }

    // ufbx lists parents before their children.
    let mut all_below_inherit = vec![true; count];
    for node in (0..count).rev().map(|index| &scene.nodes[index]) {
        if let Some(parent) = &node.parent {
            all_below_inherit[index_of(parent)] &= inherits(node) && all_below_inherit[index_of(node)];
        }
    }

    let mut states: Vec<State> = Vec::with_capacity(count);
    let mut targets = Vec::with_capacity(count);
    for (index, node) in scene.nodes.iter().enumerate() {
        let parent = node.parent.as_ref().and_then(|parent| states.get(index_of(parent))).copied().unwrap_or_default();
        // Maya saves whichever level its camera chose as the only visible one.
        let is_lod = node.parent.as_ref().is_some_and(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        let is_switched_off = in_hidden_layer[index] || (!is_on(node, "Visibility") && !is_lod);
        let is_invisible = is_switched_off || (inherits(node) && parent.is_invisible);
        let is_not_shown = !is_on(node, "Show") || (is_helper(node) && parent.is_not_shown);
        let needs_mark = is_switched_off || is_not_shown || (is_invisible && !parent.is_below_mark);

        let can_hide_all = node.children.is_empty() || (all_below_inherit[index] && !is_not_shown);
        let is_animated =
            node.element.props.find_prop("Visibility").is_some_and(|it| it.flags.has_any(PropFlags::ANIMATED));
        let has_content =
            node.mesh.is_some() || node.light.is_some() || node.attrib_type == ufbx::ElementType::NurbsSurface;
        let switch = if can_hide_all {
            Some(index)
        } else if has_content && (needs_mark || is_animated) {
            let child = model.push("nodes", json!({ "name": format!("{}_Content", &*node.element.name) }));
            json::push(&mut model.json["nodes"][index]["children"], child.into());
            Some(child)
        } else {
            None
        };
        if needs_mark && let Some(switch) = switch {
            model.json["nodes"][switch]["extensions"][EXTENSION] = json!({ "visible": false });
        }
        let is_below_mark = parent.is_below_mark || (needs_mark && can_hide_all);
        states.push(State { is_invisible, is_not_shown, is_below_mark });
        let follows_animation = !is_not_shown && !in_hidden_layer[index] && !is_lod;
        targets.push(NodeTargets {
            content: switch.unwrap_or(index),
            switch: if follows_animation { switch } else { None },
        });
    }
    targets
}

/// What a node passes on to its children.
#[derive(Clone, Copy, Default)]
struct State {
    /// Its `Visibility` is off, or an ancestor's that it inherits.
    is_invisible: bool,
    /// Its `Show` is off.
    is_not_shown: bool,
    /// In the glTF, it or an ancestor already hides everything below.
    is_below_mark: bool,
}

/// These properties are on unless the file says otherwise. For one that is animated but never
/// stated, ufbx makes up a value of zero.
fn is_on(node: &ufbx::Node, property: &str) -> bool {
    let stated = node.element.props.find_prop(property).filter(|prop| !prop.flags.has_any(PropFlags::SYNTHETIC));
    stated.is_none_or(|prop| prop.value_vec4.x != 0.0)
}
