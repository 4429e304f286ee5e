#include "lighting.wgsl"

@group(0) @binding(0) var<uniform> view_projection: mat4x4<f32>;
@group(1) @binding(0) var albedo: texture_2d<f32>;
@group(1) @binding(1) var albedo_sampler: sampler;

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) normal: vec3<f32>,
    @location(1) uv: vec2<f32>,
}

@vertex
fn vertex(@location(0) position: vec3<f32>, @location(1) normal: vec3<f32>) -> Surface {
    return Surface(view_projection * vec4(position, 1.0), normal, position.xz * 0.25);
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4<f32> {
    let color = textureSample(albedo, albedo_sampler, surface.uv);
    return vec4(color.rgb * daylight(surface.normal), color.a);
}
