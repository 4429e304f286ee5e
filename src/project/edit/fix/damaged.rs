//! Sidecars that cannot be read: merged, restored or started afresh, with the GUID that they had.

use super::{Draft, Fixer, Repair, history};
use crate::config::names::same_name;
use crate::model::record::{Identity, Record, SidecarText};
use crate::model::{AssetPath, Guid, ProblemCode, Result, Sidecar, SidecarFormat, text};
use crate::project::pass::MAX_SIDECAR;
use crate::project::setup::parse_sidecar;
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

impl Fixer<'_> {
    pub(super) fn mend_damaged(&mut self) -> Result<()> {
        for (owner, path) in self.reader.problem_files(ProblemCode::BadSidecar)? {
            let Some(asset) = self.reader.record_at(&owner)? else { continue };
            let path = AssetPath::trusted(path);
            match self.editing.files.read(path.as_str(), MAX_SIDECAR) {
                Ok(old) => {
                    let (new, why) = self.replacement(&asset, &path, &old)?;
                    self.repairs.push(Repair::Replace(Draft { path, old: Some(old), new }, why));
                }
                Err(error) => self.leave(
                    ProblemCode::Unreadable,
                    &path,
                    format!("it cannot be read: {error}\nCheck its permissions."),
                ),
            }
        }
        Ok(())
    }

    fn replacement(&mut self, asset: &Record, path: &AssetPath, old: &[u8]) -> Result<(Vec<u8>, String)> {
        let format = match *path == SidecarFormat::Yaml.path_for(&asset.path) {
            true => SidecarFormat::Yaml,
            false => sidecar::sniff_meta(old).unwrap_or(SidecarFormat::Json),
        };
        let known = if asset.identity == Identity::Saved { Some(asset.guid) } else { asset.claimed };

        let sides = conflict_sides(old).into_iter().flatten().filter_map(|side| Version::read(format, side));
        let mut ranked = Vec::new();
        for side in sides {
            ranked.push(((!self.is_named(side.guid)?, known != Some(side.guid)), side));
        }
        // The GUID that others use outranks the one we knew; on a tie, our own side comes first.
        ranked.sort_by_key(|(rank, _)| *rank);
        if let [(_, first), rest @ ..] = &ranked[..] {
            self.given.insert(first.guid);
            return Ok(match rest.first().and_then(|(_, other)| merge(first, other)) {
                Some((bytes, lost)) if lost.is_empty() => (bytes, "both sides of the conflict are merged".to_owned()),
                Some((bytes, lost)) => {
                    (bytes, format!("the sides of the conflict are merged, but for one side's {}", lost.join(", ")))
                }
                None => {
                    (first.text.bytes.clone(), "one side of the conflict is kept, and the other dropped".to_owned())
                }
            });
        }

        let respaced = str::from_utf8(old).ok().map(|old| old.replace('\t', "  ").replace(text::NO_BREAK_SPACE, " "));
        let respaced = respaced.map(|new| (new.into_bytes(), "its tabs and no-break spaces are now plain spaces"));
        let remembered = asset.sidecar.iter().filter(|text| text.format.suffix() == format.suffix());
        let remembered = remembered.map(|text| (text.bytes.clone(), "restored from the catalog"));
        let committed = history::versions(self.editing.db.root(), path).map(|bytes| (bytes, "restored from git"));
        for (bytes, why) in respaced.into_iter().chain(remembered).chain(committed) {
            let Some(version) = Version::read(format, bytes) else { continue };
            if known.map_or_else(|| self.is_free(version.guid), |known| Ok(known == version.guid))? {
                self.given.insert(version.guid);
                return Ok((version.text.bytes, why.to_owned()));
            }
        }

        let (guid, why) = match known {
            Some(guid) => (guid, "only its GUID could be saved"),
            None => (self.mint(asset)?, "its GUID could not be found, so it has a new one"),
        };
        Ok((sidecar::create(format, guid, &asset.handler), why.to_owned()))
    }
}

/// Our side and theirs of a file with merge markers.
fn conflict_sides(bytes: &[u8]) -> Option<[Vec<u8>; 2]> {
    text::conflict_line(&text::decode(bytes))?;
    let (mut sides, mut takes) = ([Vec::new(), Vec::new()], [true, true]);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.get(..7) {
            Some(b"<<<<<<<") => takes = [true, false],
            Some(b"|||||||") => takes = [false, false],
            Some(b"=======") => takes = [false, true],
            Some(b">>>>>>>") => takes = [true, true],
            _ => sides
                .iter_mut()
                .zip(takes)
                .filter(|(_, takes)| *takes)
                .for_each(|(side, _)| side.extend_from_slice(line)),
        }
    }
    Some(sides)
}

/// `first` with what only `second` has, and the names of what `second` has that is left out.
fn merge(first: &Version, second: &Version) -> Option<(Vec<u8>, Vec<String>)> {
    let (own, other) = (&first.meaning, &second.meaning);
    let is_alike = first.text.format != SidecarFormat::Unity && own.handler_version == other.handler_version;
    let open = |side: &Version| Editor::new(side.text.format, &side.text.bytes).ok().filter(|_| is_alike);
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
