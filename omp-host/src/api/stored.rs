//! What buffers and views both do, through a hold on their elements.

use omp_device::library::assign::Assign;
use omp_device::value::Value;
use omp_device::views::shape::Whole;

use super::region::Region;
use crate::arrays::coherence::Need;
use crate::arrays::mapped::Mapped;
use crate::backend::launch::Clauses;
use crate::base::error::Result;
use crate::base::log::Label;
use crate::base::unwind::or_raise;
use crate::gpu::devices::default_device;
use crate::gpu::waits::Waits;
use crate::queue::batch;

type Hold<'a, T, const MUTABLE: bool> = Mapped<'a, T, Whole, MUTABLE>;

#[track_caller]
pub(super) fn fill<T: Value>(to: Hold<'_, T, true>, value: T) {
    let (kernel, uses) = (Assign::fill(to.len(), value), [to.usage("to").overwriting()]);
    // SAFETY: that is the only slot that the kernel uses.
    unsafe { Region::new(true, None).launch(kernel, Clauses::NONE, &uses) }
}

#[track_caller]
pub(super) fn copy<T: Value>(to: Hold<'_, T, true>, from: Hold<'_, T, false>) {
    let (len, given) = (to.len(), from.len());
    assert!(len == given, "`copy_from` got {given} elements, but has room for {len}");
    let uses = [to.usage("to").overwriting(), from.usage("from")];
    // SAFETY: these are the kernel's slots.
    unsafe { Region::new(true, None).launch(Assign::<T, true>::copy(len), Clauses::NONE, &uses) }
}

#[track_caller]
pub(super) fn prefetch<T>(hold: Hold<'_, T, false>) {
    match default_device().gpu {
        Some(gpu) => {
            let need = need_of(&hold, "prefetch");
            or_raise(hold.array().storage().on_gpu(gpu, &need, &mut Waits::default()));
        }
        None => _ = hold.on_host(0..hold.len(), false),
    }
}

#[track_caller]
pub(super) fn wait<T>(hold: Hold<'_, T, false>) -> Result {
    or_raise(batch::settle());
    hold.array().storage().wait(hold.array().extent())
}

/// What `function` needs, which uses all of `hold` on a GPU.
#[track_caller]
pub(super) fn need_of<T, const MUTABLE: bool>(
    hold: &Hold<'_, T, MUTABLE>,
    function: &'static str,
) -> Need {
    let (extent, label) = (hold.array().extent(), Label::at_caller(function));
    Need { used: extent.clone(), extent, window: None, written: MUTABLE, overwritten: false, label }
}
