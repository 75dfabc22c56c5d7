//! Removes the counters that coverage and profile-guided builds put into libraries. They are the
//! host's statics, so what runs on a GPU is not counted.

use crate::llvm::{Module, Opcode, Value};
use crate::lower::analysis::graph::closure;

/// What starts the names of counters, and of the bitmaps of conditions.
const VARIABLES: [&str; 2] = ["__profc_", "__profbm_"];

/// What starts the names of the functions that record a value.
const RECORDERS: &str = "__llvm_profile_instrument_";

fn is_address(value: &Value) -> bool {
    use Opcode::*;
    matches!(value.opcode(), Some(LLVMGetElementPtr | LLVMSelect | LLVMPHI))
}

/// Erases every access to a counter.
pub fn strip(module: &Module) {
    let is_counter = |variable: &Value| {
        let name = variable.name();
        VARIABLES.iter().any(|start| name.starts_with(start))
    };
    let counters = module.variables().into_iter().filter(is_counter);
    let addresses = closure(counters, |address| address.users().into_iter().filter(is_address));
    for address in addresses {
        for access in address.users().into_iter().filter(|user| user.address() == Some(address)) {
            if !access.ty().is_void() {
                access.replace_uses(access.ty().zero());
            }
            access.erase();
        }
    }
    let recorders = module.functions().into_iter().filter(|it| it.name().starts_with(RECORDERS));
    recorders.flat_map(Value::calls).for_each(Value::erase);
}
