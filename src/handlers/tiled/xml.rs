//! Tiled's XML: `.tmx`, `.tsx` and `.tx`.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::found::{Found, Role};
use crate::model::Escaping;
use crate::model::text::decode_fragment;

/// Whether the document that starts with `head` has one of Tiled's root elements.
pub(super) fn is_tiled(head: &[u8]) -> bool {
    let head = decode_fragment(&head[..head.len().min(4096)]);
    let mut reader = Reader::from_str(&head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return match root.name().0 {
                    "map" => root.attributes_raw().contains("tilewidth"),
                    name => name == "tileset" || (name == "template" && head.contains("<object")),
                };
            }
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub(super) fn read(text: &str, found: &mut Found<'_>) -> Result<(), String> {
    let (mut reader, mut depth) = (Reader::from_str(text), 0usize);
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(element) => {
                depth += 1;
                read_element(&element, found)?;
            }
            Event::Empty(element) => read_element(&element, found)?,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err("it is cut short".to_owned()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn read_element(element: &BytesStart<'_>, found: &mut Found<'_>) -> Result<(), String> {
    let attribute = |name: &str| element.try_get_attribute(name).map_err(|error| error.to_string());
    let (name, role) = match element.name().0 {
        "tileset" | "image" => ("source", Role::Part),
        "object" => ("template", Role::Part),
        "property" | "item" if attribute("type")?.is_some_and(|kind| kind.value == "file") => ("value", Role::Property),
        _ => return Ok(()),
    };
    if let Some(raw) = attribute(name)? {
        let path = quick_xml::escape::unescape(&raw.value).map_err(|error| error.to_string())?;
        found.add(&path, &raw.value, Escaping::Xml, role);
    }
    Ok(())
}
