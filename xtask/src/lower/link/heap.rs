//! Points the standard library's calls of the allocator at *requests*, which are only declared.
//!
//! The program's own `#[global_allocator]` is thus left out. LLVM can remove a request whose block never
//! escapes, and the pass `heap` gives the rest to omp-device's allocator.

use omp_device::abi::symbols::{ALLOCATE, ALLOCATE_ZEROED, FREE, REALLOCATE};

use crate::llvm::{Module, Value};
use crate::lower::analysis::names;

/// Each function of the standard library, its request, and the function that serves that. Only the last
/// needs no heap.
pub const REQUESTS: [[&str; 3]; 4] = [
    ["__rustc::__rust_alloc", "request.allocate", ALLOCATE],
    ["__rustc::__rust_alloc_zeroed", "request.allocate_zeroed", ALLOCATE_ZEROED],
    ["__rustc::__rust_realloc", "request.reallocate", REALLOCATE],
    ["__rustc::__rust_dealloc", "request.free", FREE],
];

/// Whether `name` is that of a request.
pub fn is_request(name: &str) -> bool {
    REQUESTS.iter().any(|[_, request, _]| *request == name)
}

/// The requests in `module` that need a heap.
pub fn allocations(module: &Module) -> impl Iterator<Item = Value> {
    REQUESTS[..3].iter().filter_map(|[_, request, _]| module.function(request))
}

/// Makes the calls in `module` requests.
pub fn redirect(module: &Module) {
    for function in module.functions() {
        let path = names::path_of(function);
        if let Some([_, request, _]) = REQUESTS.iter().find(|[own, ..]| *own == path) {
            module.redirect(function, request);
        } else if path.starts_with("__rustc::__rust_no_alloc_shim") {
            function.calls().into_iter().for_each(Value::erase);
        }
    }
}
