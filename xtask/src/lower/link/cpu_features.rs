//! Answers "none" where code asks the CPU for its features, so that it takes its portable path.
//!
//! Such code keeps the answer in a static. A kernel's copy of that static stays empty, so the code
//! asks each time, and the optimiser works the answer out. A static counts as such a cache only if
//! it is one that is known here: the host might write any other.

use crate::llvm::{Module, Opcode, Place, Value};
use crate::lower::analysis::{constants, names};

/// The attribute of a function in which a question was answered.
const ASKS: &str = "asks-for-features";

/// The mark of a cache that has been made constant.
const FROZEN: &str = "feature.cache";

/// The attribute that keeps the features for which a function was compiled.
const NEEDS: &str = "host-features";

/// The features that every CPU of its kind has, by LLVM's names.
const BASELINE: [&str; 7] = ["fxsr", "sse", "sse2", "neon", "fp-armv8", "v8a", "outline-atomics"];

/// The CPUs that imply no other features.
const PLAIN_CPUS: [&str; 2] = ["x86-64", "generic"];

/// The standard library's cache, which is empty while it is zero.
const STD_CACHE: &str = "std_detect::detect::cache::CACHE";

/// The functions that give a set of features as bits.
const QUESTIONS: [&str; 3] = [
    "std_detect::detect::cache::detect_and_initialize",
    "cpufeatures::aarch64::getauxval_hwcap",
    "cpufeatures::aarch64::getauxval_hwcap2",
];

/// `AT_HWCAP` and `AT_HWCAP2`, for which `getauxval` does the same.
const CAPABILITIES: [u64; 2] = [16, 26];

/// How the paths of crates' own caches start and end.
const CACHES: [[&str; 2]; 2] =
    [["memchr::arch::x86_64::", "_raw::FN"], ["crc32fast::specialized::", "::detect::CACHE"]];

fn path_of(variable: Value) -> String {
    let path = names::path_of(variable);
    // The optimiser renames a private static when it takes it apart.
    path.trim_start_matches('<').trim_end_matches(".0").into()
}

/// Whether `cpufeatures::new!` declared `variable`, which it does in the crate that calls it. Beside
/// the name and the value, the proof is the function that fills it, whether that was inlined or not.
fn is_of_cpufeatures(variable: Value, module: &Module) -> bool {
    let path = path_of(variable);
    let Some(parent) = path.strip_suffix("::STORAGE") else { return false };
    let filler = format!("{parent}::init_get::init_inner");
    let mut stores = variable.users();
    stores.retain(|&user| is_store(user, variable));
    variable.initializer().is_some_and(|value| constants::bytes_of(module, value) == [u8::MAX])
        && (module.functions().into_iter().any(|function| names::path_of(function) == filler)
            || !stores.is_empty() && stores.iter().all(|store| asks(store.function())))
}

/// Makes the caches that `module` defines constant.
pub fn freeze_caches(module: &Module) {
    let is_open = |variable: &Value| variable.is_mutable() && !variable.is_declaration();
    for variable in module.variables().into_iter().filter(is_open) {
        let path = path_of(variable);
        if CACHES.iter().any(|[start, end]| path.starts_with(start) && path.ends_with(end))
            || is_of_cpufeatures(variable, module)
        {
            variable.make_immutable();
            variable.set_mark(FROZEN);
        }
    }
}

/// Whether `user` calls the method `name` of one of the standard library's atomics, on `variable`.
fn calls_method(user: Value, name: &str, variable: Value) -> bool {
    let Some(path) = user.callee().map(names::path_of) else { return false };
    let method = names::without_arguments(path.rsplit_once(">::").map_or(&path, |(_, last)| last));
    path.trim_start_matches('<').starts_with("core::sync::atomic::")
        && method.rsplit("::").next().is_some_and(|it| it.trim_start_matches("atomic_") == name)
        && user.arguments().first() == Some(&variable)
}

fn is_store(user: Value, variable: Value) -> bool {
    user.opcode() == Some(Opcode::LLVMStore) && user.address() == Some(variable)
        || calls_method(user, "store", variable)
}

fn is_load(user: Value, variable: Value) -> bool {
    user.opcode() == Some(Opcode::LLVMLoad) || calls_method(user, "load", variable)
}

/// Removes the stores to the caches of a linked program. One that is used for more than loads and
/// stores becomes mutable again, and so is refused.
pub fn drop_stores(module: &Module) {
    freeze_caches(module);
    for cache in module.variables().into_iter().filter(|&it| is_frozen(it)) {
        let (stores, others): (Vec<_>, Vec<_>) =
            cache.users().into_iter().partition(|&user| is_store(user, cache));
        if others.into_iter().all(|user| is_load(user, cache)) {
            stores.into_iter().for_each(Value::erase);
        } else {
            cache.make_mutable();
        }
    }
}

fn is_frozen(symbol: Value) -> bool {
    symbol.is_variable() && !symbol.is_mutable() && symbol.has_mark(FROZEN)
}

/// Whether `template` is `cpuid`, with no more than the moves that save `rbx`.
fn is_cpuid(template: &str) -> bool {
    let operations = template.split(['\n', ';']).filter_map(|line| line.split_whitespace().next());
    let is_move = |operation: &&str| operation.starts_with("mov") || operation.starts_with("xchg");
    operations.filter(|operation| !is_move(operation)).eq(["cpuid"])
}

fn is_question(call: Value, callee: Value) -> bool {
    if callee.is_assembly() {
        return is_cpuid(&callee.assembly());
    }
    let kind = || call.arguments().first()?.as_int();
    callee.name() == "getauxval" && kind().is_some_and(|kind| CAPABILITIES.contains(&kind))
}

/// Answers each question in `module`, which has no unwinding left, and notes what its functions need.
pub fn answer(module: &Module) {
    let is_listed = |function: &Value| QUESTIONS.contains(&names::path_of(*function).as_str());
    let mut calls =
        Vec::from_iter(module.functions().into_iter().filter(is_listed).flat_map(Value::calls));
    calls.extend(
        module.instructions().filter(|&it| it.callee().is_some_and(|to| is_question(it, to))),
    );
    for call in calls.into_iter().filter(|call| call.is_call() && !call.ty().is_void()) {
        call.function().add_text_attribute(Place::Whole, ASKS, "");
        call.replace(call.ty().zero());
    }
    // Its definition comes only with code that writes it, which is then refused.
    let is_cache = |it: &Value| it.is_declaration() && names::path_of(*it) == STD_CACHE;
    for cache in module.variables().into_iter().filter(is_cache) {
        let ty = cache.content_type();
        let empty = module.add_variable("no_features", ty, 0, Some(ty.zero()));
        empty.make_immutable();
        empty.set_alignment(8);
        cache.replace_uses(empty);
    }
    for function in module.definitions() {
        let is_plain = |cpu: String| PLAIN_CPUS.contains(&cpu.as_str());
        if function.text_attribute("target-cpu").is_some_and(is_plain)
            && let Some(features) = function.text_attribute("target-features")
        {
            function.add_text_attribute(Place::Whole, NEEDS, &features);
        }
    }
}

/// Whether a kernel that reaches `symbol` asks for the CPU's features.
pub fn asks(symbol: Value) -> bool {
    is_frozen(symbol) || symbol.is_function() && symbol.text_attribute(ASKS).is_some()
}

/// Whether `#[target_feature]` gives `function` a feature that `caller` cannot count on.
pub fn needs_more(function: Value, caller: Value) -> bool {
    let [needed, given] = [function, caller].map(|it| it.text_attribute(NEEDS).unwrap_or_default());
    let is_given = |name| BASELINE.contains(&name) || enabled(&given).any(|it| it == name);
    !enabled(&needed).all(is_given)
}

fn enabled(features: &str) -> impl Iterator<Item = &str> {
    features.split(',').filter_map(|feature| feature.strip_prefix('+'))
}
