//! The stack of a GPU's threads. All kernels share one size, and the driver takes that much memory
//! for every thread that could be resident.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::driver::interface::{Driver, Function, GpuInfo, Outcome};

/// The most stack that recursion gets.
pub(crate) const MOST_BYTES: u64 = 256 << 10;

/// The driver rounds a size up by less than this.
const ROUNDING: usize = 1024;

/// The stack that recursion gets where OMP_STACKSIZE asks for `asked`. A size beyond the limit was
/// meant for a host's few threads, so it may take only a quarter of the GPU's memory.
fn within_reason(asked: u64, info: &GpuInfo) -> u64 {
    if asked <= MOST_BYTES {
        return asked;
    }
    let each = info.memory_bytes as u64 / 4 / info.resident_threads();
    (each & !1023).min(MOST_BYTES)
}

pub(crate) struct Reservation {
    driver: &'static dyn Driver,
    /// The size before any kernel of ours ran.
    initial: usize,
    /// The most that one of them has needed.
    needed: AtomicUsize,
    /// What the threads surely have. A launch that relies on it holds the lock.
    reserved: RwLock<usize>,
}

impl Reservation {
    pub fn new(driver: &'static dyn Driver) -> Outcome<Self> {
        Ok(Self { driver, initial: driver.stack_bytes()?, needed: 0.into(), reserved: 0.into() })
    }

    /// Notes what the driver will reserve by itself when `function` runs.
    pub fn note(&self, function: &Function) {
        self.needed.fetch_max(function.local_bytes, Relaxed);
    }

    /// The stack that each part of the recursion of `function` gets: the larger of what a `clause` and the
    /// `variable` ask for, or else what its frames want, as far as a quarter of the free memory allows.
    pub fn for_recursion(
        &self,
        function: &Function,
        [clause, variable]: [Option<u64>; 2],
        info: &GpuInfo,
    ) -> Outcome<[u32; 2]> {
        let rooms = function.stack.rooms;
        let parts = rooms.iter().filter(|room| room.least > 0).count() as u64;
        let Some(most) = MOST_BYTES.checked_div(parts) else { return Ok([0; 2]) };
        if let Some(asked) = clause.max(variable.map(|asked| within_reason(asked, info))) {
            return Ok(rooms.map(|room| if room.least > 0 { asked.min(most) as u32 } else { 0 }));
        }
        let up_to = |limit: u64| {
            rooms.map(|room| limit.min(room.wanted.into()).max(room.least.into()).min(most) as u32)
        };
        let (wanted, reserved) = (up_to(most), *self.reserved.read());
        if wanted == up_to(0) || function.whole_stack(wanted) <= Some(reserved) {
            return Ok(wanted);
        }
        let left = reserved.saturating_sub(function.whole_stack([0; 2]).unwrap_or(0)) as u64;
        let affordable = self.driver.memory()?.0 as u64 / 4 / info.resident_threads();
        Ok(up_to(((affordable / parts) & !1023).max(left / parts)))
    }

    /// Gives every thread at least `bytes`, for as long as the guard lives.
    pub fn hold(&self, bytes: usize) -> Outcome<RwLockReadGuard<'_, usize>> {
        if let Some(enough) = Some(self.reserved.read()).filter(|reserved| **reserved >= bytes) {
            return Ok(enough);
        }
        let mut reserved = self.reserved.write();
        if self.driver.stack_bytes()? < bytes {
            self.driver.set_stack_bytes(bytes)?;
        }
        self.needed.fetch_max(bytes, Relaxed);
        *reserved = bytes.max(*reserved);
        Ok(RwLockWriteGuard::downgrade(reserved))
    }

    /// Goes back to the initial size, unless other CUDA code has asked for more than our kernels.
    pub fn release(&self) {
        let mut reserved = self.reserved.write();
        let ours = self.initial + 1..self.needed.load(Relaxed) + ROUNDING;
        if self.driver.stack_bytes().is_ok_and(|bytes| ours.contains(&bytes))
            && self.driver.set_stack_bytes(self.initial).is_ok()
        {
            *reserved = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hosts_size_is_clamped_to_what_the_gpu_can_spare() {
        let info = GpuInfo {
            name: "".into(),
            multiprocessors: 128,
            shared_bytes: 0,
            memory_bytes: 64 << 30,
        };
        let sizes = [512, 256 << 10, 512 << 20].map(|asked| within_reason(asked, &info));
        assert_eq!(sizes, [512, 256 << 10, 64 << 10]);
    }
}
