//! Gives a kernel's [requests](crate::lower::link::heap) for memory to omp-device's allocator.

use anyhow::Result;
use omp_device::abi::ImageHeader;

use super::Unit;
use crate::llvm::{Module, Place, Value};
use crate::lower::link::heap::{REQUESTS, allocations};

/// Tells the optimiser what the requests are, so that it can remove some.
pub fn describe(module: &Module) {
    const NO_COUNT: u64 = u32::MAX as u64;
    // The bits of `allockind`.
    let [allocates, resizes, frees, unset, zeroed, aligned] = [1, 2, 4, 8, 16, 32];
    // Each request's kind, and which parameters are its size, its alignment and its old block.
    let facts = [
        (allocates | unset | aligned, Some(0), Some(1), None),
        (allocates | zeroed | aligned, Some(0), Some(1), None),
        (resizes | aligned, Some(3), Some(2), Some(0)),
        (frees, None, None, Some(0)),
    ];
    for ([_, request, _], (kind, size, align, old)) in REQUESTS.into_iter().zip(facts) {
        let Some(function) = module.function(request) else { continue };
        function.add_attribute(Place::Whole, "allockind", kind);
        function.add_text_attribute(Place::Whole, "alloc-family", "request");
        function.mark("nounwind");
        if let Some(size) = size {
            function.add_attribute(Place::Whole, "allocsize", size << 32 | NO_COUNT);
            ["noalias", "nonnull"]
                .into_iter()
                .for_each(|it| function.add_attribute(Place::Result, it, 0));
        }
        align.inspect(|&at| function.add_attribute(Place::Parameter(at), "allocalign", 0));
        old.inspect(|&at| function.add_attribute(Place::Parameter(at), "allocptr", 0));
    }
}

/// Serves the requests that are left. A kernel that only frees needs no allocator, since the host frees
/// what it has dropped.
pub fn attach(unit: &mut Unit) -> Result<()> {
    let module = unit.module;
    let allocates = allocations(module).any(|request| !request.users().is_empty());
    let mut is_changed = false;
    for [_, request, serves] in REQUESTS {
        is_changed |= module.function(serves).is_some();
        match module.function(request) {
            Some(request) if allocates => module.redirect(request, serves),
            request => request.into_iter().flat_map(Value::calls).for_each(Value::erase),
        }
        module.release(&[serves]);
    }
    unit.traits |= if allocates { ImageHeader::ALLOCATES } else { 0 };
    if is_changed { unit.machine.run(module, "globaldce") } else { Ok(()) }
}
