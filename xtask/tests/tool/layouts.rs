//! The rules for the standard library's private layouts, on another release of Rust.

use crate::project::{Project, Run, assert_has, copy, repository};

/// The tests of kernels' data that need no other crate.
const MODULES: [&str; 4] = ["atomics", "objects", "reading", "support"];

#[test]
#[ignore = "needs a nightly toolchain, and builds every dependency with it"]
fn the_nightly_toolchain_has_data_that_can_be_copied() {
    let project = Project::new("vector-add");
    let simulator = format!(
        "omp-host = {{ path = {:?}, features = ['simulator'] }}",
        repository().join("omp-host")
    );
    project.edit("Cargo.toml", "[dependencies]", &format!("[dependencies]\n{simulator}"));
    project.write("src/main.rs", &MODULES.map(|name| format!("mod {name};\n")).concat());
    for file in MODULES.map(|name| format!("{name}.rs")) {
        copy(&repository().join("tests/any_data").join(&file), &project.path("src").join(&file));
    }
    let mut test = project.omp("test");
    test.env("RUSTUP_TOOLCHAIN", project.nightly())
        .env_remove("RUSTC")
        .env("CARGO_OMP_EMULATE", "1");
    test.env("OMP_SIMULATOR", "1").env("OMP_TARGET_OFFLOAD", "mandatory");
    assert_has(&test.succeeds().stdout, &["reading::maps_sets_and_queues ... ok", " 0 failed"]);
}
