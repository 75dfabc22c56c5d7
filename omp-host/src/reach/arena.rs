//! Lays out what a survey has found in one block, and makes the bytes of that.

use std::cmp::Reverse;
use std::mem::MaybeUninit;

use omp_device::abi::{ARRAY_ALIGN, VECTOR_ALIGN};

use super::buffers::Bytes;
use super::survey::{Change, Findings, KERNEL, Kind};
use super::walk::refusal;
use crate::base::error::Result;

/// A flat piece of this size goes to the GPU straight from where it is.
const DIRECT_BYTES: usize = 256 << 10;

/// Extents that overlap, and so must have one copy.
pub(super) struct Piece {
    pub start: usize,
    pub bytes: usize,
    /// Where it is in the block.
    pub offset: usize,
    align: u32,
    pub is_flat: bool,
    pub is_written: bool,
    pub is_open: bool,
}

impl Piece {
    /// Whether it is no part of the image.
    pub fn is_direct(&self) -> bool {
        self.is_flat && self.bytes >= DIRECT_BYTES
    }

    /// How far it starts after an address that is aligned for all that is in it.
    pub fn lead(&self) -> usize {
        self.start % self.align as usize
    }
}

/// A block that starts with an *image*: the small pieces and those with pointers. The others follow,
/// and then the leaves.
pub(super) struct Arena {
    pub found: Findings,
    pub pieces: Vec<Piece>,
    /// The piece of each extent.
    homes: Vec<u32>,
    pub image_bytes: usize,
    pub leaves_at: usize,
    pub bytes: usize,
}

impl Arena {
    pub fn new(found: Findings) -> Result<Self> {
        let extents = &found.extents;
        let mut order = Vec::from_iter(0..extents.len() as u32);
        if found.may_overlap {
            order.sort_by_key(|&at| {
                (extents[at as usize].start, Reverse(extents[at as usize].bytes))
            });
        }
        let (mut pieces, mut homes) =
            (Vec::<Piece>::with_capacity(order.len()), vec![0; order.len()]);
        for number in order {
            let it = &extents[number as usize];
            let overlaps = |last: &&mut Piece| {
                found.may_overlap && it.start + it.bytes.min(1) <= last.start + last.bytes
            };
            match pieces.last_mut().filter(overlaps) {
                Some(last) => {
                    last.bytes = last.bytes.max(it.start + it.bytes - last.start);
                    (last.align, last.is_flat) =
                        (last.align.max(it.align), last.is_flat & it.is_flat);
                    last.is_written |= it.is_written;
                    last.is_open |= it.is_open;
                }
                None => pieces.push(Piece {
                    start: it.start,
                    bytes: it.bytes,
                    offset: 0,
                    align: it.align,
                    is_flat: it.is_flat,
                    is_written: it.is_written,
                    is_open: it.is_open,
                }),
            }
            homes[number as usize] = pieces.len() as u32 - 1;
        }
        let image_bytes = place(&mut pieces, false, 0)?;
        let leaves_at = place(&mut pieces, true, image_bytes)?.next_multiple_of(VECTOR_ALIGN);
        let bytes = leaves_at + found.leaves.len();
        Ok(Self { found, pieces, homes, image_bytes, leaves_at, bytes })
    }

    /// The number of the piece that has `extent`.
    pub fn number_of(&self, extent: u32) -> usize {
        self.homes[extent as usize] as usize
    }

    pub fn piece_of(&self, extent: u32) -> &Piece {
        &self.pieces[self.number_of(extent)]
    }

    /// Where in the block the host's `address` is, which is in `extent`.
    pub fn offset_of(&self, extent: u32, address: usize) -> usize {
        let piece = self.piece_of(extent);
        piece.offset + (address - piece.start)
    }

    /// Writes the `image`, for a GPU that has the `block`, and each piece at what `address` gives for it and its
    /// number. The changes to the kernel are made too.
    ///
    /// # Safety
    /// What the survey has walked is still borrowed, and nothing else uses the kernel.
    pub unsafe fn pack(
        &self,
        image: &mut Bytes,
        block: usize,
        address: impl Fn(&Piece, usize) -> usize,
    ) {
        image.resize(self.image_bytes, MaybeUninit::uninit());
        let image = image.as_mut_ptr().cast::<u8>();
        // SAFETY: the pieces can be read, the image has room for them, and each site is in its extent.
        unsafe {
            for piece in self.pieces.iter().filter(|piece| !piece.is_direct() && piece.bytes > 0) {
                let to = image.add(piece.offset);
                to.copy_from_nonoverlapping(piece.start as *const u8, piece.bytes);
            }
            for &Change { extent, site, kind, value } in &self.found.changes {
                let to = match extent {
                    KERNEL => site as *mut u8,
                    _ => image.add(self.offset_of(extent, site)),
                };
                match kind {
                    // An empty array's pointer stays as its owner's does.
                    Kind::Address(target) if self.piece_of(target).bytes == 0 => {}
                    Kind::Address(target) => {
                        let number = self.number_of(target);
                        let piece = &self.pieces[number];
                        let value =
                            address(piece, number).wrapping_add(value.wrapping_sub(piece.start));
                        to.cast::<usize>().write_unaligned(value);
                    }
                    Kind::Leaf => {
                        to.cast::<usize>().write_unaligned(block + self.leaves_at + value)
                    }
                    Kind::Number(bytes) => {
                        to.copy_from_nonoverlapping(value.to_le_bytes().as_ptr(), bytes.into());
                    }
                }
            }
        }
    }
}

/// Gives offsets from `end` on to the pieces that are `direct`, or to the others, and gives the new end.
/// Each keeps the low bits of its address, and so the alignment of all that is in it.
fn place(pieces: &mut [Piece], direct: bool, mut end: usize) -> Result<usize> {
    for piece in pieces.iter_mut().filter(|piece| piece.is_direct() == direct) {
        let align = (piece.align as usize).max(VECTOR_ALIGN);
        if align > ARRAY_ALIGN {
            return Err(refusal(&format!(
                "has data that is aligned to more than {ARRAY_ALIGN} bytes"
            )));
        }
        // Loads of a large one are fastest if it starts a line of the cache.
        let lead = if direct { end.next_multiple_of(ARRAY_ALIGN) } else { end };
        piece.offset = lead + (piece.start.wrapping_sub(lead) & (align - 1));
        end = piece.offset + piece.bytes;
    }
    Ok(end)
}
