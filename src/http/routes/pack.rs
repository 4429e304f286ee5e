//! Packing. A request names only folders inside the project, so it reads and writes nowhere else.

use std::path::PathBuf;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::http::error::Answer;
use crate::http::service::{Lane, Service};
use crate::runtime::Compression;
use crate::wire::ship::Packed;
use crate::{AssetDb, AssetPath, Error, PackOptions, Result, SyncOptions};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PackRequest {
    /// The folder to write, from the project root and outside the source directories.
    output: String,
    /// Ship what these assets, folders or globs reach, in place of the project's roots.
    #[serde(default)]
    roots: Vec<String>,
    /// Ship every asset.
    #[serde(default)]
    all: bool,
    /// Ship these variants too.
    #[serde(default)]
    variants: Vec<String>,
    /// Ship only `variants`.
    #[serde(default)]
    no_default_variant: bool,
    /// Globs for what to leave out, with whatever only that reaches.
    #[serde(default)]
    exclude: Vec<String>,
    /// Go on past missing references and assets that failed.
    #[serde(default)]
    allow_missing: bool,
    /// none, lz4 or zstd.
    #[schema(value_type = Option<String>)]
    compress: Option<Compression>,
    /// Start each payload on a multiple of this power of two.
    align: Option<u64>,
    /// Write a patch over these folders: a pack, then its earlier patches.
    #[serde(default)]
    bases: Vec<String>,
}

impl PackRequest {
    fn options(&self, db: &AssetDb, sync: SyncOptions) -> Result<PackOptions> {
        // What the watcher cooks has no say in what ships.
        let sync = sync.import(true).variants(&self.variants);
        let mut options = PackOptions::new().sync(sync).everything(self.all).allow_missing(self.allow_missing);
        options = self.roots.iter().fold(options, PackOptions::root);
        options = self.exclude.iter().fold(options, PackOptions::exclude);
        if self.no_default_variant {
            options = options.default_variant(false);
        }
        if let Some(compression) = self.compress {
            options = options.compression(compression);
        }
        if let Some(alignment) = self.align {
            options = options.alignment(alignment);
        }
        for base in &self.bases {
            options = options.base(folder_inside(db, base)?);
        }
        Ok(options)
    }
}

fn folder_inside(db: &AssetDb, path: &str) -> Result<PathBuf> {
    let folder = db.root().join(AssetPath::new(path)?);
    let root = db.root().canonicalize().map_err(Error::io("open", db.root()))?;
    let nearest = folder.ancestors().find(|above| above.symlink_metadata().is_ok());
    if nearest.and_then(|above| above.canonicalize().ok()).is_some_and(|real| real.starts_with(root)) {
        return Ok(folder);
    }
    Err(Error::refused(format!("a link leads {path} out of the project; choose a folder inside it")))
}

/// Cook what ships, and write a pack
#[utoipa::path(post, path = "/pack", request_body = PackRequest, responses((status = OK, description = "Sent when it is written", body = Packed)))]
pub(super) async fn pack(State(service): State<Service>, Json(request): Json<PackRequest>) -> Answer<Json<Packed>> {
    let sync = service.sync_options();
    let report = service
        .run_now(Lane::Heavy, move |db| db.pack(folder_inside(db, &request.output)?, &request.options(db, sync)?));
    Ok(Json(report.await?.into()))
}
