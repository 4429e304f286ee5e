//! What the catalog could not see: the files that may hold references which are not among its edges.
//!
//! This is the only list. `unused`, `rm`, `mv` and `pack` all take it from here.

use std::collections::BTreeMap;

use super::checkout::sidecars_without_references;
use super::view::Snapshot;
use crate::catalog::Reader;
use crate::documents::{asset_type, is_notice};
use crate::model::record::Identity;
use crate::model::{AssetPath, AssetType, Problem, ProblemCode, Result, Scan};
use crate::workspace::survey;

/// A file or folder whose references are not all known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BlindSpot {
    /// What is wrong, and the remedy.
    pub problem: Problem,
    /// The asset, or the uncatalogued file or folder, whose references those would be.
    pub user: AssetPath,
    pub scope: Scope,
    /// Set where nothing is wrong with the file, so that it matters only if it is needed itself.
    pub is_opaque: bool,
    /// Set where it is not checked out, so that no edit moves or removes it.
    pub is_absent: bool,
}

/// What the references in a file may lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Anything,
    /// Anything, but only by GUID, as in a sidecar. A move breaks none of them.
    AnyGuid,
    /// Images, materials, buffers and other models.
    ModelParts,
    /// Other shaders, and the files that shaders include.
    ShaderParts,
    Images,
}

impl Scope {
    /// The scope of a source file; `None` if files of its kind refer to nothing.
    fn of_source(asset_type: AssetType, extension: &str) -> Option<Self> {
        match (asset_type, extension) {
            (AssetType::Texture, "svg" | "spriteatlas" | "spriteatlasv2" | "atlastex" | "tex") => Some(Self::Images),
            (AssetType::Font, "fontsettings" | "fontdata") => Some(Self::Anything),
            (AssetType::Font, "fnt") | (AssetType::Material, "mtl") => Some(Self::Images),
            (AssetType::Texture | AssetType::Audio | AssetType::Font, _) => None,
            (AssetType::Model, _) => Some(Self::ModelParts),
            (AssetType::Shader, _) => Some(Self::ShaderParts),
            _ => Some(Self::Anything),
        }
    }

    pub fn includes(self, asset_type: AssetType, extension: &str) -> bool {
        match self {
            Self::Anything | Self::AnyGuid => true,
            Self::ModelParts => {
                matches!(asset_type, AssetType::Texture | AssetType::Material | AssetType::Model | AssetType::Other)
                    || matches!(extension, "bin" | "dat" | "data" | "bytes")
            }
            Self::ShaderParts => {
                matches!(asset_type, AssetType::Shader | AssetType::Other) || matches!(extension, "h" | "hpp" | "txt")
            }
            Self::Images => asset_type == AssetType::Texture,
        }
    }
}

impl BlindSpot {
    /// Whether a reference to the asset at `path` may be hidden here.
    pub fn may_hide_use_of(&self, path: &AssetPath, asset_type: AssetType) -> bool {
        self.user != *path && self.scope.includes(asset_type, &path.extension())
    }
}

/// Sorted by problem.
pub(crate) fn blind_spots(snapshot: &Snapshot) -> Result<Vec<BlindSpot>> {
    let mut spots = Vec::new();
    for (owner, problem) in snapshot.catalog.problems_with_owners()? {
        spots.extend(blind_spot(snapshot.catalog, &owner, problem)?);
    }
    spots.extend(awaiting_commands(snapshot)?);
    spots.extend(opaque_files(snapshot.catalog)?);
    spots.extend(not_checked_out(snapshot)?);
    spots.sort_unstable();
    Ok(spots)
}

/// The assets in a binary format that can hold references, and has no scanner.
fn opaque_files(catalog: &Reader) -> Result<Vec<BlindSpot>> {
    let mut spots = Vec::new();
    for (user, asset_type, scan) in catalog.nearly_empty_scans()? {
        let extension = user.extension();
        if let Some(scope) = Scope::of_source(asset_type, &extension).filter(|_| Scan::decode(&scan).is_opaque) {
            let message = format!(
                "the references in a binary .{extension} file cannot be read\nExport it to a format that can be, or list what it uses as `roots`."
            );
            let problem = Problem::new(ProblemCode::Unsupported, &user, message);
            spots.push(BlindSpot { problem, user, scope, is_opaque: true, is_absent: false });
        }
    }
    Ok(spots)
}

/// What a sparse checkout leaves out, and submodules that are not cloned. That may be most of a project,
/// so the first file of each scope stands for the others.
fn not_checked_out(snapshot: &Snapshot) -> Result<Vec<BlindSpot>> {
    let absent = snapshot.files.not_checked_out();
    if absent.is_empty() {
        return Ok(Vec::new());
    }
    let setup = snapshot.setup()?;
    let would_walk = setup.layout.would_walk(&*snapshot.files);
    let mut by_scope = BTreeMap::<_, Vec<_>>::new();
    let mut sidecars = Vec::new();
    for (path, _) in absent.files() {
        let owner = setup.layout.owner_of(path);
        let file = AssetPath::trusted(path);
        if !would_walk(owner.unwrap_or(path), false) {
            continue;
        }
        if owner.is_some() {
            sidecars.push(file);
        } else if let Some(scope) = Scope::of_source(asset_type(&file.extension()), &file.extension())
            && !is_notice(file.file_name())
        {
            by_scope.entry(scope).or_default().push(file);
        }
    }
    // Reading them is the costly part, and adds nothing where anything is in doubt already.
    if !sidecars.is_empty() && !by_scope.contains_key(&Scope::Anything) {
        let harmless = sidecars_without_references(snapshot, &absent)?;
        sidecars.retain(|path| !harmless.contains(path.as_str()));
        by_scope.insert(Scope::AnyGuid, sidecars);
    }

    let spot = |user: AssetPath, scope, message: String| BlindSpot {
        problem: Problem::new(ProblemCode::Unsupported, &user, message),
        user,
        scope,
        is_opaque: false,
        is_absent: true,
    };
    let mut spots = Vec::new();
    for (scope, files) in by_scope {
        let Some(first) = files.iter().min() else { continue };
        let others = if files.len() > 1 { format!(", like those of {} more", files.len() - 1) } else { String::new() };
        let message = format!(
            "it is outside the sparse checkout, so its references are unknown{others}\nRun `git sparse-checkout disable`, or use a full checkout."
        );
        spots.push(spot(first.clone(), scope, message));
    }
    for folder in absent.submodules().filter(|folder| would_walk(folder, true)) {
        // Files that were copied there, with no repository, are read like any others.
        if snapshot.catalog.listing(folder)?.is_none_or(|listing| listing.entries().next().is_none()) {
            let message =
                "this submodule is not cloned, so its references are unknown\nRun `git submodule update --init`.";
            spots.push(spot(AssetPath::trusted(folder), Scope::Anything, message.to_owned()));
        }
    }
    Ok(spots)
}

/// The programs outside the source and code directories, by path. Their references are not edges,
/// but their strings can be looked at: see `computed_uses`.
pub(crate) fn unread_code(snapshot: &Snapshot) -> Result<Vec<AssetPath>> {
    if !snapshot.engine.loads_by_bare_name() {
        return Ok(Vec::new());
    }
    let mut code = survey::files_outside(&*snapshot.files, &snapshot.setup()?.layout);
    code.retain(survey::is_program);
    Ok(code)
}

/// The assets with references that only their command can list, where it has not run on today's source.
fn awaiting_commands(snapshot: &Snapshot) -> Result<Vec<BlindSpot>> {
    let mut spots = Vec::new();
    for command in snapshot.setup()?.config.commands.iter().filter(|command| command.has_findings()) {
        let lists_references = command.mentions("{references}");
        let lists_inputs = command.mentions("{depfile}");
        for (user, asset_type) in snapshot.catalog.uncooked_by(&command.name)? {
            let scope = match Scope::of_source(asset_type, "") {
                _ if lists_references => Scope::Anything,
                Some(scope) => scope,
                None if lists_inputs => Scope::Anything,
                None => continue,
            };
            let message = format!(
                "some of its references are known only once the command `{}` has cooked it\nRun `assetdb sync`.",
                command.name
            );
            spots.push(BlindSpot {
                problem: Problem::new(ProblemCode::Unsupported, &user, message),
                user,
                scope,
                is_opaque: false,
                is_absent: false,
            });
        }
    }
    Ok(spots)
}

/// The paths of the assets whose handler this program lacks.
pub(crate) fn lacking_handler(snapshot: &Snapshot) -> Result<Vec<AssetPath>> {
    let setup = snapshot.setup()?;
    let unsupported = snapshot.catalog.handlers_of_unsupported()?.into_iter();
    Ok(unsupported.filter(|(_, handler)| setup.handlers.named(handler).is_none()).map(|(path, _)| path).collect())
}

/// The blind spot that a stored problem of `owner` stands for, if any.
fn blind_spot(reader: &Reader, owner: &str, problem: Problem) -> Result<Option<BlindSpot>> {
    use ProblemCode::{BadName, BadSidecar, ImportFailed, LfsPointer, Unreadable, Unsupported};
    if !matches!(problem.code, BadName | BadSidecar | ImportFailed | LfsPointer | Unreadable | Unsupported) {
        return Ok(None);
    }
    let mut user = AssetPath::trusted(&problem.path);
    let scope = match reader.record_at(owner)? {
        Some(asset) if asset.path == user => Scope::of_source(asset.asset_type, &user.extension()),
        // The problem is the sidecar's. One that has an unknown setting, or waits to be written, hides nothing.
        Some(asset) if problem.code == Unsupported || asset.identity == Identity::Unsaved => None,
        Some(asset) => {
            user = asset.path;
            Some(Scope::AnyGuid)
        }
        // A name that only Windows objects to is catalogued like any other.
        None if problem.code == BadName && is_catalogued(reader, &problem.path)? => None,
        None => Scope::of_source(asset_type(&user.extension()), &user.extension()),
    };
    Ok(scope.map(|scope| BlindSpot { problem, user, scope, is_opaque: false, is_absent: false }))
}

fn is_catalogued(reader: &Reader, path: &str) -> Result<bool> {
    Ok(reader.id_at(path)?.is_some() || reader.listing(path)?.is_some())
}
