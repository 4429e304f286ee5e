//! The dependency graph, the analyses built on it, and what is wrong.

use super::AssetDb;
use crate::analysis::dupes::{self, Duplicate};
use crate::analysis::graph;
use crate::analysis::shipped::{self, Shipped};
use crate::analysis::sites::{self, Sites};
use crate::analysis::size::{self, Size};
use crate::analysis::unused::{self, Unused, UnusedOptions};
use crate::analysis::why::{self, Chain};
use crate::model::{Asset, AssetRef, Direction, Edge, Guid, MissingReference, Problem, ProblemCode, Result};
use crate::revisions::impact::{self, Impact};
use crate::revisions::{self, CheckScope};
use crate::snapshot::problems;

impl AssetDb {
    /// What `asset` refers to directly, by path.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed), as for every query below.
    pub fn deps<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.read(|snapshot| graph::neighbors(snapshot, asset.into(), Direction::Deps))
    }

    /// What refers directly to `asset` or to one of its sub-assets, by path.
    pub fn users<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.read(|snapshot| graph::neighbors(snapshot, asset.into(), Direction::Users))
    }

    /// All that `asset` needs, however indirectly, by path. Cycles are fine, and it is left out itself.
    pub fn all_deps<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.read(|snapshot| graph::closure(snapshot, asset.into(), Direction::Deps))
    }

    /// All that needs `asset`, however indirectly, by path.
    pub fn all_users<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Asset>> {
        self.read(|snapshot| graph::closure(snapshot, asset.into(), Direction::Users))
    }

    /// As [`all_deps`](Self::all_deps) or [`all_users`](Self::all_users), but GUIDs alone, nearest
    /// first. It walks a copy of the graph in memory, so it is far quicker for large answers.
    pub fn reach<'a>(&self, asset: impl Into<AssetRef<'a>>, direction: Direction) -> Result<Vec<Guid>> {
        self.read(|snapshot| graph::reach(snapshot, asset.into(), direction))
    }

    /// Every edge, sorted.
    pub fn edges(&self) -> Result<Vec<Edge>> {
        self.read(|snapshot| snapshot.catalog.edges(None))
    }

    /// The edges out of `asset` or into it, each with the file and line where it is written.
    pub fn edges_of<'a>(&self, asset: impl Into<AssetRef<'a>>, direction: Direction) -> Result<Vec<Edge>> {
        self.read(|snapshot| snapshot.catalog.edges(Some((snapshot.resolve(asset.into())?, direction))))
    }

    /// As [`deps`](Self::deps) or [`users`](Self::users), each with every place that holds the
    /// reference. It reads the files that do.
    pub fn sites<'a>(&self, asset: impl Into<AssetRef<'a>>, direction: Direction) -> Result<Vec<Sites>> {
        self.read(|snapshot| sites::sites(snapshot, asset.into(), direction))
    }

    /// What still refers to an asset that is gone, given its GUID or its last path. By path.
    ///
    /// # Errors
    /// [`Refused`](crate::Error::Refused) if the asset is there.
    pub fn users_of_deleted<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Vec<Sites>> {
        self.read(|snapshot| sites::sites_of_deleted(snapshot, asset.into()))
    }

    /// The shortest chain of references from `from` to `to`; `None` if `from` does not need it.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed).
    pub fn why<'a, 'b>(&self, from: impl Into<AssetRef<'a>>, to: impl Into<AssetRef<'b>>) -> Result<Option<Chain>> {
        self.read(|snapshot| why::why(snapshot, from.into(), to.into()))
    }

    /// The shortest chain to `asset` from any of the roots that [`unused`](Self::unused) starts
    /// from; `None` if none reaches it.
    ///
    /// # Errors
    /// As [`why`](Self::why) and [`unused`](Self::unused).
    pub fn why_used<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Option<Chain>> {
        self.read(|snapshot| why::why_used(snapshot, asset.into()))
    }

    /// What none of `roots` reaches. With none given, the roots are those of `Assets.toml` and of
    /// the engine. It reads the project's scripts, to see which assets their strings may name.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed), or
    /// [`Config`](crate::Error::Config) if a root in `Assets.toml` matches no asset.
    pub fn unused(&self, roots: &[AssetRef]) -> Result<Unused> {
        self.unused_with(roots, &UnusedOptions::new())
    }

    /// As [`unused`](Self::unused), with options.
    ///
    /// # Errors
    /// Also [`Invalid`](crate::Error::Invalid) for a malformed glob.
    pub fn unused_with(&self, roots: &[AssetRef], options: &UnusedOptions) -> Result<Unused> {
        self.read(|snapshot| unused::unused(snapshot, roots, options))
    }

    /// What `asset` pulls in, what only it pulls in, and through which of its references.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed).
    pub fn size<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Size> {
        self.read(|snapshot| size::size(snapshot, asset.into()))
    }

    /// What the project's roots and bundles pull in, and what several of them hold.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed), or [`Config`](crate::Error::Config) if a root in
    /// `Assets.toml` matches no asset.
    pub fn shipped(&self) -> Result<Shipped> {
        self.read(shipped::shipped)
    }

    /// Groups of assets with the same bytes, each by path. The group that wastes most comes first,
    /// and empty files are left out.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn dupes(&self) -> Result<Vec<Vec<Asset>>> {
        self.read(dupes::dupes)
    }

    /// As [`dupes`](Self::dupes), with whether each copy is used. It costs as much as [`unused`](Self::unused).
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn dupes_with_usage(&self) -> Result<Vec<Vec<Duplicate>>> {
        self.read(dupes::dupes_with_usage)
    }

    /// Every problem that stands, by path.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn problems(&self) -> Result<Vec<Problem>> {
        self.read(problems::problems)
    }

    /// Every reference that leads nowhere, sorted.
    ///
    /// # Errors
    /// [`NotIndexed`](crate::Error::NotIndexed).
    pub fn missing_references(&self) -> Result<Vec<MissingReference>> {
        self.read(|snapshot| problems::missing_references(snapshot, None))
    }

    /// Everything that is wrong with the project, by path, with the severities of `check`.
    ///
    /// Every file is read afresh into a catalog in memory, so the answer is the one that a fresh
    /// clone gets. Nothing is written, minted or cooked.
    ///
    /// # Errors
    /// If the configuration or a source directory cannot be read.
    pub fn check(&self) -> Result<Vec<Problem>> {
        self.check_with(&CheckOptions::new())
    }

    /// The problems that [`check`](Self::check) finds in the working tree and did not find at
    /// `revision`, which may also be a range as for [`impact`](Self::impact). Any reference to a
    /// GUID that the revision had and the tree lacks is among them.
    ///
    /// # Errors
    /// [`Error::Git`](crate::Error::Git) if git does not know the revision.
    pub fn check_since(&self, revision: &str) -> Result<Vec<Problem>> {
        self.check_with(&CheckOptions::new().since(revision))
    }

    /// What changed from revision `base` to `head`, or with `None` to the working tree, and what
    /// that touches. `base` may also be a range, `A..B` or `A...B`. Nothing is checked out or written.
    ///
    /// # Errors
    /// [`Error::Git`](crate::Error::Git) if git does not know a revision.
    pub fn impact(&self, base: &str, head: Option<&str>) -> Result<Impact> {
        impact::impact(&self.workspace, base, head)
    }

    /// As [`check`](Self::check), of other revisions or of some codes.
    ///
    /// # Errors
    /// Also [`Error::Git`](crate::Error::Git) if git does not know a revision.
    pub fn check_with(&self, options: &CheckOptions) -> Result<Vec<Problem>> {
        let scope = CheckScope { since: options.since.as_deref(), at: options.at.as_deref(), codes: &options.codes };
        revisions::check(&self.workspace, &scope)
    }
}

/// What [`AssetDb::check_with`] looks at.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CheckOptions {
    since: Option<String>,
    at: Option<String>,
    codes: Vec<ProblemCode>,
}

impl CheckOptions {
    /// The defaults: all that is wrong in the working tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out what was wrong at this revision already, as [`AssetDb::check_since`] does.
    pub fn since(self, revision: &str) -> Self {
        Self { since: Some(revision.to_owned()), ..self }
    }

    /// Checks this revision in place of the working tree.
    pub fn at(self, revision: &str) -> Self {
        Self { at: Some(revision.to_owned()), ..self }
    }

    /// Reports only this code and others so named, even one that is off by default.
    pub fn code(mut self, code: ProblemCode) -> Self {
        self.codes.push(code);
        self
    }
}
