//! What is cooked into what. An asset inherits the references of its inputs, however deep they lie.
//!
//! Each asset's edges are read once, so a long chain of inputs costs in proportion to its length.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::Reader;
use crate::catalog::packing::Need;
use crate::model::{AssetId, EdgeKind, Guid, Result};

#[derive(Default)]
pub(super) struct InputGraph {
    nodes: FxHashMap<AssetId, Node>,
    /// Each after its inputs, where there is no cycle.
    order: Vec<AssetId>,
}

struct Node {
    inputs: Vec<AssetId>,
    references: Vec<Need>,
}

impl InputGraph {
    /// Adds a cooked asset and all that is cooked into it. Returns those that are new to the graph.
    pub fn add(&mut self, reader: &Reader, id: AssetId) -> Result<Vec<AssetId>> {
        enum Step {
            Enter(AssetId),
            Leave(AssetId),
        }
        let first_new = self.order.len();
        let mut steps = vec![Step::Enter(id)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(id) if self.nodes.contains_key(&id) => {}
                Step::Enter(id) => {
                    let (references, inputs): (Vec<_>, Vec<_>) =
                        reader.needs(id)?.into_iter().partition(|need| need.kind == EdgeKind::Reference);
                    steps.push(Step::Leave(id));
                    steps.extend(inputs.iter().map(|input| Step::Enter(input.id)));
                    self.nodes.insert(id, Node { inputs: inputs.iter().map(|input| input.id).collect(), references });
                }
                Step::Leave(id) => self.order.push(id),
            }
        }
        Ok(self.order[first_new..].to_vec())
    }

    /// What an asset of the graph itself refers to.
    pub fn references(&self, id: AssetId) -> impl Iterator<Item = AssetId> {
        self.nodes[&id].references.iter().map(|need| need.id)
    }

    /// These assets of the graph, and all that is cooked into them. It does not enter what `is_end` accepts.
    pub fn with_inputs(&self, ids: Vec<AssetId>, is_end: impl Fn(AssetId) -> bool) -> FxHashSet<AssetId> {
        let mut found = FxHashSet::default();
        let mut pending = ids;
        while let Some(id) = pending.pop() {
            if found.insert(id) && !is_end(id) {
                pending.extend(&self.nodes[&id].inputs);
            }
        }
        found
    }

    /// For each of `ids`, what it and its inputs refer to.
    pub fn inherited(&self, ids: &FxHashSet<AssetId>) -> FxHashMap<AssetId, BTreeSet<Guid>> {
        let mut done: FxHashMap<AssetId, BTreeSet<Guid>> = FxHashMap::default();
        for &id in self.order.iter().filter(|id| ids.contains(id)) {
            let mut guids = BTreeSet::<Guid>::new();
            for input in self.with_inputs(vec![id], |input| done.contains_key(&input)) {
                match done.get(&input) {
                    Some(known) => guids.extend(known),
                    None => guids.extend(self.nodes[&input].references.iter().map(|need| need.guid)),
                }
            }
            done.insert(id, guids);
        }
        done
    }
}
