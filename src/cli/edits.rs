//! `label`, `set`, `mv`, `cp`, `rm`, `check`, `fix` and `lock`.

use super::{Context, Exit};
use crate::model::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<Exit> {
        match self {}
    }
}
