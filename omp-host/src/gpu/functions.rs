//! The kernels' code. Each flavour is compiled at its first launch, which delays only those who need it.

use std::collections::BTreeMap;

use omp_device::abi::Key;
use omp_device::abi::copy_plan::CopyPlan;
use parking_lot::{Mutex, RwLock};

use crate::base::error::Result;
use crate::driver::interface::{Flavour, Function, Variants};
use crate::proof::Prover;

/// The most sets of dropped checks that a kernel is compiled for.
const MOST_SPECIALISATIONS: usize = 4;

/// One kernel on one GPU.
pub(crate) struct KernelCode {
    /// Decides whether its fast variants are right for a launch, if it has any.
    pub prover: Option<Prover>,
    pub has_tiles: bool,
    /// Whether it cannot panic if the prover finds them right.
    pub is_infallible: bool,
    pub has_team_memory: bool,
    traits: u32,
    pub copy_plan: Option<&'static CopyPlan>,
    loaded: RwLock<Vec<(Flavour, Function)>>,
    /// Held while a flavour loads.
    gate: Mutex<()>,
}

impl KernelCode {
    /// Whether it has this one of an [`ImageHeader`](omp_device::abi::ImageHeader)'s traits.
    pub fn has(&self, wanted: u32) -> bool {
        self.traits & wanted != 0
    }

    /// The function of this flavour, unless it has to be loaded. Once there are too many, one that
    /// drops no check stands in. None is ever unloaded, so equal launches get the same function.
    fn find(&self, mut flavour: Flavour) -> std::result::Result<Function, Flavour> {
        let loaded = self.loaded.read();
        let find = |wanted| loaded.iter().find(|(own, _)| *own == wanted).map(|(_, it)| *it);
        if let Some(function) = find(flavour) {
            return Ok(function);
        }
        if loaded.iter().filter(|(own, _)| own.proved != 0).count() >= MOST_SPECIALISATIONS {
            flavour.proved = 0;
        }
        find(flavour).ok_or(flavour)
    }

    /// A function for `flavour`. Only the first call for it runs `load`, unless that fails.
    pub(super) fn get_or_load(
        &self,
        flavour: Flavour,
        load: impl FnOnce(Flavour) -> Result<Function>,
    ) -> Result<Function> {
        self.find(flavour).or_else(|_| {
            let _loading = self.gate.lock();
            self.find(flavour).or_else(|missing| {
                load(missing).inspect(|function| self.loaded.write().push((missing, *function)))
            })
        })
    }
}

#[derive(Default)]
pub(super) struct FunctionTable(RwLock<BTreeMap<Key, &'static KernelCode>>);

impl FunctionTable {
    /// The kernel with this `key`. If it is new, it has these `variants`.
    pub fn get(
        &self,
        key: Key,
        variants: impl FnOnce() -> Result<Variants>,
    ) -> Result<&'static KernelCode> {
        if let Some(code) = self.0.read().get(&key) {
            return Ok(code);
        }
        let Variants { conditions, has_tiles, is_infallible, has_team_memory, traits, copy_plan } =
            variants()?;
        let prover = (!conditions.is_empty()).then(|| Prover::new(conditions));
        let (loaded, gate) = Default::default();
        let code = KernelCode {
            prover,
            has_tiles,
            is_infallible,
            has_team_memory,
            traits,
            copy_plan,
            loaded,
            gate,
        };
        Ok(self.0.write().entry(key).or_insert_with(|| Box::leak(code.into())))
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    #[test]
    fn only_so_many_specialisations_are_compiled() {
        let code = FunctionTable::default().get(Key::zeroed(), || Ok(Variants::default())).unwrap();
        let load = |it: Flavour| Ok(Function { handle: it.proved as usize, ..Function::default() });
        let handle =
            |proved| code.get_or_load(Flavour { proved, ..Flavour::CHECKED }, load).unwrap().handle;
        assert_eq!([1, 2, 3, 4, 5, 6, 2].map(handle), [1, 2, 3, 4, 0, 0, 2]);
        assert_eq!(code.loaded.read().len(), 5);
    }
}
