//! What kind of geometry an OBJ holds. The scan and the cook share this, and so agree on it.

use super::statements::Statement;

pub(super) const FREE_FORM: &str = "free-form geometry (curves and surfaces)";
pub(super) const FREE_FORM_REMEDY: &str = "Convert it to polygons, and export it again.";

#[derive(Default)]
pub(super) struct Contents {
    pub positions: u64,
    normals: u64,
    has_uvs: bool,
    /// Whether there is any `f`, `l` or `p`.
    pub has_elements: bool,
    /// The line of the first free-form curve or surface.
    pub free_form_line: Option<u32>,
    /// The line of the first statement that includes another file or runs a command.
    pub call_line: Option<u32>,
}

impl Contents {
    pub fn add(&mut self, statement: &Statement<'_>) {
        match statement.keyword {
            b"v" => self.positions += 1,
            b"vn" => self.normals += 1,
            b"vt" => self.has_uvs = true,
            b"f" | b"l" | b"p" => self.has_elements = true,
            b"curv" | b"surf" | b"bsp" | b"bzp" | b"cdc" | b"cdp" => {
                self.free_form_line.get_or_insert(statement.line);
            }
            b"call" | b"csh" => {
                self.call_line.get_or_insert(statement.line);
            }
            _ => {}
        }
    }

    /// Scanners write a point cloud as vertices alone, or each with a normal. UVs, or another
    /// number of normals, are the start of a mesh that lost its faces.
    pub fn is_point_cloud(&self) -> bool {
        let has_only_vertices = !self.has_elements && self.free_form_line.is_none() && !self.has_uvs;
        has_only_vertices && self.positions > 0 && (self.normals == 0 || self.normals == self.positions)
    }
}
