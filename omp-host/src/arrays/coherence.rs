//! An array's copies, and which of them hold each part of it.
//!
//! Each range of bytes has a set of *holders*: the places where it is current. A place that is to
//! read a range copies the parts that it lacks from a holder, and joins the set. A place that writes
//! a range becomes its only holder. So nothing moves twice, and nothing stale is read.
//!
//! The borrow checker keeps writers apart on the host, so callers that meet at the lock are readers,
//! or have different parts.

use std::alloc::Layout;
use std::ops::Range;
use std::sync::Arc;

use omp_device::abi::ARRAY_ALIGN;
use parking_lot::Mutex;
use rangemap::RangeMap;
use smallvec::SmallVec;

use super::order::{Order, Role};
use crate::base::bytes::Blob;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::log::Label;
use crate::base::unwind::raise;
use crate::gpu::Gpu;
use crate::gpu::memory::Block;
use crate::gpu::submission::Ticket;
use crate::gpu::transfer::Fill;
use crate::gpu::waits::Waits;

/// Ends a borrow. A failed task reports its own failure, and leaves its part of the slice as it was.
pub(crate) fn copy_back(storage: &Storage) {
    if let Err(error) = storage.flush()
        && *error.kind() != ErrorKind::Poisoned
        && !std::thread::panicking()
    {
        raise(error);
    }
}

/// A set of places: the fill pattern, the host, and each GPU.
type Holders = u64;
const FILL: Holders = 1;
const HOST: Holders = 2;

fn bit(gpu: &Gpu) -> Holders {
    4 << gpu.context.number
}

enum HostCopy {
    Absent,
    Owned(Blob),
    Borrowed(*mut u8),
}

// SAFETY: a borrowed pointer is followed only while its owner shows that the borrow lasts.
unsafe impl Send for HostCopy {}

/// The part `window` of the array on a GPU.
struct DeviceCopy {
    gpu: &'static Gpu,
    block: Arc<Block>,
    window: Range<usize>,
}

impl DeviceCopy {
    /// The address of byte `offset` of the array.
    fn address(&self, offset: usize) -> usize {
        self.block.address.wrapping_sub(self.window.start).wrapping_add(offset)
    }
}

/// What a launch needs of an array, in bytes.
pub(crate) struct Need {
    /// The part that it was given: a view, or else all.
    pub extent: Range<usize>,
    /// The part that must have memory. A buffer will be used again, so it gets all at once.
    pub window: Option<Range<usize>>,
    /// The part that it uses.
    pub used: Range<usize>,
    pub written: bool,
    /// Whether it stores to all of `used` without reading.
    pub overwritten: bool,
    pub label: Label,
}

impl Need {
    /// The need to read `bytes` of an array that stays on the GPU.
    pub fn to_read(bytes: Range<usize>, label: Label) -> Self {
        let (extent, used) = (bytes.clone(), bytes);
        Self { extent, window: None, used, written: false, overwritten: false, label }
    }
}

/// An array on a GPU.
pub(crate) struct Placed {
    /// The address of the need's extent.
    pub address: usize,
    pub block: Option<Arc<Block>>,
    /// Whether some of what the launch overwrites is garbage until it has.
    pub is_blank: bool,
}

/// A view keeps a number in the low bits of its address.
#[repr(align(256))]
pub(crate) struct Storage(Mutex<State>);

struct State {
    layout: Layout,
    fill: Fill,
    host: HostCopy,
    copies: SmallVec<[DeviceCopy; 1]>,
    holders: RangeMap<usize, Holders>,
    order: Order,
    /// The last launch that used it, for the log.
    label: Label,
}

impl Storage {
    fn new(layout: Layout, fill: Fill, host: HostCopy) -> Self {
        let mut holders = RangeMap::new();
        if layout.size() > 0 {
            let first = if matches!(host, HostCopy::Absent) { FILL } else { HOST };
            holders.insert(0..layout.size(), first);
        }
        Self(Mutex::new(State {
            layout,
            fill,
            host,
            copies: SmallVec::new(),
            holders,
            order: Order::default(),
            label: Label::UNNAMED,
        }))
    }

    pub fn filled(layout: Layout, fill: Fill) -> Self {
        Self::new(layout, fill, HostCopy::Absent)
    }

    pub fn owned(layout: Layout, elements: Blob) -> Self {
        Self::new(layout, Fill::Zero, HostCopy::Owned(elements))
    }

    /// # Safety
    /// The memory is borrowed during every call but `drop`; exclusively, if anything writes it.
    pub unsafe fn borrowed(layout: Layout, start: *mut u8) -> Self {
        Self::new(layout, Fill::Zero, HostCopy::Borrowed(start))
    }

    /// Makes `range` current on the host, and returns the address of the array there.
    pub fn on_host(&self, range: Range<usize>, written: bool) -> Result<*mut u8> {
        let mut state = self.0.lock();
        state.order.admit(&range, written, |_, _| false)?;
        let start = state.bring_to_host(range.clone())?;
        if written {
            state.change(range, |_| HOST);
        }
        Ok(start)
    }

    /// Copies back whatever only a GPU holds, but for the parts that are poisoned.
    pub fn flush(&self) -> Result {
        let mut state = self.0.lock();
        let all = 0..state.layout.size();
        let admitted = state.order.admit(&all, false, |_, _| false);
        for part in state.order.sound_parts(all) {
            state.bring_to_host(part)?;
        }
        admitted
    }

    /// The host's copy, which [`Self::flush`] has made current.
    pub fn take_host_copy(&mut self) -> Option<Blob> {
        match std::mem::replace(&mut self.0.get_mut().host, HostCopy::Absent) {
            HostCopy::Owned(blob) => Some(blob),
            _ => None,
        }
    }

    /// Waits for every kernel that uses `range`.
    pub fn wait(&self, range: Range<usize>) -> Result {
        self.0.lock().order.admit(&range, true, |_, _| false)
    }

    /// Readies the array for a launch on `gpu`. Kernels on that GPU that must end first go into
    /// `waits`, and the host waits for any others.
    pub fn on_gpu(&self, gpu: &'static Gpu, need: &Need, waits: &mut Waits) -> Result<Placed> {
        let mut state = self.0.lock();
        state.label = need.label;
        state.order.admit(&need.extent, need.written, |ticket, wrote| {
            std::ptr::eq(ticket.submission.gpu, gpu) && waits.add(ticket, wrote)
        })?;
        let window = need.window.clone().unwrap_or(0..state.layout.size());
        if window.is_empty() {
            return Ok(Placed { address: ARRAY_ALIGN, block: None, is_blank: false });
        }
        let (index, own) = (state.allocate(gpu, window)?, bit(gpu));
        let mut is_blank = false;
        // In a time loop, all of it is here and nowhere else.
        if state.has_part(&need.used, |set| set != own) {
            match need.overwritten {
                true => is_blank = state.has_part(&need.used, |set| set & own == 0),
                false => state.bring_to_gpu(index, need.used.clone())?,
            }
            if need.written {
                // If the launch fails, what it skipped is garbage: that is claimed only on success.
                state.change(need.used.clone(), |set| if set & own != 0 { own } else { set });
            }
        }
        let copy = &state.copies[index];
        let (address, block) = (copy.address(need.extent.start), Some(copy.block.clone()));
        Ok(Placed { address, block, is_blank })
    }

    /// Notes that `gpu` has overwritten `range`, or that a task will have.
    pub fn overwritten_on(&self, gpu: &Gpu, range: Range<usize>) {
        self.0.lock().change(range, |_| bit(gpu));
    }

    /// Notes that no one will read `range`, so that it need not come back.
    pub fn discard(&self, range: Range<usize>) {
        let mut state = self.0.lock();
        let holder = if matches!(state.host, HostCopy::Absent) { FILL } else { HOST };
        state.change(range, |_| holder);
    }

    /// Notes a kernel that [`Self::on_gpu`] has put in order with the other users of `range`.
    pub fn attach(&self, ticket: &Ticket, range: Range<usize>, role: Role) {
        self.0.lock().order.add(ticket, range, role);
    }

    /// Whether the kernel that `ticket` ends with writes some of `range`.
    pub fn is_written_by(&self, ticket: &Ticket, range: Range<usize>) -> bool {
        self.0.lock().order.is_written_by(ticket, &range)
    }

    /// Notes that what was to write `range` has failed.
    pub fn poison(&self, range: Range<usize>, cause: &Error) {
        self.0.lock().order.poison(range, cause);
    }
}

impl State {
    /// Whether `wanted` accepts the holders of some part of `range`.
    fn has_part(&self, range: &Range<usize>, wanted: impl Fn(Holders) -> bool) -> bool {
        !range.is_empty() && self.holders.overlapping(range).any(|(_, &set)| wanted(set))
    }

    /// All such parts. They are collected, since callers change the holders as they go.
    fn parts(
        &self,
        range: Range<usize>,
        wanted: impl Fn(Holders) -> bool,
    ) -> SmallVec<[(Range<usize>, Holders); 2]> {
        if range.is_empty() {
            return SmallVec::new();
        }
        let clip = |part: &Range<usize>| part.start.max(range.start)..part.end.min(range.end);
        let parts = self.holders.overlapping(&range).filter(|(_, set)| wanted(**set));
        parts.map(|(part, set)| (clip(part), *set)).collect()
    }

    fn change(&mut self, range: Range<usize>, change: impl Fn(Holders) -> Holders) {
        for (part, set) in self.parts(range, |set| change(set) != set) {
            self.holders.insert(part, change(set));
        }
    }

    fn host_start(&mut self) -> *mut u8 {
        match &self.host {
            HostCopy::Owned(blob) => blob.start(),
            HostCopy::Borrowed(start) => *start,
            HostCopy::Absent => {
                let zeroed = matches!(self.fill, Fill::Zero);
                self.host = HostCopy::Owned(Blob::new(self.layout, zeroed));
                if zeroed {
                    let all = 0..self.layout.size();
                    self.change(all, |set| if set & FILL != 0 { set | HOST } else { set });
                }
                self.host_start()
            }
        }
    }

    fn bring_to_host(&mut self, range: Range<usize>) -> Result<*mut u8> {
        let start = self.host_start();
        for (part, set) in self.parts(range, |set| set & HOST == 0) {
            let to = start.wrapping_add(part.start);
            if let (Fill::Pattern(element, size), true) = (&self.fill, set & FILL != 0) {
                for offset in (0..part.len()).step_by(*size) {
                    // SAFETY: parts are whole elements, and nothing borrows a part that is stale.
                    unsafe { to.add(offset).copy_from_nonoverlapping(element.start(), *size) };
                }
            } else {
                self.order.admit(&part, false, |_, _| false)?;
                let holding = self.copies.iter().filter(|copy| set & bit(copy.gpu) != 0);
                let copy = holding
                    .min_by_key(|copy| copy.gpu.context.lost.get().is_some())
                    .expect("every part has a holder");
                // SAFETY: nothing borrows a part that is stale, and its writer has ended.
                unsafe {
                    copy.gpu.transfers.download(
                        to,
                        copy.address(part.start),
                        part.len(),
                        self.label,
                    )?
                };
            }
            self.holders.insert(part, set | HOST);
        }
        Ok(start)
    }

    /// The index of a copy on `gpu` that covers `window`.
    fn allocate(&mut self, gpu: &'static Gpu, mut window: Range<usize>) -> Result<usize> {
        if let Some(index) = self.copies.iter().position(|copy| std::ptr::eq(copy.gpu, gpu)) {
            let old = self.copies[index].window.clone();
            if old.start <= window.start && window.end <= old.end {
                return Ok(index);
            }
            self.bring_to_host(old.clone())?;
            self.change(old.clone(), |set| set & !bit(gpu));
            self.copies.remove(index);
            window = old.start.min(window.start)..old.end.max(window.end);
        }
        window.start -= window.start % ARRAY_ALIGN;
        let block = Arc::new(gpu.allocate(window.len(), self.label)?);
        self.copies.push(DeviceCopy { gpu, block, window });
        Ok(self.copies.len() - 1)
    }

    fn bring_to_gpu(&mut self, index: usize, range: Range<usize>) -> Result {
        let gpu = self.copies[index].gpu;
        for (part, set) in self.parts(range, |set| set & bit(gpu) == 0) {
            let to = self.copies[index].address(part.start);
            // SAFETY: the copy covers the part, and no task uses a part that is stale.
            unsafe {
                if set & FILL != 0 {
                    gpu.transfers.fill(to, part.len(), &self.fill, self.label)?;
                } else {
                    let from = self.bring_to_host(part.clone())?.add(part.start);
                    gpu.transfers.upload(to, from, part.len(), self.label)?;
                }
            }
            self.change(part, |set| set | bit(gpu));
        }
        Ok(())
    }
}
