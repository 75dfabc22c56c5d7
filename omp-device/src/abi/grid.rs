//! How the fast variants of a kernel find a thread's iterations, in 32 bits.

use super::conditions::Reciprocal;

/// The most loops that `collapse` joins.
pub const MAX_DEPTH: usize = 6;

/// A nest of loops, cut into *units*: iterations, or tiles of them.
///
/// Units are numbered patch by patch. A *patch* is a rectangle in the two innermost loops, of one
/// unit or of one block's worth. A block that works on 8 rows reads far less than one that works on
/// one long row, if neighbouring rows use the same data.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Grid {
    /// The number of the first unit.
    pub first: u32,
    /// One past that of the last. Some of them may lie outside the loops.
    pub end: u32,
    /// Where the innermost loop starts, counted from the start of its first tile.
    pub left: u32,
    /// Where it ends.
    pub right: u32,
    /// The iterations of the loop around it.
    pub height: u32,
    /// The logarithms of a patch's width and height.
    pub patch: [u32; 2],
    /// For each loop but the outermost, how many patches it has.
    pub radices: [Radix; MAX_DEPTH - 1],
}

impl Grid {
    /// A grid that the runtime has yet to fill.
    pub const BLANK: Self = Self {
        first: 0,
        end: 0,
        left: 0,
        right: 0,
        height: 0,
        patch: [0; 2],
        radices: [Radix { value: 0, multiplier: 0, shift: 0 }; MAX_DEPTH - 1],
    };

    /// Units and iterations are counted below this.
    pub const LIMIT: u64 = (1 << 31) - (1 << 16);
}

/// A number that divides quickly.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Radix {
    value: u32,
    multiplier: u32,
    shift: u32,
}

impl Radix {
    /// `value`, which is below 2³¹.
    pub fn new(value: u32) -> Self {
        let Reciprocal { multiplier, shift } = Reciprocal::of(value.into(), 32);
        Self { value, multiplier: multiplier as u32, shift: shift as u32 }
    }

    /// Removes the lowest digit of `number`, which is below 2³¹, and returns that.
    #[inline(always)]
    pub(crate) fn take_digit(self, number: &mut u32) -> u32 {
        let high = (u64::from(*number).wrapping_mul(self.multiplier.into()) >> 32) as u32;
        let quotient = high.wrapping_add(*number).wrapping_shr(self.shift);
        std::mem::replace(number, quotient).wrapping_sub(quotient.wrapping_mul(self.value))
    }
}
