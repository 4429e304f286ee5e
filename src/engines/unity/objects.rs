//! The objects of one YAML file, and the pointers that they hold. Pure.
//!
//! Of a file with more than [`MAX_OBJECTS`] objects, or four times as many pointers, nothing is said.

use std::io::{self, BufRead};

use rustc_hash::{FxHashMap, FxHashSet};

use super::pointers::is_built_in;
use crate::model::Guid;
use crate::model::window::{Window, slide_over_text};

pub(super) const MAX_OBJECTS: usize = 1_000_000;
/// The `fileID` of a prefab as a whole, which its file does not list.
pub(super) const PREFAB_ASSET: i64 = 100_100_000;
const HEADER: &[u8] = b"--- !u!";
const POINTER: &[u8] = b"{fileID: ";
const PREFAB_INSTANCE: i64 = 1001;
const MONO_BEHAVIOUR: i64 = 114;

/// An object of any file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// `None` for the file that holds the pointer.
    pub file: Option<Guid>,
    pub id: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// The value of a field.
    Field,
    /// What ties an object to another in the hierarchy.
    Hierarchy,
    /// The object of its prefab that an instance changes, removes or adds to.
    Override,
    /// The value that an instance gives to a field of this object of its prefab.
    OverrideValue(Address),
}

pub(super) struct Pointer {
    pub to: Address,
    pub role: Role,
    pub line: u32,
}

#[derive(Default)]
pub(super) struct Objects {
    pub ids: FxHashSet<i64>,
    /// The id and the prefab of each prefab instance.
    pub instances: Vec<(i64, Guid)>,
    /// The object of a prefab that each `stripped` object stands for.
    pub stripped: FxHashMap<i64, Address>,
    /// The first of each kind to each object, less those to whole objects of this file.
    pub pointers: Vec<Pointer>,
    /// The id and the line of each component that has no script.
    pub without_script: Vec<(i64, u32)>,
}

/// `None` if the text has no objects, or too many.
pub(super) fn read_objects(reader: &mut dyn BufRead) -> io::Result<Option<Objects>> {
    let mut parser = Parser::default();
    slide_over_text(reader, |window| {
        let mut starts: Vec<_> = window.find(HEADER).chain(window.find(POINTER)).collect();
        starts.sort_unstable();
        for at in starts {
            match window.bytes[at] {
                _ if parser.is_full() => return,
                b'-' => parser.read_header(window, at),
                _ => parser.read_pointer(window, at),
            };
        }
    })?;
    if parser.is_full() || parser.found.ids.is_empty() {
        return Ok(None);
    }
    let mut found = parser.found;
    let is_whole_object = |id| found.ids.contains(&id) && !found.stripped.contains_key(&id);
    found.pointers.retain(|pointer| pointer.to.file.is_some() || !is_whole_object(pointer.to.id));
    Ok(Some(found))
}

/// The object that is being read.
#[derive(Default)]
struct Current {
    class: i64,
    id: i64,
    is_stripped: bool,
    is_component: bool,
    /// For a prefab instance, the object that its latest override changes.
    target: Option<Address>,
}

#[derive(Default)]
struct Parser {
    found: Objects,
    current: Current,
    seen: FxHashSet<(Address, Role)>,
}

impl Parser {
    fn is_full(&self) -> bool {
        self.found.ids.len() > MAX_OBJECTS || self.seen.len() > 4 * MAX_OBJECTS
    }

    /// Reads `--- !u!114 &123 stripped`.
    fn read_header(&mut self, window: &Window<'_>, at: usize) -> Option<()> {
        if window.before(at).last().is_some_and(|byte| !b"\r\n".contains(byte)) {
            return None;
        }
        let (class, rest) = number(&window.rest_of_line(at)[HEADER.len()..])?;
        let (id, rest) = number(rest.strip_prefix(b" &")?)?;
        self.current = Current { class, id, is_stripped: rest.starts_with(b" stripped"), ..Current::default() };
        self.found.ids.insert(id);
        Some(())
    }

    fn read_pointer(&mut self, window: &mut Window<'_>, at: usize) -> Option<()> {
        let lead = &window.bytes[window.line_start(at)..at];
        let key = key_of(lead)?;
        let to = address(&window.after(at)[POINTER.len()..])?;
        let current = &mut self.current;
        // A field of a script may have any name, but lies deeper or comes later than Unity's own.
        let is_top_level = lead.starts_with(b"  m_");
        let role = match (current.class, key) {
            (MONO_BEHAVIOUR, b"m_Script") if to.id == 0 && is_top_level && current.is_component => {
                self.found.without_script.push((current.id, window.line_at(at)));
                return None;
            }
            _ if to.id == 0 || to.file.is_some_and(is_built_in) => return None,
            (_, b"m_CorrespondingSourceObject" | b"m_PrefabParentObject") => {
                if current.is_stripped && to.file.is_some() {
                    self.found.stripped.insert(current.id, to);
                }
                Role::Override
            }
            _ if current.is_stripped || to.id == PREFAB_ASSET && to.file.is_none() => return None,
            (PREFAB_INSTANCE, b"m_SourcePrefab") => {
                self.found.instances.push((current.id, to.file?));
                return None;
            }
            (PREFAB_INSTANCE, b"target") => {
                current.target = Some(to);
                Role::Override
            }
            (PREFAB_INSTANCE, b"objectReference") => Role::OverrideValue(current.target?),
            (PREFAB_INSTANCE, b"m_TransformParent") => Role::Hierarchy,
            (PREFAB_INSTANCE, _) => Role::Override,
            (_, b"m_GameObject" | b"m_Father") if is_top_level => {
                current.is_component = true;
                Role::Hierarchy
            }
            // The children of a Transform or a RectTransform.
            (4 | 224, _) => Role::Hierarchy,
            _ => Role::Field,
        };
        if self.seen.insert((to, role)) {
            self.found.pointers.push(Pointer { to, role, line: window.line_at(at) });
        }
        Some(())
    }
}

/// The key in `  - key: `, or nothing for `  - `. `None` if the pointer is not the whole value, as inside a string.
fn key_of(lead: &[u8]) -> Option<&[u8]> {
    let lead = lead.trim_ascii_start();
    match lead.strip_prefix(b"- ") {
        Some([]) => Some(&[]),
        item => item.unwrap_or(lead).strip_suffix(b": ").filter(|key| !key.iter().any(|byte| b":'\"".contains(byte))),
    }
}

/// Reads `123}` or `123, guid: …`, which may wrap.
pub(super) fn address(text: &[u8]) -> Option<Address> {
    let (id, rest) = number(text)?;
    if rest.starts_with(b"}") {
        return Some(Address { file: None, id });
    }
    let digits = rest.strip_prefix(b",")?.trim_ascii_start().strip_prefix(b"guid:")?.trim_ascii_start();
    Some(Address { file: Some(Guid::from_hex(digits.get(..32)?)?), id })
}

fn number(text: &[u8]) -> Option<(i64, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}
