//! `mcp`.

use super::{Context, Exit};
use crate::Result;
use crate::mcp::{self, Access};

pub(super) fn run(context: &Context) -> Result<Exit> {
    mcp::serve(context.open()?, if context.write { Access::Write } else { Access::Read })?;
    Ok(Exit::Done)
}
