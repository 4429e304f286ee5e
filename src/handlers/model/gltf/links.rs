//! Checks that a glTF's objects point at each other properly, so that later steps need not.

use serde_json::Value;

use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::ImportError;

/// Lists of objects, which later steps add members to.
const LISTS: [&str; 9] =
    ["scenes", "nodes", "meshes", "meshes/*/primitives", "materials", "images", "textures", "skins", "animations"];

/// Where indices are, and the list that they point into.
const LINKS: [(&str, &str); 12] = [
    ("scene", "scenes"),
    ("scenes/*/nodes/*", "nodes"),
    ("nodes/*/children/*", "nodes"),
    ("nodes/*/mesh", "meshes"),
    ("nodes/*/skin", "skins"),
    ("nodes/*/camera", "cameras"),
    ("skins/*/joints/*", "nodes"),
    ("skins/*/skeleton", "nodes"),
    ("meshes/*/primitives/*/material", "materials"),
    ("textures/*/source", "images"),
    ("textures/*/sampler", "samplers"),
    ("animations/*/channels/*/target/node", "nodes"),
];

pub(super) fn check(root: &mut Value) -> Result<(), ImportError> {
    for path in LISTS {
        json::visit(root, path, &mut |list| match list.as_array() {
            Some(items) if items.iter().all(Value::is_object) => Ok(()),
            _ => Err(damaged(format!("`{path}` is not a list of objects"))),
        })?;
    }
    for (path, list) in LINKS {
        let count = json::items(&root[list]).len();
        json::visit(root, path, &mut |link| match json::index(link) {
            Some(index) if index < count => Ok(()),
            _ => Err(damaged(format!("`{path}` is {link}, but there are {count} {list}"))),
        })?;
    }
    check_forest(json::items(&root["nodes"]))
}

fn check_forest(nodes: &[Value]) -> Result<(), ImportError> {
    let mut has_parent = vec![false; nodes.len()];
    for child in nodes.iter().flat_map(|node| json::indices(&node["children"])) {
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(damaged(format!("node {child} has more than one parent")));
        }
    }
    let mut pending: Vec<usize> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
    let mut reached = 0;
    while let Some(node) = pending.pop() {
        reached += 1;
        pending.extend(json::indices(&nodes[node]["children"]));
    }
    if reached < nodes.len() { Err(damaged("its nodes form a cycle")) } else { Ok(()) }
}
