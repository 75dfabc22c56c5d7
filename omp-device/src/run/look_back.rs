//! Gives each tile of a launch the sum of those before it, in one pass.
//!
//! A block publishes its tile's sum. It then looks back over its predecessors, adding their sums until
//! it meets one that has published its whole prefix, and publishes its own. Tiles are taken from a
//! counter, so every predecessor is already running.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::machine::collective::{self, WARP};
use crate::machine::intrinsics;
use crate::value::Number;

/// Each tile publishes in a cache line of its own, since those who poll a line delay its writers.
const LINE_WORDS: usize = 16;

const SUM: u64 = 1 << 32;
const PREFIX: u64 = 2 << 32;

/// How many zeroed words so many `tiles` need. The first is the counter.
pub(crate) fn words(tiles: usize) -> usize {
    (1 + tiles) * LINE_WORDS
}

/// The number of the block's tile.
///
/// # Safety
/// The whole block makes this call, once. The `counter` was 0 when the launch began.
#[inline(always)]
pub(crate) unsafe fn take_tile(counter: *const AtomicU64) -> usize {
    let taken = intrinsics::block_memory(8, 8).cast::<u64>();
    // SAFETY: a barrier separates the write from the reads.
    unsafe {
        if intrinsics::thread_x() == 0 {
            taken.write((*counter).fetch_add(1, Relaxed));
        }
        collective::meet_block();
        taken.read() as usize
    }
}

/// Ends the thread if another has failed, for which it might wait for ever.
#[inline(always)]
pub(crate) fn stop_if_failed() {
    // SAFETY: the scratch outlives the launch.
    if unsafe { (*intrinsics::control()).fault.load(Relaxed) } != 0 {
        intrinsics::exit();
    }
}

/// A tile's published value. Each word holds 32 bits of it beside the flag, so no fence is needed.
/// With `FALLIBLE`, a block may panic before it has published.
pub(crate) struct Status<T, const FALLIBLE: bool>(*const AtomicU64, PhantomData<T>);

impl<T: Number, const FALLIBLE: bool> Status<T, FALLIBLE> {
    const WORDS: usize = size_of::<T>().div_ceil(4);

    /// The status in these [`words`].
    #[inline(always)]
    pub fn new(words: *mut u8) -> Self {
        Self(words.cast::<AtomicU64>().wrapping_add(LINE_WORDS), PhantomData)
    }

    /// Publishes a tile's `total`, and gives the sum of all tiles before it.
    ///
    /// # Safety
    /// One whole warp of the block that has taken the tile makes this call.
    #[inline(always)]
    pub unsafe fn sum_before(&self, tile: usize, total: T) -> T {
        // SAFETY: the tile has its words, and the whole warp is here.
        unsafe {
            if intrinsics::lane() == 0 {
                self.publish(tile, SUM, total);
            }
            let before = self.look_back(tile);
            if intrinsics::lane() == 0 {
                self.publish(tile, PREFIX, before.sum(total));
            }
            before
        }
    }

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
            if FALLIBLE {
                stop_if_failed();
            }
        }
    }

    /// The sum of all tiles before `tile`.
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
                if FALLIBLE {
                    collective::meet_quietly(!0);
                }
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
pub(crate) unsafe fn warp_scan<T: Number>(mut value: T) -> T {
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
