//! Programs that must not compile, each with its message. `TRYBUILD=overwrite` records new ones.

#[test]
fn misuses_and_races_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// These are refused partly in rustc's words, which change from release to release.
#[rustversion::attr(not(stable(1.95)), ignore = "needs Rust 1.95")]
#[test]
fn nor_do_those_that_rustc_finds() {
    trybuild::TestCases::new().compile_fail("tests/ui/compiler/*.rs");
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
