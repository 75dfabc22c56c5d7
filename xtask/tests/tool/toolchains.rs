//! Compilers and libraries that differ from the tool's own, and machines that it cannot serve.

use std::path::PathBuf;

use crate::project::{Project, Run, assert_has, copy, repository};

/// The libLLVM that the tool finds.
fn llvm(project: &Project) -> PathBuf {
    let report = project.omp("doctor").outcome().stdout;
    let line = report.lines().find_map(|line| line.strip_prefix("ok    libLLVM: ")).unwrap();
    line.split_once(" writes PTX").unwrap().0.into()
}

/// A library in the project that is that one, but claims to be of this `major` version.
fn llvm_of_version(project: &Project, major: u32) -> PathBuf {
    let (real, name) = (llvm(project), format!("libLLVM-{major}.so"));
    project.write("version.c", &format!("void LLVMGetVersion(int *major) {{ *major = {major}; }}"));
    let mut compiler = project.command("cc", "-shared -fPIC version.c -Wl,--no-as-needed -o");
    compiler.arg(project.path(&name)).arg(&real).args(["-Xlinker", "-rpath", "-Xlinker"]);
    compiler.arg(real.parent().unwrap()).succeeds();
    project.path(&name)
}

#[test]
fn an_untested_llvm_gets_a_warning() {
    let project = Project::new("vector-add");
    assert!(!project.omp("build").succeeds().stderr.contains("warning"));
    let newer = llvm_of_version(&project, 99);
    let built = project.omp("build").env("CARGO_OMP_LLVM", &newer).succeeds();
    assert_has(&built.stderr, &["warning: this Rust toolchain has LLVM 99", "tested only up to"]);
    let report = project.omp("doctor").env("CARGO_OMP_LLVM", &newer).outcome().stdout;
    assert_has(&report, &["ok    libLLVM", "warning: this Rust toolchain has LLVM 99"]);
}

#[test]
fn a_distributions_llvm_is_the_one_that_rustc_links() {
    let project = Project::new("vector-add");
    let linked = llvm_of_version(&project, 98);
    project.write("sysroot/lib/libLLVM-14.so", "another package's");
    project.write("sysroot/bin/rustc.c", "int main(void) {}");
    let compiler = "sysroot/bin/rustc.c -o sysroot/bin/rustc -Wl,--no-as-needed -L. -lLLVM-98";
    project
        .command("cc", compiler)
        .args(["-Xlinker", "-rpath", "-Xlinker"])
        .arg(project.path(""))
        .succeeds();
    let script = r#"[ "$1" = --version ] && exec rustc "$@"; echo "$PWD/sysroot"; rustc --print=target-libdir"#;
    let mut doctor = project.omp("doctor");
    doctor.env("RUSTC", project.script("bin/rustc", script)).env_remove("CARGO_OMP_LLVM");
    assert_has(&doctor.outcome().stdout, &[&format!("ok    libLLVM: {}", linked.display())]);
}

#[test]
fn without_a_usable_llvm_only_the_tools_own_build_fails() {
    let project = Project::new("vector-add");
    project.omp("init").succeeds();
    let (older, absent) = (llvm_of_version(&project, 14), project.path("absent"));
    for (library, reason) in [(older, "has LLVM 14"), (absent, "names no file")] {
        let refused = project.omp("build").env("CARGO_OMP_LLVM", &library).exits_with(101);
        assert_has(&refused.stderr, &["error: ", reason, "plain `cargo build`"]);
        let mut plain = project.cargo("run");
        plain.env("CARGO_TARGET_DIR", crate::project::target().join("omp"));
        let ran = plain.env("CARGO_OMP_LLVM", &library).succeeds();
        assert_has(&ran.stderr, &["warning: ", reason, "ran on the host"]);
        assert_has(&ran.stdout, &["[11.0, 22.0, 33.0]"]);
    }
}

#[test]
fn another_target_is_compiled_as_by_plain_cargo() {
    let project = Project::new("vector-add");
    let arguments = "main.rs --emit=link --target=aarch64-apple-darwin --extern=omp=libomp-1.rlib";
    let mut compile = project.wrapper(project.script("bin/rustc", r#"echo "$@""#));
    let compiled = compile.args(arguments.split(' ')).succeeds();
    assert_eq!(compiled.stdout.trim(), arguments);
    assert_has(&compiled.stderr, &["warning: cannot offload from `aarch64-apple-darwin`"]);
    let refused = compile.env("CARGO_OMP_ASKED", "1").exits_with(1);
    assert_has(&refused.stderr, &["error: cannot offload from"]);
}

#[test]
fn without_debug_information_the_pointer_check_fails() {
    let project = Project::new("vector-add");
    let arguments = project.rustc_arguments();
    for level in ["none", "line-tables-only", "limited"] {
        let rustc = project.script("bin/rustc", &format!(r#"exec rustc "$@" -Cdebuginfo={level}"#));
        let errors = project.wrapper(rustc).args(&arguments).exits_with(1).stderr;
        assert_has(&errors, &["cannot check the loop at src/main.rs:9:5 for pointers"]);
    }
}

#[test]
fn a_library_of_other_sources_is_refused() {
    let project = Project::new("vector-add");
    let parts =
        "Cargo.toml README.md benches src omp-device omp-host omp-macros omp-settings xtask";
    let other = tempfile::tempdir().unwrap();
    parts.split(' ').for_each(|part| copy(&repository().join(part), &other.path().join(part)));
    let root = other.path().join("omp-device/src/lib.rs");
    let changed = std::fs::read_to_string(&root).unwrap() + "const _: () = ();\n";
    std::fs::write(root, changed).unwrap();
    project.edit("Cargo.toml", &format!("{:?}", repository()), &format!("{:?}", other.path()));
    let errors = project.omp("build").exits_with(101).stderr;
    assert_has(&errors, &["does not match the program's version of omp-offload"]);
}
