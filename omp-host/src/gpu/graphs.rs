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

/// A sequence gets its graph once it has come so often. One that a pause has cut short may come again by
/// chance, and a graph costs much time and memory to make.
const TIMES_BEFORE: usize = 3;

/// A graph, and the calls as it has them.
type Prepared = (Box<dyn Graph>, Vec<Call>);

/// Kernels that have been started together.
struct Sequence {
    /// One graph does not run twice at once, so streams do not share it.
    stream: Stream,
    /// The handles of its functions.
    functions: Vec<usize>,
    /// How often it has come.
    times: usize,
    graph: Option<Prepared>,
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

    /// Starts `calls` in order. If the driver refuses one, this says how many have started.
    ///
    /// # Safety
    /// As for the driver's `launch`, of each call.
    pub unsafe fn launch(&self, calls: &[Call], stream: Stream) -> Result<(), (usize, Error)> {
        let mut sequence = (calls.len() >= FEWEST_CALLS).then(|| self.take(calls, stream));
        if let Some(sequence) = sequence.as_mut().filter(|it| it.times > TIMES_BEFORE) {
            // Whatever keeps a graph from starting, single launches will meet too, and report.
            let graph = self.graph_of(calls, sequence.graph.take()).ok();
            // SAFETY: the caller answers for the calls, and the graph now has just those.
            sequence.graph = graph.filter(|(graph, _)| unsafe { graph.launch(stream) }.is_ok());
        }
        let has_started = sequence.as_ref().is_some_and(|it| it.graph.is_some());
        for (number, call) in calls.iter().enumerate().filter(|_| !has_started) {
            let Call { function, geometry, kernel, .. } = call;
            // SAFETY: the caller answers for the call.
            let started =
                unsafe { self.context.driver.launch(function, (*kernel, None), *geometry, stream) };
            self.context.check(started).map_err(|error| (number, error))?;
        }
        if let Some(sequence) = sequence {
            let mut sequences = self.sequences.lock();
            sequences.truncate(MOST_SEQUENCES - 1);
            sequences.push_front(sequence);
        }
        Ok(())
    }

    /// Takes out the sequence that has the functions of `calls`, or makes it, and counts this time.
    fn take(&self, calls: &[Call], stream: Stream) -> Sequence {
        let functions = || calls.iter().map(|call| call.function.handle);
        let mut sequences = self.sequences.lock();
        let at = sequences
            .iter()
            .position(|it| it.stream == stream && functions().eq(it.functions.iter().copied()));
        match at.and_then(|at| sequences.remove(at)) {
            Some(known) => Sequence { times: known.times + 1, ..known },
            None => Sequence { stream, functions: functions().collect(), times: 1, graph: None },
        }
    }

    /// The graph of `calls`: the `known` one, or else a new one. Its own calls are changed in place, since
    /// many small allocations that last would scatter the memory of the threads that launch.
    fn graph_of(&self, calls: &[Call], known: Option<Prepared>) -> Outcome<Prepared> {
        let Some((mut graph, mut own)) = known else {
            return Ok((self.context.driver.graph(calls)?, calls.to_vec()));
        };
        for (index, (call, own)) in calls.iter().zip(&mut own).enumerate() {
            if !call.equals(own) {
                graph.replace(index, call)?;
                own.clone_from(call);
            }
        }
        Ok((graph, own))
    }
}
