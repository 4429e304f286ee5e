//! Finds pointers to objects that are gone from files that are still there, and components with no script.
//!
//! Where a file's objects cannot be known, as in a model or a binary asset, it says nothing.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader};
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::objects::{Address, MAX_OBJECTS, Objects, PREFAB_ASSET, Pointer, Role, read_objects};
use super::sprites::Sprites;
use crate::catalog::Reader;
use crate::engines::engine::Fault;
use crate::model::record::Record;
use crate::model::{AssetPath, Guid, IdFormat, Problem, ProblemCode, Result, text};
use crate::tree::{Content, Files};

/// The files whose objects are exactly those in their text. An importer makes the objects of any other.
const NATIVE: &str = "prefab asset mat anim controller overridecontroller mixer playable signal mask spriteatlas \
                      lighting terrainlayer physicmaterial physicsmaterial physicsmaterial2d rendertexture guiskin \
                      fontsettings flare brush preset shadervariants";
/// Prefabs that lie deeper inside each other than this have unknown objects.
const MAX_NESTING: usize = 64;

pub(super) fn audit(catalog: &Reader, files: &dyn Files) -> Result<Vec<Fault>> {
    // A conflicted or cut file has been reported, and a shared GUID may mean either file.
    let mut in_doubt: HashSet<_> =
        catalog.problems_with(ProblemCode::Unreadable)?.into_iter().map(|p| p.path).collect();
    in_doubt.extend(catalog.duplicate_guids()?.into_iter().map(|(.., keeper)| keeper.to_string()));
    let mut paths: Vec<_> = catalog.file_paths()?.into_iter().map(|(_, path)| path).collect();
    paths.retain(|path| (is_native(path) || path.extension() == "unity") && !in_doubt.contains(path.as_str()));
    // A file that cannot be read has been reported too.
    let read_one = |path: AssetPath| Some((read(files, &path).ok()??, path));
    let texts: HashMap<_, _> = paths.into_par_iter().filter_map(read_one).map(|(found, path)| (path, found)).collect();

    let mut project = Project { catalog, texts: &texts, in_doubt, contents: HashMap::new() };
    let mut faults = Vec::new();
    let mut holders: Vec<_> = texts.iter().collect();
    holders.sort_unstable_by_key(|(path, _)| *path);
    for (path, objects) in holders {
        faults.extend(objects.without_script.iter().map(|&(id, line)| missing_script(path, id, line)));
        let mut reported = HashSet::new();
        for pointer in &objects.pointers {
            if let Some((code, gone)) = project.judge(objects, pointer)?
                && reported.insert((code, gone))
            {
                let (asset, problem) = (path.clone(), Problem::new(code, path, "").at(Some(pointer.line)));
                faults.push(project.describe(asset, problem, gone)?);
            }
        }
    }
    // An importer's settings point at objects too, such as the materials of a model.
    for edge in catalog.edges(None)?.into_iter().filter(|edge| edge.file != edge.from) {
        let Some(id) = edge.file_id.filter(|&id| id != 0) else { continue };
        let to = Address { file: catalog.guid_at(edge.to.as_str())?, id };
        if project.is_gone(to)? {
            let problem = Problem::new(ProblemCode::MissingObject, &edge.file, "").at(edge.line);
            faults.push(project.describe(edge.from, problem, to)?);
        }
    }
    Ok(faults)
}

fn is_native(path: &AssetPath) -> bool {
    let extension = path.extension();
    NATIVE.split(' ').any(|native| native == extension)
}

fn read(files: &dyn Files, path: &AssetPath) -> io::Result<Option<Objects>> {
    let content = files.open(path.as_str())?;
    let reader = match &content {
        Content::Small(bytes) => text::reader(&bytes[..])?,
        Content::Large(file, _) => text::reader(BufReader::new(file))?,
    };
    match reader {
        Some(mut reader) => read_objects(&mut reader),
        None => Ok(None),
    }
}

fn missing_script(path: &AssetPath, id: i64, line: u32) -> Fault {
    let message = "a component has no script\nGive it its script again, or remove the component.";
    let problem = Problem::new(ProblemCode::MissingScript, path, message).at(Some(line));
    let missing = Some(format!("no script, in component {id}"));
    Fault { asset: path.clone(), problem: problem.about(format!("{{fileID: {id}}}")), missing }
}

/// The objects of a file that others point into.
enum Contents {
    Unknown,
    /// Without their sign bits, which the ids inside a prefab instance lose.
    Ids(FxHashSet<i64>),
    Texture(Sprites),
}

struct Project<'a> {
    catalog: &'a Reader<'a>,
    texts: &'a HashMap<AssetPath, Objects>,
    in_doubt: HashSet<String>,
    contents: HashMap<Guid, Rc<Contents>>,
}

impl Project<'_> {
    /// What is wrong with a pointer of `holder`, and the object that is gone.
    fn judge(&mut self, holder: &Objects, pointer: &Pointer) -> Result<Option<(ProblemCode, Address)>> {
        let stands_for = holder.stripped.get(&pointer.to.id).filter(|_| pointer.to.file.is_none());
        let to = stands_for.copied().unwrap_or(pointer.to);
        if to.file.is_some() && !self.is_gone(to)? {
            return Ok(None);
        }
        let is_harmless = match pointer.role {
            Role::Field => false,
            Role::Hierarchy => stands_for.is_some(),
            Role::Override => true,
            // Unity never applies an override of an object that is gone.
            Role::OverrideValue(target) => self.is_gone(target)?,
        };
        Ok(Some((if is_harmless { ProblemCode::StaleOverride } else { ProblemCode::MissingObject }, to)))
    }

    /// Whether it is certain that another file is there, and lacks the object.
    fn is_gone(&mut self, object: Address) -> Result<bool> {
        let Some(file) = object.file.filter(|_| object.id != PREFAB_ASSET) else { return Ok(false) };
        Ok(match &*self.contents_of(file, 0)? {
            Contents::Unknown => false,
            Contents::Ids(ids) => !ids.contains(&(object.id & i64::MAX)),
            Contents::Texture(sprites) => sprites.has(object.id) == Some(false),
        })
    }

    fn contents_of(&mut self, file: Guid, depth: usize) -> Result<Rc<Contents>> {
        if let Some(known) = self.contents.get(&file) {
            return Ok(Rc::clone(known));
        }
        // This is the answer for a prefab that holds itself.
        self.contents.insert(file, Rc::new(Contents::Unknown));
        let contents = Rc::new(match self.catalog.record_with(file)? {
            Some(asset) if depth < MAX_NESTING && !self.in_doubt.contains(asset.path.as_str()) => {
                self.list(&asset, depth)?
            }
            _ => Contents::Unknown,
        });
        self.contents.insert(file, Rc::clone(&contents));
        Ok(contents)
    }

    fn list(&mut self, asset: &Record, depth: usize) -> Result<Contents> {
        let Some(objects) = self.texts.get(&asset.path).filter(|_| is_native(&asset.path)) else {
            let sprites = asset.sidecar.as_ref().and_then(|meta| Sprites::read(&text::decode_lines(&meta.bytes)));
            return Ok(sprites.map_or(Contents::Unknown, Contents::Texture));
        };
        let mut ids: FxHashSet<_> = objects.ids.iter().map(|id| id & i64::MAX).collect();
        for &(instance, prefab) in &objects.instances {
            match &*self.contents_of(prefab, depth + 1)? {
                // An object inside an instance has the instance's id XOR its id in the prefab.
                Contents::Ids(inner) if ids.len() + inner.len() <= MAX_OBJECTS => {
                    ids.extend(inner.iter().map(|id| (id ^ instance) & i64::MAX));
                }
                _ => return Ok(Contents::Unknown),
            }
        }
        Ok(Contents::Ids(ids))
    }

    /// Gives `problem` its message and its target.
    fn describe(&self, asset: AssetPath, mut problem: Problem, gone: Address) -> Result<Fault> {
        let id = gone.id;
        let (target, file) = match gone.file {
            Some(guid) => {
                (format!("{{fileID: {id}, guid: {}}}", guid.spelled(IdFormat::Hex)), self.catalog.path_of(guid)?)
            }
            None => (format!("{{fileID: {id}}}"), None),
        };
        let object = format!("object {id} of {}", file.as_ref().unwrap_or(&asset));
        let mut missing = None;
        if problem.code == ProblemCode::StaleOverride {
            problem.message = format!("it overrides {object}, which is gone\nRemove the unused overrides in Unity.");
        } else {
            problem.message = format!(
                "it refers to {object}, which is gone\nAssign the field again in Unity, or restore the object."
            );
            missing = Some(object);
        }
        Ok(Fault { asset, problem: problem.about(target), missing })
    }
}
