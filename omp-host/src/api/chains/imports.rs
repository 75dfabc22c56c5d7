//! Keeps a program's imports from rayon in use, whose methods `#[target]` has replaced.
//!
//! Each call of a method of [`Imports`] finds rayon's trait if the program imports that. Otherwise it finds
//! the method of [`NotImported`]. None is ever run.
#![allow(missing_docs)]

use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer};
use rayon::iter::{Empty, empty};
use rayon::prelude::*;

pub struct Imports;
pub struct NotImported;

impl std::ops::Deref for Imports {
    type Target = NotImported;

    fn deref(&self) -> &NotImported {
        &NotImported
    }
}

impl NotImported {
    pub fn into_par_iter(&self) {}
    pub fn par_iter(&self) {}
    pub fn par_iter_mut(&self) {}
    pub fn opt_len(&self) {}
    pub fn with_min_len(&self, _: usize) {}
    pub fn as_parallel_slice(&self) {}
    pub fn as_parallel_slice_mut(&self) {}
    pub fn par_extend(&self, _: Imports) {}
}

impl ParallelIterator for Imports {
    type Item = ();

    fn drive_unindexed<C: UnindexedConsumer<()>>(self, consumer: C) -> C::Result {
        empty().drive_unindexed(consumer)
    }
}

impl IndexedParallelIterator for Imports {
    fn len(&self) -> usize {
        0
    }

    fn drive<C: Consumer<()>>(self, consumer: C) -> C::Result {
        empty().drive(consumer)
    }

    fn with_producer<C: ProducerCallback<()>>(self, callback: C) -> C::Output {
        empty().with_producer(callback)
    }
}

macro_rules! references {
    ($($type:ty),*) => {$(
        impl IntoParallelIterator for $type {
            type Iter = Empty<()>;
            type Item = ();

            fn into_par_iter(self) -> Empty<()> {
                empty()
            }
        }
    )*};
}
references!(&Imports, &mut Imports);

impl ParallelSlice<()> for Imports {
    fn as_parallel_slice(&self) -> &[()] {
        &[]
    }
}

impl ParallelSliceMut<()> for Imports {
    fn as_parallel_slice_mut(&mut self) -> &mut [()] {
        &mut []
    }
}

impl ParallelExtend<()> for Imports {
    fn par_extend<I: IntoParallelIterator<Item = ()>>(&mut self, _: I) {}
}

/// A call of this is the warning for a chain that is no kernel.
#[deprecated(
    note = "this chain stays on the host, because its function also has a `for` kernel; put `#[parallel]` on \
            its statement to offload it, or `#[host]` to keep it there"
)]
#[inline(always)]
pub fn stays_on_the_host() {}

/// Calls a method of each of rayon's traits, in code that never runs.
#[doc(hidden)]
#[macro_export]
macro_rules! __use_rayon_imports {
    () => {
        if false {
            use $crate::api::chains::imports::Imports;
            let _ = (
                Imports.into_par_iter(),
                Imports.par_iter(),
                Imports.par_iter_mut(),
                Imports.opt_len(),
            );
            let _ = (
                Imports.with_min_len(1),
                Imports.as_parallel_slice(),
                Imports.as_parallel_slice_mut(),
            );
            Imports.par_extend(Imports);
        }
    };
}
