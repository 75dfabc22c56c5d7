//! A crate that depends on `omp-offload` alone, with and without the tool.

use crate::project::{Project, Run, assert_has};

#[test]
fn arguments_output_and_exit_status_pass_through() {
    let project = Project::new("vector-add");
    for mut command in [project.omp("run --quiet --"), project.cargo("run --quiet --")] {
        let outcome = command.args(["two words", "--arch", "--help"]).exits_with(3);
        assert_eq!(outcome.stdout, "[11.0, 22.0, 33.0] [\"two words\", \"--arch\", \"--help\"]\n");
        assert_has(&outcome.stderr, &["ran on "]);
    }
}

#[test]
fn only_the_tools_build_has_ptx() {
    let project = Project::new("vector-add");
    let ptx = project.ptx_loaded_by(&mut project.omp("run"));
    assert_has(&ptx, &["src/main.rs:9:5", ".target sm_70", ".entry add$line9$", "add.rn.f64"]);

    let plain = project.cargo("run").env("LD_LIBRARY_PATH", project.fake_driver()).succeeds();
    assert_has(&plain.stderr, &["ran on the host, because the program has no GPU code"]);
    assert_eq!(project.ptx_loaded_by(&mut project.omp("run")), ptx);
}

#[test]
fn only_a_change_rebuilds() {
    let project = Project::new("vector-add");
    project.omp("build").succeeds();
    let again = project.omp("build").succeeds().stderr;
    assert!(!again.contains("Compiling"), "{again}");

    assert_has(&project.ptx_loaded_by(&mut project.omp("run --arch sm_80")), &[".target sm_80"]);
    let ptx = project.ptx_loaded_by(project.omp("run").env("CARGO_OMP_ARCH", "sm_86"));
    assert_has(&ptx, &[".target sm_86"]);
}

#[test]
fn a_v100_needs_no_option() {
    let project = Project::new("vector-add");
    let ptx = project.ptx_loaded_by(project.omp("run").env("FAKE_CUDA_ARCH", "70"));
    assert_has(&ptx, &[".entry add$"]);
}

#[test]
fn a_gpu_that_is_too_old_leaves_the_work_to_the_host() {
    let project = Project::new("vector-add");
    let mut run = project.omp("run --arch=sm_90");
    let outcome = run.env("LD_LIBRARY_PATH", project.fake_driver()).succeeds();
    assert_has(&outcome.stdout, &["[11.0, 22.0, 33.0]"]);
    assert_has(&outcome.stderr, &["is an sm_86, and the program was built for sm_90"]);
}

#[test]
fn the_project_and_the_target_folder_may_be_named() {
    let project = Project::new("vector-add");
    let mut run = project.omp("run --manifest-path");
    run.arg(project.path("Cargo.toml")).arg("--target-dir").arg(crate::project::target());
    run.current_dir(std::env::temp_dir()).env("CARGO_TARGET_DIR", project.path("unused"));
    assert_has(&project.ptx_loaded_by(&mut run), &[".entry add$"]);
    assert!(!project.path("unused").exists());
}

#[test]
fn rustcs_messages_appear_once() {
    let project = Project::new("vector-add");
    project.edit("src/main.rs", "c[i] = a[i] + b[i];", "let idle = 1; c[i] = a[i] + b[i];");
    let warnings = project.omp("build").succeeds().stderr;
    assert_eq!(warnings.matches("unused variable: `idle`").count(), 1, "{warnings}");

    project.edit("src/main.rs", "a[i] + b[i];", "a[i] + missing();");
    let errors = project.omp("build").exits_with(101).stderr;
    assert_eq!(errors.matches("cannot find function `missing`").count(), 1, "{errors}");
}

#[test]
fn an_error_on_the_gpus_side_alone_says_so() {
    let project = Project::new("vector-add");
    project.edit("src/main.rs", "#[test]", "#[cfg(omp_device)]\nconst N: u8 = \"\";\n#[test]");
    let errors = project.omp("build").exits_with(101).stderr;
    assert_has(&errors, &["mismatched types", "compiles for the host, but not for the GPU"]);
}

#[test]
fn tuning_passes_can_be_skipped() {
    let project = Project::new("vector-add");
    let ptx = |skipped| project.ptx_loaded_by(project.omp("run").env("CARGO_OMP_SKIP", skipped));
    assert_has(&ptx(""), &["ld.global.nc"]);
    for skipped in ["arrays", "All"] {
        let ptx = ptx(skipped);
        assert!(ptx.contains("add.rn.f64") && !ptx.contains("ld.global.nc"), "{ptx}");
    }
    let errors = project.omp("build").env("CARGO_OMP_SKIP", "teams").outcome().stderr;
    assert_has(&errors, &["`teams`, which is no tuning pass"]);
}
