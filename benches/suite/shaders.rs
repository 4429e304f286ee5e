//! Shader cooking against glslang's own program, run once for each shader as a build script would.
//!
//! Our side is a whole `assetdb sync` of a new project. Both sides compile one shader at a time.

use std::fs;
use std::process::Command;

use crate::bench::Bench;
use crate::table::Target;
use crate::timing::{self, side_by_side};

const ROUNDS: usize = 3;
/// Of each stage.
const SHADERS: usize = 50;
const PROGRAM: &str = "glslangValidator";

const LIGHTING: &str = "
struct Light { vec4 position; vec4 color; };
layout(set = 0, binding = 0) uniform Scene { mat4 view_projection; vec4 eye; Light lights[16]; } scene;

vec3 shade(Light light, vec3 at, vec3 normal, vec3 albedo, float roughness) {
    vec3 to_light = normalize(light.position.xyz - at);
    vec3 to_eye = normalize(scene.eye.xyz - at);
    vec3 between = normalize(to_light + to_eye);
    float alpha = pow(roughness, 4.0);
    float facing = max(dot(normal, between), 0.0);
    float spread = alpha / (3.14159 * pow(facing * facing * (alpha - 1.0) + 1.0, 2.0));
    vec3 fresnel = mix(vec3(0.04), vec3(1.0), pow(1.0 - max(dot(between, to_eye), 0.0), 5.0));
    return (albedo * (1.0 - fresnel) + fresnel * spread) * light.color.rgb * max(dot(normal, to_light), 0.0);
}
";
const VERTEX: &str = "
layout(set = 1, binding = 0) readonly buffer Skin { mat4 joints[]; };
layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joint;
layout(location = 2) in vec4 weight;
layout(location = 0) out vec3 at;
void main() {
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; i++) { skin += joints[joint[i]] * weight[i]; }
    at = (skin * vec4(position * SCALE, 1.0)).xyz;
    gl_Position = scene.view_projection * vec4(at, 1.0);
}
";
const FRAGMENT: &str = "
layout(set = 2, binding = 0) uniform sampler2D maps[3];
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 color;
void main() {
    vec3 normal = normalize(texture(maps[1], at.xy).xyz * 2.0 - 1.0);
    color = vec4(0.0, 0.0, 0.0, 1.0);
    for (int i = 0; i < 16; i++) {
        color.rgb += shade(scene.lights[i], at, normal, texture(maps[0], at.xy).rgb, texture(maps[2], at.xy).g * SCALE);
    }
}
";

pub fn run(bench: &mut Bench) {
    let work = format!("{} GLSL shaders with an include, one worker", SHADERS * 2);
    if !timing::installed(PROGRAM) {
        bench.table.skip(&work, PROGRAM);
        return;
    }
    let root = bench.folder("shaders");
    let (assets, library, out) = (root.join("Assets"), root.join("Library"), root.join("out.spv"));
    fs::create_dir(&assets).expect("the scratch folder is writable");
    fs::write(assets.join("lighting.glsl"), LIGHTING).expect("the scratch folder is writable");
    let mut sources = Vec::new();
    for number in 0..SHADERS {
        for (extension, body) in [("vert", VERTEX), ("frag", FRAGMENT)] {
            // Each differs, or one cook would serve for all.
            let text = format!(
                "#version 450\n#extension GL_GOOGLE_include_directive : require\n\
                 #include \"lighting.glsl\"\n#define SCALE 1.{number:02}\n{body}"
            );
            let path = assets.join(format!("{number}.{extension}"));
            fs::write(&path, text).expect("the scratch folder is writable");
            sources.push(path);
        }
    }

    let mut ours = || {
        if library.exists() {
            fs::remove_dir_all(&library).expect("the library can be deleted");
        }
        timing::run(&mut bench.assetdb(&root, &["sync", "-j", "1"]))
    };
    let one = |source| timing::run(Command::new(PROGRAM).arg("-V").arg(source).arg("-o").arg(&out));
    let [ours, theirs] = side_by_side(ROUNDS, [&mut ours, &mut || sources.iter().map(one).sum()]);
    bench.table.compare(&work, ours, "glslangValidator once for each", theirs, Target::AtMost(1.0));
}
