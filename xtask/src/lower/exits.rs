//! Hides from the assembler that a function never returns.
//!
//! The assembler lets a `.noreturn` function reuse the convergence barriers of its caller. Other
//! lanes of the warp may be waiting at one of those when a lane panics, and would never wake.

use crate::llvm::Module;

/// Removes `noreturn` from every function and call. An `exit` follows each such call anyway.
pub fn hide(module: &Module) {
    for function in module.functions() {
        function.unmark("noreturn");
        let calls = function.instructions().into_iter().filter(|it| it.is_call());
        calls.for_each(|call| call.unmark("noreturn"));
    }
}
