//! Computes each index in a tile from an earlier one that is equal to it, or a constant away. Each
//! element is then loaded once, and neighbours are loaded together.
//!
//! One row's `i + n` is the next row's `i`. LLVM does not see that, since it does not multiply out
//! `(y + 1) * n`. Only operations that cannot overflow are multiplied out, so the distances are exact.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use omp_device::abi::Variant;

use crate::llvm::{Builder, Opcode, Value};
use crate::lower::analysis::arithmetic::{self, Operation};
use crate::lower::passes::Unit;

/// A longer polynomial counts as an unknown.
const MOST_TERMS: usize = 32;

/// The same holds for one with a term of more unknowns.
const MOST_FACTORS: usize = 6;

/// Each product of unknowns, by their sorted numbers, and its coefficient, which wraps.
type Polynomial = BTreeMap<Vec<usize>, u64>;

fn sum(terms: impl IntoIterator<Item = (Vec<usize>, u64)>) -> Polynomial {
    let mut sum = Polynomial::new();
    for (unknowns, coefficient) in terms {
        let own = sum.entry(unknowns).or_default();
        *own = own.wrapping_add(coefficient);
    }
    sum.retain(|_, coefficient| *coefficient != 0);
    sum
}

fn constant(value: u64) -> Polynomial {
    sum([(Vec::new(), value)])
}

fn product(a: &Polynomial, b: &Polynomial) -> Polynomial {
    let pairs = a.iter().flat_map(|left| b.iter().map(move |right| (left, right)));
    sum(pairs.map(|((left, a), (right, b))| {
        let mut unknowns = [&left[..], right].concat();
        unknowns.sort_unstable();
        (unknowns, a.wrapping_mul(*b))
    }))
}

/// The polynomials of the values so far.
#[derive(Default)]
struct Expansion(HashMap<Value, Polynomial>);

impl Expansion {
    fn of(&mut self, value: Value) -> Polynomial {
        if let Some(known) = self.0.get(&value) {
            return known.clone();
        }
        let is_short = |it: &Polynomial| {
            it.len() <= MOST_TERMS && it.keys().all(|term| term.len() <= MOST_FACTORS)
        };
        let expanded = self.expand(value).filter(is_short);
        let own = expanded.unwrap_or_else(|| sum([(vec![self.0.len()], 1)]));
        self.0.entry(value).or_insert(own).clone()
    }

    fn expand(&mut self, value: Value) -> Option<Polynomial> {
        use Opcode::*;
        if let Some(number) = value.as_signed() {
            return Some(constant(number as u64));
        }
        let (Operation::Binary(opcode), [a, b]) = arithmetic::of(value)? else { return None };
        value.has_no_signed_wrap().then_some(())?;
        Some(match opcode {
            LLVMAdd => sum(self.of(a).into_iter().chain(self.of(b))),
            LLVMSub => sum(product(&self.of(b), &constant(u64::MAX)).into_iter().chain(self.of(a))),
            LLVMMul => product(&self.of(a), &self.of(b)),
            LLVMShl => product(&self.of(a), &constant(1 << b.as_int().filter(|&by| by < 31)?)),
            _ => return None,
        })
    }
}

/// Rewrites each access's index from the first in its block that differs by a constant at most.
pub fn merge(&mut Unit { entry, variant, .. }: &mut Unit) -> Result<()> {
    let mut expansion = Expansion::default();
    for block in entry.function.blocks().into_iter().filter(|_| variant == Variant::Tiled) {
        let (mut firsts, order) = (HashMap::new(), block.instructions());
        let places = HashMap::<_, _>::from_iter(order.iter().zip(0..));
        let accesses = order.iter().filter(|it| it.is_plain_access());
        let addresses = accesses.filter_map(|access| access.address());
        // The first has been used for an access by then, so it is no poison.
        for address in addresses.filter(|it| it.is_instruction() && it.block() == block) {
            let Some(index) = narrow_index(address) else { continue };
            let mut unknowns = expansion.of(index.operand(0));
            let own = unknowns.remove(&Vec::new()).unwrap_or(0);
            let (first, its) = *firsts.entry(unknowns).or_insert((index, own));
            if first != index && places.get(&first) < places.get(&address) {
                let distance = index.ty().constant(own.wrapping_sub(its));
                address.set_operand(
                    1,
                    Builder::before(address).binary(Opcode::LLVMAdd, first, distance),
                );
            }
        }
    }
    Ok(())
}

/// The index of `address`, if it has one that is extended from 32 bits.
fn narrow_index(address: Value) -> Option<Value> {
    (address.opcode() == Some(Opcode::LLVMGetElementPtr)).then_some(())?;
    let [_, index] = address.operands().collect::<Vec<_>>()[..] else { return None };
    let is_extended = index.is_instruction() && index.opcode() == Some(Opcode::LLVMSExt);
    let widths = is_extended.then(|| [index.operand(0), index].map(|it| it.ty().int_bits()))?;
    (widths == [Some(32), Some(64)]).then_some(index)
}
