//! The list of nodes that the runtime evaluates, with a guess at how large each number gets.
//!
//! The guesses decide only what the fast variants rely on. If one is wrong, the proof fails at the
//! launch, and the checked variant runs.

use std::collections::HashMap;

use omp_device::abi::{Node, NodeId, Op, ROOT};

/// What is expected of a number, or of the numbers in a truth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    /// It is about as large as a counter or a length.
    Sum,
    /// It is a product of such numbers. If it is an index, it probably fits in 32 bits.
    Product,
    /// The runtime can bound it, but it does not fit.
    Large,
    /// It is data that has been limited on one side, and may yet be on the other.
    Half,
    /// It is data.
    Unbounded,
}

/// The largest constant that counts as a counter's size.
const SMALL: u64 = 1 << 24;

/// The largest factor that keeps a [`Size::Sum`] one.
const TINY: u64 = 64;

/// Data of so few bits is expected to be a valid index at any value.
const INDEX_BITS: u64 = 8;

/// The most comparisons in one truth. The time to decide one grows faster than their number.
const MOST_COMPARISONS: u32 = 24;

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    size: Size,
    /// Whether it is the same in all iterations.
    is_uniform: bool,
    /// Whether it comes from data or from an address, so that only its range can be known.
    is_vague: bool,
    comparisons: u32,
}

/// Nodes, each after its operands.
pub struct List {
    entries: Vec<Entry>,
    /// Those that stand only once, since their operands decide their values.
    shared: HashMap<Node, NodeId>,
}

/// How many of the operands of `op`, from the first, are nodes.
fn arity(op: Op) -> usize {
    use Op::*;
    match op {
        Unknown | Constant | Parameter | TileMask => 0,
        Extend | Truncate | Overflows | Not | Given | Holds | Fits | Divisor => 1,
        Rounds => 3,
        Either => 4,
        _ => 2,
    }
}

impl List {
    /// A list with just the root.
    pub fn new() -> Self {
        let mut list = Self { entries: Vec::new(), shared: HashMap::new() };
        list.unknown(0, Size::Unbounded);
        list
    }

    /// The node `id`.
    pub fn get(&self, id: NodeId) -> Node {
        self.entries[id as usize].node
    }

    /// What is expected of it.
    pub fn size(&self, id: NodeId) -> Size {
        self.entries[id as usize].size
    }

    /// Whether it is the same in all iterations.
    pub fn is_uniform(&self, id: NodeId) -> bool {
        id == ROOT || self.entries[id as usize].is_uniform
    }

    /// Its value, if it is a constant.
    pub fn value(&self, id: NodeId) -> Option<i64> {
        let Node { op, operands: [low, high, ..], .. } = self.get(id);
        (op == Op::Constant).then_some(i64::from(high) << 32 | i64::from(low))
    }

    fn push(&mut self, entry: Entry) -> NodeId {
        self.entries.push(entry);
        self.entries.len() as NodeId - 1
    }

    /// A new number of which nothing is known; with no `bits`, a truth.
    pub fn unknown(&mut self, bits: u32, size: Size) -> NodeId {
        let node = Node { op: Op::Unknown, bits, context: ROOT, operands: [0; 4] };
        self.push(Entry { node, size, is_uniform: false, is_vague: true, comparisons: 0 })
    }

    /// A constant.
    pub fn constant(&mut self, bits: u32, value: i64) -> NodeId {
        self.add(Op::Constant, bits, ROOT, &[value as u32, (value >> 32) as u32])
    }

    /// The opposite of `truth`.
    pub fn not(&mut self, truth: NodeId) -> NodeId {
        match self.get(truth) {
            Node { op: Op::Not, operands, .. } => operands[0],
            _ => self.add(Op::Not, 0, ROOT, &[truth]),
        }
    }

    /// `context`, where `truth` is `value` too.
    pub fn given(&mut self, context: NodeId, truth: NodeId, value: bool) -> NodeId {
        if self.get(truth).op == Op::Unknown {
            return context;
        }
        let truth = if value { truth } else { self.not(truth) };
        self.add(Op::Given, 0, context, &[truth])
    }

    /// Adds a node, or finds its like. A number that is data becomes an unknown one.
    pub fn add(&mut self, op: Op, bits: u32, context: NodeId, operands: &[u32]) -> NodeId {
        let operands = std::array::from_fn(|at| operands.get(at).copied().unwrap_or(0));
        let (node, inputs) = (Node { op, bits, context, operands }, &operands[..arity(op)]);
        let is_uniform = !matches!(op, Op::Within | Op::Rounds)
            && inputs.iter().chain([&context]).all(|&input| self.is_uniform(input));
        let comparisons = match op {
            Op::Not | Op::Both => {
                inputs.iter().map(|&it| self.entries[it as usize].comparisons).sum()
            }
            _ => 1,
        };
        let is_vague = inputs.iter().any(|&input| self.entries[input as usize].is_vague);
        let size = match op {
            _ if is_uniform => self.guess(node).min(Size::Large),
            Op::Equal if is_vague => Size::Unbounded,
            _ => self.guess(node),
        };
        if op.is_number() && size == Size::Unbounded || comparisons > MOST_COMPARISONS {
            return self.unknown(bits, Size::Unbounded);
        }
        let entry = Entry { node, size, is_uniform, is_vague, comparisons };
        if matches!(op, Op::Within | Op::Rounds | Op::Either) {
            return self.push(entry);
        }
        self.shared.get(&node).copied().unwrap_or_else(|| {
            let id = self.push(entry);
            self.shared.insert(node, id);
            id
        })
    }

    fn guess(&self, Node { op, bits, operands: [a, b, c, _], .. }: Node) -> Size {
        use Size::*;
        let size = |id| self.size(id);
        let at_most = |id, limit| self.value(id).is_some_and(|value| value.unsigned_abs() <= limit);
        let is_negative = |id| self.value(id).is_some_and(|value| value < 0);
        match op {
            Op::Constant if (i64::from(b) << 32 | i64::from(a)).unsigned_abs() > SMALL => Large,
            Op::Constant | Op::Parameter | Op::TileMask => Sum,
            Op::Mul | Op::Shl if size(a).max(size(b)) >= Large => Unbounded,
            Op::Mul if at_most(a, TINY) || at_most(b, TINY) => size(a).max(size(b)),
            Op::Shl if at_most(b, TINY.ilog2().into()) => size(a),
            Op::Shl if self.value(b).is_some() && !at_most(b, SMALL.ilog2().into()) => Unbounded,
            Op::Mul | Op::Shl => Product,
            Op::Rem => size(b),
            Op::Shr if self.value(b).is_some_and(|by| by as u64 + INDEX_BITS >= bits.into()) => Sum,
            Op::Extend if u64::from(self.get(a).bits) <= INDEX_BITS => Sum,
            Op::Div | Op::Shr | Op::Extend | Op::Truncate | Op::Not | Op::Overflows => size(a),
            Op::BitAnd if is_negative(b) => size(a),
            Op::BitAnd => size(a).min(size(b)),
            Op::Min if c == 0 => size(a).min(size(b)),
            Op::Min | Op::Max | Op::Either => {
                let sizes = [size(a), size(if op == Op::Either { c } else { b })];
                match (sizes[0].min(sizes[1]), sizes[0].max(sizes[1])) {
                    (least @ (Sum | Product | Large), Half) => least,
                    (Sum | Product | Large, Unbounded) => Half,
                    (_, most) => most,
                }
            }
            Op::Rounds if size(a).max(size(b)).max(size(c)) <= Large => Sum,
            Op::Rounds => Unbounded,
            Op::Counter => size(b),
            Op::Given | Op::Holds | Op::Fits | Op::Divisor => Sum,
            _ => size(a).max(size(b)),
        }
    }

    /// The requirements, and the nodes that they need.
    pub fn finish(self) -> Vec<Node> {
        let mut is_needed = vec![false; self.entries.len()];
        is_needed[ROOT as usize] = true;
        for (id, Entry { node, .. }) in self.entries.iter().enumerate().rev() {
            is_needed[id] |= matches!(node.op, Op::Holds | Op::Fits | Op::Divisor);
            if is_needed[id] {
                let inputs = node.operands[..arity(node.op)].iter().chain([&node.context]);
                inputs.for_each(|&input| is_needed[input as usize] = true);
            }
        }
        let (mut nodes, mut places) = (Vec::new(), Vec::new());
        for (Entry { mut node, .. }, is_needed) in self.entries.into_iter().zip(is_needed) {
            places.push(nodes.len() as NodeId);
            if is_needed {
                let inputs = node.operands[..arity(node.op)].iter_mut().chain([&mut node.context]);
                inputs.for_each(|input| *input = places[*input as usize]);
                nodes.push(node);
            }
        }
        nodes
    }
}
