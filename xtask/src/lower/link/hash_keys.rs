//! Lets a kernel make a `HashMap`, whose keys the standard library takes from a thread-local variable.

use omp_device::abi::symbols::HASH_KEYS;

use crate::llvm::{Builder, Module, Value};
use crate::lower::analysis::graph::{Edge, closure, mentions};
use crate::lower::analysis::names;

/// Whether `edge` gives that variable's handle to `LocalKey::with`. `RandomState::new` is inlined by then.
fn is_access(edge: &Edge) -> bool {
    let callee = edge.instruction.and_then(Value::callee).filter(|_| edge.to.is_variable());
    let path = callee.filter(|it| it.is_function()).map(names::path_of).unwrap_or_default();
    path.contains("LocalKey<") && names::without_arguments(&path).ends_with("::with")
}

/// Makes each such access a call of omp-device's stub, which gives fixed keys.
pub fn fix(module: &Module) {
    let is_keys = |it: &Value| {
        it.is_thread_local() && names::path_of(*it).contains("RandomState>::new::KEYS")
    };
    let users =
        |symbol| mentions(symbol).into_iter().filter(|edge| !is_access(edge)).map(|edge| edge.from);
    let handles = closure(module.variables().into_iter().filter(is_keys), users);
    for call in
        handles.into_iter().flat_map(mentions).filter(is_access).filter_map(|edge| edge.instruction)
    {
        let stub = module.declare(HASH_KEYS, call.ty().function(&[]));
        call.replace(Builder::before(call).call(stub, &[]));
    }
}
