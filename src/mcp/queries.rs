//! The tools that change nothing outside the library.

use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::paging::{Answer, Paging};
use super::tool::{Arguments, Effect, Names, Project, Tool};
use crate::runtime::Variant;
use crate::wire::analysis::{self, Reach};
use crate::wire::{self, Asset, KnownSetting, Problem, weight};
use crate::{AssetRef, CheckOptions, Direction, Error, ProblemCode, Result, Severity, UnusedOptions};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new::<Search>("search", Effect::Query),
        Tool::new::<Lookup>("guid", Effect::Query),
        Tool::new::<Lookup>("path", Effect::Query),
        Tool::new::<Info>("info", Effect::Query),
        Tool::new::<Deps>("deps", Effect::Query),
        Tool::new::<Users>("users", Effect::Query),
        Tool::new::<Why>("why", Effect::Query),
        Tool::new::<Unused>("unused", Effect::Query),
        Tool::new::<Size>("size", Effect::Query),
        Tool::new::<Dupes>("dupes", Effect::Query),
        Tool::new::<Check>("check", Effect::Inspection),
        Tool::new::<Impact>("impact", Effect::Inspection),
        Tool::new::<Status>("status", Effect::Inspection),
    ]
}

/// Find assets, best first. Words match anywhere in a path or label, and all must match. Filters: `type:texture`,
/// `label:hero`, `ext:png`, `in:Assets/Env`, `uses:ASSET`, `is:failed`, `is:unused`, `size>1mb`, `width>=2048`,
/// and import settings such as `maxSize>1024`. Also `"a phrase"`, `-word` and `a OR b`. There are no wildcards.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Search {
    /// Empty for every asset.
    #[serde(default)]
    query: String,
}

impl Arguments for Search {
    fn run(self, project: &Project, paging: &Paging) -> Result<Answer> {
        let range = paging.range();
        project.db.snapshot(|now| {
            let total = now.search_count(&self.query)?;
            let found = now.search_with_warnings(&self.query, range.start.min(total), range.len())?;
            let warnings = found.warnings.iter().map(|warning| json!(warning));
            Ok(Answer::of_list("assets", wire::list::<_, Asset>(found.assets)).page_of(total).with_warnings(warnings))
        })
    }
}

/// The GUID and the path of assets, given either.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Lookup {
    /// A path or a GUID, or several.
    asset: Names,
}

impl Arguments for Lookup {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let names = project.assets(&self.asset)?;
        let mut found = Vec::new();
        let mut unknown = Vec::new();
        for &name in &names {
            match project.db.asset(name) {
                Ok(asset) => found.push(asset),
                Err(error @ Error::NotFound { .. }) if names.len() > 1 => unknown.push(error.to_string()),
                Err(error) => return Err(error),
            }
        }
        let warning = |asset: &crate::Asset| json!({ "path": asset.path, "message": "its GUID is not saved yet and may change, so do not store it" });
        let warnings = Vec::from_iter(found.iter().filter(|asset| !asset.guid_is_stable).map(warning));
        let answer = Answer::of_list("assets", wire::list::<_, Asset>(found)).with_warnings(warnings);
        Ok(if unknown.is_empty() { answer } else { answer.with("not_found", unknown) })
    }
}

/// All that is known about one asset: settings, properties, parts and problems. Store its GUID in a file only if
/// `guid_is_stable`. `list: "known_settings"` gives the settings that it accepts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Info {
    /// A path or a GUID.
    asset: String,
    /// Give the settings and the import of this variant.
    variant: Option<String>,
}

impl Arguments for Info {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let db = &project.db;
        let mut info =
            db.variant_info(project.name(&self.asset), self.variant.as_deref().unwrap_or(Variant::DEFAULT))?;
        let known: Vec<KnownSetting> = wire::list(std::mem::take(&mut info.schema));
        let thumbnail = db.cached_thumbnail(&info.asset);
        Ok(Answer::new(wire::Info::new(db, info, thumbnail), "sub_assets").with("known_settings", known))
    }
}

/// What an asset needs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Deps {
    /// A path or a GUID.
    asset: String,
    /// Follow references all the way.
    #[serde(default)]
    recursive: bool,
    /// Give the file, line and context of each reference.
    #[serde(default, rename = "where")]
    sites: bool,
}

impl Arguments for Deps {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let reach = Reach { recursive: self.recursive, sites: self.sites, deleted: false };
        Ok(Answer::of_list("assets", reach.follow(&project.db, project.name(&self.asset), Direction::Deps)?))
    }
}

/// What refers to an asset. One with no user may still be a root, or be loaded by a computed name: `why` and `unused`
/// know of those.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Users {
    /// A path or a GUID.
    asset: String,
    /// Follow references all the way.
    #[serde(default)]
    recursive: bool,
    /// Give the file, line and context of each reference.
    #[serde(default, rename = "where")]
    sites: bool,
    /// The asset is gone, and `asset` is its last path or its GUID.
    #[serde(default)]
    deleted: bool,
}

impl Arguments for Users {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let reach = Reach { recursive: self.recursive, sites: self.sites, deleted: self.deleted };
        Ok(Answer::of_list("assets", reach.follow(&project.db, project.name(&self.asset), Direction::Users)?))
    }
}

/// The shortest chain of references that leads to an asset, with the file and line of each step. It is empty if there is
/// none; `reason` then says whether the asset may be needed even so.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Why {
    /// Where the chain ends: a path or a GUID.
    asset: String,
    /// Where it starts. The default is any of the project's roots.
    from: Option<String>,
}

impl Arguments for Why {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let asset = project.name(&self.asset);
        let chain = match &self.from {
            Some(from) => project.db.why(project.name(from), asset)?,
            None => project.db.why_used(asset)?,
        };
        let is_unreached = chain.is_none() && self.from.is_none();
        let answer = Answer::of_list("chain", chain.map(analysis::why).unwrap_or_default());
        if is_unreached {
            let reason = analysis::why_unreached(&project.db.unused(&[])?, &project.db.asset(asset)?);
            return Ok(answer.with("reason", reason));
        }
        Ok(answer)
    }
}

/// The assets that no root reaches. `probably_unused` is less certain, `set_apart` may be needed, and `in_doubt` may be
/// used by a file in `incomplete`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Unused {
    /// List only what lies in these folders.
    #[serde(default)]
    folder: Names,
    /// Assets or folders to start from, in place of the project's roots.
    #[serde(default)]
    root: Names,
    /// Globs for what is never listed.
    #[serde(default)]
    keep: Names,
    /// Globs for the embedded packages or add-ons to look inside too.
    #[serde(default)]
    own_package: Names,
}

impl Arguments for Unused {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let db = &project.db;
        let mut roots = Vec::new();
        for root in self.root.iter().map(|root| project.name(root)) {
            let below = db.assets_in(root).unwrap_or_default();
            if below.is_empty() {
                roots.push(AssetRef::from(root));
            }
            roots.extend(below.iter().map(AssetRef::from));
        }
        let options = self.folder.iter().fold(UnusedOptions::new(), |options, path| options.folder(project.name(path)));
        let options = self.keep.iter().fold(options, |options, glob| options.keep(glob));
        let options = self.own_package.iter().fold(options, UnusedOptions::own_package);
        Ok(Answer::new(analysis::Unused::from(db.unused_with(&roots, &options)?), "unused"))
    }
}

/// The source bytes that an asset pulls in, those that only it pulls in, and through which of its references.
/// With no asset: what the game ships, by root and by bundle, and what several of them hold.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Size {
    /// A path or a GUID.
    asset: Option<String>,
}

impl Arguments for Size {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        Ok(match &self.asset {
            Some(asset) => Answer::new(analysis::Size::from(project.db.size(project.name(asset))?), "branches"),
            None => Answer::new(weight::Shipped::from(project.db.shipped()?), "roots"),
        })
    }
}

/// Groups of files with equal content, the most wasteful first, and which copies are used.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Dupes {}

impl Arguments for Dupes {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let group = |copies: Vec<crate::Duplicate>| {
            let wasted = copies.iter().skip(1).map(|copy| copy.asset.size).fold(0, u64::saturating_add);
            json!({ "wasted": wasted, "assets": wire::list::<_, weight::Duplicate>(copies) })
        };
        Ok(Answer::of_list("groups", project.db.dupes_with_usage()?.into_iter().map(group).collect()))
    }
}

/// What is wrong with the project, errors first: broken references, duplicate GUIDs, missing sidecars, and broken
/// policies. Run it after you have changed assets by hand.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Check {
    /// Only what has gone wrong since this git revision.
    since: Option<String>,
    /// Check this git revision, in place of the files on disk.
    at: Option<String>,
    /// Only problems with these codes.
    #[serde(default)]
    code: Names,
}

impl Arguments for Check {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        let mut options = CheckOptions::new();
        if let Some(revision) = &self.since {
            options = options.since(revision);
        }
        if let Some(revision) = &self.at {
            options = options.at(revision);
        }
        for name in self.code.iter() {
            options = options.code(ProblemCode::from_name(name).ok_or_else(|| {
                let known = Vec::from_iter(ProblemCode::ALL.iter().map(|code| code.as_str()));
                Error::invalid(format!("there is no code `{name}`; use {}", known.join(", ")))
            })?);
        }
        let mut problems = project.db.check_with(&options)?;
        problems.sort_by_key(|problem| problem.severity != Severity::Error);
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let by_code = wire::tally(problems.iter().map(|problem| problem.code.as_str()));
        let by_code = serde_json::Map::from_iter(by_code.into_iter().map(|(code, count)| (code.into(), count.into())));
        Ok(Answer::of_list("problems", wire::list::<_, Problem>(problems))
            .with("errors", errors)
            .with("by_code", by_code))
    }
}

/// What a git change touches: the assets that changed, all that uses them, and the references that it broke.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Impact {
    /// The revision before the change, or a range such as `main...HEAD`.
    base: String,
    /// The revision after it. The default is the working tree.
    head: Option<String>,
}

impl Arguments for Impact {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        Ok(Answer::new(analysis::Impact::from(project.db.impact(&self.base, self.head.as_deref())?), "changed"))
    }
}

/// What a sync would do: the sidecars that it would write, and the assets that it would cook.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
struct Status {}

impl Arguments for Status {
    fn run(self, project: &Project, _: &Paging) -> Result<Answer> {
        Ok(Answer::new(wire::Report::with_changes(project.db.dry_run_sync(&project.sync)?), "changes"))
    }
}
