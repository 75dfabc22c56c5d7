//! Cuts panics off where they enter the standard library, whose unwinding and formatting a GPU
//! cannot afford.

use crate::llvm::{Builder, Module, Value};
use crate::lower::analysis::graph::{Edge, Graph, Reach};
use crate::lower::analysis::names;
use omp_device::abi::symbols::{self, ABORT, FORMAT_PANIC, RECORD_FAULT};

/// Each entry point, and omp-device's stub for it. Other panics lead to one of these.
const STUBS: [(&str, &str); 19] = [
    ("core::panicking::panic_fmt", symbols::PANIC_FMT),
    ("core::panicking::panic_nounwind_fmt", symbols::PANIC_NOUNWIND_FMT),
    ("core::panicking::panic", symbols::PANIC_STR),
    ("core::option::expect_failed", symbols::PANIC_STR),
    ("std::panicking::begin_panic", symbols::PANIC_STR),
    ("core::result::unwrap_failed", symbols::UNWRAP_FAILED),
    ("core::panicking::panic_bounds_check", symbols::PANIC_BOUNDS_CHECK),
    ("core::slice::index::slice_index_fail", symbols::SLICE_INDEX_FAIL),
    ("core::panicking::assert_failed_inner", symbols::ASSERT_FAILED),
    ("__rustc::rust_begin_unwind", ABORT),
    ("std::panicking::panic_with_hook", ABORT),
    ("std::panicking::rust_panic_with_hook", ABORT),
    ("std::process::abort", ABORT),
    ("std::sys::pal::unix::abort_internal", ABORT),
    ("alloc::alloc::handle_alloc_error", ABORT),
    ("abort", ABORT),
    ("llvm.trap", ABORT),
    ("llvm.ubsantrap", ABORT),
    ("llvm.debugtrap", ABORT),
];

/// The stub that stands in for the function at `path`.
pub fn stub_for(path: &str) -> Option<&'static str> {
    STUBS.iter().find(|(entry, _)| *entry == path).map(|(_, stub)| *stub)
}

/// The stubs that `module` has.
pub fn stubs(module: &Module) -> impl Iterator<Item = Value> {
    STUBS.iter().filter_map(|(_, stub)| module.function(stub))
}

/// Aborts where an entry point's parameters are not its stub's, as they may not be in another
/// release of Rust.
pub fn check_signatures(module: &Module) {
    let Some(abort) = module.function(ABORT) else { return };
    for stub in stubs(module) {
        for call in
            stub.calls().into_iter().filter(|call| call.called_type() != stub.content_type())
        {
            Builder::before(call).call(abort, &[]);
            call.discard();
        }
    }
}

/// Whether anything in `module` records a failure. The optimiser may have made copies of the functions that
/// do, with longer names.
pub fn can_fail(module: &Module) -> bool {
    let records =
        |it: &Value| [RECORD_FAULT, FORMAT_PANIC].iter().any(|name| it.name().contains(name));
    module.functions().iter().any(|it| records(it) && !it.users().is_empty())
}

/// The functions that write a failure's record, as far as `module` has them.
pub fn reporters(module: &Module) -> Vec<Value> {
    Vec::from_iter([RECORD_FAULT, FORMAT_PANIC].iter().filter_map(|name| module.function(name)))
}

/// Removes the checks that a debug build puts into the [`reporters`] themselves, once those are inlined.
/// They cannot fail, and would make every kernel recursive.
pub fn trust_reporters(module: &Module) {
    let reporters = reporters(module);
    let calls = Vec::from_iter(reporters.iter().flat_map(|reporter| reporter.calls()));
    calls.into_iter().filter(|call| reporters.contains(&call.function())).for_each(Value::erase);
}

/// What `roots` need, along the edges that `follow` accepts. Stubs ignore a message's values, so
/// formatters count only if the code formats something for itself.
pub fn reach(graph: &Graph, roots: &[Value], follow: impl Fn(&Edge) -> bool) -> Reach {
    let mut skipped = false;
    let reach = graph.reach(roots.iter().copied(), |edge| {
        let is_formatter = edge.names_a_formatter();
        skipped |= is_formatter;
        !is_formatter && follow(edge)
    });
    let formats = |symbol: &Value| names::path_of(*symbol) == "core::fmt::write";
    if skipped && reach.symbols.iter().any(formats) {
        return graph.reach(roots.iter().copied(), follow);
    }
    reach
}

/// Detaches the formatters that `roots` will never call.
pub fn drop_formatters(module: &Module, roots: &[Value]) {
    // A null pointer would make the message's code undefined, and the optimiser would delete it.
    let byte = module.context().int(8);
    let nothing = module.add_variable("no_formatter", byte, 0, Some(byte.zero()));
    nothing.make_immutable();
    let graph = Graph::of(module);
    let reach = reach(&graph, roots, |_| true);
    let edges = reach.symbols.iter().flat_map(|&symbol| graph.edges(symbol));
    edges.filter(|edge| !reach.contains(edge.to)).for_each(|edge| edge.to.replace_uses(nothing));
}
