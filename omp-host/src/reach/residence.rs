//! The copies of what a `Resident` owns, and the table that finds them by the host's addresses.
//!
//! An entry must not outlive its memory, or a change to it. So the table has only what the value owns,
//! which a leak keeps alive too; and nothing of an open type, which could change behind a `&`. The
//! entries go before the value is borrowed mutably or dropped.

use std::alloc::Layout;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use omp_device::abi::copy_plan::{CopyPlan, Root, TypeNumber};
use parking_lot::{Mutex, RwLock};

use super::arena::{Arena, Piece};
use super::survey::{Place, Survey};
use super::walk::Walk;
use crate::arrays::coherence::{Need, Storage};
use crate::base::bytes::Blob;
use crate::base::error::Result;
use crate::base::log::Label;
use crate::gpu::Gpu;
use crate::gpu::memory::Block;
use crate::gpu::waits::Waits;

struct Table {
    /// The values that have been borrowed since the last look, and have no entries yet.
    waiting: Vec<Arc<Residence>>,
    /// Each piece by its start, with its number.
    pieces: BTreeMap<usize, (Arc<Owned>, usize)>,
}

static TABLE: RwLock<Table> = RwLock::new(Table { waiting: Vec::new(), pieces: BTreeMap::new() });

/// Whether it has ever had anything, so that other programs need not ask.
static IS_USED: AtomicBool = AtomicBool::new(false);

/// All that a value owns, for as long as nothing changes it.
struct Owned {
    arena: Arena,
    /// The value's own bytes, which the arena changes as it does a kernel's.
    _value: Blob,
    /// For each flat piece that has been used by itself, or is large, where that is current.
    storages: Mutex<BTreeMap<usize, Arc<Storage>>>,
    /// The arena's image on each GPU, by number; or `None`, once the value may have changed.
    images: Mutex<Option<HashMap<usize, Arc<Block>>>>,
}

/// The state of one `Resident`.
pub(crate) struct Residence {
    /// The plan and the type of its value, if the program has code for a GPU.
    plan: Option<(&'static CopyPlan, TypeNumber)>,
    /// Whether the table has its value, or will at the next look.
    is_entered: AtomicBool,
    state: Mutex<State>,
}

struct State {
    /// The bytes that the value had when it was entered.
    value: Blob,
    is_waiting: bool,
    owned: Option<Arc<Owned>>,
}

impl Residence {
    /// For a value of this `layout`, which is the root of `plan`.
    pub fn new(plan: Option<&'static CopyPlan>, layout: Layout) -> Arc<Self> {
        let plan = plan.and_then(|plan| match plan.roots[..] {
            [Root::Reference { ty, .. }] if !plan.types[ty].steps.is_empty() => Some((plan, ty)),
            _ => None,
        });
        let value = Blob::new(if plan.is_some() { layout } else { Layout::new::<()>() }, false);
        let state = Mutex::new(State { value, is_waiting: false, owned: None });
        Arc::new(Self { plan, is_entered: false.into(), state })
    }

    /// Lets the table find what the value owns. That is listed only once a launch looks.
    ///
    /// # Safety
    /// `value` is the residence's own, and neither changes nor goes before [`Self::leave`].
    #[inline]
    pub unsafe fn enter(self: &Arc<Self>, value: *const u8) {
        let Some((plan, ty)) = self.plan.filter(|_| !self.is_entered.load(Acquire)) else { return };
        let mut state = self.state.lock();
        if !self.is_entered.load(Acquire) {
            // SAFETY: both have this size.
            unsafe { state.value.start().copy_from_nonoverlapping(value, plan.types[ty].size) };
            self.is_entered.store(true, Release);
        }
        if !std::mem::replace(&mut state.is_waiting, true) {
            drop(state);
            TABLE.write().waiting.push(self.clone());
            IS_USED.store(true, Release);
        }
    }

    /// Takes the value out of the table, and drops its copies.
    #[inline]
    pub fn leave(&self) {
        if !self.is_entered.load(Acquire) {
            return;
        }
        let mut state = self.state.lock();
        self.is_entered.store(false, Release);
        let Some(owned) = state.owned.take() else { return };
        drop(state);
        *owned.images.lock() = None;
        let pieces = &mut TABLE.write().pieces;
        for Piece { start, .. } in &owned.arena.pieces {
            if pieces.get(start).is_some_and(|(owner, _)| Arc::ptr_eq(owner, &owned)) {
                pieces.remove(start);
            }
        }
    }

    /// The same for good.
    pub fn close(self: &Arc<Self>) {
        self.leave();
        if self.state.lock().is_waiting {
            let waiting = &mut TABLE.write().waiting;
            let at = waiting.iter().rposition(|other| Arc::ptr_eq(other, self));
            at.map(|at| waiting.swap_remove(at));
        }
    }

    /// Brings to the host what kernels have written.
    pub fn flush(&self) -> Result {
        let owned = self.state.lock().owned.clone();
        owned.map_or(Ok(()), |owned| owned.storages.lock().values().try_for_each(|it| it.flush()))
    }

    /// Lists what the value owns in `pieces`. If that fails, so will a launch that needs it.
    fn list(&self, pieces: &mut BTreeMap<usize, (Arc<Owned>, usize)>) {
        let mut state = self.state.lock();
        state.is_waiting = false;
        let is_new = self.is_entered.load(Acquire) && state.owned.is_none();
        let Some((plan, ty)) = self.plan.filter(|_| is_new) else { return };
        let mut walk = Walk::new(plan, Survey::new(plan, None));
        // SAFETY: the value is entered, so these are its bytes, and what it owns is there.
        let value = unsafe { Blob::copy_of(state.value.start(), state.value.layout()) };
        // SAFETY: the same; the survey follows nothing that the value only borrows.
        let walked = unsafe { walk.values(Place::KERNEL, value.start() as usize, ty, 1) };
        let Ok(arena) = walked.and_then(|()| Arena::new(walk.visitor.found)) else { return };
        let (storages, images) = (Mutex::default(), Mutex::new(Some(HashMap::new())));
        let owned = state.owned.insert(Arc::new(Owned { arena, _value: value, storages, images }));
        for (number, piece) in owned.arena.pieces.iter().enumerate() {
            if !piece.is_open && piece.bytes > 0 {
                pieces.entry(piece.start).or_insert_with(|| (owned.clone(), number));
            }
        }
    }
}

/// Some memory that a `Resident` owns.
pub(crate) struct Found {
    owned: Arc<Owned>,
    piece: usize,
    /// Where in the piece it starts.
    offset: usize,
}

/// The `bytes` at `start`, if a `Resident` owns them. The caller borrows them.
#[inline]
pub(crate) fn find(start: usize, bytes: usize) -> Option<Found> {
    if IS_USED.load(Acquire) { look_up(start, bytes) } else { None }
}

fn look_up(start: usize, bytes: usize) -> Option<Found> {
    let mut table = TABLE.read();
    if !table.waiting.is_empty() {
        drop(table);
        let mut changed = TABLE.write();
        let Table { waiting, pieces } = &mut *changed;
        waiting.drain(..).for_each(|residence| residence.list(pieces));
        table = parking_lot::RwLockWriteGuard::downgrade(changed);
    }
    let (first, (owned, piece)) = table.pieces.range(..=start).next_back()?;
    let offset = start - first;
    (offset + bytes <= owned.arena.pieces[*piece].bytes).then(|| Found {
        owned: owned.clone(),
        piece: *piece,
        offset,
    })
}

impl Owned {
    fn storage(&self, number: usize) -> Arc<Storage> {
        let Piece { start, bytes, .. } = self.arena.pieces[number];
        // It starts as far before the piece as keeps the alignment of all that is in it. No one asks
        // for those bytes.
        let lead = self.arena.pieces[number].lead();
        let new = || {
            let layout =
                Layout::from_size_align(lead + bytes, 1).expect("it is the value's memory");
            // SAFETY: each user of the storage borrows the part that it names.
            Arc::new(unsafe { Storage::borrowed(layout, (start - lead) as *mut u8) })
        };
        self.storages.lock().entry(number).or_insert_with(new).clone()
    }

    /// The image on `gpu`, unless the value has left. It keeps the large pieces there.
    fn image(&self, gpu: &'static Gpu, label: Label) -> Result<Option<Arc<Block>>> {
        let mut images = self.images.lock();
        let Some(images) = images.as_mut() else { return Ok(None) };
        if let Some(block) = images.get(&gpu.context.number) {
            return Ok(Some(block.clone()));
        }
        let (mut block, mut large) = (gpu.allocate(self.arena.image_bytes, label)?, HashMap::new());
        for (number, piece) in self.arena.pieces.iter().enumerate().filter(|it| it.1.is_direct()) {
            let need = Need::to_read(piece.lead()..piece.lead() + piece.bytes, label);
            // A kernel writes a piece only if it is the value's only one, so none is running.
            let placed = self.storage(number).on_gpu(gpu, &need, &mut Waits::default())?;
            block.keep(placed.block);
            large.insert(number, placed.address);
        }
        let address = |piece: &Piece, number| match piece.is_direct() {
            true => large[&number],
            false => block.address + piece.offset,
        };
        // SAFETY: the value cannot leave while the images are locked, and the block is new.
        unsafe {
            let mut image = Vec::new();
            self.arena.pack(&mut image, block.address, address);
            gpu.transfers.upload(block.address, image.as_ptr().cast(), image.len(), label)?;
        }
        Ok(Some(images.entry(gpu.context.number).or_insert(block.into()).clone()))
    }
}

/// Where resident memory is.
pub(super) enum Home {
    /// In a storage, from this byte on.
    Storage(Arc<Storage>, usize),
    /// In a block, at this address.
    Image(Arc<Block>, usize),
}

impl Found {
    /// The storage that has it, and from which byte on; if it is in a flat piece.
    pub fn storage(&self) -> Option<(Arc<Storage>, usize)> {
        let piece = &self.owned.arena.pieces[self.piece];
        piece.is_flat.then(|| (self.owned.storage(self.piece), piece.lead() + self.offset))
    }

    /// Where a kernel on `gpu` finds it, unless the value has left meanwhile.
    pub(super) fn home(&self, gpu: &'static Gpu, label: Label) -> Result<Option<Home>> {
        let piece = &self.owned.arena.pieces[self.piece];
        if piece.is_direct() || self.owned.storages.lock().contains_key(&self.piece) {
            return Ok(self.storage().map(|(storage, offset)| Home::Storage(storage, offset)));
        }
        let at = |block: Arc<Block>| {
            Home::Image(block.clone(), block.address + piece.offset + self.offset)
        };
        Ok(self.owned.image(gpu, label)?.map(at))
    }
}
