//! The conditions under which a kernel's fast variants are right, as a program for the runtime.
//!
//! The PTX step writes down the integer arithmetic of one iteration as a list of [`Node`]s, each after
//! its operands. Before a launch, the runtime works out what values each node can take in any
//! iteration, and so learns whether the list's *requirements* are met.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

/// One of the forms in which a kernel is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub enum Variant {
    /// It has every check, and is right for any launch.
    Checked,
    /// It lacks the checks that the runtime can prove, and computes indices in 32 bits.
    Proved,
    /// The same, and each thread takes a tile of iterations.
    Tiled,
}

/// Ends the line of PTX that gives [`Variant::Checked`] its mask of proved checks. The runtime puts
/// another number in place of the 0, and the assembler then drops those checks.
pub const PROVED_MASK: &str = "0; // proved checks";

/// The place of a [`Node`] in its list.
pub type NodeId = u32;

/// The first node of every list: the context in which nothing is given.
pub const ROOT: NodeId = 0;

/// A number, a truth, a context or a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Node {
    /// What it is.
    pub op: Op,
    /// The width of the number, or of a comparison's operands; at most 64.
    pub bits: u32,
    /// What is given wherever the kernel computes it: [`ROOT`], or an [`Op::Given`].
    pub context: NodeId,
    /// `a`, `b`, `c` and `d`. They are earlier nodes, unless the operation says otherwise.
    pub operands: [u32; 4],
}

/// The operation of a [`Node`]. Numbers wrap, as a machine's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub enum Op {
    /// Any number; or with no bits, any truth.
    Unknown,
    /// The number whose low and high words are `a` and `b`.
    Constant,
    /// The number at byte `a` of the kernel's value.
    Parameter,
    /// One less than a tile's width in [`Variant::Tiled`], and else 0.
    TileMask,
    /// Any number from `a` up to but not including `b`, both signed.
    Within,
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`, where `c` is 1 if they are signed. The same holds for `c` down to [`Op::Extend`].
    Div,
    /// `a % b`.
    Rem,
    /// `a >> b`.
    Shr,
    /// The lesser of `a` and `b`.
    Min,
    /// The greater.
    Max,
    /// `a`, made wider.
    Extend,
    /// The low bits of `a`.
    Truncate,
    /// `a << b`.
    Shl,
    /// `a & b`.
    BitAnd,
    /// `a | b`.
    BitOr,
    /// `a ^ b`.
    BitXor,
    /// `a` where the context `b` holds, or `c` where `d` does. One of them holds.
    Either,
    /// How many rounds a loop has finished. It has a counter that starts as `a` and moves by `b`, and
    /// goes on only while that compares with `c` as the [`LoopTest`] `d` says.
    Rounds,
    /// The counter of the [`Op::Rounds`] `a`, which equals `b`.
    Counter,

    /// Whether `a == b`.
    Equal,
    /// Whether `a < b`, where `c` is 1 if they are signed.
    Less,
    /// Whether the sum, difference or product `a` overflows, where `c` is 1 if it is signed.
    Overflows,
    /// Whether `a` is false.
    Not,
    /// Whether `a` and `b` are true.
    Both,

    /// The context in which its own context holds, and `a` is true.
    Given,

    /// Requires that `a` is true. If so, bit `b` of the mask of proved checks may be set.
    Holds,
    /// Requires that `a`, signed, fits in an `i32`; and if `b` is 1, that it is not negative.
    Fits,
    /// Requires that `a` is the same in all iterations, where `c` is 1 if it is signed. Its
    /// [`Reciprocal`] goes into place `b` of the header.
    Divisor,
}

impl Op {
    /// Whether it gives a number, and not a truth, a context or a requirement.
    pub fn is_number(self) -> bool {
        (self as u32) < Self::Equal as u32
    }
}

/// The flags that say how a loop compares its counter with its bound. Without any, it is `<`.
pub struct LoopTest;

impl LoopTest {
    /// The numbers are signed.
    pub const SIGNED: u32 = 1;
    /// They may be equal.
    pub const INCLUSIVE: u32 = 2;
    /// The counter is the greater.
    pub const FALLING: u32 = 4;
    /// They only have to differ.
    pub const DIFFERS: u32 = 8;
}

/// What turns a division into a multiplication, after Granlund and Montgomery.
///
/// With `t` the high half of `x * multiplier`, the quotient is `(t + x) >> shift`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Reciprocal {
    /// The low bits of `2^(bits + shift) / divisor`, rounded up.
    pub multiplier: u64,
    /// The divisor's logarithm, rounded up.
    pub shift: u64,
}

impl Reciprocal {
    /// That of `divisor`, for numbers of 32 or 64 `bits`. That of 0 is arbitrary.
    pub fn of(divisor: u64, bits: u32) -> Self {
        let divisor = u128::from(divisor.max(1));
        let power = divisor.next_power_of_two();
        let multiplier = (((power - divisor) << bits) / divisor + 1) as u64;
        Self { multiplier, shift: power.ilog2().into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_gives_the_exact_quotient() {
        for bits in [32, 64] {
            let near = |x: u128| [x - 1, x, x + 1, x / 3 * 2, x / 7 * 5];
            let numbers = (0..=bits).flat_map(|power| near(1 << power));
            let numbers = Vec::from_iter(numbers.filter(|number| number >> bits == 0));
            for &divisor in numbers.iter().filter(|&&divisor| divisor > 0) {
                let Reciprocal { multiplier, shift } = Reciprocal::of(divisor as u64, bits);
                let multiples = numbers.iter().map(|x| x / divisor * divisor);
                for x in multiples.flat_map(|x| [x, x.saturating_sub(1)]).chain(numbers.clone()) {
                    let high = (x * u128::from(multiplier)) >> bits;
                    assert_eq!((high + x) >> shift, x / divisor, "{x} / {divisor}");
                }
            }
        }
    }
}
