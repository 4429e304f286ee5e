//! Sidecars that cannot be read: merged, restored or started afresh, with the GUID that they had.

use super::fixer::Fixer;
use super::history;
use crate::config::names::same_name;
use crate::edit::draft::{Draft, backup_path};
use crate::edit::outcome::{Step, StepKind};
use crate::edit::plan::FileChange;
use crate::engines::parse_sidecar;
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{AssetPath, Guid, ProblemCode, Result, Sidecar, SidecarFormat, text};
use crate::sidecar::{self, Editor};

/// A readable sidecar that might take a damaged one's place.
struct Version {
    text: SidecarText,
    meaning: Sidecar,
    guid: Guid,
}

impl Version {
    fn read(format: SidecarFormat, bytes: Vec<u8>) -> Option<Self> {
        let format = if format == SidecarFormat::Yaml { format } else { sidecar::sniff_meta(&bytes)? };
        let text = SidecarText { format, bytes };
        let meaning = parse_sidecar(&text).ok()?;
        Some(Self { guid: meaning.guid?, text, meaning })
    }
}

pub(super) fn replace_damaged(fixer: &mut Fixer) -> Result<()> {
    for (owner, path) in fixer.catalog.problem_files(ProblemCode::BadSidecar)? {
        let Some(asset) = fixer.catalog.record_at(&owner)? else { continue };
        let path = AssetPath::trusted(path);
        match fixer.planner.files.read(path.as_str(), SidecarFormat::MAX_SIZE) {
            Ok(old) => {
                let (new, why) = replacement(fixer, &asset, &path, &old)?;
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

fn replacement(fixer: &mut Fixer, asset: &Record, path: &AssetPath, old: &[u8]) -> Result<(Vec<u8>, String)> {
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
        return Ok(match rest.first().and_then(|(_, other)| merge(first, other)) {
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
    let committed = history::versions(fixer.root(), path).map(|bytes| (bytes, "restored from git"));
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

/// `first` with what only `second` has, and the names of what `second` has that is left out.
fn merge(first: &Version, second: &Version) -> Option<(Vec<u8>, Vec<String>)> {
    let own = &first.meaning;
    let other = &second.meaning;
    if first.text.format == SidecarFormat::Unity || own.handler_version != other.handler_version {
        return None;
    }
    let open = |side: &Version| Editor::new(side.text.format, &side.text.bytes).ok();
    let mut editor = open(first)?;
    let mut lost: Vec<_> = editor.keys_unlike(&open(second)?).map(|key| format!("`{key}`")).collect();

    other.labels.iter().try_for_each(|label| editor.add_label(label)).ok()?;
    other.references.iter().filter_map(|each| each.guid).try_for_each(|guid| editor.add_dependency(guid)).ok()?;
    match (&own.handler, &other.handler) {
        (None, handler) => editor.set_handler(handler.as_deref()).ok()?,
        (Some(kept), Some(handler)) if kept != handler => lost.push("`handler`".to_owned()),
        _ => {}
    }
    let variants = other.variants.iter().map(|(name, settings)| (Some(name.as_str()), settings));
    for (variant, settings) in [(None, &other.settings)].into_iter().chain(variants) {
        let kept = variant.map_or(Some(&own.settings), |name| own.variants.get(name));
        for (name, value) in settings.iter() {
            match kept.and_then(|kept| kept.iter().find(|(known, _)| same_name(known, name))) {
                None => editor.set(variant, name, Some(value.clone())).ok()?,
                Some((_, kept)) if kept != value => lost.push(format!("`{name}: {value}`")),
                Some(_) => {}
            }
        }
    }
    Some((editor.finish().ok()?, lost))
}
