//! `mcp`.

use super::{Context, Exit};
use crate::Result;
use crate::mcp::{self, Access};

#[derive(clap::Args)]
pub(super) struct Mcp {
    /// Offer edits too, such as mv and rm
    #[arg(long)]
    write: bool,
}

impl Mcp {
    pub fn run(self, context: &Context) -> Result<Exit> {
        mcp::serve(context.open()?, if self.write { Access::Write } else { Access::Read })?;
        Ok(Exit::Done)
    }
}
