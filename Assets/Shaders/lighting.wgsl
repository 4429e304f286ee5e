const SUN = vec3<f32>(0.36, 0.8, 0.48);
const SKY = vec3<f32>(0.25, 0.3, 0.4);

fn daylight(normal: vec3<f32>) -> vec3<f32> {
    return SKY + max(dot(normalize(normal), SUN), 0.0);
}
