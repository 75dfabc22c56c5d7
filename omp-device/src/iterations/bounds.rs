//! Checks a range against a slice's length.

use std::ops::{Bound, Range, RangeBounds};

use crate::abi::RANGE_OUT_OF_BOUNDS;
use crate::machine::fail::fail;

/// `bounds` as a range, which must lie inside `0..len`.
#[inline(always)]
#[track_caller]
pub(crate) fn resolve(bounds: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match bounds.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match bounds.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        fail(RANGE_OUT_OF_BOUNDS, "", [start, end, len]);
    }
    start..end
}
