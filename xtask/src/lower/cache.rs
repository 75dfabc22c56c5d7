//! Keeps a program's PTX between builds, so that an edit compiles only the kernels that it changes.
//!
//! A kernel's file is named after a hash of all that its compilation reads, so none can be stale.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};
use bytemuck::bytes_of;

use super::kernel::Kernel;
use crate::arch::Arch;
use crate::section::{self, Image};

/// What starts the variables that may affect the passes.
const VARIABLES: &str = "CARGO_OMP_";

/// One program's compiled kernels.
pub struct Cache {
    folder: PathBuf,
    arch: Arch,
    /// Has read what all kernels depend on. Their bitcode names LLVM's version itself.
    hasher: DefaultHasher,
    used: Mutex<HashSet<PathBuf>>,
}

impl Cache {
    /// The cache in `folder`, which need not exist.
    pub fn open(folder: PathBuf, arch: Arch) -> Result<Self> {
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let tool = std::env::current_exe()?.metadata()?;
        let mut variables = Vec::from_iter(std::env::vars_os());
        variables.retain(|(name, _)| name.as_encoded_bytes().starts_with(VARIABLES.as_bytes()));
        variables.sort();
        let mut hasher = DefaultHasher::new();
        (tool.modified()?, tool.len(), arch.number(), variables).hash(&mut hasher);
        Ok(Self { folder, arch, hasher, used: Mutex::default() })
    }

    /// What `compile` makes of `kernel`, whose code is `bitcode`, now or in the last build.
    pub fn get_or(
        &self,
        kernel: &Kernel,
        bitcode: &[u8],
        compile: impl FnOnce() -> Result<Image>,
    ) -> Result<Image> {
        let mut hasher = self.hasher.clone();
        let Kernel { key, facts, location, pointers: _ } = kernel;
        (bytes_of(key), bytes_of(facts), location.to_string(), bitcode).hash(&mut hasher);
        let path = self.folder.join(format!("{:016x}", hasher.finish()));
        self.used.lock().expect("no holder panics").insert(path.clone());

        // A file that an interrupted build cut short does not decode.
        let kept = fs::read(&path).ok().and_then(|data| section::decode(&data).ok()?.1.pop());
        if let Some(image) = kept {
            return Ok(image);
        }
        let image = compile()?;
        fs::write(&path, section::encode(self.arch, std::slice::from_ref(&image)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(image)
    }

    /// Removes the kernels that this build did not ask for.
    pub fn prune(self) -> Result<()> {
        let used = self.used.into_inner().expect("no holder panics");
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if !used.contains(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
