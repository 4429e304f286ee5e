//! FBX properties as JSON, for `extras.properties`.

use serde_json::{Map, Value, json};
use ufbx::{Prop, PropFlags, PropType};

/// The properties that a user added to an object.
pub(super) fn user_defined(element: &ufbx::Element) -> Map<String, Value> {
    // Maya marks these two of its own as the user's, on every mesh and every bone.
    let is_mayas = |prop: &Prop| matches!(&*prop.name, "currentUVSet" | "lockInfluenceWeights");
    collect(element, |prop| prop.flags.has_any(PropFlags::USER_DEFINED) && !is_mayas(prop))
}

/// Every property that the file states for an object.
pub(super) fn all(element: &ufbx::Element) -> Map<String, Value> {
    collect(element, |prop| !prop.flags.has_any(PropFlags::SYNTHETIC))
}

fn collect(element: &ufbx::Element, is_wanted: impl Fn(&Prop) -> bool) -> Map<String, Value> {
    let wanted = element.props.props.iter().filter(|prop| !prop.flags.has_any(PropFlags::HIDDEN) && is_wanted(prop));
    wanted.filter_map(|prop| Some((prop.name.to_string(), value(prop)?))).collect()
}

/// Whether a property holds several numbers.
pub(super) fn is_vector(prop: &Prop) -> bool {
    prop.flags.has_any(PropFlags::VALUE_VEC2 | PropFlags::VALUE_VEC3 | PropFlags::VALUE_VEC4)
        && !matches!(prop.type_, PropType::Boolean | PropType::Integer | PropType::Number)
}

fn value(prop: &Prop) -> Option<Value> {
    let ufbx::Vec4 { x, y, z, w } = prop.value_vec4;
    Some(match prop.type_ {
        PropType::Compound | PropType::Blob | PropType::Reference => return None,
        PropType::Boolean => (prop.value_int != 0).into(),
        PropType::Integer => prop.value_int.into(),
        PropType::String | PropType::DateTime => (*prop.value_str).into(),
        PropType::Unknown if !prop.value_str.is_empty() => (*prop.value_str).into(),
        PropType::ColorWithAlpha => json!([x, y, z, w]),
        _ if is_vector(prop) => json!([x, y, z]),
        _ => x.into(),
    })
}
