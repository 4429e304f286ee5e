//! Making, moving, copying, replacing and deleting assets.

use super::assets::Asset;
use super::problems::Problem;
use super::project::{Project, db};
use super::status::{Out, Status, produce};
use super::values::{Argument, Array, Items, Text, known_flags};
use crate::{EditOptions, Edited, Result};

const EDIT_DRY_RUN: u32 = 1;
const EDIT_FORCE: u32 = 2;
const EDIT_DIFF: u32 = 4;

#[repr(C)]
struct Step {
    kind: Text,
    path: Text,
    detail: Option<Text>,
}

impl From<crate::Step> for Step {
    fn from(step: crate::Step) -> Self {
        Self { kind: Text::new(step.kind), path: Text::new(step.path), detail: step.detail.map(Text::new) }
    }
}

#[repr(C)]
struct Edit {
    steps: Array<Box<Step>>,
    assets: Array<Box<Asset>>,
    problems: Array<Box<Problem>>,
    diff: Option<Text>,
}

impl From<Edited> for Edit {
    fn from(edited: Edited) -> Self {
        Self {
            steps: Array::of(edited.steps),
            assets: Array::of(edited.assets),
            problems: Array::of(edited.problems),
            diff: edited.diff.map(Text::new),
        }
    }
}

fn options(flags: u32) -> Result<EditOptions> {
    let flags = known_flags(flags, EDIT_DRY_RUN | EDIT_FORCE | EDIT_DIFF)?;
    let has = |flag: u32| flags & flag != 0;
    Ok(EditOptions::new().blockers(true).dry_run(has(EDIT_DRY_RUN)).force(has(EDIT_FORCE)).diff(has(EDIT_DIFF)))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_create(
    project: Option<&Project>,
    path: Argument,
    data: Items<u8>,
    size: usize,
    out: Out<Box<Asset>>,
) -> Status {
    produce(out, || db(project)?.create(path.required("path")?, data.slice(size, "data")?).map(Asset::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_move(
    project: Option<&Project>,
    assets: Items<Argument>,
    count: usize,
    to: Argument,
    flags: u32,
    out: Out<Box<Edit>>,
) -> Status {
    produce(out, || db(project)?.mv_with(&assets.assets(count)?, to.required("to")?, &options(flags)?).map(Edit::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_copy(
    project: Option<&Project>,
    assets: Items<Argument>,
    count: usize,
    to: Argument,
    flags: u32,
    out: Out<Box<Edit>>,
) -> Status {
    produce(out, || db(project)?.cp_with(&assets.assets(count)?, to.required("to")?, &options(flags)?).map(Edit::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_remove(
    project: Option<&Project>,
    assets: Items<Argument>,
    count: usize,
    flags: u32,
    out: Out<Box<Edit>>,
) -> Status {
    produce(out, || db(project)?.rm_with(&assets.assets(count)?, &options(flags)?).map(Edit::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_replace(
    project: Option<&Project>,
    from: Argument,
    to: Argument,
    flags: u32,
    out: Out<Box<Edit>>,
) -> Status {
    produce(out, || db(project)?.replace(from.required("from")?, to.required("to")?, &options(flags)?).map(Edit::from))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_edit_free(edit: Option<Box<Edit>>) {
    drop(edit);
}
