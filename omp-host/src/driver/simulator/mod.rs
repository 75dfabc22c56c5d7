//! A GPU made of host threads, on which this project tests ordering, pooling and faults.
//!
//! OMP_SIMULATOR gives the number of devices. Each stream is a thread that runs its work in order,
//! and late; memory is the host's, filled with garbage. In a program built with CARGO_OMP_EMULATE=1
//! a kernel runs as the PTX step has lowered it, lane by lane. Otherwise the host's code stands in.

mod block;
mod emulations;
mod graph;
mod host_code;
mod lane;

use std::alloc::Layout;
use std::collections::HashMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use omp_device::abi::{ARRAY_ALIGN, EMULATED_SHARED_BYTES};
use parking_lot::{Condvar, Mutex, RwLock};

pub use self::emulations::runs_device_code;
use super::interface::{
    Call, Driver, Event, EventKind, Failure, Flavour, Found, Function, Geometry, GpuInfo, Graph,
    Outcome, Stream, Variants,
};
use crate::base::bytes::Blob;
use crate::base::erased_kernel::{ErasedKernel, KernelVtable};
use crate::base::fork::Origin;

/// Each device's memory.
pub const MEMORY_BYTES: usize = 96 << 20;

/// The longest that a stream dawdles before each piece of work, in microseconds.
pub static DELAY: AtomicU64 = AtomicU64::new(0);
/// While this is locked for writing, no kernel starts.
pub static GATE: RwLock<()> = RwLock::new(());
/// If not 0, the next launch is refused with this code.
pub static REFUSE_LAUNCH: AtomicU32 = AtomicU32::new(0);
/// If not 0, the next kernel that starts ends its device with this code.
pub static CRASH: AtomicU32 = AtomicU32::new(0);
/// How many streams, events, graphs and allocations exist.
pub static OBJECTS: AtomicUsize = AtomicUsize::new(0);
/// How many bytes have been copied.
pub static COPIED: AtomicUsize = AtomicUsize::new(0);
/// How many kernels have been started, and how many of those by graphs.
pub static LAUNCHED: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

type Job = Box<dyn FnOnce() + Send>;

/// One recording of an event: when it was reached.
#[derive(Default)]
struct Signal(Mutex<Option<Instant>>, Condvar);

impl Signal {
    fn wait(&self) {
        self.1.wait_while(&mut self.0.lock(), |reached| reached.is_none());
    }
}

struct Simulator {
    origin: Origin,
    stack_bytes: AtomicUsize,
    memory: Mutex<HashMap<usize, (Blob, usize)>>,
    streams: RwLock<Vec<mpsc::Sender<Job>>>,
    events: Mutex<Vec<Arc<Signal>>>,
    crashed: Arc<AtomicU32>,
}

pub(crate) fn find() -> Option<Found> {
    let count = std::env::var("OMP_SIMULATOR").ok()?.parse().ok()?;
    Some(Ok((count, |_| Ok(Box::new(Simulator::new())))))
}

fn failure(code: u32) -> Outcome {
    if code == 0 { Ok(()) } else { Err(Failure { code, text: format!("simulated error {code}") }) }
}

impl Simulator {
    fn new() -> Self {
        let (stack_bytes, memory, streams, events, crashed) = Default::default();
        Self { origin: Origin::here(), stack_bytes, memory, streams, events, crashed }
    }

    fn alive(&self) -> Outcome {
        if self.origin.is_inherited() {
            return Err(Failure::forked());
        }
        failure(self.crashed.load(SeqCst))
    }

    fn push(&self, stream: Stream, job: impl FnOnce() + Send + 'static) -> Outcome {
        self.alive()?;
        self.streams.read()[stream.0].send(Box::new(job)).expect("a stream's thread never ends");
        Ok(())
    }

    fn signal(&self, stream: Stream) -> Outcome<Arc<Signal>> {
        let signal = Arc::new(Signal::default());
        let own = signal.clone();
        self.push(stream, move || {
            *own.0.lock() = Some(Instant::now());
            own.1.notify_all();
        })?;
        Ok(signal)
    }

    fn latest(&self, event: Event) -> Arc<Signal> {
        self.events.lock()[event.0].clone()
    }

    fn free_bytes(memory: &HashMap<usize, (Blob, usize)>) -> usize {
        MEMORY_BYTES - memory.values().map(|(_, bytes)| bytes).sum::<usize>()
    }
}

impl Driver for Simulator {
    fn info(&self) -> Outcome<GpuInfo> {
        Ok(GpuInfo {
            name: "simulator".into(),
            multiprocessors: 2,
            shared_bytes: EMULATED_SHARED_BYTES,
            memory_bytes: MEMORY_BYTES,
        })
    }

    fn require_context(&self) -> Outcome {
        self.alive()
    }

    fn memory(&self) -> Outcome<(usize, usize)> {
        self.alive().map(|()| (Self::free_bytes(&self.memory.lock()), MEMORY_BYTES))
    }

    fn allocate(&self, bytes: usize, pinned: bool) -> Outcome<usize> {
        self.alive()?;
        let (mut memory, counted) = (self.memory.lock(), if pinned { 0 } else { bytes });
        if counted > Self::free_bytes(&memory) {
            failure(Failure::OUT_OF_MEMORY)?;
        }
        let blob = Blob::new(Layout::from_size_align(bytes, ARRAY_ALIGN).expect("it fits"), false);
        // SAFETY: the memory is new.
        unsafe { blob.start().write_bytes(0xa5, bytes) };
        let address = blob.start() as usize;
        memory.insert(address, (blob, counted));
        OBJECTS.fetch_add(1, Relaxed);
        Ok(address)
    }

    unsafe fn free(&self, address: usize, _pinned: bool) {
        OBJECTS.fetch_sub(1, Relaxed);
        let freed = self.memory.lock().remove(&address);
        if self.alive().is_err() {
            // A crashed GPU touches no memory, but these streams may still be draining.
            std::mem::forget(freed);
        }
    }

    unsafe fn copy(&self, to: usize, from: usize, bytes: usize, stream: Stream) -> Outcome {
        COPIED.fetch_add(bytes, Relaxed);
        // SAFETY: both ranges are allocated, and nothing else uses them when the stream gets here.
        self.push(stream, move || unsafe { (to as *mut u8).copy_from(from as *const u8, bytes) })
    }

    unsafe fn zero(&self, to: usize, bytes: usize, stream: Stream) -> Outcome {
        // SAFETY: the range is allocated, and nothing else uses it when the stream gets here.
        self.push(stream, move || unsafe { (to as *mut u8).write_bytes(0, bytes) })
    }

    fn new_stream(&self) -> Outcome<Stream> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let mut seed = OBJECTS.fetch_add(1, Relaxed) as u64;
        std::thread::spawn(move || {
            for job in jobs {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                std::thread::sleep(Duration::from_micros((seed >> 33) % (DELAY.load(Relaxed) + 1)));
                job();
            }
        });
        let mut streams = self.streams.write();
        streams.push(sender);
        Ok(Stream(streams.len() - 1))
    }

    fn finish(&self, stream: Stream) -> Outcome {
        self.signal(stream)?.wait();
        self.alive()
    }

    fn new_event(&self, _: EventKind) -> Outcome<Event> {
        OBJECTS.fetch_add(1, Relaxed);
        let mut events = self.events.lock();
        events.push(Signal(Some(Instant::now()).into(), Condvar::new()).into());
        Ok(Event(events.len() - 1))
    }

    fn record(&self, event: Event, stream: Stream) -> Outcome {
        self.signal(stream).map(|signal| self.events.lock()[event.0] = signal)
    }

    fn follow(&self, stream: Stream, event: Event) -> Outcome {
        let signal = self.latest(event);
        self.push(stream, move || signal.wait())
    }

    fn has_happened(&self, event: Event) -> Outcome<bool> {
        let reached = self.latest(event).0.lock().is_some();
        self.alive().map(|()| reached)
    }

    fn wait_until(&self, event: Event) -> Outcome {
        self.latest(event).wait();
        self.alive()
    }

    fn milliseconds(&self, from: Event, to: Event) -> Outcome<f32> {
        let [from, to] =
            [from, to].map(|event| self.latest(event).0.lock().expect("it has happened"));
        Ok((to - from).as_secs_f32() * 1e3)
    }

    fn variants(&self, vtable: &KernelVtable) -> Outcome<Variants> {
        if runs_device_code() { super::images::variants(vtable) } else { Ok(Variants::default()) }
    }

    fn runs_device_code(&self) -> bool {
        runs_device_code()
    }

    fn load(&self, vtable: &KernelVtable, flavour: Flavour) -> Outcome<Function> {
        self.alive()?;
        match runs_device_code() {
            true => emulations::load(vtable, flavour),
            false => {
                let handle = std::ptr::from_ref(vtable.identity).addr();
                Ok(Function { handle, max_threads: 1024, ..Function::default() })
            }
        }
    }

    fn resident_blocks(&self, _: &Function, _: u32, _: u32) -> Outcome<u64> {
        Ok(2)
    }

    fn stack_bytes(&self) -> Outcome<usize> {
        Ok(self.stack_bytes.load(Relaxed))
    }

    fn set_stack_bytes(&self, bytes: usize) -> Outcome {
        self.stack_bytes.store(bytes, Relaxed);
        Ok(())
    }

    unsafe fn launch(
        &self,
        &function: &Function,
        (kernel, on_device): (ErasedKernel, Option<usize>),
        geometry: Geometry,
        stream: Stream,
    ) -> Outcome {
        failure(REFUSE_LAUNCH.swap(0, SeqCst))?;
        LAUNCHED[0].fetch_add(1, Relaxed);
        // SAFETY: the kernel is alive during this call.
        let (copy, crashed) = (unsafe { kernel.duplicate() }, self.crashed.clone());
        self.push(stream, move || {
            let (kernel, _memory) = { copy };
            drop(GATE.read());
            if crashed.fetch_max(CRASH.swap(0, SeqCst), SeqCst) != 0 || crashed.load(SeqCst) != 0 {
                return;
            }
            // SAFETY: the copy is filled, and what it names lasts until the stream is past it.
            unsafe {
                if !runs_device_code() {
                    host_code::execute(kernel, geometry);
                } else if let Err(code) = emulations::run(&function, (kernel, on_device), geometry)
                {
                    crashed.store(code, SeqCst);
                }
            }
        })
    }

    fn graph(&'static self, calls: &[Call]) -> Outcome<Box<dyn Graph>> {
        self.alive().map(|()| Box::new(graph::Replay::new(self, calls)) as _)
    }

    fn with_context(&self, foreign: &mut dyn FnMut()) {
        foreign();
    }
}
