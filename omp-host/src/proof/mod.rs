//! Proves, before a launch, that a kernel's checks will pass and that its indices fit in 32 bits.
//!
//! The PTX step has written one iteration's integer arithmetic down as a list of nodes. At a launch
//! the kernel's captures are known, so `y * n + x` becomes a *linear form* such as `4096 y + x`. Its
//! *variables* stand for what differs between iterations, and each has a range. That gives the least
//! and the greatest value of the form, which is all that a bounds check asks about.
//!
//! The branches that lead to a node add *facts*, such as `x >= 1` under `if x > 0`. Most facts only
//! narrow one variable's range. Those that relate several need [`elimination`], which is slow, so it
//! is tried only if the ranges alone have failed.
//!
//! Memory safety rests on this. So each step may forget what it knows, but never assume: whatever is
//! not understood, or overflows, becomes a new variable that may have any value.

mod elimination;
mod form;
mod knowledge;
mod loops;
mod numbers;
#[cfg(test)]
mod tests;
mod truths;

use std::collections::VecDeque;

use omp_device::abi::{DIVISORS, Node, Op, Reciprocal};
use parking_lot::Mutex;
use smallvec::SmallVec;

use self::knowledge::Knowledge;

/// How many different launches of a kernel are remembered.
const REMEMBERED: usize = 16;

/// What has been proved of a launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Proof {
    /// Whether every requirement is met, so that the fast variants are right.
    pub is_whole: bool,
    /// The checks that will pass, of those that the checked variant can drop.
    pub checks: u64,
    /// For the header.
    pub reciprocals: [Reciprocal; DIVISORS],
}

/// The tile's mask, and then the value of each parameter.
type Inputs = SmallVec<[u64; 16]>;

/// One kernel's conditions, and the proofs of its latest launches.
pub(crate) struct Prover {
    nodes: Vec<Node>,
    /// The offset and the size of each parameter.
    parameters: Vec<(usize, usize)>,
    recent: Mutex<VecDeque<(Inputs, Proof)>>,
}

impl Prover {
    pub fn new(nodes: Vec<Node>) -> Self {
        let parameters = nodes.iter().filter(|node| node.op == Op::Parameter);
        let place = |node: &Node| (node.operands[0] as usize, node.bits as usize / 8);
        Self { parameters: parameters.map(place).collect(), nodes, recent: Mutex::default() }
    }

    /// The proof for a launch with this `tile_mask`. `read` gives a number in the kernel's value, from
    /// its offset and its size.
    pub fn prove(&self, tile_mask: u64, read: impl Fn(usize, usize) -> u64) -> Proof {
        // Collecting a `SmallVec` is slower than pushing, and this runs in each launch.
        let mut inputs = Inputs::new();
        inputs.push(tile_mask);
        self.parameters.iter().for_each(|&(offset, size)| inputs.push(read(offset, size)));
        if let Some((_, proof)) = self.recent.lock().iter().find(|(known, _)| *known == inputs) {
            return *proof;
        }
        let mut proof = evaluate(&self.nodes, &inputs, false);
        if !proof.is_whole {
            proof = evaluate(&self.nodes, &inputs, true);
        }
        let mut recent = self.recent.lock();
        recent.truncate(REMEMBERED - 1);
        recent.push_front((inputs, proof));
        proof
    }
}

/// Goes through `nodes` once. Unless it `is_thorough`, it uses only the variables' ranges.
fn evaluate(nodes: &[Node], inputs: &[u64], is_thorough: bool) -> Proof {
    let mut known = Knowledge::new(nodes, is_thorough);
    let mut proof = Proof { is_whole: true, checks: 0, reciprocals: Default::default() };
    let (mut parameters, mut unproved) = (inputs[1..].iter(), 0);
    for node @ &Node { op, bits, context, operands: [a, b, c, _] } in nodes {
        let is_reached = known.is_reached(context);
        let (mut number, mut facts) = (None, None);
        match op {
            Op::Parameter => number = parameters.next().map(|&it| form::constant(it.into(), bits)),
            Op::TileMask => number = Some(form::constant(inputs[0].into(), bits)),
            Op::Given if is_reached => facts = known.given(context, a, true),
            Op::Holds => {
                let holds = !is_reached || known.decide(a, known.facts(context)) == Some(true);
                *(if holds { &mut proof.checks } else { &mut unproved }) |= 1 << b;
            }
            Op::Fits if is_reached => {
                let least = if b == 1 { 0 } else { i32::MIN.into() };
                proof.is_whole &= known.is_within(a, context, [least, i32::MAX.into()]);
            }
            Op::Divisor => match known.magnitude(a, c == 1) {
                Some(divisor) => proof.reciprocals[b as usize] = Reciprocal::of(divisor, bits),
                None => proof.is_whole = false,
            },
            _ if is_reached => number = known.number(node),
            _ => {}
        }
        known.push(number, facts);
    }
    // Several checks may share a bit.
    Proof { is_whole: proof.is_whole && unproved == 0, checks: proof.checks & !unproved, ..proof }
}
