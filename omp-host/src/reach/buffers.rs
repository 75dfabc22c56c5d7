//! The host's buffers for packing an arena. Fresh pages cost more than the packing, so they are kept.

use std::mem::MaybeUninit;

use super::survey::Change;
use crate::gpu::Gpu;

/// Larger ones are freed.
const MOST_BYTES: usize = 1 << 30;

/// Bytes that may be padding.
pub(super) type Bytes = Vec<MaybeUninit<u8>>;

#[derive(Default)]
pub(super) struct Buffers {
    pub changes: Vec<Change>,
    pub leaves: Bytes,
    pub image: Bytes,
}

impl Buffers {
    /// Empty ones, which an earlier launch on `gpu` may have left.
    pub fn take(gpu: &Gpu) -> Box<Self> {
        gpu.packing.lock().take().and_then(|spare| spare.downcast().ok()).unwrap_or_default()
    }

    /// Leaves them to the next.
    pub fn give_back(mut self: Box<Self>, gpu: &Gpu) {
        if size_of_val(&*self.changes) + self.leaves.len() + self.image.len() <= MOST_BYTES {
            self.changes.clear();
            self.leaves.clear();
            self.image.clear();
            *gpu.packing.lock() = Some(self);
        }
    }
}
