//! Assembles kernels for the GPUs that the user names, so that their driver need not.

use std::fs;

use anyhow::{Context, Result, ensure};
use omp_device::abi::write_cubin;

use super::cache::Cache;
use crate::arch::Arch;
use crate::ptxas::Ptxas;
use crate::section::Image;

/// The variable that names them.
pub const CUBINS_VARIABLE: &str = "CARGO_OMP_CUBINS";

/// The assembler, and what it is to write.
pub struct Assembler(Ptxas, Vec<Arch>);

impl Assembler {
    /// The one that the variable asks for, if any, for PTX that needs `oldest`.
    pub fn from_variable(oldest: Arch) -> Result<Option<Self>> {
        let list = std::env::var(CUBINS_VARIABLE).unwrap_or_default().to_lowercase();
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
        let wanted = names.map(str::parse).collect::<Result<Vec<Arch>>>();
        let wanted = wanted.with_context(|| format!("{CUBINS_VARIABLE} is not valid"))?;
        for arch in &wanted {
            ensure!(
                arch.number() >= oldest.number(),
                "{CUBINS_VARIABLE} names {arch}, but the program is built for {oldest} or later"
            );
        }
        if wanted.is_empty() {
            return Ok(None);
        }
        let missing = || format!("{CUBINS_VARIABLE} needs ptxas, on PATH or under CUDA_HOME");
        Ok(Some(Self(Ptxas::find().with_context(missing)?, wanted)))
    }

    /// Gives `image` its cubins.
    pub fn add_to(&self, image: &mut Image, cache: &Cache) -> Result<()> {
        image.cubins = cache.file_or(&image.ptx, || {
            let (folder, mut cubins) = (tempfile::tempdir()?, Vec::new());
            let file = folder.path().join("kernel.ptx");
            fs::write(&file, &image.ptx)?;
            for &arch in &self.1 {
                write_cubin(&mut cubins, arch.number(), &self.0.assemble(&file, arch)?.0);
            }
            Ok(cubins)
        })?;
        Ok(())
    }
}
