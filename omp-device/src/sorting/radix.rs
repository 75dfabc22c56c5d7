//! A stable sort by the bytes of a key, from the lowest, with one pass over memory for each.
//!
//! [`Tally`] first counts the keys that have each value of each byte. In a [`Scatter`], a block ranks
//! the keys of its tile, and looks back for how many with the same digit the earlier tiles have. It
//! puts its elements in order in shared memory, so that it can store runs of them.

use std::cmp::Reverse;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::wide;
use crate::abi::{Header, Site, Slot};
use crate::chains::sources::Cells;
use crate::machine::collective::{self, WARP, first_lanes};
use crate::machine::fail::fail;
use crate::machine::{intrinsics, thread_id};
use crate::run::kernel::LoopSite;
use crate::run::look_back::{self, warp_scan};
use crate::run::producers::stop_if_a_producer_failed;
use crate::run::program::{Program, Share};
use crate::run::tiles::{unrolled, unrolled_twice};
use crate::value::copy;
use crate::value::sealed::trusted;

/// The values of a digit. A block has a thread for each.
const DIGITS: usize = 256;
const WARPS: usize = DIGITS / WARP as usize;

/// The largest element that is sorted in this way.
pub const MOST_BYTES: usize = 32;

/// The words start with a counter of tiles for each pass, and then each pass's count of each digit.
/// After those, each tile publishes a word for each digit.
const COUNTS_AT: usize = 16;
const TILES_AT: usize = COUNTS_AT + 8 * DIGITS;

/// A published word has the number of its pass, counted from 1, in its top byte. This bit says that its
/// count includes the earlier tiles'.
const PREFIX: u64 = 1 << 55;

/// A type whose order is that of some unsigned bits.
pub trait RadixKey: Ord {
    /// How many bytes of them it has.
    const BYTES: usize;

    /// Those bits.
    fn bits(&self) -> u64;
}

macro_rules! keys {
    ($($key:ty => $unsigned:ty, $least:expr;)*) => {$(
        impl RadixKey for $key {
            const BYTES: usize = size_of::<$key>();

            #[inline(always)]
            fn bits(&self) -> u64 {
                (*self as $unsigned ^ $least as $unsigned) as u64
            }
        }
    )*};
}

keys! {
    u8 => u8, 0; u16 => u16, 0; u32 => u32, 0; u64 => u64, 0; usize => usize, 0; bool => u8, 0; char => u32, 0;
    i8 => u8, i8::MIN; i16 => u16, i16::MIN; i32 => u32, i32::MIN; i64 => u64, i64::MIN; isize => usize, isize::MIN;
}

impl<K: RadixKey> RadixKey for Reverse<K> {
    const BYTES: usize = K::BYTES;

    #[inline(always)]
    fn bits(&self) -> u64 {
        !self.0.bits()
    }
}

/// How many passes a sort by `K` has. The number is even, so the elements end where they began.
pub const fn passes<K: RadixKey>() -> usize {
    K::BYTES.next_multiple_of(2)
}

/// The elements that a thread holds.
const fn rounds<T>() -> usize {
    match size_of::<T>() {
        ..=4 => 24,
        5..=8 => 16,
        9..=16 => 8,
        17..=MOST_BYTES => 4,
        _ => 0,
    }
}

/// How many zeroed words a sort of `len` elements needs.
pub fn words<T>(len: usize) -> usize {
    TILES_AT + len.div_ceil(DIGITS * rounds::<T>()) * DIGITS
}

#[inline(always)]
fn digit<K: RadixKey>(key: &K, pass: u32) -> usize {
    match K::BYTES <= 4 {
        true => (key.bits() as u32).wrapping_shr(pass << 3) as u8 as usize,
        false => key.bits().wrapping_shr(pass << 3) as u8 as usize,
    }
}

/// The two kernels. Slot 0 has the elements, slot 1 gets them, and slot 2 has the [`words`].
#[repr(C)]
pub struct Radix<D, const N: usize, T, F, const SCATTERS: bool> {
    header: Header,
    slots: [Slot; N],
    from: Cells<T, 0, false>,
    to: Cells<T, 1, true>,
    pass: u32,
    key: F,
    site: PhantomData<D>,
}

/// Counts the digits. It leaves slot 1 alone.
pub type Tally<D, const N: usize, T, F> = Radix<D, N, T, F, false>;
/// Runs one pass.
pub type Scatter<D, const N: usize, T, F> = Radix<D, N, T, F, true>;

impl<D, const N: usize, T, F: Fn(&T) -> K, K: RadixKey, const SCATTERS: bool>
    Radix<D, N, T, F, SCATTERS>
{
    /// So many blocks count, at most.
    const TALLIES: usize = 1024;

    /// The kernel for this `pass` over `len` elements.
    ///
    /// # Safety
    /// Its slots will be as the type says. The elements are `Copy`, and of at most [`MOST_BYTES`].
    pub unsafe fn new(len: usize, pass: usize, key: F) -> Self {
        let tiles = len.div_ceil(DIGITS * rounds::<T>());
        let blocks = if SCATTERS { tiles } else { tiles.min(Self::TALLIES) };
        let (header, slots) = (Header { end: blocks as u64, ..Header::BLANK }, [Slot::BLANK; N]);
        // SAFETY: the runtime fills in the addresses.
        let (from, to) = unsafe {
            (Cells::new(std::ptr::null_mut(), len), Cells::new(std::ptr::null_mut(), len))
        };
        Self { header, slots, from, to, pass: pass as u32, key, site: PhantomData }
    }

    #[inline(always)]
    fn word(&self, at: usize) -> &AtomicU64 {
        let words = intrinsics::array(self.slots[2].base, 2, false, 8).cast::<AtomicU64>();
        // SAFETY: each caller names one of the words.
        unsafe { &*words.add(at) }
    }

    #[inline(always)]
    unsafe fn tally(&self) {
        let counts = intrinsics::block_memory(const { 8 * DIGITS * 4 }, 4).cast::<AtomicU32>();
        let (thread, passes) = (intrinsics::thread_x() as usize, const { passes::<K>() as u32 });
        let place = |pass: u32, digit: usize| (pass as usize).wrapping_mul(DIGITS) | digit;
        // SAFETY: each index is below the length, and barriers separate the three uses of `counts`.
        unsafe {
            unrolled(passes, |pass| counts.add(place(pass, thread)).write(AtomicU32::new(0)));
            collective::meet_block();
            let count = |element: &T| {
                let key = (self.key)(element);
                unrolled(passes, |pass| {
                    _ = (*counts.add(place(pass, digit(&key, pass)))).fetch_add(1, Relaxed)
                });
            };
            let (len, step) =
                (self.from.count(), (intrinsics::blocks() as usize).wrapping_mul(DIGITS));
            let mut at = (intrinsics::block() as usize).wrapping_mul(DIGITS) | thread;
            // Four loads are under way at once.
            while at.wrapping_add(step.wrapping_mul(3)) < len {
                let read =
                    |round: usize| self.from.at(at.wrapping_add(step.wrapping_mul(round))).read();
                let elements = std::mem::ManuallyDrop::new([read(0), read(1), read(2), read(3)]);
                unrolled(4, |round| count(&elements[round as usize % 4]));
                at = at.wrapping_add(step << 2);
            }
            while at < len {
                count(&*self.from.at(at));
                at = at.wrapping_add(step);
            }
            collective::meet_block();
            unrolled(passes, |pass| {
                let own = (*counts.add(place(pass, thread))).load(Relaxed);
                self.word(COUNTS_AT.wrapping_add(place(pass, thread)))
                    .fetch_add(own.into(), Relaxed);
            });
        }
    }

    /// Where in the output this tile's elements with the thread's digit begin, if it has `own` of them.
    #[inline(always)]
    fn look_back(&self, tile: usize, own: u64, mut before: u64) -> u64 {
        let tag = u64::from(self.pass.wrapping_add(1)) << 56;
        let word = |tile: usize| {
            self.word(
                TILES_AT.wrapping_add(tile.wrapping_mul(DIGITS) | intrinsics::thread_x() as usize),
            )
        };
        let (mut earlier, mut waited) = (tile, 0u32);
        while earlier > 0 {
            let found = word(earlier.wrapping_sub(1)).load(Relaxed);
            if found >> 56 == tag >> 56 {
                before = before.wrapping_add(found & (PREFIX - 1));
                earlier = if found & PREFIX != 0 { 0 } else { earlier.wrapping_sub(1) };
                continue;
            }
            waited = waited.wrapping_add(1);
            if waited % 64 == 0 {
                look_back::stop_if_failed();
            }
        }
        word(tile).store(tag | PREFIX | before.wrapping_add(own), Relaxed);
        before
    }

    /// Runs a tile, which with `FULL` has no element past the end, and both arrays are [aligned](wide::alignment).
    #[inline(always)]
    unsafe fn scatter<const FULL: bool>(&self, tile: usize, room: Room<T>) {
        let Room { counts, starts, sums, elements } = room;
        let (thread, rounds) = (intrinsics::thread_x(), const { rounds::<T>() as u32 });
        let (warp, lane) = (thread / WARP, thread % WARP);
        let (size, first) =
            (rounds.wrapping_mul(DIGITS as u32), warp.wrapping_mul(rounds * WARP) | lane);
        let start = tile.wrapping_mul(size as usize);
        let len = if FULL {
            size
        } else {
            self.from.count().wrapping_sub(start).min(size as usize) as u32
        };
        let exists = |round: u32| FULL || first.wrapping_add(round.wrapping_mul(WARP)) < len;
        let mut own = [const { MaybeUninit::<T>::uninit() }; 32];
        let (own, from) = (own.as_mut_ptr(), self.from.at(start.wrapping_add(first as usize)));
        let warp_counts = counts.wrapping_add((warp as usize).wrapping_mul(DIGITS));
        let column =
            |warp: u32| counts.wrapping_add((warp as usize).wrapping_mul(DIGITS) | thread as usize);
        // SAFETY: an element is read only if it exists. Barriers separate the phases, and every address
        // that comes from a key is checked, since the closure may give another key each time.
        unsafe {
            unrolled_twice(
                rounds,
                #[inline(always)]
                |round| {
                    if exists(round) {
                        let from = from.add(round.wrapping_mul(WARP) as usize);
                        (*own.add(round as usize)).write(wide::read::<_, FULL>(from));
                    }
                },
            );
            let digit_of = |round: u32, pass: u32| {
                digit(&(self.key)((*own.add(round as usize)).assume_init_ref()), pass)
            };
            unrolled_twice(
                rounds,
                #[inline(always)]
                |round| {
                    if exists(round) {
                        AtomicU32::from_ptr(warp_counts.add(digit_of(round, self.pass)))
                            .fetch_add(1, Relaxed);
                    }
                },
            );
            collective::meet_block();

            // Each thread now stands for a digit. Each warp's count becomes its first place in the tile.
            let mut total = 0u32;
            unrolled(WARPS as u32, |warp| total = total.wrapping_add(*column(warp)));
            let tag = u64::from(self.pass.wrapping_add(1)) << 56;
            if tile > 0 {
                let at = TILES_AT.wrapping_add(tile.wrapping_mul(DIGITS) | thread as usize);
                self.word(at).store(tag | u64::from(total), Relaxed);
            }
            let in_tile = sum_before(total, sums.cast());
            let (mut next, mut ends) = (in_tile, [0; WARPS]);
            unrolled(WARPS as u32, |warp| {
                next = next.wrapping_add(column(warp).replace(next));
                ends[warp as usize % WARPS] = next;
            });
            collective::meet_block();

            // With this, the digits are found again. Keeping them would take a register for each.
            let pass = collective::shuffle(!0, self.pass, 0);
            unrolled_twice(
                rounds,
                #[inline(always)]
                |round| {
                    let digit = if exists(round) { digit_of(round, pass) as u32 } else { 0 };
                    let mut same = intrinsics::ballot(!0, exists(round));
                    unrolled(
                        8,
                        #[inline(always)]
                        |bit| {
                            let is_set = digit & 1u32.wrapping_shl(bit) != 0;
                            same &= intrinsics::ballot(!0, is_set) ^ if is_set { 0 } else { !0 };
                        },
                    );
                    let (earlier, mut place) = ((same & first_lanes(lane)).count_ones(), 0);
                    if exists(round) && earlier == 0 {
                        place = AtomicU32::from_ptr(warp_counts.add(digit as usize))
                            .fetch_add(same.count_ones(), Relaxed);
                    }
                    place = collective::shuffle(!0, place, same.trailing_zeros() % WARP)
                        .wrapping_add(earlier);
                    if exists(round) {
                        let to = elements.add(place.min(size.wrapping_sub(1)) as usize);
                        wide::write::<_, true>(to, (*own.add(round as usize)).assume_init_read());
                    }
                },
            );
            collective::meet_block();
            // Each place is filled once only if each warp has ended where the next began.
            let mut is_whole = true;
            unrolled(WARPS as u32, |warp| is_whole &= *column(warp) == ends[warp as usize % WARPS]);
            let mut before = 0;
            if tile == 0 {
                let at = COUNTS_AT
                    .wrapping_add((self.pass as usize).wrapping_mul(DIGITS) | thread as usize);
                before = sum_before(self.word(at).load(Relaxed), sums);
            }
            let before = self.look_back(tile, total.into(), before);
            starts.add(thread as usize).write(before.wrapping_sub(in_tile.into()) as usize);
            if !is_whole {
                fail(FICKLE, "", [0; 3]);
            }
            collective::meet_block();

            let (to, count, mut is_inside) = (self.to.at(0), self.to.count(), true);
            unrolled_twice(
                rounds,
                #[inline(always)]
                |round| {
                    let place = round.wrapping_mul(DIGITS as u32) | thread;
                    if FULL || place < len {
                        let element =
                            MaybeUninit::new(wide::read::<_, true>(elements.add(place as usize)));
                        let digit = digit(&(self.key)(element.assume_init_ref()), self.pass);
                        let at = (*starts.add(digit)).wrapping_add(place as usize);
                        is_inside &= at < count;
                        if at < count {
                            wide::write::<_, FULL>(to.add(at), element.assume_init());
                        }
                    }
                },
            );
            if !is_inside {
                fail(FICKLE, "", [0; 3]);
            }
        }
    }
}

const FICKLE: &str = "the closure of a sort gave one element different keys";

/// A block's shared memory.
struct Room<T> {
    /// For each warp, a number for each digit.
    counts: *mut u32,
    /// For each digit, what to add to a place in the tile to get that in the output.
    starts: *mut usize,
    sums: *mut u64,
    elements: *mut T,
}

/// The sum of the `value`s of the block's earlier threads.
///
/// # Safety
/// The whole block makes this call, and has met since it last used `sums`, which has a cell for each warp.
#[inline(always)]
unsafe fn sum_before<V: crate::value::Number>(value: V, sums: *mut V) -> V {
    let warp = intrinsics::thread_x() / WARP;
    // SAFETY: the whole block is here, and a barrier separates the writes from the reads.
    unsafe {
        let inclusive = warp_scan(value);
        if intrinsics::lane() == WARP - 1 {
            sums.add(warp as usize).write(inclusive);
        }
        collective::meet_block();
        let mut before = inclusive.difference(value);
        unrolled(WARPS as u32 - 1, |other| {
            before =
                before.sum(if other < warp { *sums.add(other as usize) } else { V::default() });
        });
        before
    }
}

// SAFETY: `Radix` is `repr(C)`, and starts with its header and its slots.
unsafe impl<D: LoopSite, const N: usize, T, F, K, const SCATTERS: bool> Program
    for Radix<D, N, T, F, SCATTERS>
where
    F: Fn(&T) -> K + Copy,
    K: RadixKey,
{
    const SITE: &'static Site = &D::SITE.with(Site::OWN_RESULT | Site::WAITS, DIGITS as u32);
    type State = ();

    fn identity(&self) {}

    fn combine(&self, (): (), (): ()) {}

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        thread_id::set_on_gpu(1, intrinsics::thread_x(), DIGITS as u32);
        // SAFETY: the runtime has filled the slots, and started one block for each iteration.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            if const { !SCATTERS } {
                return self.tally();
            }
            let room = Room {
                counts: intrinsics::block_memory(const { WARPS * DIGITS * 4 }, 4).cast(),
                starts: intrinsics::block_memory(const { DIGITS * 8 }, 8).cast(),
                sums: intrinsics::block_memory(const { WARPS * 8 }, 8).cast(),
                elements: intrinsics::block_memory(
                    const { DIGITS * rounds::<T>() * size_of::<T>() },
                    const { wide::alignment::<T>() },
                )
                .cast(),
            };
            let thread = intrinsics::thread_x() as usize;
            unrolled(WARPS as u32, |warp| {
                room.counts.add((warp as usize).wrapping_mul(DIGITS) | thread).write(0)
            });
            let tile = look_back::take_tile(self.word(self.pass as usize));
            let is_aligned = (self.from.at(0).addr() | self.to.at(0).addr())
                .is_multiple_of(wide::alignment::<T>());
            match is_aligned
                && tile.wrapping_add(1).wrapping_mul(DIGITS * rounds::<T>()) <= self.from.count()
            {
                true => self.scatter::<true>(tile, room),
                false => self.scatter::<false>(tile, room),
            }
        }
    }

    unsafe fn run_on_host(&self, _: &Share) {
        unreachable!("the host has its own sort")
    }
}

copy!([D, const N: usize, T, F: Copy, const SCATTERS: bool] Radix<D, N, T, F, SCATTERS>);
trusted!([D, const N: usize, T, F, const SCATTERS: bool] Radix<D, N, T, F, SCATTERS>);
