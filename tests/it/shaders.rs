//! GLSL, HLSL and WGSL to SPIR-V.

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

/// A shader for each further stage and for features of later Vulkans: its name, what follows
/// `#version 460`, its execution model, and the minor number of the SPIR-V that it needs.
const ADVANCED: [(&str, &str, u32, u8); 14] = [
    ("a.tesc", "layout(vertices = 3) out;\nvoid main() { gl_out[gl_InvocationID].gl_Position = vec4(1); }", 1, 0),
    ("a.tese", "layout(triangles) in;\nvoid main() { gl_Position = vec4(gl_TessCoord, 1); }", 2, 0),
    (
        "a.geom",
        "layout(points) in;\nlayout(points, max_vertices = 1) out;\nvoid main() { gl_Position = vec4(1); EmitVertex(); }",
        3,
        0,
    ),
    ("a.task", "#extension GL_EXT_mesh_shader : require\nvoid main() { EmitMeshTasksEXT(1, 1, 1); }", 5364, 5),
    (
        "a.mesh",
        "#extension GL_EXT_mesh_shader : require\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;\n\
         void main() { SetMeshOutputsEXT(0, 0); }",
        5365,
        5,
    ),
    ("a.rgen", RAY_STAGE, 5313, 5),
    ("a.rint", RAY_STAGE, 5314, 5),
    ("a.rahit", RAY_STAGE, 5315, 5),
    ("a.rchit", RAY_STAGE, 5316, 5),
    ("a.rmiss", RAY_STAGE, 5317, 5),
    ("a.rcall", RAY_STAGE, 5318, 5),
    ("wave.comp", SUBGROUPS, 5, 3),
    (
        "ordered.comp",
        "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\nvoid main() {}",
        5,
        3,
    ),
    ("instanced.vert", "void main() { gl_Position = vec4(gl_BaseInstance); }", 0, 0),
];
const RAY_STAGE: &str = "#extension GL_EXT_ray_tracing : require\nvoid main() { uvec3 at = gl_LaunchIDEXT; }";
const SUBGROUPS: &str = "#extension GL_KHR_shader_subgroup_arithmetic : require\n\
    layout(binding = 0) buffer Sums { uint sum; };\nvoid main() { atomicAdd(sum, subgroupAdd(1u)); }";
const LIT_HLSL: &str = r#"#include "lib/tint.hlsli"
[[vk::binding(1)]] Texture2D albedo;
[[vk::binding(2)]] SamplerState bilinear;
[[vk::binding(3)]] cbuffer Light { float gain; float3 color; };
float4 Shade(float2 uv : TEXCOORD0) : SV_Target { return albedo.Sample(bilinear, uv) * float4(color, gain) * TINT; }
"#;

fn advanced() -> TestProject {
    let project = TestProject::new();
    for (name, text, ..) in ADVANCED {
        project.write(&format!("Assets/{name}"), format!("#version 460\n{text}"));
    }
    project.write("Assets/lib/tint.hlsli", "#define TINT 0.375");
    project.write_with("Assets/lit.hlsl", LIT_HLSL, "stage: Fragment, entryPoint: Shade");
    project
}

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

/// The operands of each instruction with this opcode.
fn instructions(payload: &[u8], opcode: u32) -> Vec<Vec<u32>> {
    let words = words(payload);
    let length = |at: usize| (words[at] >> 16) as usize;
    let starts = std::iter::successors(Some(5), |&at| Some(at + length(at)).filter(|&next| next < words.len()));
    starts.filter(|&at| words[at] & 0xFFFF == opcode).map(|at| words[at + 1..at + length(at)].to_vec()).collect()
}

/// The execution model of each entry point: 0 is vertex, 4 fragment and 5 compute.
fn stages(payload: &[u8]) -> Vec<u32> {
    const ENTRY_POINT: u32 = 15;
    instructions(payload, ENTRY_POINT).iter().map(|operands| operands[0]).collect()
}

/// The minor number of its SPIR-V version.
fn spirv_minor(payload: &[u8]) -> u8 {
    payload[5]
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
            assert_eq!((text.matches("DescriptorSet 1").count(), text.matches("Binding 2").count()), (2, 1), "{text}");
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
fn a_shader_for_another_compiler_is_a_warning_that_names_the_way_out() {
    let project = TestProject::new();
    let (vertex, color) = ("void main() { gl_Position = vec4(1); }", "layout(location = 0) out vec4 color;");
    let pixel = format!("{color}\nvoid main() {{ color = vec4(1); }}");
    let cases = [
        ("old.frag", "#version 120\nvoid main() { gl_FragColor = vec4(1); }".to_owned(), "GLSL 120 is OpenGL's"),
        ("web.frag", "#include <common>\nvoid main() { gl_FragColor = vec4(PI); }".to_owned(), "no #version"),
        ("loose.frag", fragment("uniform float gain;", "gain"), "valid GLSL for OpenGL"),
        ("love.fs", "vec4 effect(vec4 c, Image t, vec2 uv, vec2 at) { return Texel(t, uv); }".to_owned(), "LÖVE"),
        (
            "hazel.glsl",
            format!("#type vertex\n#version 450\n{vertex}\n#type fragment\n#version 450\n{pixel}"),
            "several",
        ),
        ("either.glsl", format!("#version 450\n#ifdef VERTEX\n{vertex}\n#else\n{pixel}\n#endif"), "several stages"),
        ("godot.glsl", "#[compute]\n#version 450\nvoid main() {}".to_owned(), "#[compute] belongs to an engine"),
        ("bevy.wgsl", "#import bevy_pbr::mesh\n@fragment fn main() {}".to_owned(), "#import"),
    ];
    for (name, text, _) in &cases {
        project.write(&format!("Assets/{name}"), text);
    }

    let report = project.sync();

    for (name, _, cause) in &cases {
        for wanted in [cause, "`cook = false`", "[[commands]]"] {
            assert_problem(&report, &format!("Assets/{name}"), Unsupported, wanted);
        }
    }
    assert!(!report.has_errors() && report.problems.iter().all(|problem| !problem.message.contains("Correct")));
    assert_eq!(stages(&project.cook("Assets/either.glsl", &cases[5].1, "defines: [VERTEX]")), [0]);
}

#[test]
fn a_second_extension_names_the_stage_also_after_a_rename() {
    let project = TestProject::new();
    let hit = "#version 460\n#extension GL_EXT_ray_tracing : require\n\
               layout(location = 0) rayPayloadInEXT vec3 color;\nvoid main() { color = vec3(1); }";
    project.write("Assets/a.glsl", fragment("", "1")).write("Assets/b.vert.glsl", fragment("", "1"));
    project.write("Assets/hit.glsl", hit);
    assert_problem(&project.sync(), "Assets/hit.glsl", Unsupported, "names no stage");
    assert_eq!(stages(&project.cooked("Assets/a.glsl")), [4]);
    assert_eq!(stages(&project.cooked("Assets/b.vert.glsl")), [0]);

    project.rename("Assets/a.glsl", "Assets/a.vert.glsl").rename("Assets/hit.glsl", "Assets/hit.rchit.glsl");

    assert_eq!(project.sync().problems, []);
    assert_eq!(stages(&project.cooked("Assets/a.vert.glsl")), [0]);
    assert_eq!(stages(&project.cooked("Assets/hit.rchit.glsl")), [5316]);
}

#[test]
fn every_stage_cooks_for_the_oldest_vulkan_that_has_it() {
    let project = advanced();

    assert_eq!(project.sync().problems, []);

    for (name, _, stage, minor) in ADVANCED {
        let payload = project.cooked(&format!("Assets/{name}"));
        assert_eq!((stages(&payload), spirv_minor(&payload)), (vec![stage], minor), "{name}");
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn khronos_validator_passes_every_stage_and_hlsl() {
    let project = advanced().synced();

    for name in ADVANCED.map(|(name, ..)| name).into_iter().chain(["lit.hlsl"]) {
        let payload = project.cooked(&format!("Assets/{name}"));
        let target = ["vulkan1.0", "", "", "vulkan1.1", "", "vulkan1.2"][usize::from(spirv_minor(&payload))];
        run(Command::new("spirv-val")
            .args(["--target-env", target])
            .arg(project.write("a.spv", payload).path("a.spv")));
    }
}

#[test]
fn a_glsl_file_that_names_no_stage_gets_the_one_whose_words_it_uses() {
    let project = TestProject::new();
    for (name, text, stage, _) in &ADVANCED[..5] {
        assert_eq!(stages(&project.cook("Assets/a.glsl", format!("#version 460\n{text}"), "")), [*stage], "{name}");
    }
    let unused = fragment("#ifdef VERTEX\nvoid place() { gl_Position = vec4(1); }\n#endif", "1");
    assert_eq!(stages(&project.cook("Assets/a.glsl", unused, "")), [4]);
}

#[test]
fn a_vulkan_version_is_kept_to_or_the_cook_says_that_it_is_too_old() {
    let project = TestProject::new();
    let wgsl_subgroups = GALLERY[8].1.to_owned();
    for (path, text) in [("Assets/a.comp", format!("#version 460\n{SUBGROUPS}")), ("Assets/a.wgsl", wgsl_subgroups)] {
        for (version, minor) in [("1.1", 3), ("1.2", 5), ("'1.3'", 6), ("1.4", 6)] {
            assert_eq!(spirv_minor(&project.cook(path, &text, &format!("vulkanVersion: {version}"))), minor);
        }
        assert_problem(&project.write_with(path, &text, "vulkanVersion: 1.0").sync(), path, ImportFailed, "Raise");
    }
}

#[test]
fn a_specialization_constant_stays_one() {
    const DECORATE: u32 = 71;
    const SPEC_ID: u32 = 1;
    let text = fragment("layout(constant_id = 7) const float GAIN = 0.5;", "GAIN");

    let decorations = instructions(&TestProject::new().cook("Assets/a.frag", text, ""), DECORATE);

    assert!(decorations.iter().any(|operands| operands[1..] == [SPEC_ID, 7]));
}

#[test]
fn the_preprocessor_is_the_whole_of_glsls() {
    let project = TestProject::new();
    let choice = "#define AT_LEAST(a, b) (a >= b)\n#if defined(GL_EXT_ray_query) && AT_LEAST(__VERSION__, 450) && VULKAN == 100\n\
                  #define VALUE /* two\nlines */ 0.625\n#else\n#include <absent.glsl>\n#endif";
    let report = project.write("Assets/a.frag", fragment(choice, "VALUE")).sync();
    assert_eq!((report.imported, report.problems), (1, vec![]));
    assert!(has_constant(&project.cooked("Assets/a.frag"), 0.625));

    // A define is expanded once, even if it names itself.
    let own_name = "#version 450\n#undef gain\nconst float gain = 2.0;\nlayout(location = 0) out vec4 color;\n\
                    void main() { color = vec4(gain * 4.25); }";
    assert!(has_constant(&project.cook("Assets/b.frag", own_name, "defines: [gain=oops]"), 8.5));
}

#[test]
fn hlsl_is_compiled_only_where_a_setting_names_its_stage() {
    let project = advanced().synced();
    let cooked = project.cooked("Assets/lit.hlsl");
    assert!(stages(&cooked) == [4] && has_constant(&cooked, 0.375));

    assert_eq!(project.write("Assets/lib/tint.hlsli", "#define TINT 0.125").sync().imported, 1);
    assert_eq!(project.cook("Assets/lit.hlsl", LIT_HLSL, ""), LIT_HLSL.as_bytes());
    assert_eq!(project.db().payload("Assets/lit.hlsl", None).unwrap().payload_type.as_str(), "hlsl");
}

#[test]
fn hlsl_that_glslang_would_compile_wrongly_is_refused() {
    let project = TestProject::new();
    let cases = [
        ("no_entry", "float4 Shade() : SV_Target { return 1; }", ImportFailed, "no function `main`"),
        (
            "parameter",
            "Texture2D albedo;\nfloat4 first(Texture2D image) { return image.Load(0); }\n\
             float4 main() : SV_Target { return first(albedo); }",
            Unsupported,
            "cannot make legal",
        ),
        (
            "clash",
            "float4 main([[vk::location(0)]] float a : A, float b : B) : SV_Target { return a + b; }",
            Unsupported,
            "share a location",
        ),
        ("typo", "\nfloat4 main() : SV_Target { return nothing; }", Unsupported, "Assets/typo.hlsl:2:"),
    ];
    for (name, text, ..) in cases {
        project.write_with(&format!("Assets/{name}.hlsl"), text, "stage: Fragment");
    }

    let report = project.sync();

    for (name, _, code, cause) in cases {
        assert_problem(&report, &format!("Assets/{name}.hlsl"), code, cause);
    }
}

#[test]
fn a_mesh_file_that_is_no_shader_is_served_as_it_is_with_its_references() {
    let project = TestProject::with(["Assets/skin.txt"]).synced();
    project.write("Assets/ogre.mesh", b"\0\x10[MeshSerializer_v1.8]\n");
    project.write("Assets/own.mesh", format!("material: {}\n", project.guid("Assets/skin.txt")));

    let report = project.sync();

    assert_eq!((report.imported, report.problems), (0, vec![]));
    assert_eq!(project.assets_of(AssetType::Model).len(), 2);
    assert_eq!(project.cooked("Assets/ogre.mesh"), project.read("Assets/ogre.mesh"));
    assert_eq!(project.db().users("Assets/skin.txt").unwrap()[0].path, "Assets/own.mesh");
}

#[test]
fn an_error_names_its_true_place_once_whatever_precedes_it() {
    let project = TestProject::new();
    project.write("Assets/good.glsl", "#line 900\nconst float A = 1.0; // caf\u{e9}");
    project.write_with("Assets/defines.frag", fragment("#line 70 3", "B"), "defines: [X, Y=2]");
    project.write("Assets/late_version.frag", format!("// one\n\n{}", fragment("#include \"good.glsl\"", "B")));
    project.write("Assets/subgroups.comp", format!("#version 460\n{SUBGROUPS}\nfloat f() {{ return B; }}"));
    project.write("Assets/symbol.frag", fragment("", "2 \u{d7} 3"));
    project.write("Assets/variants.frag", fragment("#ifdef FAST\nvoid main() {}\n#endif", "B"));
    project.write("Assets/zero.frag", fragment("\0", "1"));

    let report = project.sync();

    for (name, line) in [
        ("defines.frag", 4),
        ("late_version.frag", 6),
        ("subgroups.comp", 5),
        ("symbol.frag", 4),
        ("variants.frag", 6),
        ("zero.frag", 2),
    ] {
        let path = format!("Assets/{name}");
        assert_problem(&report, &path, ImportFailed, &format!("{path}:{line}: "));
        let shown = report.problems.iter().find(|problem| problem.path == *path).unwrap().to_string();
        assert_eq!(shown.matches(&path).count(), 1, "{shown}");
    }
}

#[test]
fn a_pragma_that_would_be_lost_is_never_ignored() {
    let text = "#version 450\n#pragma STDGL invariant(all)\nvoid main() { gl_Position = vec4(1); }";

    assert_problem(&TestProject::new().write("Assets/a.vert", text).sync(), "Assets/a.vert", Unsupported, "invariant");
}

#[test]
#[cfg_attr(windows, ignore = "on Windows glslang runs inside the process")]
fn a_typo_that_crashes_glslang_fails_alone() {
    let project = gallery();
    let typo = "float4 main() : SV_Target { const float weights[, = {1, 2}; return weights[0]; }";

    let report = project.write_with("Assets/typo.hlsl", typo, "stage: Fragment").sync();

    assert_problem(&report, "Assets/typo.hlsl", ImportFailed, "glslang crashed");
    assert_eq!(report.imported, 7);
}

#[test]
fn a_very_long_expression_overflows_no_stack() {
    let project = TestProject::new();
    let sum = format!("{}x", "x+".repeat(20_000));
    project.write("Assets/a.frag", fragment("layout(location = 0) in float x;", &sum));
    let signs = format!("float4 main(float x : X) : SV_Target {{ return {}x; }}", "- ".repeat(20_000));
    project.write_with("Assets/a.hlsl", signs, "stage: Fragment");

    let report = project.sync();

    assert_eq!((report.imported, report.problems), (2, vec![]));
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
    project.write("Assets/half.glsl", &doubling).write("Assets/spread.frag", fragment("#include \"half.glsl\"", "M0"));
    project.write("Assets/large.glsl", "x + ".repeat(100_000));
    project.write("Assets/repeats.frag", fragment(&"#include \"large.glsl\"\n".repeat(10), "1"));
    damage(&project, "a.frag", LIT_FRAG.as_bytes());
    damage(&project, "a.wgsl", SPRITE_WGSL.as_bytes());

    let report = project.sync();

    assert_problem(&report, "Assets/bomb.wgsl", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/bomb.frag", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/calls.frag", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/spread.frag", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/repeats.frag", ImportFailed, "larger than 8 MiB");
    assert_problem(&report, "Assets/deep.frag", ImportFailed, "more than 128 deep");
    assert_no_panics(&report);
    assert_eq!(project.db().asset("Assets/lit.frag").unwrap().status, Status::UpToDate);
}

#[test]
fn one_worker_or_eight_give_the_same_bytes() {
    gallery().assert_same_bytes_for_any_workers();
    advanced().assert_same_bytes_for_any_workers();
}
