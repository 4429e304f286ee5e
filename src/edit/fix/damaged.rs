//! Sidecars that cannot be read: merged, restored or started afresh, with the GUID that they had.

use std::cell::OnceCell;
use std::path::Path;

use super::fixer::Fixer;
use super::history::Versions;
use crate::edit::draft::{Draft, backup_path};
use crate::edit::outcome::{Step, StepKind};
use crate::edit::plan::FileChange;
use crate::engines::parse_sidecar;
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{AssetPath, Guid, ProblemCode, Result, SidecarFormat, text};
use crate::sidecar;

/// A readable sidecar that might take a damaged one's place.
struct Version {
    text: SidecarText,
    guid: Guid,
}

impl Version {
    fn read(format: SidecarFormat, bytes: Vec<u8>) -> Option<Self> {
        let format = if format == SidecarFormat::Yaml { format } else { sidecar::sniff_meta(&bytes)? };
        let text = SidecarText { format, bytes };
        Some(Self { guid: parse_sidecar(&text).ok()?.guid?, text })
    }
}

/// What git knows of all the damaged sidecars, asked for when the first one needs it.
struct Past<'a> {
    root: &'a Path,
    damaged: Vec<AssetPath>,
    committed: OnceCell<Versions>,
    merge_bases: OnceCell<Versions>,
}

impl Past<'_> {
    fn committed(&self, path: &AssetPath) -> &[Vec<u8>] {
        self.committed.get_or_init(|| Versions::committed(self.root, &self.damaged)).of(path)
    }

    fn merge_base(&self, path: &AssetPath) -> Option<&[u8]> {
        self.merge_bases.get_or_init(|| Versions::merge_bases(self.root)).of(path).first().map(Vec::as_slice)
    }
}

pub(super) fn replace_damaged(fixer: &mut Fixer) -> Result<()> {
    let files = fixer.catalog.problem_files(ProblemCode::BadSidecar)?;
    let damaged = files.iter().map(|(_, path)| AssetPath::trusted(path)).collect();
    let past = Past { root: fixer.root(), damaged, committed: OnceCell::new(), merge_bases: OnceCell::new() };
    for (owner, path) in files {
        let Some(asset) = fixer.catalog.record_at(&owner)? else { continue };
        let path = AssetPath::trusted(path);
        match fixer.planner.files.read(path.as_str(), SidecarFormat::MAX_SIZE) {
            Ok(old) => {
                let (new, why) = replacement(fixer, &past, &asset, &path, &old)?;
                let backup = backup_path(fixer.planner.snapshot.workspace, &path);
                let shown = backup.strip_prefix(fixer.root()).unwrap_or(&backup).display();
                let step = Step::new(StepKind::Written, &path).detailed(format!("{why}; the damaged file is {shown}"));
                fixer.repairs.push((step, FileChange::Replace(Draft { path, old: Some(old), new })));
            }
            Err(error) => fixer.leave(
                ProblemCode::Unreadable,
                &path,
                format!("it cannot be read: {error}\nCheck its permissions."),
            ),
        }
    }
    Ok(())
}

fn replacement(
    fixer: &mut Fixer,
    past: &Past,
    asset: &Record,
    path: &AssetPath,
    old: &[u8],
) -> Result<(Vec<u8>, String)> {
    let is_gmeta = *path == SidecarFormat::Yaml.path_for(&asset.path);
    let format = if is_gmeta { SidecarFormat::Yaml } else { sidecar::sniff_meta(old).unwrap_or(SidecarFormat::Json) };
    let known = if asset.identity == Identity::Saved { Some(asset.guid) } else { asset.claimed };

    let sides = conflict_sides(old).into_iter().flatten().filter_map(|side| Version::read(format, side));
    let mut ranked = Vec::new();
    for side in sides {
        ranked.push(((!fixer.is_named(side.guid)?, known != Some(side.guid)), side));
    }
    // The GUID that others use outranks the one we knew; on a tie, our own side comes first.
    ranked.sort_by_key(|(rank, _)| *rank);
    if let [(_, first), rest @ ..] = &ranked[..] {
        fixer.given.insert(first.guid);
        let merge = |other: &Version| {
            sidecar::merge(first.text.format, past.merge_base(path), &first.text.bytes, &other.text.bytes)
        };
        return Ok(match rest.first().and_then(|(_, other)| merge(other)).map(|merged| (merged.bytes, merged.lost)) {
            Some((bytes, lost)) if lost.is_empty() => (bytes, "both sides of the conflict are merged".to_owned()),
            Some((bytes, lost)) => {
                (bytes, format!("the sides of the conflict are merged, but for one side's {}", lost.join(", ")))
            }
            None => (first.text.bytes.clone(), "one side of the conflict is kept, and the other dropped".to_owned()),
        });
    }

    let respaced = str::from_utf8(old).ok().map(|old| old.replace('\t', "  ").replace(text::NO_BREAK_SPACE, " "));
    let respaced = respaced.map(|new| (new.into_bytes(), "its tabs and no-break spaces are now plain spaces"));
    let remembered = asset.sidecar.iter().filter(|text| text.format.suffix() == format.suffix());
    let remembered = remembered.map(|text| (text.bytes.clone(), "restored from the catalog"));
    let committed =
        std::iter::once_with(|| past.committed(path)).flatten().map(|bytes| (bytes.clone(), "restored from git"));
    for (bytes, why) in respaced.into_iter().chain(remembered).chain(committed) {
        let Some(version) = Version::read(format, bytes) else { continue };
        let fits = match known {
            Some(known) => known == version.guid,
            None => fixer.is_free(version.guid)?,
        };
        if fits {
            fixer.given.insert(version.guid);
            return Ok((version.text.bytes, why.to_owned()));
        }
    }

    let (guid, why) = match known {
        Some(guid) => (guid, "only its GUID could be saved"),
        None => (fixer.mint(asset)?, "its GUID could not be found, so it has a new one"),
    };
    Ok((sidecar::create(format, guid, &asset.handler), why.to_owned()))
}

/// Our side and theirs of a file with merge markers.
fn conflict_sides(bytes: &[u8]) -> Option<[Vec<u8>; 2]> {
    text::conflict_line(&text::decode(bytes))?;
    let mut sides = [Vec::new(), Vec::new()];
    // Whether the current line belongs to each side.
    let mut takes = [true, true];
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.get(..7) {
            Some(b"<<<<<<<") => takes = [true, false],
            Some(b"|||||||") => takes = [false, false],
            Some(b"=======") => takes = [false, true],
            Some(b">>>>>>>") => takes = [true, true],
            _ => {
                for (side, takes) in sides.iter_mut().zip(takes) {
                    if takes {
                        side.extend_from_slice(line);
                    }
                }
            }
        }
    }
    Some(sides)
}
