//! A CUDA graph that is one chain of kernels.

use std::ffi::c_void;
use std::ptr::null_mut;

use cust_raw::{CUDA_KERNEL_NODE_PARAMS, CUgraph, CUgraphExec, CUgraphNode};

use super::call::{call, get};
use super::device::{Cuda, bound};
use crate::driver::interface::{Call, Graph, Outcome, Stream};

pub(super) struct CudaGraph {
    cuda: &'static Cuda,
    /// The nodes are this one's, so it lasts as long as they are needed.
    graph: CUgraph,
    nodes: Vec<CUgraphNode>,
    /// Null until it is made.
    executable: CUgraphExec,
}

// SAFETY: the driver lets any thread use a graph, if only one does at a time.
unsafe impl Send for CudaGraph {}

/// Runs `with` on `call` as the driver describes it. The driver copies what that points to.
fn described<T>(call: &Call, with: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> T) -> T {
    let mut parameter: *mut c_void = call.kernel.start.cast();
    with(&CUDA_KERNEL_NODE_PARAMS {
        func: call.function.handle as _,
        gridDimX: call.geometry.blocks,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: call.geometry.threads,
        blockDimY: call.geometry.rows,
        blockDimZ: 1,
        sharedMemBytes: call.geometry.shared_bytes,
        kernelParams: &raw mut parameter,
        extra: null_mut(),
    })
}

impl CudaGraph {
    pub fn new(cuda: &'static Cuda, calls: &[Call]) -> Outcome<Self> {
        let graph = bound!(cuda, get!(cuGraphCreate(0)))?;
        let mut made = Self { cuda, graph, nodes: Vec::new(), executable: null_mut() };
        for call in calls {
            let previous = &made.nodes[made.nodes.len().saturating_sub(1)..];
            let count = previous.len();
            let previous = previous.first().map_or(std::ptr::null(), std::ptr::from_ref);
            let add =
                |call: &_| bound!(cuda, get!(cuGraphAddKernelNode(graph, previous, count, call)));
            made.nodes.push(described(call, add)?);
        }
        made.executable = bound!(cuda, get!(cuGraphInstantiateWithFlags(graph, 0)))?;
        Ok(made)
    }
}

impl Graph for CudaGraph {
    fn replace(&mut self, index: usize, call: &Call) -> Outcome {
        let (executable, node) = (self.executable, self.nodes[index]);
        described(call, |call| {
            bound!(self.cuda, call!(cuGraphExecKernelNodeSetParams(executable, node, call)))
        })
    }

    unsafe fn launch(&self, stream: Stream) -> Outcome {
        bound!(self.cuda, call!(cuGraphLaunch(self.executable, stream.0 as _)))
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        // These fail only if the GPU is lost, which its users learn from their own calls.
        if !self.executable.is_null() {
            let _ = bound!(self.cuda, call!(cuGraphExecDestroy(self.executable)));
        }
        let _ = bound!(self.cuda, call!(cuGraphDestroy(self.graph)));
    }
}
