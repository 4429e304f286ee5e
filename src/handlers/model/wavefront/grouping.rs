//! Which mesh and material each face of an OBJ belongs to.

use rustc_hash::FxHashMap;

use super::statements::Statement;
use crate::handlers::model::scan_builder::check_part_count;
use crate::import::ImportError;

/// Distinct names, in order of first use.
#[derive(Default)]
pub(super) struct Names {
    pub names: Vec<String>,
    indices: FxHashMap<String, usize>,
}

impl Names {
    fn index_of(&mut self, name: &str) -> Result<usize, ImportError> {
        if let Some(&index) = self.indices.get(name) {
            return Ok(index);
        }
        check_part_count(self.names.len())?;
        self.indices.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        Ok(self.names.len() - 1)
    }
}

/// Indices into [`Grouping::meshes`] and [`Grouping::materials`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FaceGroup {
    pub mesh: usize,
    pub material: Option<usize>,
}

/// Each object (`o`) is a mesh; outside any object, each group (`g`) is. Only names that get a face count.
#[derive(Default)]
pub(super) struct Grouping {
    pub meshes: Names,
    pub materials: Names,
    object: String,
    group: String,
    material: Option<String>,
    current: Option<FaceGroup>,
}

impl Grouping {
    /// Takes note of `o`, `g` and `usemtl`.
    pub fn follow(&mut self, statement: &Statement<'_>) {
        match statement.keyword {
            b"o" => self.object = statement.name().into_owned(),
            b"g" => self.group = statement.name().into_owned(),
            // Blender writes `(null)` for faces that have no material.
            b"usemtl" => {
                self.material = Some(statement.name().into_owned()).filter(|name| !matches!(&**name, "" | "(null)"))
            }
            _ => return,
        }
        self.current = None;
    }

    /// Where a face written now belongs.
    pub fn current(&mut self) -> Result<FaceGroup, ImportError> {
        if let Some(current) = self.current {
            return Ok(current);
        }
        let mesh = self.meshes.index_of(if self.object.is_empty() { &self.group } else { &self.object })?;
        let material = self.material.as_deref().map(|name| self.materials.index_of(name)).transpose()?;
        Ok(*self.current.insert(FaceGroup { mesh, material }))
    }
}
