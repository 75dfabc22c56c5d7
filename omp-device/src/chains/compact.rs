//! The kernel that collects what a filter leaves, in order and in one pass.
//!
//! A block runs a tile of positions and keeps their items in registers. It looks back for
//! how many came before, and then stores them.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::chain::Chain;
use super::sources::Output;
use crate::abi::{Header, Site, Slot};
use crate::machine::collective::{self, WARP, first_lanes};
use crate::machine::random::Key;
use crate::machine::{intrinsics, thread_id};
use crate::run::kernel::LoopSite;
use crate::run::look_back::{self, Status};
use crate::run::producers::stop_if_a_producer_failed;
use crate::run::program::{Program, Share};
use crate::run::tiles::unrolled_twice;
use crate::value::copy;
use crate::value::sealed::trusted;

const THREADS: usize = 256;
const WARPS: usize = THREADS / WARP as usize;
/// The most positions that a thread runs.
const MOST_ROUNDS: usize = 32;
/// With fewer positions, wide tiles would leave most of a GPU idle.
const LEAST_WIDE: usize = 1 << 20;

/// The chain `C`, whose positions give at most one item. Slot 0 is the output, and slot 1 has
/// [`status_words`](Self::status_words) zeros. The result is the number of items.
#[repr(C)]
pub struct Compact<D, const N: usize, C: Chain> {
    header: Header,
    slots: [Slot; N],
    count: usize,
    /// How many tiles have all their rounds. The others have one.
    wide_tiles: usize,
    chain: C,
    output: Output<C::Item>,
    site: PhantomData<D>,
}

impl<D: LoopSite, const N: usize, C: Chain> Compact<D, N, C> {
    /// The positions that a thread runs in a wide tile.
    const ROUNDS: usize = match size_of::<C::Item>() {
        _ if !D::SITE.has(Site::SHORT) || C::WIDEST > 16 => 1,
        0..=4 => MOST_ROUNDS,
        5..=8 => MOST_ROUNDS / 2,
        9..=16 => MOST_ROUNDS / 4,
        _ => 1,
    };

    /// # Safety
    /// The output has room for an item of each position.
    pub unsafe fn new(chain: C, output: Output<C::Item>) -> Self {
        let (count, wide) = (chain.positions(), THREADS * Self::ROUNDS);
        let wide_tiles = if count >= LEAST_WIDE { count / wide } else { 0 };
        let tiles = wide_tiles + (count - wide_tiles * wide).div_ceil(THREADS);
        let (header, slots) = (Header { end: tiles as u64, ..Header::BLANK }, [Slot::BLANK; N]);
        Self { header, slots, count, wide_tiles, chain, output, site: PhantomData }
    }

    /// How many words its tiles publish through.
    pub fn status_words(&self) -> usize {
        look_back::words(self.header.end as usize)
    }

    /// Runs the tile that starts at the position `first`.
    ///
    /// # Safety
    /// The whole block makes this call, for the tile that it has taken.
    #[inline(always)]
    unsafe fn tile<const WIDE: bool>(&self, tile: usize, first: usize, counts: *mut usize) {
        let rounds = const { if WIDE { Self::ROUNDS as u32 } else { 1 } };
        let (warp, lane) =
            ((intrinsics::thread_x() / WARP) as usize, intrinsics::thread_x() % WARP);
        let first = first.wrapping_add(warp.wrapping_mul((rounds * WARP) as usize) | lane as usize);
        let mut items = [const { MaybeUninit::<C::Item>::uninit() }; MOST_ROUNDS];
        let (items, mut local, mut kept) = (items.as_mut_ptr(), C::Local::default(), 0u32);
        // SAFETY: each position runs once. Barriers separate the writes of `counts` from the reads, and
        // the items before this warp's are counted, so it stores to elements of its own.
        unsafe {
            unrolled_twice(
                rounds,
                #[inline(always)]
                |round| {
                    let at = first.wrapping_add(round.wrapping_mul(WARP) as usize);
                    Key(self.header.seed).begin(at as u64);
                    if (WIDE || at < self.count)
                        && let Some(item) = self.chain.last(&mut local, at)
                    {
                        (*items.add(round as usize)).write(item);
                        kept |= 1u32.wrapping_shl(round);
                    }
                },
            );
            drop(local);
            collective::meet_quietly(!0);
            let in_warp = look_back::warp_scan(kept.count_ones());
            if lane == WARP - 1 {
                counts.add(warp).write(in_warp as usize);
            }
            collective::meet_block();
            let sum = |start: usize, warps| {
                (0..warps).fold(start, |sum, at| sum.wrapping_add(*counts.add(at)))
            };
            if warp == 0 {
                let status = Status::<usize, true>::new(self.slots[1].base);
                let before = status.sum_before(tile, sum(0, WARPS));
                if lane == 0 {
                    counts.add(WARPS).write(before);
                    if tile.wrapping_add(1) as u64 == self.header.end {
                        ((*self.header.control).report as *mut usize).write(sum(before, WARPS));
                    }
                }
            }
            collective::meet_block();
            let (to, mut next) = (self.output.0.at(sum(*counts.add(WARPS), warp)), 0u32);
            unrolled_twice(
                rounds,
                #[inline(always)]
                |round| {
                    let has_item = kept.wrapping_shr(round) & 1 == 1;
                    let all = intrinsics::ballot(!0, has_item);
                    if has_item {
                        let at = next.wrapping_add((all & first_lanes(lane)).count_ones());
                        to.add(at as usize).write((*items.add(round as usize)).assume_init_read());
                    }
                    next = next.wrapping_add(all.count_ones());
                },
            );
        }
    }
}

// SAFETY: `Compact` is `repr(C)`, and starts with its header and its slots.
unsafe impl<D: LoopSite, const N: usize, C: Chain + Copy> Program for Compact<D, N, C> {
    const SITE: &'static Site = &D::SITE.with(Site::OWN_RESULT | Site::WAITS, THREADS as u32);
    type State = usize;

    fn identity(&self) -> usize {
        0
    }

    fn combine(&self, a: usize, b: usize) -> usize {
        a + b
    }

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        let counts = intrinsics::block_memory(const { 8 * (WARPS + 1) }, 8).cast();
        thread_id::set_on_gpu(1, intrinsics::thread_x(), THREADS as u32);
        // SAFETY: the runtime has filled the slots, and started one block for each tile.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            let tile = look_back::take_tile(self.slots[1].base.cast());
            let wide = tile.min(self.wide_tiles);
            let rounds = wide.wrapping_mul(Self::ROUNDS).wrapping_add(tile.wrapping_sub(wide));
            match const { Self::ROUNDS > 1 } && tile < self.wide_tiles {
                true => self.tile::<true>(tile, rounds.wrapping_mul(THREADS), counts),
                false => self.tile::<false>(tile, rounds.wrapping_mul(THREADS), counts),
            }
        }
    }

    unsafe fn run_on_host(&self, _: &Share) -> usize {
        unreachable!("the host gathers a filter's items")
    }
}

copy!([D, const N: usize, C: Chain + Copy] Compact<D, N, C>);
trusted!([D, const N: usize, C: Chain] Compact<D, N, C>);
