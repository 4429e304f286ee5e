//! A depth-buffered rasteriser with an orthographic camera and a transparent background.

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::pose::PosedPrimitive;
use super::shading::Shading;
use crate::handlers::model::document::Topology;

/// Each pixel is the mean of this many samples, across and down.
const SAMPLES: u32 = 2;
const MAX_SIZE: u32 = 2048;
/// Bounds the time that many large, overlapping triangles can take.
const MAX_SAMPLES_TESTED: usize = 2_000_000_000;

pub(super) struct Canvas {
    side: u32,
    centre: Vec2,
    /// Samples to a unit of the model.
    zoom: f32,
    /// The depth and colour of each sample. Greater depths are nearer.
    samples: Vec<(f32, Vec3)>,
    tested: usize,
}

impl Canvas {
    /// A square image of `extent` units around `centre`.
    pub fn new(size: u32, centre: Vec2, extent: f32) -> Self {
        let side = size.clamp(1, MAX_SIZE) * SAMPLES;
        let samples = vec![(f32::NEG_INFINITY, Vec3::ZERO); (side * side) as usize];
        Self { side, centre, zoom: side as f32 / extent, samples, tested: 0 }
    }

    pub fn draw(&mut self, posed: &PosedPrimitive<'_>, shading: &Shading<'_>) {
        let indices = &posed.primitive.indices;
        match posed.primitive.topology {
            Topology::Triangles => {
                indices.as_chunks().0.iter().for_each(|&corners| self.triangle(posed, shading, corners))
            }
            Topology::Lines => indices.as_chunks().0.iter().for_each(|&ends| self.line(posed, shading, ends)),
            Topology::Points => indices.iter().for_each(|&point| self.line(posed, shading, [point; 2])),
        }
    }

    pub fn into_image(self) -> RgbaImage {
        RgbaImage::from_fn(self.side / SAMPLES, self.side / SAMPLES, |x, y| {
            let sample = |at: u32| {
                self.samples[((y * SAMPLES + at / SAMPLES) * self.side + x * SAMPLES + at % SAMPLES) as usize]
            };
            let covered = (0..SAMPLES * SAMPLES).map(sample).filter(|(depth, _)| depth.is_finite());
            let (count, sum) = covered.fold((0.0, Vec3::ZERO), |(count, sum), (_, color)| (count + 1.0, sum + color));
            let color = (sum / f32::max(count, 1.0)).powf(1.0 / 2.2).extend(count / (SAMPLES * SAMPLES) as f32);
            Rgba(color.to_array().map(|channel| (channel * 255.0).round() as u8))
        })
    }

    fn project(&self, posed: &PosedPrimitive<'_>, vertex: u32) -> Vec3 {
        let point = posed.vertices[vertex as usize].0;
        let offset = (point.truncate() - self.centre) * Vec2::new(self.zoom, -self.zoom);
        (offset + self.side as f32 / 2.0).extend(point.z)
    }

    fn triangle(&mut self, posed: &PosedPrimitive<'_>, shading: &Shading<'_>, corners: [u32; 3]) {
        let points = corners.map(|vertex| self.project(posed, vertex));
        let [a, b, c] = points.map(Vec3::truncate);
        let area = (b - a).perp_dot(c - a);
        if !area.is_normal() {
            return;
        }
        let normals = corners.map(|vertex| posed.vertices[vertex as usize].1);
        // Both sides are lit, since files do not agree on winding.
        let facing = if normals.iter().all(|normal| normal.z < 0.0) { -1.0 } else { 1.0 };
        self.cover(a.min(b).min(c), a.max(b).max(c), |at, (depth, color)| {
            let shares =
                Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area;
            let here = shares.dot(points.map(|point| point.z).into());
            if shares.min_element() >= 0.0 && here > *depth {
                let normal = (normals[0] * shares.x + normals[1] * shares.y + normals[2] * shares.z) * facing;
                if let Some(shaded) = shading.shade(corners, shares, normal.normalize_or(Vec3::Z)) {
                    (*depth, *color) = (here, shaded);
                }
            }
        });
    }

    fn line(&mut self, posed: &PosedPrimitive<'_>, shading: &Shading<'_>, [start, end]: [u32; 2]) {
        let (from, to) = (self.project(posed, start), self.project(posed, end));
        let steps = ((to - from).truncate().length() as u32).min(self.side * 2);
        for along in (0..=steps).map(|step| step as f32 / steps.max(1) as f32) {
            let point = from.lerp(to, along);
            let Some(shaded) = shading.shade([start, end, end], Vec3::new(1.0 - along, along, 0.0), Vec3::Z) else {
                continue;
            };
            self.cover(point.truncate() - 1.0, point.truncate() + 1.0, |_, sample| {
                if point.z > sample.0 {
                    *sample = (point.z, shaded);
                }
            });
        }
    }

    /// Visits the samples in a box, with their centres.
    fn cover(&mut self, low: Vec2, high: Vec2, mut visit: impl FnMut(Vec2, &mut (f32, Vec3))) {
        let span = |low: f32, high: f32| low as u32..(high as u32).saturating_add(1).min(self.side);
        let (columns, rows) = (span(low.x, high.x), span(low.y, high.y));
        self.tested = self.tested.saturating_add(columns.len() * rows.len());
        if self.tested > MAX_SAMPLES_TESTED {
            return;
        }
        for y in rows {
            for x in columns.clone() {
                visit(Vec2::new(x as f32, y as f32) + 0.5, &mut self.samples[(y * self.side + x) as usize]);
            }
        }
    }
}
