//! Reading and editing glTF's JSON without trusting its shape.
//!
//! Recursion here is bounded, because the JSON parser refuses more than 128 levels.

use serde_json::{Map, Value};

pub(super) fn object() -> Value {
    Value::Object(Map::new())
}

/// A whole number from zero up. glTF allows `1.0` for `1`.
pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

/// The items of a list; none if it is absent.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn items_mut(list: &mut Value) -> &mut [Value] {
    list.as_array_mut().map_or(&mut [], Vec::as_mut_slice)
}

pub(super) fn indices(list: &Value) -> impl Iterator<Item = usize> {
    items(list).iter().filter_map(index)
}

pub(super) fn float(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

pub(super) fn floats<const N: usize>(list: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|at| float(&list[at], default[at]))
}

/// Appends to a list that may be absent, and gives the new index.
pub(super) fn push(list: &mut Value, item: Value) -> usize {
    let Value::Array(items) = list else {
        *list = Value::Array(vec![item]);
        return 0;
    };
    items.push(item);
    items.len() - 1
}

/// Takes a member out; null if it is absent.
pub(super) fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|members| members.shift_remove(key)).unwrap_or_default()
}

/// The object under `key`, made if need be. Anything else that was there moves to its `value`.
pub(super) fn object_at<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    let member = &mut parent[key];
    if !member.is_object() {
        let other = std::mem::replace(member, object());
        if !other.is_null() {
            member["value"] = other;
        }
    }
    member
}

/// Visits what `path` leads to. Its steps are separated by `/`, and `*` stands for every item or member.
pub(super) fn visit<E>(value: &mut Value, path: &str, f: &mut dyn FnMut(&mut Value) -> Result<(), E>) -> Result<(), E> {
    match (path.split_once('/').unwrap_or((path, "")), value) {
        (("", _), value) => f(value),
        (("*", rest), Value::Array(items)) => items.iter_mut().try_for_each(|item| visit(item, rest, f)),
        (("*", rest), Value::Object(members)) => members.values_mut().try_for_each(|member| visit(member, rest, f)),
        ((key, rest), value) => value.get_mut(key).map_or(Ok(()), |member| visit(member, rest, f)),
    }
}

/// Visits every member at any depth. `extras` belong to the user, and are not entered.
pub(super) fn for_each_member(value: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| for_each_member(item, visit)),
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| *key != "extras") {
                visit(key, member);
                for_each_member(member, visit);
            }
        }
        _ => {}
    }
}

/// Whether there is a member named `wanted` at any depth.
pub(super) fn has_member(value: &Value, wanted: &str) -> bool {
    let mut is_found = false;
    for_each_member(value, &mut |key, _| is_found |= key == wanted);
    is_found
}

/// The set of texture coordinates that a material's texture uses.
pub(super) fn texcoord_set(texture: &Value) -> usize {
    index(&texture["extensions"]["KHR_texture_transform"]["texCoord"]).or(index(&texture["texCoord"])).unwrap_or(0)
}
