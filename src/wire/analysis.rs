//! The answers to `why`, `unused`, `size` and `impact`.

use serde::{Deserialize, Serialize};

use super::{Asset, Problem, list};
use crate::AssetDb;
use crate::model::{self, AssetPath, Direction, Error, Result};

/// One asset of a chain, and where it names the next. The last has nulls there.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(as = ChainStep))]
pub(crate) struct Step {
    #[serde(flatten)]
    pub asset: Asset,
    /// The asset itself, or its sidecar.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// input or reference.
    pub kind: Option<&'static str>,
    /// Unity's `fileID`: which object inside the next asset is meant. Text, as it has 64 bits.
    pub file_id: Option<String>,
}

pub(crate) fn why(chain: crate::Chain) -> Vec<Step> {
    let step = |(index, asset): (usize, model::Asset)| {
        let edge = chain.steps.get(index);
        Step {
            asset: asset.into(),
            file: edge.map(|edge| edge.file.to_string()),
            line: edge.and_then(|edge| edge.line),
            kind: edge.map(|edge| edge.kind.as_str()),
            file_id: edge.and_then(|edge| edge.file_id).map(|id| id.to_string()),
        }
    };
    chain.assets.into_iter().enumerate().map(step).collect()
}

/// What to say of an asset that no root reaches, which may still be needed.
pub(crate) fn why_unreached(answer: &crate::Unused, asset: &model::Asset) -> String {
    let is_it = |entry: &&crate::SetApart| entry.asset.guid == asset.guid;
    match (answer.set_apart.iter().find(is_it), answer.probably_unused.iter().find(is_it)) {
        (Some(entry), _) => {
            let string = entry.text.as_ref().filter(|_| entry.reason == model::Reason::NamedInCode);
            let string = string.map_or_else(String::new, |text| format!("\nThe string there is `{text}`."));
            format!("no root reaches {}, but it is set apart: {}{string}", asset.path, entry.detail())
        }
        (_, Some(entry)) => format!("no root reaches {}, and it is probably unused: {}", asset.path, entry.detail()),
        _ => format!("no root reaches {}", asset.path),
    }
}

/// A user or a dependency. It has `sites` if they were asked for.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct AssetWithSites {
    #[serde(flatten)]
    pub asset: Asset,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sites: Option<Vec<Site>>,
}

impl From<model::Asset> for AssetWithSites {
    fn from(asset: model::Asset) -> Self {
        Self { asset: asset.into(), sites: None }
    }
}

impl From<crate::Sites> for AssetWithSites {
    fn from(found: crate::Sites) -> Self {
        Self { asset: found.asset.into(), sites: Some(list(found.sites)) }
    }
}

/// Which of an asset's users or dependencies are wanted.
#[derive(Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub(crate) struct Reach {
    /// Follow edges to the end, not just one step.
    #[serde(default)]
    pub recursive: bool,
    /// Give each asset `sites`: every place that holds the reference. Not with `recursive`.
    #[serde(default, rename = "where")]
    pub sites: bool,
    /// For `users`: the asset is gone, and this is its last path or its GUID.
    #[serde(default)]
    pub deleted: bool,
}

impl Reach {
    pub fn follow(&self, db: &AssetDb, asset: &str, direction: Direction) -> Result<Vec<AssetWithSites>> {
        if self.recursive && (self.sites || self.deleted) || self.deleted && direction == Direction::Deps {
            return Err(Error::invalid(
                "`where` and `deleted` go one step, and `deleted` is for `users`; leave one out",
            ));
        }
        if self.deleted {
            let users = db.users_of_deleted(asset)?;
            return Ok(if self.sites { list(users) } else { list(users.into_iter().map(|user| user.asset)) });
        }
        if self.sites {
            return Ok(list(db.sites(asset, direction)?));
        }
        Ok(list(match (direction, self.recursive) {
            (Direction::Deps, false) => db.deps(asset)?,
            (Direction::Deps, true) => db.all_deps(asset)?,
            (Direction::Users, false) => db.users(asset)?,
            (Direction::Users, true) => db.all_users(asset)?,
        }))
    }
}

/// One place where a reference is written.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Site {
    /// The asset that makes the reference, or its sidecar.
    pub file: String,
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    /// The keys that lead to it, such as `wall.albedo`.
    pub context: String,
}

impl From<crate::Site> for Site {
    fn from(site: crate::Site) -> Self {
        Self { file: site.file.to_string(), line: site.line, column: site.column, context: site.context }
    }
}

/// What no root reaches.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Unused {
    pub unused: Vec<Asset>,
    pub roots: Vec<String>,
    /// Why `unused` may list assets that are in use.
    pub incomplete: Vec<Problem>,
    /// The size of `unused`.
    pub bytes: u64,
    /// What no root reaches either, but may be needed.
    pub set_apart: Vec<SetApart>,
    /// What a string resembles, with no sign that it loads it.
    pub probably_unused: Vec<SetApart>,
    /// The paths among `unused` that one of `incomplete` may use.
    pub in_doubt: Vec<String>,
}

impl From<crate::Unused> for Unused {
    fn from(answer: crate::Unused) -> Self {
        Self {
            bytes: answer.unused.iter().map(|asset| asset.size).sum(),
            unused: list(answer.unused),
            roots: paths(&answer.roots),
            incomplete: list(answer.incomplete),
            set_apart: list(answer.set_apart),
            probably_unused: list(answer.probably_unused),
            in_doubt: paths(&answer.in_doubt),
        }
    }
}

/// An asset that no root reaches, but that may be needed.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct SetApart {
    #[serde(flatten)]
    pub asset: Asset,
    /// script, editor-only, package, tooling, named-in-code, found-by-importer, needed-by-set-apart, kept,
    /// suggested-repair or weak-match.
    pub reason: &'static str,
    /// The reason in words.
    pub detail: String,
    /// The asset that names or needs it.
    pub by: Option<String>,
    pub line: Option<u32>,
    /// The string that matched.
    pub text: Option<String>,
}

impl From<crate::SetApart> for SetApart {
    fn from(entry: crate::SetApart) -> Self {
        Self {
            detail: entry.detail(),
            asset: entry.asset.into(),
            reason: entry.reason.as_str(),
            by: entry.by.map(|path| path.to_string()),
            line: entry.line,
            text: entry.text,
        }
    }
}

/// The source bytes that an asset pulls in, its own included.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Size {
    pub total: u64,
    /// The part that no other asset needs.
    pub exclusive: u64,
    pub assets: u64,
    pub exclusive_assets: u64,
    /// What it needs directly, the heaviest first.
    pub branches: Vec<Branch>,
}

impl From<crate::Size> for Size {
    fn from(size: crate::Size) -> Self {
        let crate::Size { total, exclusive, assets, exclusive_assets, branches } = size;
        Self { total, exclusive, assets, exclusive_assets, branches: list(branches) }
    }
}

/// One direct dependency, with all that it needs.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Branch {
    #[serde(flatten)]
    pub asset: Asset,
    pub total: u64,
    /// What dropping the reference would save.
    pub exclusive: u64,
}

impl From<crate::Branch> for Branch {
    fn from(branch: crate::Branch) -> Self {
        Self { asset: branch.asset.into(), total: branch.total, exclusive: branch.exclusive }
    }
}

/// What a change between two revisions touches.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Impact {
    pub changed: Vec<String>,
    pub affected: Vec<String>,
    pub broken: Vec<Broken>,
    pub guid_changed: Vec<String>,
    /// The scenes that changed or are affected.
    pub scenes: Vec<String>,
    /// How each of `changed` did.
    pub changes: Vec<AssetChange>,
    pub bytes_gained: i64,
}

impl From<crate::Impact> for Impact {
    fn from(impact: crate::Impact) -> Self {
        let mut changed: Vec<_> = impact.changes.iter().map(|change| change.path.to_string()).collect();
        changed.dedup();
        Self {
            changed,
            affected: paths(&impact.affected),
            broken: list(impact.broken),
            guid_changed: paths(&impact.guid_changed),
            scenes: paths(&impact.scenes),
            changes: list(impact.changes),
            bytes_gained: impact.bytes_gained,
        }
    }
}

/// One asset that differs between two revisions.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct AssetChange {
    /// added, modified, moved or removed.
    pub kind: &'static str,
    pub path: String,
    /// Where a moved asset was.
    pub from: Option<String>,
    pub bytes_gained: i64,
}

impl From<crate::AssetChange> for AssetChange {
    fn from(change: crate::AssetChange) -> Self {
        Self {
            kind: change.kind.as_str(),
            path: change.path.to_string(),
            from: change.from.map(|path| path.to_string()),
            bytes_gained: change.bytes_gained,
        }
    }
}

/// A reference that a change left leading nowhere.
#[derive(Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Broken {
    pub from: String,
    /// The reference as it is written.
    #[serde(rename = "ref")]
    pub written: String,
    /// `from`, or its sidecar.
    pub file: String,
    pub line: Option<u32>,
    /// The asset that it led to.
    pub was: Option<String>,
    /// The file that now has that asset's content.
    pub now: Option<String>,
}

impl From<model::MissingReference> for Broken {
    fn from(missing: model::MissingReference) -> Self {
        Self {
            from: missing.from.to_string(),
            written: missing.written,
            file: missing.file.to_string(),
            line: missing.line,
            was: missing.was.map(|path| path.to_string()),
            now: missing.now.map(|path| path.to_string()),
        }
    }
}

fn paths(paths: &[AssetPath]) -> Vec<String> {
    paths.iter().map(AssetPath::to_string).collect()
}
