//! How a function's blocks follow each other: which come first, which form loops, and which fail.

use std::collections::{HashMap, HashSet};

use omp_device::abi::symbols::RARE_PATH;
use petgraph::Direction::Incoming;
use petgraph::algo::dominators::{self, Dominators};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};

use super::graph::closure;
use crate::llvm::{Block, Opcode, Value};

/// The blocks of `function` that lead to an instruction which `is_goal`, or hold one.
pub fn leading_to(function: Value, is_goal: impl Fn(Value) -> bool) -> HashSet<Block> {
    let mut before = HashMap::<_, Vec<_>>::new();
    for block in function.blocks() {
        block.successors().into_iter().for_each(|next| before.entry(next).or_default().push(block));
    }
    let goals = function.instructions().into_iter().filter(|&it| is_goal(it));
    closure(goals.map(Value::block), |block| before.get(&block).into_iter().flatten().copied())
}

/// The blocks from which `function` can still return. The others are on the way to a panic.
pub fn returning(function: Value) -> HashSet<Block> {
    leading_to(function, |it| it.opcode() == Some(Opcode::LLVMRet))
}

/// A branch or a switch that leads to a panic, or to a rare path, on all sides but one.
#[derive(Clone, Copy)]
pub struct Check {
    /// The instruction.
    pub branch: Value,
    /// A value of its condition with which the thread goes on. A switch goes on by default.
    pub passing: u64,
}

/// One function's blocks, at the time that it was made.
pub struct Flow {
    graph: DiGraphMap<Block, ()>,
    dominators: Dominators<Block>,
    returning: HashSet<Block>,
    /// The returning blocks, each after those that dominate it.
    pub order: Vec<Block>,
}

impl Flow {
    /// The flow of `function`.
    pub fn of(function: Value) -> Self {
        let (mut graph, blocks, returning) =
            (DiGraphMap::new(), function.blocks(), returning(function));
        for &block in &blocks {
            graph.add_node(block);
            block.successors().into_iter().for_each(|next| _ = graph.add_edge(block, next, ()));
        }
        let order = DfsPostOrder::new(&graph, blocks[0]).iter(&graph);
        let mut order = Vec::from_iter(order.filter(|block| returning.contains(block)));
        order.reverse();
        Self { dominators: dominators::simple_fast(&graph, blocks[0]), graph, returning, order }
    }

    /// The instructions of the returning blocks, each after those that dominate it.
    pub fn instructions(&self) -> Vec<Value> {
        self.order.iter().flat_map(|block| block.instructions()).collect()
    }

    /// The blocks that jump to `block`.
    pub fn before(&self, block: Block) -> Vec<Block> {
        self.graph.neighbors_directed(block, Incoming).collect()
    }

    /// The last block that every way to `block` passes first.
    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.dominators.immediate_dominator(block)
    }

    /// Whether every way to `later` passes `block`.
    pub fn dominates(&self, block: Block, later: Block) -> bool {
        self.dominators.dominators(later).is_some_and(|mut all| all.any(|it| it == block))
    }

    /// The blocks that jump back to `header`. If there are any, it starts a loop.
    pub fn latches(&self, header: Block) -> Vec<Block> {
        Vec::from_iter(self.before(header).into_iter().filter(|&it| self.dominates(header, it)))
    }

    /// The blocks of the loop that `header` starts.
    pub fn body(&self, header: Block) -> HashSet<Block> {
        let earlier = |block| if block == header { Vec::new() } else { self.before(block) };
        closure(self.latches(header).into_iter().chain([header]), earlier)
    }

    /// The check that `block` ends in, if it does.
    pub fn check(&self, block: Block) -> Option<Check> {
        let is_rare = |next: &Block| next.instructions().iter().any(|it| it.calls_named(RARE_PATH));
        let goes_on = |next: &Block| self.returning.contains(next) && !is_rare(next);
        let (branch, targets) = (block.terminator(), block.successors());
        let passing = match (block.fork(), Vec::from_iter(targets.iter().map(goes_on)).as_slice()) {
            (Some(_), &[if_true, if_false]) if if_true != if_false => if_true.into(),
            (None, [true, others @ ..]) if !others.is_empty() && !others.contains(&true) => {
                let cases =
                    branch.cases().into_iter().map(Value::as_int).collect::<Option<Vec<_>>>()?;
                (0..).find(|value| !cases.contains(value))?
            }
            _ => return None,
        };
        Some(Check { branch, passing })
    }
}
