//! Makes the standard library's stable sort take all of its scratch from the heap.
//!
//! It tries a buffer of 4 KiB on the stack first. The driver would reserve that for every thread that could
//! run, which is a GiB on a large GPU.

use crate::llvm::{Builder, Module, Value};
use crate::lower::analysis::names;

/// Whether `function` gives that buffer as a slice.
fn gives_buffer(function: &Value) -> bool {
    let path = names::path_of(*function);
    path.trim_start_matches('<').starts_with("core::slice::sort::stable::AlignedStorage<")
        && path.ends_with("::as_uninit_slice_mut")
}

/// Makes that slice empty.
pub fn keep_off_the_stack(module: &Module) {
    let (context, len) = (module.context(), module.context().int(64).zero());
    let slice = context.structure(&[context.pointer(), len.ty()]);
    let calls = module.functions().into_iter().filter(gives_buffer).flat_map(Value::calls);
    for call in calls.filter(|call| call.ty() == slice) {
        let builder = Builder::before(call);
        let start = builder.with_field(slice.undefined(), 0, call.operand(0));
        call.replace(builder.with_field(start, 1, len));
    }
}
