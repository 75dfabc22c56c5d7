//! Libraries for C programs, and their neighbours' calls of the driver.

use std::process::Command;

use object::Object;

use crate::project::{Project, Run, assert_has, target};

/// What the standard library needs of the system.
const SYSTEM: &str = "-lpthread -ldl -lm";

/// A code that the driver has and `cust` lacks.
const UNAVAILABLE: (&str, &str) = ("FAKE_CUDA_INIT", "46");

/// The C program, linked with the built `library` and these `options`.
fn caller(project: &Project, library: &str, options: &str) -> Command {
    let mut compiler = project.command("cc", "caller.c -o caller");
    compiler.arg(target().join("omp/debug").join(library));
    compiler.args(options.split_whitespace()).args(SYSTEM.split(' ')).succeeds();
    project.command(project.path("caller"), "")
}

/// What the library exports, but for the bounds of its sections, which the linker adds.
fn exports() -> Vec<String> {
    let library = std::fs::read(target().join("omp/debug/libfor_c.so")).unwrap();
    let exports = object::File::parse(&library[..]).unwrap().exports().unwrap();
    let names = exports.iter().map(|export| String::from_utf8_lossy(export.name()).into_owned());
    names.filter(|name| !name.starts_with("__start_") && !name.starts_with("__stop_")).collect()
}

#[test]
fn each_kind_has_its_ptx_and_leaves_the_drivers_names_alone() {
    let project = Project::new("for-c");
    assert_has(&project.omp("ptx").succeeds().stdout, &["multiply$line7$"]);
    assert_eq!(exports(), ["run"]);
    let driver = project.fake_driver();
    for library in ["libfor_c.so", "libfor_c.a"] {
        let alone = caller(&project, library, "").succeeds().stdout;
        assert_has(&alone, &["1000012 on "]);
        assert_has(&project.ptx_loaded_by(&mut caller(&project, library, "")), &["1000012"]);

        let mut both = caller(&project, library, "-DOWN_CALL -Ldriver -l:libcuda.so.1");
        let output = both.env("LD_LIBRARY_PATH", &driver).envs([UNAVAILABLE]).succeeds().stdout;
        assert_has(&output, &["cuInit failed with error 46", "cuInit: 46"]);
    }
}

#[test]
fn the_users_own_calls_of_cust_reach_the_driver() {
    let project = Project::new("for-c");
    project.omp("build --features own-calls").succeeds();
    assert_eq!(exports(), ["run"]);
    let mut caller = caller(&project, "libfor_c.so", "");
    // SAFETY: the driver's initialisers have no conditions.
    if unsafe { libloading::Library::new("libcuda.so.1") }.is_err() {
        assert_has(&caller.succeeds().stdout, &["[CUDA_ERROR_NOT_FOUND, CUDA_ERROR_NOT_FOUND]"]);
    }
    caller.env("LD_LIBRARY_PATH", project.fake_driver()).envs([UNAVAILABLE]);
    assert_has(&caller.succeeds().stdout, &["[CUDA_ERROR_UNKNOWN, CUDA_SUCCESS] [0, 7]"]);
}
