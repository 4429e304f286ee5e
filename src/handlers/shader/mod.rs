//! shader

use std::sync::Arc;

use crate::import::Handler;

pub(super) fn handlers() -> Vec<Arc<dyn Handler>> {
    Vec::new()
}
