//! `why`, `unused`, `size`, `dupes`, `impact`, `check --since`, policies, and the filters that audits use.

mod filters;
mod graph;
mod histories;
mod impact;
mod policies;
mod shipped;
mod unused;

use crate::engines::fixtures::guid;
use crate::support::TestProject;

impl TestProject {
    /// Writes a native document of `size` bytes with its sidecar. It names each of `needs`, one a line.
    fn document(&self, name: &str, size: usize, needs: &[&str]) -> &Self {
        let lines: String = needs.iter().map(|name| format!("needs: {}\n", guid(name))).collect();
        self.write(&format!("Assets/{name}"), format!("{:<size$}", format!("{lines}# {name}")));
        self.write(&format!("Assets/{name}.gmeta"), format!("guid: {}\n", guid(name)))
    }
}

fn texts(paths: &[assetdb::AssetPath]) -> Vec<&str> {
    paths.iter().map(assetdb::AssetPath::as_str).collect()
}
