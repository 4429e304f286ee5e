//! Asks git what a missing reference used to be, for a catalog that has no past of its own.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use crate::engines::parse_sidecar;
use crate::model::record::{FormerAsset, SidecarText};
use crate::model::{AssetPath, Fingerprint, Guid, ProblemCode, Result, SidecarFormat};
use crate::tree::past::{self, Replaced};
use crate::workspace::Workspace;

/// An asset that a reference still names, and the blob of its last content.
struct Deleted<'a> {
    guid: Guid,
    path: &'a str,
    blob: Option<&'a str>,
}

/// Leaves a tombstone, in a catalog in memory, for each missing asset that git's history has.
/// `revision` is the one that the catalog describes, if not the working tree. Without git or history it does nothing.
pub(super) fn add_tombstones_from_git(workspace: &Workspace, revision: Option<&str>) -> Result<()> {
    let mut dangling = workspace.read(|reader| reader.flawed_links(None))?;
    dangling.retain(|flawed| flawed.found.is_none());
    // An orphan's former content tells which file without a sidecar is its own.
    let orphans = workspace.read(|reader| {
        if workspace.engine.writes_sidecars() || reader.problems_with(ProblemCode::MissingSidecar)?.is_empty() {
            return Ok(Vec::new());
        }
        reader.orphans()
    })?;
    if dangling.is_empty() && orphans.is_empty() {
        return Ok(());
    }
    let mut commits = past::replaced(&workspace.root, revision);
    // Files that go as a package comes have most likely moved into it, GUIDs and all.
    let manifests = workspace.engine.package_manifests();
    commits.retain(|commit| !commit.iter().any(|file| manifests.contains(&file.path.as_str())));

    let guids = dangling.iter().filter_map(|flawed| flawed.reference.guid).collect();
    let mut found_assets = deleted_with_guids(workspace, &commits, guids)?;
    let mut paths: HashSet<_> = dangling.iter().filter_map(|flawed| flawed.to_path.as_deref()).collect();
    paths.extend(orphans.iter().map(|orphan| orphan.path.as_str()));
    for file in commits.iter().flatten().filter(|file| file.is_deleted && paths.remove(file.path.as_str())) {
        found_assets.push(Deleted { guid: Guid::named("lost", &file.path), path: &file.path, blob: Some(&file.blob) });
    }

    let mut contents = HashMap::new();
    let blobs: Vec<_> = found_assets.iter().filter_map(|asset| asset.blob).collect();
    // What git cannot give only makes a message less helpful.
    let _ = past::read_blobs(&workspace.root, &blobs, |index, blob| {
        contents.insert(blobs[index], Fingerprint::of_stream(blob)?);
        Ok(())
    });
    workspace.write(|writer| {
        for Deleted { guid, path, blob } in found_assets {
            let content = match blob {
                Some(blob) => contents.get(blob).copied(),
                None => writer.locate(path)?.map(|found| found.content),
            };
            if let (Ok(path), None) = (AssetPath::new(path), writer.tombstone(guid)?) {
                writer.add_tombstone(
                    &FormerAsset { guid, path, content: content.unwrap_or_default(), sidecar: None },
                    None,
                )?;
            }
        }
        Ok(())
    })
}

/// The latest sidecar to have had each of `wanted`.
fn deleted_with_guids<'a>(
    workspace: &Workspace,
    commits: &'a [Vec<Replaced>],
    mut wanted: HashSet<Guid>,
) -> Result<Vec<Deleted<'a>>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let setup = workspace.setup()?;
    let mut sidecars: Vec<(&str, Option<&str>, SidecarFormat)> = Vec::new();
    let mut blobs = Vec::new();
    let mut seen = HashSet::new();
    for commit in commits {
        let deleted: HashMap<_, _> =
            commit.iter().filter(|file| file.is_deleted).map(|file| (file.path.as_str(), file.blob.as_str())).collect();
        for (file, &format) in
            commit.iter().flat_map(|file| setup.layout.sidecars().iter().map(move |format| (file, format)))
        {
            if let Some(owner) = file.path.strip_suffix(format.suffix())
                && seen.insert(&file.blob)
            {
                sidecars.push((owner, deleted.get(owner).copied(), format));
                blobs.push(file.blob.as_str());
            }
        }
    }
    let mut found_assets = Vec::new();
    let _ = past::read_blobs(&workspace.root, &blobs, |index, blob| {
        let (path, source, format) = sidecars[index];
        let mut text = SidecarText { format, bytes: Vec::new() };
        blob.take(SidecarFormat::MAX_SIZE).read_to_end(&mut text.bytes)?;
        if let Some(guid) =
            parse_sidecar(&text).ok().and_then(|sidecar| sidecar.guid).filter(|guid| wanted.remove(guid))
        {
            found_assets.push(Deleted { guid, path, blob: source });
        }
        Ok(())
    });
    Ok(found_assets)
}
