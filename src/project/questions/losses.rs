//! Asks git what a missing reference used to be, for a catalog that has no past of its own.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use super::packages::MANIFESTS;
use crate::catalog::Ending;
use crate::engines::code::MAX_SOURCE;
use crate::model::record::{Departed, SidecarText};
use crate::model::{AssetPath, Fingerprint, Guid, ProjectKind, Result, SidecarFormat};
use crate::project::AssetDb;
use crate::project::setup::parse_sidecar;
use crate::tree::past::{self, Replaced};

/// An asset that a reference still names, and the blob of its last content.
struct Loss<'a> {
    guid: Guid,
    path: &'a str,
    blob: Option<&'a str>,
}

impl AssetDb {
    /// Leaves a tombstone, in a catalog in memory, for each missing asset that git's history has.
    /// Without git or history it does nothing.
    pub(crate) fn recall_losses(&self) -> Result<()> {
        let mut dangling = self.read(|reader| reader.flawed_references(None))?;
        dangling.retain(|flawed| flawed.found.is_none());
        if dangling.is_empty() {
            return Ok(());
        }
        let mut commits = past::replaced(self.root());
        if self.kind() == ProjectKind::Unity {
            // Files that go as a package comes have most likely moved into it, GUIDs and all.
            commits.retain(|commit| !commit.iter().any(|file| MANIFESTS.contains(&file.path.as_str())));
        }

        let guids = dangling.iter().filter_map(|flawed| flawed.reference.guid).collect();
        let mut losses = self.lost_guids(&commits, guids)?;
        let mut paths: HashSet<_> = dangling.iter().filter_map(|flawed| flawed.to_path.as_deref()).collect();
        for file in commits.iter().flatten().filter(|file| file.is_deleted && paths.remove(file.path.as_str())) {
            losses.push(Loss { guid: Guid::named("lost", &file.path), path: &file.path, blob: Some(&file.blob) });
        }

        let mut contents = HashMap::new();
        let blobs: Vec<_> = losses.iter().filter_map(|loss| loss.blob).collect();
        // What git cannot give only makes a message less helpful.
        let _ = past::read_blobs(self.root(), &blobs, |index, blob| {
            contents.insert(blobs[index], Fingerprint::of_stream(blob)?);
            Ok(())
        });
        self.0.library.catalog().write(Ending::Commit, |writer| {
            for Loss { guid, path, blob } in losses {
                let content = match blob {
                    Some(blob) => contents.get(blob).copied(),
                    None => writer.locate(path)?.map(|found| found.content),
                };
                if let (Ok(path), None) = (AssetPath::new(path), writer.tombstone(guid)?) {
                    writer.bury(&Departed { guid, path, content: content.unwrap_or_default(), sidecar: None }, None)?;
                }
            }
            Ok(())
        })
    }

    /// The latest sidecar to have had each of `wanted`.
    fn lost_guids<'a>(&self, commits: &'a [Vec<Replaced>], mut wanted: HashSet<Guid>) -> Result<Vec<Loss<'a>>> {
        let setup = self.setup()?;
        let mut sidecars: Vec<(&str, Option<&str>, SidecarFormat)> = Vec::new();
        let (mut blobs, mut seen) = (Vec::new(), HashSet::new());
        for commit in commits.iter().filter(|_| !wanted.is_empty()) {
            let deleted: HashMap<_, _> = commit
                .iter()
                .filter(|file| file.is_deleted)
                .map(|file| (file.path.as_str(), file.blob.as_str()))
                .collect();
            for (file, &format) in
                commit.iter().flat_map(|file| setup.layout.sidecars().iter().map(move |format| (file, format)))
            {
                if let Some(owner) = file.path.strip_suffix(format.suffix()).filter(|_| seen.insert(&file.blob)) {
                    sidecars.push((owner, deleted.get(owner).copied(), format));
                    blobs.push(file.blob.as_str());
                }
            }
        }
        let mut losses = Vec::new();
        let _ = past::read_blobs(self.root(), &blobs, |index, blob| {
            let (path, source, format) = sidecars[index];
            let mut text = SidecarText { format, bytes: Vec::new() };
            blob.take(MAX_SOURCE).read_to_end(&mut text.bytes)?;
            if let Some(guid) =
                parse_sidecar(&text).ok().and_then(|sidecar| sidecar.guid).filter(|guid| wanted.remove(guid))
            {
                losses.push(Loss { guid, path, blob: source });
            }
            Ok(())
        });
        Ok(losses)
    }
}
