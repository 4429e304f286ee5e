//! What each object of a scene, a prefab or another YAML asset is called, and what it hangs from. Pure.

use rustc_hash::FxHashMap;

use super::keys::Keys;
use super::meta::{unescape, unquote};
use super::objects::{Address, MAX_OBJECTS, address};
use crate::model::Guid;

#[derive(Default)]
pub(super) struct Object {
    pub class: String,
    pub name: String,
    /// The GameObject of a component.
    pub owner: Option<i64>,
    /// The transform above a transform or a prefab instance.
    pub parent: Option<i64>,
    pub script: Option<Guid>,
    /// The script's class with its assembly and namespace, which newer versions write.
    pub script_class: String,
    /// For a `stripped` object, its prefab instance and its id in that prefab.
    pub stands_for: Option<(i64, i64)>,
    /// The prefab of a prefab instance.
    pub prefab: Option<Guid>,
    /// The names that an instance gives to objects of its prefab.
    pub renames: Vec<(i64, String)>,
}

/// Ids here lack their sign bits, as those inside a prefab instance do.
#[derive(Default)]
pub(super) struct Hierarchy {
    pub objects: FxHashMap<i64, Object>,
    /// The transform of each GameObject.
    pub transforms: FxHashMap<i64, i64>,
    /// The prefab instances, in the file's order.
    pub instances: Vec<i64>,
}

/// One line of a YAML file, with what is known at its end.
pub(super) struct Line<'a> {
    /// The offset of the next line.
    pub end: usize,
    pub object: i64,
    pub is_stripped: bool,
    pub keys: &'a Keys<'a>,
    /// If it starts a field, the file's text from the value on.
    rest: Option<&'a str>,
    /// In a prefab instance, the object and the field of the override that is being read.
    pub overridden: Option<(i64, &'a str)>,
}

impl Line<'_> {
    fn text(&self) -> String {
        unescape(unquote(first_line(self.rest.unwrap_or_default())))
    }

    fn pointer(&self) -> Option<Address> {
        pointer(self.rest?)
    }
}

/// Shows `visit` each line that belongs to an object.
pub(super) fn each_line(text: &str, mut visit: impl FnMut(&Line<'_>)) {
    let (mut keys, mut header, mut end) = (Keys::default(), None, 0);
    let (mut target, mut field) = (None, "");
    for line in text.split_inclusive('\n') {
        end += line.len();
        if let Some(tag) = line.trim_start_matches('\u{feff}').strip_prefix("--- !u!") {
            let id = tag.split_whitespace().nth(1).and_then(|anchor| anchor.strip_prefix('&')?.parse::<i64>().ok());
            header = id.map(|id| (id & i64::MAX, tag.trim_end().ends_with("stripped")));
            keys = Keys::default();
            target = None;
            continue;
        }
        let Some((object, is_stripped)) = header else { continue };
        let rest = keys.advance(line).map(|value| &text[end - value.len()..]);
        if let (Some(rest), [_, _, list, key]) = (rest, keys.open.as_slice())
            && list.name == "m_Modifications"
        {
            match key.name {
                "target" => target = pointer(rest).map(|target| target.id),
                "propertyPath" => field = unquote(first_line(rest)),
                _ => {}
            }
        }
        visit(&Line { end, object, is_stripped, keys: &keys, rest, overridden: target.map(|id| (id, field)) });
    }
}

impl Hierarchy {
    pub fn read(text: &str) -> Self {
        let mut hierarchy = Self::default();
        each_line(text, |line| {
            if line.rest.is_some() && hierarchy.objects.len() <= MAX_OBJECTS {
                hierarchy.read_field(line);
            }
        });
        hierarchy
    }

    /// The prefab that this one is a variant of: that of its instance with no parent.
    pub fn base(&self) -> Option<Guid> {
        let mut instances = self.instances.iter().filter_map(|id| self.objects.get(id));
        instances.find(|instance| instance.parent.is_none())?.prefab
    }

    fn read_field(&mut self, line: &Line<'_>) {
        let object = self.objects.entry(line.object).or_default();
        let id = || line.pointer().map(|pointer| pointer.id);
        match (line.keys.open.len(), line.keys.last()) {
            (1, class) if object.class.is_empty() => object.class = class.to_owned(),
            (2, "m_Name") => object.name = line.text(),
            (2, "m_EditorClassIdentifier") => object.script_class = line.text(),
            (2, "m_Script") => object.script = line.pointer().and_then(|pointer| pointer.file),
            (2, "m_GameObject") => {
                object.owner = id();
                if matches!(object.class.as_str(), "Transform" | "RectTransform") {
                    self.transforms.extend(object.owner.map(|owner| (owner, line.object)));
                }
            }
            (2, "m_Father") | (3, "m_TransformParent") => object.parent = id(),
            (2, "m_CorrespondingSourceObject" | "m_PrefabParentObject") if line.is_stripped => {
                object.stands_for.get_or_insert_default().1 = id().unwrap_or_default();
            }
            (2, "m_PrefabInstance" | "m_PrefabInternal") if line.is_stripped => {
                object.stands_for.get_or_insert_default().0 = id().unwrap_or_default();
            }
            (2, "m_SourcePrefab" | "m_ParentPrefab") => {
                object.prefab = line.pointer().and_then(|pointer| pointer.file);
                self.instances.extend(object.prefab.map(|_| line.object));
            }
            (4, "value") => {
                if let Some((target, "m_Name")) = line.overridden {
                    object.renames.push((target, line.text()));
                }
            }
            _ => {}
        }
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The pointer that `text` starts with, unless it is null.
fn pointer(text: &str) -> Option<Address> {
    let found = address(text.strip_prefix("{fileID: ")?.as_bytes()).filter(|found| found.id != 0)?;
    Some(Address { id: found.id & i64::MAX, ..found })
}
