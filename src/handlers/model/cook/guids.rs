//! Writes GUIDs into a model: those of the files that it uses, and those of its own parts.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::handlers::model::document::{ImageSource, Model};
use crate::handlers::model::json;
use crate::handlers::model::scan_builder::Part;
use crate::import::{CookContext, ImportError};
use crate::model::Guid;

/// With a scheme, a loader does not take the GUID for the name of a file.
const SCHEME: &str = "asset://";

pub(super) fn write_guids(model: &mut Model, context: &mut CookContext<'_>) -> Result<(), ImportError> {
    let parent = context.guid();
    let mut earlier: FxHashMap<(Part, String), u32> = FxHashMap::default();
    let mut name_part = |part: Part, object: &mut Value| {
        let name = object["name"].as_str().unwrap_or_default();
        let ordinal = earlier.entry((part, name.to_owned())).and_modify(|count| *count += 1).or_insert(0);
        let guid = parent.sub_asset(part.kind(), name, *ordinal);
        json::object_at(object, "extras")["guid"] = guid.to_string().into();
    };

    model.meshes.iter_mut().filter(|mesh| mesh.is_sub_asset).for_each(|mesh| name_part(Part::Mesh, &mut mesh.json));
    for (part, list) in [(Part::Material, "materials"), (Part::Animation, "animations")] {
        json::items_mut(&mut model.json[list]).iter_mut().for_each(|object| name_part(part, object));
    }
    for image in &mut model.images {
        let ImageSource::File { from, reference } = &image.source else {
            name_part(Part::Texture, &mut image.json);
            continue;
        };
        let guid = context.guid_of(from, &reference.paths)?;
        // The engine will load the cooked texture, whatever the source's type was.
        json::remove(&mut image.json, "mimeType");
        image.json["uri"] = format!("{SCHEME}{}", guid.unwrap_or(Guid::from_bytes([0; 16]))).into();
        let extras = json::object_at(&mut image.json, "extras");
        match guid {
            Some(guid) => extras["guid"] = guid.to_string().into(),
            None => extras["missing"] = reference.written.as_str().into(),
        }
    }
    for file in &model.extension_files {
        if let Some(guid) = context.guid_of(context.path(), &file.paths)? {
            model.json["extensions"][&file.extension][&file.list][file.index]["uri"] = format!("{SCHEME}{guid}").into();
        }
    }
    Ok(())
}
