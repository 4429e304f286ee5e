//! Which versions of glTF can be cooked: 2.0, and any 2.x that does not insist on more.

use serde_json::Value;

use crate::import::ImportError;

/// Checks the root's `asset` object.
pub(super) fn check(asset: &Value) -> Result<(), ImportError> {
    if let Some((major, minor)) = parse(&asset["minVersion"]).filter(|&needed| needed > (2, 0)) {
        return Err(unsupported(major, minor));
    }
    match parse(&asset["version"]) {
        Some((major, minor)) if major != 2 => Err(unsupported(major, minor)),
        _ => Ok(()),
    }
}

/// Some exporters of glTF 1.0 wrote a number.
fn parse(version: &Value) -> Option<(usize, usize)> {
    let text = version.as_str().map_or_else(|| version.to_string(), str::to_owned);
    let mut numbers = text.split('.').map_while(|number| number.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

pub(super) fn unsupported(major: usize, minor: usize) -> ImportError {
    ImportError::unsupported(format!("it is glTF {major}.{minor}, which cannot be read\nExport it as glTF 2.0."))
}
