//! Programs that must not compile, each with its message. `TRYBUILD=overwrite` records new ones.

#[path = "../../tests/common/skip.rs"]
mod skip;

use std::process::Command;

/// Whether `rustc` is the oldest release that the crate supports.
fn is_oldest_compiler() -> bool {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = Command::new(rustc).arg("--version").output().expect("rustc runs").stdout;
    version.starts_with(concat!("rustc ", env!("CARGO_PKG_RUST_VERSION"), ".").as_bytes())
}

#[test]
fn misuses_and_races_do_not_compile() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
    // These are refused partly in rustc's words, which change from release to release.
    if is_oldest_compiler() {
        cases.compile_fail("tests/ui/compiler/*.rs");
    } else {
        skip::skip(concat!("rustc's own messages need Rust ", env!("CARGO_PKG_RUST_VERSION")));
    }
}

#[test]
fn no_message_shows_a_private_name() {
    for folder in ["tests/ui", "tests/ui/compiler"] {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|it| it == "stderr")) {
            let text = std::fs::read_to_string(&path).unwrap();
            let private = ["__private", "__omp", "omp_device", "omp_host"];
            let shown = text.lines().find(|line| private.iter().any(|name| line.contains(name)));
            assert_eq!(shown, None, "in {}", path.display());
        }
    }
}
