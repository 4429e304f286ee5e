//! `init`.

use super::{Context, Exit};
use crate::{AssetDb, Result};

pub(super) fn run(context: &Context) -> Result<Exit> {
    let (written, out) = (AssetDb::init(context.dir())?, &context.out);
    if out.is_json() {
        out.json(&serde_json::json!({ "written": written }));
    } else if written.is_empty() {
        out.note("this folder is a project already");
    } else {
        written.iter().for_each(|path| out.captioned("wrote ", path));
        out.note("next: check the folders that Assets.toml names; queries such as `assetdb unused` need no more");
        out.note("`assetdb sync` cooks, and gives each file a sidecar to commit with it");
    }
    advise_on_git(context);
    Ok(Exit::Done)
}

fn advise_on_git(context: &Context) {
    let advice = AssetDb::git_advice(context.dir());
    if let Some(warning) = advice.line_ends {
        context.out.warn(warning);
    }
    if !context.out.is_json()
        && let Some(advice) = advice.merge_driver
    {
        context.out.note(advice);
    }
}
