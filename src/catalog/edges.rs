//! Dependency edges, and who waits for a path or GUID to appear.

use rusqlite::{Row, params};

use super::{Reader, Writer};
use crate::model::graph::{Direction, Graph};
use crate::model::{AssetId, AssetPath, Edge, EdgeKind, Guid, LookupKey, MissingReference, Result, SidecarFormat};

/// One reference, resolved or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub to: Option<AssetId>,
    pub kind: EdgeKind,
    pub by_guid: bool,
    pub in_sidecar: bool,
    pub line: Option<u32>,
    pub file_id: Option<i64>,
    /// Set only where it dangles or has the wrong case.
    pub written: Option<String>,
    pub to_guid: Option<Guid>,
    pub to_path: Option<String>,
}

/// What to do again for an asset when the thing it waits for changes. The numbers are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wait {
    Link = 0,
    Key = 1,
}

/// A reference that dangles, or that resolves only when case is ignored.
pub(crate) struct FlawedLink {
    pub reference: MissingReference,
    pub kind: EdgeKind,
    /// The project path that it names.
    pub to_path: Option<String>,
    /// The asset that it resolves to.
    pub found: Option<AssetPath>,
}

macro_rules! select_edges {
    ($rest:literal) => {
        concat!(
            "SELECT f.path, iif(e.in_sidecar, (SELECT sidecar_format FROM asset_details WHERE id = f.id), NULL), e.line,
                    e.kind, t.path, e.file_id, e.written, e.to_guid, e.to_path
             FROM dependencies e CROSS JOIN assets f ON f.id = e.from_id LEFT JOIN assets t ON t.id = e.to_id ",
            $rest
        )
    };
}

/// The asset that makes a reference, and the file that holds it.
fn origin(row: &Row) -> rusqlite::Result<(AssetPath, AssetPath)> {
    let from: AssetPath = row.get(0)?;
    let file = row.get::<_, Option<SidecarFormat>>(1)?.map_or_else(|| from.clone(), |format| format.path_for(&from));
    Ok((from, file))
}

impl Reader<'_> {
    /// The edges out of one asset, into one, or with `None` all of them; sorted.
    pub fn edges(&self, of: Option<(AssetId, Direction)>) -> Result<Vec<Edge>> {
        let edge = |row: &Row| {
            let (from, file) = origin(row)?;
            Ok(Edge { from, file, line: row.get(2)?, kind: row.get(3)?, to: row.get(4)?, file_id: row.get(5)? })
        };
        let mut edges = match of {
            None => self.rows(select_edges!("WHERE t.id IS NOT NULL"), [], edge),
            Some((id, Direction::Deps)) => {
                self.rows(select_edges!("WHERE e.from_id = ?1 AND t.id IS NOT NULL"), [id], edge)
            }
            Some((id, Direction::Users)) => self.rows(select_edges!("WHERE e.to_id = ?1"), [id], edge),
        }?;
        edges.sort_unstable();
        Ok(edges)
    }

    /// With `was`, `now` and `external` still to be filled in.
    pub fn flawed_links(&self, of: Option<AssetId>) -> Result<Vec<FlawedLink>> {
        let flawed = |row: &Row| {
            let (from, file) = origin(row)?;
            let reference = MissingReference {
                from,
                file,
                line: row.get(2)?,
                written: row.get(6)?,
                guid: row.get(7)?,
                was: None,
                now: None,
                external: false,
            };
            Ok(FlawedLink { reference, kind: row.get(3)?, found: row.get(4)?, to_path: row.get(8)? })
        };
        match of {
            None => self.rows(select_edges!("WHERE e.written IS NOT NULL"), [], flawed),
            Some(id) => self.rows(select_edges!("WHERE e.written IS NOT NULL AND e.from_id = ?1"), [id], flawed),
        }
    }

    /// The ids one step away.
    pub fn neighbors(&self, id: AssetId, direction: Direction) -> Result<Vec<AssetId>> {
        match direction {
            Direction::Deps => {
                self.values("SELECT DISTINCT to_id FROM dependencies WHERE from_id = ?1 AND to_id IS NOT NULL", [id])
            }
            Direction::Users => self.values("SELECT DISTINCT from_id FROM dependencies WHERE to_id = ?1", [id]),
        }
    }

    /// The id and GUID of each direct user, and how it uses the asset.
    pub fn uses_of(&self, id: AssetId) -> Result<Vec<(AssetId, Guid, EdgeKind)>> {
        self.rows("SELECT a.id, a.guid, e.kind FROM dependencies e CROSS JOIN assets a ON a.id = e.from_id WHERE e.to_id = ?1", [id], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?))
        })
    }

    /// Whether any asset refers to this one by its GUID.
    pub fn is_named(&self, id: AssetId) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM dependencies WHERE to_id = ?1 AND by_guid LIMIT 1", [id])?.is_some())
    }

    pub fn waiting(&self, key: LookupKey, purpose: Wait) -> Result<Vec<AssetId>> {
        self.values("SELECT asset_id FROM waits WHERE key = ?1 AND purpose = ?2", (key, purpose as i64))
    }

    pub(super) fn load_graph(&self) -> Result<Graph> {
        let nodes = self.rows("SELECT id, guid FROM assets", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let edges = self.rows("SELECT from_id, to_id, kind FROM dependencies WHERE +to_id IS NOT NULL", [], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?))
        })?;
        Ok(Graph::new(&nodes, edges))
    }
}

impl Writer<'_> {
    pub fn clear_links(&self, id: AssetId) -> Result<()> {
        self.run("DELETE FROM dependencies WHERE from_id = ?1", [id])?;
        self.clear_waits(id, Wait::Link)
    }

    pub fn add_links(&self, id: AssetId, links: &[Link]) -> Result<()> {
        for (link, position) in links.iter().zip(0..) {
            self.run(
                "INSERT INTO dependencies VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
                params![
                    id,
                    position,
                    link.to,
                    link.kind,
                    link.by_guid,
                    link.in_sidecar,
                    link.line,
                    link.file_id,
                    link.written,
                    link.to_guid,
                    link.to_path
                ],
            )?;
        }
        Ok(())
    }

    pub fn clear_waits(&self, id: AssetId, purpose: Wait) -> Result<()> {
        self.run("DELETE FROM waits WHERE asset_id = ?1 AND purpose = ?2", (id, purpose as i64))
    }

    pub fn add_waits(&self, id: AssetId, purpose: Wait, keys: &[LookupKey]) -> Result<()> {
        keys.iter()
            .try_for_each(|&key| self.run("INSERT OR IGNORE INTO waits VALUES (?1, ?2, ?3)", (key, purpose as i64, id)))
    }
}
