//! One run of a command: its output, with the inputs and references that it lists recorded in the context.

use std::fs;
use std::time::SystemTime;

use super::files::{Files, read_output};
use super::{arguments, depfile, process, references};
use crate::config::CommandSpec;
use crate::import::{CookContext, ImportError};
use crate::model::{PathHint, Reference};

pub(super) fn run(spec: &CommandSpec, context: &mut CookContext<'_>) -> Result<Vec<u8>, ImportError> {
    context.depend_on_path();
    let folder = tempfile::Builder::new().prefix("assetdb-").tempdir()?;
    let files = Files::new(context.path(), folder.path(), &spec.output)?;
    let arguments = arguments::expand(spec, &files, context.settings())?;

    let started = SystemTime::now();
    let outcome = process::run(&arguments, &files, spec.timeout, context);
    let knows_inputs = record_inputs(context, &files, started)? || !spec.mentions("{depfile}");
    match outcome {
        // Nothing would notice the repair of an input that the program never got to name.
        Err(ImportError::Failed(message)) if !knows_inputs => return Err(ImportError::Transient(message)),
        outcome => outcome?,
    }
    for reference in references::read(&files.references, context.project_root())? {
        context.findings().refer(reference);
    }
    read_output(if spec.mentions("{output}") { &files.output } else { &files.stdout })
}

/// Makes the files that the program read part of the import key, and edges. Returns whether they are known.
fn record_inputs(context: &mut CookContext<'_>, files: &Files, started: SystemTime) -> Result<bool, ImportError> {
    let (source, root) = (context.path(), context.project_root());
    // The program reads the files for itself, so what is fingerprinted here may be newer than what it saw.
    let changed =
        |path: &str| ImportError::Transient(format!("{path} changed during the import\nThe next sync tries again."));
    if fs::read(root.join(source))? != context.source() {
        return Err(changed(source.as_str()));
    }
    let listed = depfile::read(&files.depfile, root)?;
    let is_known = listed.is_some();
    for path in listed.into_iter().flatten().filter(|path| path != source.as_str()) {
        let hints = vec![PathHint::Root(path.clone())];
        let reference = Reference::to_path(path, hints).input();
        let Some(input) = context.read(source, &reference.paths)? else {
            // A program may list a file that it only looked for.
            context.findings().refer(reference.optional());
            continue;
        };
        let modified = fs::metadata(root.join(&input.path))?.modified()?;
        if started < modified && modified <= SystemTime::now() {
            return Err(changed(input.path.as_str()));
        }
        context.findings().refer(reference);
    }
    #[cfg(feature = "shaders")]
    let is_known = is_known || crate::handlers::shader::read_includes(context)?;
    Ok(is_known)
}
