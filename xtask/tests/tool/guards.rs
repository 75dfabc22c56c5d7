//! What makes simple kernels fast, as far as their PTX shows it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::project::{Project, Run};

/// A kernel's module, and what `cargo omp ptx` says of it.
pub struct Kernel {
    pub ptx: String,
    summary: String,
}

/// The kernels of a fixture, by function, each in its fastest variant.
pub fn build(fixture: &str, options: &str) -> BTreeMap<String, Kernel> {
    variants(fixture, options).into_iter().collect()
}

/// Each variant of each kernel, the slowest first, with its function.
pub fn variants(fixture: &str, options: &str) -> Vec<(String, Kernel)> {
    let project = Project::new(fixture);
    let listing = project.omp(&format!("ptx --out-dir out {options}")).succeeds().stdout;
    let lines: Vec<_> = listing.lines().skip(1).map(str::trim).collect();
    let kernel = |pair: &[&str]| {
        let function = pair[0].split('$').next().unwrap().to_owned();
        (function, Kernel { ptx: project.read(pair[1]), summary: pair[0].into() })
    };
    lines.chunks(2).map(kernel).collect()
}

static KERNELS: LazyLock<BTreeMap<String, Kernel>> = LazyLock::new(|| build("guarded", ""));

/// The operations in a kernel's entry, such as `ld.global.f64`. What reports a panic lies outside.
fn operations(ptx: &str) -> Vec<&str> {
    let (_, entry) = ptx.split_once(".entry").unwrap();
    let lines = entry.lines().take_while(|line| *line != "}");
    let words =
        lines.filter_map(|line| line.split_whitespace().find(|word| !word.starts_with('@')));
    words.filter(|word| word.starts_with(char::is_lowercase) && !word.contains('$')).collect()
}

/// How many of a kernel's operations have all of these parts, such as `ld` and `v2`.
fn count(function: &str, parts: &[&str]) -> usize {
    let has_all =
        |operation: &&str| parts.iter().all(|part| operation.split('.').any(|own| own == *part));
    operations(&KERNELS[function].ptx).into_iter().filter(has_all).count()
}

#[test]
fn no_kernel_has_local_memory() {
    assert_eq!(KERNELS.len(), 12);
    for (function, Kernel { ptx, .. }) in &*KERNELS {
        assert!(!ptx.contains("__local_depot"), "`{function}` has local memory:\n{ptx}");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn no_kernel_spills() {
    for Kernel { summary, .. } in KERNELS.values() {
        assert!(summary.ends_with(" 0 B of stack, 0 B spilled"), "{summary}");
    }
}

#[test]
fn loads_and_stores_are_wide() {
    for (function, access) in [("triad", "ld"), ("triad", "st"), ("dot", "ld"), ("lengths", "ld")] {
        let wide = ["v2", "v4"].map(|width| count(function, &[access, "global", width]));
        assert_ne!(wide, [0, 0], "`{function}` has no wide `{access}`:\n{}", KERNELS[function].ptx);
    }
}

#[test]
fn inputs_come_through_the_read_only_cache() {
    for function in ["triad", "dot", "stencil", "lengths", "scatter"] {
        assert!(count(function, &["ld", "global", "nc"]) > 0, "{}", KERNELS[function].ptx);
    }
}

#[test]
fn atomic_additions_are_single_instructions() {
    for function in ["scatter", "scatter_by_variant"] {
        let ptx = &KERNELS[function].ptx;
        let native = ["atom", "red"].map(|kind| count(function, &[kind, "global", "add", "f64"]));
        assert!(native[0] + native[1] >= 3 && count(function, &["cas"]) == 0, "{ptx}");
    }
}

#[test]
fn only_fast_math_fuses() {
    assert!(count("fast_triad", &["fma"]) > 0, "{}", KERNELS["fast_triad"].ptx);
    // The assembler may fuse a `mul` that does not say how it rounds.
    assert_eq!(count("triad", &["fma"]), 0);
    assert_eq!(count("triad", &["mul", "f64"]), count("triad", &["mul", "rn", "f64"]));
    assert!(count("triad", &["mul", "f64"]) > 0);
}

#[test]
fn only_fast_math_approximates() {
    for float in ["f32", "f64"] {
        let approximate = count("fast_roots", &["rsqrt", "approx", float]);
        assert!(approximate > 0, "{}", KERNELS["fast_roots"].ptx);
        assert!(count("roots", &["sqrt", "rn", float]) > 0, "{}", KERNELS["roots"].ptx);
        assert!(count("roots", &["div", "rn", float]) > 0, "{}", KERNELS["roots"].ptx);
    }
    assert_eq!(count("roots", &["approx"]), 0, "{}", KERNELS["roots"].ptx);
    // The other `f32` quotient and root are approximate too, and those of `f64` are not.
    for operation in ["div", "sqrt"] {
        let forms = [["approx", "f32"], ["rn", "f64"]];
        let counts = forms.map(|[how, float]| count("fast_roots", &[operation, how, float]));
        assert!(!counts.contains(&0), "{}", KERNELS["fast_roots"].ptx);
    }
}

#[test]
fn a_condition_on_both_sides_of_a_barrier_does_not_copy_it() {
    let barriers = |function| count(function, &["bar"]) + count(function, &["barrier"]);
    assert!(barriers("mirror_all") > 0);
    assert_eq!(barriers("mirror_some"), barriers("mirror_all"), "{}", KERNELS["mirror_some"].ptx);
}

#[test]
fn the_assembler_sees_that_a_panic_may_split_a_warp() {
    let ptx = &KERNELS["cap_positives"].ptx;
    assert!(ptx.contains("%lanemask_eq") && !ptx.contains(".noreturn"), "{ptx}");
    // Checks that depend on the lane need no disguise.
    assert!(!KERNELS["stencil"].ptx.contains("%lanemask_eq"), "{}", KERNELS["stencil"].ptx);
}

#[test]
fn a_kernel_that_reduces_and_formats_a_message_changes_no_other() {
    let together = build("guarded", "--features neighbours");
    assert_eq!(together.len(), KERNELS.len() + 1);
    for (function, alone) in &*KERNELS {
        assert_eq!(operations(&alone.ptx), operations(&together[function].ptx), "{function}");
    }
}
