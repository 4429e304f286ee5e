//! Sidecars that cannot be read: merged, restored or started afresh, with the GUID that they had.

use super::{Draft, Fixer, Repair, history};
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
                    self.repairs.push(Repair::Replace(Draft { path, old: Some(old), new }, why.to_owned()));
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

    fn replacement(&mut self, asset: &Record, path: &AssetPath, old: &[u8]) -> Result<(Vec<u8>, &'static str)> {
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
            let merged = rest.first().and_then(|(_, other)| merge(first, &other.meaning));
            return Ok(match merged {
                Some(bytes) => (bytes, "both sides of the conflict are merged"),
                None => (first.text.bytes.clone(), "one side of the conflict is kept"),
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
                return Ok((version.text.bytes, why));
            }
        }

        let (guid, why) = match known {
            Some(guid) => (guid, "only its GUID could be saved"),
            None => (self.mint(asset)?, "its GUID could not be found, so it has a new one"),
        };
        Ok((sidecar::create(format, guid, &asset.handler), why))
    }
}

/// Our side and theirs of a file with merge markers.
fn conflict_sides(bytes: &[u8]) -> Option<[Vec<u8>; 2]> {
    text::conflict_line(&String::from_utf8_lossy(bytes))?;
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

/// `first`, with the labels and settings that only `other` has.
fn merge(first: &Version, other: &Sidecar) -> Option<Vec<u8>> {
    let is_alike = first.text.format != SidecarFormat::Unity && first.meaning.handler_version == other.handler_version;
    let mut editor = Editor::new(first.text.format, &first.text.bytes).ok().filter(|_| is_alike)?;
    other.labels.iter().try_for_each(|label| editor.add_label(label)).ok()?;
    let variants = other.variants.iter().map(|(name, settings)| (Some(name.as_str()), settings));
    for (variant, settings) in [(None, &other.settings)].into_iter().chain(variants) {
        let own = variant.map_or(Some(&first.meaning.settings), |name| first.meaning.variants.get(name));
        for (name, value) in settings.iter().filter(|(name, _)| own.is_none_or(|own| own.get(name).is_none())) {
            editor.set(variant, name, Some(value.clone())).ok()?;
        }
    }
    editor.finish().ok()
}
