//! The tool and the library, away from the repository.

use std::path::Path;

use crate::project::{Project, Run, assert_has, copy, path_with, repository, target};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Installs the tool with `source`'s options, and runs the project with the `library`'s source.
fn install_and_run(project: &Project, source: &[&str], library: &str) {
    let mut install = project.cargo("install --debug --root installed");
    install.args(["--config", "profile.dev.package.cargo-omp.opt-level=0"]).args(source);
    install.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0").succeeds();
    project.edit("Cargo.toml", &format!("path = {:?}", repository()), library);

    // rustup's proxy would put any `cargo-omp` of the user's first on the path.
    let run = || {
        let mut cargo = project.command(env!("CARGO"), "omp run");
        cargo.env("PATH", path_with(&project.path("installed/bin")));
        cargo
    };
    assert_has(&project.ptx_loaded_by(&mut run()), &[".entry add$"]);
    assert_has(&run().succeeds().stdout, &["[11.0, 22.0, 33.0]"]);
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
#[ignore = "builds the tool again"]
fn from_packages() {
    let project = Project::new("vector-add");
    let mut package = project.cargo("package --workspace --no-verify --allow-dirty");
    package.current_dir(repository()).succeeds();

    let elsewhere = tempfile::tempdir().unwrap();
    let unpacked = |name| elsewhere.path().join(format!("{name}-{VERSION}"));
    let mut patches = String::from("[patch.crates-io]\n");
    for name in ["omp-offload", "omp-device", "omp-host", "omp-macros", "omp-settings", "cargo-omp"]
    {
        let archive = target().join(format!("package/{name}-{VERSION}.crate"));
        project.command("tar", "-xmzf").arg(archive).current_dir(&elsewhere).succeeds();
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(unpacked(name).join(file).is_file(), "{name} has no {file}");
        }
        patches += &format!("{name}.path = {:?}\n", unpacked(name));
    }
    assert!(unpacked("omp-offload").join("docs/guide.md").is_file());
    let config = project.write(".cargo/config.toml", &patches);
    let tool = unpacked("cargo-omp");
    let source = ["--path", text(&tool), "--config", text(&config), "--locked"];
    install_and_run(&project, &source, &format!("version = {VERSION:?}"));
}

#[test]
#[ignore = "builds the tool again"]
fn from_git() {
    let project = Project::new("vector-add");
    let clone = tempfile::tempdir().unwrap();
    let parts = "Cargo.toml Cargo.lock README.md benches src omp-device omp-host omp-macros omp-settings xtask";
    for part in parts.split(' ') {
        copy(&repository().join(part), &clone.path().join(part));
    }
    let author = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
    for line in ["init", "add .", &format!("{author} commit --message=copy")] {
        project.command("git", line).current_dir(&clone).succeeds();
    }
    let url = format!("file://{}", clone.path().display());
    install_and_run(&project, &["--git", &url, "--locked", "cargo-omp"], &format!("git = {url:?}"));
}
