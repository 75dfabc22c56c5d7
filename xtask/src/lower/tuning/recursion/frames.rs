//! What a function must keep while it calls itself, and where in its frame that lies.

use std::collections::HashSet;

use crate::llvm::{Block, Module, Opcode, Value};
use crate::lower::analysis::control_flow::Flow;
use crate::lower::analysis::graph::closure;
use crate::lower::analysis::variables::life;

/// The size of the number that says where the caller goes on. It lies lowest in the caller's frame.
pub const STEP_BYTES: u64 = 4;

/// An `alloca`, and how far below the frame's top it starts.
pub type Placed = (Value, u64);

/// A frame during one of the calls.
pub struct Kept {
    /// The values that are in registers at other times.
    pub values: Vec<Placed>,
    /// Its size. The callee's frame starts right below it.
    pub bytes: u64,
}

/// A function's frame.
pub struct Frame {
    /// The variables that live through any call.
    pub variables: Vec<Placed>,
    /// What it is during each call.
    pub calls: Vec<Kept>,
    /// The alignment of its top.
    pub alignment: u64,
}

/// The blocks at whose start `cell`, which is only loaded and stored, holds a value that is yet to be used.
fn needed(flow: &Flow, cell: Value) -> HashSet<Block> {
    let (users, is_load) = (cell.users(), |it: &Value| it.opcode() == Some(Opcode::LLVMLoad));
    let first_loads = |block: &Block| {
        block.instructions().iter().find(|it| users.contains(it)).is_some_and(is_load)
    };
    let using = HashSet::<Block>::from_iter(users.iter().map(|it| it.block()));
    let earlier = |block| flow.before(block).into_iter().filter(|it| !using.contains(it));
    closure(using.iter().copied().filter(first_loads), earlier)
}

impl Frame {
    /// The frame of `function`, which goes on in `resumptions` after its calls. Its own `variables` and the
    /// `cells` for its values are `alloca`s.
    pub fn of(
        module: &Module,
        function: Value,
        resumptions: &[Block],
        variables: &[Value],
        cells: &[Value],
    ) -> Self {
        let size = |it: Value| module.size_of(it.allocated_type());
        let below =
            |above: u64, it: Value| (above + size(it)).next_multiple_of(it.alignment().into());

        // Two variables share their place if they are never alive in the same block.
        let mut lives = Vec::from_iter(variables.iter().map(|&it| (it, life(function, it), 0)));
        let calls_lived =
            |entered: &HashSet<Block>| resumptions.iter().filter(|it| entered.contains(it)).count();
        lives.retain(|(_, [entered, _], _)| calls_lived(entered) > 0);
        lives.sort_by_key(|(_, [entered, _], _)| std::cmp::Reverse(calls_lived(entered)));
        for at in 0..lives.len() {
            let (variable, [_, touched], _) = &lives[at];
            let rivals =
                lives[..at].iter().filter(|(_, [_, other], _)| !other.is_disjoint(touched));
            lives[at].2 = below(rivals.map(|it| it.2).max().unwrap_or(0), *variable);
        }

        let flow = Flow::of(function);
        let mut cells = Vec::from_iter(cells.iter().map(|&it| (it, needed(&flow, it))));
        cells.retain(|(_, needed)| calls_lived(needed) > 0);
        cells.sort_by_key(|(cell, _)| std::cmp::Reverse(cell.alignment()));
        let alignments =
            lives.iter().map(|it| it.0).chain(cells.iter().map(|it| it.0)).map(Value::alignment);
        let alignment = alignments.map(u64::from).fold(STEP_BYTES, u64::max);
        let kept = |resumption: &Block| {
            let alive = lives.iter().filter(|(_, [entered, _], _)| entered.contains(resumption));
            let mut bytes = alive.map(|it| it.2).max().unwrap_or(0);
            let values = cells.iter().filter(|(_, needed)| needed.contains(resumption));
            let values = Vec::from_iter(values.map(|&(cell, _)| {
                bytes = below(bytes, cell);
                (cell, bytes)
            }));
            Kept { values, bytes: (bytes + STEP_BYTES).next_multiple_of(alignment) }
        };
        let calls = Vec::from_iter(resumptions.iter().map(kept));
        Self { variables: Vec::from_iter(lives.iter().map(|it| (it.0, it.2))), calls, alignment }
    }

    /// The most room that it takes.
    pub fn bytes(&self) -> u64 {
        self.calls.iter().map(|it| it.bytes).max().unwrap_or(0)
    }
}
