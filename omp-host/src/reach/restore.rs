//! Brings back what a kernel has written in an arena.
//!
//! The kernel may have moved owners between elements, so all must come back or none. Every pointer is
//! therefore checked and translated before the host's memory changes.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use omp_device::abi::copy_plan::{CopyPlan, Handle, Holding, TraitPlan, TypeNumber};

use super::arena::{Arena, Piece};
use super::buffers::Bytes;
use super::survey::Atomics;
use super::walk::{Pointee, Visitor, Walk, number, refusal, word};
use crate::base::bytes::Blob;
use crate::base::error::Result;

/// An array that the kernel writes: its extent, its address on the host, and its elements.
pub(super) struct Written {
    pub extent: u32,
    pub start: usize,
    pub ty: TypeNumber,
    pub count: usize,
}

/// Finds the host's address for each pointer in the written part of an image.
struct Translation<'a> {
    /// The pieces by their offsets.
    pieces: Vec<&'a Piece>,
    /// Where the block is on the GPU, and where its image is now.
    block: usize,
    image: usize,
    tables: &'a HashMap<usize, (TypeNumber, usize)>,
    counted: HashMap<(usize, bool), isize>,
    seen: HashSet<(usize, usize, TypeNumber)>,
    /// The words to store on the host, each after its address.
    pointers: Vec<[usize; 2]>,
}

impl<'a> Translation<'a> {
    /// The piece that has `bytes` at the GPU's address `start`, and what to add to get the host's.
    fn piece(&self, start: usize, bytes: usize) -> Result<(&'a Piece, usize)> {
        let offset = start.wrapping_sub(self.block);
        let before = &self.pieces[..self.pieces.partition_point(|piece| piece.offset <= offset)];
        let has = |piece: &&&Piece| {
            offset - piece.offset <= piece.bytes.saturating_sub(bytes) && bytes <= piece.bytes
        };
        let piece = before.last().filter(has).ok_or_else(|| {
            refusal(
                "has stored a reference to a constant or to a plain array, which has another address \
                 on the host; store an index, or the value itself",
            )
        })?;
        Ok((piece, piece.start.wrapping_sub(self.block + piece.offset)))
    }
}

impl Visitor for Translation<'_> {
    /// What to add to an address in the image, to get the host's.
    type Place = usize;

    fn pointer(&mut self, from: usize, to: &Pointee) -> Result<Option<(usize, usize)>> {
        let is_inside = to.holding == Holding::Interior && self.piece(to.start, 0).is_ok();
        if to.capacity == 0 && !is_inside {
            return Ok(None);
        }
        let is_counted = matches!(to.holding, Holding::Counted | Holding::Weak);
        // A `Weak` may have outlived its value.
        let (piece, shift) = self.piece(to.start, if is_counted { 1 } else { to.capacity })?;
        self.pointers.push([to.site.wrapping_add(from), to.address.wrapping_add(shift)]);
        if is_counted {
            let target = (to.start.wrapping_add(shift), to.holding == Holding::Weak);
            *self.counted.entry(target).or_default() -= 1;
        }
        let is_walked = piece.is_written
            && !piece.is_flat
            && match to.holding {
                Holding::Owned => true,
                Holding::Interior => false,
                _ => self.seen.insert((to.start, to.bytes, to.ty)),
            };
        let to_image = self.image.wrapping_sub(self.block);
        Ok(is_walked.then_some((shift.wrapping_sub(to_image), to_image)))
    }

    fn object(&mut self, from: usize, site: usize, _: usize, _: &TraitPlan) -> Result<TypeNumber> {
        // SAFETY: the site is in the image.
        let table = unsafe { word(site) };
        let known = self.piece(table, 1).ok().map(|(_, shift)| table.wrapping_add(shift));
        let &(ty, on_host) = known.and_then(|table| self.tables.get(&table)).ok_or_else(|| {
            refusal("has stored a trait object that none of the elements that it writes had")
        })?;
        self.pointers.push([site.wrapping_add(from), on_host]);
        Ok(ty)
    }

    fn handle(&mut self, _: usize, _: usize, _: usize, _: Handle) -> Result<bool> {
        unreachable!("written data has no handle, and a kernel can make none")
    }
}

/// The pointers that the host's copy of the `arrays` and of all that they own must get, each after its
/// address. `after` is the image, as the kernel has left it in the GPU's `block`.
///
/// # Safety
/// It has every written piece that is not direct.
pub(super) unsafe fn translate(
    plan: &CopyPlan,
    arena: &Arena,
    arrays: &[Written],
    block: usize,
    after: &Blob,
) -> Result<Vec<[usize; 2]>> {
    let mut pieces = Vec::from_iter(&arena.pieces);
    pieces.sort_by_key(|piece| (piece.offset, piece.bytes));
    let (image, tables, counted) =
        (after.start() as usize, &arena.found.tables, arena.found.counted.clone());
    let (seen, pointers) = Default::default();
    let mut walk =
        Walk::new(plan, Translation { pieces, block, image, tables, counted, seen, pointers });
    for &Written { extent, start, ty, count } in arrays {
        let at = image + arena.offset_of(extent, start);
        // SAFETY: safe code has left values of this type there.
        unsafe { walk.values(start.wrapping_sub(at), at, ty, count)? };
    }
    match walk.visitor.counted.values().all(|&count| count == 0) {
        true => Ok(walk.visitor.pointers),
        false => Err(refusal(
            "has changed how many `Arc`s its elements hold; it may only move them between elements",
        )),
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
