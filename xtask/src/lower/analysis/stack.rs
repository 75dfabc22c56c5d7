//! How far a kernel's stack can grow, where the assembler cannot tell.

use std::collections::HashMap;

use omp_device::abi::StackNeeds;
use omp_device::abi::symbols::{FORMAT_PANIC, USE_FRAMES};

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

/// What the block of frames has beside them, and its alignment.
pub const BLOCK_HEADER_BYTES: u64 = 16;

/// What is known of a stack that the assembler cannot bound.
pub struct Growth {
    /// The functions whose calls may nest without a bound: recursive ones, and those called through pointers.
    pub nesting: Vec<Value>,
    /// If they run only to write a panic's message, the room that they get.
    pub only_for_messages: Option<u64>,
    /// Whether recursion has become loops, which keep their frames in a block of their own.
    pub has_loops: bool,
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

/// The least room that the loops that were recursion may get, and what they want.
fn room_for_loops(module: &Module) -> Option<[u64; 2]> {
    let steps = module.calls_of(USE_FRAMES).into_iter();
    let frames =
        steps.filter_map(|it| Some((it.function(), it.operand(1).as_int().filter(|&it| it > 0)?)));
    let room = |(function, bytes): (Value, u64)| match names::path_of(function)
        .starts_with("core::slice::sort::")
    {
        true => [SORT_LEVELS * bytes.min(SORT_FRAME_BYTES) + 2 * bytes, 0],
        false => [LEAST_BYTES, (LEVELS + 1) * bytes],
    };
    HashMap::<_, _>::from_iter(frames)
        .into_iter()
        .map(room)
        .reduce(|a, b| [a[0].max(b[0]), a[1] + b[1]])
}

/// The same for real calls, unless they nest only when the kernel panics.
fn room_for_calls(
    module: &Module,
    graph: &Graph,
    entry: Value,
    nesting: &[Value],
) -> Option<[u64; 2]> {
    let usual = graph.reach([entry], |edge| !edge.to.name().contains(FORMAT_PANIC));
    let pointing = module.instructions().filter(|&it| calls_pointer(it)).map(Value::function);
    let pointing = with_callers(pointing.filter(|&it| usual.contains(it)));
    let mut recursive = nesting.to_vec();
    recursive.retain(|&it| {
        usual.contains(it) && (pointing.contains(&it) || graph.is_on_cycle(it, Edge::is_call))
    });
    let own = recursive.iter().filter(|&&it| !names::is_of_std(&names::path_of(it)));
    let level = own.map(|&it| variable_bytes(module, it) + SAVED_BYTES).max().unwrap_or(0);
    let nests = !nesting.is_empty() && (!pointing.is_empty() || !recursive.is_empty());
    nests.then_some([LEAST_BYTES, LEVELS * level])
}

/// The frames on the way from `entry` to the `nesting` calls, which count against their limit.
fn lead_bytes(module: &Module, graph: &Graph, entry: Value, nesting: &[Value]) -> u64 {
    let pointing = module.instructions().filter(|&it| calls_pointer(it)).map(Value::function);
    let above = with_callers(pointing.chain(nesting.iter().copied()));
    let called = graph.reach([entry], Edge::is_call).symbols.into_iter().skip(1);
    called.filter(|it| above.contains(it)).map(|it| variable_bytes(module, it) + SAVED_BYTES).sum()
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
        let loops = room_for_loops(module);
        if nesting.is_empty() && loops.is_none() {
            return None;
        }
        let lead = lead_bytes(module, &graph, entry, &nesting);
        let calls =
            room_for_calls(module, &graph, entry, &nesting).map(|room| room.map(|it| lead + it));
        let only_for_messages =
            (calls.is_none() && !nesting.is_empty()).then_some(lead + MESSAGE_BYTES);

        // The assembler adds up the frames itself, unless calls nest.
        let (mut margin, mut known) =
            (2 * BLOCK_HEADER_BYTES + only_for_messages.unwrap_or(0), HashMap::new());
        if !nesting.is_empty() {
            let tops = nesting.iter().chain([&entry]);
            margin += SPARE_BYTES
                + tops.map(|&it| unchecked_bytes(module, it, &nesting, &mut known)).max()?;
        }
        let rooms = Vec::from_iter(loops.into_iter().chain(calls));
        let least = rooms.iter().map(|room| room[0]).max().unwrap_or(0);
        let wanted = rooms.iter().map(|room| room[1]).fold(least, u64::max);
        let [margin, least, wanted] =
            [margin, least, wanted].map(|it| it.try_into().unwrap_or(u32::MAX));
        let needs = StackNeeds { margin, least, wanted, parts: rooms.len() as u32 };
        Some(Self { nesting, only_for_messages, has_loops: loops.is_some(), needs })
    }
}
