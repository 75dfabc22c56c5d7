//! Lists the host's memory that some values reach, and the pointers that lead there.

use std::any::TypeId;
use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use omp_device::abi::VECTOR_ALIGN;
use omp_device::abi::copy_plan::{CopyPlan, Handle, Holding, TraitPlan, TypeNumber};

use super::walk::{COUNTS_BYTES, Pointee, Visitor, refusal, word};
use crate::base::error::Result;

/// Stands for an extent: the memory of the kernel itself, which is changed where it is.
pub(super) const KERNEL: u32 = u32::MAX;

/// The largest allocation that is a leaf.
const LEAF_BYTES: usize = 4096;

/// Some memory that is to be copied.
pub(super) struct Extent {
    pub start: usize,
    pub bytes: usize,
    pub align: u32,
    /// Whether its bytes are copied as they are.
    pub is_flat: bool,
    pub is_written: bool,
    /// Whether its type is open.
    pub is_open: bool,
    /// Whether it is a whole allocation, which written data owns.
    pub is_allocation: bool,
}

/// Values that the kernel may write, and that outlive it: their extent, and their address on the host.
pub(super) struct Written {
    pub extent: u32,
    pub start: usize,
    pub ty: TypeNumber,
    pub count: usize,
}

/// Some bytes that differ in the copy.
pub(super) struct Change {
    /// The extent that has them, and their address on the host.
    pub extent: u32,
    pub site: usize,
    pub kind: Kind,
    pub value: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// The value is an address on the host, which is to lead into the copy of this extent.
    Address(u32),
    /// It is an offset into the leaves.
    Leaf,
    /// It is a number of so many bytes.
    Number(u8),
}

/// Atomics of one size in a row.
pub(super) struct Atomics {
    pub extent: u32,
    pub start: usize,
    pub size: usize,
    pub count: usize,
}

/// Keeps the target of a `Weak` alive, by its strong count.
struct Upgrade(usize);

impl Upgrade {
    /// One more count, and how many there were; unless the value is gone.
    ///
    /// # Safety
    /// `counts` are those of a `Weak` that outlives the result.
    unsafe fn new(counts: usize) -> Option<(Self, usize)> {
        // SAFETY: the `Weak` keeps them.
        let strong = unsafe { AtomicUsize::from_ptr(counts as *mut usize) };
        let earlier = strong.try_update(Acquire, Relaxed, |it| (it > 0).then(|| it + 1)).ok()?;
        Some((Self(counts), earlier))
    }
}

/// If another thread has dropped the last `Arc` meanwhile, the value is leaked.
impl Drop for Upgrade {
    fn drop(&mut self) {
        // SAFETY: the `Weak` still keeps the counts.
        unsafe { AtomicUsize::from_ptr(self.0 as *mut usize) }.fetch_sub(1, Release);
    }
}

/// What a survey has found.
#[derive(Default)]
pub(super) struct Findings {
    pub extents: Vec<Extent>,
    pub changes: Vec<Change>,
    /// Copies of small, flat allocations that only their owners lead to. They need no extents.
    pub leaves: Vec<MaybeUninit<u8>>,
    /// Those that the kernel shares with the host's threads.
    pub atomics: Vec<Atomics>,
    /// Whether two extents may overlap.
    pub may_overlap: bool,
    /// How many `Arc`s, and how many `Weak`s, the written data has of each target.
    pub counted: HashMap<(usize, bool), isize>,
    /// For each table in the plan that an object has, that object's type and its table on the host.
    pub tables: HashMap<usize, (TypeNumber, usize)>,
    /// The written arrays, and what written data borrows exclusively.
    pub written: Vec<Written>,
    /// What is on the GPU already: its address there, its bytes, and its address on the host.
    pub resident: Vec<[usize; 3]>,
    upgrades: Vec<Upgrade>,
}

/// Data that is on the GPU already.
pub(super) trait Stored {
    /// The address there of `bytes` at `start`, which are of a type that is not open.
    fn find(&mut self, start: usize, bytes: usize) -> Result<Option<usize>>;

    /// The change that the handle at `at` needs, as its address on the host and its new value.
    ///
    /// # Safety
    /// The value at `base` has that handle, and is borrowed.
    unsafe fn open(&mut self, base: usize, at: usize, handle: Handle)
    -> Result<Option<[usize; 2]>>;
}

/// The memory that a value is in.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub extent: u32,
    pub is_written: bool,
}

impl Place {
    pub const KERNEL: Self = Self { extent: KERNEL, is_written: false };
}

pub(super) struct Survey<'a> {
    plan: &'a CopyPlan,
    /// Without it, the survey is of just what the values own.
    stored: Option<&'a mut dyn Stored>,
    pub found: Findings,
    /// The extents that several pointers may lead to, by their start, size and type.
    seen: HashMap<(usize, usize, TypeNumber), u32>,
    /// The extent of the plan's tables of methods.
    tables: Option<u32>,
}

impl<'a> Survey<'a> {
    pub fn new(plan: &'a CopyPlan, stored: Option<&'a mut dyn Stored>) -> Self {
        Self { plan, stored, found: Findings::default(), seen: HashMap::new(), tables: None }
    }

    fn add(&mut self, extent: Extent) -> Result<u32> {
        let number = u32::try_from(self.found.extents.len()).ok().filter(|&it| it != KERNEL);
        self.found.extents.push(extent);
        number.ok_or_else(|| refusal("has data in more than 2^32 separate allocations"))
    }

    fn change(&mut self, extent: u32, site: usize, kind: Kind, value: usize) {
        if let Some(changed) = self.found.extents.get_mut(extent as usize) {
            changed.is_flat = false;
        }
        self.found.changes.push(Change { extent, site, kind, value });
    }

    fn tables(&mut self) -> Result<u32> {
        if let Some(extent) = self.tables {
            return Ok(extent);
        }
        let (start, bytes) = (self.plan.tables.as_ptr() as usize, size_of_val(&*self.plan.tables));
        let (is_flat, is_written, is_open, is_allocation) = (false, false, true, false);
        let extent = self.add(Extent {
            start,
            bytes,
            align: 8,
            is_flat,
            is_written,
            is_open,
            is_allocation,
        })?;
        for &(word, table) in &self.plan.links {
            self.change(extent, start + 8 * word, Kind::Address(extent), start + 8 * table);
        }
        Ok(*self.tables.insert(extent))
    }

    /// The extent of `to`, which is new; and whether its values are to be walked.
    fn enter(&mut self, from: Place, to: &Pointee, is_written: bool) -> Result<(u32, bool)> {
        let ty = &self.plan.types[to.ty];
        // SAFETY: the data that is walked has the `Weak`, and is borrowed until the copy is made.
        let upgrade = (to.holding == Holding::Weak).then(|| unsafe { Upgrade::new(to.start) });
        let is_alive = !matches!(upgrade, Some(None));
        let bytes = if is_written { to.allocation().size() } else { to.bytes };
        let extent = self.add(Extent {
            start: to.start,
            bytes: if is_alive { bytes } else { COUNTS_BYTES },
            align: to.align as u32,
            is_flat: ty.steps.is_empty(),
            is_written,
            is_open: ty.is_open || to.is_static,
            is_allocation: is_written && from.extent != KERNEL && to.holding != Holding::Exclusive,
        })?;
        if is_written && to.holding == Holding::Exclusive && !ty.steps.is_empty() {
            let count = to.bytes / ty.size;
            self.found.written.push(Written { extent, start: to.start, ty: to.ty, count });
        }
        if let Some(Some((upgrade, strong))) = upgrade {
            self.found.upgrades.push(upgrade);
            self.change(extent, to.start, Kind::Number(8), strong);
        }
        // Even if the kernel drops the others, `get_mut` must not give it what is not copied back.
        if from.is_written && !is_written && to.holding == Holding::Counted && counts(to)[1] == 1 {
            self.change(extent, to.start + 8, Kind::Number(8), 2);
        }
        Ok((extent, is_alive && to.holding != Holding::Interior))
    }
}

/// The strong and the weak count of an `Arc`.
fn counts(of: &Pointee) -> [usize; 2] {
    // SAFETY: the data that is walked has the `Arc`.
    [0, 8].map(|at| unsafe { AtomicUsize::from_ptr((of.start + at) as *mut usize) }.load(Acquire))
}

impl Visitor for Survey<'_> {
    type Place = Place;

    fn pointer(&mut self, from: Place, to: &Pointee) -> Result<Option<(Place, usize)>> {
        use Holding::*;
        let (holding, ty) = (to.holding, &self.plan.types[to.ty]);
        let is_written = from.is_written
            && (matches!(holding, Owned | Exclusive) || holding == Counted && counts(to) == [1, 1]);
        // A pointer to nothing may dangle on the GPU as well.
        let is_empty = if is_written { to.capacity } else { to.bytes } == 0 && holding != Interior;
        let is_owned = !matches!(holding, Exclusive | Shared | Weak) || to.is_static;
        if is_empty || self.stored.is_none() && !is_owned {
            return Ok(None);
        } else if is_written && to.has_gaps {
            return Err(refusal("writes elements that hold a mutable array view with gaps"));
        }
        if from.is_written && matches!(holding, Counted | Weak) {
            *self.found.counted.entry((to.start, holding == Weak)).or_default() += 1;
        }
        // A pointer that comes back may lead to any part of it, and the way back must be known.
        let may_stay = !ty.is_open && (ty.steps.is_empty() || !self.plan.gives_pointers);
        if let Some(stored) = self.stored.as_mut().filter(|_| !from.is_written && may_stay)
            && let Some(start) = stored.find(to.start, to.bytes)?
        {
            if self.plan.gives_pointers {
                self.found.resident.push([start, to.bytes, to.start]);
            }
            let address = start.wrapping_add(to.address.wrapping_sub(to.start));
            self.change(from.extent, to.site, Kind::Number(8), address);
            return Ok(None);
        }
        let is_shown = self.plan.borrows_flat || self.plan.gives_pointers;
        let is_alone = holding == Owned && self.stored.is_some() && !is_shown;
        let is_small = to.bytes <= LEAF_BYTES && to.align <= VECTOR_ALIGN;
        if is_alone && is_small && ty.steps.is_empty() && !from.is_written && to.address == to.start
        {
            let leaves = &mut self.found.leaves;
            let offset = leaves.len().next_multiple_of(to.align);
            leaves.resize(offset, MaybeUninit::uninit());
            // SAFETY: the data that is walked owns these bytes.
            leaves.extend_from_slice(unsafe {
                std::slice::from_raw_parts(to.start as *const _, to.bytes)
            });
            self.change(from.extent, to.site, Kind::Leaf, offset);
            return Ok(None);
        }
        self.found.may_overlap |= holding != Owned;
        let may_recur =
            matches!(holding, Counted | Weak) || holding == Shared && !ty.steps.is_empty();
        let key = may_recur.then_some((to.start, to.bytes, to.ty));
        let (extent, is_walked) = match key.and_then(|key| self.seen.get(&key)) {
            Some(&known) => (known, false),
            None => self.enter(from, to, is_written)?,
        };
        self.seen.extend(key.map(|key| (key, extent)));
        self.change(from.extent, to.site, Kind::Address(extent), to.address);
        Ok(is_walked.then_some((Place { extent, is_written }, 0)))
    }

    fn object(
        &mut self,
        from: Place,
        site: usize,
        data: usize,
        of: &TraitPlan,
    ) -> Result<TypeNumber> {
        type Method = fn(*const ()) -> &'static TypeId;
        // SAFETY: tables are static, and the PTX step has seen this method there. It reads no data,
        // and a `TypeId` is 16 initialised bytes.
        let (table, key) = unsafe {
            let method = std::mem::transmute::<usize, Method>(word(word(site) + 8 * of.key_word));
            (word(site), std::mem::transmute::<TypeId, u128>(*method(data as *const ())))
        };
        let Some(found) = of.implementors.iter().find(|it| it.key == key) else {
            return Err(refusal(
                "has a trait object that was made from another trait's, or in a `host` variant; \
                 make it from its own type",
            ));
        };
        let (tables, start) = (self.tables()?, self.plan.tables[found.table..].as_ptr() as usize);
        self.change(from.extent, site, Kind::Address(tables), start);
        if from.is_written || self.plan.gives_pointers {
            self.found.tables.insert(start, (found.ty, table));
        }
        Ok(found.ty)
    }

    fn atomic(&mut self, from: Place, start: usize, size: usize) {
        match self.found.atomics.last_mut() {
            _ if from.is_written => {}
            Some(run)
                if (run.extent, run.size) == (from.extent, size)
                    && run.start + run.count * size == start =>
            {
                run.count += 1;
            }
            _ => self.found.atomics.push(Atomics { extent: from.extent, start, size, count: 1 }),
        }
    }

    /// Another thread may give it a value before it is copied.
    fn empty_once(&mut self, from: Place, site: usize, state: u32) {
        self.change(from.extent, site, Kind::Number(4), state as usize);
    }

    fn handle(&mut self, from: Place, base: usize, at: usize, handle: Handle) -> Result<bool> {
        // What a `Resident` in another owns is its own affair.
        let Some(stored) = &mut self.stored else { return Ok(false) };
        if from.is_written {
            return Err(refusal(
                "writes elements that hold a `Buffer` or a `Resident`; make the whole array resident",
            ));
        }
        // SAFETY: the walk has found the handle in data that is borrowed.
        if let Some([site, value]) = unsafe { stored.open(base, at, handle)? } {
            self.change(from.extent, site, Kind::Number(8), value);
        }
        Ok(true)
    }
}
