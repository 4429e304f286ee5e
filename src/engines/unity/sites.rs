//! Names the GameObject, the component and the field that hold a pointer: `Canvas/Ok > Image.m_Sprite`.
//!
//! It reads the prefabs that a file has instances of, so only a query for sites calls it.

use std::collections::HashMap;
use std::rc::Rc;

use super::hierarchy::{Hierarchy, Line, Object, each_line};
use crate::catalog::Reader;
use crate::engines::engine::NamedSite;
use crate::import::MAX_WHOLE_FILE;
use crate::model::{AssetPath, Guid, Result, text};
use crate::tree::Files;

/// A path is cut off above this many parents and nested prefabs, which also ends any cycle.
const MAX_DEPTH: usize = 128;
/// The most objects that are looked at for one site.
const MAX_STEPS: usize = 20_000;

/// The components of Unity's UI packages that hold assets. Their scripts are in no checkout.
const PACKAGE_SCRIPTS: [(&str, &str); 10] = [
    ("fe87c0e1cc204ed48ad3b37840f39efc", "Image"),
    ("1344c3c82d62a2a41a3576d8abb8e3ea", "RawImage"),
    ("5f7201a12d95ffc409449d95f23cf332", "Text"),
    ("4e29b1a8efbd4b44bb3f3716e73f07ff", "Button"),
    ("9085046f02f69544eb97fd06b6048fe2", "Toggle"),
    ("67db9e8f0e2ae9c40bc1e2b64352a6b4", "Slider"),
    ("f4688fdb7df04437aeb418b961361dc5", "TextMeshProUGUI"),
    ("9541d86e2fd84c1d9990edf0852d74ab", "TextMeshPro"),
    ("2da0c512f12947e489f739169773d7ca", "TMP_InputField"),
    ("7b743370ac3e4ec2a1668f5455a8ef8a", "TMP_Dropdown"),
];

/// Nothing if `text` has no objects.
pub(super) fn name_sites(catalog: &Reader, files: &dyn Files, text: &str, offsets: &[usize]) -> Result<Vec<NamedSite>> {
    let file = Hierarchy::read(text);
    let mut fields = Vec::new();
    each_line(text, |line| {
        while let Some(&offset) = offsets.get(fields.len()).filter(|&&offset| offset < line.end) {
            fields.push((offset, Field::at(line)));
        }
    });
    let mut namer = Namer { catalog, files, prefabs: HashMap::new(), steps: 0 };
    let mut sites = Vec::new();
    for (reference, field) in fields {
        sites.push(NamedSite { reference, offset: reference, context: namer.context(&file, &field)? });
    }
    Ok(sites)
}

struct Field {
    object: i64,
    /// For the value of an override, the object of the prefab that gets it.
    target: Option<i64>,
    path: String,
}

impl Field {
    fn at(line: &Line<'_>) -> Self {
        match line.overridden.filter(|_| matches!(line.keys.last(), "objectReference" | "value")) {
            Some((target, path)) => {
                Self { object: line.object, target: Some(target), path: path.replace(".Array.data[", "[") }
            }
            None => Self { object: line.object, target: None, path: line.keys.field_path() },
        }
    }
}

/// Where an object is.
#[derive(Default)]
struct Place {
    /// The GameObjects from the top of its file; for an object of an asset, its own name.
    names: Vec<String>,
    class: String,
}

struct Namer<'a> {
    catalog: &'a Reader<'a>,
    files: &'a dyn Files,
    /// Empty for one that cannot be read, such as a model.
    prefabs: HashMap<Guid, Rc<Hierarchy>>,
    steps: usize,
}

impl Namer<'_> {
    fn context(&mut self, file: &Hierarchy, field: &Field) -> Result<String> {
        self.steps = 0;
        let mut place = None;
        if let Some(target) = field.target {
            place = self.place_in_instance(file, field.object, target, 0)?;
            self.steps = 0;
        }
        if place.is_none() {
            place = self.place(file, field.object, 0)?;
        }
        let Place { names, class } = place.unwrap_or_default();
        let member = if class.is_empty() { field.path.clone() } else { format!("{class}.{}", field.path) };
        Ok(if names.is_empty() { member } else { format!("{} > {member}", names.join("/")) })
    }

    /// `None` if neither the file nor the prefabs in it have the object.
    fn place(&mut self, file: &Hierarchy, id: i64, depth: usize) -> Result<Option<Place>> {
        self.steps += 1;
        if depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return Ok(None);
        }
        let Some(object) = file.objects.get(&id) else {
            // An object inside an instance has the instance's id XOR its id in the prefab.
            for &instance in &file.instances {
                if let Some(place) = self.place_in_instance(file, instance, id ^ instance, depth + 1)? {
                    return Ok(Some(place));
                }
            }
            return Ok(None);
        };
        let names = if let Some((instance, inner)) = object.stands_for {
            match self.place_in_instance(file, instance, inner, depth + 1)? {
                Some(place) => place.names,
                None => self.names(file, Some(instance), depth)?,
            }
        } else if object.owner.is_some() {
            self.names(file, object.owner, depth)?
        } else {
            let transform = file.transforms.get(&id).and_then(|transform| file.objects.get(transform));
            let mut names = self.names(file, transform.unwrap_or(object).parent, depth)?;
            let name = match object.prefab {
                Some(prefab) => self.instance_name(object, prefab, depth)?,
                None => object.name.clone(),
            };
            if !name.is_empty() {
                names.push(name);
            }
            names
        };
        Ok(Some(Place { names, class: self.class(object)? }))
    }

    fn names(&mut self, file: &Hierarchy, id: Option<i64>, depth: usize) -> Result<Vec<String>> {
        let Some(id) = id else { return Ok(Vec::new()) };
        Ok(self.place(file, id, depth + 1)?.unwrap_or_default().names)
    }

    /// The place in `file` of the object that has the id `inner` in the prefab of `instance`.
    fn place_in_instance(
        &mut self,
        file: &Hierarchy,
        instance: i64,
        inner: i64,
        depth: usize,
    ) -> Result<Option<Place>> {
        let Some(prefab) = file.objects.get(&instance).and_then(|instance| instance.prefab) else { return Ok(None) };
        let prefab = self.prefab(prefab)?;
        let Some(inside) = self.place(&prefab, inner, depth + 1)? else { return Ok(None) };
        // The instance takes the place of the prefab's root.
        let mut names = self.names(file, Some(instance), depth)?;
        names.extend(inside.names.into_iter().skip(1));
        Ok(Some(Place { names, class: inside.class }))
    }

    /// The name that an instance gives to the root of its prefab, or else that of the prefab's file.
    fn instance_name(&mut self, instance: &Object, prefab: Guid, depth: usize) -> Result<String> {
        // Unity always writes the root's name, so a name by itself is that one.
        if let [(_, name)] = instance.renames.as_slice() {
            return Ok(name.clone());
        }
        for (target, name) in &instance.renames {
            let prefab = self.prefab(prefab)?;
            if self.names(&prefab, Some(*target), depth)?.len() == 1 {
                return Ok(name.clone());
            }
        }
        Ok(self.catalog.path_of(prefab)?.as_ref().map_or("Missing Prefab", stem).to_owned())
    }

    /// For a script, the name of its class if that can be known.
    fn class(&self, object: &Object) -> Result<String> {
        let Some(script) = object.script.filter(|_| object.class == "MonoBehaviour") else {
            return Ok(object.class.clone());
        };
        if let Some(path) = self.catalog.path_of(script)?.filter(|path| path.extension() == "cs") {
            return Ok(stem(&path).to_owned());
        }
        let known = PACKAGE_SCRIPTS.iter().find(|(guid, _)| Guid::from_hex(guid.as_bytes()) == Some(script));
        let written = object.script_class.rsplit([':', '.']).next().filter(|name| !name.is_empty());
        Ok(known.map(|(_, name)| *name).or(written).unwrap_or(&object.class).to_owned())
    }

    fn prefab(&mut self, guid: Guid) -> Result<Rc<Hierarchy>> {
        if let Some(known) = self.prefabs.get(&guid) {
            return Ok(Rc::clone(known));
        }
        let path = self.catalog.path_of(guid)?.filter(|path| path.extension() == "prefab");
        let bytes = path.and_then(|path| self.files.read(path.as_str(), MAX_WHOLE_FILE).ok()).unwrap_or_default();
        let prefab = Rc::new(Hierarchy::read(&text::decode_lines(&bytes)));
        self.prefabs.insert(guid, Rc::clone(&prefab));
        Ok(prefab)
    }
}

fn stem(path: &AssetPath) -> &str {
    path.file_name().rsplit_once('.').map_or(path.file_name(), |(stem, _)| stem)
}
