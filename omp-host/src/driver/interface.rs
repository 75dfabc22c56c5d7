//! What the GPU back end asks of a vendor's driver. Addresses and handles are plain numbers, and
//! pinned memory has the same address on both sides.

use omp_device::abi::copy_plan::CopyPlan;
use omp_device::abi::{ImageHeader, Node, StackNeeds, Variant};

use crate::base::bytes::Blob;
use crate::base::erased_kernel::{ErasedKernel, KernelVtable};

/// Opens a GPU by its number, or says why it is unusable.
pub(crate) type Open = fn(usize) -> std::result::Result<Box<dyn Driver>, String>;

/// How many GPUs a driver has, or why it has none.
pub(crate) type Found = std::result::Result<(usize, Open), String>;

pub(crate) const NO_PTX: &str = "the program has no GPU code; build it with `cargo omp`";

/// A failed call.
pub(crate) struct Failure {
    /// The `CUresult`.
    pub code: u32,
    /// The call, and the driver's words for the code.
    pub text: String,
}

impl Failure {
    pub const OUT_OF_MEMORY: u32 = 2;
    /// The code for a function or a kernel that is missing.
    pub const NOT_FOUND: u32 = 500;
    /// The code for a context that is gone, for whatever reason.
    pub const NO_CONTEXT: u32 = 709;

    /// What every use of a GPU gives in a process that inherited it.
    pub fn forked() -> Self {
        let text = "this process was made by `fork` after its parent had started the GPU's \
            driver; fork before the first region, or start a new program";
        Self { code: Self::NO_CONTEXT, text: text.into() }
    }

    /// What every use of a GPU gives once its context has been reset.
    #[cfg(omp_cuda)]
    pub fn reset() -> Self {
        let text = "other CUDA code has reset its context, as `cudaDeviceReset` does";
        Self { code: Self::NO_CONTEXT, text: text.into() }
    }

    /// This failure as the reason why GPU `number` cannot be opened.
    pub fn unusable(self, number: usize) -> String {
        format!("GPU {number} is unusable: {}", self.text)
    }

    /// If every later call will fail too, what the user should know beside the text.
    pub fn sticky_hint(&self) -> Option<&'static str> {
        Some(match self.code {
            700 | 710 | 714..=719 | 721 => {
                "a wrong index in `unsafe` code or other CUDA code can cause this"
            }
            702 => {
                "the GPU also drives a display, and its watchdog ends a kernel after a few \
                 seconds; split the loop into shorter launches, or use a GPU without a display"
            }
            Self::NO_CONTEXT => "what only the GPU held is gone",
            214 | 226 | 911 => "the hardware, or a device connected to it, has reported an error",
            810 => "the MPS server has ended this client",
            _ => return None,
        })
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stream(pub usize);

#[derive(Clone, Copy)]
pub(crate) struct Event(pub usize);

/// What an event is for.
#[derive(Clone, Copy)]
pub(crate) enum EventKind {
    /// A thread that waits for it sleeps.
    Slept,
    /// A thread that waits for it spins.
    Spun,
    /// It takes a timestamp.
    Timed,
}

/// What a GPU is.
pub(crate) struct GpuInfo {
    pub name: String,
    pub multiprocessors: u64,
    /// The most shared memory that a block can have.
    pub shared_bytes: usize,
    pub memory_bytes: usize,
}

impl GpuInfo {
    /// The most threads that it holds at once. No multiprocessor holds more than 2,048.
    pub fn resident_threads(&self) -> u64 {
        self.multiprocessors * 2048
    }
}

/// The forms that a kernel has apart from the checked one.
#[derive(Default)]
pub(crate) struct Variants {
    /// What they depend on. It is empty if there are none.
    pub conditions: Vec<Node>,
    pub has_tiles: bool,
    /// Whether the kernel cannot panic once those conditions hold.
    pub is_infallible: bool,
    /// Whether a team has `#[shared]` variables.
    pub has_team_memory: bool,
    /// Its [`ImageHeader::traits`].
    pub traits: u32,
    /// What its data reaches, if that is more than plain bytes.
    pub copy_plan: Option<&'static CopyPlan>,
}

/// What of a kernel to compile.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Flavour {
    pub variant: Variant,
    /// The checks that the checked variant is to drop.
    pub proved: u64,
    /// Whether each team will be one warp. Knowing that can halve a kernel's registers.
    pub has_warp_teams: bool,
}

impl Flavour {
    /// The one that is right for any launch.
    pub const CHECKED: Self = Self::of(Variant::Checked);

    pub const fn of(variant: Variant) -> Self {
        Self { variant, proved: 0, has_warp_teams: false }
    }
}

/// A loaded kernel.
#[derive(Clone, Copy, Default)]
pub(crate) struct Function {
    pub handle: usize,
    /// For the simulator, the checks that it drops.
    #[cfg(feature = "simulator")]
    pub proved: u64,
    pub max_threads: u64,
    /// The shared memory that it always has.
    pub fixed_bytes: usize,
    /// That of its `#[shared]` variables.
    pub team_bytes: usize,
    /// What it needs if it recurses.
    pub stack: StackNeeds,
    /// The stack that the driver gives it unasked.
    pub local_bytes: usize,
    pub prints: bool,
    /// Whether it was compiled for teams of one warp.
    pub has_warp_teams: bool,
    /// Whether it has no path that panics.
    pub is_infallible: bool,
}

impl Function {
    /// What the PTX step knows of a kernel. The driver adds the rest.
    pub fn described_by(image: &ImageHeader) -> Self {
        Self {
            max_threads: image.max_threads.into(),
            team_bytes: image.team_bytes as usize,
            stack: image.stack,
            prints: image.prints != 0,
            is_infallible: image.can_fail == 0,
            ..Self::default()
        }
    }

    /// The stack that it needs if the parts of its recursion get `bytes`, unless the driver can tell by itself.
    pub fn whole_stack(&self, bytes: [u32; 2]) -> Option<usize> {
        (self.stack.margin > 0).then(|| self.local_bytes + self.stack.total(bytes))
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Geometry {
    pub blocks: u32,
    pub threads: u32,
    /// How many teams of `threads` share a block.
    pub rows: u32,
    pub shared_bytes: u32,
}

/// A launch that the driver is to get later, with its own copy of the kernel.
pub(crate) struct Call {
    pub function: Function,
    pub geometry: Geometry,
    pub kernel: ErasedKernel,
    _memory: Blob,
}

impl Call {
    /// # Safety
    /// The kernel is alive.
    pub unsafe fn new(function: Function, geometry: Geometry, kernel: ErasedKernel) -> Self {
        // SAFETY: the kernel is alive.
        let (kernel, _memory) = unsafe { kernel.duplicate() };
        Self { function, geometry, kernel, _memory }
    }

    /// Whether the two would do the same. Padding can make it false of calls that would.
    pub fn equals(&self, other: &Self) -> bool {
        // SAFETY: each owns its kernel.
        self.geometry == other.geometry && unsafe { self.kernel.bytes() == other.kernel.bytes() }
    }
}

impl Clone for Call {
    fn clone(&self) -> Self {
        // SAFETY: it owns its kernel.
        unsafe { Self::new(self.function, self.geometry, self.kernel) }
    }

    fn clone_from(&mut self, other: &Self) {
        if self.kernel.vtable.layout != other.kernel.vtable.layout {
            *self = other.clone();
            return;
        }
        (self.function, self.geometry, self.kernel.vtable) =
            (other.function, other.geometry, other.kernel.vtable);
        // SAFETY: each owns its kernel, and both have this layout.
        unsafe {
            self.kernel
                .start
                .copy_from_nonoverlapping(other.kernel.start, other.kernel.vtable.layout.size())
        };
    }
}

/// Calls that the driver has prepared, so that it starts them all at once, and runs them in order.
/// It may be changed or dropped while it runs.
pub(crate) trait Graph: Send {
    /// Replaces the call at `index` by another of the same function.
    fn replace(&mut self, index: usize, call: &Call) -> Outcome;
    /// # Safety
    /// As for [`Driver::launch`], of each call.
    unsafe fn launch(&self, stream: Stream) -> Outcome;
}

pub(crate) trait Driver: Send + Sync {
    fn info(&self) -> Outcome<GpuInfo>;
    /// Fails if the handles and the memory that it gave out are gone. This costs almost nothing.
    fn require_context(&self) -> Outcome;
    /// The free and the total bytes.
    fn memory(&self) -> Outcome<(usize, usize)>;

    /// Device memory, or with `pinned`, host memory that the device can reach.
    fn allocate(&self, bytes: usize, pinned: bool) -> Outcome<usize>;
    /// # Safety
    /// `allocate` gave the address with the same `pinned`, and nothing uses it any more.
    unsafe fn free(&self, address: usize, pinned: bool);
    /// # Safety
    /// Both ranges are this driver's, and nothing else uses them until the stream gets there.
    unsafe fn copy(&self, to: usize, from: usize, bytes: usize, stream: Stream) -> Outcome;
    /// # Safety
    /// As for `copy`.
    unsafe fn zero(&self, to: usize, bytes: usize, stream: Stream) -> Outcome;

    fn new_stream(&self) -> Outcome<Stream>;
    /// Spins until the stream is idle.
    fn finish(&self, stream: Stream) -> Outcome;

    fn new_event(&self, kind: EventKind) -> Outcome<Event>;
    fn record(&self, event: Event, stream: Stream) -> Outcome;
    /// Makes the stream's later work wait for the event.
    fn follow(&self, stream: Stream, event: Event) -> Outcome;
    fn has_happened(&self, event: Event) -> Outcome<bool>;
    fn wait_until(&self, event: Event) -> Outcome;
    fn milliseconds(&self, from: Event, to: Event) -> Outcome<f32>;

    fn variants(&self, vtable: &KernelVtable) -> Outcome<Variants>;

    /// Whether it runs what the PTX step has made of a kernel.
    fn runs_device_code(&self) -> bool {
        true
    }
    fn load(&self, vtable: &KernelVtable, flavour: Flavour) -> Outcome<Function>;
    /// How many blocks of this shape a multiprocessor holds at once.
    fn resident_blocks(&self, function: &Function, threads: u32, shared: u32) -> Outcome<u64>;
    /// The stack that every thread has.
    fn stack_bytes(&self) -> Outcome<usize>;
    /// Changes it, and takes or frees the memory for that.
    fn set_stack_bytes(&self, bytes: usize) -> Outcome;
    /// Starts `kernel`, or the copy of it at `on_device` if it is too large for a parameter.
    ///
    /// # Safety
    /// The kernel is filled, and all that it names lasts until the stream is past it.
    unsafe fn launch(
        &self,
        function: &Function,
        kernel: (ErasedKernel, Option<usize>),
        geometry: Geometry,
        stream: Stream,
    ) -> Outcome;

    /// The graph of `calls`, whose kernels are small enough for parameters.
    fn graph(&'static self, calls: &[Call]) -> Outcome<Box<dyn Graph>>;

    /// Runs `foreign` with this GPU's context current.
    fn with_context(&self, foreign: &mut dyn FnMut());
}
