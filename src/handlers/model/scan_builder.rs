//! What a scan learns of any model, whatever its format: its parts and its size.

use super::errors::too_large;
use crate::import::ImportError;
use crate::model::Scan;

/// The most parts that one model may have.
const MAX_PARTS: usize = 1_000_000;

/// The kinds of sub-asset in a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Mesh,
    Material,
    Animation,
    Texture,
}

impl Part {
    /// The word that goes into the part's GUID.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Mesh => "mesh",
            Self::Material => "material",
            Self::Animation => "animation",
            Self::Texture => "texture",
        }
    }
}

/// Collects the parts and counts of a scan.
#[derive(Default)]
pub(super) struct ScanBuilder {
    pub scan: Scan,
    /// Counted once for each mesh, however many nodes show it.
    pub triangles: u64,
    pub vertices: u64,
    parts: [u32; 4],
}

impl ScanBuilder {
    pub fn add(&mut self, part: Part, name: &str) -> Result<(), ImportError> {
        check_part_count(self.scan.sub_assets.len())?;
        self.parts[part as usize] += 1;
        self.scan.add_sub_asset(part.kind(), name);
        Ok(())
    }

    /// Warns that the cook leaves `what` out. The rest of the model still cooks.
    pub fn warn_left_out(&mut self, line: Option<u32>, what: &str, remedy: &str) {
        self.scan.cook_warnings.push((line, format!("{what} cannot be cooked, and is left out\n{remedy}")));
    }

    pub fn finish(mut self) -> Scan {
        self.scan.set_property("triangles", self.triangles as f64);
        self.scan.set_property("vertices", self.vertices as f64);
        for (name, part) in [("meshes", Part::Mesh), ("materials", Part::Material), ("animations", Part::Animation)] {
            self.scan.set_property(name, self.parts[part as usize]);
        }
        self.scan
    }
}

/// Refuses one more part once there are `count`.
pub(super) fn check_part_count(count: usize) -> Result<(), ImportError> {
    if count >= MAX_PARTS {
        return Err(too_large("it has more than 1,000,000 objects"));
    }
    Ok(())
}
