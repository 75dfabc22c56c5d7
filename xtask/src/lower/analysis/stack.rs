//! How far a kernel's stack can grow, where the assembler cannot tell.

use std::collections::HashMap;

use omp_device::abi::StackNeeds;
use omp_device::abi::symbols::{FORMAT_PANIC, MOVE_STACK};

use super::graph::{Edge, Graph, calls_pointer, has_address_taken, with_callers};
use super::names;
use crate::llvm::{Module, Opcode, Value};

/// How deep each recursion can go unless the user asks for more, and the least room that all of them get.
const LEVELS: u64 = 64;
const LEAST_BYTES: u64 = 4096;

/// The standard library's sorts go about as deep as the length has bits, and twice as deep at worst. Only
/// two of their frames are larger than this.
const SORT_LEVELS: u64 = 24;
const SORT_FRAME_BYTES: u64 = 128;

/// The room for formatting the values of a panic's message. Where that is too little, the message ends early.
const MESSAGE_BYTES: u64 = 1024;

/// Only the driver's assembler knows which registers a frame saves and spills. These allow for that: the
/// least and the most for each function, and what is added once.
const REGISTER_BYTES: [u64; 2] = [64, 2048];
const SPARE_BYTES: u64 = 1024;

/// The registers that a function usually saves, at most.
const SAVED_BYTES: u64 = 192;

/// The stack's end is aligned to this below a frame of a loop that was recursion.
const ALIGNMENT: u64 = 64;

/// What is known of a stack that the assembler cannot bound.
pub struct Growth {
    /// The functions whose calls may nest without a bound: recursive ones, and those called through pointers.
    pub nesting: Vec<Value>,
    /// The sizes for the runtime.
    pub needs: StackNeeds,
}

fn variable_bytes(module: &Module, function: Value) -> u64 {
    let variables =
        function.instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMAlloca));
    variables.map(|it| module.size_of(it.allocated_type()) + u64::from(it.alignment())).sum()
}

/// A generous estimate of the frame of `function`.
fn frame_bytes(module: &Module, function: Value) -> u64 {
    let [least, most] = REGISTER_BYTES;
    variable_bytes(module, function) + (least + function.instructions().len() as u64).min(most)
}

/// The most stack that `function` and its callees take, down to and with the next that is `nesting`.
fn unchecked_bytes(
    module: &Module,
    function: Value,
    nesting: &[Value],
    known: &mut HashMap<Value, u64>,
) -> u64 {
    if let Some(&bytes) = known.get(&function) {
        return bytes;
    }
    let below = |call: Value| match call.callee()? {
        _ if calls_pointer(call) => nesting.iter().map(|&it| frame_bytes(module, it)).max(),
        callee if nesting.contains(&callee) => Some(frame_bytes(module, callee)),
        callee if callee.is_function() && !callee.is_declaration() => {
            Some(unchecked_bytes(module, callee, nesting, known))
        }
        _ => None,
    };
    let bytes = frame_bytes(module, function)
        + function.instructions().into_iter().filter_map(below).max().unwrap_or(0);
    *known.entry(function).or_insert(bytes)
}

/// The least stack that a kernel may get, and what it gets if there is room. Its `loops` were recursion, and
/// have frames of the given sizes.
fn sizes(
    module: &Module,
    entry: Value,
    nesting: &[Value],
    loops: &HashMap<Value, u64>,
) -> [u64; 2] {
    let graph = Graph::of(module);
    // What the kernel does when it does not panic.
    let usual = graph.reach([entry], |edge| !edge.to.name().contains(FORMAT_PANIC));
    let pointing = module.instructions().filter(|&it| calls_pointer(it)).map(Value::function);
    let pointing = with_callers(pointing.filter(|&it| usual.contains(it)));
    let mut recursive = nesting.to_vec();
    recursive.retain(|&it| {
        usual.contains(it) && (pointing.contains(&it) || graph.is_on_cycle(it, Edge::is_call))
    });
    let own = recursive.iter().filter(|&&it| !names::is_of_std(&names::path_of(it)));
    let mut wanted = own.map(|&it| LEVELS * frame_bytes(module, it)).max().unwrap_or(0);
    let mut least = if nesting.is_empty() { 0 } else { MESSAGE_BYTES };
    if !pointing.is_empty() || !recursive.is_empty() {
        least = LEAST_BYTES;
    }
    for (&function, &bytes) in loops {
        if names::path_of(function).starts_with("core::slice::sort::") {
            least = least.max(SORT_LEVELS * bytes.min(SORT_FRAME_BYTES) + 2 * bytes);
        } else {
            (least, wanted) = (least.max(LEAST_BYTES), wanted + LEVELS * bytes);
        }
    }
    // The frames on the way to a loop count against the same limit.
    let above = with_callers(loops.keys().copied())
        .into_iter()
        .filter(|&it| it != entry && usual.contains(it));
    let lead = above.map(|it| variable_bytes(module, it) + SAVED_BYTES).sum::<u64>();
    [lead + least, lead + wanted.max(least)]
}

impl Growth {
    /// That of the kernel that starts at `entry`, if it has such a stack.
    pub fn of(module: &Module, entry: Value) -> Option<Self> {
        let graph = Graph::of(module);
        let signatures = Vec::from_iter(
            module.instructions().filter(|&it| calls_pointer(it)).map(Value::called_type),
        );
        let is_pointed_at =
            |it: Value| signatures.contains(&it.content_type()) && has_address_taken(it);
        let mut nesting = module.definitions();
        nesting.retain(|&it| is_pointed_at(it) || graph.is_on_cycle(it, Edge::is_call));
        let loops = module
            .calls_of(MOVE_STACK)
            .into_iter()
            .map(|it| (it.function(), it.operand(1).as_int()));
        let loops =
            HashMap::from_iter(loops.map(|(it, bytes)| (it, bytes.expect("it is a constant"))));
        if nesting.is_empty() && loops.is_empty() {
            return None;
        }
        // The assembler adds up the frames itself, unless calls nest.
        let (mut margin, mut known) =
            (loops.values().map(|bytes| bytes + ALIGNMENT).sum::<u64>(), HashMap::new());
        if !nesting.is_empty() {
            let tops = nesting.iter().chain([&entry]);
            margin += SPARE_BYTES
                + tops.map(|&it| unchecked_bytes(module, it, &nesting, &mut known)).max()?;
        }
        let [least, wanted] = sizes(module, entry, &nesting, &loops);
        let [margin, least, wanted] =
            [margin, least, wanted].map(|it| it.try_into().unwrap_or(u32::MAX));
        Some(Self { nesting, needs: StackNeeds { margin, least, wanted } })
    }
}
