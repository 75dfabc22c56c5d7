//! Which rlibs a crate depends on, directly or not.
//!
//! Cargo names only the direct ones, and its folder also holds those of other builds. So each
//! library leaves its own list beside it.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::invocation::Invocation;

const EXTENSION: &str = "omp-deps";

/// The rlibs under the crate of `call`. If it is a library, also saves them for its dependants.
pub fn record(call: &Invocation) -> Result<Vec<PathBuf>> {
    let mut libraries = BTreeSet::new();
    for file in call.externs() {
        // Procedural macros have no list, and none of their code is linked.
        if let Ok(list) = fs::read_to_string(file.with_extension(EXTENSION)) {
            libraries.insert(file.with_extension("rlib"));
            libraries.extend(serde_json::from_str::<Vec<PathBuf>>(&list)?);
        }
    }
    if !call.is_executable() {
        let path = call.output("lib", &format!(".{EXTENSION}"));
        fs::write(&path, serde_json::to_string(&libraries)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(libraries.into_iter().collect())
}
