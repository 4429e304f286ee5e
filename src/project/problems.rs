//! All that is wrong now: what reading found, and what follows from edges and imports.

use std::collections::HashSet;

use super::AssetDb;
use crate::catalog::{Flawed, Outcome, Reader};
use crate::model::{AssetPath, EdgeKind, MissingReference, Problem, ProblemCode, ProjectKind, Result};
use crate::tree::FileType;

impl AssetDb {
    /// Every problem that stands, by path.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn problems(&self) -> Result<Vec<Problem>> {
        self.read(|reader| reader.check_indexed().and_then(|()| self.problems_in(reader)))
    }

    /// Every reference that leads nowhere, sorted.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn missing_references(&self) -> Result<Vec<MissingReference>> {
        self.read(|reader| reader.check_indexed().and_then(|()| Ok(self.flaws(reader, None)?.0)))
    }

    pub(crate) fn problems_in(&self, reader: &Reader) -> Result<Vec<Problem>> {
        self.complete(reader, reader.stored_problems()?, None).map(|(problems, _)| problems)
    }

    /// Adds to the `stored` problems of one asset, or of all, those that are derived.
    pub(super) fn complete(
        &self,
        reader: &Reader,
        stored: Vec<Problem>,
        of: Option<(i64, &AssetPath)>,
    ) -> Result<(Vec<Problem>, Vec<MissingReference>)> {
        let is_wanted = |path: &AssetPath| of.is_none_or(|(_, only)| only == path);
        let (missing, mut problems) = self.flaws(reader, of.map(|(id, _)| id))?;
        for reference in &missing {
            problems.push(self.missing_problem(reader, reference)?);
        }
        for (path, guid, keeper) in reader.contests()? {
            let remedy = match self.kind() {
                ProjectKind::Native => {
                    "Nothing is rewritten. `assetdb fix` gives the copy a new one; `--keep` names the original."
                }
                _ => "The engine will give one of them a new id, and may choose the wrong one. Change the copy's.",
            };
            for (one, other) in [(&path, &keeper), (&keeper, &path)].into_iter().filter(|(one, _)| is_wanted(one)) {
                let message = format!("it has the same GUID as {other}: {}\n{remedy}", guid.spelled(self.kind()));
                problems.push(Problem::new(ProblemCode::DuplicateGuid, one, message));
            }
        }
        // A source that could not be scanned fails to cook for the same reason.
        let mut reported: HashSet<_> = stored.iter().map(|problem| (problem.path.clone(), problem.code)).collect();
        for (path, variant, outcome, message) in
            reader.import_failures()?.into_iter().filter(|(path, ..)| is_wanted(path))
        {
            let code =
                if outcome == Outcome::Unsupported { ProblemCode::Unsupported } else { ProblemCode::ImportFailed };
            if reported.insert((path.to_string(), code)) {
                let message = if variant.is_empty() { message } else { format!("in variant {variant}: {message}") };
                problems.push(Problem::new(code, path, message));
            }
        }
        problems.extend(stored);
        problems.sort_unstable();
        problems.dedup();
        Ok((problems, missing))
    }

    /// The references that lead nowhere, and a problem for each that has the wrong case.
    pub(super) fn flaws(&self, reader: &Reader, of: Option<i64>) -> Result<(Vec<MissingReference>, Vec<Problem>)> {
        let (mut missing, mut problems, files) = (Vec::new(), Vec::new(), self.files());
        for Flawed { mut reference, kind, to_path, found } in reader.flawed_references(of)? {
            if let Some(found) = found {
                let message = format!(
                    "`{}` differs from {found} in case or Unicode form\nIt will not be found on every system. Correct the reference, or rename the file.",
                    reference.written
                );
                problems.push(Problem::new(ProblemCode::WrongCase, &reference.file, message).at(reference.line));
                continue;
            }
            // An input need not be an asset, and a path may name a folder.
            let on_disk = to_path.as_ref().and_then(|path| files.stat(path).ok());
            if on_disk.is_some_and(|found| kind == EdgeKind::Input || found.file_type == FileType::Folder) {
                continue;
            }
            let by_guid = reference.guid.map(|guid| reader.tombstone(guid)).transpose()?.flatten();
            let by_path = || to_path.as_ref().map(|path| reader.tombstone_at(path)).transpose();
            match by_guid {
                Some((parent, Some(_))) => reference.was = Some(parent.path),
                by_guid => match by_guid
                    .map(|(departed, _)| departed)
                    .map_or_else(|| by_path().map(Option::flatten), |old| Ok(Some(old)))?
                {
                    Some(old) => {
                        reference.now = reader.path_with(old.content)?.filter(|_| old.content.size > 0);
                        reference.was = Some(old.path);
                    }
                    None => reference.was = reference.guid.map(|guid| reader.orphan_with(guid)).transpose()?.flatten(),
                },
            }
            missing.push(reference);
        }
        self.classify_missing(reader, &mut missing)?;
        missing.sort_unstable();
        Ok((missing, problems))
    }

    pub(super) fn missing_problem(&self, reader: &Reader, reference: &MissingReference) -> Result<Problem> {
        let written = &reference.written;
        let part = reference.guid.map(|guid| reader.tombstone(guid)).transpose()?.flatten().and_then(|(_, part)| part);
        let advice = match (&reference.was, &reference.now, part) {
            _ if reference.external => {
                let message = format!(
                    "it refers to {written}, which seems to be in a package that is not in this checkout\nOpen the project in its editor once, and the package is looked in too."
                );
                return Ok(Problem::new(ProblemCode::ExternalReference, &reference.file, message).at(reference.line));
            }
            (Some(was), _, Some(part)) => {
                format!("It was the {part} of {was}. Bring that back, or correct the reference.")
            }
            (Some(was), Some(now), _) if was == now => {
                format!("{was} has another GUID now. Give it back its old one, or correct the reference.")
            }
            (Some(was), Some(now), _) => {
                format!("It was {was}, and {now} now has that content. Point the reference there.")
            }
            (Some(was), None, _) => format!("It was {was}. Restore that file, or correct the reference."),
            (None, ..) => match self.namesake(reader, reference)? {
                Some(path) => format!("Did you mean {path}? Correct the reference, or add the file."),
                None => "Add what it names, or correct the reference.".to_owned(),
            },
        };
        let message = format!("it refers to {written}, which is not in the project\n{advice}");
        Ok(Problem::new(ProblemCode::MissingReference, &reference.file, message).at(reference.line))
    }

    /// The nearest asset with the file name that `reference` gives, or with that name's stem.
    fn namesake(&self, reader: &Reader, reference: &MissingReference) -> Result<Option<AssetPath>> {
        let Some(name) = reference.written.rsplit(['/', '\\']).next().filter(|name| name.contains('.')) else {
            return Ok(None);
        };
        let mut paths = reader.paths_named(name)?;
        if paths.is_empty() {
            paths = reader.paths_with_stem(name)?;
        }
        let from = reference.from.as_str();
        let shared = |path: &AssetPath| path.as_str().bytes().zip(from.bytes()).take_while(|(a, b)| a == b).count();
        Ok(paths
            .into_iter()
            .filter(|path| *path != from)
            .min_by_key(|path| (std::cmp::Reverse(shared(path)), path.clone())))
    }
}
