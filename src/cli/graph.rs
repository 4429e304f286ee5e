//! `deps` and `users`, as a list or as a tree.

use std::collections::HashSet;

use super::output::Output;
use super::{Context, Exit};
use crate::model::{Asset, Direction, Guid, Result};
use crate::wire::{self, analysis::AssetWithSites};
use crate::{AssetDb, Sites};

/// Below this depth a number stands for further indentation, whose total would grow as the square.
const MAX_INDENT: usize = 24;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List what an asset needs
    Deps(Walk),
    /// List what depends on an asset
    #[command(visible_alias = "rdeps")]
    Users {
        #[command(flatten)]
        walk: Walk,
        /// The asset is gone: list what still refers to its last path or its GUID
        #[arg(long, conflicts_with_all = ["recursive", "tree"])]
        deleted: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Walk {
    /// A path or a GUID
    asset: String,
    /// Follow references all the way
    #[arg(short, long)]
    recursive: bool,
    /// Draw the references as a tree; implies -r
    #[arg(long)]
    tree: bool,
    /// List every place that holds the reference, with its line, column and context
    #[arg(long = "where", conflicts_with_all = ["recursive", "tree"])]
    sites: bool,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (walk, direction) = match self {
            Self::Deps(walk) => (walk, Direction::Deps),
            Self::Users { walk, deleted: true } => return users_of_deleted(context, &walk),
            Self::Users { walk, .. } => (walk, Direction::Users),
        };
        let db = context.fresh()?;
        let asset = context.asset(&db, &walk.asset)?;
        if walk.sites {
            print_sites(&context.out, db.sites(&asset, direction)?, direction);
        } else if walk.tree && !context.out.is_json() {
            draw_tree(&context.out, &db, &asset, direction)?;
        } else if walk.recursive || walk.tree {
            context.out.assets(match direction {
                Direction::Deps => db.all_deps(&asset)?,
                Direction::Users => db.all_users(&asset)?,
            });
        } else {
            context.out.assets(neighbors(&db, asset.guid, direction)?);
        }
        Ok(Exit::Done)
    }
}

fn users_of_deleted(context: &Context, walk: &Walk) -> Result<Exit> {
    let db = context.fresh()?;
    let users = match walk.asset.parse::<Guid>() {
        Ok(guid) => db.users_of_deleted(guid)?,
        Err(_) if walk.asset.starts_with("res://") => db.users_of_deleted(&walk.asset)?,
        Err(_) => db.users_of_deleted(&context.path(&db, &walk.asset)?)?,
    };
    if walk.sites {
        print_sites(&context.out, users, Direction::Users);
    } else {
        context.out.assets(users.into_iter().map(|user| user.asset).collect());
    }
    Ok(Exit::Done)
}

fn print_sites(out: &Output, all: Vec<Sites>, direction: Direction) {
    if out.is_json() {
        return out.json(&wire::list::<_, AssetWithSites>(all));
    }
    for Sites { asset, sites } in all {
        for site in sites {
            let numbers: String = site.line.iter().chain(&site.column).map(|number| format!(":{number}")).collect();
            let mut columns = vec![format!("{}{numbers}", site.file), site.context];
            if direction == Direction::Deps {
                columns.push(format!("-> {}", asset.path));
            }
            columns.retain(|column| !column.is_empty());
            out.line(columns.join("  "));
        }
    }
}

fn neighbors(db: &AssetDb, asset: Guid, direction: Direction) -> Result<Vec<Asset>> {
    match direction {
        Direction::Deps => db.deps(asset),
        Direction::Users => db.users(asset),
    }
}

/// Unfolds each asset once, so that cycles end and shared branches are not drawn again.
fn draw_tree(out: &Output, db: &AssetDb, root: &Asset, direction: Direction) -> Result<()> {
    out.line(&root.path);
    let mut unfolded = HashSet::from([root.guid]);
    let mut levels = vec![neighbors(db, root.guid, direction)?.into_iter()];
    while let Some(level) = levels.last_mut().filter(|_| !out.is_closed()) {
        let Some(asset) = level.next() else {
            levels.pop();
            continue;
        };
        let branch = if level.len() == 0 { "└── " } else { "├── " };
        let above = &levels[..levels.len() - 1];
        let mut indent: String =
            above.iter().take(MAX_INDENT).map(|level| if level.len() == 0 { "    " } else { "│   " }).collect();
        if above.len() > MAX_INDENT {
            indent += &format!("[{}] ", levels.len());
        }
        if unfolded.contains(&asset.guid) {
            out.captioned(indent + branch, format!("{} (see above)", asset.path));
            continue;
        }
        out.captioned(indent + branch, &asset.path);
        let below = neighbors(db, asset.guid, direction)?;
        if !below.is_empty() {
            unfolded.insert(asset.guid);
            levels.push(below.into_iter());
        }
    }
    Ok(())
}
