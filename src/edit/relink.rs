//! Works out which written paths a move or a copy would break, and the bytes that repair them.
//!
//! It knows no file format. Handlers say where each path is spelled, and a repaired file counts only
//! if its handler, scanning it again, finds every reference leading where it should.

use std::collections::HashMap;

use super::destination::Originals;
use super::patch::Patch;
use super::planner::Planner;
use super::spelling;
use crate::import::{MAX_WHOLE_FILE, ScanContext};
use crate::model::listing::ancestors;
use crate::model::record::Record;
use crate::model::text::decode_fragment;
use crate::model::{AssetPath, Fingerprint, PathHint, Problem, ProblemCode, Reference, Result, Scan, relative};

/// The tree before and after some files and folders are moved or copied.
pub(super) struct Relocation<'a> {
    planner: &'a Planner<'a>,
    forward: HashMap<&'a str, &'a str>,
    backward: HashMap<&'a str, &'a str>,
    originals: Originals,
}

/// A reference that would no longer lead to its target.
struct Broken<'a> {
    /// Its place among the references of its file.
    index: usize,
    reference: &'a Reference,
    /// The hint that led to the target before.
    hint: &'a PathHint,
    target: String,
}

impl<'a> Relocation<'a> {
    pub fn new(
        planner: &'a Planner,
        pairs: impl Iterator<Item = (&'a AssetPath, &'a AssetPath)>,
        originals: Originals,
    ) -> Self {
        let forward: HashMap<_, _> = pairs.map(|(from, to)| (from.as_str(), to.as_str())).collect();
        let backward = forward.iter().map(|(&from, &to)| (to, from)).collect();
        Self { planner, forward, backward, originals }
    }

    /// Where `path`, or its copy, ends up.
    pub fn new_path(&self, path: &str) -> AssetPath {
        AssetPath::trusted(translate(&self.forward, path).unwrap_or_else(|| path.to_owned()))
    }

    /// The patch that keeps the paths in `holder` leading to the same files, wherever those end
    /// up. Each path that it cannot repair is added to `problems`.
    pub fn repair(&self, holder: &Record, problems: &mut Vec<Problem>) -> Result<Option<Patch>> {
        let scan = Scan::decode(&holder.scan);
        let path = self.new_path(holder.path.as_str());
        let (repairable, fixed): (Vec<_>, Vec<_>) =
            self.broken(holder, &path, &scan.references)?.into_iter().partition(|each| each.reference.span.is_some());
        let mut report = |broken: &[Broken], cause: &str| {
            problems.extend(broken.iter().map(|Broken { reference, target, .. }| {
                let message = format!(
                    "`{}` no longer leads to {target}, and is not repaired: {cause}\nChange it to {}.",
                    reference.written,
                    relative(path.folder(), target)
                );
                Problem::new(ProblemCode::MissingReference, &path, message).at(reference.line)
            }));
        };
        report(&fixed, "paths in this kind of file cannot be rewritten");
        if repairable.is_empty() {
            return Ok(None);
        }
        Ok(self.patch(holder, &path, &repairable)?.inspect_err(|cause| report(&repairable, cause)).ok())
    }

    fn broken<'r>(&self, holder: &Record, path: &AssetPath, references: &'r [Reference]) -> Result<Vec<Broken<'r>>> {
        let mut broken = Vec::new();
        for (index, reference) in references.iter().enumerate().filter(|(_, each)| !each.paths.is_empty()) {
            if reference.guid.map(|guid| self.planner.catalog.id_with(guid)).transpose()?.flatten().is_some() {
                continue;
            }
            let Some((hint, old)) = self.follow(&reference.paths, holder.path.folder(), Self::find_before)? else {
                continue;
            };
            let target = self.new_path(&old).to_string();
            if !self.leads_to(&reference.paths, path.folder(), &target)? {
                broken.push(Broken { index, reference, hint, target });
            }
        }
        Ok(broken)
    }

    /// The inner `Err` is the reason why the file has to stay as it is.
    fn patch(&self, holder: &Record, path: &AssetPath, broken: &[Broken]) -> Result<Result<Patch, String>> {
        let Planner { files, setup, .. } = self.planner;
        let is_read_only =
            self.planner.on_disk(&holder.path).metadata().is_ok_and(|file| file.permissions().readonly());
        if is_read_only && self.originals == Originals::Leave {
            return Ok(Err("the file is read-only".to_owned()));
        }
        let Some(registered) = setup.handlers.named(&holder.handler) else {
            return Ok(Err(format!("this program has no handler `{}`", holder.handler)));
        };
        let bytes = match files.read(holder.path.as_str(), MAX_WHOLE_FILE) {
            Ok(bytes) if Fingerprint::of(&bytes) == holder.content => bytes,
            Ok(_) => return Ok(Err("the file is being changed".to_owned())),
            Err(error) => return Ok(Err(error.to_string())),
        };

        let mut splices = Vec::with_capacity(broken.len());
        for each in broken {
            let Some(span) = each.reference.span else { continue };
            let old = bytes.get(span.start as usize..span.end as usize).unwrap_or_default();
            let new = spelling::path_like(&self.route(each, path.folder())?, &decode_fragment(old), span.escaping);
            splices.push((span.start as usize, old.to_vec(), new.into_bytes()));
        }
        splices.sort_unstable();
        splices.dedup();
        let patch = Patch { path: path.clone(), before: holder.content, after: holder.content, splices };
        let repaired = patch.applied(&bytes);

        let extension = holder.path.extension();
        let mut source = ScanContext::new(&extension, &repaired).with_reference_keys(&setup.config.reference_keys);
        let found = registered.call(|handler| handler.scan(&mut source)).unwrap_or_default().references;
        for each in broken {
            let hints = found.get(each.index).map_or(&[][..], |reference| &reference.paths);
            if !self.leads_to(hints, path.folder(), &each.target)? {
                return Ok(Err("the new path cannot be written in this format".to_owned()));
            }
        }
        Ok(Ok(Patch { after: Fingerprint::of(&repaired), ..patch }))
    }

    /// The path to write for a target: from the same starting point as before where that works,
    /// else from the file's own folder.
    fn route(&self, broken: &Broken, folder: &str) -> Result<String> {
        let Broken { reference, hint, target, .. } = broken;
        let below = |root: &String| target.strip_prefix(root)?.strip_prefix('/');
        let (old, new) = match hint {
            PathHint::Root(old) => (old, Some(target.as_str())),
            PathHint::Sources(old) => (old, self.planner.setup.layout.roots.iter().find_map(below)),
            PathHint::Beside(old) => (old, None),
        };
        if let Some(new) = new {
            let hints = reference.paths.iter().map(|hint| match hint {
                PathHint::Beside(_) => PathHint::Beside(new.to_owned()),
                PathHint::Root(_) => PathHint::Root(new.to_owned()),
                PathHint::Sources(_) => PathHint::Sources(new.to_owned()),
            });
            if self.leads_to(&hints.collect::<Vec<_>>(), folder, target)? {
                // Such as `res://`.
                let scheme = reference.written.strip_suffix(old.as_str()).unwrap_or_default();
                return Ok(format!("{scheme}{new}"));
            }
        }
        Ok(Some(relative(folder, target)).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".to_owned()))
    }

    fn leads_to(&self, hints: &[PathHint], folder: &str, target: &str) -> Result<bool> {
        Ok(self.follow(hints, folder, Self::find_after)?.is_some_and(|(_, found)| found == target))
    }

    /// The first of `hints` that leads to a file from `folder`, and that file.
    fn follow<'h>(
        &self,
        hints: &'h [PathHint],
        folder: &str,
        find: fn(&Self, &str) -> Result<Option<String>>,
    ) -> Result<Option<(&'h PathHint, String)>> {
        for hint in hints {
            for candidate in PathHint::candidates(std::slice::from_ref(hint), folder, &self.planner.setup.layout.roots)
            {
                if let Some(found) = find(self, &candidate)? {
                    return Ok(Some((hint, found)));
                }
            }
        }
        Ok(None)
    }

    /// A file that is ignored, and so is no asset, still deserves its references.
    fn find_before(&self, candidate: &str) -> Result<Option<String>> {
        let asset = self.planner.catalog.locate(candidate)?.map(|asset| asset.path.to_string());
        Ok(asset.or_else(|| self.planner.exists(candidate).then(|| candidate.to_owned())))
    }

    fn find_after(&self, candidate: &str) -> Result<Option<String>> {
        Ok(match translate(&self.backward, candidate) {
            Some(old) => self.find_before(&old)?.and_then(|found| translate(&self.forward, &found)),
            None => self
                .find_before(candidate)?
                .filter(|found| self.originals == Originals::Stay || translate(&self.forward, found).is_none()),
        })
    }
}

/// `path`, with itself or a folder above it replaced as `names` says.
fn translate(names: &HashMap<&str, &str>, path: &str) -> Option<String> {
    ancestors(path).find_map(|start| Some(format!("{}{}", names.get(start)?, &path[start.len()..])))
}
