//! `a[start..][within]` as one index, so that an iteration takes only its own part.

use std::ops::{Range, RangeInclusive, RangeTo, RangeToInclusive};

/// The index in an array of what is `within` its elements from `start` on.
#[inline(always)]
pub fn after<Ix: Relative>(start: usize, within: Ix) -> Ix::Absolute {
    within.after(start)
}

/// An index that [`after`] can move.
#[diagnostic::on_unimplemented(
    message = "an iteration cannot own the elements `{Self}` of an array that the loop writes",
    note = "give the range an end, as in `a[i * n..][..n]`"
)]
pub trait Relative {
    /// The moved index.
    type Absolute;
    /// Moves it. An index that would overflow stays out of bounds.
    fn after(self, start: usize) -> Self::Absolute;
}

macro_rules! relative {
    ($($type:ty => $absolute:ty, |$index:ident, $start:ident| $value:expr;)*) => {$(
        impl Relative for $type {
            type Absolute = $absolute;

            #[inline(always)]
            fn after(self, $start: usize) -> $absolute {
                let $index = self;
                $value
            }
        }
    )*};
}

relative! {
    usize => usize, |index, start| start.saturating_add(index);
    Range<usize> => Range<usize>, |range, start| range.start.after(start)..range.end.after(start);
    RangeTo<usize> => Range<usize>, |range, start| start..range.end.after(start);
    RangeInclusive<usize> => RangeInclusive<usize>,
        |range, start| range.start().after(start)..=range.end().after(start);
    RangeToInclusive<usize> => RangeInclusive<usize>, |range, start| start..=range.end.after(start);
}
