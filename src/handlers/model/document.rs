//! A model in memory: what every reader produces, and what the cook and the thumbnail take.
//!
//! It is glTF with the binary data taken out. Geometry and images are typed, because the cook
//! rewrites them. All else stays JSON, so that what the cook does not know passes through.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::Value;

use super::json;
use crate::import::ImportError;
use crate::model::{AssetPath, PathHint, Reference};

pub(super) const POSITION: &str = "POSITION";
pub(super) const NORMAL: &str = "NORMAL";
pub(super) const TANGENT: &str = "TANGENT";
pub(super) const COLOR: &str = "COLOR_0";

/// The name of a set of texture coordinates.
pub(super) fn texcoord(set: usize) -> String {
    format!("TEXCOORD_{set}")
}

/// Readers guarantee that every index is in range, and that the nodes form a forest.
pub(super) struct Model {
    /// A glTF root object without `meshes`, `images`, `accessors`, `bufferViews` and `buffers`.
    pub json: Value,
    pub meshes: Vec<Mesh>,
    pub images: Vec<Image>,
    /// The accessors that `json` refers to: key frames, bind matrices and instances.
    /// They are numbered after those of `source_data`.
    pub arrays: Vec<Array>,
    pub source_data: SourceData,
    pub extension_files: Vec<ExtensionFile>,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            json: json::object(),
            meshes: Vec::new(),
            images: Vec::new(),
            arrays: Vec::new(),
            source_data: SourceData::default(),
            extension_files: Vec::new(),
        }
    }
}

impl Model {
    /// Appends to a top-level list, such as `nodes`, and gives the new index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        json::push(&mut self.json[list], item)
    }

    /// Adds an accessor of floats for `json` to refer to.
    pub fn push_array(&mut self, values: Stream) -> usize {
        self.arrays.push(Array::Floats(values));
        self.source_data.accessors.len() + self.arrays.len() - 1
    }

    /// Adds an accessor of unsigned bytes, which is how glTF animates a boolean.
    pub fn push_bytes(&mut self, values: Vec<u8>) -> usize {
        self.arrays.push(Array::Bytes(values));
        self.source_data.accessors.len() + self.arrays.len() - 1
    }

    /// The values behind a number that [`push_array`](Self::push_array) gave.
    pub fn floats(&self, accessor: usize) -> &[f32] {
        match &self.arrays[accessor - self.source_data.accessors.len()] {
            Array::Floats(stream) => &stream.values,
            Array::Bytes(_) => &[],
        }
    }
}

pub(super) enum Array {
    Floats(Stream),
    Bytes(Vec<u8>),
}

/// Accessors and buffer views that stay as they are in a glTF source, and at the same numbers.
/// A number that nothing needs is `None`.
#[derive(Default)]
pub(super) struct SourceData {
    pub accessors: Vec<Option<Value>>,
    pub views: Vec<Option<SourceView>>,
}

pub(super) struct SourceView {
    pub bytes: Vec<u8>,
    pub stride: Option<usize>,
}

/// A file that a glTF extension names, at `extensions/EXTENSION/LIST/INDEX/uri`.
pub(super) struct ExtensionFile {
    pub extension: String,
    pub list: String,
    pub index: usize,
    pub paths: Vec<PathHint>,
}

pub(super) struct Mesh {
    /// The glTF object, without `primitives`.
    pub json: Value,
    pub primitives: Vec<Primitive>,
    /// False for a copy that the reader made, which the scan knows nothing of.
    pub is_sub_asset: bool,
}

pub(super) struct Image {
    /// The glTF object, without its source.
    pub json: Value,
    pub source: ImageSource,
}

pub(super) enum ImageSource {
    Embedded(Vec<u8>),
    /// Another asset, named in the file `from`.
    File {
        from: AssetPath,
        reference: Reference,
    },
}

/// The values are glTF's modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topology {
    Points = 0,
    Lines = 1,
    Triangles = 4,
}

/// How a triangle's missing normals are to be made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Smoothing {
    Flat,
    /// Smooth, except across sharp edges.
    ByAngle,
    /// Smooth among the triangles of this group.
    Group(u32),
}

/// Vertex attributes by their glTF names. All have the same length.
pub(super) type Attributes = BTreeMap<String, Stream>;

pub(super) struct Primitive {
    /// The glTF object, without its geometry: `material`, `extensions` and `extras`.
    pub json: Value,
    pub topology: Topology,
    pub indices: Vec<u32>,
    /// Always has [`POSITION`].
    pub attributes: Attributes,
    pub targets: Vec<Attributes>,
    /// One for each triangle; empty if all are flat.
    pub smoothing: Vec<Smoothing>,
    /// Coarser index lists over the same vertices.
    pub lods: Vec<Vec<u32>>,
    /// Set if an unknown extension may number its vertices or triangles, so that none may move, merge or split.
    pub has_fixed_order: bool,
}

impl Primitive {
    pub fn new(topology: Topology, indices: Vec<u32>, attributes: Attributes, material: Option<usize>) -> Self {
        let mut json = json::object();
        if let Some(material) = material {
            json["material"] = material.into();
        }
        Self {
            json,
            topology,
            indices,
            attributes,
            targets: Vec::new(),
            smoothing: Vec::new(),
            lods: Vec::new(),
            has_fixed_order: false,
        }
    }

    pub fn material(&self) -> Option<usize> {
        json::index(&self.json["material"])
    }

    pub fn positions(&self) -> &Stream {
        &self.attributes[POSITION]
    }

    /// Every attribute, those of the morph targets included.
    pub fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.targets.iter().chain([&self.attributes]).flat_map(Attributes::values)
    }

    pub fn streams_mut(&mut self) -> impl Iterator<Item = &mut Stream> {
        self.targets.iter_mut().chain([&mut self.attributes]).flat_map(Attributes::values_mut)
    }

    /// Replaces the vertices with those at `sources`. The caller renumbers the indices.
    pub fn gather(&mut self, sources: &[u32]) {
        for stream in self.streams_mut() {
            *stream = stream.gather(sources);
        }
    }
}

/// A list of scalars, vectors or matrices. Joint numbers, the only integers, fit a float exactly.
#[derive(Clone)]
pub(super) struct Stream {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Stream {
    pub fn of<const N: usize>(elements: impl IntoIterator<Item = [f32; N]>) -> Self {
        Self { width: N, values: elements.into_iter().flatten().collect() }
    }

    pub fn zeros(width: usize, count: usize) -> Self {
        Self { width, values: vec![0.0; width * count] }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn get(&self, index: u32) -> &[f32] {
        &self.values[index as usize * self.width..][..self.width]
    }

    pub fn vec3(&self, index: u32) -> Vec3 {
        Vec3::from_slice(self.get(index))
    }

    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_exact_mut(self.width)
    }

    pub fn gather(&self, sources: &[u32]) -> Self {
        let mut values = Vec::with_capacity(sources.len() * self.width);
        sources.iter().for_each(|&source| values.extend_from_slice(self.get(source)));
        Self { width: self.width, values }
    }
}

/// How many numbers a reader may still produce.
///
/// A few bytes can claim a billion zeros, or use one mesh a million times, so the budget grows
/// only with the bytes really read.
pub(super) struct SizeBudget {
    granted: u64,
    spent: u64,
}

impl SizeBudget {
    const BASE: u64 = 1 << 24;
    const PER_BYTE: u64 = 64;
    const MOST: u64 = 1 << 29;

    pub fn for_source(bytes: &[u8]) -> Self {
        let mut budget = Self { granted: Self::BASE, spent: 0 };
        budget.grant(bytes);
        budget
    }

    pub fn grant(&mut self, read: &[u8]) {
        self.granted = (self.granted + read.len() as u64 * Self::PER_BYTE).min(Self::MOST);
    }

    pub fn spend(&mut self, count: usize, width: usize) -> Result<(), ImportError> {
        self.spent = self.spent.saturating_add((count as u64).saturating_mul(width as u64));
        if self.spent > self.granted {
            return Err(ImportError::failed(format!(
                "it unpacks to more than {} MiB, the most that a model of its size may\n\
                 Split it into several models, or export it again if it is damaged.",
                (self.granted * 4) >> 20
            )));
        }
        Ok(())
    }
}
