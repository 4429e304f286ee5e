//! The whole catalog as one sorted document.

use serde::Serialize;

use super::{Asset, list};
use crate::AssetDb;
use crate::model::{self, Result};

/// Every asset and reference. It holds no history, so equal trees give equal documents.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Export {
    pub assets: Vec<Asset>,
    pub edges: Vec<Edge>,
    pub missing: Vec<Missing>,
}

impl Export {
    pub fn of(db: &AssetDb) -> Result<Self> {
        db.snapshot(|now| {
            Ok(Self {
                assets: list(now.assets_in("")?),
                edges: distinct(list(now.edges()?)),
                missing: distinct(list(now.missing_references()?)),
            })
        })
    }
}

/// One asset's need for another, by path.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Edge {
    pub from: String,
    pub to: String,
    /// input or reference.
    pub kind: &'static str,
}

impl From<model::Edge> for Edge {
    fn from(edge: model::Edge) -> Self {
        Self { from: edge.from.to_string(), to: edge.to.to_string(), kind: edge.kind.as_str() }
    }
}

/// A reference that leads nowhere.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Missing {
    pub from: String,
    /// The reference as it is written.
    #[serde(rename = "ref")]
    pub written: String,
    /// Present, and true, if it leads into a package that is not in the checkout.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub external: bool,
}

impl From<model::MissingReference> for Missing {
    fn from(missing: model::MissingReference) -> Self {
        Self { from: missing.from.to_string(), written: missing.written, external: missing.external }
    }
}

/// One file may name another on many lines; the document says so once.
fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
