//! A graph, as the list of its calls.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{LAUNCHED, OBJECTS, REFUSE_LAUNCH, Simulator, failure};
use crate::driver::interface::{Call, Driver, Graph, Outcome, Stream};

pub(super) struct Replay(&'static Simulator, Vec<Call>);

fn copy(call: &Call) -> Call {
    // SAFETY: a call owns its kernel.
    unsafe { Call::new(call.function, call.geometry, call.kernel) }
}

impl Replay {
    pub fn new(simulator: &'static Simulator, calls: &[Call]) -> Self {
        OBJECTS.fetch_add(1, Relaxed);
        Self(simulator, calls.iter().map(copy).collect())
    }
}

impl Graph for Replay {
    fn replace(&mut self, index: usize, call: &Call) -> Outcome {
        assert_eq!(self.1[index].function.handle, call.function.handle);
        self.1[index] = copy(call);
        Ok(())
    }

    unsafe fn launch(&self, stream: Stream) -> Outcome {
        failure(REFUSE_LAUNCH.swap(0, SeqCst))?;
        LAUNCHED[1].fetch_add(self.1.len(), Relaxed);
        self.1.iter().try_for_each(|call| {
            // SAFETY: the caller answers for each call.
            unsafe { self.0.launch(&call.function, (call.kernel, None), call.geometry, stream) }
        })
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        OBJECTS.fetch_sub(1, Relaxed);
    }
}
