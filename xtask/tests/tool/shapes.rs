//! A workspace with libraries, a build script, a macro, C code, tests, a benchmark and a cdylib.

use std::process::Command;

use object::{Object, ObjectSection};

use crate::project::{Project, Run, assert_has, target};

/// The program's kernels, and what each multiplies by.
const KERNELS: [(&str, &str); 8] = [
    ("own", "1000001"),
    ("generic", "1000002"),
    ("library", "1000003"),
    ("variant", "1000004"),
    ("function", "1000005"),
    ("indirect", "1000006"),
    ("script", "1000007"),
    ("macro", "1000008"),
];

/// Checks that a program's kernel multiplies by `factor`: in its PTX, and wherever it really runs.
#[track_caller]
fn check(project: &Project, program: impl Fn() -> Command, factor: &str) {
    assert_has(&project.ptx_loaded_by(&mut program()), &[factor]);
    assert_eq!(program().succeeds().stdout.trim(), factor);
}

/// Checks the program and the cdylib in `folder` of the target folder.
fn check_products(project: &Project, folder: &str) {
    let folder = target().join("omp").join(folder);
    for (kernel, factor) in KERNELS {
        check(project, || project.command(folder.join("app"), kernel), factor);
    }
    // The runtime's own format, and that of the library's `omp::println!`.
    let program = std::fs::read(folder.join("app")).unwrap();
    let program = object::File::parse(&program[..]).unwrap();
    let formats = program.section_by_name("omp_formats").unwrap();
    assert_eq!(formats.size() as usize, 2 * size_of::<omp_device::library::print::Format>());

    let mut compiler = project.command("cc", "plugin/caller.c -o caller");
    compiler.arg(folder.join("libplugin.so")).succeeds();
    check(project, || project.command(project.path("caller"), ""), "1000011");
}

#[test]
fn every_kind_of_target_finds_its_ptx() {
    let project = Project::new("shapes");
    project.omp("build").succeeds();
    check_products(&project, "debug");
    check(&project, || project.omp("bench --profile dev --bench timing"), "1000010");
    for (tests, factor) in [("--test outside", "1000009"), ("-p kernels --lib", "1000003")] {
        let test = || project.omp(&format!("test {tests}"));
        assert_has(&project.ptx_loaded_by(&mut test()), &[factor]);
        assert_has(&test().succeeds().stdout, &["1 passed"]);
    }
}

#[test]
fn no_edit_leaves_stale_ptx() {
    let project = Project::new("shapes");
    project.omp("build --bin app").succeeds();
    for (kernel, file, old, new) in [
        ("own", "app/src/main.rs", "1_000_001", "2000001"),
        ("generic", "app/src/main.rs", "1_000_002", "2000002"),
        ("library", "kernels/src/lib.rs", "*= 1_000_003", "*= 2000003"),
        ("variant", "kernels/src/lib.rs", "1_000_004", "2000004"),
        ("function", "arithmetic/src/lib.rs", "1_000_005", "2000005"),
        ("indirect", "arithmetic/src/lib.rs", "1_000_006", "2000006"),
    ] {
        project.edit(file, old, new);
        let ptx = project.ptx_loaded_by(&mut project.omp(&format!("run --bin app {kernel}")));
        assert_has(&ptx, &[new.trim_start_matches("*= ")]);
    }

    // A build that fails must not make the program before it count as current.
    project.edit("app/src/main.rs", "x * 2000002", "x * native::one()");
    for _ in 0..2 {
        let errors = project.omp("run --bin app generic").exits_with(101).stderr;
        assert_has(&errors, &["cannot use `one`, which is not written in Rust"]);
    }
}

#[test]
fn an_edit_compiles_only_the_kernel_that_it_changes() {
    let project = Project::new("shapes");
    let folder = project.path("ir");
    let compiled = || {
        std::fs::create_dir(&folder).unwrap();
        project.omp("build --bin app").env("CARGO_OMP_SAVE_IR", &folder).succeeds();
        let count = folder.read_dir().unwrap().count();
        std::fs::remove_dir_all(&folder).unwrap();
        count
    };
    assert_eq!(compiled(), KERNELS.len());
    project.edit("app/src/main.rs", "1_000_002", "3_000_002");
    assert_eq!(compiled(), 1);
    project.write("app/src/main.rs", &format!("\n\n{}", project.read("app/src/main.rs")));
    assert_eq!(compiled(), 0, "the kernels have only moved");
    for (kernel, factor) in [("generic", "3000002"), ("own", "1000001")] {
        check(&project, || project.command(target().join("omp/debug/app"), kernel), factor);
    }
}

#[test]
fn the_users_wrapper_runs_once_for_each_compilation() {
    let project = Project::new("vector-add");
    let wrapper = project.script("wrapper", r#"echo "$@" >> "$0.log"; exec "$@""#);
    let check = |command: &mut Command| {
        project.write("wrapper.log", "");
        project.edit("src/main.rs", "fn main", "fn main");
        assert_has(&project.ptx_loaded_by(command), &[".entry add$"]);
        let log = project.read("wrapper.log");
        assert_eq!(log.matches("--crate-name vector_add").count(), 1, "{log}");
    };
    check(project.omp("run").env("RUSTC_WRAPPER", &wrapper));
    project.write(".cargo/config.toml", "build.rustc-wrapper = './wrapper'");
    check(&mut project.omp("run"));
    project.omp("init").succeeds();
    check(project.cargo("run").env("CARGO_TARGET_DIR", target().join("omp")));
    check(&mut project.omp("run"));
}

#[test]
#[ignore = "builds every dependency with its own options"]
fn lto_aborting_panics_an_explicit_target_and_rustflags() {
    let project = Project::new("shapes");
    // Unlike `release`, this profile can reuse the macros and build scripts of the other tests.
    let profile = "[profile.dev]\nopt-level = 3\nlto = true\npanic = 'abort'\n[workspace]";
    project.edit("Cargo.toml", "[workspace]", profile);
    // The link optimises what is used of the dependencies.
    project.edit("Cargo.toml", "incremental = false", "incremental = false\nopt-level = 0");
    project.append("Cargo.toml", "[profile.dev.package.app]\nstrip = true\n");
    project.edit("app/src/main.rs", "1_000_001", "if cfg!(flagged) { 1_000_001 } else { 0 }");
    let host = project.command("rustc", "--print=host-tuple").succeeds().stdout;
    let flags = "-C target-cpu=native --cfg flagged --check-cfg=cfg(flagged)";
    project.omp(&format!("build --target {host}")).env("RUSTFLAGS", flags).succeeds();
    check_products(&project, &format!("{}/debug", host.trim()));
}

#[test]
#[ignore = "needs a nightly toolchain, and builds every dependency with it"]
fn the_nightly_toolchain() {
    let project = Project::new("shapes");
    let nightly = &project.nightly();
    // Newer nightlies have no such option, since it is their default.
    let options = project.cargo("-Zhelp").env("RUSTUP_TOOLCHAIN", nightly).succeeds().stdout;
    let option = if options.contains("no-embed-metadata") { "-Zno-embed-metadata" } else { "" };
    let mut build = project.omp(&format!("build {option}"));
    build.env("RUSTUP_TOOLCHAIN", nightly).env_remove("RUSTC").succeeds();
    let program = std::fs::read(target().join("omp/debug/app")).unwrap();
    assert!(memchr::memmem::find(&program, b"-nightly (").is_some(), "another compiler built it");
    check_products(&project, "debug");
}
