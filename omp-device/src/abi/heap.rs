//! The memory from which one launch allocates.

/// How many sizes of block there are: two for each power of two, up to 2^36 bytes.
pub const SIZE_CLASSES: usize = 64;

/// Every block's size and address are multiples of this.
pub const GRAIN: usize = 16;

/// The largest heap. A list's head counts grains in 32 bits.
pub const MAX_HEAP_BYTES: usize = 32 << 30;

/// A launch's heap. Its memory starts with words that are zero at first: how many bytes have been
/// cut off for blocks, and then the heads of the lists of free blocks. The blocks follow.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Heap {
    /// The address of that memory.
    pub start: usize,
    /// How many lists there are for each size; a power of two.
    pub lists: usize,
    /// The room for blocks.
    pub bytes: usize,
}

impl Heap {
    /// That of a kernel that does not allocate.
    pub const NONE: Self = Self { start: 0, lists: 0, bytes: 0 };

    /// The offset of the first list's head.
    pub const HEADS_AT: usize = 256;

    /// The offset of the first block.
    #[inline(always)]
    pub const fn blocks_at(&self) -> usize {
        Self::HEADS_AT.wrapping_add(self.lists.wrapping_mul(SIZE_CLASSES * size_of::<u64>()))
    }
}
