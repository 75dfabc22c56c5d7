//! Temporary projects, and the commands that run in them.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const TOOL: &str = env!("CARGO_BIN_EXE_cargo-omp");

/// How a fixture's manifest names the repository.
const RELATIVE_SOURCE: &str = r#"path = "../../../..""#;

/// Makes dependencies quicker to build. A project's own crates keep cargo's defaults.
pub const LEAN_PROFILE: &str = "\n[profile.dev.package.'*']\ndebug = false\nincremental = false\n";

/// What starts the variables that the cargo around these tests, or their user, may have set.
const INHERITED: [&str; 12] = [
    "CARGO_BUILD_",
    "CARGO_ENCODED_",
    "CARGO_INCREMENTAL",
    "CARGO_OMP_",
    "CARGO_PROFILE_",
    "CARGO_TARGET_DIR",
    "CARGO_TERM_",
    "CUDA_VISIBLE_DEVICES",
    "NEXTEST",
    "OMP_",
    "RUSTC_",
    "RUSTFLAGS",
];

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// The target folder that all projects share, so that their dependencies are built once.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared target")
}

/// `PATH`, with `folder` in front.
pub fn path_with(folder: &Path) -> OsString {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths([folder.to_owned()].into_iter().chain(std::env::split_paths(&path)))
        .unwrap()
}

/// Copies a tree, without what a build has left in it. The copies are newer than any earlier build.
pub fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        return fs::write(to, fs::read(from).unwrap()).unwrap();
    }
    fs::create_dir_all(to).unwrap();
    let names = fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name != "target").for_each(|name| copy(&from.join(&name), &to.join(&name)));
}

/// A copy of a fixture, outside the repository and with a space in its path.
pub struct Project {
    folder: TempDir,
    /// Copies of one fixture would replace each other's programs, so only one project exists at once.
    _turn: File,
}

impl Project {
    pub fn new(name: &str) -> Self {
        fs::create_dir_all(target()).unwrap();
        let turn = File::create(target().join("turn")).unwrap();
        turn.lock().unwrap();
        let project = Self { folder: TempDir::with_prefix("my project ").unwrap(), _turn: turn };
        copy(&fixture(name), &project.path(""));
        copy(&repository().join("Cargo.lock"), &project.path("Cargo.lock"));
        project.edit("Cargo.toml", RELATIVE_SOURCE, &format!("path = {:?}", repository()));
        project.append("Cargo.toml", LEAN_PROFILE);
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) -> PathBuf {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn append(&self, file: &str, text: &str) {
        self.write(file, &(self.read(file) + text));
    }

    /// The name of rustup's nightly toolchain.
    pub fn nightly(&self) -> String {
        let listed = self.command("rustup", "toolchain list").succeeds().stdout;
        let nightly = listed.split_whitespace().find(|name| name.starts_with("nightly"));
        nightly.expect("this test needs a nightly toolchain").into()
    }

    /// Writes an executable shell script.
    pub fn script(&self, file: &str, text: &str) -> PathBuf {
        let path = self.write(file, &format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "`{old}` is not in {file}");
        self.write(file, &text.replace(old, new));
    }

    /// `program`, with the words of `line`, in this project and a clean environment.
    pub fn command(&self, program: impl AsRef<OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            // A library that the user names serves all tests, so that they can try any LLVM.
            let is_inherited = INHERITED.iter().any(|start| text.starts_with(start));
            if text == "CARGO" || is_inherited && text != "CARGO_OMP_LLVM" {
                command.env_remove(&name);
            }
        }
        command.args(line.split_whitespace()).current_dir(self.path(""));
        command.env("CARGO_TARGET_DIR", target()).env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn cargo(&self, line: &str) -> Command {
        self.command("cargo", line)
    }

    /// The tool, called as cargo would call it.
    pub fn omp(&self, line: &str) -> Command {
        self.command(TOOL, &format!("omp {line}"))
    }

    /// The tool, called as cargo would call the wrapper of this compiler.
    pub fn wrapper(&self, rustc: impl AsRef<OsStr>) -> Command {
        let mut command = self.command(TOOL, "");
        command.arg(rustc);
        command
    }

    /// Builds the project, and gives the arguments that compile its `main.rs` again, as `out/x`.
    pub fn rustc_arguments(&self) -> Vec<String> {
        let messages = self.omp("build --message-format=json").succeeds().stdout;
        let messages: Vec<serde_json::Value> =
            messages.lines().flat_map(serde_json::from_str).collect();
        let library = messages.iter().find(|message| message["target"]["name"] == "omp").unwrap();
        let library = library["filenames"][0].as_str().unwrap();
        let fixed =
            "src/main.rs --crate-name=x --edition=2024 --emit=link -Cmetadata=x --out-dir=out";
        let folder = Path::new(library).parent().unwrap().display();
        let found = [format!("--extern=omp={library}"), format!("-Ldependency={folder}")];
        let linked = messages.iter().filter_map(|message| message["linked_paths"].as_array());
        let linked = linked.flatten().map(|path| format!("-L{}", path.as_str().unwrap()));
        fixed.split(' ').map(String::from).chain(found).chain(linked).collect()
    }

    /// A folder whose `libcuda.so.1` is `fixtures/driver.c`.
    pub fn fake_driver(&self) -> PathBuf {
        let folder = self.path("driver");
        if fs::create_dir(&folder).is_ok() {
            let mut compiler = self.command("cc", "-shared -fPIC -o driver/libcuda.so.1");
            compiler.arg(fixture("driver.c")).succeeds();
        }
        folder
    }

    /// The PTX that the program which `command` runs hands to the driver for its first kernel.
    #[track_caller]
    pub fn ptx_loaded_by(&self, command: &mut Command) -> String {
        let Outcome { stdout, stderr, .. } =
            command.env("LD_LIBRARY_PATH", self.fake_driver()).succeeds();
        assert!(stdout.contains(".entry"), "{command:?} loaded no PTX:\n{stdout}\n{stderr}");
        stdout
    }
}

/// What a command did.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    fn outcome(&mut self) -> Outcome;

    #[track_caller]
    fn exits_with(&mut self, code: i32) -> Outcome {
        let outcome = self.outcome();
        assert_eq!(outcome.code, Some(code), "\n{}\n{}", outcome.stdout, outcome.stderr);
        outcome
    }

    #[track_caller]
    fn succeeds(&mut self) -> Outcome {
        self.exits_with(0)
    }
}

impl Run for Command {
    fn outcome(&mut self) -> Outcome {
        let output = self.output().unwrap_or_else(|error| panic!("cannot run {self:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Outcome { code: output.status.code(), stdout, stderr }
    }
}

/// Checks that `text` has these `pieces`, in this order.
#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else {
            panic!("`{piece}` is missing, or out of order, in:\n{text}");
        };
        rest = after;
    }
}
