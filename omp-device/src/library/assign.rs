//! The kernel behind `fill` and `copy_from`.

use crate::abi::{Header, Site, Slot, VECTOR_ALIGN};
use crate::machine::intrinsics;
use crate::run::producers::stop_if_a_producer_failed;
use crate::run::program::{Program, Share};
use crate::value::Value;
use crate::value::sealed::trusted;

/// As many bytes as the widest load takes. They may be padding.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Vector(std::mem::MaybeUninit<[u32; 4]>);

/// Sets each element of slot 0. With `COPIES` it gets that of slot 1, and else a value.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Assign<T, const COPIES: bool> {
    header: Header,
    slots: [Slot; 2],
    len: usize,
    value: Option<T>,
}

impl<T: Value> Assign<T, true> {
    /// A copy of `len` elements.
    pub fn copy(len: usize) -> Self {
        Self::new(len, None)
    }
}

impl<T: Value> Assign<T, false> {
    /// Sets `len` elements to `value`.
    pub fn fill(len: usize, value: T) -> Self {
        Self::new(len, Some(value))
    }
}

impl<T: Value, const COPIES: bool> Assign<T, COPIES> {
    /// The elements of one iteration: those of a vector, if they fill it.
    const GROUP: usize = match size_of::<T>() {
        size @ (1 | 2 | 4 | 8) => VECTOR_ALIGN / size,
        _ => 1,
    };

    fn new(len: usize, value: Option<T>) -> Self {
        let header = Header { end: len.div_ceil(Self::GROUP) as u64, ..Header::BLANK };
        Self { header, slots: [Slot::BLANK; 2], len, value }
    }

    /// Runs the iterations of `worker`, of so many `workers`.
    ///
    /// # Safety
    /// The slots are filled, and each worker makes this call once.
    #[inline(always)]
    unsafe fn work(&self, [to, from]: [*mut T; 2], worker: usize, workers: usize) {
        let is_aligned = Self::GROUP > 1 && (to.addr() | from.addr()) % VECTOR_ALIGN == 0;
        let vectors = if is_aligned { self.len / Self::GROUP } else { 0 };
        // SAFETY: both arrays have `len` elements, and workers differ modulo their number.
        unsafe {
            let element = |at| if COPIES { *from.add(at) } else { self.value.unwrap_unchecked() };
            let mut at = worker;
            while at < vectors {
                let mut vector = Vector(std::mem::MaybeUninit::uninit());
                match COPIES {
                    true => vector = *from.cast::<Vector>().add(at),
                    false => (0..Self::GROUP)
                        .for_each(|cell| (&raw mut vector).cast::<T>().add(cell).write(element(0))),
                }
                to.cast::<Vector>().add(at).write(vector);
                at = at.wrapping_add(workers);
            }
            let mut at = vectors.wrapping_mul(Self::GROUP).wrapping_add(worker);
            while at < self.len {
                to.add(at).write(element(at));
                at = at.wrapping_add(workers);
            }
        }
    }
}

// SAFETY: `Assign` is `repr(C)`, and starts with its header and its slots.
unsafe impl<T: Value, const COPIES: bool> Program for Assign<T, COPIES> {
    const SITE: &'static Site = &Site::new(
        if COPIES { "copy_from" } else { "fill" },
        (file!(), line!(), 1),
        Site::ONLY_KERNEL,
        0,
    );
    type State = ();

    fn identity(&self) {}

    fn combine(&self, (): (), (): ()) {}

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        let to = intrinsics::array(self.slots[0].base, 0, false, size_of::<T>());
        let from = intrinsics::array(self.slots[1].base, 1, true, size_of::<T>());
        let threads = intrinsics::threads_x() as usize;
        let first = (intrinsics::block() as usize).wrapping_mul(threads);
        let worker = first.wrapping_add(intrinsics::thread_x() as usize);
        let workers = (intrinsics::blocks() as usize).wrapping_mul(threads);
        // SAFETY: the runtime has filled the header and the slots, and each thread is one worker.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            self.work([to.cast(), from.cast()], worker, workers);
        }
    }

    unsafe fn run_on_host(&self, share: &Share) {
        // The simulator asks for all of its threads at once, however many there are.
        let end = if share.logical { self.header.end } else { share.range.end };
        let [first, end] =
            [share.range.start, end].map(|at| self.len.min(at as usize * Self::GROUP));
        let [to, from] = self.slots.map(|slot| slot.base.cast::<T>().wrapping_add(first));
        // SAFETY: the runtime has mapped these elements, and shares are disjoint.
        unsafe {
            match self.value {
                Some(value) => (0..end - first).for_each(|at| to.add(at).write(value)),
                None => to.copy_from_nonoverlapping(from, end - first),
            }
        }
    }
}

trusted!([T, const COPIES: bool] Assign<T, COPIES>);
