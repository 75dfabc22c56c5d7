//! The kernels' code. Each is compiled at its first launch, which delays only those who need it.

use std::collections::HashMap;
use std::sync::Arc;

use omp_device::abi::Key;
use parking_lot::{Mutex, RwLock};

use crate::base::error::Result;
use crate::driver::interface::Function;

#[derive(Default)]
pub(super) struct FunctionTable {
    loaded: RwLock<HashMap<Key, Function>>,
    /// A lock for each kernel, held while it loads.
    gates: Mutex<HashMap<Key, Arc<Mutex<()>>>>,
}

impl FunctionTable {
    /// The kernel with this `key`. Only the first call for it runs `load`, unless that fails.
    pub fn get_or_load(
        &self,
        key: Key,
        load: impl FnOnce() -> Result<Function>,
    ) -> Result<Function> {
        if let Some(function) = self.loaded.read().get(&key) {
            return Ok(*function);
        }
        let gate = self.gates.lock().entry(key).or_default().clone();
        let _loading = gate.lock();
        if let Some(function) = self.loaded.read().get(&key) {
            return Ok(*function);
        }
        load().inspect(|function| _ = self.loaded.write().insert(key, *function))
    }
}
