//! Reads an OBJ, and the MTL libraries that it names, into a [`Model`].

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::Vec3;
use serde_json::json;

use super::contents::{Contents, FREE_FORM, FREE_FORM_REMEDY};
use super::grouping::{FaceGroup, Grouping};
use super::mtl::read_mtl;
use super::statements::{self, Statement, number};
use super::{file_names, polygon};
use crate::handlers::model::document::{
    Attributes, COLOR, Mesh, Model, NORMAL, POSITION, Primitive, Smoothing, Stream, Topology, texcoord,
};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::material::{Material, MaterialWriter};
use crate::handlers::model::vertices;
use crate::import::{CookContext, ImportError};
use crate::model::{Reference, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

/// What becomes one primitive.
#[derive(Default)]
struct Batch {
    corners: Vec<Corner>,
    smoothing: Vec<Smoothing>,
}

#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    /// Only as long as the last position that has a colour.
    colors: Vec<Vec3>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    libraries: Vec<Reference>,
    contents: Contents,
    grouping: Grouping,
    smoothing: Option<Smoothing>,
    batches: BTreeMap<(FaceGroup, Topology), Batch>,
    /// The highest position that is used, and where. A face may come before its vertices.
    highest: Option<(u32, u32)>,
    first_unknown_line: Option<u32>,
}

pub(in crate::handlers::model) fn read_obj(context: &mut CookContext<'_>) -> Result<Model, ImportError> {
    let mut obj = Obj::default();
    statements::for_each(&mut context.source(), &mut |statement| obj.apply(statement))?;
    if obj.contents.is_point_cloud() {
        obj.add_point_cloud()?;
    }
    obj.check(context.source())?;
    context.check_cancelled()?;

    let mut model = Model::default();
    let (mut materials, mut writer) = (read_libraries(&obj.libraries, context)?, MaterialWriter::default());
    for name in &obj.grouping.materials.names {
        writer.add(&mut model, &materials.remove(name).unwrap_or_else(|| Material::named(name)));
    }
    for (index, name) in obj.grouping.meshes.names.iter().enumerate() {
        model.meshes.push(Mesh { json: json!({ "name": name }), primitives: Vec::new(), is_sub_asset: true });
        model.push("nodes", json!({ "name": name, "mesh": index }));
    }
    // Scanners write colours from 0 to 255.
    if obj.colors.iter().any(|color| color.max_element() >= 2.0) {
        obj.colors.iter_mut().for_each(|color| *color /= 255.0);
    }
    for ((group, topology), batch) in std::mem::take(&mut obj.batches) {
        if !batch.corners.is_empty() {
            model.meshes[group.mesh].primitives.push(obj.primitive(batch, topology, group.material));
        }
    }
    model.push("scenes", json!({ "nodes": (0..model.meshes.len()).collect::<Vec<_>>() }));
    model.json["scene"] = 0.into();
    Ok(model)
}

/// A library that is missing leaves its materials plain. The scan has reported it.
fn read_libraries(
    libraries: &[Reference],
    context: &mut CookContext<'_>,
) -> Result<HashMap<String, Material>, ImportError> {
    let (mut materials, mut seen) = (HashMap::new(), HashSet::new());
    for library in libraries.iter().filter(|library| seen.insert(&library.written)) {
        let Some(input) = context.read(context.path(), &library.paths)? else { continue };
        let read = read_mtl(&input.path, &input.bytes)
            .map_err(|error| ImportError::failed(format!("in {}: {error}", input.path)));
        for material in read? {
            materials.entry(material.name.clone()).or_insert(material);
        }
    }
    Ok(materials)
}

impl Obj {
    fn apply(&mut self, statement: &Statement<'_>) -> Result<(), ImportError> {
        self.contents.add(statement);
        // Exporters write `nan` or `-1.#IND` for normals and coordinates that they could not compute.
        let mut lenient = statement.words().map(|word| number(word).unwrap_or(0.0));
        let mut next = || lenient.next().unwrap_or(0.0);
        match statement.keyword {
            b"v" => self.add_position(statement)?,
            b"vt" => self.uvs.push([next(), 1.0 - next()]),
            b"vn" => self.normals.push([next(), next(), next()]),
            b"f" => self.add_element(statement, Topology::Triangles)?,
            b"l" => self.add_element(statement, Topology::Lines)?,
            b"p" => self.add_element(statement, Topology::Points)?,
            b"s" => {
                self.smoothing = Some(match (statement.rest, next() as u32) {
                    (b"on", _) => Smoothing::Group(1),
                    (_, 0) => Smoothing::Flat,
                    (_, group) => Smoothing::Group(group),
                });
            }
            b"mtllib" => self.libraries.extend(file_names::libraries(statement)),
            b"o" | b"g" | b"usemtl" => self.grouping.follow(statement),
            b"<<<<<<<" => {
                let line = statement.line;
                return Err(ImportError::failed(format!(
                    "unresolved merge conflict on line {line}\nResolve the conflict."
                )));
            }
            _ => self.first_unknown_line = self.first_unknown_line.or(Some(statement.line)),
        }
        Ok(())
    }

    fn add_position(&mut self, statement: &Statement<'_>) -> Result<(), ImportError> {
        let mut numbers = statement.words().map_while(|word| number(word).filter(|value| value.is_finite()));
        let mut triple = || Some(Vec3::new(numbers.next()?, numbers.next()?, numbers.next()?));
        let position = triple().ok_or_else(|| {
            damaged(format!("line {}: a vertex needs three numbers, written like -1.5", statement.line))
        })?;
        if let Some(color) = triple() {
            self.colors.resize(self.positions.len(), Vec3::ONE);
            self.colors.push(color);
        }
        self.positions.push(position);
        Ok(())
    }

    fn add_element(&mut self, statement: &Statement<'_>, topology: Topology) -> Result<(), ImportError> {
        let corners = statement.words().map(|word| {
            self.corner(word).ok_or_else(|| {
                let word: String = text::decode_fragment(word).chars().take(40).collect();
                damaged(format!("line {}: `{word}` is not the number of a vertex", statement.line))
            })
        });
        let corners = corners.collect::<Result<Vec<_>, _>>()?;
        self.highest = self.highest.max(corners.iter().map(|corner| (corner.position, statement.line)).max());

        let batch = self.batches.entry((self.grouping.current()?, topology)).or_default();
        match topology {
            Topology::Points => batch.corners.extend(corners),
            Topology::Lines => batch.corners.extend(corners.windows(2).flatten()),
            Topology::Triangles => {
                let point = |corner: &Corner| self.positions.get(corner.position as usize).copied().unwrap_or_default();
                polygon::triangulate(&corners.iter().map(point).collect::<Vec<_>>(), &mut |triangle| {
                    batch.corners.extend(triangle.map(|at| corners[at]));
                    batch.smoothing.push(self.smoothing.unwrap_or(Smoothing::ByAngle));
                });
            }
        }
        Ok(())
    }

    /// Makes a point of every vertex.
    fn add_point_cloud(&mut self) -> Result<(), ImportError> {
        let points =
            (0..self.positions.len() as u32).map(|index| Corner { position: index, uv: None, normal: Some(index) });
        self.batches.entry((self.grouping.current()?, Topology::Points)).or_default().corners.extend(points);
        Ok(())
    }

    /// `position/uv/normal`. Each counts from 1, or back from the latest if it is negative.
    fn corner(&self, word: &[u8]) -> Option<Corner> {
        let mut numbers = std::str::from_utf8(word).ok()?.split('/');
        let mut next = |known: usize| {
            let number: i64 = numbers.next()?.parse().ok()?;
            u32::try_from(if number < 0 { known as i64 + number } else { number - 1 }).ok()
        };
        Some(Corner {
            position: next(self.positions.len())?,
            uv: next(self.uvs.len()),
            normal: next(self.normals.len()),
        })
    }

    fn check(&self, source: &[u8]) -> Result<(), ImportError> {
        if self.contents.free_form_line.is_some() && !self.contents.has_elements {
            return Err(ImportError::unsupported(format!(
                "it has only {FREE_FORM}, which cannot be cooked\n{FREE_FORM_REMEDY}"
            )));
        }
        if self.contents.call_line.is_some() && self.positions.is_empty() {
            return Err(ImportError::unsupported(
                "it only calls other files, which cannot be cooked\nExport the model as one file.",
            ));
        }
        let count = self.positions.len();
        match (self.highest, self.first_unknown_line) {
            (Some((highest, line)), _) if highest as usize >= count => {
                Err(damaged(format!("line {line} uses vertex {}, but there are {count}", u64::from(highest) + 1)))
            }
            (None, Some(line)) if count == 0 => {
                Err(damaged(format!("it is not Wavefront OBJ: line {line} is no statement")))
            }
            (None, _) if source.is_empty() => Err(damaged("the file is empty")),
            (None, _) if count > 0 && !self.contents.is_point_cloud() => Err(damaged(
                "it has UVs or normals but no `f`, `l` or `p` statement that uses them, so it may be cut short",
            )),
            _ => Ok(()),
        }
    }

    fn primitive(&self, batch: Batch, topology: Topology, material: Option<usize>) -> Primitive {
        let (indices, corners) = vertices::number_distinct(batch.corners.into_iter());
        let uv = |corner: &Corner| self.uvs.get(corner.uv? as usize).copied();
        let normal = |corner: &Corner| self.normals.get(corner.normal? as usize).copied();
        let color = |corner: &Corner| self.colors.get(corner.position as usize).map(Vec3::to_array);

        let positions = Stream::of(corners.iter().map(|corner| self.positions[corner.position as usize].to_array()));
        let mut attributes = Attributes::from([(POSITION.to_owned(), positions)]);
        attributes.extend(stream(&corners, uv, [0.0; 2]).map(|uvs| (texcoord(0), uvs)));
        attributes.extend(stream(&corners, normal, [0.0; 3]).map(|normals| (NORMAL.to_owned(), normals)));
        attributes.extend(stream(&corners, color, [1.0; 3]).map(|colors| (COLOR.to_owned(), colors)));
        Primitive { smoothing: batch.smoothing, ..Primitive::new(topology, indices, attributes, material) }
    }
}

/// An attribute, if any corner has it.
fn stream<const N: usize>(
    corners: &[Corner],
    get: impl Fn(&Corner) -> Option<[f32; N]>,
    absent: [f32; N],
) -> Option<Stream> {
    corners.iter().find_map(&get)?;
    Some(Stream::of(corners.iter().map(|corner| get(corner).unwrap_or(absent))))
}
