//! Starts many kernels at once, by a graph if the same ones have come before.
//!
//! A graph has its kernels' arguments baked in. It is found by its functions alone, and the calls
//! whose arguments differ this time are replaced. So a scalar may change in each step.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::context::Context;
use crate::base::error::Error;
use crate::driver::interface::{Call, Graph, Outcome, Stream};

/// The most sequences that are remembered.
const MOST_SEQUENCES: usize = 64;

/// A graph of fewer kernels would save nothing.
const FEWEST_CALLS: usize = 4;

/// Kernels that have been started together.
struct Sequence {
    /// One graph does not run twice at once, so streams do not share it.
    stream: Stream,
    /// As they were the last time.
    calls: Vec<Call>,
    /// It is made the second time.
    graph: Option<Box<dyn Graph>>,
}

/// A GPU's sequences, the latest first.
pub(super) struct Graphs {
    context: &'static Context,
    sequences: Mutex<VecDeque<Sequence>>,
}

impl Graphs {
    pub fn new(context: &'static Context) -> Self {
        Self { context, sequences: Mutex::default() }
    }

    pub fn clear(&self) {
        self.sequences.lock().clear();
    }

    /// Starts `calls` in order, and may leave others in their place. If the driver refuses one,
    /// they stay, and this says how many have started.
    ///
    /// # Safety
    /// As for the driver's `launch`, of each call.
    pub unsafe fn launch(
        &self,
        calls: &mut Vec<Call>,
        stream: Stream,
    ) -> Result<(), (usize, Error)> {
        let (graph, mut spare) = match self.take(calls, stream) {
            Some(Sequence { graph, calls: earlier, .. }) => {
                // Whatever keeps a graph from starting, single launches will meet too, and report.
                // SAFETY: the caller answers for the calls, and the graph now has just those.
                let start = |graph: Box<dyn Graph>| unsafe { graph.launch(stream).map(|()| graph) };
                (self.graph_of(calls, graph, &earlier).and_then(start).ok(), earlier)
            }
            None => (None, Vec::new()),
        };
        for (number, call) in calls.iter().enumerate().filter(|_| graph.is_none()) {
            let Call { function, geometry, kernel, .. } = call;
            // SAFETY: the caller answers for the call.
            let started =
                unsafe { self.context.driver.launch(function, (*kernel, None), *geometry, stream) };
            self.context.check(started).map_err(|error| (number, error))?;
        }
        if calls.len() >= FEWEST_CALLS {
            std::mem::swap(calls, &mut spare);
            let mut sequences = self.sequences.lock();
            sequences.truncate(MOST_SEQUENCES - 1);
            sequences.push_front(Sequence { stream, calls: spare, graph });
        }
        Ok(())
    }

    /// Takes out the sequence that has the functions of `calls`.
    fn take(&self, calls: &[Call], stream: Stream) -> Option<Sequence> {
        let handle = |call: &Call| call.function.handle;
        let mut sequences = self.sequences.lock();
        let at = sequences.iter().position(|known| {
            (known.stream, known.calls.len()) == (stream, calls.len())
                && known.calls.iter().map(handle).eq(calls.iter().map(handle))
        })?;
        sequences.remove(at)
    }

    /// The graph of `calls`: a new one, or the `known` one of the `earlier` calls.
    fn graph_of(
        &self,
        calls: &[Call],
        known: Option<Box<dyn Graph>>,
        earlier: &[Call],
    ) -> Outcome<Box<dyn Graph>> {
        let Some(mut graph) = known else { return self.context.driver.graph(calls) };
        for (index, (call, earlier)) in calls.iter().zip(earlier).enumerate() {
            if !call.equals(earlier) {
                graph.replace(index, call)?;
            }
        }
        Ok(graph)
    }
}
