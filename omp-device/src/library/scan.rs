//! Prefix sums in one pass over memory. Each block sums a tile, and looks back for the rest.

use std::marker::PhantomData;

use crate::abi::{Header, Site, Slot, VECTOR_ALIGN};
use crate::machine::collective::{self, WARP};
use crate::machine::intrinsics;
use crate::run::look_back::{self, Status, warp_scan};
use crate::run::producers::stop_if_a_producer_failed;
use crate::run::program::{Program, Share};
use crate::value::Number;
use crate::value::sealed::trusted;

/// The threads in a block.
const THREADS: u32 = 256;
/// The most vectors that a thread holds.
const MOST_ROUNDS: usize = 8;
/// The elements in a vector.
const WIDTH: usize = 4;

/// The vectors that a thread holds: as many as fit in its registers.
const fn rounds<T>() -> usize {
    MOST_ROUNDS / size_of::<T>().div_ceil(4)
}

/// The elements in a tile.
const fn tile_len<T>() -> usize {
    THREADS as usize * rounds::<T>() * WIDTH
}

/// A scan. Slot 0 is the input, 1 the output, and 2 [`status_words`] zeroed words.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scan<T, const INCLUSIVE: bool> {
    header: Header,
    slots: [Slot; 3],
    len: usize,
    element: PhantomData<T>,
}

/// How many words a scan of `len` elements publishes through.
pub fn status_words<T>(len: usize) -> usize {
    look_back::words(len.div_ceil(tile_len::<T>()))
}

/// Writes the running sums of `input`, counted on from `total`, and returns the last.
pub fn serial<T: Number, const INCLUSIVE: bool>(input: &[T], output: &mut [T], mut total: T) -> T {
    for (to, &value) in output.iter_mut().zip(input) {
        let before = total;
        total = total.sum(value);
        *to = if INCLUSIVE { total } else { before };
    }
    total
}

impl<T: Number, const INCLUSIVE: bool> Scan<T, INCLUSIVE> {
    /// A scan of `len` elements, whose iterations are its tiles.
    pub fn new(len: usize) -> Self {
        let header = Header { end: len.div_ceil(tile_len::<T>()) as u64, ..Header::BLANK };
        Self { header, slots: [Slot::BLANK; 3], len, element: PhantomData }
    }

    /// Scans one tile, which with `FULL` has no element past the end, and is aligned for vectors.
    #[inline(always)]
    unsafe fn tile<const FULL: bool>(&self, tile: usize, sums: *mut T) {
        let stride = const { if FULL { VECTOR_ALIGN } else { size_of::<T>() } };
        let input = intrinsics::array(self.slots[0].base, 0, true, stride).cast::<T>();
        let output = intrinsics::array(self.slots[1].base, 1, false, stride).cast::<T>();
        let status = Status::<T, false>::new(self.slots[2].base);
        let (warp, lane) = ((intrinsics::thread_x() / WARP) as usize, intrinsics::lane() as usize);
        let warps = (THREADS / WARP) as usize;
        let first = tile * tile_len::<T>() + (warp * rounds::<T>() * WARP as usize + lane) * WIDTH;
        let (input, output) = (input.wrapping_add(first), output.wrapping_add(first));
        let left = self.len.saturating_sub(first).min(tile_len::<T>()) as u32;
        let index = |round: usize, at: usize| round * WARP as usize * WIDTH + at;
        let mut values = [[T::default(); WIDTH]; MOST_ROUNDS];
        let values = &mut values[..rounds::<T>()];
        // SAFETY: indices are checked unless the tile is full; barriers order the uses of `sums`.
        unsafe {
            for (round, vector) in values.iter_mut().enumerate() {
                for (at, value) in vector.iter_mut().enumerate() {
                    if FULL || (index(round, at) as u32) < left {
                        *value = input.add(index(round, at)).read();
                    }
                }
            }
            let mut total = T::default();
            for vector in values.iter_mut() {
                let [a, b, c, d] = *vector;
                let inclusive = warp_scan(a.sum(b).sum(c).sum(d));
                let before =
                    collective::shuffle(!0, inclusive, (lane as u32).wrapping_sub(1) % WARP);
                let offset = if lane == 0 { total } else { total.sum(before) };
                serial::<T, INCLUSIVE>(&[a, b, c, d], vector, offset);
                total = total.sum(collective::shuffle(!0, inclusive, WARP - 1));
            }
            if lane == 0 {
                sums.add(warp).write(total);
            }
            collective::meet_block();
            if warp == 0 {
                let total =
                    (0..warps).fold(T::default(), |total, warp| total.sum(sums.add(warp).read()));
                let before = status.sum_before(tile, total);
                if lane == 0 {
                    sums.add(warps).write(before);
                    if tile as u64 + 1 == self.header.end {
                        ((*self.header.control).report as *mut T).write(before.sum(total));
                    }
                }
            }
            collective::meet_block();
            let start = (0..warp)
                .fold(sums.add(warps).read(), |total, warp| total.sum(sums.add(warp).read()));
            for (round, vector) in values.iter().enumerate() {
                for (at, &value) in vector.iter().enumerate() {
                    if FULL || (index(round, at) as u32) < left {
                        output.add(index(round, at)).write(start.sum(value));
                    }
                }
            }
        }
    }
}

// SAFETY: `Scan` is `repr(C)`, and starts with its header and its slots.
unsafe impl<T: Number, const INCLUSIVE: bool> Program for Scan<T, INCLUSIVE> {
    const SITE: &'static Site = &Site {
        function: "scan",
        file: file!(),
        line: line!(),
        column: 1,
        flags: Site::TEAMS | Site::OWN_RESULT | Site::WAITS,
        threads: THREADS,
    };
    type State = T;

    fn identity(&self) -> T {
        T::default()
    }

    fn combine(&self, a: T, b: T) -> T {
        a.sum(b)
    }

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        let sums = intrinsics::block_memory(16 * 16, 16).cast::<T>();
        // SAFETY: the runtime has filled the slots, and started one block for each tile.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            let tile = look_back::take_tile(self.slots[2].base.cast());
            let addresses = self.slots[0].base.addr() | self.slots[1].base.addr();
            if addresses.is_multiple_of(VECTOR_ALIGN) && (tile + 1) * tile_len::<T>() <= self.len {
                self.tile::<true>(tile, sums)
            } else {
                self.tile::<false>(tile, sums)
            }
        }
    }

    /// The share with the first tile does all the work. The host back end has its own scan.
    unsafe fn run_on_host(&self, share: &Share) -> T {
        if share.range.start != 0 {
            return T::default();
        }
        // SAFETY: the runtime has mapped both arrays.
        let (input, output) = unsafe {
            let input = std::slice::from_raw_parts(self.slots[0].base.cast(), self.len);
            (input, std::slice::from_raw_parts_mut(self.slots[1].base.cast(), self.len))
        };
        serial::<T, INCLUSIVE>(input, output, T::default())
    }
}

trusted!([T, const INCLUSIVE: bool] Scan<T, INCLUSIVE>);
