//! The kernels that make a chain's items into a vector or a buffer.

use std::mem::{ManuallyDrop, MaybeUninit, transmute_copy};

use omp_device::chains::adaptors::Fold;
use omp_device::chains::chain::{Chain, Yield};
use omp_device::chains::compact::Compact;
use omp_device::chains::ends::Gather;
use omp_device::chains::sources::Output;
use omp_device::run::kernel::LoopSite;
use omp_device::views::shape::Whole;
use rayon::prelude::*;

use super::holds::{Held, Holds, Source};
use super::kernel::Kernel;
use super::par::{Par, pushed};
use crate::api::array_types::ArraySink;
use crate::api::buffer::Buffer;
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;
use crate::backend::launch::Clauses;
use crate::backend::thread_pool;
use crate::base::unwind::or_raise;

const NAME: &str = "the result";

/// A hold on room for `count` more elements in `vector`.
fn room<T>(vector: &mut Vec<T>, count: usize) -> Mapped<'_, T, Whole, true> {
    vector.reserve_exact(count);
    // SAFETY: the hold has the borrow, and a kernel only stores to them.
    unsafe { Mapped::over(vector.spare_capacity_mut().as_mut_ptr().cast(), Whole(count)) }
}

/// Moves the items of all `runs` to the end of `vector`. Many threads do that for many bytes, since the
/// first touch of each page takes most of the time.
fn concatenate<T: Send>(mut runs: Vec<Vec<T>>, vector: &mut Vec<T>) {
    const MANY_BYTES: usize = 1 << 20;
    let count = runs.iter().map(Vec::len).sum();
    vector.reserve_exact(count);
    if count * size_of::<T>() < MANY_BYTES {
        return runs.iter_mut().for_each(|run| vector.append(run));
    }
    let mut rest = vector.spare_capacity_mut();
    let places = Vec::from_iter(
        runs.iter().map(|run| rest.split_off_mut(..run.len()).expect("there is room")),
    );
    let fill = |(place, run): (&mut [MaybeUninit<T>], Vec<T>)| {
        place.iter_mut().zip(run).for_each(|(cell, item)| _ = cell.write(item));
    };
    thread_pool::install(|| places.into_par_iter().zip(runs).for_each(fill));
    // SAFETY: that many have been written.
    unsafe { vector.set_len(vector.len() + count) };
}

impl<T> Held<'_, T, true> {
    fn output(&self) -> Use<'_> {
        self.mapped.usage(self.name).overwriting()
    }
}

impl<D: LoopSite, const N: usize, const SPLITS: bool> Kernel<'_, D, N, SPLITS> {
    /// Whether the items of `C` can be stored straight into an array.
    fn can_store<C: Chain>(&self) -> bool {
        C::YIELD == Yield::One || C::YIELD == Yield::AtMostOne && self.target.is_gpu()
    }

    /// Stores the items, if they [can be](Self::can_store), and counts them.
    #[track_caller]
    fn store<C: Chain + Copy>(
        &self,
        par: Par<C, impl Holds>,
        to: Mapped<'_, C::Item, Whole, true>,
    ) -> usize {
        assert_eq!(to.len(), par.chain.positions());
        let (cells, held) = Source::new(self.target, NAME).keep(to);
        // SAFETY: the output has an element for each position, and is in slot 0.
        unsafe {
            if const { matches!(C::YIELD, Yield::One) } {
                self.sweep_into(par, Output(cells), &[held.output()]);
                return cells.count();
            } else if const { matches!(C::YIELD, Yield::AtMostOne) } {
                let kernel = Compact::<D, N, C>::new(par.chain, Output(cells));
                let mut status = Buffer::<u64>::zeroed(kernel.status_words());
                let status = status.__omp_sink();
                let own = [held.output().counted(), status.usage("status")];
                return self.launch((kernel, Clauses::NONE), par.holds, &own);
            }
        }
        unreachable!("the items cannot be stored")
    }

    /// The items in runs, where they cannot be stored.
    #[track_caller]
    fn runs<C: Chain<Item: Send> + Copy>(&self, par: Par<C, impl Holds>) -> Vec<Vec<C::Item>> {
        if const { matches!(C::YIELD, Yield::Any) }
            && let Some(gpu) = self.target.gpu
        {
            let positions = par.chain.positions();
            let size = positions.div_ceil(gpu.context.info.resident_threads() as usize).max(1);
            let (count, key, mut runs) = (positions.div_ceil(size), Some(self.key), Vec::new());
            let par =
                par.then(|chain| Fold { chain, count, size, key, start: Vec::new, add: pushed });
            let count = self.store(par, room(&mut runs, count));
            // SAFETY: that many have been stored.
            unsafe { runs.set_len(count) };
            return runs;
        }
        // SAFETY: the end takes any chain, whose arrays are on the host.
        let (runs, last) = *or_raise(unsafe { self.on_host(par.chain, Gather) });
        pushed(runs, last)
    }

    #[track_caller]
    pub(super) fn append<C: Chain<Item: Send> + Copy>(
        &self,
        par: Par<C, impl Holds>,
        vector: &mut Vec<C::Item>,
    ) {
        if const { !matches!(C::YIELD, Yield::One) } && !self.can_store::<C>() {
            return concatenate(self.runs(par), vector);
        }
        let positions = par.chain.positions();
        let count = self.store(par, room(vector, positions));
        // SAFETY: that many have been stored, and have come back when the hold ended.
        unsafe { vector.set_len(vector.len() + count) };
    }

    #[track_caller]
    pub(super) fn collect_into_any<C, B>(&self, par: Par<C, impl Holds>) -> B
    where
        C: Chain<Item: Send> + Copy,
        B: FromIterator<C::Item>,
    {
        if typeid::of::<B>() == typeid::of::<Buffer<C::Item>>() && self.can_store::<C>() {
            // SAFETY: `B` is that type, since a buffer's elements borrow nothing. They are stored before
            // they are read.
            unsafe {
                let mut buffer = Buffer::unset(par.chain.positions());
                buffer.len = self.store(par, buffer.__omp_sink());
                return transmute_copy(&ManuallyDrop::new(buffer));
            }
        }
        let mut vector = Vec::new();
        self.append(par, &mut vector);
        vector.shrink_to_fit();
        // For a `Vec`, this keeps the memory as it is.
        vector.into_iter().collect()
    }

    #[track_caller]
    pub(super) fn collect_halves<C, A: Send, B: Send>(
        &self,
        par: Par<C, impl Holds>,
    ) -> (Vec<A>, Vec<B>)
    where
        C: Chain<Item = (A, B)> + Copy,
    {
        if const { matches!(C::YIELD, Yield::One) } {
            let (count, mut halves) = (par.chain.positions(), (Vec::new(), Vec::new()));
            let (first, a) = Source::new(self.target, NAME).keep(room(&mut halves.0, count));
            let (second, b) = Source::new(self.target, NAME).keep(room(&mut halves.1, count));
            // SAFETY: each half has an element for each position, which comes back when its hold ends.
            unsafe {
                self.sweep_into(par, (Output(first), Output(second)), &[a.output(), b.output()]);
                drop((a, b));
                halves.0.set_len(count);
                halves.1.set_len(count);
            }
            halves
        } else {
            self.collect_into_any::<C, Vec<_>>(par).into_iter().unzip()
        }
    }
}
