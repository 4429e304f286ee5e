//! The references, parts and size of OBJ and MTL files. They are streamed, and no coordinate is parsed.

use super::contents::{Contents, FREE_FORM, FREE_FORM_REMEDY};
use super::grouping::Grouping;
use super::{file_names, slots, statements};
use crate::handlers::model::roles::{self, Usages};
use crate::handlers::model::scan_builder::{Part, ScanBuilder, check_part_count};
use crate::import::{ImportError, ScanContext};
use crate::model::Scan;

pub(in crate::handlers::model) fn scan_obj(source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
    let mut builder = ScanBuilder::default();
    let mut grouping = Grouping::default();
    let mut contents = Contents::default();
    statements::for_each(&mut source.reader()?, &mut |statement| {
        contents.add(statement);
        match statement.keyword {
            b"f" | b"l" | b"p" => {
                grouping.current()?;
                if statement.keyword == b"f" {
                    builder.triangles += statement.words().count().saturating_sub(2) as u64;
                }
            }
            b"mtllib" => file_names::libraries(statement).into_iter().for_each(|library| builder.scan.refer(library)),
            _ => grouping.follow(statement),
        }
        Ok(())
    })?;
    builder.vertices = contents.positions;
    if contents.is_point_cloud() {
        grouping.current()?;
    }
    if contents.free_form_line.is_some() {
        builder.warn_left_out(contents.free_form_line, FREE_FORM, FREE_FORM_REMEDY);
    }
    if contents.call_line.is_some() {
        builder.warn_left_out(contents.call_line, "what `call` or `csh` adds", "Export the model as one file.");
    }
    grouping.meshes.names.iter().try_for_each(|name| builder.add(Part::Mesh, name))?;
    grouping.materials.names.iter().try_for_each(|name| builder.add(Part::Material, name))?;
    Ok(builder.finish())
}

pub(in crate::handlers::model) fn scan_mtl(source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
    let mut scan = Scan::default();
    let mut references = Vec::new();
    statements::for_each(&mut source.reader()?, &mut |statement| {
        if statement.keyword.eq_ignore_ascii_case(b"newmtl") {
            check_part_count(scan.sub_assets.len())?;
            scan.add_sub_asset(Part::Material.kind(), &statement.name());
        } else if let Some(texture) = file_names::texture(statement) {
            // One more than a scan holds is enough for it to report that there are too many.
            if references.len() <= Scan::MAX_REFERENCES {
                let (_, usage) = slots::of_keyword(statement.keyword);
                references.push((texture.reference, Usages::of(usage)));
            }
        }
        Ok(())
    })?;
    roles::add_references(references, &mut scan);
    scan.set_property("materials", scan.sub_assets.len() as f64);
    Ok(scan)
}
