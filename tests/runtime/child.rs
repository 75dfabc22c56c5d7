//! Runs a test again in a process of its own.

use std::process::Command;

const CHILD: &str = "IN_TEST_CHILD";

/// How a child ended.
pub struct Ended {
    pub succeeded: bool,
    pub stderr: String,
}

/// In the test's own process, runs the test again with `variables` and says how that ended. In the
/// child, runs `body` and exits. So all calls in one test must have the same body.
pub fn run(variables: &[(&str, &str)], body: impl FnOnce()) -> Ended {
    if std::env::var_os(CHILD).is_some() {
        body();
        std::process::exit(0);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([
        "--exact",
        std::thread::current().name().unwrap(),
        "--nocapture",
        "--include-ignored",
    ]);
    let output = command.env(CHILD, "1").envs(variables.iter().copied()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"));
    Ended {
        succeeded: output.status.success(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

/// The same for a body that must succeed. Returns its stderr.
#[track_caller]
pub fn passes(variables: &[(&str, &str)], body: impl FnOnce()) -> String {
    let ended = run(variables, body);
    assert!(ended.succeeded, "with {variables:?}: {}", ended.stderr);
    ended.stderr
}

pub const SIMULATED: [(&str, &str); 2] =
    [("OMP_SIMULATOR", "2"), ("OMP_TARGET_OFFLOAD", "mandatory")];

/// The variables that give a child a device: the GPU, or else the simulated one.
pub fn with_device() -> Vec<(&'static str, &'static str)> {
    if has_gpu() { Vec::new() } else { SIMULATED.to_vec() }
}

pub fn has_gpu() -> bool {
    std::env::var_os("OMP_SIMULATOR").is_none() && omp::num_devices() > 0
}

/// Runs `body` in a child that has a GPU. The test is marked `ignore`, with that as its reason.
#[track_caller]
pub fn on_gpu(variables: &[(&str, &str)], body: impl FnOnce()) {
    assert!(has_gpu(), "this test needs a GPU");
    passes(variables, body);
}
