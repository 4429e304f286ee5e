//! `completions`.

use std::io::Write;

use clap::CommandFactory;

use super::{Arguments, Context, Exit};

#[derive(clap::Args)]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, context: &Context) -> Exit {
        // A studio's own build of the command has another name.
        let program = std::env::current_exe().ok();
        let name = program.as_deref().and_then(|path| path.file_stem()?.to_str()).unwrap_or("assetdb");
        // The generator panics if a write fails, so it is kept away from the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), name, &mut script);
        context.out.write(|to| to.write_all(&script));
        Exit::Done
    }
}
