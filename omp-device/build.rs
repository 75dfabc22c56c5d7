//! Derives `abi::VERSION` from the sources that kernels, the runtime and the PTX step agree on.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Adds the Rust files under `folder` to `files`.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    Ok(())
}

/// The PTX step also relies on names and fields outside `abi`, so the whole crate counts.
fn main() -> io::Result<()> {
    let mut files = Vec::new();
    collect(Path::new("src"), &mut files)?;
    files.sort();
    // The standard hasher may change between compilers, and this sum may not.
    let mut sum = crc32fast::Hasher::new();
    for file in files {
        // A checkout may change line endings, and comments change nothing.
        let text = fs::read_to_string(file)?;
        let code = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
        code.for_each(|line| sum.update(line.as_bytes()));
    }
    println!("cargo::rerun-if-changed=src");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("version.rs"), format!("{:#010x}", sum.finalize()))
}
