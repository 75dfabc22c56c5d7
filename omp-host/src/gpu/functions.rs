//! The kernels' code. Each is compiled at its first launch, which delays only those who need it.

use std::collections::HashMap;
use std::sync::Arc;

use omp_device::abi::Key;
use parking_lot::{Mutex, RwLock};

use super::Gpu;
use super::driver::Function;
use crate::error::Result;
use crate::launch::Kind;

#[derive(Default)]
pub(super) struct Table {
    loaded: RwLock<HashMap<Key, Function>>,
    /// A lock for each kernel, held while it loads.
    gates: Mutex<HashMap<Key, Arc<Mutex<()>>>>,
}

impl Gpu {
    pub(super) fn function(&self, kind: &Kind) -> Result<Function> {
        let (table, key) = (&self.functions, kind.identity.key());
        if let Some(function) = table.loaded.read().get(&key) {
            return Ok(*function);
        }
        let gate = table.gates.lock().entry(key).or_default().clone();
        let _loading = gate.lock();
        if let Some(function) = table.loaded.read().get(&key) {
            return Ok(*function);
        }
        let function = self.with_room(0, || self.driver.load(kind))?;
        self.stack.note(&function);
        table.loaded.write().insert(key, function);
        Ok(function)
    }
}
