//! Models: glTF, GLB, OBJ with its MTL libraries, and FBX.
//!
//! Each format has a folder with a scan and a reader. The readers all produce a
//! [`Model`], from which `cook` makes the GLB and `thumbnail` the image.

mod cook;
mod document;
mod errors;
mod fbx;
mod gltf;
mod images;
mod json;
mod material;
mod options;
#[cfg(test)]
mod role_tests;
mod roles;
mod scan_builder;
mod thumbnail;
mod vertices;
mod wavefront;

use std::sync::Arc;

use self::document::Model;
use crate::format::PayloadType;
use crate::import::{CookContext, Cooked, Handler, ImportError, ScanContext};
use crate::model::{AssetType, Scan, Setting};

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    vec![Arc::new(ModelHandler), Arc::new(MaterialLibraryHandler)]
}

struct ModelHandler;

impl Handler for ModelHandler {
    fn name(&self) -> &str {
        "ModelAssetHandler"
    }

    fn version(&self) -> u32 {
        2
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

    fn settings(&self) -> Vec<Setting> {
        options::declared()
    }

    fn cooks(&self) -> bool {
        true
    }

    fn memory_needed(&self, source_size: u64, scan: &Scan) -> u64 {
        // Making tangents is the peak, and its tables grow with the triangles.
        const PER_TRIANGLE: f64 = 500.0;
        let geometry = scan.property("triangles").unwrap_or_default() * PER_TRIANGLE;
        source_size.saturating_mul(4).saturating_add(geometry as u64)
    }

    fn cook(&self, context: &mut CookContext<'_>) -> Result<Cooked, ImportError> {
        let model = read(context)?;
        Ok(Cooked::new(PayloadType::GLB, cook::cook(model, context)?))
    }

    fn draws(&self) -> bool {
        true
    }

    fn thumbnail(&self, context: &mut CookContext<'_>, size: u32) -> Result<Option<Vec<u8>>, ImportError> {
        thumbnail::of_model(read(context)?, context, size)
    }
}

fn read(context: &mut CookContext<'_>) -> Result<Model, ImportError> {
    match &*context.path().extension() {
        "obj" => wavefront::read_obj(context),
        "fbx" => fbx::read(context),
        _ => gltf::read(context),
    }
}

/// An MTL file is cooked into each OBJ that uses it, and never alone.
struct MaterialLibraryHandler;

impl Handler for MaterialLibraryHandler {
    fn name(&self) -> &str {
        "MaterialLibraryHandler"
    }

    fn version(&self) -> u32 {
        2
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

    fn draws(&self) -> bool {
        true
    }

    fn thumbnail(&self, context: &mut CookContext<'_>, size: u32) -> Result<Option<Vec<u8>>, ImportError> {
        let materials = wavefront::read_mtl(context.path(), context.source())?;
        materials.first().map_or(Ok(None), |material| thumbnail::of_material(material, context, size))
    }
}
