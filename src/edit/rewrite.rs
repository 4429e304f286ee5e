//! The one rewriter, for `mv`, `cp`, `replace` and `fix`: it points references elsewhere, and changes no other byte.
//!
//! It knows no file format. Handlers say where each path is spelled, and a new spelling counts only
//! if the handler, scanning the file again, finds it leading where it should.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::patch::Patch;
use super::relocation::{Relocation, Route};
use super::{folder_paths, spelling};
use crate::documents::spellings::{Ending, ending};
use crate::model::listing::{is_within, parent};
use crate::model::record::{Record, SidecarText};
use crate::model::text::{self, Encoding, decode_fragment};
use crate::model::{
    AssetPath, AssetType, Escaping, Fingerprint, Guid, PathHint, Problem, ProblemCode, Reference, Result, Scan,
    SidecarFormat, Span, fold, relative,
};
use crate::snapshot::source::{Source, ids_in};

const NOT_WRITABLE: &str = "the new path cannot be written in this format";
const NOT_SPELLED: &str = "it is not written out as a GUID";

/// Where a reference is to lead.
#[derive(Clone)]
pub(super) enum Retarget {
    Path {
        route: Route,
        target: String,
    },
    /// Everywhere that the file has its GUID. `object` is the new id of the object that it points at.
    Guid {
        new: Guid,
        object: Option<i64>,
        target: String,
    },
    /// Only the GUID that is written beside its path.
    GuidOfPath {
        new: Guid,
        target: String,
    },
    /// By a name that only the engine can work out, so that it always fails.
    Name {
        target: String,
        cause: &'static str,
    },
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

/// Which of an asset's files is rewritten, and who finds the references in it.
#[derive(Clone, Copy)]
enum Part<'a> {
    /// The file itself, by its handler.
    Source,
    /// The file itself, by the engine.
    BuildSetting,
    /// By the engine.
    Sidecar(&'a SidecarText),
}

pub(super) struct Rewriter<'a> {
    pub relocation: &'a Relocation<'a>,
    holder: &'a Record,
    part: Part<'a>,
    /// Where the rewritten file, or its copy, is afterwards.
    pub new_path: AssetPath,
}

impl<'a> Rewriter<'a> {
    pub fn new(relocation: &'a Relocation, holder: &'a Record) -> Self {
        Self { relocation, holder, part: Part::Source, new_path: relocation.new_path(holder.path.as_str()) }
    }

    /// As [`new`](Self::new), but also for the paths that are no dependency, such as those left out of a build.
    pub fn of_build_setting(relocation: &'a Relocation, holder: &'a Record) -> Self {
        Self { part: Part::BuildSetting, ..Self::new(relocation, holder) }
    }

    /// `None` unless `holder` has a sidecar that is an engine's.
    pub fn of_sidecar(relocation: &'a Relocation, holder: &'a Record) -> Option<Self> {
        relocation.planner.rules?;
        let sidecar = holder.sidecar.as_ref()?;
        let new_path = sidecar.format.path_for(&relocation.new_path(holder.path.as_str()));
        Some(Self { relocation, holder, part: Part::Sidecar(sidecar), new_path })
    }

    /// One for the file of `holder`, and one for its sidecar if that can be rewritten.
    pub fn of_both(relocation: &'a Relocation, holder: &'a Record) -> impl Iterator<Item = Self> {
        [Self::new(relocation, holder)].into_iter().chain(Self::of_sidecar(relocation, holder))
    }

    /// Each reference at least once. Unlike their places, they seldom take a read of the file.
    pub fn references(&self) -> Vec<Reference> {
        match self.part {
            Part::Source => {
                let mut references = Scan::decode(&self.holder.scan).references;
                references.extend(folder_paths::in_file(self.relocation, &self.holder.path));
                references
            }
            Part::BuildSetting => self.read().map(|source| source.references).unwrap_or_default(),
            Part::Sidecar(sidecar) => self.scan(sidecar.bytes.clone()).map(|it| it.references).unwrap_or_default(),
        }
    }

    /// Whether the path that `reference` spells is that of a file which the engine's editor makes.
    pub fn names_generated_file(&self, reference: &Reference) -> bool {
        reference.paths.first().is_some_and(|hint| self.relocation.planner.source_of(hint.text()).is_some())
    }

    pub fn rewrite(&self, decide: Decide) -> Result<Rewritten> {
        let mut rewritten = Rewritten::default();
        let stored = self.references();
        let mut wanted = Vec::new();
        for reference in &stored {
            wanted.extend(decide(reference)?.map(|retarget| (reference, retarget)));
        }
        if wanted.is_empty() {
            return Ok(rewritten);
        }
        match self.read() {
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

    fn read(&self) -> Result<Source, String> {
        let planner = self.relocation.planner;
        match self.part {
            Part::Source => Ok(self.with_folder_paths(Source::read(planner.snapshot, &planner.setup, self.holder)?)),
            Part::BuildSetting => self.scan(Source::read(planner.snapshot, &planner.setup, self.holder)?.bytes),
            Part::Sidecar(sidecar) => {
                match planner.files.read(sidecar.format.path_for(&self.holder.path).as_str(), SidecarFormat::MAX_SIZE) {
                    Ok(bytes) if bytes == sidecar.bytes => self.scan(bytes),
                    Ok(_) => Err("the file is damaged, or is being changed".to_owned()),
                    Err(error) => Err(error.to_string()),
                }
            }
        }
    }

    /// The file as it would be with these bytes.
    fn scan(&self, bytes: Vec<u8>) -> Result<Source, String> {
        let planner = self.relocation.planner;
        let source = match (self.part, planner.rules) {
            (Part::BuildSetting | Part::Sidecar(_), Some(rules)) => {
                let mut source = Source::with_references(&self.new_path, bytes, Vec::new());
                source.references = rules.references_in_settings(source.text());
                source
            }
            _ => Source::scan(&planner.setup, self.holder, bytes)?,
        };
        Ok(self.with_folder_paths(source))
    }

    /// They come last, so that a reference to a whole file outranks the one to its folder.
    fn with_folder_paths(&self, mut source: Source) -> Source {
        if !matches!(self.part, Part::Sidecar(_)) {
            let found = folder_paths::in_source(self.relocation, &self.holder.path, &source);
            source.references.extend(found);
        }
        source
    }

    fn failure(&self, reference: &Reference, retarget: &Retarget, cause: &str) -> Failure {
        let planner = self.relocation.planner;
        let message = match retarget {
            Retarget::Path { target, route: Route { hint: PathHint::Root(old), .. } } if planner.rules.is_some() => {
                format!("`{old}` no longer leads to {target}, and is not repaired: {cause}\nChange it to {target}.")
            }
            Retarget::Path { target, route: Route { hint: PathHint::Below { folder, .. }, .. } } => format!(
                "`{}` no longer leads to {target}, and is not repaired: {cause}\nKeep the file below {folder}, or change the rule's `base`.",
                reference.written
            ),
            Retarget::Path { target, .. } => format!(
                "`{}` no longer leads to {target}, and is not repaired: {cause}\nChange it to {}.",
                reference.written,
                relative(self.new_path.folder(), target)
            ),
            Retarget::Name { target, .. } => format!(
                "`{}` no longer leads to {target}, and is not repaired: {cause}\nChange it in {}.",
                reference.written,
                planner.snapshot.engine.name()
            ),
            Retarget::Guid { new, target, .. } | Retarget::GuidOfPath { new, target } => {
                let new = planner.spell(*new);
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
        let mut objects = HashMap::new();
        let is_text = !text::is_binary(source.text());
        for reference in &source.references {
            let Some(retarget) = decide(reference)? else { continue };
            let cause = match (&retarget, reference.span, reference.guid) {
                (Retarget::Guid { new, object, target }, _, Some(old)) if is_text => {
                    objects.extend(reference.file_id.zip(*object).map(|(old_id, new_id)| ((old, old_id), new_id)));
                    match self.path_beside_guid(source, reference, target)? {
                        Ok(splice) => splices.extend(splice),
                        Err(failure) => failures.push(*failure),
                    }
                    by_guid.insert(old, (*new, reference, retarget));
                    continue;
                }
                (Retarget::GuidOfPath { new, .. }, Some(span), Some(old)) => {
                    match guid_near(source.text(), span, old) {
                        Some(range) => {
                            let text = spelling::guid_like(*new, &source.text()[range.clone()]);
                            splices.push(Splice { range, text, reference, retarget });
                            continue;
                        }
                        None => NOT_SPELLED,
                    }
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
                (Retarget::Name { cause, .. }, ..) => *cause,
                _ if !is_text && self.relocation.planner.rules.is_some() => "the file is binary",
                _ => "paths in this kind of file cannot be rewritten",
            };
            failures.push(self.failure(reference, &retarget, cause));
        }
        if !by_guid.is_empty() {
            let mut unwritten = by_guid.clone();
            let rules = self.relocation.planner.rules;
            // What looks like a comment in an engine's own format is part of a value.
            let has_comments = rules.is_none() || self.holder.asset_type == AssetType::Script;
            let visible = if has_comments { source.without_comments() } else { source.text().to_vec() };
            for (range, old) in ids_in(&visible) {
                if let Some((new, reference, retarget)) = by_guid.get(&old) {
                    if let Some((range, old_id)) = rules.and_then(|rules| rules.object_before(&visible[..range.start]))
                        && let Some(new_id) = objects.get(&(old, old_id)).filter(|&&new_id| new_id != old_id)
                    {
                        splices.push(Splice { range, text: new_id.to_string(), reference, retarget: retarget.clone() });
                    }
                    let text = spelling::guid_like(*new, &source.text()[range.clone()]);
                    splices.push(Splice { range, text, reference, retarget: retarget.clone() });
                    unwritten.remove(&old);
                }
            }
            failures.extend(unwritten.values().map(|(_, reference, to)| self.failure(reference, to, NOT_SPELLED)));
        }
        for splice in repeated_keys(source, &mut splices) {
            failures.push(self.failure(splice.reference, &splice.retarget, "the file would have that key twice"));
        }
        splices.sort_by_key(|splice| splice.range.start);
        splices.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        Ok(splices)
    }

    /// The splice for the path that an engine writes beside a GUID, if it does.
    fn path_beside_guid<'s>(
        &self,
        source: &Source,
        reference: &'s Reference,
        target: &str,
    ) -> Result<Result<Option<Splice<'s>>, Box<Failure>>> {
        let planner = self.relocation.planner;
        let (Some(hint), Some(_)) = (reference.paths.first(), planner.rules) else { return Ok(Ok(None)) };
        let start = hint.starts(self.holder.path.folder(), &planner.setup.layout.sources)[0].to_owned();
        let route = Route { hint: hint.clone(), start, file: target.to_owned() };
        let spelled = match reference.span {
            Some(span) => self.respell(source, reference, span, &route, target)?,
            None => None,
        };
        let retarget = Retarget::Path { route, target: target.to_owned() };
        Ok(match spelled {
            Some((range, text)) => Ok(Some(Splice { range, text, reference, retarget })),
            None => Err(Box::new(self.failure(reference, &retarget, NOT_WRITABLE))),
        })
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
        // The source of a generated file stands in for it here, but not in the engine.
        if self.names_generated_file(reference) && self.relocation.planner.source_of(target).is_none() {
            return Ok(None);
        }
        let place = if reference.is_detected {
            ending(&written, span.escaping, route.hint.text())
        } else {
            // Unlike a model's, the URLs of a page lie between any quotes, and perhaps in XML.
            let is_in_page = self.relocation.planner.rules.is_some() && self.holder.asset_type != AssetType::Model;
            let is_percent_encoded = span.escaping == Escaping::Uri && is_in_page;
            Some(Ending { start: 0, escaping: span.escaping, is_percent_encoded })
        };
        let (Some(place), Some(mut path)) = (place, self.path_to(reference, route, target)?) else { return Ok(None) };
        // The span may start after the scheme.
        if let Some((_, rest)) = path.split_once("://").filter(|_| !written.contains(':')) {
            path = rest.trim_start_matches('/').to_owned();
        }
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
            for new in self.in_old_case(route, target, &new).into_iter().chain([new]) {
                let alike = reference.paths.iter().filter(|hint| hint.text() == old);
                let hints: Vec<_> = alike.map(|hint| hint.with_text(&new)).collect();
                if self.relocation.leads_to(&hints, folder, target)? {
                    return Ok(Some(as_written(reference, old, new)));
                }
            }
        }
        // Most formats that look in the source directories look beside the file too.
        Ok(matches!(route.hint, PathHint::Root(_) | PathHint::Sources(_) | PathHint::Anywhere(_))
            .then(|| relative(folder, target))
            .filter(|_| !is_rooted))
    }

    /// In an engine's project, `new` with the wrong case that `route` has in the names which a move leaves alone.
    fn in_old_case(&self, route: &Route, target: &str, new: &str) -> Option<String> {
        self.relocation.planner.rules?;
        let written = route.hint.from(&route.start)?;
        let is_miscased = written != route.file && fold(&written) == fold(&route.file);
        if !is_miscased || self.relocation.new_path(&route.file) != target {
            return None;
        }
        let mut names: Vec<_> = new.split('/').collect();
        let old_names = route.file.rsplit('/').zip(written.rsplit('/'));
        for (name, (real, spelled)) in names.iter_mut().rev().zip(old_names) {
            if *name != real {
                break;
            }
            *name = spelled;
        }
        Some(names.join("/"))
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
            let content = Fingerprint::of(&source.bytes);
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
        let found = self.scan(repaired).map(|source| source.references);
        let found = found.unwrap_or_default();
        let by_end: HashMap<_, _> = found.iter().filter_map(|each| Some((each.span?.end as usize, each))).collect();
        let mut verdicts = Vec::with_capacity(splices.len());
        let mut shift = 0;
        for splice in splices {
            shift += splice.text.len() as isize - splice.range.len() as isize;
            verdicts.push(match (&splice.retarget, by_end.get(&splice.range.end.saturating_add_signed(shift))) {
                (Retarget::Guid { .. } | Retarget::GuidOfPath { .. } | Retarget::Name { .. }, _) => true,
                (Retarget::Path { target, .. }, Some(reference)) => {
                    self.relocation.leads_to(&reference.paths, self.new_path.folder(), target)?
                }
                (Retarget::Path { .. }, None) => false,
            });
        }
        Ok(verdicts)
    }
}

/// The nearest place to `span` that spells `guid`, on its line or else on the next.
fn guid_near(text: &[u8], span: Span, guid: Guid) -> Option<Range<usize>> {
    let at = span.start as usize;
    let mut start = memchr::memrchr(b'\n', text.get(..at)?).map_or(0, |end| end + 1);
    for line in text[start..].split_inclusive(|&byte| byte == b'\n').take(2) {
        let places =
            ids_in(line).filter(|(_, found)| *found == guid).map(|(range, _)| start + range.start..start + range.end);
        if let Some(nearest) = places.min_by_key(|range| range.start.abs_diff(span.end as usize)) {
            return Some(nearest);
        }
        start += line.len();
    }
    None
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
    if reference.is_detected || written.is_empty() {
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
