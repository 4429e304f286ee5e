//! WGSL and GLSL to SPIR-V.

use std::process::Command;

use assetdb::ProblemCode::{ImportFailed, Unsupported};
use assetdb::runtime::Shader;
use assetdb::{AssetType, Status};

use crate::cooking::{assert_no_panics, assert_problem, damage, run};
use crate::support::TestProject;

const SPRITE_WGSL: &str = r"
#include <lib/light.wgsl>
struct Camera { view: mat4x4<f32> }
@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var albedo: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }
@vertex fn vertex(@location(0) at: vec3f) -> Varyings { return Varyings(camera.view * vec4f(at, 1.0), at.xy); }
@fragment fn fragment(in: Varyings) -> @location(0) vec4f { return textureSample(albedo, bilinear, in.uv) * light(); }
";
const LIT_FRAG: &str = r#"#version 450
#extension GL_GOOGLE_include_directive : require
#include "lib/math.glsl"
layout(set = 1, binding = 2) uniform sampler2D albedo;
layout(set = 1, binding = 3) uniform sampler2DShadow shadow;
layout(push_constant) uniform Push { vec4 tint; } push;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = texture(albedo, uv) * push.tint * SQUARE(texture(shadow, vec3(uv, 0.5))); }
"#;
const GALLERY: [(&str, &str); 9] = [
    ("lib/light.wgsl", "fn light() -> vec4f { return vec4f(0.5); }"),
    ("lib/math.glsl", "#pragma once\n#define SQUARE(x) ((x) * (x))\n// void main() is elsewhere\n"),
    ("fx/sprite.wgsl", SPRITE_WGSL),
    ("lit.frag", LIT_FRAG),
    ("lit.vert", "#version 450\nlayout(location = 0) in vec3 at;\nvoid main() { gl_Position = vec4(at, 1); }"),
    ("quad.glsl", "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }"),
    (
        "count.comp",
        "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer Counts { uint counts[]; };\n\
         void main() { counts[gl_GlobalInvocationID.x] += 1u; }",
    ),
    (
        "count.wgsl",
        "@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;\nvar<workgroup> seen: array<u32, 8>;\n\
         @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { seen[i] = i; \
         workgroupBarrier(); atomicAdd(&total, seen[0]); }",
    ),
    (
        "wave.wgsl",
        "@group(0) @binding(0) var<storage, read_write> sum: u32;\n\
         @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { sum = subgroupAdd(i); }",
    ),
];

fn gallery() -> TestProject {
    let project = TestProject::new();
    for (name, text) in GALLERY {
        project.write(&format!("Assets/{name}"), text);
    }
    project
}

fn words(payload: &[u8]) -> Vec<u32> {
    Shader::parse(payload).unwrap().words
}

/// The execution model of each entry point: 0 is vertex, 4 fragment and 5 compute.
fn stages(payload: &[u8]) -> Vec<u32> {
    const ENTRY_POINT: u32 = 15;
    let words = words(payload);
    let starts =
        std::iter::successors(Some(5), |&at| Some(at + (words[at] >> 16) as usize).filter(|&next| next < words.len()));
    starts.filter(|&at| words[at] & 0xFFFF == ENTRY_POINT).map(|at| words[at + 1]).collect()
}

fn has_constant(payload: &[u8], value: f32) -> bool {
    words(payload).contains(&value.to_bits())
}

fn fragment(before: &str, value: &str) -> String {
    format!("#version 450\n{before}\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = vec4({value}); }}\n")
}

#[test]
fn programs_are_compiled_and_include_only_files_are_not() {
    let project = gallery();

    let report = project.sync();

    assert_eq!((report.imported, report.problems), (7, vec![]));
    for (name, wanted) in
        [("fx/sprite.wgsl", &[0, 4][..]), ("lit.frag", &[4]), ("quad.glsl", &[0]), ("count.comp", &[5])]
    {
        assert_eq!(stages(&project.cooked(&format!("Assets/{name}"))), wanted, "{name}");
    }
    let include = project.db().info("Assets/lib/math.glsl").unwrap();
    assert_eq!((include.asset.status, include.artifact), (Status::UpToDate, None));
    assert_eq!(project.db().users("Assets/lib/math.glsl").unwrap()[0].path, "Assets/lit.frag");
}

#[test]
#[ignore = "needs spirv-val"]
fn khronos_validator_passes_every_shader_with_and_without_names() {
    let project = gallery();
    project.write("Assets.toml", "[variants.debug]\ndebugNames = true\n").sync();
    let programs =
        project.assets_of(AssetType::Shader).into_iter().filter(|asset| !asset.path.as_str().contains("lib/"));

    for (program, variant) in programs.flat_map(|asset| [(asset.clone(), None), (asset, Some("debug"))]) {
        let file = project.path("out.spv");
        project.db().extract(&program, variant, &file).unwrap();
        let target = if program.path == "Assets/wave.wgsl" { "vulkan1.2" } else { "vulkan1.0" };
        run(Command::new("spirv-val").args(["--target-env", target]).arg(&file));

        if program.path == "Assets/lit.frag" {
            let text = run(Command::new("spirv-dis").arg(&file));
            assert_eq!((text.matches("DescriptorSet 1").count(), text.matches("Binding 2").count()), (4, 2), "{text}");
            assert_eq!(text.contains("\"albedo\""), variant.is_some());
        }
    }
}

#[test]
fn an_include_three_levels_down_cooks_its_shader_again() {
    let project = TestProject::new();
    project.write("Assets/a.frag", fragment("#include \"one/1.glsl\"", "GLOW"));
    project.write("Assets/other.frag", fragment("", "1"));
    project
        .write("Assets/one/1.glsl", "#include \"../two/2.inc\"\n")
        .write("Assets/two/2.inc", "#include \"3.glsl\"\n");
    project.write("Assets/two/3.glsl", "const float GLOW = 0.25;").sync();

    let report = project.write("Assets/two/3.glsl", "const float GLOW = 0.75;").sync();

    assert_eq!(report.imported, 1);
    assert!(has_constant(&project.cooked("Assets/a.frag"), 0.75));
}

#[test]
fn defines_choose_branches_and_give_values_in_both_languages() {
    let project = TestProject::new();
    let choice = "#if defined(FOG) && LEVEL > 1\n#define VALUE DEPTH\n#elif !defined FOG\n#define VALUE 0.25\n#else\n#define VALUE 0.5\n#endif";
    let wgsl = format!("{choice}\n@fragment fn main() -> @location(0) vec4f {{ return vec4f(VALUE); }}");
    for (path, text) in [("Assets/a.frag", fragment(choice, "VALUE")), ("Assets/a.wgsl", wgsl)] {
        for (defines, value) in
            [("[]", 0.25), ("[FOG]", 0.5), ("[FOG, LEVEL=2, DEPTH=7.5]", 7.5), ("{FOG: 1, LEVEL: 3, DEPTH: 8.5}", 8.5)]
        {
            assert!(
                has_constant(&project.cook(path, &text, &format!("defines: {defines}")), value),
                "{path} with {defines}"
            );
        }
    }
    let tuned = "override GAIN: f32 = 1.5;\n@fragment fn main() -> @location(0) vec4f { return vec4f(GAIN); }";
    assert!(has_constant(&project.cook("Assets/b.wgsl", tuned, ""), 1.5));
    assert!(has_constant(&project.cook("Assets/b.wgsl", tuned, "defines: [GAIN=2.5]"), 2.5));
}

#[test]
fn a_plain_glsl_file_takes_its_stage_from_a_setting_or_a_pragma() {
    let project = TestProject::new();
    let stage =
        |text: &str, settings| stages(&project.cook("Assets/a.glsl", format!("#version 450\n{text}"), settings));

    assert_eq!(stage("void main() {}", ""), [4]);
    assert_eq!(stage("void main() {}", "stage: Compute"), [5]);
    assert_eq!(stage("#pragma shader_stage(compute)\nvoid main() {}", ""), [5]);
}

#[test]
fn an_error_is_reported_at_the_file_and_line_that_hold_it() {
    let project = TestProject::new();
    project.write("Assets/good.glsl", "/* one\ntwo */\nconst float A = 1.0;\n");
    project.write("Assets/bad.glsl", "\n\nfloat f() { return nothing; }\n");
    project.write("Assets/bad.wgsl", "\nfn f() -> f32 { return 1.0 }\n");
    project.write("Assets/inside.frag", fragment("#include \"bad.glsl\"", "1"));
    project.write("Assets/after.frag", fragment("#include \"good.glsl\"", "B"));
    project.write("Assets/inside.wgsl", "#include \"bad.wgsl\"\n@compute @workgroup_size(1) fn main() {}");
    project.write("Assets/types.wgsl", "@fragment fn main() -> @location(0) vec4f {\n\n  return true;\n}");
    project.write("Assets/open.frag", fragment("#ifdef A", "1"));

    let report = project.sync();

    for (name, place) in [
        ("inside.frag", "Assets/bad.glsl:3:"),
        ("after.frag", "Assets/after.frag:4:"),
        ("inside.wgsl", "Assets/bad.wgsl:2:"),
        ("types.wgsl", "Assets/types.wgsl:3:"),
        ("open.frag", "Assets/open.frag:2:"),
    ] {
        assert_problem(&report, &format!("Assets/{name}"), ImportFailed, place);
    }
}

#[test]
fn a_missing_include_fails_until_it_arrives() {
    let project = TestProject::new();
    project.write("Assets/a.frag", fragment("#include \"late.glsl\"", "LATE"));
    assert_problem(&project.sync(), "Assets/a.frag", ImportFailed, "late.glsl does not exist");

    let report = project.write("Assets/late.glsl", "#define LATE 1.0").sync();

    assert_eq!((report.imported, report.problems), (1, vec![]));
}

#[test]
fn a_cycle_prints_its_chain_but_guarded_includes_may_name_each_other() {
    let project = TestProject::new();
    project.write("Assets/a.frag", fragment("#include \"b.glsl\"", "1"));
    project.write("Assets/b.glsl", "#include \"c.glsl\"").write("Assets/c.glsl", "#include \"b.glsl\"");
    assert_problem(&project.sync(), "Assets/a.frag", ImportFailed, "Assets/b.glsl -> Assets/c.glsl -> Assets/b.glsl");

    project.write("Assets/b.glsl", "#ifndef B\n#define B\n#include \"c.glsl\"\n#endif");

    assert_eq!(project.sync().problems, []);
}

#[test]
fn a_file_saved_on_windows_compiles_to_the_same_bytes() {
    let project = gallery();
    let plain = project.cook("Assets/lit.frag", LIT_FRAG, "");
    let windows = format!("\u{FEFF}{}", LIT_FRAG.replace('\n', "\r\n").replace("lib/", "lib\\"));

    assert_eq!(project.cook("Assets/lit.frag", &windows, ""), plain);
    assert_eq!(
        project.cook("Assets/lit.frag", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), ""),
        plain
    );
}

#[test]
fn what_naga_lacks_is_a_warning_that_names_the_way_out() {
    let project = TestProject::new();
    project.write("Assets/a.geom", "#version 450\nvoid main() {}");
    project.write("Assets/old.frag", "#version 120\nvoid main() { gl_FragColor = vec4(1); }");
    project.write("Assets/bevy.wgsl", "#import bevy_pbr::mesh\n@fragment fn main() {}");

    let report = project.sync();

    for path in ["Assets/a.geom", "Assets/old.frag", "Assets/bevy.wgsl"] {
        assert_problem(&report, path, Unsupported, "[[commands]]");
    }
    assert!(!report.has_errors());
}

#[test]
fn runaway_and_damaged_text_fails_alone() {
    let project = gallery();
    let doubling: String = (0..40).map(|at| format!("#define M{at} M{0} + M{0}\n", at + 1)).collect();
    project.write("Assets/bomb.wgsl", format!("{doubling}const A = M0;\n@fragment fn main() {{}}"));
    project.write("Assets/bomb.frag", fragment(&doubling, "M0"));
    let twice = "#define TWICE(x) (x + x)\n#define FOUR(x) TWICE(TWICE(x))";
    project.write("Assets/calls.frag", fragment(twice, &format!("{}1{}", "FOUR(\n".repeat(20), ")".repeat(20))));
    project.write("Assets/deep.frag", fragment("", &format!("{}1{}", "(".repeat(5000), ")".repeat(5000))));
    damage(&project, "a.frag", LIT_FRAG.as_bytes());
    damage(&project, "a.wgsl", SPRITE_WGSL.as_bytes());

    let report = project.sync();

    assert_problem(&report, "Assets/bomb.wgsl", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/bomb.frag", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/calls.frag", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/deep.frag", ImportFailed, "more than 128 deep");
    assert_no_panics(&report);
    assert_eq!(project.db().asset("Assets/lit.frag").unwrap().status, Status::UpToDate);
}

#[test]
fn one_worker_or_eight_give_the_same_bytes() {
    gallery().assert_same_bytes_for_any_workers();
}
