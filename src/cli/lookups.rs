//! `guid`, `path` and `search`.

use super::human::grouped;
use super::{Context, Exit};
use crate::{AssetDb, Error, Result, Search, SearchResults};

/// How many matches a terminal shows when no limit is given. A script always gets them all.
const SCREENFUL: usize = 50;

const SEARCH_HELP: &str = "\
Words match anywhere in a path or label, and all must match.

  \"two words\"       a phrase           label:hero, l:hero     has the label
  -word             leave out          type:texture, t:model  is of the type
  sword OR axe      either             ext:png                has the extension
  size>1mb          source size        in:Assets/Env          is below the folder
  width>=2048       any property       uses:ASSET             refers to the asset or folder
  isReadable=1      an import setting  variantof:PREFAB       is a prefab variant of it
  is:failed         has the status     is:unused, is:addressable

Quote the query, so that the shell leaves < and > alone.";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print the GUID of each asset
    Guid {
        #[arg(value_name = "ASSET", required = true)]
        assets: Vec<String>,
    },
    /// Print the path of each asset
    Path {
        #[arg(value_name = "ASSET", required = true)]
        assets: Vec<String>,
    },
    /// Find assets by name, label, type, property or setting, best first
    #[command(after_help = SEARCH_HELP)]
    Search {
        /// Words and filters
        #[arg(allow_hyphen_values = true, value_parser = not_an_option)]
        query: String,
        /// More of the query; one that starts with `-` must follow `--`
        #[arg(value_name = "TERM")]
        more: Vec<String>,
        /// Print at most N [default: 50 on a terminal, else all]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.fresh()?, &context.out);
        match self {
            Self::Guid { assets } if !out.is_json() => {
                let (assets, exit) = context.assets(&db, &assets)?;
                assets.iter().for_each(|asset| out.line(&asset.guid_text));
                Ok(exit)
            }
            Self::Guid { assets } | Self::Path { assets } => {
                let (assets, exit) = context.assets(&db, &assets)?;
                out.assets(assets);
                Ok(exit)
            }
            Self::Search { query, more, limit } => {
                let query = more.iter().fold(query, |query, term| query + " " + term);
                let cut = (limit.is_none() && out.is_terminal()).then_some(SCREENFUL);
                let search = Search::parse(&query)?.with_names(|name| from_project_root(context, &db, name))?;
                let SearchResults { assets: found, warnings } =
                    db.run_search(&search, 0, limit.or(cut).unwrap_or(usize::MAX))?;
                let total = if cut == Some(found.len()) { db.count_matches(&search)? } else { found.len() };
                let shown = found.len();
                out.assets(found);
                warnings.iter().for_each(|warning| out.warn(&warning.message));
                if shown == 0 && warnings.is_empty() && out.is_terminal() {
                    out.note(format!("nothing matches{}", hint(&query)));
                } else if total > shown {
                    out.note(format!("the best {shown} of {}; `--limit N` shows more", grouped(total as u64)));
                }
                Ok(Exit::Done)
            }
        }
    }
}

/// The name of an asset or a folder, which may have been given from the current folder.
fn from_project_root(context: &Context, db: &AssetDb, name: &str) -> Result<String> {
    match context.asset(db, name) {
        Ok(asset) => Ok(asset.path.to_string()),
        Err(Error::NotFound { .. }) if context.is_folder(db, name) => Ok(context.path(db, name)?.to_string()),
        Err(Error::NotFound { .. }) => Ok(name.to_owned()),
        Err(error) => Err(error),
    }
}

/// The likeliest reason why a query found nothing.
fn hint(query: &str) -> &'static str {
    if query.contains(['*', '?']) { "; words match anywhere, so leave wildcards out, or use `ext:png`" } else { "" }
}

/// A query may start with `-`, but a mistyped option must not pass for one.
fn not_an_option(query: &str) -> Result<String, &'static str> {
    match query.as_bytes() {
        [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic() => Err("there is no such option"),
        _ => Ok(query.to_owned()),
    }
}
