//! Builds a scan from the few FBX records that matter, whichever encoding they came in.
//!
//! A walker asks [`Outline::need`] about each record, and hands over only what was asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::file_name::FileName;
use super::slots::{self, TextureGraph};
use crate::handlers::model::roles::{self, Usage, Usages};
use crate::handlers::model::scan_builder::{Part, ScanBuilder, check_part_count};
use crate::import::ImportError;
use crate::model::text::decode_fragment;
use crate::model::{Reference, Scan};

/// Longer strings are cut: they are neither names nor paths.
pub(super) const MAX_VALUE: usize = 4096;
/// A mesh that chooses among more textures than this gives the rest no role.
const MAX_TEXTURE_ID: u32 = 4096;

/// What is wanted of a record.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Need {
    /// Neither it nor its children.
    #[default]
    Nothing,
    /// Its first values, and then its children.
    Values,
    /// How many numbers it holds, or how many bytes.
    Length,
    /// How many triangles its polygon indices make.
    Triangles,
    /// Which texture numbers it holds.
    TextureIds,
}

/// What a walker found in a record.
#[derive(Default)]
pub(super) struct Found {
    /// A number stays in its encoding's own form, since it is only ever compared.
    values: [Vec<u8>; 4],
    filled: usize,
    corners: u64,
    texture_ids: BTreeSet<u32>,
    /// The answer to [`Need::Length`] or [`Need::Triangles`].
    pub count: u64,
    pub line: Option<u32>,
}

impl Found {
    pub fn clear(&mut self) {
        self.values.iter_mut().for_each(Vec::clear);
        self.texture_ids.clear();
        (self.filled, self.corners, self.count) = (0, 0, 0);
    }

    /// Room for the next value; `None` once there are enough.
    pub fn next_value(&mut self) -> Option<&mut Vec<u8>> {
        let value = self.values.get_mut(self.filled)?;
        self.filled += 1;
        Some(value)
    }

    pub fn add_texture_id(&mut self, id: u32) {
        if id < MAX_TEXTURE_ID {
            self.texture_ids.insert(id);
        }
    }

    /// A negative index closes its polygon.
    pub fn add_corner(&mut self, is_negative: bool) {
        self.count += u64::from(self.corners >= 2);
        self.corners = if is_negative { 0 } else { self.corners + 1 };
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Model,
    Geometry,
    Material,
    Texture,
    LayeredTexture,
    Video,
    Stack,
    Layer,
    /// An animation, in files that are too old to have stacks.
    Take,
}

#[derive(Clone, Copy)]
enum Record {
    Section,
    Deformer,
    Object(Class),
    Connection,
    Vertices,
    Polygons,
    TextureLayer,
    TextureIds,
    RelativePath,
    AbsolutePath,
    Content,
    TakeTarget,
}

#[derive(Clone, Copy, Default)]
enum Section {
    #[default]
    Other,
    Objects,
    Connections,
    Takes,
    /// Before version 6, a model is at the top level.
    LegacyModel,
    /// Before version 6, videos are in `Media`, inside one more record.
    LegacyMedia,
}

struct Object {
    class: Class,
    name: String,
    file: FileName,
    line: Option<u32>,
    vertices: u64,
    triangles: u64,
    /// A video with its image inside, or an animation that moves something.
    has_content: bool,
    /// A geometry's first model, a layer's stack, or a video's first texture.
    owner: Option<usize>,
    /// Before version 7: what a model uses each of its textures for, by the order of their connections.
    texture_usages: Vec<(u32, Usage)>,
    connected_textures: u32,
}

#[derive(Default)]
pub(super) struct Outline {
    section: Section,
    record: Option<Record>,
    objects: Vec<Object>,
    /// By the hash of the id, which is a number in version 7 and a name before.
    by_id: FxHashMap<u64, usize>,
    textures: TextureGraph,
    /// A deformer is not among `objects`, so its records must not be taken for the last one's.
    is_in_deformer: bool,
    /// What the cook leaves out, and the line of the first of each.
    left_out: BTreeMap<&'static str, Option<u32>>,
    /// The usage of the texture layer being read.
    layer_usage: Option<Usage>,
}

impl Outline {
    /// What is wanted of the record `name`. Unless that is nothing, [`take`](Self::take) must follow.
    pub fn need(&mut self, depth: usize, name: &[u8]) -> Need {
        if depth == 0 {
            self.section = match name {
                b"Objects" => Section::Objects,
                b"Connections" => Section::Connections,
                b"Takes" => Section::Takes,
                b"Model" => Section::LegacyModel,
                b"Media" => Section::LegacyMedia,
                _ => Section::Other,
            };
        }
        if depth <= 2 {
            self.layer_usage = slots::usage_of_layer(name);
        }
        if depth == 1 {
            self.is_in_deformer = name == b"Deformer";
        } else if depth > 1 && self.is_in_deformer {
            return Need::Nothing;
        }
        let class = self.objects.last().map(|object| object.class);
        let is_shape = matches!(class, Some(Class::Model | Class::Geometry));
        let is_image = matches!(class, Some(Class::Texture | Class::Video));
        let (section, depth) = match (self.section, depth) {
            (Section::LegacyModel, _) => (Section::Objects, depth + 1),
            (Section::LegacyMedia, 1) if name == b"Video" => (Section::Objects, 0),
            (Section::LegacyMedia, 2..) => (Section::Objects, depth - 1),
            (section, _) => (section, depth),
        };
        let (record, need) = match (section, depth, name) {
            (Section::Other, ..) => return Need::Nothing,
            (_, 0, _) => (Record::Section, Need::Values),
            (Section::Objects, 1, b"Model") => (Record::Object(Class::Model), Need::Values),
            (Section::Objects, 1, b"Geometry") => (Record::Object(Class::Geometry), Need::Values),
            (Section::Objects, 1, b"Deformer") => (Record::Deformer, Need::Values),
            (Section::Objects, 1, b"Material") => (Record::Object(Class::Material), Need::Values),
            (Section::Objects, 1, b"Texture") => (Record::Object(Class::Texture), Need::Values),
            (Section::Objects, 1, b"LayeredTexture") => (Record::Object(Class::LayeredTexture), Need::Values),
            (Section::Objects, 1, b"Video") => (Record::Object(Class::Video), Need::Values),
            (Section::Objects, 1, b"AnimationStack") => (Record::Object(Class::Stack), Need::Values),
            (Section::Objects, 1, b"AnimationLayer") => (Record::Object(Class::Layer), Need::Values),
            (Section::Objects, 2, b"Vertices") if is_shape => (Record::Vertices, Need::Length),
            (Section::Objects, 2, b"PolygonVertexIndex") if is_shape => (Record::Polygons, Need::Triangles),
            (Section::Objects, 2, _) if is_shape && self.layer_usage.is_some() => (Record::TextureLayer, Need::Values),
            (Section::Objects, 3, b"TextureId") if is_shape => (Record::TextureIds, Need::TextureIds),
            (Section::Objects, 2, b"RelativeFilename" | b"RelativeFileName") if is_image => {
                (Record::RelativePath, Need::Values)
            }
            (Section::Objects, 2, b"Filename" | b"FileName") if is_image => (Record::AbsolutePath, Need::Values),
            (Section::Objects, 2, b"Content") if is_image => (Record::Content, Need::Length),
            (Section::Connections, 1, b"C" | b"Connect") => (Record::Connection, Need::Values),
            (Section::Takes, 1, b"Take") => (Record::Object(Class::Take), Need::Values),
            (Section::Takes, 2, b"Model") => (Record::TakeTarget, Need::Length),
            _ => return Need::Nothing,
        };
        self.record = Some(record);
        need
    }

    /// Takes what was asked for.
    pub fn take(&mut self, found: &Found) -> Result<(), ImportError> {
        let [first, second, third, fourth] = &found.values;
        if matches!(self.record, Some(Record::Deformer | Record::Object(Class::Geometry)))
            && let Some(what) = left_out(if found.filled >= 3 { third } else { second })
        {
            self.left_out.entry(what).or_insert(found.line);
        }
        match (self.record.take(), self.objects.last_mut()) {
            (Some(Record::Object(class)), _) => {
                check_part_count(self.objects.len())?;
                self.by_id.insert(FxBuildHasher.hash_one(first), self.objects.len());
                self.objects.push(Object {
                    class,
                    name: object_name(if found.filled >= 3 { second } else { first }),
                    file: FileName::default(),
                    line: None,
                    vertices: 0,
                    triangles: 0,
                    has_content: false,
                    owner: None,
                    texture_usages: Vec::new(),
                    connected_textures: 0,
                });
            }
            (Some(Record::Connection), _) => self.connect(second, third, fourth),
            (Some(Record::Vertices), Some(object)) => object.vertices = found.count / 3,
            (Some(Record::Polygons), Some(object)) => object.triangles = found.count,
            (Some(Record::RelativePath), Some(object)) if !first.is_empty() => {
                object.file.relative = decode_fragment(first).into_owned();
                object.line = found.line;
            }
            (Some(Record::AbsolutePath), Some(object)) => {
                object.file.absolute = decode_fragment(first).into_owned();
                object.line = object.line.or(found.line);
            }
            (Some(Record::TextureIds), Some(object)) => {
                if let Some(usage) = self.layer_usage
                    && object.texture_usages.len() < MAX_TEXTURE_ID as usize
                {
                    object.texture_usages.extend(found.texture_ids.iter().map(|&id| (id, usage)));
                }
            }
            (Some(Record::Content), Some(object)) => object.has_content = found.count > 0,
            (Some(Record::TakeTarget), Some(object)) => object.has_content = true,
            _ => {}
        }
        Ok(())
    }

    fn connect(&mut self, child: &Vec<u8>, parent: &Vec<u8>, property: &[u8]) {
        let find = |id| self.by_id.get(&FxBuildHasher.hash_one(id)).copied();
        let (child, Some(parent)) = (find(child), find(parent)) else { return };
        if let Some(child) = child {
            self.connect_texture(child, parent, property);
        }
        match (child.map(|child| (child, self.objects[child].class)), self.objects[parent].class) {
            (Some((child, Class::Geometry)), Class::Model)
            | (Some((child, Class::Layer)), Class::Stack)
            | (Some((child, Class::Video)), Class::Texture) => {
                self.objects[child].owner.get_or_insert(parent);
            }
            (_, Class::Layer) => self.objects[parent].has_content = true,
            _ => {}
        }
    }

    fn connect_texture(&mut self, child: usize, parent: usize, property: &[u8]) {
        use Class::{LayeredTexture, Material, Model, Texture, Video};
        match (self.objects[child].class, self.objects[parent].class) {
            (Texture | LayeredTexture, Material) => self.textures.add_usage(child, slots::usage(property)),
            (Texture | LayeredTexture | Video, Texture | LayeredTexture) => {
                self.textures.add_input(child, parent, property)
            }
            (Texture | LayeredTexture, Model) => {
                let model = &mut self.objects[parent];
                for (_, usage) in model.texture_usages.iter().filter(|(id, _)| *id == model.connected_textures) {
                    self.textures.add_usage(child, Some(*usage));
                }
                model.connected_textures = model.connected_textures.saturating_add(1);
            }
            _ => {}
        }
    }

    pub fn into_scan(mut self) -> Result<Scan, ImportError> {
        for index in 0..self.objects.len() {
            if let Object { class: Class::Layer | Class::Video, has_content: true, owner: Some(owner), .. } =
                self.objects[index]
            {
                self.objects[owner].has_content = true;
            }
        }
        let mut builder = ScanBuilder::default();
        let mut images = FxHashSet::default();
        for object in &self.objects {
            match object.class {
                Class::Model | Class::Geometry if object.triangles > 0 => {
                    builder.triangles += object.triangles;
                    builder.vertices += object.vertices;
                    // Maya leaves geometry unnamed, so a mesh goes by the name of its node.
                    builder.add(Part::Mesh, &object.owner.map_or(object, |owner| &self.objects[owner]).name)?;
                }
                Class::Material => builder.add(Part::Material, &object.name)?,
                Class::Stack | Class::Take if object.has_content => builder.add(Part::Animation, &object.name)?,
                Class::Video if object.has_content && images.insert(&object.file) => {
                    builder.add(Part::Texture, object.file.bare())?;
                }
                _ => {}
            }
        }
        for (what, &line) in &self.left_out {
            builder.warn_left_out(line, what, "Convert it to polygons, bones or blend shapes, and export it again.");
        }
        self.add_references(&images, &mut builder.scan);
        Ok(builder.finish())
    }

    /// An embedded image keeps the path it once had, which is no reference.
    fn add_references(&self, embedded: &FxHashSet<&FileName>, scan: &mut Scan) {
        let embedded: FxHashSet<&str> = embedded.iter().flat_map(|file| file.paths()).collect();
        let usages = self.textures.usages(self.objects.len());
        let mut references: Vec<(Reference, Usages)> = Vec::new();
        let mut reference_of_file = FxHashMap::default();
        let of_class = |class| self.objects.iter().zip(&usages).filter(move |(object, _)| object.class == class);
        for (object, &usages) in of_class(Class::Texture).chain(of_class(Class::Video)) {
            if object.has_content || object.file.paths().any(|path| embedded.contains(path)) {
                continue;
            }
            let Some(mut reference) = object.file.reference() else { continue };
            reference.line = object.line;
            // Where a texture and its video disagree, importers follow the texture.
            let is_followed = object.owner.is_none_or(|texture| self.objects[texture].file.paths().next().is_none());
            reference.required = is_followed;
            let index = *reference_of_file.entry(&object.file).or_insert(references.len());
            if index == references.len() {
                references.push((reference, Usages::default()));
            }
            if is_followed {
                references[index].1 = references[index].1.union(usages);
            }
        }
        roles::add_references(references, scan);
    }
}

/// What a geometry or deformer of this type is, if the cook cannot convert it.
fn left_out(object_type: &[u8]) -> Option<&'static str> {
    match object_type {
        b"TrimNurbsSurface" => Some("a trimmed NURBS surface"),
        b"Patch" => Some("a patch surface"),
        b"VertexCacheDeformer" => Some("a vertex cache animation"),
        _ => None,
    }
}

/// Binary files write `name\0\x01Class`, and text files `Class::name`.
fn object_name(written: &[u8]) -> String {
    let written = decode_fragment(written);
    let binary = written.split_once("\0\u{1}").map(|(name, _)| name);
    binary.or_else(|| Some(written.split_once("::")?.1)).unwrap_or(&written).to_owned()
}
