//! An FBX mesh's blend shapes, as morph targets.
//!
//! A channel may pass through in-between shapes on the way to its full one. glTF has no such thing,
//! so each becomes a target too, and their weights are worked out from the channel's.

use std::rc::Rc;

use super::convert::vec3;
use crate::handlers::model::document::{Attributes, NORMAL, POSITION, Stream};

pub(super) struct MorphTarget<'a> {
    pub channel: &'a ufbx::BlendChannel,
    shape: &'a ufbx::BlendShape,
    is_in_between: bool,
    /// The channel's weights at which one shape, or none, applies alone. They rise, and include zero.
    stops: Rc<[f64]>,
    /// The one of `stops` that is this shape's.
    own_stop: f64,
}

impl<'a> MorphTarget<'a> {
    /// Each channel's full shape in order, and then the in-between shapes.
    pub fn all_of(mesh: &'a ufbx::Mesh) -> Vec<Self> {
        let mut targets = Vec::new();
        for channel in mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
            let mut stops: Vec<f64> = channel.keyframes.iter().map(|key| key.target_weight).chain([0.0]).collect();
            stops.sort_by(f64::total_cmp);
            stops.dedup();
            let stops: Rc<[f64]> = stops.into();
            for (index, key) in channel.keyframes.iter().enumerate() {
                let is_in_between = index + 1 < channel.keyframes.len();
                targets.push(Self {
                    channel,
                    shape: &key.shape,
                    is_in_between,
                    stops: stops.clone(),
                    own_stop: key.target_weight,
                });
            }
        }
        targets.sort_by_key(|target| target.is_in_between);
        targets
    }

    pub fn name(&self) -> String {
        let channel = &*self.channel.element.name;
        if self.is_in_between { format!("{channel}@{}", (self.own_stop * 100.0) as f32) } else { channel.to_owned() }
    }

    /// The channel's weight at which this shape applies alone, if it is an in-between shape.
    pub fn in_between_weight(&self) -> Option<f64> {
        self.is_in_between.then_some(self.own_stop)
    }

    /// This target's weight, when its channel has `channel_weight`.
    pub fn weight(&self, channel_weight: f64) -> f32 {
        if self.stops.len() < 2 {
            return channel_weight as f32;
        }
        // Past either end, the nearest pair of stops carries on.
        let above = self.stops.partition_point(|&stop| stop <= channel_weight).clamp(1, self.stops.len() - 1);
        let (low, high) = (self.stops[above - 1], self.stops[above]);
        let share = ((channel_weight - low) / (high - low)) as f32;
        if !share.is_finite() {
            0.0
        } else if self.own_stop == high {
            share
        } else if self.own_stop == low {
            1.0 - share
        } else {
            0.0
        }
    }

    /// The offsets of these control points.
    pub fn attributes(&self, points: &[usize]) -> Attributes {
        let slots: Vec<usize> =
            points.iter().map(|&point| ufbx::get_blend_shape_offset_index(self.shape, point) as usize).collect();
        let stream = |offsets: &[ufbx::Vec3]| {
            Stream::of(slots.iter().map(|&slot| offsets.get(slot).copied().map_or([0.0; 3], vec3)))
        };
        let mut attributes = Attributes::from([(POSITION.to_owned(), stream(&self.shape.position_offsets))]);
        if self.shape.normal_offsets.iter().any(|&offset| vec3(offset) != [0.0; 3]) {
            attributes.insert(NORMAL.to_owned(), stream(&self.shape.normal_offsets));
        }
        attributes
    }
}
