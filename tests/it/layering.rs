//! The shape of the source, as `docs/architecture.md` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// From the bottom up. A module may use those before it, and no other.
const LAYERS: &str = "model format runtime config query registry sidecar reconcile import tree cache catalog pack \
                      documents handlers engines workspace snapshot pass cook edit analysis sync ship revisions db \
                      wire http capi mcp cli";

/// Modules that stand side by side, and must not know of each other.
const STRANGERS: [&[&str]; 4] =
    [&["tree", "cache", "catalog"], &["pass", "cook"], &["edit", "analysis"], &["pass", "edit"]];

/// The modules in which no file may come to import itself, by way of others.
const WITHOUT_CYCLES: [&str; 11] = [
    "analysis",
    "cook",
    "documents",
    "edit",
    "handlers::model",
    "handlers::texture",
    "pass",
    "revisions",
    "ship",
    "snapshot",
    "sync",
];

/// The code of each module, without comments and unit tests, by its path: `edit::fix::damaged`.
fn modules() -> BTreeMap<String, String> {
    let mut modules = BTreeMap::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut modules);
    modules.retain(|name, _| !["lib", "main"].contains(&name.as_str()) && !name.ends_with("tests"));
    assert!(modules.contains_key("pass::list"), "the source was not found");
    modules
}

fn collect(folder: &Path, parent: &str, modules: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = match (parent, path.file_stem().unwrap().to_str().unwrap()) {
            (parent, "mod") => parent.to_owned(),
            ("", stem) => stem.to_owned(),
            (parent, stem) => format!("{parent}::{stem}"),
        };
        if path.is_dir() {
            collect(&path, &name, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            // A visibility is no import.
            modules.insert(name, Vec::from_iter(lines).join("\n").replace("pub(in crate::", "pub(in "));
        }
    }
}

/// For each module, the others that it names. A parent uses all its children.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let modules = modules();
    let paths = Regex::new(r"\b((?:crate|super)(?:::\w+)*)::(?:\{([^;]*)\};|(\w+))").unwrap();
    let mut imports: BTreeMap<_, _> = modules.keys().map(|name| (name.clone(), BTreeSet::new())).collect();
    for (name, code) in &modules {
        if let Some((parent, _)) = name.rsplit_once("::") {
            imports.get_mut(parent).unwrap().insert(name.clone());
        }
        for found in paths.captures_iter(code) {
            for item in found.get(2).or(found.get(3)).unwrap().as_str().split(',') {
                let item = item.split_whitespace().next().unwrap_or("self");
                let target = resolve(name, &format!("{}::{item}", &found[1]), &modules);
                imports.get_mut(name).unwrap().extend(target.filter(|target| target != name));
            }
        }
    }
    imports
}

/// The innermost module in a path that is written in `from`. The crate's root is `lib`.
fn resolve(from: &str, written: &str, modules: &BTreeMap<String, String>) -> Option<String> {
    let mut path: Vec<_> = from.split("::").collect();
    for part in written.split("::") {
        match part {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            name => path.push(name),
        }
    }
    let prefixes = (1..=path.len()).rev().map(|length| path[..length].join("::"));
    prefixes.into_iter().find(|prefix| modules.contains_key(prefix)).or_else(|| Some("lib".to_owned()))
}

fn top(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn imports_run_one_way() {
    let layers: Vec<_> = LAYERS.split_whitespace().collect();
    let rank = |module: &str| {
        // The root holds the public API, which only the front ends may use.
        let layer = if module == "lib" { "db" } else { top(module) };
        layers.iter().position(|known| *known == layer).unwrap_or_else(|| panic!("give `{layer}` a place in LAYERS"))
    };
    let mut faults = Vec::new();
    for (module, targets) in imports() {
        for target in targets.iter().filter(|target| top(target) != top(&module)) {
            let are_strangers = STRANGERS.iter().any(|set| set.contains(&top(&module)) && set.contains(&top(target)));
            if rank(target) > rank(&module) || are_strangers {
                faults.push(format!("{module} uses {target}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn files_do_not_import_each_other_in_a_circle() {
    let imports = imports();
    let mut faults = Vec::new();
    for start in imports.keys().filter(|name| WITHOUT_CYCLES.iter().any(|area| name.starts_with(area))) {
        let mut chains = vec![vec![start]];
        let mut seen = BTreeSet::new();
        while let Some(chain) = chains.pop() {
            for next in imports[chain[chain.len() - 1]].iter().filter(|next| top(next) == top(start)) {
                if next == start {
                    faults.push(format!("{chain:?}"));
                } else if next > start && seen.insert(next) {
                    chains.push([&chain[..], &[next]].concat());
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn modules_matching(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    modules().into_iter().filter(|(_, code)| pattern.is_match(code)).map(|(name, _)| name).collect()
}

#[test]
fn only_db_gives_assetdb_its_methods() {
    let owners = modules_matching(r"impl AssetDb\b");
    assert!(!owners.is_empty() && owners.iter().all(|module| top(module) == "db"), "{owners:?}");
}

#[test]
fn front_ends_reach_a_project_only_through_the_public_api() {
    const FRONT_ENDS: [&str; 4] = ["capi", "cli", "http", "mcp"];
    // Neither the vocabulary nor the system's limits know of a project.
    const ALLOWED: [&str; 3] = ["lib", "model", "tree::os"];
    let mut faults = Vec::new();
    for (module, targets) in imports().iter().filter(|(module, _)| FRONT_ENDS.contains(&top(module))) {
        let is_allowed = |target: &str| {
            ALLOWED.contains(&target) || FRONT_ENDS.contains(&top(target)) || ["wire", "runtime"].contains(&top(target))
        };
        faults.extend(targets.iter().filter(|to| !is_allowed(to)).map(|to| format!("{module} uses {to}")));
    }
    faults.extend(modules_matching(r"pub\(crate\) fn").into_iter().filter(|module| top(module) == "db"));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn code_asks_what_an_engine_can_do_and_not_which_it_is() {
    let mut modules = modules_matching(r"ProjectKind::(Native|Unity|Godot|\*|\{)");
    assert!(modules.contains(&"engines::unity".to_owned()));
    modules.retain(|module| top(module) != "engines");
    assert!(modules.len() <= 4, "{modules:?}");
}
