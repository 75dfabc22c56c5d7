//! Other ways to build: `install`, coverage, and arguments in a file.

use crate::project::{Project, Run, assert_has, target};

#[test]
fn install_gives_a_program_with_ptx() {
    let project = Project::new("vector-add");
    let mut install = project.omp("install --debug --path");
    install.arg(project.path("")).arg("--root").arg(project.path("root"));
    install.current_dir(std::env::temp_dir()).succeeds();
    let mut program = project.command(project.path("root/bin/vector-add"), "");
    assert_has(&project.ptx_loaded_by(&mut program), &[".entry add$"]);
}

#[test]
fn arguments_may_come_in_a_file() {
    let project = Project::new("vector-add");
    // The second is longer than any argument that the system passes to a program.
    let long = format!("--cfg=long=\"{}\"", "x".repeat(200_000));
    let arguments = project.rustc_arguments().join("\n") + "\n" + &long;
    project.write("my arguments", &arguments);
    project.wrapper("rustc").arg("@my arguments").succeeds();
    assert_has(
        &project.ptx_loaded_by(&mut project.command(project.path("out/x"), "")),
        &[".entry"],
    );

    let missing = project.wrapper("rustc").arg("@absent").exits_with(1);
    assert_has(&missing.stderr, &["cannot read the arguments in `absent`"]);
}

#[test]
#[ignore = "builds every dependency with its own options"]
fn a_coverage_build_counts_on_the_host_alone() {
    let project = Project::new("vector-add");
    project.edit("src/main.rs", "a[i] + b[i]", "a[i].sin() + b[i]");
    let (profile, mut run) = (project.path("counts.profraw"), project.omp("run --target"));
    // With a target, macros and build scripts keep their options, and are not built again.
    let host = project.command("rustc", "--print=host-tuple").succeeds().stdout;
    run.arg(host.trim()).env("RUSTFLAGS", "-Cinstrument-coverage");
    let ptx = project.ptx_loaded_by(run.env("LLVM_PROFILE_FILE", &profile));
    assert!(!ptx.contains("__prof"), "{ptx}");

    let program = target().join("omp").join(host.trim()).join("debug/vector-add");
    project.command(program, "").env("LLVM_PROFILE_FILE", &profile).succeeds();
    assert!(profile.metadata().unwrap().len() > 0);
}
