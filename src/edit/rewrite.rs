//! The one rewriter, for `mv`, `cp`, `replace` and `fix`: it points references elsewhere, and changes no other byte.
//!
//! It knows no file format. Handlers say where each path is spelled, and a new spelling counts only
//! if the handler, scanning the file again, finds it leading where it should.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::patch::Patch;
use super::relocation::{Relocation, Route};
use super::spelling;
use crate::documents::spellings::{Ending, ending};
use crate::model::listing::{is_within, parent};
use crate::model::record::Record;
use crate::model::text::{self, Encoding, decode_fragment};
use crate::model::{
    AssetPath, AssetType, Escaping, Fingerprint, Guid, PathHint, Problem, ProblemCode, Reference, Result, Scan, Span,
    relative,
};
use crate::sidecar::respell;
use crate::snapshot::source::{Source, ids_in};

const NOT_WRITABLE: &str = "the new path cannot be written in this format";

/// Where a reference is to lead.
#[derive(Clone)]
pub(super) enum Retarget {
    Path { route: Route, target: String },
    Guid { new: Guid, target: String },
}

/// Says of each reference where it is to lead; `None` leaves it.
type Decide<'a> = &'a dyn Fn(&Reference) -> Result<Option<Retarget>>;

#[derive(Default)]
pub(super) struct Rewritten {
    pub patch: Option<Patch>,
    pub failures: Vec<Failure>,
}

/// A reference that stays as it is, though it should not.
pub(super) struct Failure {
    pub reference: Reference,
    pub problem: Problem,
}

/// New text for one reference.
struct Splice<'a> {
    /// In the source's text.
    range: Range<usize>,
    text: String,
    reference: &'a Reference,
    retarget: Retarget,
}

pub(super) struct Rewriter<'a> {
    pub relocation: &'a Relocation<'a>,
    holder: &'a Record,
    /// Where the holder, or its copy, is afterwards.
    pub new_path: AssetPath,
}

impl<'a> Rewriter<'a> {
    pub fn new(relocation: &'a Relocation, holder: &'a Record) -> Self {
        Self { relocation, holder, new_path: relocation.new_path(holder.path.as_str()) }
    }

    pub fn rewrite(&self, decide: Decide) -> Result<Rewritten> {
        let mut rewritten = Rewritten::default();
        // The stored scan has each reference once, which is enough to tell whether there is work.
        let stored = Scan::decode(&self.holder.scan).references;
        let mut wanted = Vec::new();
        for reference in &stored {
            wanted.extend(decide(reference)?.map(|retarget| (reference, retarget)));
        }
        if wanted.is_empty() {
            return Ok(rewritten);
        }
        match self.open() {
            Ok(source) => {
                let splices = self.splices(&source, decide, &mut rewritten.failures)?;
                rewritten.patch = self.verified_patch(&source, splices, &mut rewritten.failures)?;
            }
            Err(cause) => {
                rewritten.failures.extend(wanted.iter().map(|(reference, to)| self.failure(reference, to, &cause)));
            }
        }
        Ok(rewritten)
    }

    fn open(&self) -> Result<Source, String> {
        let planner = self.relocation.planner;
        Source::read(planner.snapshot, &planner.setup, self.holder)
    }

    fn failure(&self, reference: &Reference, retarget: &Retarget, cause: &str) -> Failure {
        let message = match retarget {
            Retarget::Path { target, route: Route { hint: PathHint::Below { folder, .. }, .. } } => format!(
                "`{}` no longer leads to {target}, and is not repaired: {cause}\nKeep the file below {folder}, or change the rule's `base`.",
                reference.written
            ),
            Retarget::Path { target, .. } => format!(
                "`{}` no longer leads to {target}, and is not repaired: {cause}\nChange it to {}.",
                reference.written,
                relative(self.new_path.folder(), target)
            ),
            Retarget::Guid { new, target } => {
                format!("a GUID in it does not lead to {target}, and is not rewritten: {cause}\nChange it to {new}.")
            }
        };
        let problem = Problem::new(ProblemCode::MissingReference, &self.new_path, message).at(reference.line);
        Failure { reference: reference.clone(), problem }
    }

    /// In order, and none over another.
    fn splices<'s>(&self, source: &'s Source, decide: Decide, failures: &mut Vec<Failure>) -> Result<Vec<Splice<'s>>> {
        let mut splices = Vec::new();
        let mut by_guid = HashMap::new();
        for reference in &source.references {
            let Some(retarget) = decide(reference)? else { continue };
            let cause = match (&retarget, reference.span, reference.guid) {
                (Retarget::Guid { new, .. }, _, Some(old)) if !text::is_binary(source.text()) => {
                    by_guid.insert(old, (*new, reference, retarget));
                    continue;
                }
                (Retarget::Path { route, target }, Some(span), _) => {
                    match self.respell(source, reference, span, route, target)? {
                        Some((range, text)) => {
                            splices.push(Splice { range, text, reference, retarget });
                            continue;
                        }
                        None => NOT_WRITABLE,
                    }
                }
                _ => "paths in this kind of file cannot be rewritten",
            };
            failures.push(self.failure(reference, &retarget, cause));
        }
        if !by_guid.is_empty() {
            let mut unwritten = by_guid.clone();
            for (range, old) in ids_in(&source.without_comments()) {
                if let Some((new, reference, retarget)) = by_guid.get(&old) {
                    let text = respell(*new, &decode_fragment(&source.text()[range.clone()]));
                    splices.push(Splice { range, text, reference, retarget: retarget.clone() });
                    unwritten.remove(&old);
                }
            }
            let cause = "it is not written out as a GUID";
            failures.extend(unwritten.values().map(|(_, reference, to)| self.failure(reference, to, cause)));
        }
        for splice in repeated_keys(source, &mut splices) {
            failures.push(self.failure(splice.reference, &splice.retarget, "the file would have that key twice"));
        }
        splices.sort_by_key(|splice| splice.range.start);
        splices.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        Ok(splices)
    }

    /// The bytes to replace, and their new text; `None` if there is no safe way to write the path there.
    fn respell(
        &self,
        source: &Source,
        reference: &Reference,
        span: Span,
        route: &Route,
        target: &str,
    ) -> Result<Option<(Range<usize>, String)>> {
        let (start, end) = (span.start as usize, span.end as usize);
        let Some(written) = source.text().get(start..end).map(decode_fragment) else { return Ok(None) };
        let place = if reference.is_detected {
            ending(&written, span.escaping, route.hint.text())
        } else {
            Some(Ending { start: 0, escaping: span.escaping, is_percent_encoded: false })
        };
        let (Some(place), Some(path)) = (place, self.path_to(reference, route, target)?) else { return Ok(None) };
        let (range, old) = (start + place.start..end, &written[place.start..]);
        let new = if place.is_percent_encoded {
            spelling::path_like(&path, old, Escaping::Uri).replace('&', "%26").replace('\'', "%27")
        } else {
            spelling::path_like(&path, old, place.escaping)
        };
        let is_safe = place.escaping != Escaping::Unquoted || spelling::may_stand_unquoted(&new, source.text(), &range);
        // Many languages put a value in the place of `$a` or `{a}` in a string.
        let is_computed = self.holder.asset_type == AssetType::Script
            && ['$', '{', '}', '%', '`'].into_iter().any(|mark| new.contains(mark) && !old.contains(mark));
        Ok((is_safe && !is_computed).then_some((range, new)))
    }

    /// Where the path of `route` should start afterwards, if it is to mean what it did.
    pub fn same_start(&self, route: &Route) -> String {
        let folder = self.new_path.folder();
        let is_beside = |path: &str| {
            // A script's paths start where the game runs, not where the script lies.
            let is_for_loader = self.holder.asset_type == AssetType::Script
                && self.relocation.planner.setup.layout.sources.contains(&route.start);
            route.start == self.holder.path.folder() && !path.starts_with(['/', '\\']) && !is_for_loader
        };
        match &route.hint {
            PathHint::Beside(_) => folder.to_owned(),
            PathHint::Above(_) => parent(folder).to_owned(),
            PathHint::Anywhere(path) if is_beside(path) => folder.to_owned(),
            PathHint::Anywhere(_) => self.relocation.new_path(&route.start).to_string(),
            _ => route.start.clone(),
        }
    }

    /// What to write for `target`: from the same start as before where that works, else from another.
    fn path_to(&self, reference: &Reference, route: &Route, target: &str) -> Result<Option<String>> {
        let (folder, old) = (self.new_path.folder(), route.hint.text());
        let same = self.same_start(route);
        let may_climb = matches!(route.hint, PathHint::Beside(_) | PathHint::Above(_))
            || same == folder && !old.starts_with(['/', '\\'])
            || old.starts_with("..");
        let others = route.hint.starts(folder, &self.relocation.planner.setup.layout.sources);
        let others = others.into_iter().filter(|start| *start != folder && is_within(target, start));
        let is_rooted =
            matches!(route.hint, PathHint::Anywhere(_) | PathHint::Below { .. }) && old.starts_with(['/', '\\']);
        for start in (may_climb || is_within(target, &same)).then_some(same.as_str()).into_iter().chain(others) {
            let mut new = relative(start, target);
            if is_rooted {
                new.insert(0, '/');
            } else if new.is_empty() {
                new.push('.');
            }
            let alike = reference.paths.iter().filter(|hint| hint.text() == old);
            let hints: Vec<_> = alike.map(|hint| hint.with_text(&new)).collect();
            if self.relocation.leads_to(&hints, folder, target)? {
                return Ok(Some(as_written(reference, old, new)));
            }
        }
        // Most formats that look in the source directories look beside the file too.
        Ok(matches!(route.hint, PathHint::Root(_) | PathHint::Sources(_) | PathHint::Anywhere(_))
            .then(|| relative(folder, target))
            .filter(|_| !is_rooted))
    }

    /// The patch of those `splices` that hold when the file is scanned again. The others fail.
    fn verified_patch(
        &self,
        source: &Source,
        mut splices: Vec<Splice>,
        failures: &mut Vec<Failure>,
    ) -> Result<Option<Patch>> {
        let encoding = source.decoded.as_ref().map(|_| Encoding::of(&source.bytes));
        let encode = |text: &str| encoding.map_or_else(|| Some(text.into()), |encoding| encoding.encode_fragment(text));
        for splice in splices.extract_if(.., |splice| encode(&splice.text).is_none()) {
            failures.push(self.failure(
                splice.reference,
                &splice.retarget,
                "the file's encoding lacks a letter of the new path",
            ));
        }
        while !splices.is_empty() {
            let mut ends: Vec<_> = splices.iter().flat_map(|splice| [splice.range.start, splice.range.end]).collect();
            if let Some(decoded) = &source.decoded {
                text::to_byte_offsets(&source.bytes, decoded, &mut ends);
            }
            let in_bytes = splices.iter().zip(ends.chunks(2)).map(|(splice, ends)| {
                (ends[0], source.bytes[ends[0]..ends[1]].to_vec(), encode(&splice.text).unwrap_or_default())
            });
            let content = self.holder.content;
            let mut patch =
                Patch { path: self.new_path.clone(), before: content, after: content, splices: in_bytes.collect() };
            let repaired = patch.applied(&source.bytes);
            patch.after = Fingerprint::of(&repaired);

            let verdicts = self.verify(repaired, &splices)?;
            if verdicts.iter().all(|&holds| holds) {
                return Ok(Some(patch));
            }
            let mut verdicts = verdicts.into_iter();
            for splice in splices.extract_if(.., |_| verdicts.next() != Some(true)) {
                failures.push(self.failure(splice.reference, &splice.retarget, NOT_WRITABLE));
            }
        }
        Ok(None)
    }

    /// For each splice, whether the file with these bytes has a reference there that leads to its target.
    fn verify(&self, repaired: Vec<u8>, splices: &[Splice]) -> Result<Vec<bool>> {
        let found = Source::scan(&self.relocation.planner.setup, self.holder, repaired).map(|source| source.references);
        let found = found.unwrap_or_default();
        let by_end: HashMap<_, _> = found.iter().filter_map(|each| Some((each.span?.end as usize, each))).collect();
        let mut verdicts = Vec::with_capacity(splices.len());
        let mut shift = 0;
        for splice in splices {
            shift += splice.text.len() as isize - splice.range.len() as isize;
            verdicts.push(match (&splice.retarget, by_end.get(&splice.range.end.saturating_add_signed(shift))) {
                (Retarget::Guid { .. }, _) => true,
                (Retarget::Path { target, .. }, Some(reference)) => {
                    self.relocation.leads_to(&reference.paths, self.new_path.folder(), target)?
                }
                (Retarget::Path { .. }, None) => false,
            });
        }
        Ok(verdicts)
    }
}

/// Takes out the splices that would make two keys of a map the same, so that a loader lost one entry.
fn repeated_keys<'s>(source: &Source, splices: &mut Vec<Splice<'s>>) -> Vec<Splice<'s>> {
    let text = source.text();
    let is_key = |range: &Range<usize>| {
        let next = text.get(range.end..).unwrap_or_default().iter().find(|byte| !b"\"' ]".contains(byte));
        matches!(next, Some(b':' | b'='))
    };
    if !splices.iter().any(|splice| is_key(&splice.range)) {
        return Vec::new();
    }
    let changing: HashSet<_> = splices.iter().map(|splice| splice.range.end).collect();
    let paths =
        source.references.iter().filter_map(|each| each.span).map(|span| span.start as usize..span.end as usize);
    let staying =
        paths.chain(ids_in(text).map(|(range, _)| range)).filter(|key| is_key(key) && !changing.contains(&key.end));
    // For each key afterwards, what it was before.
    let mut keys: HashMap<_, _> = staying.map(|key| (text[key.clone()].to_vec(), &text[key])).collect();
    let is_repeated = |splice: &mut Splice| {
        let old = &text[splice.range.clone()];
        is_key(&splice.range) && *keys.entry(splice.text.clone().into_bytes()).or_insert(old) != old
    };
    splices.extract_if(.., is_repeated).collect()
}

/// The `new` path of a hint that was `old`, with what the source writes around it, or leaves out.
fn as_written(reference: &Reference, old: &str, new: String) -> String {
    let written = reference.written.as_str();
    if reference.is_detected {
        new
    } else if let Some(scheme) = written.strip_suffix(old).filter(|scheme| scheme.contains(':')) {
        format!("{scheme}{new}")
    } else if let Some(fragment) = written.strip_prefix(old).filter(|rest| rest.starts_with('#')) {
        format!("{new}{fragment}")
    } else if old.strip_prefix(written).is_some_and(|extension| extension.starts_with('.')) {
        new.rsplit_once('.').map_or(new.as_str(), |(stem, _)| stem).to_owned()
    } else {
        new
    }
}
