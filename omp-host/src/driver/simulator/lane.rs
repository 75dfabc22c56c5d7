//! One GPU thread as a coroutine, which stops wherever it must wait for other lanes.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use omp_device::abi::Request;
use parking_lot::Mutex;

use crate::driver::interface::Geometry;

/// The threads in a warp.
pub(super) const WARP: usize = 32;

/// The stack that a lane has beside what its recursion may take; more than a GPU allows.
const STACK_BYTES: usize = 1 << 20;

/// A lane gives way at one in so many of its chances. At every one, lanes that update a value by
/// compare-and-swap would spoil nearly all of each other's tries.
const PATIENCE: u32 = 13;

/// A kernel's code, and the value that it is launched with.
#[derive(Clone, Copy)]
pub(super) struct Code {
    pub entry: unsafe extern "C" fn(*const u8),
    pub parameter: *const u8,
    /// The checks that it drops.
    pub proved: u64,
}

/// Where a lane is in its launch.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub geometry: Geometry,
    pub block: u32,
    /// Its number in the block, counted row by row.
    pub thread: u32,
}

/// A request that a lane cannot have answered alone, with its operands.
#[derive(Clone, Copy)]
pub(super) struct Wait(pub Request, pub [u64; 3]);

/// What [`answer`] knows of the running lane. It lies on that lane's stack.
struct Running<'a> {
    position: Position,
    proved: u64,
    stack: std::ops::Range<u64>,
    chances: Cell<u32>,
    yielder: &'a Yielder<u64, Wait>,
}

thread_local!(static RUNNING: Cell<*const ()> = const { Cell::new(std::ptr::null()) });

/// Serves the emulated code of the running lane.
pub(super) extern "C" fn answer(request: Request, a: u64, b: u64, c: u64) -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(0);
    let address = RUNNING.get();
    // SAFETY: only a lane's code calls this, and each lane sets the pointer whenever it goes on.
    let lane = unsafe { &*address.cast::<Running<'_>>() };
    let Position { geometry, block, thread } = lane.position;
    match request {
        Request::ThreadX => (thread % geometry.threads).into(),
        Request::ThreadY => (thread / geometry.threads).into(),
        Request::ThreadsX => geometry.threads.into(),
        Request::ThreadsY => geometry.rows.into(),
        Request::Block => block.into(),
        Request::Blocks => geometry.blocks.into(),
        Request::Lane => u64::from(thread) % WARP as u64,
        Request::Clock => CLOCK.fetch_add(100, Relaxed),
        Request::ProvedChecks => lane.proved,
        // Stacks differ in size, and grow down.
        Request::StackBase => lane.stack.end,
        Request::IsLocal => lane.stack.contains(&a).into(),
        Request::Yield
            if !lane.chances.replace(lane.chances.get() + 1).is_multiple_of(PATIENCE) =>
        {
            0
        }
        _ => {
            let result = lane.yielder.suspend(Wait(request, [a, b, c]));
            RUNNING.set(address);
            result
        }
    }
}

/// The stacks of one launch's lanes. Mapping one is slow, so later launches get them.
pub(super) struct Stacks {
    bytes: usize,
    free: Vec<Spare>,
}

struct Spare(DefaultStack);

// SAFETY: a stack that no coroutine has is plain memory.
unsafe impl Send for Spare {}

static SPARES: Mutex<Vec<Spare>> = Mutex::new(Vec::new());

impl Stacks {
    /// For a kernel whose recursion may take this much.
    pub fn new(recursion_bytes: usize) -> Self {
        Self { bytes: STACK_BYTES + recursion_bytes, free: Vec::new() }
    }

    fn take(&mut self) -> DefaultStack {
        let is_large = |Spare(stack): &Spare| stack.base().get() - stack.limit().get() > self.bytes;
        let spare = self.free.pop().or_else(|| SPARES.lock().pop().filter(is_large));
        spare.map_or_else(|| DefaultStack::new(self.bytes).expect("a stack fits"), |spare| spare.0)
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        SPARES.lock().append(&mut self.free);
    }
}

/// A lane that has a stack.
pub(super) struct Lane(Coroutine<u64, Wait, ()>);

impl Lane {
    /// A lane that will run `code`.
    ///
    /// # Safety
    /// Running the code at this `position` is sound for as long as the lane exists.
    pub unsafe fn new(code: Code, position: Position, stacks: &mut Stacks) -> Self {
        let memory = stacks.take();
        let stack = memory.limit().get() as u64..memory.base().get() as u64;
        Self(Coroutine::with_stack(memory, move |yielder, _| {
            let running = Running {
                position,
                proved: code.proved,
                stack,
                chances: position.thread.into(),
                yielder,
            };
            RUNNING.set((&raw const running).cast());
            // SAFETY: this function's caller vouches for the code.
            unsafe { (code.entry)(code.parameter) }
        }))
    }

    /// Goes on with the `result` of its last wait, until the next one or its end.
    pub fn resume(&mut self, result: u64) -> Wait {
        match self.0.resume(result) {
            CoroutineResult::Yield(wait) => wait,
            CoroutineResult::Return(()) => Wait(Request::Exit, [0; 3]),
        }
    }

    /// Ends it wherever it is.
    pub fn end(mut self, stacks: &mut Stacks) {
        // SAFETY: nothing on its stack has a destructor, or is borrowed by anything that goes on.
        unsafe { self.0.force_reset() };
        stacks.free.push(Spare(self.0.into_stack()));
    }
}
