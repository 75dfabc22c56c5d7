//! How far the search for a kernel's code goes.

use std::collections::HashMap;

use super::panics;
use crate::llvm::{Module, Value};
use crate::lower::analysis::graph::{Graph, Reach};
use crate::lower::analysis::hazard::Hazard;

/// A program's graph, and what no kernel may use in it.
pub struct Survey {
    /// Which symbols mention which.
    pub graph: Graph,
    /// The symbols that are refused whatever their definition says.
    pub hazards: HashMap<Value, Hazard>,
}

impl Survey {
    /// The survey of `module` as it is now.
    pub fn of(module: &Module) -> Self {
        let hazard = |symbol| Some((symbol, Hazard::of(symbol)?));
        let hazards = module.symbols().into_iter().filter_map(hazard).collect();
        Self { graph: Graph::of(module), hazards }
    }

    /// What `roots` need, as far as any hazard.
    pub fn reach(&self, roots: &[Value]) -> Reach {
        panics::reach(&self.graph, roots, |edge| !self.hazards.contains_key(&edge.from))
    }
}
