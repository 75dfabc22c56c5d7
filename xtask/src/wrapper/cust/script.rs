//! Stands in for the build script of `cust_raw`, which links a toolkit's `libcuda`. This one links
//! an archive that forwards each of the crate's functions to the driver, if there is one.
//!
//! The linker takes the archive only if the program calls one of them. It is never bundled, so a
//! staticlib leaves these names to the C program's own `-lcuda`.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const ARCHIVE: &str = "omp_cust_forwarders";

fn variable(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_else(|| panic!("cargo has not set {}", name)).into()
}

fn main() {
    let path = variable("CARGO_MANIFEST_DIR").join("src/cuda.rs");
    let bindings = fs::read_to_string(&path).expect("cust_raw has its bindings in src/cuda.rs");
    let functions = bindings.split("pub fn ").filter(|item| item.starts_with("cu"));
    let functions: Vec<_> =
        functions.filter_map(|item| item.split(" -> CUresult;").next()).collect();
    let codes = bindings.lines().map(str::trim).filter(|line| line.starts_with("CUDA_ERROR_"));
    let codes: Vec<_> = codes.filter_map(|line| line.split(" = ").nth(1)).collect();
    let source = format!(
        "{}\n#[path = {:?}] mod bindings;\nconst KNOWN: &[u32] = &[0, {}];\nforward! {{ {} }}\n",
        FORWARDERS,
        path,
        codes.concat(),
        functions.join("\n"),
    );

    let folder = variable("OUT_DIR");
    let file = folder.join("forwarders.rs");
    fs::write(&file, source).expect("the output folder is writable");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["--edition=2021", "--crate-type=rlib", "--cap-lints=allow", "-Copt-level=1"]);
    rustc.args(["-Cpanic=abort", "-Ccodegen-units=1", "-Cembed-bitcode=no"]);
    rustc.arg("--target").arg(variable("TARGET")).arg(file);
    rustc.arg("-o").arg(folder.join(format!("lib{}.a", ARCHIVE)));
    assert!(rustc.status().expect("rustc runs").success(), "the forwarders do not compile");

    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static:-bundle={}", ARCHIVE);
    println!("cargo:rerun-if-changed=src/cuda.rs");
}
