//! All that one launch reaches, on its GPU.

use std::alloc::Layout;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use omp_device::abi::VECTOR_ALIGN;
use omp_device::abi::copy_plan::{CopyPlan, Handle, Holding, Root, TypeNumber};
use parking_lot::{Mutex, MutexGuard};

use super::arena::Arena;
use super::buffers::Buffers;
use super::outside::Outside;
use super::residence::{self, Home, Residence};
use super::restore::{self, Product, Translation};
use super::survey::{Place, Stored, Survey, Written};
use super::walk::{Pointee, Visitor, Walk, word};
use crate::arrays::coherence::{Need, Storage};
use crate::arrays::erased_array::ErasedArray;
use crate::arrays::order::Role;
use crate::arrays::usage::Use;
use crate::base::bytes::Blob;
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::log::Label;
use crate::gpu::Gpu;
use crate::gpu::submission::{Blocks, Ticket};
use crate::gpu::waits::Waits;

/// Held while a kernel has copies of atomics, so that no two kernels work on different copies of one.
static ATOMICS: Mutex<()> = Mutex::new(());

/// Gives `kernel` its copies of the values that it takes by reference.
///
/// # Safety
/// The plan is the kernel's, which nothing else uses. Its launch borrows those values.
pub(crate) unsafe fn fill_copies(plan: &CopyPlan, kernel: ErasedKernel) {
    for root in plan.roots.iter().filter(|_| plan.has_copies) {
        if let Root::Reference { at, copy_at: Some(copy_at), ty } = *root {
            // SAFETY: the kernel has the value's address, and room for it. The value has no atomics.
            unsafe {
                let value = word(kernel.start as usize + at) as *const u8;
                kernel.start.add(copy_at).copy_from_nonoverlapping(value, plan.types[ty].size);
            }
        }
    }
}

/// Whether the host must copy something back after a launch with these `uses`.
pub(crate) fn comes_back(plan: &CopyPlan, uses: &[Use<'_>]) -> bool {
    let is_written = |root: &Root| matches!(root, Root::Array { slot, .. } if uses[*slot].written || uses[*slot].is_taken);
    plan.has_atomics || plan.has_products() || plan.roots.iter().any(is_written)
}

/// The buffers and resident values that a launch reads through its data.
struct Stores<'a> {
    gpu: &'static Gpu,
    plan: &'a CopyPlan,
    label: Label,
    waits: &'a mut Waits,
    blocks: &'a mut Blocks,
    read: Vec<Read>,
}

/// Some bytes of a storage that the launch borrows, or that this keeps.
struct Read(*const Storage, Range<usize>, #[allow(dead_code)] Option<Arc<Storage>>);

impl Stores<'_> {
    fn read(
        &mut self,
        storage: &Storage,
        bytes: Range<usize>,
        kept: Option<Arc<Storage>>,
    ) -> Result<usize> {
        let placed =
            storage.on_gpu(self.gpu, &Need::to_read(bytes.clone(), self.label), self.waits)?;
        self.blocks.extend(placed.block);
        self.read.push(Read(storage, bytes, kept));
        Ok(placed.address)
    }
}

impl Stored for Stores<'_> {
    fn find(&mut self, start: usize, bytes: usize) -> Result<Option<usize>> {
        let Some(found) = residence::find(start, bytes) else { return Ok(None) };
        Ok(match found.home(self.gpu, self.label)? {
            Some(Home::Storage(storage, at)) => {
                Some(self.read(&storage, at..at + bytes, Some(storage.clone()))?)
            }
            Some(Home::Image(block, address)) => {
                if self.blocks.last().is_none_or(|last| !Arc::ptr_eq(last, &block)) {
                    self.blocks.push(block);
                }
                Some(address)
            }
            None => None,
        })
    }

    unsafe fn open(
        &mut self,
        base: usize,
        at: usize,
        handle: Handle,
    ) -> Result<Option<[usize; 2]>> {
        let site = base + at;
        // SAFETY: the PTX step has found a field of the handle's type there.
        unsafe {
            match handle {
                Handle::Buffer { ty, len_at } => {
                    let bytes = word(base + len_at) * self.plan.types[ty].size;
                    Ok(Some([site, self.read(&*(word(site) as *const Storage), 0..bytes, None)?]))
                }
                Handle::Held => {
                    let array = &*(site as *const ErasedArray<'_>);
                    let address = self.read(array.root().storage(), array.extent(), None)?;
                    Ok(Some([array.address_field() as usize, address]))
                }
                Handle::Resident { value_at, .. } => {
                    (*(site as *const Arc<Residence>)).enter((base + value_at) as *const u8);
                    Ok(None)
                }
            }
        }
    }
}

/// A launch's copy of what it reaches.
pub(crate) struct Lent {
    gpu: &'static Gpu,
    plan: &'static CopyPlan,
    kernel: ErasedKernel,
    arena: Arena,
    /// The arena's address on the GPU.
    block: usize,
    /// They have its image, as it was sent.
    buffers: Option<Box<Buffers>>,
    read: Vec<Read>,
    _atomics: Option<MutexGuard<'static, ()>>,
}

/// The pointer at `site` to `count` values from `start`.
fn root(plan: &CopyPlan, site: usize, start: usize, ty: TypeNumber, count: usize) -> Pointee {
    let (bytes, align) = (count * plan.types[ty].size, plan.types[ty].align);
    // SAFETY: the site is in the kernel.
    let (address, holding) = (unsafe { word(site) }, Holding::Owned);
    let (capacity, has_gaps, is_static) = (bytes, false, false);
    Pointee { site, address, holding, start, bytes, capacity, align, has_gaps, is_static, ty }
}

impl Lent {
    /// Copies what `kernel` reaches to `gpu`, and makes its pointers lead there. The launch must follow
    /// `waits`, and keep `blocks`.
    ///
    /// # Safety
    /// The plan and the uses are those of the kernel, which nothing else uses, and whose copies are
    /// filled. Its launch borrows what it reaches for as long as the result lasts.
    pub unsafe fn new(
        gpu: &'static Gpu,
        plan: &'static CopyPlan,
        (kernel, uses): (ErasedKernel, &[Use<'_>]),
        waits: &mut Waits,
        blocks: &mut Blocks,
    ) -> Result<Self> {
        let (site, _atomics) = (kernel.vtable.site, plan.has_atomics.then(|| ATOMICS.lock()));
        let label = Label::at_site(site, "the data that it reaches");
        let mut stores = Stores { gpu, plan, label, waits, blocks, read: Vec::new() };
        let mut walk = Walk::new(plan, Survey::new(plan, Some(&mut stores)));
        let (mut buffers, found) = (Buffers::take(gpu), &mut walk.visitor.found);
        (found.changes, found.leaves) = (take(&mut buffers.changes), take(&mut buffers.leaves));
        found.may_overlap = plan.roots.len() > 1;
        // SAFETY: the caller answers for the kernel.
        let walked = unsafe { Self::walk_roots(plan, kernel, uses, &mut walk) };
        let found = walk.visitor.found;
        let arena =
            walked.and_then(|()| Arena::new(found)).map_err(|error| located(kernel, error))?;
        let Stores { read, blocks, .. } = stores;
        let mut block = 0;
        if arena.bytes > 0 {
            blocks.push(gpu.allocate(arena.bytes, label)?.into());
            block = blocks[blocks.len() - 1].address;
        }
        // SAFETY: the data is borrowed, and the block is new and has room for each piece.
        unsafe {
            arena.pack(&mut buffers.image, block, |piece, _| block + piece.offset);
            let large = arena.pieces.iter().filter(|piece| piece.is_direct());
            let large = large.map(|piece| (piece.offset, piece.start as *const u8, piece.bytes));
            let leaves =
                (arena.leaves_at, arena.found.leaves.as_ptr().cast(), arena.found.leaves.len());
            let all = large.chain([(0, buffers.image.as_ptr().cast(), arena.image_bytes), leaves]);
            for (offset, from, bytes) in all.filter(|(.., bytes)| *bytes > 0) {
                gpu.transfers.upload(block + offset, from, bytes, label)?;
            }
        }
        Ok(Self { gpu, plan, kernel, arena, block, buffers: Some(buffers), read, _atomics })
    }

    /// Surveys the kernel's roots.
    ///
    /// # Safety
    /// As for [`Self::new`].
    unsafe fn walk_roots(
        plan: &CopyPlan,
        kernel: ErasedKernel,
        uses: &[Use<'_>],
        walk: &mut Walk<'_, Survey<'_>>,
    ) -> Result {
        let base = kernel.start as usize;
        for &own in &plan.roots {
            // SAFETY: each root is in the kernel, and leads to values of its type.
            unsafe {
                let (to, count, usage) = match own {
                    Root::Output { .. } | Root::Result { .. } | Root::Address { .. } => continue,
                    Root::Reference { copy_at: Some(at), ty, .. } if plan.has_copies => {
                        walk.values(Place::KERNEL, base + at, ty, 1)?;
                        continue;
                    }
                    Root::Value { at, ty } => {
                        walk.values(Place::KERNEL, base + at, ty, 1)?;
                        continue;
                    }
                    Root::Reference { at, ty, .. } => {
                        (root(plan, base + at, word(base + at), ty, 1), 1, &Use::NONE)
                    }
                    Root::Array { slot, ty } => {
                        let (usage, slot) = (&uses[slot], &raw mut (*kernel.slot(slot)).base);
                        // A sort's first kernels leave a slot empty.
                        let Some(array) = usage.array else { continue };
                        let elements = usage.reached(None).unwrap_or(usage.window.clone());
                        *slot = usage.on_host(array, kernel.vtable.site)?;
                        let start = *slot as usize + elements.start * array.element.size();
                        (
                            root(plan, slot as usize, start, ty, elements.len()),
                            elements.len(),
                            usage,
                        )
                    }
                };
                let from = Place { is_written: usage.written || usage.is_taken, ..Place::KERNEL };
                if let Some((place, _)) = walk.visitor.pointer(from, &to)? {
                    walk.values(place, to.start, to.ty, count)?;
                    let (extent, start, ty) = (place.extent, to.start, to.ty);
                    let written = usage.written.then_some(Written { extent, start, ty, count });
                    walk.visitor.found.written.extend(written);
                }
            }
        }
        Ok(())
    }

    /// Whether it has memory of its own on the GPU.
    pub fn has_arena(&self) -> bool {
        self.block != 0
    }

    /// Notes that the kernel of `ticket` reads the buffers and resident values in the data.
    pub fn attach(&self, ticket: &Ticket) {
        for Read(storage, bytes, _) in &self.read {
            // SAFETY: the launch borrows the storage, or this keeps it.
            unsafe { &**storage }.attach(ticket, bytes.clone(), Role::Reader);
        }
    }

    /// Brings to the host the values that the kernel has made. Its `results` are there already.
    ///
    /// # Safety
    /// As for [`Self::copy_back`].
    unsafe fn products(&self, uses: &[Use<'_>], results: *mut u8) -> Result<Vec<Product>> {
        let product = |root: &Root| match *root {
            Root::Result { ty } => Some(Ok(Product { start: results as usize, ty, count: 1 })),
            Root::Output { slot, ty } => {
                let (usage, array) = (&uses[slot], uses[slot].array?);
                // SAFETY: the result of a kernel that counts its output is that count.
                let count = if usage.is_counted { unsafe { *results.cast() } } else { array.len };
                let start = usage.on_host(array, self.kernel.vtable.site);
                Some(start.map(|start| Product { start: start as usize, ty, count }))
            }
            _ => None,
        };
        self.plan.roots.iter().filter_map(product).collect()
    }

    /// Gives the host what the kernel has written, and makes the pointers in its `results` the host's.
    ///
    /// # Safety
    /// The kernel has ended well, and its launch, which has these `uses`, still keeps its blocks.
    pub unsafe fn copy_back(&mut self, uses: &[Use<'_>], results: *mut u8) -> Result {
        let Self { gpu, plan, kernel, ref arena, block, .. } = *self;
        if !comes_back(plan, uses) {
            return Ok(());
        }
        let label = Label::at_site(kernel.vtable.site, "the data that it reaches");
        let with_atomics = arena.found.atomics.iter().map(|run| arena.piece_of(run.extent));
        let changed = arena.pieces.iter().filter(|it| it.is_written && !it.is_direct());
        let ranges = changed.chain(with_atomics).map(|it| it.offset..it.offset + it.bytes);
        let hull = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let layout =
            Layout::from_size_align(hull.end, VECTOR_ALIGN).expect("it is part of the image");
        let after = Blob::new(layout, false);
        // SAFETY: the launch borrows the written extents exclusively, and the atomics. The block and
        // `after` have them at the same offsets.
        unsafe {
            if !hull.is_empty() {
                let to = after.start().add(hull.start);
                gpu.transfers.download(to, block + hull.start, hull.len(), label)?;
            }
            let flat = uses.iter().enumerate().filter(|(slot, _)| !plan.covers(*slot));
            let arrays =
                flat.map(|(slot, usage)| ((*kernel.slot(slot)).base as usize, usage)).collect();
            let outside =
                Outside::new((gpu, label), (*kernel.header()).heap, arrays, &arena.found.resident);
            let products = self.products(uses, results)?;
            let translation = Translation::new((plan, arena), (block, &after), outside, &products)
                .map_err(|error| located(kernel, error))?;
            let written = || (0..).zip(&arena.found.extents).filter(|(_, it)| it.is_written);
            // These are flat, so a failure among them leaves every owner as it was.
            for (number, it) in written().filter(|(number, _)| arena.piece_of(*number).is_direct())
            {
                let from = block + arena.offset_of(number, it.start);
                gpu.transfers.download(it.start as *mut u8, from, it.bytes, label)?;
            }
            let before = &mut self.buffers.as_mut().expect("only the drop takes them").image;
            restore::store_atomics(arena, before, &after)
                .map_err(|error| located(kernel, error))?;
            for (number, it) in written().filter(|(number, _)| !arena.piece_of(*number).is_direct())
            {
                let from = after.start().add(arena.offset_of(number, it.start));
                (it.start as *mut u8).copy_from_nonoverlapping(from, it.bytes);
            }
            translation.apply();
        }
        Ok(())
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let (Some(mut buffers), found) = (self.buffers.take(), &mut self.arena.found) else {
            return;
        };
        (buffers.changes, buffers.leaves) = (take(&mut found.changes), take(&mut found.leaves));
        buffers.give_back(self.gpu);
    }
}

/// `error`, with the kernel's place if it is a refusal of its data.
fn located(kernel: ErasedKernel, error: Error) -> Error {
    match error.kind() {
        ErrorKind::Limit => Error::limit(kernel.vtable.site, format_args!("{error}")),
        _ => error,
    }
}
