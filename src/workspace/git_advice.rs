//! What `init` says about git. It changes nothing.

use std::fs;
use std::path::Path;

use crate::config::Config;
use crate::model::listing::CONFIG_FILE;
use crate::tree::git::{self, Git};

const MERGE_DRIVER: &str = "\
to let git merge sidecars and the registry by what they mean, run in each clone:
  git config merge.assetdb.driver \"assetdb merge-driver %O %A %B %P\"
and add these lines to .gitattributes:
  *.gmeta merge=assetdb
  AssetRegistry.ron merge=assetdb";

/// What a person who has just made a project should know about git.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct GitAdvice {
    /// A warning, if git checked out any source with other line ends than the repository has.
    pub line_ends: Option<String>,
    /// How to turn the merge driver on, unless it is on.
    pub merge_driver: Option<String>,
}

pub(crate) fn git_advice(root: &Path) -> GitAdvice {
    GitAdvice { line_ends: converted_line_ends(root), merge_driver: merge_driver(root).map(str::to_owned) }
}

fn merge_driver(root: &Path) -> Option<&'static str> {
    let is_on = Git::find(root).is_some() && git::run(root, &["config", "merge.assetdb.driver"], &[]).is_ok();
    if is_on { None } else { Some(MERGE_DRIVER) }
}

fn converted_line_ends(root: &Path) -> Option<String> {
    Git::find(root)?;
    let sources = Config::parse(&fs::read(root.join(CONFIG_FILE)).ok()?).ok()?.source_directories;
    let mut arguments = vec!["ls-files", "-z", "--eol", "--"];
    arguments.extend(sources.iter().map(String::as_str));
    let listed = git::run(root, &arguments, &[]).ok()?;
    let mut converted = git::lines(&listed).filter_map(|line| {
        let (fields, path) = line.split_once('\t')?;
        fields.split_whitespace().take(2).eq(["i/lf", "w/crlf"]).then_some(path)
    });
    let first = converted.next()?;
    let files = match converted.count() {
        0 => format!("{first} has"),
        more => format!("{first} and {more} more have"),
    };
    Some(format!(
        "{files} CRLF line ends here and LF in git, so teammates would get other fingerprints and GUIDs\n\
         `git ls-files --eol` lists them as `i/lf w/crlf`. Before the first sync, delete each that you have \
         not edited, and bring it back with `git checkout -- FILE`."
    ))
}
