//! The handlers that are not commands, and the scan that a command borrows from them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::config::CommandSpec;
use crate::import::{Handler, ImportError, ScanContext, guarded};
use crate::model::{ProblemCode, Scan};

/// The handlers written in Rust, as they would be if the project had no commands.
pub(crate) struct OtherHandlers {
    pub by_name: HashMap<String, Arc<dyn Handler>>,
    pub by_extension: HashMap<String, Arc<dyn Handler>>,
}

impl OtherHandlers {
    /// What the handler that would otherwise take the source finds in it. Whether the source is
    /// valid is for the program to say, so nothing here is an error of the asset.
    pub(super) fn scan(&self, spec: &CommandSpec, source: &mut ScanContext<'_>) -> Result<Scan, ImportError> {
        let handler = self.by_extension.get(source.extension()).or_else(|| self.by_extension.get("*"));
        let Some(handler) = handler else { return Ok(Scan::default()) };
        let mut scan = match guarded("its scanner", || handler.scan(source)) {
            Ok(scan) => scan,
            Err(ImportError::Failed(message) | ImportError::Unsupported(message)) => {
                let cause = message.lines().next().unwrap_or_default();
                let mut scan = Scan::default();
                let message =
                    format!("its references cannot be read: {cause}\nHave the command list them in {{references}}.");
                scan.report(ProblemCode::Unsupported, None, message);
                scan
            }
            Err(error) => return Err(error),
        };
        scan.skip_cook = false;
        scan.cook_warnings.clear();
        if spec.mentions("{references}") || spec.then.is_some() {
            // The cook finds what the scan could not.
            scan.problems.clear();
        }
        for (code, ..) in &mut scan.problems {
            *code = ProblemCode::Unsupported;
        }
        Ok(scan)
    }
}
