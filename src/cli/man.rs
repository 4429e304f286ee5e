//! `man`, with which the release archive gets its man pages.

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;

use super::{Arguments, Context, Exit};
use crate::model::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Man {
    /// The folder to write a page in for each command
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

impl Man {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let folder = context.file(&self.folder);
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        clap_mangen::generate_to(Arguments::command(), &folder).map_err(Error::io("write", &folder))?;
        Ok(Exit::Done)
    }
}
