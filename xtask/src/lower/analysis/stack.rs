//! How far a kernel's stack can grow, where the assembler cannot tell.

use std::collections::{HashMap, HashSet};

use omp_device::abi::symbols::{FORMAT_PANIC, USE_FRAMES};
use omp_device::abi::{StackNeeds, StackRoom};

use super::formatting::Formatting;
use super::frames::{Frame, Frames};
use super::graph::{Edge, Graph, pointer_calls};
use super::names;
use crate::llvm::{Module, Value};

/// How deep each recursion can go unless the user asks for more, and the least room that all of them get.
const LEVELS: u64 = 64;
const LEAST_BYTES: u64 = 4096;

/// The standard library's sorts go about as deep as the length has bits, and twice as deep at worst. Only
/// two of their frames are larger than this.
const SORT_LEVELS: u64 = 24;
const SORT_FRAME_BYTES: u64 = 128;

/// What is added once, in case a frame is larger than its estimate.
const SPARE_BYTES: u64 = 1024;

/// What the block of frames has beside them, and its alignment.
pub const BLOCK_HEADER_BYTES: u64 = 16;

/// The test of the stack's depth at the start of a function that may lead back to itself.
pub struct Check {
    /// That function.
    pub function: Value,
    /// How far it may be past the limit, since it needs only a part of the margin until the next check.
    pub grace: u64,
}

/// What is known of a stack that the assembler cannot bound.
pub struct Growth {
    /// Where calls may nest without a bound.
    pub checks: Vec<Check>,
    /// If they do so only to write a panic's message, the room that they get. Where that is too little, the
    /// message ends early.
    pub only_for_messages: Option<u64>,
    /// Whether recursion has become loops, which keep their frames in a block of their own.
    pub has_loops: bool,
    /// The sizes for the runtime.
    pub needs: StackNeeds,
}

/// A [`StackRoom`] whose sizes may not fit in that yet.
#[derive(Clone, Copy, Default)]
struct Room {
    least: u64,
    wanted: u64,
}

/// The room for the loops that were recursion. Those that run one after another use the same.
fn room_for_loops(module: &Module, graph: &Graph) -> Option<Room> {
    let steps = module.calls_of(USE_FRAMES).into_iter();
    let frames =
        steps.filter_map(|it| Some((it.function(), it.operand(1).as_int().filter(|&it| it > 0)?)));
    let room = |(function, bytes): (Value, u64)| match names::path_of(function)
        .starts_with("core::slice::sort::")
    {
        true => Room { least: SORT_LEVELS * bytes.min(SORT_FRAME_BYTES) + 2 * bytes, wanted: 0 },
        false => Room { least: LEAST_BYTES, wanted: (LEVELS + 1) * bytes },
    };
    let rooms = HashMap::<_, _>::from_iter(frames.map(|it| (it.0, room(it))));
    let with_inner = |&function: &Value| {
        let inner = graph.reach([function], |_| true).symbols;
        inner.iter().filter_map(|it| rooms.get(it)).map(|room| room.wanted).sum()
    };
    let least = rooms.values().map(|room| room.least).max()?;
    Some(Room { least, wanted: rooms.keys().map(with_inner).max()? })
}

/// Whether a call leads only to a panic. Even slicing a `str` fails in a function that calls itself.
fn starts_a_panic(edge: &Edge) -> bool {
    edge.to.name().contains(FORMAT_PANIC)
        || edge.to.has("noreturn") && names::is_std_or_formats(&names::path_of(edge.to))
}

/// All formatters have one signature, so each seems to call every other.
fn only_formats(edge: &Edge) -> bool {
    !edge.is_call() && names::formats(&names::path_of(edge.to))
}

/// The calls of a kernel, and the functions that are on a cycle of them.
struct Calls<'a> {
    module: &'a Module,
    graph: Graph,
    frames: Frames,
    entry: Value,
    nesting: Vec<Value>,
}

impl Calls<'_> {
    /// The most stack that the callees of `function` take, down to and with the next that is checked.
    fn unchecked_bytes(&self, function: Value, known: &mut HashMap<Value, u64>) -> u64 {
        if let Some(&bytes) = known.get(&function) {
            return bytes;
        }
        let callees = HashSet::<_>::from_iter(self.graph.edges(function).iter().map(|it| it.to));
        let with_callees = |callee| {
            let below =
                (!self.nesting.contains(&callee)).then(|| self.unchecked_bytes(callee, known));
            self.frames.get(&callee).map_or(0, |it| it.generous) + below.unwrap_or(0)
        };
        let bytes = callees.into_iter().map(with_callees).max().unwrap_or(0);
        *known.entry(function).or_insert(bytes)
    }

    /// The frames on the way from the entry to the checks, which count against their limit.
    fn lead_bytes(&self) -> u64 {
        let lead = self.graph.leading_to(&self.nesting);
        let counts = |it: &Edge| lead.contains(&it.to) && !only_formats(it);
        self.graph.longest_path(self.entry, |it| counts(it).then(|| self.frames[&it.to].usual))
    }

    /// The room for the recursion among `functions`.
    fn room_for_recursion(&self, functions: &[Value]) -> Room {
        let is_real = |edge: &Edge| !starts_a_panic(edge) && !only_formats(edge);
        let recursive = functions.iter().filter(|&&it| self.graph.is_on_cycle(it, is_real));
        let level = |&it: &Value| match names::is_std_or_formats(&names::path_of(it)) {
            true => 0,
            false => self.frames[&it].usual,
        };
        let room = |level| Room { least: LEAST_BYTES, wanted: LEVELS * level };
        recursive.map(level).max().map(room).unwrap_or_default()
    }

    /// The room that the checks allow, and whether only a panic gets to them.
    fn room(&self) -> (Room, bool) {
        let mut usual = self.graph.reach([self.entry], |edge| !starts_a_panic(edge)).symbols;
        usual.retain(|it| self.nesting.contains(it));
        let (lead, Formatting { bytes, is_open }) =
            (self.lead_bytes(), Formatting::of(self.module, &self.frames, self.entry));
        let formatting = if is_open && !usual.is_empty() { bytes.max(LEAST_BYTES) } else { bytes };
        let Room { least, wanted } = self.room_for_recursion(&usual);
        let [least, wanted] = [least, wanted].map(|it| lead + it.max(formatting));
        (Room { least, wanted }, usual.is_empty())
    }
}

fn narrow(bytes: u64) -> u32 {
    bytes.try_into().unwrap_or(u32::MAX)
}

/// The sizes for the runtime, from the `depths` past the last check and before the first, and the `rooms`.
fn needs(depths: [u64; 2], rooms: [Option<Room>; 2]) -> StackNeeds {
    let [margin, unchecked] = depths.map(|depth| narrow(2 * BLOCK_HEADER_BYTES + depth));
    let rooms = rooms.map(|room| {
        let Room { least, wanted } = room.unwrap_or_default();
        StackRoom { least: narrow(least), wanted: narrow(wanted.max(least)) }
    });
    StackNeeds { margin, unchecked, rooms }
}

impl Growth {
    /// That of the kernel that starts at `entry`, if it has such a stack.
    pub fn of(module: &Module, entry: Value) -> Option<Self> {
        let (graph, mut nesting) = (Graph::of_calls(module), module.definitions());
        nesting.retain(|&it| graph.is_on_cycle(it, |_| true));
        let loops = room_for_loops(module, &graph);
        let has_loops = loops.is_some();
        if nesting.is_empty() && pointer_calls(module).is_empty() {
            // The assembler adds up such frames itself.
            let needs = needs([0; 2], [loops, None]);
            return loops.map(|_| Self {
                checks: vec![],
                only_for_messages: None,
                has_loops,
                needs,
            });
        }
        let frames = module.definitions().into_iter().map(|it| (it, Frame::of(module, it)));
        let calls = Calls { module, graph, frames: frames.collect(), entry, nesting };
        let (nested, only_for_messages) = match (!calls.nesting.is_empty()).then(|| calls.room()) {
            Some((room, true)) => (None, Some(room.least)),
            room => (room.map(|it| it.0), None),
        };

        let mut known = HashMap::new();
        let mut unchecked = |function| calls.unchecked_bytes(function, &mut known);
        let most = calls.nesting.iter().map(|&it| unchecked(it)).max().unwrap_or(0);
        let check = |&function| Check { function, grace: most - unchecked(function) };
        let checks = Vec::from_iter(calls.nesting.iter().map(check));
        let depths = [most + only_for_messages.unwrap_or(0), unchecked(entry)];
        let needs = needs(depths.map(|depth| SPARE_BYTES + depth), [loops, nested]);
        Some(Self { checks, only_for_messages, has_loops, needs })
    }
}
