//! What a GPU cannot do stops the build, with an error that leads to the cause.

use std::sync::LazyLock;

use crate::project::{Project, Run, assert_has};

const SOURCE: &str = include_str!("../fixtures/refused/src/main.rs");

/// The compiler's messages, as cargo passes them to an editor.
static ERRORS: LazyLock<Vec<serde_json::Value>> = LazyLock::new(|| {
    let built = Project::new("refused").omp("build --message-format=json").exits_with(101);
    let lines = built.stdout.lines().map(|line| serde_json::from_str(line).unwrap());
    let messages = lines.map(|mut line: serde_json::Value| line["message"].take());
    messages.filter(|message| message["level"] == "error").collect()
});

/// The number of the line that ends in `// <- marker`.
fn line(marker: &str) -> usize {
    SOURCE.lines().position(|line| line.ends_with(&format!("// <- {marker}"))).unwrap() + 1
}

fn errors_of(function: &str) -> Vec<&'static serde_json::Value> {
    let kernel = format!("the loop in `{function}` at src/main.rs:");
    ERRORS.iter().filter(|error| error["rendered"].as_str().unwrap().contains(&kernel)).collect()
}

#[track_caller]
fn check(function: &str, problem: &str, remedy: &str) {
    let [error] = errors_of(function)[..] else {
        let all: String = ERRORS.iter().filter_map(|error| error["rendered"].as_str()).collect();
        panic!("`{function}` must have exactly one of these errors:\n{all}");
    };
    let (place, marker) =
        (format!("--> src/main.rs:{}:", line(function)), format!("<- {function}"));
    let pieces =
        ["error: a kernel cannot ", problem, &place, &marker, "= note:", "= help:", remedy];
    assert_has(error["rendered"].as_str().unwrap(), &pieces);
    assert_eq!(error["spans"][0]["line_start"], line(function));
}

macro_rules! refused {
    ($($function:ident: $problem:literal, $remedy:literal;)*) => {$(
        #[test]
        fn $function() {
            check(stringify!($function), $problem, $remedy);
        }
    )*};
}

refused! {
    threads: "use rayon's threads", "write `iter` for `par_iter`";
    entropy: "get random numbers", "`omp::rng()`";
    seed: "get random numbers", "`omp::rng()`";
    nested: "call the operating system", "before or after the loop";
    through_dyn: "call the operating system", "before or after the loop";
    generic: "call the operating system", "before or after the loop";
    printing: "do I/O", "`omp::println!`";
    file: "do I/O", "before or after the loop";
    clock: "call the operating system", "before or after the loop";
    sleep: "call the operating system", "before or after the loop";
    static_mut: "the mutable static `refused::SCALE`", "copy its value";
    static_atomic: "the mutable static `refused::CALLS`", "`#[atomic]`";
    lock: "the mutable static `refused::TOTAL`", "`reduction`";
    thread_local: "use a thread-local", "copy its value";
    cycle: "`refused::RING`, which refers to itself", "indices";
    foreign: "`rand`, which is not written in Rust", "nohost";
    chosen_by_types: "`rand`, which is not written in Rust", "nohost";
    assembly: "run inline assembly", "nohost";
    intrinsic: "the CPU intrinsic `llvm.x86.rdtsc`", "nohost";
    unasked: "the CPU intrinsic `llvm.x86.bmi.bextr.32`", "nohost";
    like_a_cache: "the mutable static `refused::like_a_cache::STORAGE`", "copy its value";
    in_a_crate: "use a thread-local", "inside the crate `fastrand`";
    chosen_by_features: "capture a `Cipher`", "make that value inside the loop";
    captured: "capture a `Label` whose field `text` is a `Mutex<u32>`", "only the fields";
    element: "field `Some.0.1.text` is a `Mutex<u32>`", "only the fields";
    closure: "a closure whose variable `table` is a `BTreeMap<u32, u32", "a `HashMap`";
    open_files: "field `0[_]` is a `File`", "only the fields";
    object: "array of `alloc::boxed::Box<(dyn core::ops::function::Fn<", "declare_target";
    result: "capture a `&str`", "store an index";
    function_pointer: "capture a `fn(u32) -> u32`", "store an index";
}

#[test]
fn an_error_gives_each_line_on_the_way() {
    let at = |marker| format!("src/main.rs:{}:", line(marker));
    let way = [&at("loop"), &at("body"), &at("outer"), "in `outer`", &at("nested"), "in `inner`"];
    assert_has(errors_of("nested")[0]["children"][0]["message"].as_str().unwrap(), &way);
}

#[test]
fn what_a_kernel_does_not_reach_is_accepted() {
    assert!(errors_of("only_a_field").is_empty() && errors_of("ruled_out_by_types").is_empty());
    assert!(errors_of("detection").is_empty());
    let is_refusal = |error: &&serde_json::Value| {
        error["message"].as_str().unwrap().starts_with("a kernel cannot")
    };
    assert_eq!(ERRORS.iter().find(|error| !is_refusal(error)), None);
}

#[test]
fn a_toolchain_without_a_usable_llvm_is_named() {
    let project = Project::new("vector-add");
    let script = r#"[ "$1" = --print=sysroot ] && dirname "$0" && exec rustc --print=target-libdir
        exec rustc "$@""#;
    let rustc = project.script("toolchain/rustc", script);
    let check = |problem| {
        let omp = |arguments| {
            let mut command = project.omp(arguments);
            command.env("RUSTC", &rustc).env_remove("CARGO_OMP_LLVM");
            command
        };
        let build = omp("build").exits_with(101);
        assert_has(&build.stderr, &["error: this Rust toolchain", problem, "from rustup"]);
        assert!(!build.stderr.contains("panicked"), "{}", build.stderr);
        let doctor = omp("doctor").exits_with(1);
        assert_has(&doctor.stdout, &["FAIL  libLLVM", problem, "help: install"]);
    };
    let install = |source| {
        project.write("llvm.c", source);
        project.command("cc", "-shared -fPIC llvm.c -o toolchain/lib/libLLVM.so.19").succeeds();
    };
    check("has no libLLVM");
    project.write("toolchain/lib/libLLVM.so.19", "not a library");
    check("cannot be loaded");
    install("");
    check("cannot write PTX");
    install("void LLVMInitializeNVPTXTarget() {} void LLVMGetVersion(int *major) { *major = 19; }");
    check("has LLVM 19");
}
