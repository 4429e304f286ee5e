//! The hand-kept header says what the library does. `.ci/checks/capi.sh` calls it from C++ and C#.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The header, without comments and preprocessor lines.
fn header() -> String {
    let text = include_str!("../../include/assetdb.h");
    let code: String = text.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect();
    code.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" ")
}

/// All of `src/capi`, without comments.
fn library() -> String {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/capi")).unwrap();
    let text: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ")
}

/// For each `{marker}name{open}a, b{close}` in `code`: the name, and what `read` makes of the items.
fn declarations(
    code: &str,
    marker: &str,
    [open, separator, close]: [char; 3],
    read: fn(&str) -> Vec<String>,
) -> BTreeMap<String, Vec<String>> {
    let declaration = |text: &str| {
        let (name, rest) = text.split_once(open)?;
        let name = Some(name.trim()).filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))?;
        let items = rest.split_once(close)?.0.split(separator).map(str::trim);
        Some((
            name.to_lowercase().replace('_', ""),
            items.filter(|item| !["", "void"].contains(item)).flat_map(read).collect(),
        ))
    };
    code.match_indices(marker).filter_map(|(at, _)| declaration(&code[at + marker.len()..])).collect()
}

/// `const char *path` is `pointer path`, and `size_t limit` is `usize limit`.
fn c_variable(text: &str) -> Vec<String> {
    let (kind, name) = text.rsplit_once([' ', '*']).unwrap();
    vec![match kind {
        _ if text.contains('*') => format!("pointer {name}"),
        // The length of an array is part of a single field in Rust, so it has no name there.
        "size_t" if name.ends_with("count") => "count".to_owned(),
        "size_t" => format!("usize {name}"),
        "double" => format!("f64 {name}"),
        _ => format!("{} {name}", kind.replace("uint", "u").replace("_t", "")),
    }]
}

fn rust_variable(text: &str) -> Vec<String> {
    let (name, kind) = text.trim_start_matches("r#").split_once(": ").unwrap();
    match kind {
        _ if name.starts_with('_') => vec![],
        "usize" if name == "count" => vec![name.to_owned()],
        "u32" | "u64" | "usize" | "f64" => vec![format!("{kind} {name}")],
        _ if kind.starts_with("Array<") => vec![format!("pointer {name}"), "count".to_owned()],
        _ => vec![format!("pointer {name}")],
    }
}

#[test]
fn the_header_declares_every_function_with_its_parameters() {
    let declared = declarations(&header(), "assetdb_", ['(', ',', ')'], c_variable);
    let exported = declarations(&library(), "extern \"C\" fn assetdb_", ['(', ',', ')'], rust_variable);

    assert!(declared.contains_key("open"));
    assert_eq!(declared, exported);
}

#[test]
fn the_header_lays_out_every_struct_as_the_library_does() {
    let declared = declarations(&header(), "typedef struct assetdb_", ['{', ';', '}'], c_variable);
    let defined =
        declarations(&library().replace("pub(super) ", ""), "#[repr(C)] struct ", ['{', ',', '}'], rust_variable);

    assert!(declared.contains_key("asset"));
    assert_eq!(declared, defined);
}

#[test]
fn status_codes_and_flags_have_the_same_numbers_on_both_sides() {
    let constant = |text: &str| vec![text.replace("ASSETDB_", "").replace('_', "").to_lowercase()];
    let declared = declarations(&header(), "typedef enum assetdb_", ['{', ',', '}'], constant);
    let (widener, codes) = declared["status"].split_last().unwrap();
    assert_eq!(widener, "statusmaxenum = 0x7fffffff");
    assert_eq!(codes, declarations(&library(), " enum ", ['{', ',', '}'], constant)["status"]);

    for flag in include_str!("../../include/assetdb.h").lines().filter_map(|line| line.strip_prefix("#define ASSETDB_"))
    {
        if let [name, value, ..] = flag.split_whitespace().collect::<Vec<_>>()[..] {
            assert!(library().contains(&format!("const {name}: u32 = {};", value.trim_end_matches('u'))), "{name}");
        }
    }
}

#[test]
fn the_csharp_binding_declares_and_calls_every_function() {
    let native = include_str!("../../examples/csharp/NativeMethods.cs");
    let imported = declarations(&native.replace('\n', " "), " assetdb_", ['(', ',', ')'], |item| vec![item.to_owned()]);
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/csharp")).unwrap();
    let binding: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let binding = binding.replace('_', "");

    for (name, parameters) in declarations(&header(), "assetdb_", ['(', ',', ')'], c_variable) {
        assert_eq!(imported.get(&name).map(Vec::len), Some(parameters.len()), "{name}");
        let mentions = regex::Regex::new(&format!(r"\bassetdb{name}\b")).unwrap().find_iter(&binding).count();
        assert!(mentions > 1, "{name} is never called");
    }
}
