//! How much stack a kernel's formatting takes. All formatters have one signature, so their calls do not
//! tell; but the formatter of a type mentions those of its parts.

use super::frames::Frames;
use super::graph::{Edge, Graph};
use super::names;
use crate::llvm::{Module, Value};

/// The room that is needed once, and for each value that is formatted as a part of another.
const BASE_BYTES: u64 = 256;
const LEVEL_BYTES: u64 = 640;

/// What the formatters of one kernel need.
pub struct Formatting {
    /// The room for them, as deep as their types nest.
    pub bytes: u64,
    /// Whether they may go deeper than that shows.
    pub is_open: bool,
}

impl Formatting {
    /// That of the kernel that starts at `entry`.
    pub fn of(module: &Module, frames: &Frames, entry: Value) -> Self {
        let mentions = Graph::of(module);
        // The large frames in `core` are those of floats, below which little runs. The margin has room for it.
        let held = |it: Value| {
            let counts = it != entry && !names::path_of(it).starts_with("core::");
            frames.get(&it).filter(|_| counts).map_or(0, |frame| frame.variables)
        };
        let cost =
            |it: &Edge| Some(if it.names_a_formatter() { LEVEL_BYTES + held(it.from) } else { 0 });
        let is_open = |edge: &Edge| {
            let [from, to] = [edge.from, edge.to].map(names::path_of);
            let forwards = to.starts_with("<core::fmt::Arguments") && !from.starts_with("core::");
            forwards || !names::is_written_in_std(&to) || mentions.is_on_cycle(edge.to, |_| true)
        };
        let reached = mentions.reach([entry], |_| true).symbols;
        let edges = reached.iter().flat_map(|&symbol| mentions.edges(symbol));
        Self {
            bytes: BASE_BYTES + mentions.longest_path(entry, cost),
            is_open: edges.filter(|it| it.names_a_formatter()).any(is_open),
        }
    }
}
