//! Keeps a program's PTX between builds, so that an edit compiles only the kernels that it changes.
//!
//! A kernel's file is named after a hash of all that its compilation reads, so none can be stale.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::compile::Compiled;
use crate::arch::Arch;
use crate::section;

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

    /// The path for what is made of `inputs`.
    fn path(&self, inputs: impl Hash) -> PathBuf {
        let mut hasher = self.hasher.clone();
        inputs.hash(&mut hasher);
        self.folder.join(format!("{:016x}", hasher.finish()))
    }

    /// What `make` makes of `text`, now or in the last build.
    pub fn file_or(&self, text: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let path = self.path(text);
        self.used.lock().expect("no holder panics").insert(path.clone());
        fs::read(&path).or_else(|_| {
            // An interrupted build must not leave half of it.
            let (data, file) = (make()?, tempfile::NamedTempFile::new_in(&self.folder)?);
            fs::write(&file, &data)?;
            file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
            Ok(data)
        })
    }

    /// What `compile` makes of a kernel's `inputs`, now or in the last build.
    pub fn kernel_or(
        &self,
        inputs: impl Hash,
        compile: impl FnOnce() -> Result<Vec<Compiled>>,
    ) -> Result<Vec<Compiled>> {
        let path = self.path(inputs);
        let objects = [0, 1, 2].map(|variant| path.with_extension(format!("{variant}.o")));
        self.used.lock().expect("no holder panics").extend(objects.iter().chain([&path]).cloned());

        // The PTX is written last, and does not decode if an interrupted build has cut it short.
        if let Some((_, images)) = fs::read(&path).ok().and_then(|data| section::decode(&data).ok())
        {
            let kept = |(image, object)| Compiled {
                image,
                emulation: fs::read(object).unwrap_or_default(),
            };
            return Ok(images.into_iter().zip(objects).map(kept).collect());
        }
        let compiled = compile()?;
        let ptx = section::encode(self.arch, compiled.iter().map(|it| &it.image))?;
        let emulations = objects.into_iter().zip(compiled.iter().map(|it| &it.emulation));
        for (path, data) in emulations.chain([(path, &ptx)]).filter(|(_, data)| !data.is_empty()) {
            fs::write(&path, data).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(compiled)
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
