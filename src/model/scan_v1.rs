//! A stored scan as the first release wrote it. These shapes never change.
//!
//! Most such scans are replaced by the first pass. One that another program's handler made is kept.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{EdgeKind, Guid, PathHint, ProblemCode, Reference, Scan, Span};

#[derive(Deserialize)]
struct ScanV1 {
    references: Vec<ReferenceV1>,
    properties: BTreeMap<String, f64>,
    sub_assets: Vec<(String, String)>,
    problems: Vec<(ProblemCode, Option<u32>, String)>,
    own_id: Option<(Guid, String)>,
    aliases: Vec<Guid>,
    skip_cook: bool,
}

#[derive(Deserialize)]
struct ReferenceV1 {
    guid: Option<Guid>,
    paths: Vec<PathHint>,
    written: String,
    kind: EdgeKind,
    required: bool,
    line: Option<u32>,
    span: Option<Span>,
    file_id: Option<i64>,
}

pub(super) fn decode(stored: &[u8]) -> postcard::Result<Scan> {
    let old: ScanV1 = postcard::from_bytes(stored)?;
    let mut scan = Scan::default();
    for ReferenceV1 { guid, paths, written, kind, required, line, span, file_id } in old.references {
        let reference = Reference::to_path(written, paths);
        scan.references.push(Reference { guid, kind, required, line, span, file_id, ..reference });
    }
    scan.properties = old.properties;
    scan.sub_assets = old.sub_assets;
    scan.problems = old.problems;
    scan.own_id = old.own_id;
    scan.aliases = old.aliases;
    scan.skip_cook = old.skip_cook;
    Ok(scan)
}
