//! Brings back what a kernel has written in an arena, and the values that it has made.
//!
//! The kernel may have moved owners between elements, so all must come back or none. Every pointer is
//! therefore checked and translated before the host's memory changes. What the kernel has allocated moves
//! to the host's heap, and an allocation of the host's that nothing leads to any more is freed.

use std::alloc::{self, Layout};
use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicIsize, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use omp_device::abi::copy_plan::{CopyPlan, Handle, Holding, TraitPlan, TypeNumber};

use super::arena::{Arena, Piece};
use super::buffers::Bytes;
use super::outside::Outside;
use super::survey::{Atomics, Written};
use super::walk::{Pointee, Visitor, Walk, number, refusal, word};
use crate::base::bytes::Blob;
use crate::base::error::Result;

/// Values that a kernel has made, and that are on the host with their pointers as it left them.
pub(super) struct Product {
    pub start: usize,
    pub ty: TypeNumber,
    pub count: usize,
}

/// Finds the host's address for each pointer in the written part of an image.
pub(super) struct Translation<'a> {
    plan: &'a CopyPlan,
    arena: &'a Arena,
    outside: Outside<'a>,
    /// The numbers of the pieces, by their offsets.
    order: Vec<usize>,
    /// For each piece, whether a pointer still leads there.
    kept: Vec<bool>,
    /// Where the block is on the GPU, and where its image is now.
    block: usize,
    image: usize,
    /// How many `Arc`s, and how many `Weak`s, of each target have gone.
    counted: HashMap<(usize, bool), isize>,
    seen: HashSet<usize>,
    /// The words to store on the host, each after its address.
    pointers: Vec<[usize; 2]>,
}

impl<'a> Translation<'a> {
    /// Translates the written data and the `products`. `after` is the image, as the kernel has left it in
    /// the GPU's `block`.
    ///
    /// # Safety
    /// It has every written piece that is not direct.
    pub unsafe fn new(
        (plan, arena): (&'a CopyPlan, &'a Arena),
        (block, after): (usize, &Blob),
        outside: Outside<'a>,
        products: &[Product],
    ) -> Result<Self> {
        let mut order = Vec::from_iter(0..arena.pieces.len());
        order.sort_by_key(|&number| (arena.pieces[number].offset, arena.pieces[number].bytes));
        let (image, counted) = (after.start() as usize, arena.found.counted.clone());
        let (kept, (seen, pointers)) = (vec![false; order.len()], Default::default());
        let mut walk = Walk::new(
            plan,
            Self { plan, arena, outside, order, kept, block, image, counted, seen, pointers },
        );
        // SAFETY: safe code has left values of these types there.
        unsafe {
            for &Written { extent, start, ty, count } in &arena.found.written {
                let at = image + arena.offset_of(extent, start);
                walk.values(start.wrapping_sub(at), at, ty, count)?;
            }
            products.iter().try_for_each(|it| walk.values(0, it.start, it.ty, it.count))?;
        }
        Ok(walk.visitor)
    }

    /// The piece that has `bytes` at the GPU's address `start`, and what to add to get the host's.
    fn piece(&self, start: usize, bytes: usize) -> Option<(usize, &'a Piece, usize)> {
        let (offset, pieces) = (start.wrapping_sub(self.block), &self.arena.pieces);
        let before = self.order.partition_point(|&number| pieces[number].offset <= offset);
        let number = *self.order[..before].last()?;
        let piece = &pieces[number];
        let shift = piece.start.wrapping_sub(self.block + piece.offset);
        (offset - piece.offset <= piece.bytes.checked_sub(bytes)?).then_some((number, piece, shift))
    }

    /// Stores the pointers, settles the counts of `Arc`s, and frees what the kernel has dropped.
    ///
    /// # Safety
    /// The host has got the written pieces, which the launch still borrows.
    pub unsafe fn apply(self) {
        let Self { arena, kept, counted, pointers, .. } = self;
        let extents = || (0..).zip(&arena.found.extents).filter(|(_, it)| it.is_allocation);
        // The counts of an `Arc` that had one owner have come back with its value.
        let own = HashSet::<_>::from_iter(
            extents().map(|it| it.1.start).filter(|&it| counted.contains_key(&(it, false))),
        );
        // SAFETY: each address is in data that the launch borrows or has made. The kernel has dropped
        // what was in an allocation that nothing leads to, or has moved it.
        unsafe {
            pointers.into_iter().for_each(|[at, value]| (at as *mut usize).write_unaligned(value));
            for ((start, is_weak), gone) in
                counted.into_iter().filter(|it| it.1 != 0 && !own.contains(&it.0.0))
            {
                AtomicIsize::from_ptr((start as *mut isize).add(is_weak.into()))
                    .fetch_sub(gone, AcqRel);
            }
            for (_, it) in extents().filter(|(number, _)| !kept[arena.number_of(*number)]) {
                alloc::dealloc(
                    it.start as *mut u8,
                    Layout::from_size_align_unchecked(it.bytes, it.align as usize),
                );
            }
        }
    }
}

impl Visitor for Translation<'_> {
    /// What to add to an address in an image, to get the host's.
    type Place = usize;

    fn pointer(&mut self, from: usize, to: &Pointee) -> Result<Option<(usize, usize)>> {
        let is_counted = matches!(to.holding, Holding::Counted | Holding::Weak);
        // A `Weak` may have outlived its value.
        let piece = self.piece(to.start, if is_counted { 1 } else { to.capacity });
        let (shift, to_image) = match piece {
            _ if to.holding == Holding::Interior => {
                let shift = piece.map(|(.., shift)| shift).or_else(|| self.outside.interior(to));
                (shift.unwrap_or(0), None)
            }
            _ if to.capacity == 0 => return Ok(None),
            Some((number, piece, shift)) => {
                self.kept[number] = true;
                if is_counted {
                    let target = (to.start.wrapping_add(shift), to.holding == Holding::Weak);
                    *self.counted.entry(target).or_default() -= 1;
                }
                // What is only borrowed is walked from where it is owned, or by itself.
                let is_walked = piece.is_written
                    && !piece.is_flat
                    && (to.holding == Holding::Owned
                        || to.holding == Holding::Counted && self.seen.insert(to.start));
                (shift, is_walked.then_some(self.image.wrapping_sub(self.block)))
            }
            None => self.outside.find(to, self.plan.types[to.ty].steps.is_empty())?,
        };
        self.pointers.push([to.site.wrapping_add(from), to.address.wrapping_add(shift)]);
        Ok(to_image.map(|to_image| (shift.wrapping_sub(to_image), to_image)))
    }

    fn object(&mut self, from: usize, site: usize, _: usize, _: &TraitPlan) -> Result<TypeNumber> {
        // SAFETY: the site is in an image.
        let table = unsafe { word(site) };
        let known = self.piece(table, 1).map(|(.., shift)| table.wrapping_add(shift));
        let &(ty, on_host) =
            known.and_then(|it| self.arena.found.tables.get(&it)).ok_or_else(|| {
                refusal("has stored a trait object that it has made itself; give an enum instead")
            })?;
        self.pointers.push([site.wrapping_add(from), on_host]);
        Ok(ty)
    }

    fn handle(&mut self, _: usize, _: usize, _: usize, _: Handle) -> Result<bool> {
        unreachable!("written data has no handle, and a kernel can make none")
    }
}

/// Gives the host's atomics the values that differ between the images `before` and `after`.
///
/// # Safety
/// The atomics are still borrowed, and both images have them.
pub(super) unsafe fn store_atomics(arena: &Arena, before: &mut Bytes, after: &Blob) -> Result {
    let mut is_whole = true;
    for &Atomics { extent, start, size, count } in &arena.found.atomics {
        let offset = arena.offset_of(extent, start);
        for at in (0..count * size).step_by(size) {
            // SAFETY: the host and both images have an atomic of this size there.
            unsafe {
                let [old_at, new_at] =
                    [before.as_mut_ptr().cast(), after.start()].map(|it| it.add(offset + at));
                let [old, new] = [old_at, new_at].map(|at| number(at as usize, size));
                macro_rules! exchange {
                    ($atomic:ty) => {
                        <$atomic>::from_ptr((start + at) as *mut _)
                            .compare_exchange(old as _, new as _, AcqRel, Acquire)
                            .is_ok()
                    };
                }
                is_whole &= match size {
                    _ if old == new => continue,
                    1 => exchange!(AtomicU8),
                    2 => exchange!(AtomicU16),
                    4 => exchange!(AtomicU32),
                    _ => exchange!(AtomicU64),
                };
                // The survey may have met it on another way too.
                old_at.copy_from_nonoverlapping(new_at, size);
            }
        }
    }
    is_whole.then_some(()).ok_or_else(|| {
        refusal("has changed an atomic on the GPU while another thread changed it on the host")
    })
}
