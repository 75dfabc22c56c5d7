//! `par_sort` and its kin.
#![allow(missing_docs, reason = "each method is rayon's of a like name")]

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, needs_drop};

use omp_device::chains::sources::Elements;
use omp_device::run::kernel::LoopSite;
use omp_device::run::program::Program;
use omp_device::sorting::merge::{self, CUTS, Merge, RUNS, TILES};
use omp_device::sorting::radix::{self, RadixKey, Scatter, Tally};
use omp_device::views::shape::Whole;
use rayon::slice::ParallelSliceMut;

use super::holds::Held;
use super::kernel::Kernel;
use super::par::Par;
use crate::api::array_types::ArraySink;
use crate::api::buffer::Buffer;
use crate::api::region::Region;
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;
use crate::backend::launch::Clauses;
use crate::backend::thread_pool;
use crate::base::error::Error;
use crate::base::unwind::{catch_in_kernel, or_raise, raise};
use crate::gpu::timeline;

/// An array, and the closure that gives each element's key, of the type `K`. A GPU's sorts are all stable,
/// and the host's if `STABLE`.
pub struct ByKey<'a, T, F, K, const STABLE: bool>(Held<'a, T, true>, F, PhantomData<K>);

/// The same, where an element is its own key.
pub struct ByOrder<'a, T, const STABLE: bool>(Held<'a, T, true>);

/// The same, with a closure that compares two elements.
pub struct ByComparison<'a, T, F, const STABLE: bool>(Held<'a, T, true>, F);

impl<'a, T: Send, const SLOT: usize> Par<Elements<'a, T, SLOT, true>, Held<'a, T, true>> {
    pub fn sort<const STABLE: bool>(self) -> ByOrder<'a, T, STABLE>
    where
        T: Ord,
    {
        ByOrder(self.holds)
    }

    pub fn sort_by<const STABLE: bool, F>(self, order: F) -> ByComparison<'a, T, F, STABLE>
    where
        F: Fn(&T, &T) -> Ordering + Sync + Copy,
    {
        ByComparison(self.holds, order)
    }

    pub fn sort_by_key<const STABLE: bool, F, K: Ord>(self, key: F) -> ByKey<'a, T, F, K, STABLE>
    where
        F: Fn(&T) -> K + Sync + Copy,
    {
        ByKey(self.holds, key, PhantomData)
    }
}

type On<'k, D, const N: usize> = Kernel<'k, D, N, false>;

/// The first choice for a sort: by the bytes of its keys.
pub trait ByRadix: Sized {
    #[track_caller]
    fn __omp_sort<D: LoopSite, const N: usize>(self, on: On<'_, D, N>);
}

impl<T: RadixKey + Copy + Send, const STABLE: bool> ByRadix for ByOrder<'_, T, STABLE> {
    fn __omp_sort<D: LoopSite, const N: usize>(self, on: On<'_, D, N>) {
        ByKey::<_, _, _, STABLE>(self.0, |element: &T| *element, PhantomData).__omp_sort(on);
    }
}

impl<T: Copy + Send, F, K: RadixKey, const STABLE: bool> ByRadix for ByKey<'_, T, F, K, STABLE>
where
    F: Fn(&T) -> K + Sync + Copy,
{
    fn __omp_sort<D: LoopSite, const N: usize>(mut self, on: On<'_, D, N>) {
        if const { size_of::<T>() > 0 && size_of::<T>() <= radix::MOST_BYTES } {
            let key = self.1;
            match on.target.is_gpu() {
                true => on.by_radix(&mut self.0, key),
                false => on.with_rayon::<T, STABLE>(&mut self.0, |a, b| key(a).cmp(&key(b))),
            }
        } else {
            ByKey::__omp_sort(&mut self, on);
        }
    }
}

impl<T: Ord + Send, const STABLE: bool> ByOrder<'_, T, STABLE> {
    /// The second choice.
    #[track_caller]
    pub fn __omp_sort<D: LoopSite, const N: usize>(&mut self, on: On<'_, D, N>) {
        on.by_merging::<T, STABLE>(&mut self.0, |a, b| a.cmp(b));
    }
}

impl<T: Send, F: Fn(&T) -> K + Sync + Copy, K: Ord, const STABLE: bool> ByKey<'_, T, F, K, STABLE> {
    /// The second choice.
    #[track_caller]
    pub fn __omp_sort<D: LoopSite, const N: usize>(&mut self, on: On<'_, D, N>) {
        let key = self.1;
        on.by_merging::<T, STABLE>(&mut self.0, move |a, b| key(a).cmp(&key(b)));
    }
}

impl<T: Send, F: Fn(&T, &T) -> Ordering + Sync + Copy, const STABLE: bool>
    ByComparison<'_, T, F, STABLE>
{
    #[track_caller]
    pub fn __omp_sort<D: LoopSite, const N: usize>(&mut self, on: On<'_, D, N>) {
        on.by_merging::<T, STABLE>(&mut self.0, self.1);
    }
}

/// The launches of one sort, between two arrays.
struct Passes<'a, D, const N: usize> {
    on: &'a On<'a, D, N>,
    region: Region,
    /// The array that has the elements, and the other.
    arrays: [Use<'a>; 2],
    words: Use<'a>,
}

impl<D: LoopSite, const N: usize> Passes<'_, D, N> {
    /// # Safety
    /// The kernel is one of a sort, which has these arrays.
    #[track_caller]
    unsafe fn launch(&mut self, kernel: impl Program, own: [Use<'_>; 2]) {
        let mut uses = self.on.uses.clone();
        uses[..2].clone_from_slice(&own);
        uses[2] = self.words.clone();
        // SAFETY: these are its slots.
        unsafe { self.region.launch_keyed(kernel, (Clauses::NONE, self.on.key), &uses) };
    }

    /// Runs a kernel that only reads the elements.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    #[track_caller]
    unsafe fn look(&mut self, kernel: impl Program) {
        // SAFETY: the caller answers for the kernel.
        unsafe { self.launch(kernel, [self.arrays[0].clone().reading(), Use::NONE]) };
    }

    /// Runs a kernel that moves them to the other array.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    #[track_caller]
    unsafe fn pass(&mut self, kernel: impl Program) {
        let [from, to] = self.arrays.clone();
        // SAFETY: the caller answers for the kernel.
        unsafe { self.launch(kernel, [from.reading(), to.overwriting()]) };
        self.arrays.reverse();
    }
}

impl<D: LoopSite, const N: usize> On<'_, D, N> {
    #[track_caller]
    fn with_rayon<T: Send, const STABLE: bool>(
        &self,
        held: &mut Held<'_, T, true>,
        order: impl Fn(&T, &T) -> Ordering + Sync,
    ) {
        let (elements, order) = (&mut *held.mapped, &order);
        let _span = timeline::on_host(D::SITE, elements.len() as u64);
        let sort = || {
            if STABLE { elements.par_sort_by(order) } else { elements.par_sort_unstable_by(order) }
        };
        or_raise(catch_in_kernel(D::SITE, || thread_pool::install(sort)));
    }

    /// Calls `sort` with the launches for `held` and so many zeroed `words`. It must leave the elements
    /// where they began. `sample` is one of its kernels.
    #[track_caller]
    fn with_passes<T>(
        &self,
        held: &mut Held<'_, T, true>,
        (sample, words): (impl Program, usize),
        sort: impl FnOnce(&mut Passes<'_, D, N>),
    ) {
        let (len, name, mut words) = (held.mapped.len(), held.name, Buffer::<u64>::zeroed(words));
        let run = |arrays: [&Mapped<'_, T, Whole, true>; 2]| {
            let (words, region) = (words.__omp_sink(), Region::on(self.target));
            let arrays = arrays.map(|array| array.usage(name));
            let mut passes = Passes { on: self, region, arrays, words: words.usage("status") };
            sort(&mut passes);
            passes.region.wait();
        };
        let plan = self.target.code_of(sample).and_then(|code| code.copy_plan);
        // SAFETY: each element of the spare is stored before it is read, and none is dropped.
        unsafe {
            if !needs_drop::<T>() && plan.is_none_or(|plan| !plan.covers(0)) {
                return run([&held.mapped, &Buffer::unset(len).__omp_sink()]);
            }
            // The runtime follows the pointers in both arrays, so both must have elements. And a failure
            // must not leave an owner twice in the user's.
            let elements = &mut *(&raw mut *held.mapped as *mut [MaybeUninit<T>]);
            let mut copies =
                [(); 2].map(|()| Vec::from_iter(elements.iter().map(|it| std::ptr::read(it))));
            let [a, b] =
                copies.each_mut().map(|copy| Mapped::over(copy.as_mut_ptr().cast(), Whole(len)));
            run([&a, &b]);
            drop((a, b));
            elements.swap_with_slice(&mut copies[0]);
        }
    }

    #[track_caller]
    fn by_radix<T: Copy, K: RadixKey>(
        &self,
        held: &mut Held<'_, T, true>,
        key: impl Fn(&T) -> K + Copy,
    ) {
        let len = held.mapped.len();
        if len < 2 {
            return;
        }
        // SAFETY: the elements are `Copy` and small, and each pass has the words.
        unsafe {
            let tally = Tally::<D, N, T, _>::new(len, 0, key);
            self.with_passes(held, (tally, radix::words::<T>(len)), |passes| {
                passes.look(tally);
                (0..radix::passes::<K>())
                    .for_each(|pass| passes.pass(Scatter::<D, N, T, _>::new(len, pass, key)));
            });
        }
    }

    #[track_caller]
    fn by_merging<T: Send, const STABLE: bool>(
        &self,
        held: &mut Held<'_, T, true>,
        order: impl Fn(&T, &T) -> Ordering + Sync + Copy,
    ) {
        let (len, size) = (held.mapped.len(), size_of::<T>());
        if len < 2 || size == 0 {
            return;
        } else if !self.target.is_gpu() {
            return self.with_rayon::<T, STABLE>(held, order);
        } else if size > merge::MOST_BYTES {
            let most = merge::MOST_BYTES;
            let problem = format_args!(
                "sorts elements of {size} bytes, but a GPU can sort {most}; sort their indices"
            );
            raise(Error::limit(D::SITE, problem));
        }
        let is_less = move |a: &T, b: &T| order(a, b).is_lt();
        let tiles = len.div_ceil(merge::tile_len::<T>());
        let merges = tiles.next_power_of_two().ilog2() as usize;
        // SAFETY: the elements are small enough, and there is a word for each tile.
        unsafe {
            // With an odd number of merges, the tiles move to the spare.
            let first = Merge::<D, N, T, _, TILES, true>::new(len, merges % 2, is_less);
            self.with_passes(held, (first, tiles), |passes| {
                let [own, spare] = passes.arrays.clone();
                passes.launch(
                    first,
                    [own, if merges % 2 == 1 { spare.overwriting() } else { Use::NONE }],
                );
                passes.arrays.rotate_left(merges % 2);
                for run in (0..merges).map(|merge| 1 << merge) {
                    passes.look(Merge::<D, N, T, _, CUTS, false>::new(len, run, is_less));
                    passes.pass(Merge::<D, N, T, _, RUNS, false>::new(len, run, is_less));
                }
            });
        }
    }
}
