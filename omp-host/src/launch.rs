//! One launch without its types, so that the back ends are compiled once.

use std::alloc::Layout;
use std::ops::Range;

use omp_device::abi::{Header, Identity, Site, Slot};
use omp_device::affine::Affine;
use omp_device::kernel::{Program, Share, Tiling, identify};
use omp_device::memory::Shape;
use omp_device::schedule::Schedule;
use omp_device::slice_reduction::Operator;

use crate::blob::Blob;
use crate::mapped::{Array, Mapped};
use crate::storage::Need;
use crate::trace::Label;

/// The values of a loop's clauses.
#[derive(Clone, Copy, Default)]
pub struct Clauses {
    /// `num_teams`.
    pub teams: Option<u64>,
    /// `num_threads`.
    pub threads: Option<u64>,
    /// `thread_limit`.
    pub thread_limit: Option<u64>,
    /// `schedule`.
    pub schedule: Option<Schedule>,
}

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
    pub(crate) array: Option<&'a Array<'a>>,
    pub(crate) name: &'static str,
    pub(crate) window: Range<usize>,
    pub(crate) written: bool,
    pub(crate) overwritten: bool,
    /// Every index is in one of these runs, unless there are none.
    reach: &'a [(Affine, usize)],
    pub(crate) reduction: Option<Reduction>,
}

impl<'a> Use<'a> {
    pub(crate) const NONE: Self = Self {
        array: None,
        name: "",
        window: 0..0,
        written: false,
        overwritten: false,
        reach: &[],
        reduction: None,
    };

    pub(crate) fn of(
        array: &'a Array<'a>,
        name: &'static str,
        window: Range<usize>,
        written: bool,
    ) -> Self {
        Self { array: Some(array), name, window, written, ..Self::NONE }
    }

    /// Says where the kernel's indices fall: each run starts at an index and has a width. With
    /// `assigned`, every iteration stores to all of its run and reads none of it.
    ///
    /// # Safety
    /// That is true.
    pub unsafe fn reaching(self, reach: &'a [(Affine, usize)], assigned: bool) -> Self {
        let dense = matches!(reach, [(index, width)] if index.is_dense(*width));
        Self { reach, overwritten: assigned && dense, ..self }
    }

    /// Says that the kernel stores to every element and reads none.
    pub(crate) fn overwriting(self) -> Self {
        Self { overwritten: true, ..self }
    }

    /// Says that the kernel reduces into the array with `O`. The hold gives the element's type.
    pub fn reduced<T: Copy, S: Shape, O: Operator<T>>(
        self,
        _: &Mapped<'_, T, S, true>,
        _: O,
    ) -> Self {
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
        let mut runs = self.reach.iter().map(|(index, width)| index.reach(*width, part.clone()));
        let first = runs.next()??;
        let hull =
            runs.try_fold(first, |a, b| b.map(|b| a.start.min(b.start)..a.end.max(b.end)))?;
        let clip = |at: i128| at.clamp(self.window.start as i128, self.window.end as i128) as usize;
        Some(clip(hull.start)..clip(hull.end))
    }

    /// What those iterations need of `array`, which is this use's.
    pub(crate) fn need(&self, array: &Array<'_>, site: &Site, part: Option<Range<u64>>) -> Need {
        let size = array.element.size();
        let bytes = |range: Range<usize>| range.start * size..range.end * size;
        let reached = self.reached(part);
        Need {
            overwritten: self.overwritten && (reached.is_some() || self.reach.is_empty()),
            used: bytes(reached.unwrap_or(self.window.clone())),
            // A buffer will be used again, so it gets all of its memory at once.
            window: bytes(if array.is_stored() { 0..array.len } else { self.window.clone() }),
            written: self.written,
            label: Label::at_site(site, self.name),
        }
    }
}

/// The operations of a kernel's type.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub identity: &'static Identity,
    pub site: &'static Site,
    pub layout: Layout,
    pub state: Layout,
    /// Runs a share of a kernel on this thread, and joins its results to a state.
    pub run: unsafe fn(*const u8, &Share, *mut u8),
    /// Runs a share, and stores its results in a state that need not be initialised.
    pub run_alone: unsafe fn(*const u8, &Share, *mut u8),
    /// Joins the second state to the first.
    pub combine: unsafe fn(*const u8, *mut u8, *const u8),
}

/// A kernel in memory.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub kind: Kind,
    pub start: *mut u8,
}

// SAFETY: threads share a kernel only to read it, and its captures are `Value`s.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

impl Kernel {
    pub fn header(self) -> *mut Header {
        self.start.cast()
    }

    pub fn slot(self, index: usize) -> *mut Slot {
        self.header().wrapping_add(1).cast::<Slot>().wrapping_add(index)
    }

    /// A copy of the kernel, which lasts as long as the blob.
    ///
    /// # Safety
    /// The kernel is alive.
    pub unsafe fn duplicate(self) -> (Self, Blob) {
        // SAFETY: the caller's promise.
        let blob = unsafe { Blob::copy_of(self.start, self.kind.layout) };
        (Self { start: blob.start(), ..self }, blob)
    }
}

/// Everything that a back end needs to run a loop.
pub(crate) struct Launch<'a> {
    pub kernel: Kernel,
    pub trips: u64,
    pub tiling: Option<Tiling>,
    pub clauses: Clauses,
    pub uses: &'a [Use<'a>],
    /// The results, which start as those of no iterations.
    pub state: *mut u8,
}

// SAFETY: threads of a back end only read the launch, and `state` after they have been joined.
unsafe impl Sync for Launch<'_> {}

impl<'a> Launch<'a> {
    /// # Safety
    /// `uses` are those of the kernel's slots, in order.
    pub unsafe fn new<K: Program>(
        kernel: &'a mut K,
        clauses: Clauses,
        uses: &'a [Use<'a>],
        state: &'a mut K::State,
    ) -> Self {
        unsafe fn run<K: Program>(kernel: *const u8, share: &Share, state: *mut u8) {
            // SAFETY: the back end passes a `K` that it has filled, and a state of its own.
            unsafe {
                let part = (*kernel.cast::<K>()).run_on_host(share);
                combine::<K>(kernel, state, (&raw const part).cast());
            }
        }
        unsafe fn run_alone<K: Program>(kernel: *const u8, share: &Share, state: *mut u8) {
            // SAFETY: the back end passes a `K` that it has filled, and room for a state.
            unsafe { state.cast::<K::State>().write((*kernel.cast::<K>()).run_on_host(share)) };
        }
        unsafe fn combine<K: Program>(kernel: *const u8, state: *mut u8, part: *const u8) {
            let state = state.cast::<K::State>();
            // SAFETY: the back end passes a `K` and two of its states.
            unsafe { *state = (*kernel.cast::<K>()).combine(*state, *part.cast()) };
        }
        let tiling = kernel.tiling();
        let kind = Kind {
            identity: identify::<K>(),
            site: K::SITE,
            layout: Layout::new::<K>(),
            state: Layout::new::<K::State>(),
            run: run::<K>,
            run_alone: run_alone::<K>,
            combine: combine::<K>,
        };
        let kernel = Kernel { kind, start: std::ptr::from_mut(kernel).cast() };
        // SAFETY: a program starts with its header.
        let header = unsafe { &mut *kernel.header() };
        let schedule = clauses.schedule.unwrap_or(Schedule::Auto);
        // A scalar reduction repeats bit for bit, so timing may not decide who adds what.
        header.schedule = if kind.state.size() > 0 { schedule.repeatable() } else { schedule };
        let state = std::ptr::from_mut(state).cast();
        Self { kernel, trips: header.end, tiling, clauses, uses, state }
    }

    pub fn site(&self) -> &'static Site {
        self.kernel.kind.site
    }

    /// Each array with its slot and use.
    pub fn arrays(&self) -> impl Iterator<Item = (usize, &'a Use<'a>, &'a Array<'a>)> + use<'a> {
        let slots = self.uses.iter().enumerate();
        slots.filter_map(|(slot, usage)| Some((slot, usage, usage.array?)))
    }

    /// Whether threads take iterations from a shared counter.
    pub fn is_on_demand(&self) -> bool {
        // SAFETY: the launch borrows its kernel.
        unsafe { (*self.kernel.header()).schedule }.is_on_demand()
    }
}
