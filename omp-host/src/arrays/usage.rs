//! What a launch does with one array.

use std::ops::Range;

use omp_device::abi::Site;
use omp_device::sharing::array_reduction::Operator;
use omp_device::views::disjoint::Reach;

use super::coherence::Need;
use super::erased_array::ErasedArray;
use crate::base::error::Result;
use crate::base::log::Label;

/// How the host makes and joins private copies of a reduced array.
#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    pub clear: unsafe fn(*mut u8, usize),
    pub merge: unsafe fn(*mut u8, *const u8, usize),
}

/// How a launch uses the array in one slot.
#[derive(Clone)]
pub struct Use<'a> {
    /// `None` if the capture turned out to be a value.
    pub(crate) array: Option<&'a ErasedArray<'a>>,
    pub(crate) name: &'static str,
    pub(crate) window: Range<usize>,
    pub(crate) written: bool,
    pub(crate) overwritten: bool,
    /// Whether the kernel moves the elements out.
    pub(crate) is_taken: bool,
    /// Whether the kernel's result says how many of the elements it has overwritten.
    pub(crate) is_counted: bool,
    /// Whether it is a copy that goes when the launch has ended.
    pub(crate) is_temporary: bool,
    /// Whether a store reads the element, to drop it.
    pub(super) drops: bool,
    /// Every index is in one of these runs, unless there are none.
    pub(super) reach: &'a [Reach],
    pub(crate) reduction: Option<Reduction>,
}

impl<'a> Use<'a> {
    pub(crate) const NONE: Self = Self {
        array: None,
        name: "",
        window: 0..0,
        written: false,
        overwritten: false,
        is_taken: false,
        is_counted: false,
        is_temporary: false,
        drops: false,
        reach: &[],
        reduction: None,
    };

    pub(crate) fn of(
        array: &'a ErasedArray<'a>,
        name: &'static str,
        window: Range<usize>,
        written: bool,
    ) -> Self {
        Self { array: Some(array), name, window, written, ..Self::NONE }
    }

    /// Says where the kernel's indices fall. With `assigned`,
    /// every iteration stores to all of its run and reads none of it.
    ///
    /// # Safety
    /// That is true.
    pub unsafe fn reaching(self, reach: &'a [Reach], assigned: bool) -> Self {
        let dense = matches!(reach, [runs] if runs.are_dense());
        Self { reach, overwritten: assigned && dense && !self.drops, ..self }
    }

    /// Says that the kernel stores to every element and reads none.
    pub(crate) fn overwriting(self) -> Self {
        Self { overwritten: true, ..self }
    }

    /// Says that it stores only to as many as its result says.
    pub(crate) fn counted(self) -> Self {
        Self { is_counted: true, ..self }
    }

    /// Says that it only reads them.
    pub(crate) fn reading(self) -> Self {
        Self { written: false, ..self }
    }

    /// Says that the kernel reduces into the array, whose elements are `T`s, with `O`.
    pub(crate) fn reduced<T: Copy, O: Operator<T>>(self) -> Self {
        // SAFETY: the host back end passes that many elements of this array.
        let reduction = unsafe {
            Reduction {
                clear: |copy, len| {
                    (0..len).for_each(|i| copy.cast::<T>().add(i).write(O::identity()))
                },
                merge: |array, copy, len| {
                    let (array, copy) = (array.cast::<T>(), copy.cast::<T>());
                    (0..len).for_each(|i| *array.add(i) = O::combine(*array.add(i), *copy.add(i)));
                },
            }
        };
        Self { reduction: Some(reduction), ..self }
    }

    /// The elements that the iterations `part`, or all, can use, if that is known.
    pub(crate) fn reached(&self, part: Option<Range<u64>>) -> Option<Range<usize>> {
        let mut runs = self.reach.iter().map(|runs| runs.indices(part.clone()));
        let first = runs.next()??;
        let hull =
            runs.try_fold(first, |a, b| b.map(|b| a.start.min(b.start)..a.end.max(b.end)))?;
        let clip = |at: i128| at.clamp(self.window.start as i128, self.window.end as i128) as usize;
        Some(clip(hull.start)..clip(hull.end))
    }

    /// Makes what the loop uses of `array` current on the host, and gives the address of element 0.
    pub(crate) fn on_host(&self, array: &ErasedArray<'_>, site: &Site) -> Result<*mut u8> {
        if let Some(start) = array.untouched() {
            return Ok(start);
        }
        let need = self.need(array, site, None);
        Ok(array.storage().on_host(need.used, need.written)?.wrapping_add(need.extent.start))
    }

    /// What those iterations need of `array`, which is this use's.
    pub(crate) fn need(
        &self,
        array: &ErasedArray<'_>,
        site: &Site,
        part: Option<Range<u64>>,
    ) -> Need {
        let reached = self.reached(part);
        Need {
            extent: array.extent(),
            overwritten: self.overwritten && (reached.is_some() || self.reach.is_empty()),
            used: array.bytes_of(reached.unwrap_or(self.window.clone())),
            window: (!array.is_stored()).then(|| array.bytes_of(self.window.clone())),
            written: self.written,
            label: Label::at_site(site, self.name),
        }
    }
}
