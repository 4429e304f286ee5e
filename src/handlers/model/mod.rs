//! Models: glTF, GLB, OBJ with its MTL libraries, and FBX.

mod fbx;
mod gltf;
mod inventory;
mod wavefront;

use std::sync::Arc;

use crate::import::{Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(ModelHandler), Arc::new(MaterialLibraryHandler)]
}

struct ModelHandler;

impl Handler for ModelHandler {
    fn name(&self) -> &str {
        "ModelAssetHandler"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["gltf", "glb", "obj", "fbx"]
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Model
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        match source.extension() {
            "obj" => wavefront::scan_obj(source),
            "fbx" => fbx::scan(source),
            _ => gltf::scan(source),
        }
    }
}

/// An MTL file is cooked into each OBJ that uses it, and never alone.
struct MaterialLibraryHandler;

impl Handler for MaterialLibraryHandler {
    fn name(&self) -> &str {
        "MaterialLibraryHandler"
    }

    fn extensions(&self) -> Vec<&str> {
        vec!["mtl"]
    }

    fn asset_type(&self, _extension: &str) -> AssetType {
        AssetType::Material
    }

    fn scan(&self, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        wavefront::scan_mtl(source)
    }
}
