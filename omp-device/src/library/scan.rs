//! Prefix sums in one pass over memory.
//!
//! A block sums a tile and publishes that sum. It then looks back over its predecessors, adding
//! their sums until it meets one that has published its whole prefix, and publishes its own.
//! Tiles are taken from a counter, so every predecessor is already running.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{Header, Site, Slot, VECTOR_ALIGN};
use crate::machine::collective::{self, WARP};
use crate::machine::intrinsics;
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
/// Each tile publishes in a cache line of its own, since those who poll a line delay its writers.
const LINE_WORDS: usize = 16;

/// The vectors that a thread holds: as many as fit in its registers.
const fn rounds<T>() -> usize {
    MOST_ROUNDS / size_of::<T>().div_ceil(4)
}

/// The elements in a tile.
const fn tile_len<T>() -> usize {
    THREADS as usize * rounds::<T>() * WIDTH
}

const SUM: u64 = 1 << 32;
const PREFIX: u64 = 2 << 32;

/// A scan. Slot 0 is the input, 1 the output, and 2 [`status_words`] zeroed words.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scan<T, const INCLUSIVE: bool> {
    header: Header,
    slots: [Slot; 3],
    len: usize,
    element: PhantomData<T>,
}

/// How many words a scan of `len` elements publishes through; the first line counts the tiles.
pub fn status_words<T>(len: usize) -> usize {
    (1 + len.div_ceil(tile_len::<T>())) * LINE_WORDS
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

/// A tile's published value. Each word holds 32 bits of it beside the flag, so no fence is needed.
struct Status<T>(*const AtomicU64, PhantomData<T>);

impl<T: Number> Status<T> {
    const WORDS: usize = size_of::<T>().div_ceil(4);

    #[inline(always)]
    unsafe fn publish(&self, tile: usize, flag: u64, value: T) {
        let mut words = [0u32; 4];
        // SAFETY: a number has at most 16 bytes and no padding, and the tile has its words.
        unsafe {
            words.as_mut_ptr().cast::<T>().write_unaligned(value);
            for (index, &word) in words[..Self::WORDS].iter().enumerate() {
                (*self.0.add(tile * LINE_WORDS + index)).store(flag | u64::from(word), Relaxed);
            }
        }
    }

    /// Waits for the tile to publish; says whether the value is its whole prefix.
    #[inline(always)]
    unsafe fn wait(&self, tile: usize) -> (T, bool) {
        loop {
            let (mut words, mut all, mut any) = ([0u32; 4], SUM | PREFIX, 0);
            for (index, word) in words[..Self::WORDS].iter_mut().enumerate() {
                // SAFETY: the tile has its words.
                let found = unsafe { (*self.0.add(tile * LINE_WORDS + index)).load(Relaxed) };
                (*word, all, any) = (found as u32, all & found, any | found);
            }
            if all != 0 {
                // SAFETY: all words are from one value, and any bits are a number.
                return (unsafe { words.as_ptr().cast::<T>().read_unaligned() }, any & PREFIX != 0);
            }
        }
    }

    /// The sum of all tiles before `tile`, in lane 0 of the calling warp.
    #[inline(always)]
    unsafe fn look_back(&self, mut tile: usize) -> T {
        let lane = intrinsics::lane();
        let mut total = T::default();
        loop {
            // SAFETY: the whole warp is here, and earlier tiles exist.
            unsafe {
                let (value, whole) = match tile.checked_sub(lane as usize + 1) {
                    Some(earlier) => self.wait(earlier),
                    None => (T::default(), true),
                };
                let nearest = intrinsics::ballot(!0, whole).trailing_zeros();
                let value = if lane <= nearest { value } else { T::default() };
                total = collective::shuffle(!0, warp_scan(value), WARP - 1).sum(total);
                if nearest < WARP {
                    return total;
                }
            }
            tile -= WARP as usize;
        }
    }
}

/// The inclusive sum over a whole warp.
#[inline(always)]
unsafe fn warp_scan<T: Number>(mut value: T) -> T {
    let lane = intrinsics::lane();
    for distance in [1, 2, 4, 8, 16] {
        // SAFETY: the whole warp is here.
        let earlier = unsafe { collective::shuffle(!0, value, lane.wrapping_sub(distance) % WARP) };
        if lane >= distance {
            value = earlier.sum(value);
        }
    }
    value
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
        let status = Status::<T>(
            self.slots[2].base.cast::<AtomicU64>().wrapping_add(LINE_WORDS),
            PhantomData,
        );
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
                if lane == 0 {
                    status.publish(tile, SUM, total);
                }
                let before = status.look_back(tile);
                if lane == 0 {
                    status.publish(tile, PREFIX, before.sum(total));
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
        let taken = intrinsics::block_memory(8, 8).cast::<MaybeUninit<u64>>();
        // SAFETY: the runtime has filled the slots, and started one block for each tile.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            if intrinsics::thread_x() == 0 {
                (*taken).write((*self.slots[2].base.cast::<AtomicU64>()).fetch_add(1, Relaxed));
            }
            collective::meet_block();
            let tile = (*taken).assume_init() as usize;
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
