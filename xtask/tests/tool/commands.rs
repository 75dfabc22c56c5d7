//! `init`, `doctor`, `ptx` and `--help`.

use std::fs;
use std::path::Path;

use crate::project::{Project, Run, TOOL, assert_has, path_with, target};

#[test]
fn every_command_has_help() {
    let project = Project::new("vector-add");
    let commands = [
        "build", "run", "test", "bench", "nextest", "install", "check", "clippy", "ptx", "init",
        "doctor",
    ];
    assert_has(&project.omp("--help").succeeds().stdout, &commands);
    for command in commands {
        for option in ["--help", "-h"] {
            let help = project.omp(&format!("{command} {option}")).succeeds().stdout;
            assert_has(&help, &[&format!("Usage: cargo omp {command}"), "--arch"]);
        }
    }
    assert_has(&project.omp("--version").succeeds().stdout, &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let project = Project::new("vector-add");
    assert_has(&project.omp("biuld").exits_with(2).stderr, &["biuld", "build"]);
    assert_has(&project.omp("build --arch sm_1").exits_with(2).stderr, &["`sm_1`", "sm_75"]);
    let variable = project.omp("build").env("CARGO_OMP_ARCH", "90").exits_with(1);
    assert_has(&variable.stderr, &["CARGO_OMP_ARCH", "sm_90"]);
    assert_has(&project.omp("build --fast").exits_with(1).stderr, &["'--fast'"]);
    fs::remove_file(project.path("Cargo.toml")).unwrap();
    assert_has(&project.omp("build").exits_with(1).stderr, &["could not find `Cargo.toml`"]);
}

#[test]
fn after_init_plain_cargo_offloads() {
    let project = Project::new("vector-add");
    project.write(".cargo/config.toml", "# Mine.\n[alias]\nb = 'build'\n");
    let path = path_with(Path::new(TOOL).parent().unwrap());
    let init = || project.omp("init --arch sm_80").env("PATH", &path).succeeds();
    init();
    let config = project.read(".cargo/config.toml");
    assert_has(&config, &["# Mine.\n[alias]\nb = 'build'\n", "rustc-wrapper = \"cargo-omp\""]);
    init();
    assert_eq!(project.read(".cargo/config.toml"), config);

    let cargo = |line| {
        let mut cargo = project.cargo(line);
        cargo.env("PATH", &path).env("CARGO_TARGET_DIR", target().join("omp"));
        cargo
    };
    for line in ["run", "test"] {
        assert_has(&project.ptx_loaded_by(&mut cargo(line)), &[".target sm_80", ".entry add$"]);
    }
    let again = cargo("build").succeeds().stderr;
    assert!(!again.contains("Compiling"), "{again}");
    assert_has(&project.ptx_loaded_by(&mut project.omp("run")), &[".target sm_80"]);
    assert_has(&project.ptx_loaded_by(&mut project.omp("run --arch sm_86")), &[".target sm_86"]);
    project.omp("init --arch sm_75").succeeds();
    assert_has(&project.ptx_loaded_by(&mut cargo("run")), &[".target sm_75"]);
}

#[test]
fn init_leaves_a_broken_configuration_alone() {
    let project = Project::new("vector-add");
    project.write(".cargo/config.toml", "[build");
    assert_has(&project.omp("init").exits_with(1).stderr, &["config.toml"]);
    assert_eq!(project.read(".cargo/config.toml"), "[build");
}

#[test]
fn doctor_checks_each_thing_and_loads_a_trial_kernel() {
    let project = Project::new("vector-add");
    let report = project.ptx_loaded_by(project.omp("doctor").env("OMP_INFO", "1"));
    let lines = [
        "ok    toolchain: rustc 1.",
        "ok    libLLVM: ",
        "ok    variables: OMP_INFO=1",
        "ok    driver: CUDA 12.4, which reads PTX 8.4",
        "ok    GPUs: Fake (sm_86, 1024 MiB)",
        ".entry trial",
    ];
    assert_has(&report, &lines);
}

#[test]
fn doctor_gives_each_failure_a_remedy() {
    let project = Project::new("vector-add");
    for (variable, value, failure, remedy) in [
        ("FAKE_CUDA_VERSION", "11040", "driver: CUDA 11.4 cannot read", "CUDA 11.8 or later"),
        ("CARGO_OMP_ARCH", "sm_90", "trial kernel: Fake is sm_86, older than sm_90", "--arch"),
        ("OMP_TARGET_OFFLOAD", "always", "variables: OMP_TARGET_OFFLOAD is \"always\"", "unset"),
        ("OMP_STACKSIZE", "1T", "variables: OMP_STACKSIZE is \"1T\", but it accepts", "correct it"),
        ("OMP_TARGET_OFFLOAD", "disabled", "variables: OMP_TARGET_OFFLOAD=disabled", "unset"),
        ("CUDA_VISIBLE_DEVICES", "", "variables: CUDA_VISIBLE_DEVICES hides", "unset"),
        ("RUSTC", "absent", "toolchain: cannot run `absent`", "rustup"),
    ] {
        // No trial kernel may load, since the stand-in would end the process with success.
        let mut doctor = project.omp("doctor");
        doctor.env("LD_LIBRARY_PATH", project.fake_driver());
        doctor
            .env("CARGO_OMP_ARCH", if variable == "FAKE_CUDA_VERSION" { "sm_75" } else { "sm_90" });
        let report = doctor.env(variable, value).exits_with(1).stdout;
        assert_has(&report, &[&format!("FAIL  {failure}"), "help: ", remedy]);
    }
}

#[test]
fn ptx_lists_the_kernels_and_keeps_no_old_file() {
    let project = Project::new("vector-add");
    let files = || fs::read_dir(project.path("out/bin-vector-add")).unwrap().count();
    let listing = project.omp("ptx --out-dir out").succeeds();
    assert_has(&listing.stdout, &["vector-add\n", "add$line9$", "src/main.rs:9:5"]);
    let file = listing.stdout.lines().last().unwrap().trim();
    assert_has(&project.read(file), &[".entry add$line9$"]);

    project.edit("src/main.rs", "use omp::", "\nuse omp::");
    assert_has(&project.omp("ptx --out-dir=out").succeeds().stdout, &["src/main.rs:10:5"]);
    assert_eq!(files(), 1);

    project.write("src/main.rs", "fn main() {}");
    assert_has(&project.omp("ptx").succeeds().stderr, &["link no kernels"]);
}

#[test]
fn a_kernel_that_has_moved_reports_its_new_lines() {
    let project = Project::new("vector-add");
    let places = |project: &Project| {
        let listing = project.omp("ptx --out-dir out").succeeds().stdout;
        let checked = listing.lines().find(|line| line.contains("out/bin-vector-add/")).unwrap();
        let ptx = project.read(checked.trim());
        let place = |line: &str| line.strip_suffix("};")?.rsplit(' ').next()?.parse::<u64>().ok();
        // A `Location` ends with one word for its line and its column.
        let places = ptx.lines().filter(|line| line.contains("generic(")).filter_map(place);
        let mut places = Vec::from_iter(places.map(|word| (word as u32, word >> 32)));
        places.sort_unstable();
        places
    };
    assert!(places(&project).contains(&(10, 10)), "{:?}", places(&project));
    project.edit("src/main.rs", "        c[i] =", "\n\n         c[i] =");
    let moved = places(&project);
    assert!(moved.contains(&(12, 11)) && moved.iter().all(|&(line, _)| line != 10), "{moved:?}");
}

#[test]
fn cubins_are_embedded_and_loaded_where_they_fit() {
    let project = Project::new("vector-add");
    let cubin = "for last; do :; done; [ $1 = --help ] || printf '.entry for %s\\0' $3 >\"$last\"";
    project.script("toolkit/ptxas", cubin);
    let run = |wanted| {
        let mut run = project.omp("run");
        run.env("PATH", path_with(&project.path("toolkit"))).env("CARGO_OMP_CUBINS", wanted);
        run
    };
    // The driver's GPU is an sm_86.
    assert_eq!(project.ptx_loaded_by(&mut run("SM_80, sm_89")).trim(), ".entry for sm_80");
    assert_has(&project.ptx_loaded_by(&mut run("sm_90")), &[".target sm_70"]);
    assert_has(&run("90").exits_with(101).stderr, &["CARGO_OMP_CUBINS is not valid", "`90`"]);
}

#[test]
fn ptx_fails_if_the_assembler_does() {
    let project = Project::new("vector-add");
    project.script("toolkit/ptxas", "echo 'line 1; fatal' >&2; exit 255");
    let listing = project.omp("ptx").env("PATH", path_with(&project.path("toolkit"))).exits_with(1);
    assert_has(&listing.stderr, &["ptxas rejects", "line 1; fatal"]);
}

#[test]
#[ignore = "needs ptxas"]
fn ptx_lists_the_registers() {
    let listing = Project::new("vector-add").omp("ptx --out-dir out").succeeds();
    assert_has(&listing.stdout, &[" registers, ", " B of stack, 0 B spilled"]);
}
