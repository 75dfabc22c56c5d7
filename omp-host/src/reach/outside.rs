//! Finds the host's counterpart of memory on a GPU that is not in a launch's arena.

use std::alloc::{self, Layout};
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use omp_device::abi::copy_plan::Holding;
use omp_device::abi::{ARRAY_ALIGN, Heap};
use parking_lot::Mutex;

use super::walk::{Pointee, refusal};
use crate::arrays::usage::Use;
use crate::base::bytes::Blob;
use crate::base::error::Result;
use crate::base::log::Label;
use crate::gpu::Gpu;

/// The alignment and the bytes of some constants.
type Constants<'a> = HashSet<(usize, &'a [u8])>;

/// Copies of the constants that kernels have given references to. They last as long as the program, as the
/// constants would.
static CONSTANTS: LazyLock<Mutex<Constants<'static>>> = LazyLock::new(Mutex::default);

/// The rest of what a launch has on its GPU.
pub(super) struct Outside<'a> {
    gpu: &'static Gpu,
    label: Label,
    heap: Heap,
    /// A copy of the part of the heap that has been used, once that is needed.
    image: Option<Blob>,
    /// Each array with its address.
    arrays: Vec<(usize, &'a Use<'a>)>,
    resident: &'a [[usize; 3]],
    /// The host's address for each `Arc` in the heap, and each constant, by its address and size.
    known: HashMap<(usize, usize), usize>,
    /// The last allocation that has moved: its address, its size and its address on the host.
    last: [usize; 3],
}

/// What to add to an address on the GPU to get the host's; and if the values there are still to be
/// walked, what to add in order to read them.
pub(super) type Found = (usize, Option<usize>);

fn has(start: usize, bytes: usize, to: &Pointee) -> bool {
    to.start.checked_sub(start).is_some_and(|offset| offset.saturating_add(to.bytes) <= bytes)
}

fn allocate(layout: Layout) -> *mut u8 {
    // SAFETY: a pointer to no bytes is never followed.
    let start = unsafe { alloc::alloc(layout) };
    if start.is_null() { alloc::handle_alloc_error(layout) } else { start }
}

impl<'a> Outside<'a> {
    pub fn new(
        (gpu, label): (&'static Gpu, Label),
        heap: Heap,
        arrays: Vec<(usize, &'a Use<'a>)>,
        resident: &'a [[usize; 3]],
    ) -> Self {
        Self {
            gpu,
            label,
            heap,
            image: None,
            arrays,
            resident,
            known: HashMap::new(),
            last: [0; 3],
        }
    }

    /// What to add to `to`, which points into what its own value owns, if that has just moved.
    pub fn interior(&self, to: &Pointee) -> Option<usize> {
        let [start, bytes, host] = self.last;
        has(start, bytes, to).then_some(host.wrapping_sub(start))
    }

    /// Where `to` is on the host. If it is `flat`, it holds no pointer itself.
    pub fn find(&mut self, to: &Pointee, is_flat: bool) -> Result<Found> {
        let is_borrowed = matches!(to.holding, Holding::Shared | Holding::Exclusive);
        if !is_borrowed && has(self.heap.start + self.heap.blocks_at(), self.heap.bytes, to) {
            return self.adopt(to);
        }
        if let Some(&[start, _, host]) = self.resident.iter().find(|it| has(it[0], it[1], to)) {
            return Ok((host.wrapping_sub(start), None));
        }
        for &(start, usage) in &self.arrays {
            let Some(array) = usage.array.filter(|array| has(start, array.bytes(), to)) else {
                continue;
            };
            if usage.is_temporary {
                return Err(refusal(
                    "gives a reference into an array view with gaps or reversed axes; give the value",
                ));
            }
            let first = array.extent().start + (to.start - start);
            let host = array
                .storage()
                .on_host(first..first + to.bytes, to.holding == Holding::Exclusive)?;
            return Ok(((host as usize + first).wrapping_sub(to.start), None));
        }
        if to.holding != Holding::Shared || !(is_flat || to.is_static) {
            return Err(refusal(
                "gives a reference to a constant that has pointers, or to memory that it has leaked; \
                 give an index, or the value itself",
            ));
        }
        Ok((self.constant(to)?.wrapping_sub(to.start), None))
    }

    /// Moves an allocation from the heap to the host's.
    fn adopt(&mut self, to: &Pointee) -> Result<Found> {
        let (layout, blocks) = (to.allocation(), self.heap.start + self.heap.blocks_at());
        if let Some(host) = self.known.get(&(to.start, layout.size())) {
            return Ok((host.wrapping_sub(to.start), None));
        }
        let to_image = (self.image()? as usize).wrapping_sub(blocks);
        let (host, from) = (allocate(layout), to.start.wrapping_add(to_image) as *const u8);
        // SAFETY: the kernel has allocated those bytes, so the image has them.
        unsafe { host.copy_from_nonoverlapping(from, to.bytes) };
        let is_counted = to.holding != Holding::Owned;
        self.known.extend(is_counted.then_some(((to.start, layout.size()), host as usize)));
        self.last = [to.start, layout.size(), host as usize];
        // SAFETY: the memory of an `Arc` starts with its strong count.
        let is_alive = !is_counted || unsafe { *from.cast::<usize>() } > 0;
        Ok(((host as usize).wrapping_sub(to.start), is_alive.then_some(to_image)))
    }

    fn image(&mut self) -> Result<*mut u8> {
        if let Some(image) = &self.image {
            return Ok(image.start());
        }
        let (Heap { start, bytes, .. }, mut used) = (self.heap, 0usize);
        // SAFETY: the launch has ended, and still has its heap, which starts with that number.
        unsafe {
            self.gpu.transfers.download((&raw mut used).cast(), start, 8, self.label)?;
            let layout =
                Layout::from_size_align(used.min(bytes), ARRAY_ALIGN).expect("it is in memory");
            let image = self.image.insert(Blob::new(layout, false)).start();
            self.gpu.transfers.download(
                image,
                start + self.heap.blocks_at(),
                layout.size(),
                self.label,
            )?;
            Ok(image)
        }
    }

    fn constant(&mut self, to: &Pointee) -> Result<usize> {
        if let Some(&host) = self.known.get(&(to.start, to.bytes)) {
            return Ok(host);
        }
        let mut bytes = vec![0; to.bytes];
        // SAFETY: a reference that outlives its kernel leads to memory that does.
        unsafe { self.gpu.transfers.download(bytes.as_mut_ptr(), to.start, to.bytes, self.label)? };
        let mut all = CONSTANTS.lock();
        let known = (&*all as &Constants<'_>).get(&(to.align, &bytes[..])).map(|it| it.1.as_ptr());
        let host = known.unwrap_or_else(|| {
            let host = allocate(to.allocation());
            // SAFETY: the memory is new, has room for the bytes, and is never freed.
            unsafe {
                host.copy_from_nonoverlapping(bytes.as_ptr(), to.bytes);
                all.insert((to.align, std::slice::from_raw_parts(host, to.bytes)));
            }
            host
        });
        self.known.insert((to.start, to.bytes), host as usize);
        Ok(host as usize)
    }
}
