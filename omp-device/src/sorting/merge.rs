//! A stable sort by a comparison.
//!
//! Each block first sorts a tile in shared memory. Each later pass merges pairs of sorted runs: one
//! kernel finds where each tile of the output begins in the two runs, and the next merges the tiles.
//!
//! The comparison may be inconsistent. Neighbours share the cut between them, each takes exactly the
//! elements between its cuts, and cuts that cross are a panic. So the output is always a permutation.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::abi::{Header, Site, Slot};
use crate::chains::sources::Cells;
use crate::machine::collective;
use crate::machine::fail::fail;
use crate::machine::{intrinsics, thread_id};
use crate::run::kernel::LoopSite;
use crate::run::producers::stop_if_a_producer_failed;
use crate::run::program::{Program, Share};
use crate::run::tiles::unrolled;
use crate::value::sealed::trusted;
use crate::value::{Int, Number, copy};

/// The largest element that can be sorted.
pub const MOST_BYTES: usize = 1024;

/// The stage that sorts each tile of slot 0, where it is or into slot 1.
pub const TILES: u8 = 0;
/// The stage that writes to slot 2 where each tile begins in the first of its runs in slot 0.
pub const CUTS: u8 = 1;
/// The stage that merges the runs in slot 0 into slot 1.
pub const RUNS: u8 = 2;

const fn threads<T>() -> usize {
    if size_of::<T>() <= 128 { 256 } else { 32 }
}

/// The elements that a thread holds. An odd number spreads the threads over the banks of shared memory.
const fn rounds<T>() -> usize {
    match size_of::<T>() {
        ..=4 => 15,
        5..=8 => 11,
        9..=16 => 7,
        17..=32 => 3,
        _ => 1,
    }
}

/// The elements in a tile.
pub const fn tile_len<T>() -> usize {
    threads::<T>() * rounds::<T>()
}

/// One stage of a sort. `WRITES` is whether it may write slot 0.
#[repr(C)]
pub struct Merge<D, const N: usize, T, F, const STAGE: u8, const WRITES: bool> {
    header: Header,
    slots: [Slot; N],
    from: Cells<T, 0, WRITES>,
    to: Cells<T, 1, true>,
    /// The tiles in a run; or for [`TILES`], 0 if they stay where they are.
    run: usize,
    is_less: F,
    site: PhantomData<D>,
}

/// Two sorted runs: the address and the length of each.
struct Runs<T, I>([(*const T, I); 2]);

impl<D, const N: usize, T, F, const STAGE: u8, const WRITES: bool> Merge<D, N, T, F, STAGE, WRITES>
where
    F: Fn(&T, &T) -> bool,
{
    const ROUNDS: u32 = rounds::<T>() as u32;
    const THREADS: u32 = threads::<T>() as u32;

    /// The kernel for `len` elements.
    ///
    /// # Safety
    /// Its slots will be as the stage says, and slot 2 has a word for each tile. An element has at most
    /// [`MOST_BYTES`].
    pub unsafe fn new(len: usize, run: usize, is_less: F) -> Self {
        let tiles = len.div_ceil(tile_len::<T>());
        let blocks = if STAGE == CUTS { tiles.div_ceil(threads::<T>()) } else { tiles };
        let (header, slots) = (Header { end: blocks as u64, ..Header::BLANK }, [Slot::BLANK; N]);
        // SAFETY: the runtime fills in the addresses.
        let (from, to) = unsafe {
            (Cells::new(std::ptr::null_mut(), len), Cells::new(std::ptr::null_mut(), len))
        };
        Self { header, slots, from, to, run, is_less, site: PhantomData }
    }

    /// The runs that `tile` of the output is merged from, and how many of their elements come before it.
    #[inline(always)]
    fn runs_of(&self, tile: usize) -> (Runs<T, usize>, usize) {
        let (size, len) = (self.run.wrapping_mul(tile_len::<T>()), self.from.count());
        let start = (tile & (self.run << 1).wrapping_neg()).wrapping_mul(tile_len::<T>());
        let middle = start.wrapping_add(size).min(len);
        let run =
            |first: usize| (self.from.at(first).cast_const(), size.min(len.wrapping_sub(first)));
        (Runs([run(start), run(middle)]), tile.wrapping_mul(tile_len::<T>()).wrapping_sub(start))
    }

    #[inline(always)]
    fn cuts(&self) -> *mut usize {
        intrinsics::array(self.slots[2].base, 2, STAGE != CUTS, 8).cast()
    }

    /// Merges the thread's part of the runs into `own`. `before` of their elements are for the earlier
    /// threads that merge them. The threads' cuts pass through `cuts`.
    ///
    /// # Safety
    /// The whole block makes this call, and has met since the runs were written.
    #[inline(always)]
    unsafe fn merge(
        &self,
        Runs([(a, len_a), (b, len_b)]): Runs<T, u32>,
        before: u32,
        cuts: *mut u32,
        own: *mut T,
    ) {
        let (thread, all) = (intrinsics::thread_x() as usize, len_a.wrapping_add(len_b));
        let (before, after) = (before.min(all), before.wrapping_add(Self::ROUNDS).min(all));
        // SAFETY: every index is below its run's length. A barrier separates the uses of `cuts`.
        unsafe {
            let low = self.cut(&Runs([(a, len_a), (b, len_b)]), before);
            cuts.add(thread).write(low);
            collective::meet_block();
            let end_a = if after == all { len_a } else { *cuts.add(thread.wrapping_add(1)) };
            let (mut at_a, mut at_b, end_b) =
                (low, before.wrapping_sub(low), after.wrapping_sub(end_a));
            if end_a.wrapping_sub(at_a) > after.wrapping_sub(before) {
                fail(INCONSISTENT, "", [0; 3]);
            }
            // The tile has a spare element after its last, so these reads stay inside it.
            let read =
                |run: *const T, at: u32| run.cast::<MaybeUninit<T>>().add(at as usize).read();
            let (mut next_a, mut next_b) = (read(a, at_a), read(b, at_b));
            unrolled(
                Self::ROUNDS,
                #[inline(always)]
                |round| {
                    let (has_a, has_b) = (at_a < end_a, at_b < end_b);
                    let takes_b = has_b
                        && (!has_a
                            || (self.is_less)(next_b.assume_init_ref(), next_a.assume_init_ref()));
                    let to = own.cast::<MaybeUninit<T>>().add(round as usize);
                    if takes_b {
                        at_b = at_b.wrapping_add(1);
                        to.write(std::mem::replace(&mut next_b, read(b, at_b)));
                    } else {
                        at_a = at_a.wrapping_add(has_a.into());
                        to.write(std::mem::replace(&mut next_a, read(a, at_a)));
                    }
                },
            );
        }
    }

    /// Calls `step` with each place below `len` that falls to this thread, so that a warp's are neighbours.
    #[inline(always)]
    fn striped(len: u32, mut step: impl FnMut(u32, usize)) {
        unrolled(
            Self::ROUNDS,
            #[inline(always)]
            |round| {
                let place = round.wrapping_mul(Self::THREADS).wrapping_add(intrinsics::thread_x());
                if place < len {
                    step(round, place as usize);
                }
            },
        );
    }

    /// # Safety
    /// The whole block makes this call, for a tile of its own.
    #[inline(always)]
    unsafe fn tile(&self, tile: usize) {
        let shared = intrinsics::block_memory(
            const {
                if size_of::<T>() > MOST_BYTES { 0 } else { (tile_len::<T>() + 1) * size_of::<T>() }
            },
            const { align_of::<T>() },
        )
        .cast::<T>();
        let cuts = intrinsics::block_memory(const { 4 * threads::<T>() }, 4).cast::<u32>();
        let (start, thread) = (tile.wrapping_mul(tile_len::<T>()), intrinsics::thread_x());
        let len = self.from.count().wrapping_sub(start).min(tile_len::<T>()) as u32;
        let mut own = [const { MaybeUninit::<T>::uninit() }; 16];
        let (own, first) = (own.as_mut_ptr(), thread.wrapping_mul(Self::ROUNDS));
        // SAFETY: every place is below `len`, and barriers separate the writes of the tile from the reads.
        unsafe {
            let mut runs = Runs([(self.from.at(start).cast_const(), len), (std::ptr::null(), 0)]);
            if STAGE == RUNS {
                let (Runs([(a, len_a), (b, len_b)]), before) = self.runs_of(tile);
                let (after, cut) = (before.wrapping_add(len as usize), *self.cuts().add(tile));
                let is_last = after == len_a.wrapping_add(len_b);
                let taken = if is_last { len_a } else { *self.cuts().add(tile.wrapping_add(1)) }
                    .wrapping_sub(cut);
                if taken > len as usize {
                    fail(INCONSISTENT, "", [0; 3]);
                }
                let rest = b.add(before.wrapping_sub(cut));
                runs = Runs([(a.add(cut), taken as u32), (rest, len.wrapping_sub(taken as u32))]);
            }
            let Runs([(a, len_a), (b, len_b)]) = runs;
            Self::striped(
                len,
                #[inline(always)]
                |round, place| {
                    let is_first = STAGE == TILES || place < len_a as usize;
                    let from = if is_first {
                        a.wrapping_add(place)
                    } else {
                        b.wrapping_add(place.wrapping_sub(len_a as usize))
                    };
                    (*own.add(round as usize)).write(from.read());
                },
            );
            Self::striped(
                len,
                #[inline(always)]
                |round, place| {
                    shared.add(place).write((*own.add(round as usize)).assume_init_read())
                },
            );
            collective::meet_block();
            let store = || {
                collective::meet_block();
                unrolled(
                    Self::ROUNDS,
                    #[inline(always)]
                    |round| {
                        let to =
                            shared.cast::<MaybeUninit<T>>().add(first.wrapping_add(round) as usize);
                        to.write(own.add(round as usize).read());
                    },
                );
                collective::meet_block();
            };
            if STAGE == RUNS {
                self.merge(
                    Runs([(shared, len_a), (shared.add(len_a as usize), len_b)]),
                    first,
                    cuts,
                    own.cast(),
                );
                store();
            } else {
                self.sort_own(shared.add(first as usize), len.saturating_sub(first), own);
                let mut group = 1u32;
                loop {
                    store();
                    let size = group.wrapping_mul(Self::ROUNDS);
                    if size >= len {
                        break;
                    }
                    let start = (thread & (group << 1).wrapping_neg()).wrapping_mul(Self::ROUNDS);
                    let run = |first: u32| {
                        (
                            shared.add(first.min(len) as usize).cast_const(),
                            size.min(len.saturating_sub(first)),
                        )
                    };
                    let runs = Runs([run(start), run(start.wrapping_add(size))]);
                    self.merge(runs, first.wrapping_sub(start), cuts, own.cast());
                    group <<= 1;
                }
            }
            let to = if STAGE == TILES && self.run == 0 {
                self.from.at(start)
            } else {
                self.to.at(start)
            };
            Self::striped(
                len,
                #[inline(always)]
                |_, place| to.add(place).write(shared.add(place).read()),
            );
        }
    }

    /// Reads the thread's elements `from` the tile, of which `count` exist, and sorts them in `own`.
    #[inline(always)]
    unsafe fn sort_own(&self, from: *const T, count: u32, own: *mut MaybeUninit<T>) {
        // SAFETY: only elements that exist are compared.
        unsafe {
            unrolled(Self::ROUNDS, |round| {
                own.add(round as usize)
                    .write(from.cast::<MaybeUninit<T>>().add(round as usize).read())
            });
            let exchange = |at: u32| {
                let (a, b) =
                    (&mut *own.add(at as usize), &mut *own.add(at.wrapping_add(1) as usize));
                if at.wrapping_add(1) < count
                    && (self.is_less)(b.assume_init_ref(), a.assume_init_ref())
                {
                    std::mem::swap(a, b);
                }
            };
            // Exchanges of neighbours keep equal elements in order. Each round has the even pairs and the odd ones.
            for _ in 0..intrinsics::opaque(Self::ROUNDS.div_ceil(2).into()) {
                unrolled(
                    Self::ROUNDS / 2,
                    #[inline(always)]
                    |pair| exchange(pair << 1),
                );
                unrolled(
                    Self::ROUNDS / 2,
                    #[inline(always)]
                    |pair| exchange(pair << 1 | 1),
                );
            }
        }
    }

    /// How many of the first `count` elements of the merged `runs` are from the first.
    ///
    /// # Safety
    /// They have that many.
    #[inline(always)]
    unsafe fn cut<I: Int + Number + std::ops::Shr<u32, Output = I>>(
        &self,
        runs: &Runs<T, I>,
        count: I,
    ) -> I {
        let [(a, len_a), (b, len_b)] = runs.0;
        let (mut low, mut high) = (count.max(len_b).difference(len_b), Ord::min(count, len_a));
        while low < high {
            let middle = low.sum(high) >> 1;
            let other = count.difference(I::ONE).difference(middle);
            // SAFETY: both are below their runs' lengths.
            match unsafe {
                (self.is_less)(&*b.add(other.as_u64() as usize), &*a.add(middle.as_u64() as usize))
            } {
                true => high = middle,
                false => low = middle.sum(I::ONE),
            }
        }
        low
    }
}

const INCONSISTENT: &str = "the comparison of a sort does not implement a total order";

// SAFETY: `Merge` is `repr(C)`, and starts with its header and its slots.
unsafe impl<D: LoopSite, const N: usize, T, F, const STAGE: u8, const WRITES: bool> Program
    for Merge<D, N, T, F, STAGE, WRITES>
where
    F: Fn(&T, &T) -> bool + Copy,
{
    const SITE: &'static Site = &D::SITE.with(Site::OWN_RESULT, Self::THREADS);
    type State = ();

    fn identity(&self) {}

    fn combine(&self, (): (), (): ()) {}

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        let (block, thread) = (intrinsics::block() as usize, intrinsics::thread_x());
        thread_id::set_on_gpu(1, thread, Self::THREADS);
        // SAFETY: the runtime has filled the slots, and started one block for each iteration.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            if const { STAGE != CUTS } {
                return self.tile(block);
            }
            let tile = block.wrapping_mul(threads::<T>()) | thread as usize;
            if tile.wrapping_mul(tile_len::<T>()) < self.from.count() {
                let (runs, before) = self.runs_of(tile);
                self.cuts().add(tile).write(self.cut(&runs, before));
            }
        }
    }

    unsafe fn run_on_host(&self, _: &Share) {
        unreachable!("the host has its own sort")
    }
}

copy!([D, const N: usize, T, F: Copy, const STAGE: u8, const WRITES: bool] Merge<D, N, T, F, STAGE, WRITES>);
trusted!([D, const N: usize, T, F, const STAGE: u8, const WRITES: bool] Merge<D, N, T, F, STAGE, WRITES>);
