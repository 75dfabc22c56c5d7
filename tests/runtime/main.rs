//! What concerns a whole process: variables, logs, pools, faults and exit. Each test runs its body
//! in a child process.

mod child;
mod gpu;
mod interop;
mod kernels;
mod neighbours;
mod profile;
mod queues;
mod simulated;
mod variables;
mod variants;
